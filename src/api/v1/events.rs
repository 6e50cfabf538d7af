//! A game's events as a stream.

use std::convert::Infallible;

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Bytes;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, get};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::error::ApiError;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, NO_LIMIT, Params};
use crate::api::request::header;
use crate::service::Games;
use crate::service::games::feed::{self, Feed, Next};
use crate::wire::Event;

const KEEP_ALIVE: Bytes = Bytes::from_static(b": keep-alive\n\n");

/// One server-sent event.
#[derive(ToSchema)]
struct Frame {
    /// The game's version.
    id: String,
    /// An `Event`, as JSON.
    #[schema(content_media_type = "application/json")]
    data: String,
}

impl From<Frame> for Bytes {
    fn from(Frame { id, data }: Frame) -> Bytes {
        format!("id: {id}\ndata: {data}\n\n").into()
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resume {
    /// Begin with every event after this version; -1 for all.
    #[param(minimum = -1)]
    #[serde(default, deserialize_with = "params::number::<_, -1, NO_LIMIT>")]
    after_version: Option<i64>,
}

/// Follow a game
///
/// Server-Sent Events, each with the version as its `id` and an `Event` as its `data`. A new stream
/// begins with the latest event. It sends a comment at least every 15 seconds, and closes after the
/// last event of a finished game.
#[utoipa::path(
    tag = "Playing",
    params(InGame, Resume, ("Last-Event-ID" = Option<String>, Header, description = "As `after_version`, and takes precedence")),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = Frame),
        (status = 204, description = "You have seen the last event of this finished game"),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/events", guard = "is_not_head")]
pub async fn follow_game(
    games: Data<Games>,
    path: GamePath,
    request: HttpRequest,
    params: Params<Resume>,
) -> Result {
    let last_seen = header(&request, "Last-Event-ID")?
        .filter(|id| !id.is_empty())
        .map(str::parse)
        .transpose();
    let last_seen = last_seen
        .map_err(|_| ApiError::invalid("The Last-Event-ID header must be an event's version."))?;
    let seen = last_seen.or(params.0.after_version);
    let Some(feed) = feed::follow(&games, path.id()?, seen).await? else {
        return Ok(HttpResponse::NoContent().finish());
    };
    // A resumed stream may have nothing to say yet, and a proxy holds the headers until it does.
    let frames = stream::iter(seen.map(|_| KEEP_ALIVE)).chain(stream::unfold(feed, next_frame));
    Ok(HttpResponse::Ok()
        .content_type("text/event-stream")
        .insert_header((CACHE_CONTROL, "no-store"))
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(frames.map(Ok::<_, Infallible>)))
}

async fn next_frame(mut feed: Feed) -> Option<(Bytes, Feed)> {
    let frame = match feed.next().await {
        Next::Event(stored) => Bytes::from(Frame {
            id: stored.version().to_string(),
            data: serde_json::to_string(&Event::new(
                stored.id,
                &stored.game,
                stored.last_event.as_ref(),
            ))
            .ok()?,
        }),
        Next::Quiet => KEEP_ALIVE,
        Next::End => return None,
    };
    Some((frame, feed))
}
