//! Streams games out of the archive.

use std::ops::ControlFlow;
use std::sync::Arc;

use actix_web::http::header::CONTENT_DISPOSITION;
use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use serde::Deserialize;
use utoipa::IntoParams;

use super::filter::{FilterParams, SortParams};
use super::visible::{Purpose, visible_games};
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::caller::Caller;
use crate::api::download::{self, NDJSON, PGN, Warning};
use crate::api::error::ApiError;
use crate::api::json::json_line;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, FileParams, query};
use crate::domain::review::Review;
use crate::domain::rules::Kind;
use crate::formats::pgn::{self, Remark};
use crate::service::search::Sort;
use crate::service::{Services, StoredGame};
use crate::store::games::Order;
use crate::wire::{Code, ExportedGame, Problem, lists};

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Format {
    Ndjson,
    Pgn,
}

impl Format {
    fn content_type(self) -> &'static str {
        match self {
            Format::Ndjson => NDJSON,
            Format::Pgn => PGN,
        }
    }

    fn write(
        self,
        out: &mut String,
        StoredGame { id, game, .. }: &StoredGame,
        review: Option<Review>,
    ) {
        match self {
            Format::Ndjson => {
                *out += &json_line(&ExportedGame::new(*id, game, review.map(Into::into)))
            }
            Format::Pgn => pgn::write(out, *id, game, review.map(Remark::all).as_deref()),
        }
    }

    fn warning(self) -> Warning {
        match self {
            Format::Ndjson => |detail| json_line(&Problem::new(Code::Internal, detail)),
            Format::Pgn => download::pgn_warning,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FormatParams {
    /// The file format. With `ndjson`, the default, each line is one `ExportedGame`. With `pgn`, only chess
    /// games are exported.
    #[param(value_type = Option<lists::ExportFormat>)]
    #[serde(default, deserialize_with = "params::variant")]
    format: Option<Format>,
    /// If true, each game's finished review is included. NDJSON has it in the field `review`. PGN has it as
    /// `%eval` comments, glyphs, explanations and variations.
    #[serde(default, deserialize_with = "params::flag")]
    review: Option<bool>,
}

query! {
    struct ExportQuery { output: FormatParams, filter: FilterParams, order: SortParams }
}

/// Export games
///
/// Streams every game that matches, as one file. It takes the same filters as `GET /v1/games`, and shows
/// unlisted games by the same rules. Unless you give `sort`, the game that was stored first comes first.
///
/// If the server cannot send every game, it ends the file with a warning and breaks off the connection. An
/// incomplete export therefore never looks complete.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(ExportQuery),
    responses(
        (status = 200, description = "The games", content((String = "application/x-ndjson"), (String = "application/x-chess-pgn")),
            headers(("Unlisted-Games" = String, description = "Whether the export covers unlisted games: `included` or `left-out`"))),
        (status = 401),
        (status = 403, description = "`forbidden`: it would help you in a rated or tournament game that you are playing"),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/export", guard = "is_not_head")]
pub async fn export_games(
    services: Data<Services>,
    answers: Data<Answers>,
    caller: Caller,
    FileParams(query): FileParams<ExportQuery>,
) -> Result {
    let format = query.output.format.unwrap_or(Format::Ndjson);
    let mut filter = visible_games(&services, &caller, query.filter, Purpose::List).await?;
    if format == Format::Pgn && *filter.kind.get_or_insert(Kind::Chess) != Kind::Chess {
        return Err(ApiError::invalid(
            "Only chess games have PGN. Use format=ndjson for this kind.",
        ));
    }
    let sort = query.order.sort.unwrap_or(Sort::Stored(Order::OldestFirst));
    let unlisted = if filter.with_unlisted {
        "included"
    } else {
        "left-out"
    };
    let with_reviews = query.output.review == Some(true);
    let mut export = services.archive.clone().export(filter, sort, with_reviews);
    if with_reviews {
        export.fair_play = Arc::new(caller.fair_play(&services.games).await?);
    }
    let writer = Arc::new(move |out: &mut String, stored: &StoredGame, review| {
        format.write(out, stored, review);
        ControlFlow::Continue(())
    });
    let body = download::start(export, Answers::clone(&answers), writer, format.warning()).await?;
    let file_name = format!("attachment; filename=\"plyboard.{}\"", <&str>::from(format));
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((CONTENT_DISPOSITION, file_name))
        .insert_header(("Unlisted-Games", unlisted))
        .streaming(body))
}
