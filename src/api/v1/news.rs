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
use crate::api::sse::{self, KEEP_ALIVE, LastEventId, QUIET_FOR, Resume};
use crate::domain::game::TournamentId;
use crate::service::hub::{Next, Reader};
use crate::service::news::{Audience, Extras, Item, NewsReader, Streams};
use crate::service::{Right, StoredGame};
use crate::wire::{Game, Message, News, NewsPage, Tournament};

/// One Server-Sent Event in the stream of an account, a tournament or the server.
#[derive(ToSchema)]
struct NewsFrame {
    /// Send the last `id` that you got as `Last-Event-ID` to resume the stream. An event that only tells
    /// how things stand, such as `your_turn`, has none. Every stream opens with an `id` that has no `data`,
    /// so you always have one to resume from.
    id: Option<String>,
    /// A `News`, as JSON.
    #[schema(value_type = String, content_media_type = "application/json")]
    data: Arc<[u8]>,
}

/// Follow your account
///
/// Streams your account's events as Server-Sent Events. The `data` of each is a `News`, with one of these
/// types:
///
/// - `your_turn`: you are to move, or have an offer to answer. This event has no `id`.
/// - `challenge`: a challenge from or to you is made, or its status changes.
/// - `game_started`, `game_finished`: one of your games starts or ends.
/// - `game_corrected`: an organiser corrects the result of one of your games.
/// - `rematch_offered`, `rematch_declined`, `rematch_withdrawn`, `rematch_expired`: an opponent offers a
///   rematch, or an offer comes to nothing.
/// - `message`: an opponent writes to you. Only a token with the scope `play` gets these.
/// - `tournament`: a tournament that you have entered or organise reaches a new stage, or changes for you.
///
/// Each new connection gets a `your_turn` for every game that is waiting on you, and a `challenge` for
/// every open challenge. A bot that reconnects therefore needs no other way to catch up. You can also
/// resume from up to 7 days back with `Last-Event-ID`.
#[utoipa::path(
    tag = "Lobby",
    security(("bearer" = [])),
    params(Resume, LastEventId),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "The `id` to resume from, until you get an event that has one"))),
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
    /// The `next_cursor` of your previous poll. Leave it out the first time.
    #[serde(default, deserialize_with = "params::text")]
    cursor: Option<String>,
}

query! {
    struct PollQuery { from: CursorParams, wait: Wait }
}

/// Poll your account
///
/// Gives the same events as `GET /v1/me/events`, without an open connection. First ask without a `cursor`.
/// You get every open `challenge`, and a `your_turn` for every game that is waiting on you. From then on,
/// send each answer's `next_cursor`, and each turn is reported only once.
///
/// With `wait_ms`, the server holds its answer until there is an event. An answer has up to 100 events, or
/// more in a first poll. If you get 100, ask again at once.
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
    /// Sends only the events of the tournament with this id and of its games, even if they are unlisted.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "filter::tournament")]
    tournament: Option<TournamentId>,
}

query! {
    struct ServerQuery { resume: Resume, wanted: AudienceParams }
}

/// Follow the server
///
/// Streams what is public on the server as Server-Sent Events. The `data` of each is a `News`, with one of
/// these types:
///
/// - `game_created`, `game_started`, `game_finished`, `game_corrected`: this happens to a listed game.
/// - `challenge`: a listed seek is made, or its status changes.
/// - `tournament`: a listed tournament gains or loses an entrant, or reaches a new stage.
///
/// You can resume from up to 7 days back with `Last-Event-ID`.
#[utoipa::path(
    tag = "Lobby",
    security((), ("bearer" = [])),
    params(ServerQuery, LastEventId),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "The `id` to resume from, until you get an event that has one"))),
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
    /// If true, you also get a `game_changed` event whenever one of the tournament's games in play changes.
    /// These events have no `id`. A new connection then begins with the tournament and each game in play.
    #[serde(default, deserialize_with = "params::flag")]
    boards: Option<bool>,
    /// If true, you also get a `tournament` event shortly after any of its games starts or ends. These
    /// events have no `id`. A new connection then begins with the tournament.
    #[serde(default, deserialize_with = "params::flag")]
    standings: Option<bool>,
}

query! {
    struct TournamentQuery { resume: Resume, extras: ExtrasParams }
}

/// Follow a tournament
///
/// Streams one tournament as Server-Sent Events, each with a `News` as its `data`. You get a `tournament`
/// event for each entry, withdrawal and new stage. For its games you get `game_created`, `game_started`,
/// `game_finished` and `game_corrected`. Anyone who knows the tournament's id can follow it.
#[utoipa::path(
    tag = "Tournaments",
    params(InTournament, TournamentQuery, LastEventId),
    responses(
        (status = 200, description = "The stream", content_type = "text/event-stream", body = NewsFrame,
            headers(("Last-Event-ID" = String, description = "The `id` to resume from, until you get an event that has one"))),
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
