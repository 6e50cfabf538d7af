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
use crate::api::json::JSON;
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
    /// If true, the games are left out of public lists and exports.
    #[serde(default, deserialize_with = "params::flag")]
    unlisted: Option<bool>,
    /// The encoding of any text that is not UTF-8, such as `windows-1251`. Without this, the server guesses
    /// one for each file.
    #[serde(default, deserialize_with = "encoding")]
    #[param(value_type = Option<String>)]
    encoding: Option<&'static Encoding>,
    /// Set this to true if the body is only a part of a file. Its last game is then not taken to be cut off
    /// if it has no result.
    #[serde(default, deserialize_with = "params::flag")]
    continues: Option<bool>,
    /// Adds the games to the earlier import with this id. Send the import token, a token of the account
    /// that owns the import, or the admin key.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "filter::import")]
    import: Option<ImportId>,
    /// If true, a game with the id and the moves of a stored game updates that game's names, tags and
    /// annotations. You must own the stored game.
    #[serde(default, deserialize_with = "params::flag")]
    replace: Option<bool>,
    /// If true, a game counts as a duplicate when a stored game has the same start, moves, result, players
    /// and year, even if other details differ.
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
/// The body is PGN, or the NDJSON of an export. It may be compressed with gzip, zstd, bzip2 or zip, and may
/// hold up to 64 MiB of unpacked text and 500,000 games. With curl, use `--data-binary @FILE`, because `-d`
/// drops the line ends.
///
/// A faulty game is rejected, and the others are still stored. Duplicates are not stored, so it is safe to
/// send a file again. Keep the import token in the answer, which lets you correct the games or undo the
/// import.
///
/// If the connection is lost, a retry with the same `Idempotency-Key` finishes the same import, and gives
/// its token again.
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
        by.check(Right::ManageImport(import))?;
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
        .content_type(JSON)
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
