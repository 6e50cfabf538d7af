//! Imports as wholes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::requests::short_text;
use crate::domain::game::Invalid;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "club.pgn"})))]
pub struct ImportRequest {
    /// Tells it from your other imports, such as the name of its file.
    #[schema(max_length = 200)]
    pub name: Option<String>,
}

impl ImportRequest {
    pub fn checked_name(&self) -> Result<Option<String>, Invalid> {
        short_text("name", self.name.as_deref(), 200)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportSummary {
    pub id: String,
    /// Null except in the answer that opens the import. An account's import takes it only for as
    /// long as the account's token that opened the import is valid.
    #[schema(required)]
    pub token: Option<String>,
    #[schema(required)]
    pub name: Option<String>,
    /// The account that it belongs to.
    #[schema(required)]
    pub account: Option<String>,
    #[schema(format = DateTime)]
    pub created_at: String,
    /// How many games it keeps. Its duplicates do not count.
    pub games: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportList {
    pub imports: Vec<ImportSummary>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct UndoReport {
    pub deleted: usize,
    /// The games that stay, because another owner has imported them too.
    pub kept: usize,
}
