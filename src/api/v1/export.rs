//! Streams games out of the archive.

use std::io;
use std::time::Duration;

use actix_web::http::header::CONTENT_DISPOSITION;
use actix_web::web::Bytes;
use actix_web::web::Data;
use actix_web::{HttpResponse, get};
use futures_util::{Stream, stream};
use serde::Deserialize;
use utoipa::IntoParams;

use super::filter::FilterParams;
use crate::api::Result;
use crate::api::caller::Caller;
use crate::api::error::ApiError;
use crate::api::observe::is_not_head;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::game::GameId;
use crate::domain::rules::Kind;
use crate::formats::pgn;
use crate::service::{Archive, Export, ExportPage, StoredGame};
use crate::wire::{Code, ExportedGame, Problem};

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

    fn writer(self) -> fn(&mut String, &StoredGame) {
        match self {
            Format::Ndjson => {
                |out, stored| *out += &json_line(&ExportedGame::new(stored.id, &stored.game))
            }
            Format::Pgn => |out, stored| pgn::write(out, stored.id, &stored.game, None),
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
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "params::variant")]
    format: Option<Format>,
}

/// Export games
///
/// Every game that passes the filters, oldest first, as a stream. If any is missing, the stream ends
/// with a warning and the connection is broken off, so that it cannot pass for a complete file.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(FormatParams, FilterParams),
    responses(
        (status = 200, description = "The games", content((String = "application/x-ndjson"), (String = "application/x-chess-pgn"))),
        (status = 401),
        (status = 413, description = "`too_large`: too many `ids` or tags"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[get("/v1/export", guard = "is_not_head")]
pub async fn export_games(
    archive: Data<Archive>,
    caller: Caller,
    params: Params<FormatParams, FilterParams>,
) -> Result {
    let (format, mut filter) = (
        params.0.format.unwrap_or(Format::Ndjson),
        params.1.into_filter()?,
    );
    if format == Format::Pgn && *filter.kind.get_or_insert(Kind::Chess) != Kind::Chess {
        return Err(ApiError::invalid(
            "Only chess games have PGN. Use format=ndjson for this kind.",
        ));
    }
    filter.with_unlisted = caller.admit_reader()?;
    let mut export = archive.into_inner().export(filter);
    // Until the first page is read, a failure can still be a proper problem.
    let first = export.next_page(format.writer()).await?;
    Ok(HttpResponse::Ok()
        .content_type(format.content_type())
        .insert_header((
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"plyboard.{}\"", <&str>::from(format)),
        ))
        .streaming(
            Download {
                export,
                format,
                ready: first,
                damaged: Vec::new(),
                has_failed: false,
            }
            .into_stream(),
        ))
}

struct Download {
    export: Export,
    format: Format,
    ready: Option<ExportPage>,
    damaged: Vec<GameId>,
    has_failed: bool,
}

impl Download {
    fn into_stream(self) -> impl Stream<Item = io::Result<Bytes>> {
        stream::unfold(self, |mut download| async move {
            Some((download.next().await?.map(Bytes::from), download))
        })
    }

    async fn next(&mut self) -> Option<io::Result<String>> {
        if self.has_failed {
            // An error drops what is still buffered, so the warning is given time to leave.
            tokio::time::sleep(Duration::from_millis(500)).await;
            return Some(Err(io::Error::other("the export is incomplete")));
        }
        let missing = loop {
            let page = match self.ready.take() {
                Some(page) => Ok(Some(page)),
                None => self.export.next_page(self.format.writer()).await,
            };
            match page {
                Ok(Some(ExportPage { text, damaged })) => {
                    self.damaged.extend(
                        damaged
                            .into_iter()
                            .take(DAMAGED_GAMES_NAMED - self.damaged.len()),
                    );
                    if !text.is_empty() {
                        return Some(Ok(text));
                    }
                }
                Ok(None) if self.damaged.is_empty() => return None,
                Ok(None) => {
                    let ids: Vec<&str> = self.damaged.iter().map(GameId::as_str).collect();
                    break format!(
                        "It has every game but those that are damaged in the database: {}.",
                        ids.join(", ")
                    );
                }
                Err(error) => {
                    tracing::error!(%error, "an export failed");
                    break ApiError::from(error).public_detail().into();
                }
            }
        };
        self.has_failed = true;
        Some(Ok(self.format.warning(&missing)))
    }
}
