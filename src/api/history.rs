//! A game's moves, and any of its positions as JSON, text, a picture or PGN.

use std::sync::Arc;

use actix_web::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, ContentType,
};
use actix_web::{HttpRequest, HttpResponse, get};
use utoipa::IntoParams;

use super::error::ApiError;
use super::export::PGN;
use super::params::{FromPairs, Pairs, Params};
use super::request::game_id;
use super::{Api, Result};
use crate::domain::game::Line;
use crate::domain::review::{ReviewStatus, ReviewedMove};
use crate::domain::rules::{Kind, Side};
use crate::formats::pgn::{self, Remark};
use crate::formats::{svg, text};
use crate::service::off_thread;
use crate::store::StoredGame;
use crate::wire::{Code, MoveList, View};

/// List a game's moves
///
/// Moves that were taken back are left out.
#[utoipa::path(tag = "Reviewing", responses((status = 200, description = "The moves in order", body = MoveList)))]
#[get("/v1/games/{id}/moves")]
pub async fn get_moves(api: Api, request: HttpRequest, _none: Params) -> Result {
    let stored = api.service.game(game_id(&request)?).await?;
    let moves = off_thread(plies(&stored), move || MoveList::from(&stored.game)).await?;
    Ok(HttpResponse::Ok()
        .insert_header((CACHE_CONTROL, "no-cache"))
        .json(moves))
}

/// View a position of a game
///
/// Only the last can have an outcome.
#[utoipa::path(
    tag = "Reviewing",
    params(("ply" = u32, Path, description = "The number of moves made; 0 is the start", example = 0)),
    responses((status = 200, description = "The view after that ply", body = View)),
)]
#[get("/v1/games/{id}/positions/{ply}")]
pub async fn get_position(api: Api, request: HttpRequest, _none: Params) -> Result {
    let ply = request.match_info().query("ply").parse();
    let ply =
        ply.map_err(|_| ApiError::invalid("The ply in the path must be a whole number from 0."))?;
    let stored = api.service.game(game_id(&request)?).await?;
    let state = stored.game.state();
    let outcome = state.outcome.filter(|_| ply == u64::from(state.line.ply()));
    let view = View::new(&line_at(stored, ply).await?, outcome);
    Ok(HttpResponse::Ok()
        .insert_header((CACHE_CONTROL, "no-cache"))
        .json(view))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct BoardParams {
    /// The number of moves made; by default all.
    #[param(minimum = 0)]
    ply: Option<i64>,
    /// `black` turns a chess board round.
    side: Option<String>,
}

impl FromPairs for BoardParams {
    fn from_pairs(pairs: &mut Pairs) -> Result<BoardParams> {
        Ok(BoardParams {
            ply: pairs.number("ply", 0..=i64::MAX)?,
            side: pairs.text("side")?,
        })
    }
}

impl BoardParams {
    async fn draw(
        self,
        api: &Api,
        request: &HttpRequest,
        draw: fn(&Line, Side) -> String,
    ) -> Result<String> {
        let stored = api.service.game(game_id(request)?).await?;
        let kind = stored.game.kind();
        let viewpoint = self
            .side
            .map_or(Some(Side::One), |name| kind.side_named(&name))
            .ok_or_else(|| {
                let [first, second] = kind.side_names();
                ApiError::invalid(format_args!(
                    "The parameter side is {first} or {second} in this game."
                ))
            })?;
        let ply = self.ply.map_or(plies(&stored) as u64, i64::unsigned_abs);
        Ok(draw(&line_at(stored, ply).await?, viewpoint))
    }
}

/// Draw the board as text
#[utoipa::path(
    tag = "Reviewing",
    params(BoardParams),
    responses((status = 200, description = "The board with coordinates", content_type = "text/plain", body = String)),
)]
#[get("/v1/games/{id}/board.txt")]
pub async fn get_board_text(api: Api, request: HttpRequest, params: Params<BoardParams>) -> Result {
    let board = params.0.draw(&api, &request, text::board).await?;
    Ok(HttpResponse::Ok()
        .content_type(ContentType::plaintext())
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(board))
}

/// Draw the board as a picture
///
/// It shows the last move, check, the winning line and Ultimate's boards, and needs no font.
#[utoipa::path(
    tag = "Reviewing",
    params(BoardParams),
    responses((status = 200, description = "The board with coordinates", content_type = "image/svg+xml", body = String)),
)]
#[get("/v1/games/{id}/board.svg")]
pub async fn get_board_svg(api: Api, request: HttpRequest, params: Params<BoardParams>) -> Result {
    Ok(HttpResponse::Ok()
        .content_type("image/svg+xml")
        .insert_header((CACHE_CONTROL, "no-cache"))
        .insert_header((CONTENT_SECURITY_POLICY, "default-src 'none'"))
        .body(params.0.draw(&api, &request, svg::board).await?))
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct PgnParams {
    /// Adds the game's finished review as `%eval`, NAGs and the better moves.
    review: Option<bool>,
}

impl FromPairs for PgnParams {
    fn from_pairs(pairs: &mut Pairs) -> Result<PgnParams> {
        Ok(PgnParams {
            review: pairs.flag("review")?,
        })
    }
}

/// Get a chess game as PGN
#[utoipa::path(
    tag = "Reviewing",
    params(PgnParams),
    responses((status = 200, description = "PGN in export format", content_type = "application/x-chess-pgn", body = String)),
)]
#[get("/v1/games/{id}/pgn")]
pub async fn get_pgn(api: Api, request: HttpRequest, params: Params<PgnParams>) -> Result {
    let stored = api.service.game(game_id(&request)?).await?;
    if stored.game.kind() != Kind::Chess {
        return Err(ApiError::invalid(
            "Only a chess game has PGN. The export gives every kind as NDJSON.",
        ));
    }
    let remarks = if params.0.review == Some(true) {
        Some(remarks(&api, stored.clone()).await?)
    } else {
        None
    };
    let file_name = format!("inline; filename=\"{}.pgn\"", stored.id);
    let written = off_thread(plies(&stored), move || {
        let mut text = String::new();
        pgn::write(&mut text, stored.id, &stored.game, remarks.as_deref());
        text
    });
    Ok(HttpResponse::Ok()
        .content_type(PGN)
        .insert_header((CONTENT_DISPOSITION, file_name))
        .body(written.await?))
}

async fn remarks(api: &Api, stored: Arc<StoredGame>) -> Result<Vec<Remark>> {
    let review = api.service.review(stored).await?;
    if review.status != ReviewStatus::Done {
        let detail = format!(
            "This game has no finished review: its status is {}.",
            review.status
        );
        return Err(ApiError::new(Code::NotFound, detail));
    }
    let remark = |ReviewedMove {
                      ply,
                      judged,
                      best: (best, notation),
                  }| Remark {
        evaluation: judged.after,
        label: judged.label(),
        best_notation: (best != ply.text).then_some(notation),
    };
    Ok(review.moves.into_iter().map(remark).collect())
}

fn plies(stored: &StoredGame) -> usize {
    stored.game.state().line.ply() as usize
}

async fn line_at(stored: Arc<StoredGame>, ply: u64) -> Result<Line> {
    let last = plies(&stored);
    let line = off_thread(last, move || stored.game.line_at(ply.try_into().ok()?)).await?;
    line.ok_or_else(|| {
        ApiError::new(
            Code::NotFound,
            format_args!("This game has plies 0 to {last}, and no ply {ply}."),
        )
    })
}
