use std::ops::RangeInclusive;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Invalid;
use crate::domain::account::AccountName;

#[derive(Clone, Debug, PartialEq)]
pub struct Seat {
    pub name: Option<Name>,
    pub occupant: Occupant,
    /// It is kept for its occupant, who has yet to agree to the game.
    pub is_reserved: bool,
    /// In a rated game: the account's rating at the start, and what the game did to it.
    pub rating: Option<f64>,
    pub rating_change: Option<f64>,
}

/// What a caller has to show for a seat.
#[derive(Clone, Copy, Debug, Default)]
pub struct Credentials {
    pub token: Option<TokenHash>,
    pub account: Option<AccountName>,
    /// While the account is being renamed, its other name, which some of its seats have.
    pub alias: Option<AccountName>,
    /// The token has the form of an account's and is none, so it may have expired or been revoked.
    pub is_revoked: bool,
    /// The token is one of the server's keys, which are valid but hold no seat.
    pub is_key: bool,
}

impl Credentials {
    pub fn fit(&self, seat: &Seat) -> bool {
        match seat.occupant {
            Occupant::Person(token) => self.token == Some(token),
            Occupant::Account(account) => [self.account, self.alias].contains(&Some(account)),
            Occupant::Open | Occupant::Bot(_) | Occupant::Recorded => false,
        }
    }
}

impl From<AccountName> for Credentials {
    fn from(account: AccountName) -> Credentials {
        Credentials {
            account: Some(account),
            ..Credentials::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    Open,
    /// A guest.
    Person(TokenHash),
    Account(AccountName),
    Bot(Level),
    /// A player in an imported record, for whom nobody can act.
    Recorded,
}

impl Occupant {
    /// What an erased account leaves in its seats: a guest whose token nobody has.
    pub const ERASED: Occupant = Occupant::Person(TokenHash([0; 32]));
}

impl Seat {
    /// An account sits under its own name.
    pub fn new(name: Option<Name>, occupant: Occupant) -> Seat {
        Seat {
            name: match occupant {
                Occupant::Account(account) => Some(Name(account.to_string())),
                _ => name,
            },
            occupant,
            is_reserved: false,
            rating: None,
            rating_change: None,
        }
    }

    pub fn of_account(account: AccountName, rating: Option<f64>) -> Seat {
        Seat {
            rating,
            ..Seat::new(None, Occupant::Account(account))
        }
    }

    pub fn account(&self) -> Option<AccountName> {
        match self.occupant {
            Occupant::Account(account) => Some(account),
            _ => None,
        }
    }

    /// For what one player asks of the other, such as a rematch or a message.
    pub fn check_not_erased(&self) -> Result<(), Invalid> {
        if self.occupant == Occupant::ERASED {
            return Err(Invalid::Options(
                "The other player's account is gone.".into(),
            ));
        }
        Ok(())
    }

    pub fn is_open(&self) -> bool {
        self.occupant == Occupant::Open
    }

    pub fn bot(&self) -> Option<Level> {
        match self.occupant {
            Occupant::Bot(level) => Some(level),
            _ => None,
        }
    }
}

/// A player's name: 1 to 100 characters, none of them a control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(String);

impl Name {
    pub const MAX_CHARS: usize = 100;

    /// Spaces around the name are dropped.
    pub fn new(text: &str) -> Result<Name, Invalid> {
        if text.chars().any(char::is_control) {
            return Err(Invalid::Request(
                "A name cannot hold control characters.".into(),
            ));
        }
        let text = text.trim();
        match text.chars().count() {
            1..=Name::MAX_CHARS => Ok(Name(text.into())),
            count => Err(Invalid::Request(format!(
                "A name has 1 to {} characters, not {count}.",
                Name::MAX_CHARS
            ))),
        }
    }

    /// Takes back a name that was accepted earlier, without judging it again.
    pub fn restore(text: String) -> Name {
        Name(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A bot's strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(u8);

impl Level {
    pub const RANGE: RangeInclusive<u8> = 1..=8;

    pub fn new(level: i64) -> Result<Level, Invalid> {
        let (least, most) = Level::RANGE.into_inner();
        let known = u8::try_from(level)
            .ok()
            .filter(|level| Level::RANGE.contains(level));
        known.map(Level).ok_or_else(|| {
            Invalid::Options(format!("A bot's level is {least} to {most}, not {level}."))
        })
    }

    /// What it is called where it has no other name.
    pub fn name(self) -> String {
        format!("Plyboard level {}", self.0)
    }

    pub fn get(self) -> u8 {
        self.0
    }
}

/// The SHA-256 of a secret. Secrets are long and random, so a fast hash is enough.
#[derive(Clone, Copy, Eq)]
pub struct TokenHash(pub [u8; 32]);

impl TokenHash {
    pub fn of(token: &str) -> TokenHash {
        TokenHash(Sha256::digest(token).into())
    }
}

impl PartialEq for TokenHash {
    fn eq(&self, other: &TokenHash) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl std::fmt::Debug for TokenHash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("TokenHash(..)")
    }
}
