//! The admin log. Its entries are kept for good.

use super::Result;
use super::db::{Db, FromRow, Lock, Statement, Transaction};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, AdminEntry, Subject};
use crate::domain::game::{GameId, ImportId, Moment, TournamentId};

records! {
    struct EntryRow {
        number: i64,
        at: Moment,
        actor: Option<AccountName>,
        action: String,
        account: Option<AccountName>,
        subject: Option<String>,
    }
}

impl EntryRow {
    fn entry(self) -> Option<AdminEntry> {
        let id = self.subject.as_deref();
        let subject = match self.action.split_once('_')?.0 {
            "game" => Subject::Game(GameId::parse(id?)?),
            "tournament" => Subject::Tournament(TournamentId::parse(id?)?),
            "import" => Subject::Import(ImportId::parse(id?)?),
            _ => Subject::Account(self.account?),
        };
        Some(AdminEntry {
            number: self.number,
            at: self.at,
            by: self.actor,
            action: self.action.parse().ok()?,
            subject,
        })
    }
}

pub async fn add(
    tx: &mut Transaction<'_>,
    at: Moment,
    actor: Option<AccountName>,
    action: AdminAction,
    subject: Subject,
) -> Result<()> {
    let (account, id) = match subject {
        Subject::Account(account) => (Some(account), None),
        Subject::Game(id) => (None, Some(id.to_string())),
        Subject::Tournament(id) => (None, Some(id.to_string())),
        Subject::Import(id) => (None, Some(id.to_string())),
    };
    tx.lock(Lock::AdminLog).await?;
    let insert = Statement::new(
        "INSERT INTO admin_log (number, at, actor, action, account, subject) \
         SELECT coalesce(max(number), 0) + 1, ?, ?, ?, ?, ? FROM admin_log",
    );
    let insert = insert.bind(at).bind(actor).bind(action.name());
    tx.run(insert.bind(account).bind(id)).await.map(drop)
}

/// Up to `most` entries below the number `before`, the newest first, and the `before` of the next page.
/// An entry that cannot be read is left out.
pub async fn page(db: &Db, before: i64, most: u32) -> Result<(Vec<AdminEntry>, Option<i64>)> {
    let select = Statement::new("SELECT ")
        .columns::<EntryRow>()
        .sql(" FROM admin_log WHERE number < ? ORDER BY number DESC LIMIT ?");
    let rows = db.rows(select.bind(before).bind(most + 1)).await?;
    let (page, more) = rows.split_at(rows.len().min(most as usize));
    let last = page.last().filter(|_| !more.is_empty());
    let entries = page
        .iter()
        .filter_map(|row| EntryRow::read(row).ok()?.entry());
    Ok((
        entries.collect(),
        last.map(|row| row.get("number")).transpose()?,
    ))
}
