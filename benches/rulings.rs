//! What it costs to ask whether a game of chess is dead.
//!
//! `PLYBOARD_TEST_DATA=folder cargo bench --profile dist --bench rulings`

use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use plyboard::internals::domain::game::{Game, Moment, Ruling};
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::{Choices, Position, Rules};
use plyboard::internals::formats::{Decoder, pgn};

fn main() {
    let data = std::env::var("PLYBOARD_TEST_DATA").expect("PLYBOARD_TEST_DATA is not set");
    let data = Path::new(&data);

    let played = positions_of_games(&data.join("pgn/masters-ecc2018.pgn"));
    let each = time_rulings(&played).as_secs_f64() / played.len() as f64;
    println!(
        "{} positions of games: {:.1} µs each",
        played.len(),
        each * 1e6
    );

    for file in ["unwinnable/played.txt", "unwinnable/composed.txt"] {
        let labelled = labelled_positions(&data.join(file));
        let slowest = labelled.chunks(1).map(time_rulings).max();
        println!(
            "{file}: the slowest takes {:.1?}",
            slowest.expect("a position")
        );
    }
}

/// The median of three runs.
fn time_rulings(positions: &[Position]) -> Duration {
    let mut times = [(); 3].map(|()| {
        let began = Instant::now();
        for position in positions {
            let glance = Ruling::on(position.clone()).at_a_glance();
            black_box(glance.unwrap_or_else(|ruling| ruling.by_search()));
        }
        began.elapsed()
    });
    times.sort();
    times[1]
}

fn positions_of_games(path: &Path) -> Vec<Position> {
    let text = File::open(path).map(|file| Decoder::new(file, None));
    let mut positions = Vec::new();
    for raw in pgn::Reader::new(text.expect("the PGN file")) {
        let record = raw.expect("readable text").record(Moment(0), false);
        let game = Game::new(record.expect("a valid game").setup).expect("a legal game");
        positions.extend(game.history().map(|played| played.position));
    }
    positions
}

/// Leaves out those that cannot arise in play.
fn labelled_positions(path: &Path) -> Vec<Position> {
    let text = fs::read_to_string(path).expect("the labelled positions");
    text.lines()
        .filter_map(|line| Chess::start(&Choices::default(), Some(line.split_once(' ')?.1), 0).ok())
        .map(Position::Chess)
        .collect()
}
