//! Takes games into the archive.

use std::io;

use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse, post, web};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::api::Result;
use crate::api::body::{self, Allowance};
use crate::api::caller::Caller;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Params};
use crate::domain::game::{Invalid, Moment};
use crate::formats::{Decoder, Record, lines, ndjson, pgn};
use crate::runtime::Clock;
use crate::service::{Importer, ServiceError};
use crate::store::games;
use crate::wire::{ImportReport, Imported, Rejected};

/// The answer has an entry for each game, and 64 MiB of empty games would make it gigabytes.
const MAX_GAMES: usize = 500_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportParams {
    /// Store the games as unlisted.
    #[serde(default, deserialize_with = "params::flag")]
    unlisted: Option<bool>,
}

/// Import finished games
///
/// The body is PGN or the NDJSON of an export, up to 64 MiB and 500,000 games. Each game is stored
/// whole or rejected alone, and a file is safe to send again. With curl, use `--data-binary @FILE`:
/// `-d` drops the line ends.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(ImportParams),
    request_body(content = String, content_type = "text/plain", example = "1. f3 e5 2. g4 Qh4# 0-1"),
    responses(
        (status = 200, description = "What became of each game", body = ImportReport),
        (status = 401),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/import")]
pub async fn import_games(
    (importer, clock, allowance): (Data<Importer>, Data<Clock>, Data<Allowance>),
    caller: Caller,
    request: HttpRequest,
    params: Params<ImportParams>,
    payload: web::Payload,
) -> Result {
    caller.admit()?;
    let (body, _share) =
        body::read(&allowance, &request, payload.into_inner(), body::IMPORT).await?;
    let (now, unlisted) = (clock.now(), params.0.unlisted.unwrap_or(false));
    let read = move |entry: Entry| entry.read(now, unlisted);
    let results = importer
        .import(move |keep| Ok(cut(&body, keep)?), read)
        .await?;
    let report = web::block(move || serde_json::to_vec(&report(results)).unwrap_or_default()).await;
    Ok(HttpResponse::Ok()
        .content_type("application/json")
        .body(report.map_err(|_| ServiceError::stopping())?))
}

/// One game's text.
enum Entry {
    Pgn(pgn::RawGame),
    Json { line: u64, text: String },
}

impl AsRef<str> for Entry {
    fn as_ref(&self) -> &str {
        match self {
            Entry::Pgn(game) => game.text(),
            Entry::Json { text, .. } => text,
        }
    }
}

impl Entry {
    /// A failure is kept until the import ends, so it keeps only what the answer shows. Its index comes later.
    fn read(self, now: Moment, unlisted: bool) -> std::result::Result<Record, Rejected> {
        let read = match self {
            Entry::Pgn(game) => game.record(now, unlisted),
            Entry::Json { line, text } => ndjson::record(&text, line, now, unlisted),
        };
        read.map_err(|rejection| Rejected::new(rejection.line, rejection.into()))
    }
}

fn cut(body: &[u8], keep: &mut dyn FnMut(Entry) -> bool) -> std::result::Result<(), Invalid> {
    let unreadable = |error| Invalid::Request(format!("The body cannot be read: {error}."));
    let mut count = 0;
    for entry in entries(Decoder::new(body)).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        count += 1;
        if count == 1 && matches!(&entry, Entry::Json { text, .. } if text.trim() == "{") {
            return Err(Invalid::Request(
                "The body is JSON spread over many lines. NDJSON has one game on each line, as `jq -c` writes it.".into(),
            ));
        }
        if count > MAX_GAMES {
            return Err(Invalid::TooLarge(format!(
                "An import may hold {MAX_GAMES} games."
            )));
        }
        if !keep(entry) {
            break;
        }
    }
    match count {
        0 => Err(Invalid::Request(
            "The body holds no game, as PGN or as NDJSON.".into(),
        )),
        _ => Ok(()),
    }
}

fn entries(
    mut text: Decoder<&[u8]>,
) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>> + '_>> {
    if !text.looks_like_ndjson()? {
        let games = pgn::Reader::new(text).map(|game| game.map(Entry::Pgn));
        return Ok(Box::new(games));
    }
    let lines = lines(text, ndjson::MAX_LINE_BYTES)
        .map(|line| io::Result::Ok(String::from_utf8_lossy(&line?).into_owned()))
        .zip(1..)
        .filter(|(text, _)| !text.as_ref().is_ok_and(|text| text.trim().is_empty()));
    Ok(Box::new(
        lines.map(|(text, line)| Ok(Entry::Json { line, text: text? })),
    ))
}

fn report(results: Vec<std::result::Result<games::Imported, Rejected>>) -> ImportReport {
    let mut report = ImportReport::default();
    for (result, index) in results.into_iter().zip(1..) {
        match result {
            Ok(games::Imported { id, duplicate }) => report.imported.push(Imported {
                index,
                id: id.to_string(),
                duplicate,
            }),
            Err(rejected) => report.rejected.push(Rejected { index, ..rejected }),
        }
    }
    report
}
