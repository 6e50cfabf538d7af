//! Imports as wholes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::requests::short_text;
use crate::domain::game::Invalid;

/// The name to give an import.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "club.pgn"})))]
pub struct ImportRequest {
    /// A name that tells the import from your others, such as the name of its file.
    #[schema(max_length = 200)]
    pub name: Option<String>,
}

impl ImportRequest {
    pub fn checked_name(&self) -> Result<Option<String>, Invalid> {
        short_text("name", self.name.as_deref(), 200)
    }
}

/// An import: a set of games that were brought into the archive together, and can be undone together.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportSummary {
    /// The import's id. Pass it as `import` to add games, or to find them.
    pub id: String,
    /// The import token. Only the answer that opens the import has it, so keep it. If an account opened the
    /// import, this token stops working when that account token is revoked or expires.
    #[schema(required)]
    pub token: Option<String>,
    /// The name that its owner gave it, or null.
    #[schema(required)]
    pub name: Option<String>,
    /// The account that owns the import. It is null if a guest or a key made it.
    #[schema(required)]
    pub account: Option<String>,
    /// When the import was opened.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// How many games the import has stored, not counting duplicates.
    pub games: u32,
}

/// A page of imports.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportList {
    /// The imports, the newest first.
    pub imports: Vec<ImportSummary>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// What became of the games of an import that was undone.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct UndoReport {
    /// How many games were deleted.
    pub deleted: usize,
    /// How many games were kept, because another owner has imported them too.
    pub kept: usize,
}
