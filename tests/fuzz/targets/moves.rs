//! Any lines of text as moves in every kind: one that is accepted is a listed move, and one that
//! is refused has a reason.
#![no_main]

use std::sync::LazyLock;

use plyboard::internals::domain::rules::{Choices, Kind, Position};

/// Castling, promotion, en passant and ambiguous moves are all one move away.
const BUSY: &str = "r3k2r/1P4P1/8/2pP4/1N3N2/8/pp4Bp/R3K2R w KQkq c6 0 1";
const BUSY_960: &str = "1rk2r2/P5P1/8/2pP4/1N3N2/8/p5Bp/1RK2R2 w KQkq c6 0 1";

static STARTS: LazyLock<[Position; 5]> = LazyLock::new(|| {
    [
        (Kind::TicTacToe, Some(19), None, None),
        (Kind::Ultimate, None, None, None),
        (Kind::Chess, None, None, None),
        (Kind::Chess, None, None, Some(BUSY)),
        (Kind::Chess, None, Some(true), Some(BUSY_960)),
    ]
    .map(|(kind, size, chess960, position)| {
        let choices = Choices::default()
            .with("size", size)
            .with("chess960", chess960);
        choices.start(kind, position, 0).unwrap()
    })
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for mut position in STARTS.clone() {
        for typed in text.lines() {
            match position.play(typed) {
                Ok((stored, after)) => {
                    assert!(position.legal_moves().contains(&stored), "{typed}");
                    assert_eq!(position.replay(&stored).unwrap().1, after);
                    position = after;
                }
                Err(refusal) => assert!(refusal.to_string().ends_with('.'), "{refusal}"),
            }
        }
    }
});
