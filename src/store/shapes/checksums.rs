//! What a block of the search index is checked against whenever a part of it is read.
//!
//! It is 257 CRC-32s (as in zlib) of four bytes each, big-endian. The first covers the block's number,
//! its last key, its cursor and its cards. The others are of its pages, where one with no row counts as empty.

use super::postings::PAGES;

#[derive(Debug, Default)]
pub struct Checksums(pub Vec<u8>);

fn of_cards(header: [i64; 3], cards: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header.map(i64::to_be_bytes).as_flattened());
    hasher.update(cards.as_bytes());
    hasher.finalize()
}

impl Checksums {
    pub fn new(header: [i64; 3], cards: &str, pages: &[(usize, Vec<u8>)]) -> Checksums {
        let mut sums = [crc32fast::hash(&[]); 1 + PAGES];
        sums[0] = of_cards(header, cards);
        for (number, page) in pages {
            sums[1 + number] = crc32fast::hash(page);
        }
        Checksums(sums.into_iter().flat_map(u32::to_be_bytes).collect())
    }

    pub fn match_cards(&self, header: [i64; 3], cards: &str) -> bool {
        self.get(0) == Some(of_cards(header, cards))
    }

    pub fn match_page(&self, number: usize, page: &[u8]) -> bool {
        self.get(1 + number) == Some(crc32fast::hash(page))
    }

    fn get(&self, place: usize) -> Option<u32> {
        let bytes = self.0.as_chunks().0.get(place)?;
        Some(u32::from_be_bytes(*bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checksums_keep_their_stored_form() {
        let checksums = Checksums::new([1, 2050, 7], "[]", &[(1, b"123456789".to_vec())]);
        let rest = "00000000".repeat(254);
        assert_eq!(
            hex::encode(&checksums.0),
            format!("6fb44e0600000000cbf43926{rest}")
        );
        assert!(
            checksums.match_cards([1, 2050, 7], "[]") && !checksums.match_cards([0, 2050, 7], "[]")
        );
        assert!(checksums.match_page(0, b"") && !checksums.match_page(1, b""));
        assert!(!Checksums::default().match_page(0, b""));
    }
}
