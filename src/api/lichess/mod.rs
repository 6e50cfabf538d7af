//! Lichess's API, as far as its bots and board clients use it: other handlers over the same services.

mod accounts;
mod challenges;
mod chat;
mod events;
mod exports;
mod fields;
mod game_stream;
mod games;
mod oauth;
mod tournaments;

use std::io;
use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::body::BoxBody;
use actix_web::dev::{HttpServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::http::header::CONTENT_TYPE;
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{self, Bytes};
use serde_json::{Value, json};

use super::Result;
use super::error::ApiError;
use super::guard::Guard;
use super::json::{JSON, ok, to_json};
use super::request::IdempotencyKey;
use crate::domain::account::AccountName;
use crate::domain::excerpt;
use crate::domain::game::{Game, GameId, Seat};
use crate::domain::profile::Profile;
use crate::domain::rules::Kind;
use crate::service::{self, Games, Profiles, ServiceError, Services, Session, StoredGame};
use crate::wire::Code;

/// One client gives a stream up after 9 s of silence, and another times its work by the empty lines.
const QUIET_FOR: Duration = Duration::from_secs(5);
const KEEP_ALIVE: Bytes = Bytes::from_static(b"\n");

/// Routes are tried in order: the busiest first, and a word before a `{name}` that would match it.
pub fn api() -> impl HttpServiceFactory {
    web::scope("/api")
        .service(games::lichess_move)
        .service(game_stream::lichess_game_stream)
        .service(games::lichess_end)
        .service(games::lichess_offer)
        .service(games::lichess_add_time)
        .service(chat::lichess_send_chat)
        .service(chat::lichess_read_chat)
        .service(games::lichess_unsupported)
        .service(games::lichess_playing)
        .service(events::lichess_events)
        .service(challenges::lichess_challenges)
        .service(challenges::lichess_challenge_ai)
        .service(challenges::lichess_challenge)
        .service(challenges::lichess_answer)
        .service(challenges::lichess_seek)
        .service(accounts::lichess_token_test)
        .service(oauth::exchange_code)
        .service(oauth::revoke_own_token)
        .service(accounts::lichess_account)
        .service(accounts::lichess_upgrade)
        .service(accounts::lichess_user)
        .service(accounts::lichess_status)
        .service(accounts::lichess_online_bots)
        .service(tournaments::lichess_tournament)
        .service(exports::lichess_export_user)
        .service(exports::lichess_export_ids)
        .default_service(web::to(no_route))
        .wrap(from_fn(reshape_errors))
}

pub fn export() -> impl HttpServiceFactory {
    web::scope("/game/export")
        .service(exports::lichess_export)
        .default_service(web::to(no_route))
        .wrap(from_fn(reshape_errors))
}

pub fn serves(path: &str) -> bool {
    path.starts_with("/api/") || path.starts_with("/game/export/")
}

async fn no_route(request: HttpRequest) -> Result {
    let (method, path) = (excerpt(request.method().as_str()), excerpt(request.path()));
    let detail = format!(
        "Plyboard does not serve {method} {path}. Its page docs/lichess.md lists the calls of Lichess's API that it does."
    );
    Err(ApiError::new(Code::NotFound, detail))
}

async fn reshape_errors(
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let response = match IdempotencyKey::refuse(request.request()) {
        Ok(()) => next.call(request).await?,
        Err(refusal) => request.error_response(refusal),
    };
    Ok(reshape_error(response))
}

pub fn reshape_error(response: ServiceResponse) -> ServiceResponse {
    let Some(error) = response
        .response()
        .error()
        .and_then(|error| error.as_error::<ApiError>())
    else {
        return response;
    };
    let status = match error.problem.status {
        _ if *error.problem.code == *Code::ChallengeClosed.name() => StatusCode::NOT_FOUND,
        _ if *error.problem.code == *Code::Suspended.name() => response.status(),
        _ if error.problem.token_fault.is_some() => response.status(),
        401 | 404 | 429 | 500.. => response.status(),
        _ => StatusCode::BAD_REQUEST,
    };
    let body = json!({"error": error.public_detail()});
    let body = match status.as_u16() {
        // BotLi takes each line of a stream's answer for an event, whatever the status. It tries
        // again only if a line is not JSON by itself, so these errors are spread over several.
        429 | 500.. => format!("{body:#}\n").into_bytes(),
        _ => to_json(&body),
    };
    response.map_body(|head, _| {
        head.status = status;
        head.headers.insert(CONTENT_TYPE, JSON);
        BoxBody::new(body)
    })
}

fn done() -> Result {
    Ok(ok(&json!({"ok": true})))
}

fn line(value: &Value) -> Bytes {
    to_json(value).into()
}

/// A stream's next line, or the error that breaks it off.
type Piece = io::Result<Bytes>;

/// These clients take a stream that ends properly to be complete, and some never open it again.
fn break_off<Rest>() -> Option<(Piece, Option<Rest>)> {
    let error = io::Error::other("a stream was broken off, so that its client connects again");
    Some((Err(error), None))
}

/// Returns once the token has expired or been revoked. A server that stops breaks its streams off instead.
async fn token_end(services: web::Data<Services>, session: Option<Session>) {
    services.streams.clone().end_of(session).await;
    if services.check_not_stopping().is_err() {
        std::future::pending::<()>().await;
    }
}

fn game_id(text: &str) -> service::Result<GameId> {
    GameId::parse(text).ok_or(ServiceError::NoSuchGame)
}

/// To these clients, games of other kinds do not exist.
async fn chess_game(games: &Games, id: &str) -> service::Result<std::sync::Arc<StoredGame>> {
    let stored = games.get(game_id(id)?).await?;
    Some(stored)
        .filter(|stored| stored.game.kind() == Kind::Chess)
        .ok_or(ServiceError::NoSuchGame)
}

/// The oldest first.
async fn chess_in_play(games: &Games, account: AccountName) -> service::Result<Vec<StoredGame>> {
    let mut all = games.in_play(account).await?;
    all.retain(|StoredGame { game, .. }| {
        game.kind() == Kind::Chess && game.state().turn().is_some()
    });
    Ok(all)
}

async fn players<'a>(
    profiles: &Profiles,
    games: impl IntoIterator<Item = &'a Game>,
) -> service::Result<Vec<Profile>> {
    let seats = games.into_iter().flat_map(|game| &game.state().seats.0);
    profiles_of(profiles, seats.filter_map(Seat::account)).await
}

async fn profiles_of(
    profiles: &Profiles,
    accounts: impl IntoIterator<Item = AccountName>,
) -> service::Result<Vec<Profile>> {
    profiles
        .all(&Vec::from_iter(indexmap::IndexSet::<_>::from_iter(
            accounts,
        )))
        .await
}

/// The server's public address, or else where the caller reached it, for links to the page.
fn origin(request: &HttpRequest) -> String {
    let guard = request.app_data::<web::Data<Guard>>();
    if let Some(url) = guard.and_then(|guard| guard.access.public_url.clone()) {
        return url;
    }
    let connection = request.connection_info();
    format!("{}://{}", connection.scheme(), connection.host())
}
