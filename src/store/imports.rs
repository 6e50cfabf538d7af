//! Imports, and the tokens that keep their games.

use super::Result;
use super::db::{Db, Statement, Transaction};
use crate::domain::game::{ImportId, Moment, TokenHash};

pub async fn create(
    tx: &mut Transaction<'_>,
    id: ImportId,
    token: TokenHash,
    now: Moment,
) -> Result<()> {
    let insert =
        Statement::new("INSERT INTO imports (id, token_hash, created_at) VALUES (?, ?, ?)");
    tx.run(
        insert
            .bind(id.as_str())
            .bind(hex::encode(token.0))
            .bind(now),
    )
    .await
    .map(drop)
}

pub async fn with_token(db: &Db, token: TokenHash) -> Result<Option<ImportId>> {
    let select = Statement::new("SELECT id FROM imports WHERE token_hash = ?");
    let rows = db.rows(select.bind(hex::encode(token.0))).await?;
    rows.first()
        .map(|row| row.get("id").map(ImportId))
        .transpose()
}

pub async fn exists(db: &Db, id: ImportId) -> Result<bool> {
    let select = Statement::new("SELECT id FROM imports WHERE id = ?");
    Ok(!db.rows(select.bind(id.as_str())).await?.is_empty())
}

pub async fn delete(tx: &mut Transaction<'_>, id: ImportId) -> Result<()> {
    let delete = Statement::new("DELETE FROM imports WHERE id = ?");
    tx.run(delete.bind(id.as_str())).await.map(drop)
}
