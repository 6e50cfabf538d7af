//! The transposition table: what earlier searches learnt about a position.

use cozy_chess::{Move, Piece, Square};

/// A move in 16 bits, or with 0 none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PackedMove(u16);

impl PackedMove {
    pub fn new(mv: Move) -> PackedMove {
        let promotion = mv.promotion.map_or(0, |piece| piece as u16);
        PackedMove(mv.from as u16 | (mv.to as u16) << 6 | promotion << 12)
    }

    pub fn get(self) -> Option<Move> {
        (self.0 != 0).then(|| self.unpack())
    }

    pub fn unpack(self) -> Move {
        use Piece::{Bishop, Knight, Queen, Rook};
        const PROMOTIONS: [Option<Piece>; 8] = [
            None,
            Some(Knight),
            Some(Bishop),
            Some(Rook),
            Some(Queen),
            None,
            None,
            None,
        ];
        let bits = usize::from(self.0);
        Move {
            from: Square::ALL[bits & 63],
            to: Square::ALL[bits >> 6 & 63],
            promotion: PROMOTIONS[bits >> 12 & 7],
        }
    }
}

impl From<Option<Move>> for PackedMove {
    fn from(mv: Option<Move>) -> PackedMove {
        mv.map_or(PackedMove(0), PackedMove::new)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Upper,
    Lower,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: Option<Move>,
    /// A mate is counted from this position, not from the root.
    pub score: i32,
    pub bound: Bound,
    pub estimate: i32,
    pub depth: i32,
}

impl Entry {
    /// Whether the true score is known to lie outside the window, or is known exactly.
    pub fn settles(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::Upper => self.score <= alpha,
            Bound::Lower => self.score >= beta,
            Bound::Exact => true,
        }
    }

    fn pack(self, age: u8) -> u64 {
        u64::from(PackedMove::from(self.best).0)
            | u64::from(self.score as u16) << 16
            | u64::from(self.estimate as u16) << 32
            | (self.depth.clamp(0, 63) as u64) << 48
            | (self.bound as u64) << 54
            | u64::from(age) << 56
    }

    fn unpack(bits: u64) -> Entry {
        Entry {
            best: PackedMove(bits as u16).get(),
            score: i32::from((bits >> 16) as i16),
            estimate: i32::from((bits >> 32) as i16),
            depth: (bits >> 48) as i32 & 63,
            bound: match bits >> 54 & 3 {
                0 => Bound::Upper,
                1 => Bound::Lower,
                _ => Bound::Exact,
            },
        }
    }
}

/// Two slots of a key and a packed entry. Plain integers, so that the system supplies zeroed pages
/// as they are touched and a first search of a millisecond does not pay for them all.
type Bucket = [[u64; 2]; 2];

pub struct Table {
    buckets: Vec<Bucket>,
    age: u8,
}

impl Table {
    /// Of so many bytes, which must be a power of two.
    pub fn new(size: usize) -> Table {
        Table {
            buckets: vec![Bucket::default(); size / size_of::<Bucket>()],
            age: 0,
        }
    }

    /// Marks all that is stored as the first to be replaced.
    pub fn grow_older(&mut self) {
        self.age = self.age.wrapping_add(1);
    }

    fn index(&self, key: u64) -> usize {
        key as usize & (self.buckets.len() - 1)
    }

    pub fn get(&self, key: u64) -> Option<Entry> {
        let bucket = &self.buckets[self.index(key)];
        let [_, bits] = bucket.iter().find(|[stored, _]| *stored == key)?;
        Some(Entry::unpack(*bits))
    }

    pub fn put(&mut self, key: u64, mut entry: Entry) {
        let age = self.age;
        let worth = |bits: u64| {
            Entry::unpack(bits).depth - 4 * i32::from(age.wrapping_sub((bits >> 56) as u8))
        };
        let index = self.index(key);
        let [first, second] = &mut self.buckets[index];
        let takes_first =
            first[0] == key || second[0] != key && worth(first[1]) <= worth(second[1]);
        let slot = if takes_first { first } else { second };
        if slot[0] == key {
            if entry.bound != Bound::Exact && entry.depth + 4 <= worth(slot[1]) {
                return;
            }
            entry.best = entry.best.or(Entry::unpack(slot[1]).best);
        }
        *slot = [key, entry.pack(age)];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_comes_back_as_stored_and_only_for_its_own_key() {
        let entry = Entry {
            best: "b2a1n".parse().ok(),
            score: -29_990,
            bound: Bound::Lower,
            estimate: -412,
            depth: 17,
        };
        let mut table = Table::new(1024);
        table.put(7, entry);
        assert_eq!(table.get(7), Some(entry));
        assert_eq!(table.get(7 + 1024), None);
    }
}
