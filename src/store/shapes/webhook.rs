use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{bad, from_json, numbered_side, side_number, to_json};
use crate::domain::game::{Damaged, GameId, Moment};
use crate::domain::webhook::{Attempt, GameCursor};

#[derive(Serialize, Deserialize)]
struct AttemptShape {
    id: String,
    r#type: String,
    at: i64,
    status: Option<u16>,
    error: Option<String>,
}

pub fn write_attempt(attempt: &Attempt) -> String {
    to_json(&AttemptShape {
        id: attempt.event_id.clone(),
        r#type: attempt.event_type.clone(),
        at: attempt.at.0,
        status: attempt.status,
        error: attempt.error.clone(),
    })
}

/// None if it is damaged.
pub fn read_attempt(json: &str) -> Option<Attempt> {
    let shape: AttemptShape = serde_json::from_str(json).ok()?;
    Some(Attempt {
        event_id: shape.id,
        event_type: shape.r#type,
        at: Moment(shape.at),
        status: shape.status,
        error: shape.error,
    })
}

/// Each game as its id, the account's side and the next version.
pub fn write_game_cursors(games: &HashMap<GameId, GameCursor>) -> String {
    let games = games.iter();
    let shapes = games.map(|(id, cursor)| (id.as_str(), side_number(cursor.side), cursor.next));
    to_json(&Vec::from_iter(shapes))
}

pub fn read_game_cursors(json: &str) -> Result<HashMap<GameId, GameCursor>, Damaged> {
    let read = |(id, side, next): (String, i64, u32)| {
        let id = GameId::parse(&id).ok_or_else(|| bad("game id"))?;
        let side = numbered_side(side)?;
        Ok((id, GameCursor { side, next }))
    };
    let shapes: Vec<_> = from_json("list of games", json)?;
    shapes.into_iter().map(read).collect()
}
