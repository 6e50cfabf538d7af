//! Streams games out of the archive.

use std::time::Duration;

use actix_web::http::header::CONTENT_DISPOSITION;
use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use serde::Deserialize;
use utoipa::IntoParams;

use super::filter::{FilterParams, Reader, SortParams};
use crate::api::Result;
use crate::api::answers::{self, Answers, Pieces, Sending};
use crate::api::error::ApiError;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::excerpt;
use crate::domain::rules::Kind;
use crate::formats::pgn::{self, Remark};
use crate::service::search::Sort;
use crate::service::{Archive, Export, ExportPage, Writer};
use crate::store::games::Order;
use crate::wire::{Code, ExportedGame, Problem, lists};

pub const PGN: &str = "application/x-chess-pgn; charset=utf-8";
const DAMAGED_GAMES_NAMED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Format {
    Ndjson,
    Pgn,
}

impl Format {
    fn content_type(self) -> &'static str {
        match self {
            Format::Ndjson => "application/x-ndjson",
            Format::Pgn => PGN,
        }
    }

    fn writer(self) -> Writer {
        match self {
            Format::Ndjson => |out, stored, review| {
                *out += &json_line(&ExportedGame::new(
                    stored.id,
                    &stored.game,
                    review.map(Into::into),
                ))
            },
            Format::Pgn => |out, stored, review| {
                pgn::write(
                    out,
                    stored.id,
                    &stored.game,
                    review.map(Remark::all).as_deref(),
                )
            },
        }
    }

    /// A last entry that no reader will take for a game, for a client that ignores the broken connection.
    fn warning(self, detail: &str) -> String {
        let detail = format!("This export is incomplete. {detail}");
        match self {
            Format::Ndjson => json_line(&Problem::new(Code::Internal, detail)),
            Format::Pgn => format!("[Event \"Incomplete export\"]\n\n{{ {detail}\n"),
        }
    }
}

fn json_line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FormatParams {
    /// `ndjson` (the default), with an `ExportedGame` on each line, or `pgn`, which implies `kind=chess`.
    #[param(value_type = Option<lists::ExportFormat>)]
    #[serde(default, deserialize_with = "params::variant")]
    format: Option<Format>,
    /// Adds each finished review: as `review` in NDJSON, and as `%eval`, NAGs and better moves in PGN.
    #[serde(default, deserialize_with = "params::flag")]
    review: Option<bool>,
}

/// Export games
///
/// Every game that passes the filters, oldest first unless sorted, as a stream. If any is missing, the stream ends
/// with a warning and the connection is broken off, so that it cannot pass for a complete file.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(FormatParams, FilterParams, SortParams),
    responses(
        (status = 200, description = "The games", content((String = "application/x-ndjson"), (String = "application/x-chess-pgn")),
            headers(("Unlisted-Games" = String, description = "`included`, or `left-out` without `ids` or the admin key"))),
        (status = 401),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 422, description = "`invalid_position`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/export", guard = "is_not_head")]
pub async fn export_games(
    archive: Data<Archive>,
    answers: Data<Answers>,
    reader: Reader,
    params: Params<FormatParams, FilterParams, SortParams>,
) -> Result {
    let format = params.0.format.unwrap_or(Format::Ndjson);
    let (mut filter, _) = params.1.admit(&reader).await?;
    if format == Format::Pgn && *filter.kind.get_or_insert(Kind::Chess) != Kind::Chess {
        return Err(ApiError::invalid(
            "Only chess games have PGN. Use format=ndjson for this kind.",
        ));
    }
    let sort = params.2.sort.unwrap_or(Sort::Stored(Order::OldestFirst));
    let unlisted = match filter.with_unlisted {
        true => "included",
        false => "left-out",
    };
    let mut download = Download {
        export: archive
            .into_inner()
            .export(filter, sort, params.0.review == Some(true)),
        answers: answers.get_ref().clone(),
        format,
        damaged: Vec::new(),
    };
    // Until the first page is read, a failure can still be a proper problem.
    let first = download.next_page().await?;
    let (sender, body) = answers::pieces();
    actix_web::rt::spawn(async move {
        tokio::select! {
            () = download.send(first, &sender) => {}
            () = sender.closed() => {}
        }
    });
    let file_name = format!("attachment; filename=\"plyboard.{}\"", <&str>::from(format));
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((CONTENT_DISPOSITION, file_name))
        .insert_header(("Unlisted-Games", unlisted))
        .streaming(body))
}

struct Download {
    export: Export,
    answers: Answers,
    format: Format,
    damaged: Vec<String>,
}

impl Download {
    async fn next_page(&mut self) -> Result<Option<Sending>> {
        let Some(bytes) = self.export.next_size().await? else {
            return Ok(None);
        };
        let page = self.answers.write(None, bytes, async {
            let ExportPage { text, damaged } = self.export.next_page(self.format.writer()).await?;
            self.damaged.extend(damaged.iter().map(|id| excerpt(id)));
            self.damaged.truncate(DAMAGED_GAMES_NAMED);
            Ok(text.into_bytes())
        });
        page.await.map(Some)
    }

    async fn send(mut self, first: Option<Sending>, sender: &Pieces) {
        let mut next: Result<_> = Ok(first);
        let missing = loop {
            match next {
                Ok(Some(page)) => {
                    if !page.send(sender).await {
                        return;
                    }
                }
                Ok(None) if self.damaged.is_empty() => return drop(sender.send(None).await),
                Ok(None) => {
                    let ids = self.damaged.join(", ");
                    break format!(
                        "It has every game but those that are damaged in the database: {ids}."
                    );
                }
                Err(error) => {
                    tracing::error!(%error, "an export failed");
                    break error.public_detail().into();
                }
            }
            next = self.next_page().await;
        };
        let _ = sender
            .send(Some(self.format.warning(&missing).into()))
            .await;
        let _ = sender.reserve().await;
        // Breaking off drops what is still buffered, so the warning is given time to leave.
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
