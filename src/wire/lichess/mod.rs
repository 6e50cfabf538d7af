//! The JSON of Lichess's API, for chess. Its shapes are not ours to change, so they are written out as they are sent.

mod challenges;
mod games;
mod players;
mod terms;

use serde_json::{Value, json};

pub use challenges::{challenge, challenge_status, decline_reason, rematch};
pub use games::{Parts, exported, game_full, game_state, own_game, pgn};
pub use players::{player, token, user};
pub use terms::{DAY_MS, is_live, perf};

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
