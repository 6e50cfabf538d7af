//! A game's events as a stream.

use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse, get};
use futures_util::{StreamExt, stream};
use utoipa::ToSchema;

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::FileParams;
use crate::api::sse::{self, KEEP_ALIVE, LastEventId, QUIET_FOR, Resume};
use crate::service::Games;
use crate::service::games::feed::{self, Feed};
use crate::service::hub::{Next, Reader};
use crate::service::news::Streams;
use crate::wire::Event;

/// One Server-Sent Event in a game's stream.
#[derive(ToSchema)]
struct Frame {
    /// The game's version after the event. Send it as `Last-Event-ID` to resume the stream.
    id: String,
    /// An `Event`, as JSON.
    #[schema(content_media_type = "application/json")]
    data: String,
}

impl From<Frame> for Bytes {
    fn from(Frame { id, data }: Frame) -> Bytes {
        sse::frame(Some(id), data.as_bytes())
    }
}

/// Follow a game
///
/// Streams the game as Server-Sent Events. The `data` of each is an `Event` that holds the whole game, and
/// its `id` is the game's version. A new stream begins with the latest event. To resume without a gap, send
/// the last `id` that you got as `Last-Event-ID`.
///
/// The server sends a comment line at least every 15 seconds, so reconnect if you hear nothing for longer.
/// The stream closes after the last event of a finished game. Players should send their token, which gets
/// them in even when the server is full of spectators.
#[utoipa::path(
    tag = "Playing",
    security((), ("bearer" = [])),
    params(InGame, Resume, LastEventId),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = Frame),
        (status = 204, description = "You have seen the last event of this finished game"),
        (status = 401),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/events", guard = "is_not_head")]
pub async fn follow_game(
    games: Data<Games>,
    streams: Data<Streams>,
    path: GamePath,
    caller: Caller,
    request: HttpRequest,
    FileParams(resume): FileParams<Resume>,
) -> Result {
    let seen = resume.seen(&request)?;
    let Some(feed) = feed::follow(&games, path.id()?, caller.credentials(), seen).await? else {
        return Ok(HttpResponse::NoContent().finish());
    };
    // A resumed stream may have nothing to say yet, and a proxy holds the headers until it does.
    let frames = stream::iter(seen.map(|_| KEEP_ALIVE)).chain(stream::unfold(feed, next_frame));
    let shut_out = streams.into_inner().end_of(caller.member_session().await?);
    Ok(sse::streamed(
        "text/event-stream",
        frames.take_until(Box::pin(shut_out)),
    ))
}

async fn next_frame(mut feed: Feed) -> Option<(Bytes, Feed)> {
    let frame = match feed.next(QUIET_FOR).await {
        Next::Item(stored) => Bytes::from(Frame {
            id: stored.version().to_string(),
            data: serde_json::to_string(&Event::new(
                stored.id,
                &stored.game,
                stored.last_event.as_ref(),
            ))
            .ok()?,
        }),
        Next::Quiet => KEEP_ALIVE,
        Next::Revoked | Next::End => return None,
    };
    Some((frame, feed))
}
