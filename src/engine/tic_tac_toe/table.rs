//! Remembers searched positions. A position is always the same number of moves from the start of
//! a search, so scores are stored as they are.

use super::board::Cell;
use super::score::Score;

/// 8 MB.
const SIZE: usize = 1 << 19;

#[derive(Clone, Copy)]
pub struct Entry {
    pub best: Cell,
    pub depth: i16,
    pub least: Score,
    pub most: Score,
}

#[derive(Default)]
pub struct Table {
    /// Plain integers, so that the system hands out zeroed pages only as they are touched.
    slots: Vec<(u64, [i16; 4])>,
    /// Differs for each search, which empties the table at no cost.
    salt: u64,
}

impl Table {
    pub fn reset(&mut self) {
        if self.slots.is_empty() {
            self.slots = vec![(0, [0; 4]); SIZE];
        }
        self.salt = self.salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
    }

    pub fn get(&self, key: u64) -> Option<Entry> {
        let (check, [best, depth, least, most]) = self.slots[key as usize % SIZE];
        (check == key ^ self.salt).then_some(Entry {
            best: best as Cell,
            depth,
            least: least.into(),
            most: most.into(),
        })
    }

    pub fn put(&mut self, key: u64, entry: Entry) {
        let (least, most) = (entry.least as i16, entry.most as i16);
        self.slots[key as usize % SIZE] = (
            key ^ self.salt,
            [entry.best as i16, entry.depth, least, most],
        );
    }
}
