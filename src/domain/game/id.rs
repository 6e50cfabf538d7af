use std::fmt;

use arrayvec::ArrayString;

/// Crockford's base 32, which leaves out the letters that are easily misread.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const RANDOM_LENGTH: usize = 16;
const PREFIX_LENGTH: usize = 4;

/// A game's public id: 80 random bits, after a prefix if the game was stored in a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GameId(ArrayString<{ GameId::LONGEST }>);

impl GameId {
    pub const LONGEST: usize = PREFIX_LENGTH + RANDOM_LENGTH;

    pub fn from_random_bits(bits: u128) -> GameId {
        GameId::spell(letters(bits, RANDOM_LENGTH))
    }

    /// Ids of one `batch` sort together, so storing them rewrites a few pages of an index and not
    /// one each. Knowing one still leaves all 80 bits of another to guess.
    pub fn in_batch(batch: u32, bits: u128) -> GameId {
        GameId::spell(letters(batch.into(), PREFIX_LENGTH).chain(letters(bits, RANDOM_LENGTH)))
    }

    fn spell(letters: impl Iterator<Item = char>) -> GameId {
        let mut id = ArrayString::new();
        for letter in letters {
            id.push(letter);
        }
        GameId(id)
    }

    pub fn parse(text: &str) -> Option<GameId> {
        let well_formed = [RANDOM_LENGTH, GameId::LONGEST].contains(&text.len())
            && text.bytes().all(|letter| ALPHABET.contains(&letter));
        well_formed.then(|| GameId::spell(text.chars()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn letters(bits: u128, count: usize) -> impl Iterator<Item = char> {
    (0..count).map(move |place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32]))
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Declares ids that are spelled like a game's, but cannot be taken for one.
macro_rules! id_types {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub GameId);

        impl $name {
            pub fn parse(text: &str) -> Option<$name> {
                GameId::parse(text).map($name)
            }

            pub fn as_str(&self) -> &str {
                self.0.as_str()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

id_types!(ChallengeId, ImportId, RenamingId, TournamentId, WebhookId);

impl ChallengeId {
    /// The game of an accepted challenge has the same id.
    pub fn game(self) -> GameId {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_shares_a_prefix_and_keeps_every_random_bit() {
        let base = GameId::in_batch(77, 0);
        for bit in 0..80 {
            let other = GameId::in_batch(77, 1 << bit);
            assert_ne!(other, base);
            assert_eq!(other.as_str()[..4], base.as_str()[..4]);
            assert_eq!(GameId::parse(other.as_str()), Some(other));
        }
    }

    #[test]
    fn only_the_two_lengths_are_ids() {
        let lengths = (0..40).filter(|&length| GameId::parse(&"7".repeat(length)).is_some());
        assert_eq!(lengths.collect::<Vec<_>>(), [16, 20]);
    }
}
