use serde_json::{Value, json};

use crate::domain::game::Moment;
use crate::domain::tournament::Tournament;

/// Lichess's arenas last a fixed time. These do not, so `minutes` is the time that it has run.
pub fn tournament(tournament: &Tournament, now: Moment) -> Value {
    let start = tournament.started_at.or(tournament.plan.starts_at);
    let end = tournament.finished_at.unwrap_or(now);
    json!({
        "id": tournament.id.as_str(),
        "fullName": tournament.plan.name,
        "rated": tournament.plan.terms.rated,
        "nbPlayers": tournament.entrants.len(),
        "botsAllowed": true,
        "isStarted": tournament.started_at.is_some(),
        "isFinished": tournament.is_over(),
        "startsAt": start.unwrap_or(tournament.created_at).to_string(),
        "minutes": tournament.started_at.map_or(0, |start| end.ms_since(start).max(0) / 60_000),
    })
}
