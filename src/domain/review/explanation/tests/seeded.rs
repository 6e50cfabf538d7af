//! Seeded games of every kind, in which all that each explanation says is checked.

use std::collections::BTreeSet;

use rand::prelude::*;

use super::{chess_claims, replay};
use crate::domain::review::{Evaluation, LINE_PLIES, Mistake, Theme, explain};
use crate::domain::rules::{Choices, Kind, MoveText, Position};
use crate::engine::{Budget, Engines};

type Analysis = (Vec<MoveText>, Evaluation);

/// The match stops a new kind from being left out.
fn starts(kind: Kind, rng: &mut StdRng) -> Vec<Position> {
    let none = Choices::default;
    let choices = match kind {
        Kind::TicTacToe => [
            (3, 3, false),
            (4, 3, true),
            (6, 4, true),
            (7, 4, false),
            (10, 5, false),
        ]
        .map(|(size, length, exact)| {
            (none().with("size", size).with("win_length", length))
                .with("exact_length", exact)
                .with("first", "random")
        })
        .to_vec(),
        Kind::Ultimate => ["draw", "most_boards"]
            .map(|rule| none().with("tiebreak", rule))
            .to_vec(),
        Kind::Chess => [false, true].map(|on| none().with("chess960", on)).to_vec(),
    };
    let start = |choices: &Choices| choices.start(kind, None, rng.random()).unwrap();
    choices.iter().map(start).collect()
}

/// Plays the analysis's move or a random one to the end of the game, and checks the explanation of
/// each move that differs, with whole lines and with lines that are cut. Gives the themes seen.
fn check_game(
    start: Position,
    plies: usize,
    rng: &mut StdRng,
    mut analyse: impl FnMut(&Position, &mut StdRng) -> Analysis,
) -> BTreeSet<Theme> {
    let mut analyse = |position: &Position, rng: &mut StdRng| match position.status().outcome() {
        Some(outcome) => (Vec::new(), Evaluation::finished(position.kind(), outcome)),
        None => analyse(position, rng),
    };
    let (mut themes, mut previous) = (BTreeSet::new(), None);
    let (mut best, mut position) = (analyse(&start, rng), start);
    for _ in 0..plies {
        let Some(&first) = best.0.first() else { break };
        let random = *position.legal_moves().choose(rng).unwrap();
        let played = if rng.random_bool(0.7) { random } else { first };
        let next = position.after(&played).unwrap();
        let reply = analyse(&next, rng);
        for length in [LINE_PLIES, rng.random_range(0..6)] {
            let mistake = Mistake {
                position: &position,
                previous: previous.as_ref().map(|(earlier, mv)| (earlier, *mv)),
                played,
                best_line: &best.0[..length.min(best.0.len())],
                reply_line: &reply.0[..length.min(reply.0.len())],
                before: best.1,
                after: reply.1,
            };
            let explanation = explain(&mistake);
            replay::check(&mistake, &explanation);
            themes.extend(explanation.allowed.iter().chain(&explanation.missed));
        }
        (previous, position, best) = (Some((position, played)), next, reply);
    }
    themes
}

#[test]
fn explanations_of_the_engines_lines_are_true() {
    let (mut rng, mut engines) = (StdRng::seed_from_u64(1), Engines::default());
    for kind in Kind::ALL {
        let mut themes = BTreeSet::new();
        for start in starts(kind, &mut rng) {
            themes.extend(check_game(start, 70, &mut rng, |position, _| {
                let found = engines.analyse(position, &Budget::nodes(300));
                (found.line, found.evaluation)
            }));
        }
        assert!(themes.len() >= 2, "{kind:?} showed only {themes:?}");
    }
}

/// Another engine may give any legal line. These are full of captures, sound or not.
#[test]
fn explanations_of_reckless_lines_are_true() {
    let mut rng = StdRng::seed_from_u64(2);
    let mut themes = BTreeSet::new();
    for kind in Kind::ALL {
        for start in starts(kind, &mut rng) {
            themes.extend(check_game(start, 80, &mut rng, reckless_line));
        }
    }
    assert!(themes.len() >= 7, "only {themes:?}");
}

fn reckless_line(start: &Position, rng: &mut StdRng) -> Analysis {
    let (mut position, mut line) = (start.clone(), Vec::new());
    while line.len() < 8 && position.status().outcome().is_none() {
        let moves = position.legal_moves();
        let greed = |mv: &&MoveText| match &position {
            Position::Chess(_) => {
                chess_claims::lead(&position.after(mv).unwrap(), position.side_to_move())
            }
            _ => 0,
        };
        let mv = *moves.sample(rng, 8).max_by_key(greed).unwrap();
        position.advance(&mv).unwrap();
        line.push(mv);
    }
    (line, Evaluation::centipawns(rng.random_range(-600..600)))
}
