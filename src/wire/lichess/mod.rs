//! The JSON of Lichess's API, for chess. Its shapes are not ours to change, so they are written out as they are sent.

mod challenges;
mod exports;
mod games;
mod players;
mod terms;
mod tournaments;

use serde_json::{Value, json};

pub use challenges::{challenge, challenge_status, decline_reason, rematch};
pub use exports::{Parts, exported, pgn};
pub use games::{aborted, chat_entry, chat_line, game_full, game_state, is_aborted, own_game};
pub use players::{token, user, user_status};
pub use terms::{DAY_MS, is_live, is_perf, perf};
pub use tournaments::tournament;

/// Which of Lichess's two APIs can play a game.
pub fn compat() -> Value {
    json!({"bot": true, "board": true})
}

/// Its clients take a field that is there to have a value.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The fields of `base` and of `more`.
fn with(mut base: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (base.as_object_mut(), without_nulls(more)) {
        fields.extend(more);
    }
    base
}
