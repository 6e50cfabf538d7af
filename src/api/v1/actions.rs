//! The calls that are made for a seat.

use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpRequest, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::games::game_response;
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::format::Format;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, MAX_WAIT_MS, NO_LIMIT, query};
use crate::api::request::{IdempotencyKey, IfMatch};
use crate::domain::game::Action;
use crate::domain::game::OfferKind::{Draw, Takeback};
use crate::service::games::play::{self, ActRequest};
use crate::service::{Games, Right};
use crate::wire::{ClaimRequest, Empty, Game, MoveRequest};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Expectation {
    /// The game's `version` as you last saw it. A move is refused with `stale_version` if the position has
    /// changed since then. Any other action is refused unless the game still has exactly this version.
    #[param(minimum = 0)]
    #[serde(default, deserialize_with = "params::number::<_, 0, NO_LIMIT>")]
    pub expected_version: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wait {
    /// After the move is stored, holds the answer for up to this long. The answer comes as soon as it is
    /// your turn again, the other side has an offer open, or the game is over.
    #[param(minimum = 0, maximum = 60000)]
    #[serde(default, deserialize_with = "params::number::<_, 0, MAX_WAIT_MS>")]
    wait_ms: Option<i64>,
}

query! {
    pub struct ActionQuery { expected: Expectation, format: Format }
}

/// What every action takes from its request.
type Context = (Data<Games>, GamePath, Caller, HttpRequest);

async fn act(
    (games, path, caller, request): Context,
    Keyed(key, ActionQuery { expected, format }): Keyed<ActionQuery>,
    action: Action,
    wait_ms: Option<i64>,
) -> Result {
    let act = ActRequest {
        action,
        expected_version: expected.expected_version.map(i64::unsigned_abs),
        precondition: IfMatch::of(&request),
        idempotency_key: key.0,
        wait: wait_ms.map(|ms| Duration::from_millis(ms.unsigned_abs())),
        only: None,
    };
    let credentials = async { Ok(caller.require(Right::Play).await?.credentials()) };
    Ok(game_response(
        &games,
        &*play::act(&games, path.id()?, credentials, act).await?,
        format,
    ))
}

query! {
    struct MoveQuery { expected: Expectation, wait: Wait, format: Format }
}

/// Make a move
///
/// Send the seat token of the side to move, or the token of the account that holds that seat. The answer is
/// the whole game after the move. If the move is illegal, the error says why and lists the legal moves.
///
/// A bot needs only one request per move: send the move with `wait_ms`, and the answer holds the opponent's
/// reply. If the wait runs out first, the answer is still 200, so check `turn` before you move again.
#[utoipa::path(
    tag = "Playing",
    security(("bearer" = [])),
    params(InGame, MoveQuery, IdempotencyKey, IfMatch),
    request_body = MoveRequest,
    responses(
        (status = 200, description = "The game, once the move is stored", body = Game),
        (status = 401),
        (status = 403, description = "`forbidden`: you have no seat in this game, or the bot's reply would help you in a rated or tournament game that you are playing"),
        (status = 409, description = "`stale_version`, `game_over`, `game_not_started` or `not_your_turn`"),
        (status = 422, description = "`idempotency_key_reused`, or why the move is refused, with `legal_moves`: \
            `unreadable_move`; in the grid games `off_board`, `board_closed`, `wrong_board` or `cell_taken`; in chess \
            `no_piece`, `not_your_piece`, `own_piece_on_target`, `piece_cannot_move_that_way`, `path_blocked`, \
            `promotion_required`, `invalid_promotion`, `king_in_check`, `castling_not_allowed` or `ambiguous_move`"),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/moves")]
pub async fn play_move(
    context: Context,
    Keyed(key, query): Keyed<MoveQuery>,
    body: Body<MoveRequest>,
) -> Result {
    let (expected, format) = (query.expected, query.format);
    let keyed = Keyed(key, ActionQuery { expected, format });
    act(
        context,
        keyed,
        Action::Move(body.0.text),
        query.wait.wait_ms,
    )
    .await
}

/// Claim a draw
///
/// In chess, the side to move can claim a draw by threefold repetition or by the fifty-move rule. The claim
/// is for the position as it stands, or for the position after `move` if you send one.
#[utoipa::path(
    tag = "Offers",
    security(("bearer" = [])),
    params(InGame, ActionQuery, IdempotencyKey, IfMatch),
    request_body = Option<ClaimRequest>,
    responses(
        (status = 200, description = "The drawn game", body = Game),
        (status = 401),
        (status = 409, description = "`stale_version`, `game_over`, `game_not_started`, `not_your_turn` or `draw_not_claimable`"),
        (status = 422, description = "`idempotency_key_reused`, or the code of an illegal move, with `legal_moves`"),
        UsesDatabase,
    ),
)]
#[post("/v1/games/{id}/draw/claim")]
pub async fn claim_draw(
    context: Context,
    keyed: Keyed<ActionQuery>,
    body: Body<ClaimRequest>,
) -> Result {
    act(context, keyed, Action::ClaimDraw(body.0.text), None).await
}

/// Declares the handler of an action that takes no body.
macro_rules! plain_actions {
    ($($name:ident: $path:tt => $action:expr, $tag:tt, $summary:tt, $description:tt, $conflicts:tt;)*) => {$(
        #[utoipa::path(
            tag = $tag,
            summary = $summary,
            description = $description,
            security(("bearer" = [])),
            params(InGame, ActionQuery, IdempotencyKey, IfMatch),
            responses(
                (status = 200, description = "The game", body = Game),
                (status = 401),
                (status = 403, description = "`forbidden`: you have no seat in this game, or this is not allowed in a rated or tournament game"),
                (status = 409, description = concat!("`stale_version`, `game_over`", $conflicts)),
                (status = 422, description = "`idempotency_key_reused`"),
                UsesDatabase,
            ),
        )]
        #[post($path)]
        pub async fn $name(context: Context, keyed: Keyed<ActionQuery>, _empty: Body<Empty>) -> Result {
            act(context, keyed, $action, None).await
        }
    )*};
}

plain_actions! {
    resign: "/v1/games/{id}/resign" => Action::Resign, "Playing",
        "Resign", "Ends the game as a win for your opponent. In chess, it is a draw instead if your opponent has no way to mate.",
        " or `game_not_started`";
    abort: "/v1/games/{id}/abort" => Action::Abort, "Playing",
        "Abort", "Ends the game with no result. Either player can do this until both have moved, except in a tournament.",
        " or `too_late_to_abort`";
    offer_draw: "/v1/games/{id}/draw/offer" => Action::Offer(Draw), "Offers",
        "Offer a draw", "The offer stays open until it is accepted or declined, or your opponent moves. Only one offer can be open at a time.",
        ", `game_not_started`, `offer_pending` or `too_many_offers`";
    accept_draw: "/v1/games/{id}/draw/accept" => Action::Accept(Draw), "Offers",
        "Accept a draw", "Accepts the draw that your opponent has offered, which ends the game.",
        ", `game_not_started` or `no_offer`";
    decline_draw: "/v1/games/{id}/draw/decline" => Action::Decline(Draw), "Offers",
        "Decline a draw", "Declines the draw that your opponent has offered. If the offer is your own, this withdraws it.",
        ", `game_not_started` or `no_offer`";
    offer_takeback: "/v1/games/{id}/takeback/offer" => Action::Offer(Takeback), "Offers",
        "Ask for a takeback", "Asks your opponent to let you take back your last move. The request lapses when either side moves. \
        Rated games and tournament games allow no takebacks.",
        ", `game_not_started`, `offer_pending`, `too_many_offers` or `nothing_to_take_back`";
    accept_takeback: "/v1/games/{id}/takeback/accept" => Action::Accept(Takeback), "Offers",
        "Accept a takeback", "Undoes your opponent's last move, and your reply if you have made one. The clocks are put back too.",
        ", `game_not_started` or `no_offer`";
    decline_takeback: "/v1/games/{id}/takeback/decline" => Action::Decline(Takeback), "Offers",
        "Decline a takeback", "Refuses your opponent's request for a takeback. If the request is your own, this withdraws it.",
        ", `game_not_started` or `no_offer`";
}
