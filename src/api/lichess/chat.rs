//! Lichess's room for the players, which is a game's messages. There is no room for spectators.

use std::time::Duration;

use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, get, post};
use serde_json::{Value, json};

use super::done;
use super::fields::Fields;
use super::games::own_game;
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::json::{json, ok};
use crate::domain::message::MessageText;
use crate::service::{Games, Messages, ServiceError};
use crate::wire::lichess;

/// A bot whose greeting gets a 404 does not move, and a 429 stops its moves for a minute. So a line that
/// is well formed and cannot be delivered is answered with a 200 too.
#[post("/{api:bot|board}/game/{id}/chat")]
pub async fn lichess_send_chat(
    (messages, games): (Data<Messages>, Data<Games>),
    caller: Caller,
    path: Path<(String, String)>,
    fields: Fields,
) -> Result {
    let stored = match own_game(&games, &caller, &path.1).await {
        // A bot says goodbye to a game that was deleted.
        Err(gone @ ServiceError::NoSuchGame) => return Ok(not_delivered(&gone)),
        found => found?.0,
    };
    let is_for_spectators = fields.read("room", "player or spectator", |room| {
        ["player", "spectator"]
            .contains(&room)
            .then(|| room == "spectator")
    })?;
    let text = MessageText::new(fields.text("text").unwrap_or_default())?;
    if is_for_spectators == Some(true) {
        return Ok(not_delivered(
            &"This server has no chat room for spectators.",
        ));
    }
    let by = caller.identity().await?;
    match messages.send(&stored, by, text, None).await {
        Ok(_) => done(),
        Err(failure @ (ServiceError::Unavailable(_) | ServiceError::Internal(_))) => {
            Err(failure.into())
        }
        Err(refusal) => Ok(not_delivered(&refusal)),
    }
}

fn not_delivered(why: &impl ToString) -> HttpResponse {
    let header = ("Not-Delivered", why.to_string());
    json(
        HttpResponse::Ok().insert_header(header),
        &json!({"ok": true}),
    )
}

#[get("/{api:bot|board}/game/{id}/chat")]
pub async fn lichess_read_chat(
    (messages, games): (Data<Messages>, Data<Games>),
    caller: Caller,
    path: Path<(String, String)>,
) -> Result {
    let (stored, _) = own_game(&games, &caller, &path.1).await?;
    if !messages.is_on {
        return Ok(ok(&json!([])));
    }
    let by = caller.identity().await?;
    let all = messages.list(&stored, by, 0, Duration::ZERO).await?;
    let lines = (all.messages.iter()).map(|message| lichess::chat_entry(&stored.game, message));
    Ok(ok(&Value::from_iter(lines)))
}
