//! The transposition table: what earlier searches learnt about a position.

use cozy_chess::{Move, Piece, Square};

/// 8 MiB in all.
const BUCKETS: usize = 1 << 18;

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
        let best = self.best.map_or(0, |mv| {
            mv.from as u64 | (mv.to as u64) << 6 | mv.promotion.map_or(0, |to| to as u64) << 12
        });
        best | u64::from(self.score as u16) << 16
            | u64::from(self.estimate as u16) << 32
            | (self.depth.clamp(0, 63) as u64) << 48
            | (self.bound as u64) << 54
            | u64::from(age) << 56
    }

    fn unpack(bits: u64) -> Entry {
        let square = |shift: u32| Square::ALL[(bits >> shift) as usize & 63];
        let promotion = Piece::try_index(bits as usize >> 12 & 7);
        Entry {
            best: (bits as u16 != 0).then(|| Move {
                from: square(0),
                to: square(6),
                promotion: promotion.filter(|&piece| piece != Piece::Pawn),
            }),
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

pub struct Table {
    /// Two slots of a key and a packed entry. Plain integers, so that the system supplies zeroed
    /// pages as they are touched and a first search of a millisecond does not pay for them all.
    buckets: Vec<[[u64; 2]; 2]>,
    age: u8,
}

impl Table {
    pub fn new() -> Table {
        Table {
            buckets: vec![[[0; 2]; 2]; BUCKETS],
            age: 0,
        }
    }

    /// Marks all that is stored as the first to be replaced.
    pub fn grow_older(&mut self) {
        self.age = self.age.wrapping_add(1);
    }

    pub fn get(&self, key: u64) -> Option<Entry> {
        let bucket = &self.buckets[key as usize % BUCKETS];
        let [_, bits] = bucket.iter().find(|[stored, _]| *stored == key)?;
        Some(Entry::unpack(*bits))
    }

    pub fn put(&mut self, key: u64, mut entry: Entry) {
        let age = self.age;
        let worth = |bits: u64| {
            Entry::unpack(bits).depth - 4 * i32::from(age.wrapping_sub((bits >> 56) as u8))
        };
        let [first, second] = &mut self.buckets[key as usize % BUCKETS];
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
        let mut table = Table::new();
        table.put(7, entry);
        assert_eq!(table.get(7), Some(entry));
        assert_eq!(table.get(7 + BUCKETS as u64), None);
    }
}
