//! Imports as wholes.

use actix_web::http::header::{CACHE_CONTROL, LOCATION};
use actix_web::web::{Data, Path};
use actix_web::{HttpResponse, delete, get, patch, post};
use serde::Deserialize;
use utoipa::IntoParams;

use super::paging::{self, read_page};
use crate::api::Result;
use crate::api::body::Body;
use crate::api::caller::Caller;
use crate::api::json::{json, ok};
use crate::api::openapi::UsesDatabase;
use crate::api::params::{self, Keyed, Params};
use crate::api::request::IdempotencyKey;
use crate::domain::game::ImportId;
use crate::service::imports::{Summary, Undone};
use crate::service::{Imports, Right, ServiceError};
use crate::store::imports::Import;
use crate::wire::{ImportList, ImportRequest, ImportSummary, UndoReport};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfImport {
    /// The import's id
    id: String,
}

impl OfImport {
    async fn find(&self, imports: &Imports) -> Result<Import> {
        let id = ImportId::parse(&self.id).ok_or(ServiceError::NoSuchImport)?;
        Ok(imports.get(id).await?)
    }
}

fn shown(Summary { import, games }: Summary) -> ImportSummary {
    ImportSummary {
        id: import.id.as_str().into(),
        token: None,
        name: import.name,
        account: import.account.map(|account| account.to_string()),
        created_at: import.created_at.to_string(),
        games,
    }
}

/// Open an import
///
/// Opens an import that has no games yet, and gives its id and its token. Then send the games to
/// `POST /v1/import?import=ID`. Because you have the token before any game is stored, you can undo the
/// import even if an upload breaks off.
///
/// A guest's `Idempotency-Key` must have 16 random characters or more, because a retry gives the same
/// token.
#[utoipa::path(
    tag = "Archive",
    security((), ("bearer" = [])),
    params(IdempotencyKey),
    request_body = Option<ImportRequest>,
    responses(
        (status = 201, description = "The import, with its token", body = ImportSummary),
        (status = 401),
        (status = 404, description = "`not_found`: the request is a repeat, and its import has been undone"),
        (status = 422, description = "`idempotency_key_reused`"),
        (status = 429),
        UsesDatabase,
    ),
)]
#[post("/v1/imports")]
pub async fn open_import(
    imports: Data<Imports>,
    caller: Caller,
    Keyed(key, _): Keyed,
    Body(body): Body<ImportRequest>,
) -> Result {
    let by = caller.require(Right::OpenImport).await?;
    let owner = by.owner_name();
    if owner.is_none() {
        key.check_secret()?;
    }
    let key = key.to_make("empty import", owner.as_deref().unwrap_or("a guest"), &body);
    let target = imports.draft(body.checked_name()?, by, caller.session().await?, key);
    let token = imports.open(&target).await?.token;
    // A repeat finds the import as it now stands.
    let stored = imports.get(target.import.id).await?;
    let import = shown(imports.summary(stored).await?);
    let mut response = HttpResponse::Created();
    response
        .insert_header((LOCATION, format!("/v1/imports/{}", import.id)))
        .insert_header((CACHE_CONTROL, "no-store"));
    Ok(json(&mut response, &ImportSummary { token, ..import }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The most imports on a page. The default is 20.
    #[param(minimum = 1, maximum = 100)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 100>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "paging::cursor")]
    cursor: Option<u32>,
}

/// List your imports
///
/// Lists the imports that your account has made, the newest first. An admin gets everyone's.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(Paging),
    responses((status = 200, description = "A page of imports", body = ImportList), (status = 401), (status = 403), (status = 429), UsesDatabase),
)]
#[get("/v1/imports")]
pub async fn list_imports(
    imports: Data<Imports>,
    caller: Caller,
    Params(page): Params<Paging>,
) -> Result {
    let by = caller.require(Right::ListImports).await?;
    let owner = by.account().filter(|_| !by.has(Right::SeeUnlisted(None)));
    let read = async |skipped, most| imports.list(owner, skipped, most).await;
    let (found, next_cursor) = read_page(page.cursor, page.limit.unwrap_or(20), read).await?;
    let imports = found.into_iter().map(shown).collect();
    Ok(ok(&ImportList {
        imports,
        next_cursor,
    }))
}

/// Read an import
///
/// Gives the import's name, its owner and its number of games. Send the import token, a token of the
/// account that owns the import, or the admin key.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(OfImport),
    responses((status = 200, description = "The import", body = ImportSummary), (status = 401), (status = 403), UsesDatabase),
)]
#[get("/v1/imports/{id}")]
pub async fn get_import(
    imports: Data<Imports>,
    path: Path<OfImport>,
    caller: Caller,
    _none: Params,
) -> Result {
    let import = path.find(&imports).await?;
    caller.require(Right::ReadImport(&import)).await?;
    Ok(ok(&shown(imports.summary(import).await?)))
}

/// Rename an import
///
/// Sets the import's name. An empty string clears it. Send the import token, a token of the account that
/// owns the import, or the admin key.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(OfImport),
    request_body = Option<ImportRequest>,
    responses((status = 200, description = "The import", body = ImportSummary), (status = 401), (status = 403), UsesDatabase),
)]
#[patch("/v1/imports/{id}")]
pub async fn rename_import(
    imports: Data<Imports>,
    path: Path<OfImport>,
    caller: Caller,
    _none: Params,
    Body(body): Body<ImportRequest>,
) -> Result {
    let import = path.find(&imports).await?;
    caller.require(Right::ManageImport(&import)).await?;
    let name = match body.name {
        Some(_) => body.checked_name()?,
        None => import.name.clone(),
    };
    Ok(ok(&shown(imports.rename(import, name).await?)))
}

/// Undo an import
///
/// Deletes the import and the games that it stored. If another owner has imported one of those games too,
/// that game stays and moves to their import. Send the import token, a token of the account that owns the
/// import, or the admin key.
#[utoipa::path(
    tag = "Archive",
    security(("bearer" = [])),
    params(OfImport),
    responses(
        (status = 204, description = "The import and all of its games are gone"),
        (status = 200, description = "The import is gone, and some of its games are kept", body = UndoReport),
        (status = 401),
        (status = 403),
        UsesDatabase,
    ),
)]
#[delete("/v1/imports/{id}")]
pub async fn undo_import(
    imports: Data<Imports>,
    path: Path<OfImport>,
    caller: Caller,
    _none: Params,
) -> Result {
    let import = path.find(&imports).await?;
    caller.require(Right::ManageImport(&import)).await?;
    let by = caller.identity().await?;
    Ok(match imports.into_inner().undo(import, by).await? {
        Undone { kept: 0, .. } => HttpResponse::NoContent().finish(),
        Undone { deleted, kept } => ok(&UndoReport { deleted, kept }),
    })
}
