//! What admins send and read.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Account, lists};
use crate::domain::admin_log::{self, Subject};

/// The changes to make to an account. A field that you leave out stays as it is.
// Not `Debug`, because of the code.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"display_name": "José García"})))]
pub struct AccountChangeRequest {
    /// A name to show beside the account's name. It has up to 100 characters in any script, and no `@`. An
    /// empty string clears it.
    pub display_name: Option<String>,
    /// The code in the set-up link that a server with no admin prints. It makes this account the first
    /// admin.
    pub setup_code: Option<String>,
    /// A new name for the account. Only an admin can set it.
    #[schema(min_length = 2, max_length = 30)]
    pub name: Option<String>,
    /// Whether the account is an admin. Only an admin can set it.
    pub admin: Option<bool>,
    /// True suspends the account, and false lifts the suspension. Only an admin can set it.
    pub suspended: Option<bool>,
    /// An admin sends false to reopen a closed account, which then needs a new password or token. True is
    /// refused: close an account with `DELETE`.
    pub closed: Option<bool>,
}

impl AccountChangeRequest {
    pub fn needs_admin(&self) -> bool {
        self.name.is_some() || self.admin.or(self.suspended).or(self.closed).is_some()
    }
}

/// A page of accounts.
#[derive(Debug, Serialize, ToSchema)]
pub struct AccountList {
    /// The accounts, in the order of their names.
    pub accounts: Vec<Account>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// A page of the admin log.
#[derive(Debug, Serialize, ToSchema)]
pub struct AdminLog {
    /// The entries, the newest first.
    entries: Vec<AdminEntry>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// One entry of the admin log. Exactly one of `account`, `game`, `tournament` and `import` is set.
#[derive(Debug, Default, Serialize, ToSchema)]
struct AdminEntry {
    /// The entry's number. A later entry has a higher one.
    number: i64,
    /// When the change was made.
    #[schema(format = DateTime)]
    at: String,
    /// The name of the account that made the change. It is null if the admin key was used.
    #[schema(required)]
    by: Option<String>,
    /// What was done.
    #[schema(value_type = lists::KnownAdminAction)]
    action: String,
    /// The name of the account that was changed.
    #[schema(required)]
    account: Option<String>,
    /// The id of the game that was changed.
    #[schema(required)]
    game: Option<String>,
    /// The id of the tournament that was changed.
    #[schema(required)]
    tournament: Option<String>,
    /// The id of the import that was changed.
    #[schema(required)]
    import: Option<String>,
}

impl From<&admin_log::AdminEntry> for AdminEntry {
    fn from(entry: &admin_log::AdminEntry) -> AdminEntry {
        let mut shown = AdminEntry {
            number: entry.number,
            at: entry.at.to_string(),
            by: entry.by.map(|account| account.to_string()),
            action: entry.action.name().into(),
            ..AdminEntry::default()
        };
        match entry.subject {
            Subject::Account(name) => shown.account = Some(name.to_string()),
            Subject::Game(id) => shown.game = Some(id.to_string()),
            Subject::Tournament(id) => shown.tournament = Some(id.to_string()),
            Subject::Import(id) => shown.import = Some(id.to_string()),
        }
        shown
    }
}

impl AdminLog {
    pub fn new(entries: &[admin_log::AdminEntry], next: Option<i64>) -> AdminLog {
        AdminLog {
            entries: entries.iter().map(AdminEntry::from).collect(),
            next_cursor: next.map(|number| number.to_string()),
        }
    }
}
