//! Hashes passwords with Argon2id, a few at a time and off the request threads.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::domain::game::Invalid;
use crate::service::{Result, ServiceError, permit};

/// Each takes 19 MiB and a core.
static HASHES: Semaphore = Semaphore::const_new(2);

/// Not `Debug`, so that it cannot reach a log.
pub struct Password(String);

impl Password {
    /// Keyboards differ in how they spell an accented letter.
    pub fn typed(text: &str) -> Password {
        Password(text.nfc().collect())
    }

    pub fn chosen(text: &str) -> Result<Password> {
        let password = Password::typed(text);
        match password.0.chars().count() {
            8..=256 => Ok(password),
            count => Err(Invalid::Request(format!(
                "A password has 8 to 256 characters, not {count}."
            ))
            .into()),
        }
    }

    pub async fn hash(self) -> Result<String> {
        let hashed = in_turn(move || {
            Argon2::default()
                .hash_password(self.0.as_bytes())
                .map(|hash| hash.to_string())
        });
        hashed
            .await?
            .map_err(|error| ServiceError::Internal(error.to_string()))
    }

    pub async fn fits(self, hash: String) -> Result<bool> {
        in_turn(move || {
            Argon2::default()
                .verify_password(self.0.as_bytes(), hash.as_str())
                .is_ok()
        })
        .await
    }
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = permit(&HASHES, Duration::from_secs(10), "other passwords").await?;
    Ok(tokio::task::spawn_blocking(move || (work(), turn).0).await?)
}
