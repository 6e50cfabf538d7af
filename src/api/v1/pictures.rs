//! A game's board as text, SVG or PNG, and the whole game as a GIF.

use std::sync::Arc;

use actix_web::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, TryIntoHeaderValue};
use actix_web::web::Data;
use actix_web::{HttpResponse, HttpResponseBuilder, get};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::history::{line_at, plies};
use super::{GamePath, InGame};
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::format::PLAIN_TEXT;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, NO_LIMIT, query};
use crate::domain::game::Line;
use crate::domain::rules::Side;
use crate::formats::{animation, picture, svg, text};
use crate::service::{ANIMATIONS, Games, PICTURES, Right, StoredGame};
use crate::wire::{Code, lists};

const MOST_ANIMATED_PLIES: u32 = 600;

/// The bytes of the picture.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "it only documents")]
struct Image(Vec<u8>);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct BoardParams {
    /// Shows the board after this many moves, counting both sides'. The default is the latest position.
    #[param(minimum = 0)]
    #[serde(default, deserialize_with = "params::number::<_, 0, NO_LIMIT>")]
    ply: Option<i64>,
    /// The side to see the board from. `black` turns a chess board round. A grid looks the same from both
    /// sides.
    #[param(value_type = Option<lists::SideName>)]
    #[serde(default, deserialize_with = "params::name")]
    side: Option<String>,
}

struct Board {
    stored: Arc<StoredGame>,
    line: Line,
    viewpoint: Side,
}

impl BoardParams {
    async fn find(self, games: &Games, path: GamePath) -> Result<Board> {
        let stored = games.get(path.id()?).await?;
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
        let line = line_at(stored.clone(), ply).await?;
        Ok(Board {
            stored,
            line,
            viewpoint,
        })
    }
}

fn picture(content_type: impl TryIntoHeaderValue) -> HttpResponseBuilder {
    let mut response = HttpResponse::Ok();
    response
        .content_type(content_type)
        .insert_header((CACHE_CONTROL, "no-cache"));
    response
}

/// Draw the board as text
///
/// Gives the board in plain characters with its coordinates, for a terminal or a fixed-width font.
#[utoipa::path(
    tag = "Reviewing",
    params(InGame, BoardParams),
    responses((status = 200, description = "The board with coordinates", content_type = "text/plain", body = String), UsesDatabase),
)]
#[get("/v1/games/{id}/board.txt")]
pub async fn get_board_text(
    games: Data<Games>,
    path: GamePath,
    FileParams(params): FileParams<BoardParams>,
) -> Result {
    let Board {
        line, viewpoint, ..
    } = params.find(&games, path).await?;
    Ok(picture(PLAIN_TEXT).body(text::board(&line, viewpoint)))
}

/// Draw the board as SVG
///
/// The picture marks the last move, a king in check, a winning line and the state of Ultimate's small
/// boards. It needs no font.
#[utoipa::path(
    tag = "Reviewing",
    params(InGame, BoardParams),
    responses((status = 200, description = "The board with coordinates", content_type = "image/svg+xml", body = String), UsesDatabase),
)]
#[get("/v1/games/{id}/board.svg")]
pub async fn get_board_svg(
    games: Data<Games>,
    path: GamePath,
    FileParams(params): FileParams<BoardParams>,
) -> Result {
    let Board {
        line, viewpoint, ..
    } = params.find(&games, path).await?;
    Ok(picture("image/svg+xml")
        .insert_header((CONTENT_SECURITY_POLICY, "default-src 'none'"))
        .body(svg::board(&line, viewpoint)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PngParams {
    /// The picture's width and height in pixels. The default is 720.
    #[param(minimum = 32, maximum = 2048)]
    #[serde(default, deserialize_with = "params::number::<_, 32, 2048>")]
    size: Option<i64>,
}

query! {
    struct PngQuery { board: BoardParams, png: PngParams }
}

/// Draw the board as PNG
///
/// Gives the same picture as `board.svg`, for chat services and other places that do not show SVG.
#[utoipa::path(
    tag = "Reviewing",
    params(InGame, PngQuery),
    responses((status = 200, description = "The board with coordinates", content_type = "image/png", body = inline(Image)), UsesDatabase),
)]
#[get("/v1/games/{id}/board.png")]
pub async fn get_board_png(
    games: Data<Games>,
    path: GamePath,
    FileParams(PngQuery { board, png }): FileParams<PngQuery>,
) -> Result {
    let Board {
        line, viewpoint, ..
    } = board.find(&games, path).await?;
    let size = png.size.unwrap_or(720) as u32;
    let drawn = PICTURES.run(move || picture::png(&svg::board(&line, viewpoint), size));
    Ok(picture("image/png").body(drawn.await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GifParams {
    /// The picture's width and height in pixels. The default is 480.
    #[param(minimum = 32, maximum = 1024)]
    #[serde(default, deserialize_with = "params::number::<_, 32, 1024>")]
    size: Option<i64>,
    /// How long each position is shown. The default is 800. The last position stays four times as long.
    #[param(minimum = 50, maximum = 10_000)]
    #[serde(default, deserialize_with = "params::number::<_, 50, 10_000>")]
    frame_ms: Option<i64>,
}

query! {
    struct GifQuery { board: BoardParams, gif: GifParams }
}

/// Draw the game as an animated GIF
///
/// The GIF has a frame for the starting position, and one for each move up to `ply`. It can show at most
/// 600 plies. For a longer game, give `ply=600` to get its beginning.
#[utoipa::path(
    tag = "Reviewing",
    security((), ("bearer" = [])),
    params(InGame, GifQuery),
    responses(
        (status = 200, description = "The animation, which loops", content_type = "image/gif", body = inline(Image)),
        (status = 413, description = "`too_large`: it would show more than 600 plies"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/games/{id}/game.gif")]
pub async fn get_game_gif(
    games: Data<Games>,
    path: GamePath,
    caller: Caller,
    FileParams(GifQuery { board, gif }): FileParams<GifQuery>,
) -> Result {
    caller.require(Right::Animate).await?;
    let Board {
        stored,
        line,
        viewpoint,
    } = board.find(&games, path).await?;
    let plies = line.ply();
    if plies > MOST_ANIMATED_PLIES {
        let detail = format!(
            "A GIF shows at most {MOST_ANIMATED_PLIES} plies, and this one would show {plies}. \
             Add ply={MOST_ANIMATED_PLIES} to get the first of them."
        );
        return Err(ApiError::new(Code::TooLarge, detail));
    }
    let (size, frame_ms) = (
        gif.size.unwrap_or(480) as u16,
        gif.frame_ms.unwrap_or(800) as u16,
    );
    let drawn = ANIMATIONS.run(move || {
        let lines = stored.game.lines().take(plies as usize + 1);
        animation::gif(lines, viewpoint, size, frame_ms)
    });
    Ok(picture("image/gif").body(drawn.await?))
}
