//! Which games of a block reached which positions.
//!
//! The first byte of a position's key picks a page. A page is sorted postings of eight bytes: the
//! next 37 bits of the key, the game's offset in its block in 11, and its move's number in 16.

use crate::domain::rules::Visit;

pub const PAGES: usize = 256;
const MOVE_BITS: u32 = 16;
const OFFSET_BITS: u32 = 11;
const BELOW_KEY: u32 = MOVE_BITS + OFFSET_BITS;
const NO_MOVE: u16 = u16::MAX;

pub fn page_of(key: u64) -> usize {
    (key >> 56) as usize
}

fn key_part(key: u64) -> u64 {
    key << 8 >> BELOW_KEY
}

/// The pages of a block, as it is built.
pub struct Pages(Vec<Vec<u64>>);

impl Default for Pages {
    fn default() -> Pages {
        Pages(vec![Vec::new(); PAGES])
    }
}

impl Pages {
    pub fn add(&mut self, offset: usize, visits: &[Visit]) {
        for &Visit { key, next } in visits {
            let posting = key_part(key) << BELOW_KEY | (offset as u64) << MOVE_BITS;
            self.0[page_of(key)].push(posting | u64::from(next.unwrap_or(NO_MOVE)));
        }
    }

    /// Those that are not empty, by number.
    pub fn write(self) -> impl Iterator<Item = (usize, Vec<u8>)> {
        let pages = self.0.into_iter().enumerate();
        pages
            .filter(|(_, page)| !page.is_empty())
            .map(|(number, mut page)| {
                // The sort is stable, so of a game's visits to one position the first is kept.
                page.sort_by_key(|posting| posting >> MOVE_BITS);
                page.dedup_by_key(|posting| *posting >> MOVE_BITS);
                (
                    number,
                    page.into_iter().flat_map(u64::to_le_bytes).collect(),
                )
            })
    }
}

/// The offset of each game that reached the position, with its next move.
pub fn find(page: &[u8], key: u64) -> impl Iterator<Item = (usize, Option<u16>)> {
    let (postings, wanted) = (page.as_chunks().0, key_part(key));
    let first = postings.partition_point(|&bytes| u64::from_le_bytes(bytes) >> BELOW_KEY < wanted);
    let rest = postings[first..]
        .iter()
        .map(|&bytes| u64::from_le_bytes(bytes));
    rest.take_while(move |posting| posting >> BELOW_KEY == wanted)
        .map(|posting| {
            let offset = (posting >> MOVE_BITS) as usize % (1 << OFFSET_BITS);
            (
                offset,
                Some(posting as u16).filter(|&number| number != NO_MOVE),
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_keeps_its_stored_form_and_each_games_first_move_from_a_position() {
        let key = 0xab12_3456_789a_bcde;
        let mut pages = Pages::default();
        pages.add(
            2047,
            &[9, 3].map(|number| Visit {
                key,
                next: Some(number),
            }),
        );
        pages.add(1, &[Visit { key, next: None }]);
        let [(0xab, page)] = &Vec::from_iter(pages.write())[..] else {
            panic!("one page")
        };
        assert_eq!(hex::encode(page), "ffff0198785634120900ff9f78563412");
        assert_eq!(
            Vec::from_iter(find(page, key)),
            [(1, None), (2047, Some(9))]
        );
        assert_eq!(find(page, key + (1 << 20)).count(), 0);
    }
}
