//! Imports, and the tokens that keep their games.

use super::Result;
use super::db::{Db, Statement, Transaction};
use crate::domain::account::AccountName;
use crate::domain::game::{ImportId, Moment, TokenHash};

pub async fn create(
    tx: &mut Transaction<'_>,
    id: ImportId,
    token: TokenHash,
    account: Option<AccountName>,
    now: Moment,
) -> Result<()> {
    let insert = Statement::new(
        "INSERT INTO imports (id, token_hash, account, created_at) VALUES (?, ?, ?, ?)",
    );
    tx.run(
        insert
            .bind(id.as_str())
            .bind(hex::encode(token.0))
            .bind(account)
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

/// None if there is no such import; else the account that made it, if one did.
pub async fn owner(db: &Db, id: ImportId) -> Result<Option<Option<AccountName>>> {
    let select = Statement::new("SELECT account FROM imports WHERE id = ?");
    db.rows(select.bind(id.as_str()))
        .await?
        .first()
        .map(|row| row.get("account"))
        .transpose()
}

pub async fn delete(tx: &mut Transaction<'_>, id: ImportId) -> Result<()> {
    let delete = Statement::new("DELETE FROM imports WHERE id = ?");
    tx.run(delete.bind(id.as_str())).await.map(drop)
}
