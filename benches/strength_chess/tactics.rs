//! A test suite in EPD: a position is solved if the engine plays one of its `bm` moves.

use std::path::Path;
use std::time::{Duration, Instant};

use plyboard::internals::domain::rules::Rules;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::engine::chess::ChessSearch;
use plyboard::internals::engine::{Budget, Searcher};

use crate::Result;

const TARGET: usize = 280;

pub fn solve(path: &Path, milliseconds: u64) -> Result<bool> {
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let budget = Budget::time(Duration::from_millis(milliseconds));
    let (started, mut nodes, mut total, mut missed) = (Instant::now(), 0, 0, Vec::new());
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        total += 1;
        let (head, operations) = line.split_once(" bm ").ok_or(format!("No bm in: {line}"))?;
        let fields: Vec<&str> = head.split_whitespace().take(4).collect();
        let position = Chess::from_fen(&fields.join(" "), false)?;
        let analysis = ChessSearch::default().analyse(&position, &budget);
        nodes += analysis.nodes;
        let mut is_solved = false;
        for best in operations
            .split(';')
            .take(1)
            .flat_map(str::split_whitespace)
        {
            is_solved |=
                analysis.line.first() == Some(&position.move_text(position.read_move(best)?));
        }
        if !is_solved {
            missed.push(total);
        }
    }
    let solved = total - missed.len();
    let speed = nodes as f64 / started.elapsed().as_secs_f64() / 1e6;
    println!(
        "{solved} of {total} at {milliseconds} ms and {speed:.2} million nodes a second; target {TARGET}"
    );
    println!("missed: {missed:?}");
    Ok(solved >= TARGET)
}
