//! Takes games into the archive.

mod report;
mod upload;

use std::sync::Arc;

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse, post, web};
use encoding_rs::Encoding;
use serde::{Deserialize, Deserializer};
use sha2::{Digest, Sha256};
use utoipa::IntoParams;

use super::filter;
use crate::api::Result;
use crate::api::answers::Answers;
use crate::api::body::{self, Allowance};
use crate::api::caller::Caller;
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed};
use crate::api::request::IdempotencyKey;
use crate::domain::game::ImportId;
use crate::formats::Entry;
use crate::runtime::Clock;
use crate::service::imports::{ImportOptions, Target};
use crate::service::{Identity, Importer, Imports, Right, spawn_blocking};
use crate::store::receipts::RequestKey;
use crate::wire::{Import, ImportReport, Rejected};
use report::Report;
use upload::Upload;

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ImportParams {
    /// Store the games as unlisted.
    #[serde(default, deserialize_with = "params::flag")]
    unlisted: Option<bool>,
    /// The encoding of the games that are not UTF-8, such as `windows-1251`. Without it, one is guessed for the file.
    #[serde(default, deserialize_with = "encoding")]
    #[param(value_type = Option<String>)]
    encoding: Option<&'static Encoding>,
    /// The body is part of a file that goes on, so a last game with no result is not truncated.
    #[serde(default, deserialize_with = "params::flag")]
    continues: Option<bool>,
    /// Adds to this earlier import. It takes that import's token, its account's, or the admin key.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "filter::import")]
    import: Option<ImportId>,
    /// A stored game with a record's id and moves takes its names, tags and annotations, if the caller is its owner.
    #[serde(default, deserialize_with = "params::flag")]
    replace: Option<bool>,
    /// A record with a stored game's start, moves, result, players and year counts as a duplicate.
    #[serde(default, deserialize_with = "params::flag")]
    merge: Option<bool>,
}

fn encoding<'de, D: Deserializer<'de>>(from: D) -> params::Parsed<'de, D, &'static Encoding> {
    let expected = "the name of an encoding, such as utf-8 or windows-1251";
    params::parsed(from, expected, |name| {
        Encoding::for_label_no_replacement(name.as_bytes())
    })
}

/// Import finished games
///
/// The body is PGN or the NDJSON of an export, up to 64 MiB and 500,000 games. It may be packed
/// as gzip, zstd, bzip2 or zip; the limit then holds for the unpacked text. Each game is stored
/// whole or rejected alone, and a file is safe to send again. With curl, use `--data-binary @FILE`:
/// `-d` drops the line ends.
///
/// A repeat with the same `Idempotency-Key` finishes the same import, and gives its token again.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(ImportParams, IdempotencyKey),
    request_body(content = String, content_type = "text/plain", example = "1. f3 e5 2. g4 Qh4# 0-1"),
    responses(
        (status = 200, description = "What became of each game", body = ImportReport),
        (status = 401),
        (status = 403),
        (status = 404, description = "`not_found`: there is no such `import`, or it has been undone"),
        (status = 422, description = "`idempotency_key_reused`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/import")]
pub async fn import_games(
    (importer, clock, allowance): (Data<Importer>, Data<Clock>, Data<Allowance>),
    (caller, imports, answers): (Caller, Data<Imports>, Data<Answers>),
    request: HttpRequest,
    Keyed(key, params): Keyed<ImportParams>,
    payload: web::Payload,
) -> Result {
    let by = caller.require(Right::ImportGames).await?;
    let existing = match params.import {
        Some(id) => Some(imports.get(id).await?),
        None => None,
    };
    if let Some(import) = &existing {
        by.check(Right::KeepImport(import))?;
    }
    let (body, _share) =
        body::read(&allowance, &request, payload.into_inner(), body::IMPORT).await?;
    let body = Bytes::from(body);
    let key = request_key(key, &caller, by, (request.query_string(), &body)).await?;
    let target = match existing {
        Some(import) => Target::existing(import, key),
        None => imports.draft(None, by, caller.session().await?, key),
    };
    let terms = ImportOptions {
        by,
        merge: params.merge == Some(true),
        replace: params.replace == Some(true),
    };
    let now = clock.now();
    // A failure waits for its turn in the report, so it keeps only what the answer shows.
    let read = move |entry: Entry| {
        let record = entry.record(now, params.unlisted == Some(true));
        record.map_err(|rejection| Box::new(Rejected::from(rejection)))
    };
    // This handler is dropped, and `presence` with it, when its caller hangs up.
    let presence = Arc::new(());
    let file = Upload {
        body,
        encoding: params.encoding,
        continues: params.continues == Some(true),
        sender: Arc::downgrade(&presence),
    };
    let mut report = Report::default();
    let done = importer
        .import(
            &target,
            terms,
            move |keep| Ok(file.cut(keep)?),
            read,
            |result| report.add(result),
        )
        .await?;
    let shown = caller
        .secret()
        .filter(|_| by.import() == Some(target.import.id));
    let import = Import {
        id: target.import.id.as_str().into(),
        token: done.token.or(shown.map(String::from)),
    };
    let bytes = report.bytes();
    let text = async { Ok(spawn_blocking(move || report.into_json(import, done.summary)).await?) };
    let report = answers.write(None, bytes, text).await?;
    Ok(HttpResponse::Ok()
        .content_type("application/json")
        .insert_header((CACHE_CONTROL, "no-store"))
        .body(report.into_body()))
}

/// A repeat gets the import's token, so a guest's key that is short enough to guess counts only from one address.
async fn request_key(
    key: IdempotencyKey,
    caller: &Caller,
    by: Identity,
    (query, body): (&str, &Bytes),
) -> Result<Option<RequestKey>> {
    if key.0.is_none() {
        return Ok(None);
    }
    let address = caller.address().filter(|_| key.check_secret().is_err());
    let guest = || {
        format!(
            "guest {}",
            address.map(|at| at.to_string()).unwrap_or_default()
        )
    };
    let body = body.clone();
    let digest = spawn_blocking(move || hex::encode(Sha256::digest(body))).await?;
    Ok(key.to_make(
        "import",
        &by.owner_name().unwrap_or_else(guest),
        &(query, digest),
    ))
}
