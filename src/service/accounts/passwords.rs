//! Hashes passwords with Argon2id, a few at a time and off the request threads.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use passwords::analyzer::is_common_password;
use tokio::sync::{Semaphore, SemaphorePermit};
use unicode_normalization::UnicodeNormalization;

use crate::domain::game::Invalid;
use crate::service::{Result, ServiceError, permit};

/// Each takes 19 MiB and a core.
static HASHES: Semaphore = Semaphore::const_new(2);

const ADVICE: &str = "Choose another, such as three unrelated words.";

/// Not `Debug`, so that it cannot reach a log.
pub struct Password(String);

impl Password {
    /// Keyboards differ in how they spell an accented letter.
    pub fn typed(text: &str) -> Password {
        Password(text.nfc().collect())
    }

    /// A new password for the account called `name`. It is refused if it is among a stranger's first guesses.
    pub fn chosen(text: &str, name: &str) -> Result<Password> {
        let password = Password::typed(text);
        let (count, plain) = (password.0.chars().count(), password.0.trim().to_lowercase());
        let fault = if !(8..=256).contains(&count) {
            format!("A password has 8 to 256 characters, not {count}.")
        } else if is_made_of_name(&plain, name) {
            format!("This password is little more than the account's name. {ADVICE}")
        } else if is_common_password(&password.0)
            || is_common_password(&plain)
            || is_pattern(&plain)
        {
            format!("This password is too common, so it is easy to guess. {ADVICE}")
        } else {
            return Ok(password);
        };
        Err(Invalid::Request(fault).into())
    }

    pub async fn hash(self) -> Result<String> {
        let hashed = Turn::wait().await?.run(move || {
            Argon2::default()
                .hash_password(self.0.as_bytes())
                .map(|hash| hash.to_string())
        });
        hashed
            .await?
            .map_err(|error| ServiceError::Internal(error.to_string()))
    }

    pub(super) async fn fits(self, hash: String, turn: Turn) -> Result<bool> {
        turn.run(move || {
            Argon2::default()
                .verify_password(self.0.as_bytes(), hash.as_str())
                .is_ok()
        })
        .await
    }
}

/// The name once or more, with at most four other letters or digits, as in `lovelace1815!`.
fn is_made_of_name(password: &str, name: &str) -> bool {
    let bare = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let (password, name) = (bare(password), bare(name));
    !name.is_empty() && password.contains(&name) && password.replace(&name, "").chars().count() <= 4
}

/// A few characters over and over, or a run such as `23456789`.
fn is_pattern(password: &str) -> bool {
    let codes = Vec::from_iter(password.chars().map(|c| i64::from(u32::from(c))));
    let repeats_after = |period| {
        codes
            .iter()
            .zip(codes.iter().skip(period))
            .all(|(a, b)| a == b)
    };
    let runs_by = |step| codes.windows(2).all(|pair| pair[1] - pair[0] == step);
    (1..=4).any(repeats_after) || [1, -1].into_iter().any(runs_by)
}

/// The right to work out one hash.
pub(super) struct Turn(SemaphorePermit<'static>);

impl Turn {
    /// Long enough for a whole school that signs in at once.
    pub async fn wait() -> Result<Turn> {
        permit(&HASHES, Duration::from_secs(30), "other passwords")
            .await
            .map(Turn)
    }

    async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let Turn(permit) = self;
        Ok(tokio::task::spawn_blocking(move || (work(), permit).0).await?)
    }
}
