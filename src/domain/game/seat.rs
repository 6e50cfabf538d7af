use std::ops::RangeInclusive;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::Invalid;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub name: Option<Name>,
    pub occupant: Occupant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    Open,
    Person(TokenHash),
    Bot(Level),
    /// A player in an imported record, for whom nobody can act.
    Recorded,
}

impl Seat {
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
