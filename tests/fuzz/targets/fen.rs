//! Any text as a FEN, for standard chess and for Chess960.
#![no_main]

mod laws;

use plyboard::internals::domain::rules::{Choices, Kind};

libfuzzer_sys::fuzz_target!(|fen: &str| {
    for chess960 in [false, true] {
        let choices = Choices::default().with("chess960", chess960);
        if let Ok(position) = choices.start(Kind::Chess, Some(fen), 0) {
            laws::check(&position);
        }
    }
});
