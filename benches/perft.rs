//! Deep move counts through the rules that judge real games, checked against published figures.
//!
//! `PLYBOARD_TEST_DATA=folder cargo bench --profile dist --bench perft`

#[path = "../tests/perft/suite.rs"]
mod suite;

use std::time::Instant;

use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::ultimate::Ultimate;
use plyboard::internals::domain::rules::{Choices, Rules, perft};
use rand::prelude::*;

const CHESS: [u64; 6] = [20, 400, 8902, 197_281, 4_865_609, 119_060_324];
const ULTIMATE: [u64; 7] = [81, 720, 6336, 55_080, 473_256, 4_020_960, 33_782_544];
/// For each of the suite's files.
const MOST_LEAVES_PER_POSITION: [u64; 3] = [12_000_000, 1_000_000, 2_000_000];
const RANDOM_GAMES: u32 = 1_000_000;
/// The percent won by x, won by o and drawn, and the mean length, in uniformly random Ultimate.
const RANDOM_PLAY: [f64; 4] = [41.2, 36.7, 22.2, 58.9];
/// Four standard errors of the difference between two such samples, plus the rounding.
const TOLERANCE: f64 = 0.33;

fn main() {
    let ultimate = Ultimate::start(&Choices::default(), None, 0).expect("a default start");
    for (file, most_leaves) in suite::FILES.into_iter().zip(MOST_LEAVES_PER_POSITION) {
        let checked = suite::check(file, most_leaves);
        assert_eq!(checked.too_deep, 0);
        println!(
            "{}: {} positions agree, {} refused as impossible, {} leaves",
            file.0, checked.positions, checked.refused, checked.leaves
        );
    }
    count_from_start("chess", &Chess::standard(), &CHESS);
    count_from_start("Ultimate", &ultimate, &ULTIMATE);
    play_randomly(&ultimate);
}

fn count_from_start(name: &str, start: &impl Rules, published: &[u64]) {
    let timed = |depth: usize| {
        let began = Instant::now();
        let count = published[depth - 1];
        assert_eq!(perft(start, depth as u32), Ok(count), "{name} {depth}");
        count as f64 / began.elapsed().as_secs_f64()
    };
    let deepest = published.len();
    for depth in 1..deepest {
        timed(depth);
    }
    let mut rates = [deepest; 3].map(timed);
    rates.sort_by(f64::total_cmp);
    println!(
        "{name}: depths 1 to {deepest} agree, {} leaves, {:.1} M leaves/s (median of 3)",
        published[deepest - 1],
        rates[1] / 1e6
    );
}

fn play_randomly(start: &Ultimate) {
    let mut rng = StdRng::seed_from_u64(1);
    let (mut results, mut moves) = ([0_u32; 3], 0_u32);
    for _ in 0..RANDOM_GAMES {
        let mut at = start.clone();
        while let Some(&mv) = at.legal_moves().choose(&mut rng) {
            at = at.play(mv).expect("a listed move");
            moves += 1;
        }
        let outcome = at.status().outcome().expect("no move is left");
        results[outcome.winner().map_or(2, |side| side as usize)] += 1;
    }
    let per_game = |count: u32| f64::from(count) / f64::from(RANDOM_GAMES);
    let [x, o, drawn] = results.map(|count| 100.0 * per_game(count));
    let length = per_game(moves);
    println!("random Ultimate: x {x:.1}%, o {o:.1}%, drawn {drawn:.1}%, {length:.1} moves");
    for (found, expected) in [x, o, drawn, length].into_iter().zip(RANDOM_PLAY) {
        assert!((found - expected).abs() < TOLERANCE, "expected {expected}");
    }
}
