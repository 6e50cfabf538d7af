//! What admins send and read.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Account, lists};
use crate::domain::admin_log::{self, Subject};

/// A field that is left out stays as it is.
// Not `Debug`, because of the code.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"display_name": "José García"})))]
pub struct AccountChangeRequest {
    /// Up to 100 characters in any script, with no `@`. An empty one clears it.
    pub display_name: Option<String>,
    /// The code of the server's set-up link. It makes the account the first admin.
    pub setup_code: Option<String>,
    /// A new name for the account.
    #[schema(min_length = 2, max_length = 30)]
    pub name: Option<String>,
    pub admin: Option<bool>,
    pub suspended: Option<bool>,
    /// Only false, which reopens the account. It then needs a new password or token.
    pub closed: Option<bool>,
}

impl AccountChangeRequest {
    pub fn needs_admin(&self) -> bool {
        self.name.is_some() || self.admin.or(self.suspended).or(self.closed).is_some()
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AccountList {
    pub accounts: Vec<Account>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AdminLog {
    /// The newest first.
    entries: Vec<AdminEntry>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// One change. Of `account`, `game`, `tournament` and `import`, the one that was changed is set.
#[derive(Debug, Default, Serialize, ToSchema)]
struct AdminEntry {
    number: i64,
    #[schema(format = DateTime)]
    at: String,
    /// The account that made the change; null for the admin key.
    #[schema(required)]
    by: Option<String>,
    #[schema(value_type = lists::KnownAdminAction)]
    action: String,
    #[schema(required)]
    account: Option<String>,
    #[schema(required)]
    game: Option<String>,
    #[schema(required)]
    tournament: Option<String>,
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
