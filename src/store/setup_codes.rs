//! The codes of set-up links, kept only as hashes.

use super::Result;
use super::db::{Source, Statement, Transaction};
use crate::domain::game::{Moment, TokenHash};

/// Several servers may each have printed a link, so a new code does not end the latest ones.
const KEPT: u32 = 100;

pub async fn add(tx: &mut Transaction<'_>, code: TokenHash, now: Moment) -> Result<()> {
    let delete = Statement::new(
        "DELETE FROM setup_codes WHERE code_hash NOT IN \
         (SELECT code_hash FROM setup_codes ORDER BY created_at DESC LIMIT ?)",
    );
    tx.run(delete.bind(KEPT - 1)).await?;
    let insert = Statement::new("INSERT INTO setup_codes (code_hash, created_at) VALUES (?, ?)");
    tx.run(insert.bind(hex::encode(code.0)).bind(now))
        .await
        .map(drop)
}

pub async fn has(mut from: impl Source, code: TokenHash) -> Result<bool> {
    let select = Statement::new("SELECT 1 FROM setup_codes WHERE code_hash = ?");
    let rows = from.select(select.bind(hex::encode(code.0))).await?;
    Ok(!rows.is_empty())
}

pub async fn clear(tx: &mut Transaction<'_>) -> Result<()> {
    tx.run(Statement::new("DELETE FROM setup_codes"))
        .await
        .map(drop)
}
