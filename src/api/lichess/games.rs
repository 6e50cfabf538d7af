//! Playing. The bot's routes and the board's are the same.

use std::sync::Arc;

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, get, post};
use serde_json::{Value, json};

use super::fields::{Fields, yes_or_no};
use super::{chess_game, chess_in_play, done, game_id, players};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::json::ok;
use crate::domain::game::{Action, Credentials, OfferKind};
use crate::domain::rules::{Kind, Side};
use crate::service::games::gifts::{self, GiftRequest};
use crate::service::games::play::{self, ActRequest, Precondition};
use crate::service::{self, Games, Profiles, Right, ServiceError, StoredGame};
use crate::wire::lichess;

const USUALLY_LISTED: i64 = 9;

/// Lichess answers 404 for a game that the account does not play in.
fn not_a_player(error: ServiceError) -> ServiceError {
    match error {
        ServiceError::NoSeat => {
            ServiceError::NotFound("This account does not play in this game.".into())
        }
        other => other,
    }
}

pub async fn own_game(
    games: &Games,
    caller: &Caller,
    id: &str,
) -> service::Result<(Arc<StoredGame>, Side)> {
    let account = as_account(caller).await?;
    let stored = chess_game(games, id).await?;
    let side = play::seat_in(&stored, account).map_err(not_a_player)?;
    Ok((stored, side))
}

async fn as_account(caller: &Caller) -> service::Result<Credentials> {
    let by = caller.require(Right::PlayAsAccount).await?;
    Ok(Credentials {
        token: None,
        ..by.credentials()
    })
}

pub async fn act(games: &Games, caller: &Caller, id: &str, action: Action) -> Result {
    try_act(games, caller, id, action).await?;
    done()
}

async fn try_act(games: &Games, caller: &Caller, id: &str, action: Action) -> service::Result<()> {
    let request = ActRequest {
        only: Some(Kind::Chess),
        ..action.into()
    };
    play::act(games, game_id(id)?, as_account(caller), request)
        .await
        .map(drop)
        .map_err(not_a_player)
}

#[post("/{api:bot|board}/game/{id}/move/{move}")]
pub async fn lichess_move(
    games: Data<Games>,
    caller: Caller,
    path: Path<(String, String, String)>,
    request: HttpRequest,
) -> Result {
    let (_, id, typed) = path.into_inner();
    if Fields::in_query(&request).flag("offeringDraw")? == Some(true) {
        let (stored, side) = own_game(&games, &caller, &id).await?;
        let state = stored.game.state();
        // The offer goes first, so that the other side sees it with the move. If it is refused, the move still counts.
        if state.turn() == Some(side)
            && state.line.position.play(&typed).is_ok()
            && let Some(action) = answer(&stored, side, OfferKind::Draw, true)
            && act(&games, &caller, &id, action.clone()).await.is_ok()
            && matches!(action, Action::Accept(_))
        {
            return done();
        }
    }
    act(&games, &caller, &id, Action::MoveAndAutoClaim(typed)).await
}

/// What a yes or a no amounts to. None if things already stand so.
fn answer(stored: &StoredGame, side: Side, kind: OfferKind, is_yes: bool) -> Option<Action> {
    match (
        stored.game.state().offer.filter(|offer| offer.kind == kind),
        is_yes,
    ) {
        (Some(offer), true) => (offer.by != side).then_some(Action::Accept(kind)),
        (Some(_), false) => Some(Action::Decline(kind)),
        (None, _) => is_yes.then_some(Action::Offer(kind)),
    }
}

#[post("/{api:bot|board}/game/{id}/{offer:draw|takeback}/{answer}")]
pub async fn lichess_offer(
    games: Data<Games>,
    caller: Caller,
    path: Path<(String, String, String, String)>,
) -> Result {
    let (_, id, offer, typed) = &*path;
    let kind = offer.parse().unwrap_or(OfferKind::Draw);
    let is_yes =
        yes_or_no(typed).ok_or_else(|| ApiError::invalid("The answer must be yes or no."))?;
    let (stored, side) = own_game(&games, &caller, id).await?;
    match answer(&stored, side, kind, is_yes) {
        Some(action) => act(&games, &caller, id, action).await,
        None => done(),
    }
}

#[post("/{api:bot|board}/game/{id}/{how:abort|resign}")]
pub async fn lichess_end(
    games: Data<Games>,
    caller: Caller,
    path: Path<(String, String, String)>,
) -> Result {
    let (_, id, how) = &*path;
    // As on Lichess, resigning a game that can still be aborted aborts it.
    match try_act(&games, &caller, id, Action::Abort).await {
        Err(ServiceError::Refused { .. }) if how == "resign" => {
            act(&games, &caller, id, Action::Resign).await
        }
        aborted => aborted.map_err(ApiError::from).and_then(|()| done()),
    }
}

#[post("/round/{id}/add-time/{seconds}")]
pub async fn lichess_add_time(
    games: Data<Games>,
    caller: Caller,
    path: Path<(String, String)>,
) -> Result {
    let (stored, side) = own_game(&games, &caller, &path.0).await?;
    let Ok(seconds @ 1..=86_400) = path.1.parse::<i64>() else {
        return Err(ApiError::invalid("The seconds must be from 1 to 86400."));
    };
    let request = GiftRequest {
        side: Kind::Chess.side_name(side.opponent()).into(),
        add_ms: seconds * 1000,
        precondition: Precondition::default(),
        idempotency_key: None,
    };
    let by = caller.identity().await?;
    gifts::give(games.into_inner(), &stored, by, request).await?;
    done()
}

#[post("/{api:bot|board}/game/{id}/{what:claim-victory|claim-draw|berserk}")]
pub async fn lichess_unsupported(caller: Caller) -> Result {
    caller.require(Right::PlayAsAccount).await?;
    Err(ApiError::invalid(
        "Plyboard has no berserk, and a player who leaves loses only on time.",
    ))
}

#[get("/account/playing")]
pub async fn lichess_playing(
    games: Data<Games>,
    profiles: Data<Profiles>,
    caller: Caller,
    fields: Fields,
) -> Result {
    let account = caller.require_account(Right::ReadOwnAccount).await?;
    let mut all = chess_in_play(&games, account).await?;
    let waits = |stored: &StoredGame| {
        stored.game.state().turn() != stored.game.state().seat_of(account.into())
    };
    let own_turns = all.iter().filter(|stored| !waits(stored)).count();
    all.sort_by_key(|stored| {
        let clock = stored.game.state().clock.as_ref();
        let deadline = clock.and_then(|clock| clock.deadline);
        (waits(stored), deadline.is_none(), deadline)
    });
    all.truncate(fields.number("nb")?.unwrap_or(USUALLY_LISTED) as usize);
    let players = players(&profiles, all.iter().map(|stored| &stored.game)).await?;
    let shown = |stored: &StoredGame| {
        lichess::own_game(
            stored.id,
            &stored.game,
            account,
            &players,
            games.clock.now(),
        )
    };
    Ok(ok(
        &json!({"nowPlaying": Value::from_iter(all.iter().map(shown)), "nbMyTurn": own_turns}),
    ))
}
