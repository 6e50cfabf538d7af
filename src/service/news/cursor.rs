//! The cursor that records which events a polling client has had. The client holds it, so a poll writes nothing.

use std::collections::BTreeMap;

use crate::store::games::GameKey;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cursor {
    /// The number of the last entry in the change log.
    pub log: i64,
    /// Moves are not in the log. These games wait on the account, and were reported at these versions.
    pub turns: BTreeMap<GameKey, u32>,
}

impl Cursor {
    /// Hexadecimal numbers with dots between. Each key is given as its distance from the one before.
    pub fn write(&self, owner: &str) -> String {
        let (mut text, mut last_key) = (format!("{:x}", self.log), 0);
        for (&GameKey(key), version) in &self.turns {
            text += &format!(".{:x}.{version:x}", key - last_key);
            last_key = key;
        }
        format!("{text}-{}", checksum(&text, owner))
    }

    /// None if it has been changed or cut short, or was written for another owner.
    pub fn read(text: &str, owner: &str) -> Option<Cursor> {
        let (text, sum) = text.trim().split_once('-')?;
        if sum != checksum(text, owner) {
            return None;
        }
        let mut numbers = text.split('.').map(|hex| i64::from_str_radix(hex, 16).ok());
        let (log, mut turns, mut key) = (numbers.next()??, BTreeMap::new(), 0i64);
        while let Some(distance) = numbers.next() {
            key = key.checked_add(distance?)?;
            turns.insert(GameKey(key), numbers.next()??.try_into().ok()?);
        }
        Some(Cursor { log, turns })
    }
}

fn checksum(text: &str, owner: &str) -> String {
    let sum = crc32fast::hash(format!("{owner} {text}").as_bytes());
    format!("{sum:08x}")
}
