//! What a request made, so that its repeat makes nothing.

use super::Result;
use super::db::{FromRow, Source, Statement, Transaction};
use super::shapes::digest;
use crate::domain::game::GameId;

/// Stands for a request, and for whoever may repeat it.
#[derive(Clone, Debug)]
pub struct RequestKey {
    key_hash: String,
    pub request_hash: i64,
}

impl RequestKey {
    /// `scope` is stored only as a hash, so it may hold secrets.
    pub fn new(scope: &[&str], request_hash: i64) -> RequestKey {
        let key_hash = hex::encode(&digest(scope)[..16]);
        RequestKey {
            key_hash,
            request_hash,
        }
    }
}

records! {
    pub struct Made {
        pub subject: GameId,
        pub request_hash: i64,
    }
}

pub async fn find(mut from: impl Source, key: &RequestKey) -> Result<Option<Made>> {
    let select = Statement::new("SELECT subject, request_hash FROM receipts WHERE key_hash = ?");
    from.select(select.bind(key.key_hash.as_str()))
        .await?
        .first()
        .map(Made::read)
        .transpose()
}

/// Gives what an earlier request made under this key, or else records `subject` for it.
pub async fn claim(
    tx: &mut Transaction<'_>,
    key: &RequestKey,
    subject: GameId,
) -> Result<Option<Made>> {
    let insert = Statement::new(
        "INSERT INTO receipts (key_hash, request_hash, subject) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING subject",
    );
    let insert = insert
        .bind(key.key_hash.as_str())
        .bind(key.request_hash)
        .bind(subject);
    match tx.run(insert).await?.is_empty() {
        true => find(tx, key).await,
        false => Ok(None),
    }
}
