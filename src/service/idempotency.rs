//! Idempotency keys, by which a retried request is recognised.

use super::{Result, ServiceError};
use crate::store::receipts::{self, FirstRequest, RequestKey};
use crate::store::{Column, Source, Transaction};

/// What the same request made before, if it has a key and was made before.
pub async fn earlier<T: Column>(from: impl Source, key: Option<&RequestKey>) -> Result<Option<T>> {
    match key {
        Some(key) => same_request(receipts::find(from, key).await?, key),
        None => Ok(None),
    }
}

/// The same, and if this request is the first, `subject` is now on record for its repeats.
pub async fn claim<T: Column>(
    tx: &mut Transaction<'_>,
    key: Option<&RequestKey>,
    subject: T,
) -> Result<Option<T>> {
    match key {
        Some(key) => same_request(receipts::claim(tx, key, subject).await?, key),
        None => Ok(None),
    }
}

fn same_request<T>(earlier: Option<FirstRequest<T>>, key: &RequestKey) -> Result<Option<T>> {
    match earlier {
        Some(made) if made.request_hash != key.request_hash => Err(ServiceError::KeyReused),
        made => Ok(made.map(|made| made.subject)),
    }
}
