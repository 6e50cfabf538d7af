//! Published perft counts, from the `perft` folder in `PLYBOARD_TEST_DATA`.

use std::path::Path;

use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::{Choices, Rules, perft};

/// Each file, with how many of its positions cannot arise in play and so may be refused.
pub const FILES: [(&str, usize); 3] = [
    ("standard.epd", 1),
    ("chess960.epd", 0),
    ("tricky.perft", 6),
];

#[derive(Debug, Default)]
pub struct Checked {
    pub positions: usize,
    pub refused: usize,
    pub too_deep: usize,
    pub leaves: u64,
}

/// Compares each position's deepest count of at most `most_leaves`, and panics at a difference.
pub fn check((file, impossible): (&str, usize), most_leaves: u64) -> Checked {
    let folder = std::env::var("PLYBOARD_TEST_DATA")
        .expect("PLYBOARD_TEST_DATA names the folder of outside test data");
    let path = Path::new(&folder).join("perft").join(file);
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    let mut checked = Checked::default();
    for (fen, counts) in read(&text) {
        let Some(start) = position(fen) else {
            checked.refused += 1;
            continue;
        };
        let affordable = counts.iter().rfind(|&&(_, count)| count <= most_leaves);
        let Some(&(depth, count)) = affordable else {
            checked.too_deep += 1;
            continue;
        };
        assert_eq!(perft(&start, depth), Ok(count), "{fen} at depth {depth}");
        checked.positions += 1;
        checked.leaves += count;
    }
    assert!(checked.refused <= impossible, "{file}: {checked:?}");
    checked
}

fn position(fen: &str) -> Option<Chess> {
    [false, true].into_iter().find_map(|chess960| {
        Chess::start(&Choices::default().with("chess960", chess960), Some(fen), 0).ok()
    })
}

/// Reads both `FEN ;D1 n ;D2 n` lines and an `epd FEN` line followed by `perft depth n` lines.
fn read(text: &str) -> Vec<(&str, Vec<(u32, u64)>)> {
    let count = |pair: &str| {
        let (depth, count) = pair.trim().split_once(' ').expect("a depth and a count");
        (depth.parse().unwrap(), count.parse().unwrap())
    };
    let mut entries = Vec::new();
    for line in text.lines() {
        if let Some((fen, counts)) = line.split_once(";D") {
            entries.push((fen, counts.split(";D").map(count).collect()));
        } else if let Some(fen) = line.strip_prefix("epd ") {
            entries.push((fen, Vec::new()));
        } else if let Some(pair) = line.strip_prefix("perft ") {
            entries.last_mut().expect("an epd line").1.push(count(pair));
        }
    }
    entries
}
