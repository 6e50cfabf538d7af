//! A game's moves, any of its positions, and its PGN.

use std::sync::Arc;

use actix_web::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION};
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, get};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::caller::Caller;
use crate::api::download::PGN;
use crate::api::error::ApiError;
use crate::api::format::Format;
use crate::api::json::{json, to_json};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, Params, query};
use crate::domain::game::Line;
use crate::domain::review::ReviewStatus;
use crate::domain::rules::Kind;
use crate::formats::pgn::{self, Remark};
use crate::service::{Games, Reviews, StoredGame, spawn_blocking_if_long};
use crate::store::games::WRITTEN_MOVE_BYTES;
use crate::wire::{self, Code, MoveList, View};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MovesParams {
    /// If true, each move also has what the game's review says of it. With `format=text`, the answer is
    /// then a score sheet with clock times, comments, labels and explanations.
    #[serde(default, deserialize_with = "params::flag")]
    review: Option<bool>,
}

query! {
    struct MovesQuery { extras: MovesParams, format: Format }
}

/// List a game's moves
///
/// Gives each move with the position after it, its times and its annotations. Moves that were taken back
/// are left out.
#[utoipa::path(
    tag = "Reviewing",
    security((), ("bearer" = [])),
    params(InGame, MovesQuery),
    responses(
        (status = 200, description = "The moves in order", body = MoveList),
        (status = 403, description = "`forbidden`: the review would help you in a rated or tournament game that you are playing"),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/moves")]
pub async fn get_moves(
    games: Data<Games>,
    (reviews, answers): (Data<Reviews>, Data<Answers>),
    path: GamePath,
    caller: Caller,
    Params(MovesQuery { extras, format }): Params<MovesQuery>,
) -> Result {
    let stored = games.get(path.id()?).await?;
    let with_review = extras.review == Some(true);
    // A game in play has no review, so its own players may ask.
    let may_have_review = with_review && stored.is_over();
    if may_have_review {
        let fair_play = caller.fair_play(&games).await?;
        fair_play.check_review(stored.clone()).await?;
    }
    let name = format!("moves {} {} {}", stored.id, stored.etag(), format.is_text());
    let bytes = stored.written_bytes() * if with_review { 2 } else { 1 };
    let moves = answers.write((!with_review).then_some(name), bytes, async {
        let review = if may_have_review {
            reviews.find(stored.clone()).await?
        } else {
            None
        };
        let stored = games.annotated(stored).await?;
        let written = spawn_blocking_if_long(work(&stored), move || {
            let (id, game, review) = (stored.id, &stored.game, review.map(wire::Review::from));
            match (format.is_text(), with_review) {
                (true, true) => wire::score_sheet::story(id, game, review.as_ref()).into_bytes(),
                (true, false) => wire::text::moves(id, game).into_bytes(),
                (false, true) => to_json(&MoveList::from(game).with_review(review)),
                (false, false) => to_json(&MoveList::from(game)),
            }
        });
        Ok(written.await?)
    });
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((CACHE_CONTROL, "no-cache"))
        .body(moves.await?.into_body()))
}

/// View a position of a game
///
/// Gives the board and the legal moves after the first `ply` moves of the game. `outcome` is null in every
/// position but the last.
#[utoipa::path(
    tag = "Reviewing",
    params(InGame, ("ply" = u32, Path, description = "The number of moves made, counting both sides'. 0 is the starting position", example = 0)),
    responses((status = 200, description = "The position after that many moves", body = View), UsesDatabase),
)]
#[get("/v1/games/{id}/positions/{ply}")]
pub async fn get_position(
    games: Data<Games>,
    path: GamePath,
    request: HttpRequest,
    _none: Params,
) -> Result {
    let ply = request.match_info().query("ply").parse();
    let ply =
        ply.map_err(|_| ApiError::invalid("The ply in the path must be a whole number from 0."))?;
    let stored = games.get(path.id()?).await?;
    let state = stored.game.state();
    let outcome = state.outcome.filter(|_| ply == u64::from(state.line.ply()));
    let view = View::new(&line_at(stored, ply).await?, outcome);
    Ok(json(
        HttpResponse::Ok().insert_header((CACHE_CONTROL, "no-cache")),
        &view,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PgnParams {
    /// If true, the game's review is included as `%eval` comments, glyphs, explanations and variations. The
    /// answer is 404 if the game has no finished review.
    #[serde(default, deserialize_with = "params::flag")]
    review: Option<bool>,
}

/// Get a chess game as PGN
///
/// Gives the game with its tags, comments and variations. Other kinds of game have no PGN, and are refused
/// with 400. Use `GET /v1/export` for those.
#[utoipa::path(
    tag = "Reviewing",
    security((), ("bearer" = [])),
    params(InGame, PgnParams),
    responses(
        (status = 200, description = "PGN in export format", content_type = "application/x-chess-pgn", body = String),
        (status = 403, description = "`forbidden`: the review would help you in a rated or tournament game that you are playing"),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/pgn")]
pub async fn get_pgn(
    games: Data<Games>,
    path: GamePath,
    reviews: Data<Reviews>,
    answers: Data<Answers>,
    caller: Caller,
    FileParams(params): FileParams<PgnParams>,
) -> Result {
    let stored = games.get(path.id()?).await?;
    if stored.game.kind() != Kind::Chess {
        return Err(ApiError::invalid(
            "Only a chess game has PGN. The export gives every kind as NDJSON.",
        ));
    }
    let file_name = format!("inline; filename=\"{}.pgn\"", stored.id);
    let with_review = params.review == Some(true);
    if with_review {
        let fair_play = caller.fair_play(&games).await?;
        fair_play.check_review(stored.clone()).await?;
    }
    let name = (!with_review).then(|| format!("pgn {} {}", stored.id, stored.etag()));
    let written = answers.write(name, stored.written_bytes(), async {
        let remarks = if with_review {
            Some(remarks(&reviews, stored.clone()).await?)
        } else {
            None
        };
        let stored = games.annotated(stored).await?;
        let written = spawn_blocking_if_long(work(&stored), move || {
            let mut text = String::new();
            pgn::write(&mut text, stored.id, &stored.game, remarks.as_deref());
            text.into_bytes()
        });
        Ok(written.await?)
    });
    Ok(HttpResponse::Ok()
        .content_type(PGN)
        .insert_header((CONTENT_DISPOSITION, file_name))
        .body(written.await?.into_body()))
}

async fn remarks(reviews: &Reviews, stored: Arc<StoredGame>) -> Result<Vec<Remark>> {
    let review = reviews.get(stored).await?;
    if review.status != ReviewStatus::Done {
        let detail = format!(
            "This game has no finished review: its status is {}.",
            review.status
        );
        return Err(ApiError::new(Code::NotFound, detail));
    }
    Ok(Remark::all(review))
}

/// Of writing a game out, as a number of moves.
fn work(stored: &StoredGame) -> usize {
    stored.written_bytes() / WRITTEN_MOVE_BYTES
}

pub fn plies(stored: &StoredGame) -> usize {
    stored.game.state().line.ply() as usize
}

pub async fn line_at(stored: Arc<StoredGame>, ply: u64) -> Result<Line> {
    let last = plies(&stored);
    let line =
        spawn_blocking_if_long(last, move || stored.game.line_at(ply.try_into().ok()?)).await?;
    line.ok_or_else(|| {
        ApiError::new(
            Code::NotFound,
            format_args!("This game has plies 0 to {last}, and no ply {ply}."),
        )
    })
}
