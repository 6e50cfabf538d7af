//! Pages of a list that is short enough to be counted from its top.

use serde::{Deserialize, Deserializer};
use utoipa::IntoParams;

use crate::api::params::{self, Parsed};
use crate::service::Result;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    /// The most items on a page. The default is 100.
    #[param(minimum = 1, maximum = 1000)]
    #[serde(default, deserialize_with = "params::number::<_, 1, 1000>")]
    limit: Option<i64>,
    /// To get the next page, pass the `next_cursor` of the previous one.
    #[param(value_type = Option<String>)]
    #[serde(default, deserialize_with = "cursor")]
    cursor: Option<u32>,
}

impl Page {
    /// As [`read_page`].
    pub async fn read<T>(
        &self,
        read: impl AsyncFn(u32, u32) -> Result<Vec<T>>,
    ) -> Result<(Vec<T>, Option<String>)> {
        read_page(self.cursor, self.limit.unwrap_or(100), read).await
    }
}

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
