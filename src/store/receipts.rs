//! What each request with an idempotency key created, so that a retry can return it.

use super::Result;
use super::db::{Column, Source, Statement, Transaction};
use super::heartbeat::system_time;
use super::shapes::digest;
use crate::domain::game::{GameId, Moment};

/// Stands for a request, and for whoever may repeat it.
#[derive(Clone, Debug)]
pub struct RequestKey {
    /// Only its first half is stored.
    digest: [u8; 32],
    pub request_hash: i64,
}

impl RequestKey {
    /// `scope` is stored only as a hash, so it may hold secrets.
    pub fn new(scope: &[&str], request_hash: i64) -> RequestKey {
        RequestKey {
            digest: digest(scope),
            request_hash,
        }
    }

    /// For a link between two games, which is kept for good. Its request's hash is 0.
    pub fn lasting(scope: &[&str]) -> RequestKey {
        RequestKey::new(scope, 0)
    }

    /// An id that the request and each of its repeats can work out.
    pub fn id(&self) -> GameId {
        let bits = self.digest[..16]
            .iter()
            .fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        GameId::from_random_bits(bits)
    }

    /// A token that the request and each of its repeats can work out, given a stored `salt`.
    pub fn token(&self, salt: &str) -> String {
        hex::encode(&digest(&[&hex::encode(self.digest), salt])[..16])
    }

    fn stored(&self) -> String {
        hex::encode(&self.digest[..16])
    }
}

/// What the first request with a key left on record.
pub struct FirstRequest<T> {
    pub subject: T,
    pub request_hash: i64,
}

pub async fn find<T: Column>(
    mut from: impl Source,
    key: &RequestKey,
) -> Result<Option<FirstRequest<T>>> {
    let select = Statement::new("SELECT subject, request_hash FROM receipts WHERE key_hash = ?");
    let Some(row) = from.select(select.bind(key.stored())).await?.pop() else {
        return Ok(None);
    };
    Ok(Some(FirstRequest {
        subject: row.get("subject")?,
        request_hash: row.get("request_hash")?,
    }))
}

/// Gives what an earlier request made under this key, or else records `subject` for it.
pub async fn claim<T: Column>(
    tx: &mut Transaction<'_>,
    key: &RequestKey,
    subject: T,
) -> Result<Option<FirstRequest<T>>> {
    let insert = Statement::new(
        "INSERT INTO receipts (key_hash, request_hash, subject, written_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING subject",
    );
    let insert = insert
        .bind(key.stored())
        .bind(key.request_hash)
        .bind(subject)
        .bind(system_time());
    if tx.run(insert).await?.is_empty() {
        return find(tx, key).await;
    }
    Ok(None)
}

/// Deletes up to `most` from before `limit`, and gives their number. Lasting ones stay.
pub async fn delete_old(tx: &mut Transaction<'_>, limit: Moment, most: u32) -> Result<usize> {
    let delete = Statement::new(
        "DELETE FROM receipts WHERE key_hash IN \
         (SELECT key_hash FROM receipts WHERE request_hash <> 0 AND written_at < ? LIMIT ?) RETURNING key_hash",
    );
    Ok(tx
        .run(delete.bind(limit).bind(most).by_index())
        .await?
        .len())
}
