//! Pages of a list that is short enough to be counted from its top.

use serde::Deserializer;

use crate::api::params::{self, Parsed};
use crate::service::Result;

pub fn cursor<'de, D: Deserializer<'de>>(from: D) -> Parsed<'de, D, u32> {
    params::parsed(from, "the next_cursor of an earlier page", |text| {
        text.parse().ok()
    })
}

/// `read` takes how many to skip and how many to give. Also gives the next page's cursor.
/// A short page need not be the last, since `read` may leave out what is damaged.
pub async fn read_page<T>(
    cursor: Option<u32>,
    limit: i64,
    read: impl AsyncFn(u32, u32) -> Result<Vec<T>>,
) -> Result<(Vec<T>, Option<String>)> {
    let (skipped, limit) = (cursor.unwrap_or(0), limit as u32);
    let (found, next) = (read(skipped, limit).await?, skipped.saturating_add(limit));
    Ok((
        found,
        (!read(next, 1).await?.is_empty()).then(|| next.to_string()),
    ))
}
