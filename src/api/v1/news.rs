//! Streams across games.

use std::sync::Arc;

use actix_web::http::header::HeaderName;
use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpRequest, HttpResponse, get};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::filter;
use super::tournaments::InTournament;
use super::wait::Wait;
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::json::ok;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, Params, query};
use crate::api::sse::{self, KEEP_ALIVE, QUIET_FOR, Resume};
use crate::domain::game::TournamentId;
use crate::service::hub::{Next, Reader};
use crate::service::news::{Audience, Extras, Item, NewsReader, Streams};
use crate::service::{Right, StoredGame};
use crate::wire::{Game, Message, News, NewsPage, Tournament};

/// One server-sent event.
#[derive(ToSchema)]
struct NewsFrame {
    /// What to resume from. An event that only tells how things stand has none. The stream opens with
    /// an `id` that has no `data`, which is the point to resume from until an event has one.
    id: Option<String>,
    /// A `News`, as JSON.
    #[schema(value_type = String, content_media_type = "application/json")]
    data: Arc<[u8]>,
}

/// Follow your account
///
/// Server-Sent Events, each with a `News` as its `data`: `challenge` at each change,
/// `rematch_offered`, `rematch_declined`, `rematch_withdrawn`, `rematch_expired`,
/// `game_started`, `game_finished`, `message` from an opponent, and `tournament` at each stage of one that you
/// are in or organise. `your_turn` comes when you are to move or
/// have an offer to answer, and has no `id`. Each new connection gets one for every game that is
/// waiting on you, and a `challenge` for every open one.
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(Resume, ("Last-Event-ID" = Option<String>, Header, description = "As `after_version`, and takes precedence")),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "What to resume from, until an event has an `id`"))),
        (status = 401),
        (status = 403),
        (status = 409, description = "`resume_too_old`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/me/events", guard = "is_not_head")]
pub async fn follow_me(
    streams: Data<Streams>,
    caller: Caller,
    request: HttpRequest,
    FileParams(resume): FileParams<Resume>,
) -> Result {
    let seen = resume.seen(&request)?;
    let account = caller.require_account(Right::ReadOwnAccount).await?;
    Ok(respond(
        streams
            .into_inner()
            .open(Audience::Account(account), caller.session().await?, seen)
            .await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct CursorParams {
    /// The `next_cursor` of the answer before.
    #[serde(default, deserialize_with = "params::text")]
    cursor: Option<String>,
}

query! {
    struct PollQuery { from: CursorParams, wait: Wait }
}

/// Poll your account
///
/// The events of `/v1/me/events` that follow `cursor`, about 100 at most. Without a cursor it gives
/// what a new stream begins with: every open `challenge`, and `your_turn` for every game that is
/// waiting on you. A turn is reported once to a client that passes each `next_cursor` on.
/// `wait_ms` holds the answer while there is no event.
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(PollQuery),
    responses(
        (status = 200, description = "The events, and where to go on from", body = NewsPage),
        (status = 409, description = "`resume_too_old`: poll again without a cursor"),
        UsesDatabase,
    ),
)]
#[get("/v1/me/news")]
pub async fn poll_news(
    streams: Data<Streams>,
    caller: Caller,
    Params(PollQuery { from, wait }): Params<PollQuery>,
) -> Result {
    let session = caller.require_session(Right::ReadOwnAccount).await?;
    let cursor = from.cursor.filter(|cursor| !cursor.trim().is_empty());
    let poll = streams.poll(session, cursor.as_deref(), wait.longest());
    let (items, next_cursor) = poll.await?;
    Ok(ok(&NewsPage {
        events: items.iter().map(|shared| news(&shared.item)).collect(),
        next_cursor,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AudienceParams {
    /// A tournament's id: only it and its games, listed or not.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "filter::tournament")]
    tournament: Option<TournamentId>,
}

query! {
    struct ServerQuery { resume: Resume, wanted: AudienceParams }
}

/// Follow the server
///
/// Server-Sent Events, each with a `News` as its `data`: `game_created`, `game_started` and
/// `game_finished` for listed games, `challenge` at each change of one that is open to anyone, and
/// `tournament` at each entry, withdrawal and stage of a listed one.
#[utoipa::path(
    tag = "Lobby",
    security((), ("bearer" = [])),
    params(ServerQuery, ("Last-Event-ID" = Option<String>, Header, description = "As `after_version`, and takes precedence")),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "What to resume from, until an event has an `id`"))),
        (status = 401),
        (status = 404, description = "`not_found`: there is no such tournament"),
        (status = 409, description = "`resume_too_old`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/events", guard = "is_not_head")]
pub async fn follow_server(
    streams: Data<Streams>,
    caller: Caller,
    request: HttpRequest,
    FileParams(ServerQuery { resume, wanted }): FileParams<ServerQuery>,
) -> Result {
    let seen = resume.seen(&request)?;
    let audience = wanted.tournament.map_or(Audience::Public, |id| {
        Audience::Tournament(id, Extras::default())
    });
    caller.require(Right::List).await?;
    Ok(respond(
        streams
            .into_inner()
            .open(audience, caller.member_session().await?, seen)
            .await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExtrasParams {
    /// Also `game_changed`, with no `id`, whenever one of its games in play changes. A new connection
    /// then begins with the `tournament` and every such game.
    #[serde(default, deserialize_with = "params::flag")]
    boards: Option<bool>,
    /// Also `tournament`, with no `id`, shortly after its games start or end. A new connection then
    /// begins with the `tournament`.
    #[serde(default, deserialize_with = "params::flag")]
    standings: Option<bool>,
}

query! {
    struct TournamentQuery { resume: Resume, extras: ExtrasParams }
}

/// Follow a tournament
///
/// Server-Sent Events, each with a `News` as its `data`: all that `/v1/events` has of the tournament.
/// Like the tournament itself, it needs only the id.
#[utoipa::path(
    tag = "Tournaments",
    params(InTournament, TournamentQuery, ("Last-Event-ID" = Option<String>, Header, description = "As `after_version`, and takes precedence")),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "What to resume from, until an event has an `id`"))),
        (status = 409, description = "`resume_too_old`"),
        UsesDatabase,
    ),
)]
#[get("/v1/tournaments/{id}/events", guard = "is_not_head")]
pub async fn follow_tournament(
    streams: Data<Streams>,
    path: Path<InTournament>,
    caller: Caller,
    request: HttpRequest,
    FileParams(TournamentQuery { resume, extras }): FileParams<TournamentQuery>,
) -> Result {
    let (id, seen) = (path.id()?, resume.seen(&request)?);
    let extras = Extras {
        boards: extras.boards == Some(true),
        standings: extras.standings == Some(true),
    };
    let audience = Audience::Tournament(id, extras);
    let streams = streams.into_inner();
    let shut_out = streams.clone().end_of(caller.member_session().await?);
    Ok(respond_until(
        streams.open(audience, None, seen).await?,
        shut_out,
    ))
}

fn respond(news: NewsReader) -> HttpResponse {
    respond_until(news, std::future::pending())
}

fn respond_until(news: NewsReader, end: impl Future<Output = ()> + 'static) -> HttpResponse {
    let began_after = news.cursor;
    // `EventSource` cannot read the header. An id with no data sets its resume point, and fires no event.
    let opening = Bytes::from(format!(": open\nid: {began_after}\n\n"));
    let frames = stream::unfold(news, next_frame)
        .take_until(end)
        .flat_map(stream::iter);
    let frames = stream::iter([opening]).chain(frames);
    let mut response = sse::streamed("text/event-stream", frames);
    response
        .headers_mut()
        .insert(HeaderName::from_static("last-event-id"), began_after.into());
    response
}

/// In its pieces.
async fn next_frame(mut stream: NewsReader) -> Option<(Vec<Bytes>, NewsReader)> {
    loop {
        let (number, shared) = match stream.next(QUIET_FOR).await {
            Next::Item((_, shared)) if matches!(shared.item, Item::InPlay(_)) => continue,
            Next::Item(numbered) => numbered,
            Next::Quiet => return Some((vec![KEEP_ALIVE], stream)),
            Next::Revoked | Next::End => return None,
        };
        let NewsFrame { id, data } = NewsFrame {
            id: number.map(|number| number.to_string()),
            data: shared.json(|item| serde_json::to_vec(&news(item)).unwrap_or_default()),
        };
        return Some((sse::shared_frame(id, data), stream));
    }
}

/// The event's type and its JSON.
pub fn webhook_event(item: &Item) -> (String, Vec<u8>) {
    let news = news(item);
    let json = serde_json::to_vec(&news).unwrap_or_default();
    (news.kind, json)
}

/// An event as streams, polls and webhooks all send it.
fn news(item: &Item) -> News {
    let of_game = |kind: &str, stored: &StoredGame| News {
        kind: kind.into(),
        game: Some(Game::new(stored.id, &stored.game)),
        ..News::default()
    };
    match item {
        Item::Game(name, stored) => of_game(name, stored),
        Item::Message(stored, message) => News {
            message: Some(Message::new(stored.game.kind(), message)),
            ..of_game("message", stored)
        },
        Item::YourTurn(stored) => of_game("your_turn", stored),
        Item::Changed(stored) | Item::InPlay(stored) => of_game("game_changed", stored),
        Item::Challenge(challenge) => News {
            kind: "challenge".into(),
            challenge: Some((&**challenge).into()),
            ..News::default()
        },
        Item::Tournament(report) => News {
            kind: "tournament".into(),
            tournament: Some(Tournament::brief(&report.tournament, report.standings())),
            ..News::default()
        },
    }
}
