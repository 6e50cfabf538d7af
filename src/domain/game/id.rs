use std::fmt;

use arrayvec::ArrayString;

/// Crockford's base 32, which leaves out the letters that are easily misread.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 16;

/// A game's public id: 80 random bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GameId(ArrayString<LENGTH>);

impl GameId {
    pub fn from_random_bits(bits: u128) -> GameId {
        let mut id = ArrayString::new();
        (0..LENGTH)
            .for_each(|place| id.push(char::from(ALPHABET[(bits >> (5 * place)) as usize % 32])));
        GameId(id)
    }

    pub fn parse(text: &str) -> Option<GameId> {
        let well_formed =
            text.len() == LENGTH && text.bytes().all(|letter| ALPHABET.contains(&letter));
        ArrayString::from(text)
            .ok()
            .filter(|_| well_formed)
            .map(GameId)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
