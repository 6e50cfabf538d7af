//! The calls that are made with a seat's token.

use std::time::Duration;

use actix_web::{HttpRequest, post};
use utoipa::IntoParams;

use super::body::Body;
use super::games::game_response;
use super::params::{FromPairs, Pairs, Params};
use super::request::{bearer, game_id, idempotency_key};
use super::{Api, Result};
use crate::domain::game::Action;
use crate::domain::game::OfferKind::{Draw, Takeback};
use crate::service::ActRequest;
use crate::wire::{ClaimRequest, Empty, Game, MoveRequest};

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct Expectation {
    /// Refuse a move if the position has changed since this version, and anything else unless the
    /// game is at exactly this version.
    #[param(minimum = 0)]
    expected_version: Option<i64>,
}

impl FromPairs for Expectation {
    fn from_pairs(pairs: &mut Pairs) -> Result<Expectation> {
        Ok(Expectation {
            expected_version: pairs.number("expected_version", 0..=i64::MAX)?,
        })
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct Patience {
    /// Hold the answer for up to this long, until it is your turn again, the other side has an offer
    /// open or the game is over.
    #[param(value_type = Option<i64>, minimum = 0, maximum = 60000)]
    wait_ms: Option<Duration>,
}

impl FromPairs for Patience {
    fn from_pairs(pairs: &mut Pairs) -> Result<Patience> {
        Ok(Patience {
            wait_ms: pairs.wait_ms()?,
        })
    }
}

async fn act(
    api: &Api,
    request: &HttpRequest,
    expected: Expectation,
    action: Action,
    wait: Option<Duration>,
) -> Result {
    let act = ActRequest {
        token: bearer(request),
        action,
        expected_version: expected.expected_version.map(i64::unsigned_abs),
        idempotency_key: idempotency_key(request)?,
        wait,
    };
    Ok(game_response(
        &*api.service.act(game_id(request)?, act).await?,
    ))
}

/// Make a move
#[utoipa::path(
    tag = "Playing",
    security(("bearer" = [])),
    params(Expectation, Patience),
    request_body = MoveRequest,
    responses(
        (status = 200, description = "The game, once the move is stored", body = Game),
        (status = 401),
        (status = 409, description = "`stale_version`, `game_over`, `game_not_started` or `not_your_turn`"),
        (status = 422, description = "`idempotency_key_reused`, or why the move is refused, with `legal_moves`: \
            `unreadable_move`; in the grid games `off_board`, `board_closed`, `wrong_board` or `cell_taken`; in chess \
            `no_piece`, `not_your_piece`, `own_piece_on_target`, `piece_cannot_move_that_way`, `path_blocked`, \
            `promotion_required`, `invalid_promotion`, `king_in_check`, `castling_not_allowed` or `ambiguous_move`"),
    ),
)]
#[post("/v1/games/{id}/moves")]
pub async fn play_move(
    api: Api,
    request: HttpRequest,
    params: Params<(Expectation, Patience)>,
    body: Body<MoveRequest>,
) -> Result {
    let (expected, patience) = params.0;
    act(
        &api,
        &request,
        expected,
        Action::Move(body.0.text),
        patience.wait_ms,
    )
    .await
}

/// Claim a draw
///
/// By the side to move in chess, for threefold repetition or fifty moves, on the position as it
/// stands or after `move`.
#[utoipa::path(
    tag = "Offers",
    security(("bearer" = [])),
    params(Expectation),
    request_body = Option<ClaimRequest>,
    responses(
        (status = 200, description = "The drawn game", body = Game),
        (status = 401),
        (status = 409, description = "`stale_version`, `game_over`, `game_not_started`, `not_your_turn` or `draw_not_claimable`"),
        (status = 422, description = "`idempotency_key_reused`, or a move's code with `legal_moves`"),
    ),
)]
#[post("/v1/games/{id}/draw/claim")]
pub async fn claim_draw(
    api: Api,
    request: HttpRequest,
    params: Params<Expectation>,
    body: Body<ClaimRequest>,
) -> Result {
    act(
        &api,
        &request,
        params.0,
        Action::ClaimDraw(body.0.text),
        None,
    )
    .await
}

/// Declares the handler of an action that takes no body.
macro_rules! plain_actions {
    ($($name:ident: $path:tt => $action:expr, $tag:tt, $summary:tt, $description:tt, $conflicts:tt;)*) => {$(
        #[utoipa::path(
            tag = $tag,
            summary = $summary,
            description = $description,
            security(("bearer" = [])),
            params(Expectation),
            responses(
                (status = 200, description = "The game", body = Game),
                (status = 401),
                (status = 409, description = concat!("`stale_version`, `game_over`", $conflicts)),
                (status = 422, description = "`idempotency_key_reused`"),
            ),
        )]
        #[post($path)]
        pub async fn $name(api: Api, request: HttpRequest, params: Params<Expectation>, _empty: Body<Empty>) -> Result {
            act(&api, &request, params.0, $action, None).await
        }
    )*};
}

plain_actions! {
    resign: "/v1/games/{id}/resign" => Action::Resign, "Playing",
        "Resign", "The other side wins.",
        " or `game_not_started`";
    abort: "/v1/games/{id}/abort" => Action::Abort, "Playing",
        "Abort", "Ends the game with no result. Open to either seat until both have moved.",
        " or `too_late_to_abort`";
    offer_draw: "/v1/games/{id}/draw/offer" => Action::Offer(Draw), "Offers",
        "Offer a draw", "The offer lapses when the other side moves.",
        ", `game_not_started`, `offer_pending` or `too_many_offers`";
    accept_draw: "/v1/games/{id}/draw/accept" => Action::Accept(Draw), "Offers",
        "Accept a draw", "Only the seat that did not offer it can.",
        ", `game_not_started` or `no_offer`";
    decline_draw: "/v1/games/{id}/draw/decline" => Action::Decline(Draw), "Offers",
        "Decline a draw", "From the seat that made the offer, this withdraws it.",
        ", `game_not_started` or `no_offer`";
    offer_takeback: "/v1/games/{id}/takeback/offer" => Action::Offer(Takeback), "Offers",
        "Ask for a takeback", "The request lapses when anyone moves.",
        ", `game_not_started`, `offer_pending`, `too_many_offers` or `nothing_to_take_back`";
    accept_takeback: "/v1/games/{id}/takeback/accept" => Action::Accept(Takeback), "Offers",
        "Accept a takeback", "Undoes the asker's last move and any reply, and puts the clocks back.",
        ", `game_not_started` or `no_offer`";
    decline_takeback: "/v1/games/{id}/takeback/decline" => Action::Decline(Takeback), "Offers",
        "Decline a takeback", "From the seat that asked, this withdraws the request.",
        ", `game_not_started` or `no_offer`";
}
