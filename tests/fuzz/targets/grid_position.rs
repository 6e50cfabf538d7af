//! Any text as a position of tic-tac-toe, with a short and a full winning line, and of Ultimate.
#![no_main]

mod laws;

use plyboard::internals::domain::rules::{Choices, Kind};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for (kind, win_length, tiebreak) in [
        (Kind::TicTacToe, None, None),
        (Kind::TicTacToe, Some(3), None),
        (Kind::Ultimate, None, None),
        (Kind::Ultimate, None, Some("most_boards".into())),
    ] {
        let choices = Choices {
            win_length,
            tiebreak,
            ..Choices::default()
        };
        if let Ok(position) = choices.start(kind, Some(text), 0) {
            laws::check(&position);
        }
    }
});
