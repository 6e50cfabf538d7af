//! Any text as a position of tic-tac-toe, with a short and a full winning line, and of Ultimate.
#![no_main]

mod laws;

use plyboard::internals::domain::rules::{Choices, Kind};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (kind, choices) in [
        (Kind::TicTacToe, Choices::default()),
        (Kind::TicTacToe, Choices::default().with("win_length", 3)),
        (Kind::Ultimate, Choices::default()),
        (
            Kind::Ultimate,
            Choices::default().with("tiebreak", "most_boards"),
        ),
    ] {
        if let Ok(position) = choices.start(kind, Some(text), 0) {
            laws::check(&position);
        }
    }
});
