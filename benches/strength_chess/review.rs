//! How far a review's labels can be trusted, and how long it takes.

use std::path::Path;
use std::time::{Duration, Instant};

use plyboard::internals::domain::review::Label;
use plyboard::internals::domain::rules::Position;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::engine::chess::ChessSearch;
use plyboard::internals::engine::review::{Positions, judge, review_game};
use plyboard::internals::engine::uci::UciEngine;
use plyboard::internals::engine::{Analysis, Budget, Searcher};

use crate::Result;
use crate::arena::{Game, bot};

const PLIES: usize = 80;
const AGREEMENT_TARGET: f64 = 80.0;
const TIME_TARGET: Duration = Duration::from_secs(10);

pub fn agreement(stockfish: &Path, games: u64, depth: u8) -> Result<bool> {
    let mut engine = UciEngine::start(stockfish)?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for seed in 0..games {
        let game = bot_game(2 + (seed % 3) as u8, seed)?;
        ours.extend(labels(&game, &built_in(&game)));
        let reference = (0..=game.moves.len())
            .map(|ply| engine.analyse_to_depth(&Chess::standard(), &game.moves[..ply], depth));
        theirs.extend(labels(
            &game,
            &reference.collect::<std::result::Result<Vec<_>, _>>()?,
        ));
    }
    println!(
        "{games} games, {} moves, against {} at depth {depth}",
        ours.len(),
        engine.name()
    );
    let found = confirmed(
        "its blunders that we call a mistake or worse",
        &theirs,
        &ours,
    );
    let upheld = confirmed(
        "our blunders that it calls a mistake or worse",
        &ours,
        &theirs,
    );
    Ok(found && upheld)
}

pub fn speed() -> Result<bool> {
    let mut seed = 0;
    let game = loop {
        match bot_game(5, seed)? {
            game if game.moves.len() == PLIES => break game,
            _ => seed += 1,
        }
    };
    let mut nodes = 0;
    let review = median_time(3, || {
        nodes = built_in(&game).iter().map(|found| found.nodes).sum::<u64>();
        Ok(())
    })?;
    println!(
        "review of {PLIES} plies on one core: {nodes} nodes in {review:.1?}; target under {TIME_TARGET:?}"
    );
    for limit in [1, 10, 100].map(Duration::from_millis) {
        let taken = median_time(21, || {
            ChessSearch::default().analyse(&Chess::standard(), &Budget::time(limit));
            Ok(())
        })?;
        println!("a first search limited to {limit:?}: {taken:.1?}");
    }
    Ok(review < TIME_TARGET)
}

fn median_time(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let started = Instant::now();
        work()?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok(times[runs / 2])
}

fn bot_game(level: u8, seed: u64) -> Result<Game> {
    let mut game = Game::new();
    game.play_on([&mut bot(level, 1)?, &mut bot(level, 1)?], seed, PLIES)?;
    Ok(game)
}

fn built_in(game: &Game) -> Vec<Analysis> {
    review_game(&Position::Chess(Chess::standard()), &game.moves)
}

/// `found` has an analysis of each position.
fn labels(game: &Game, found: &[Analysis]) -> Vec<Option<Label>> {
    let Positions { all, moves } = Positions::new(&Position::Chess(Chess::standard()), &game.moves);
    let label = |ply: usize| judge(&all[ply], moves[ply], &found[ply], &found[ply + 1]).label();
    (0..moves.len()).map(label).collect()
}

/// Prints the share of `judge`'s blunders that `second` confirms, and tells whether it is enough.
fn confirmed(title: &str, judge: &[Option<Label>], second: &[Option<Label>]) -> bool {
    let blunders = judge
        .iter()
        .zip(second)
        .filter(|&(&label, _)| label == Some(Label::Blunder));
    let total = blunders.clone().count();
    let agreed = blunders
        .filter(|&(_, &label)| label >= Some(Label::Mistake))
        .count();
    let percent = 100.0 * agreed as f64 / total as f64;
    let margin = 1.96 * (percent * (100.0 - percent) / total as f64).sqrt();
    println!(
        "{title}: {agreed} of {total}, {percent:.1}% ± {margin:.1}; target {AGREEMENT_TARGET}%"
    );
    percent >= AGREEMENT_TARGET
}
