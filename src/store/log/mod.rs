//! The change log. An entry is written in the transaction that causes it, without a lock, so no move has to wait.
//! One server at a time then numbers the pending entries, so all servers see the same order.

mod entry;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

pub use entry::{Entry, GameVersion, ResultChange};

use super::Result;
use super::db::{Db, FromRow, Lock, Row, Source, Statement, Transaction};
use super::shapes::{read_entry, write_entry};
use crate::domain::account::AccountName;
use crate::domain::game::{Moment, TournamentId};

/// The topic of the notice that there are new numbers.
pub const TOPIC: &str = "log";

/// It starts anywhere, so that no two servers use the same.
static SERIAL: LazyLock<AtomicI64> = LazyLock::new(|| AtomicI64::new(rand::random::<i64>() >> 2));

records! {
    pub struct Pending {
        at: Moment,
        serial: i64,
        block: Option<i64>,
        entry: String,
    }

    struct PendingKey {
        at: Moment,
        serial: i64,
    }

    struct NumberedRow {
        number: i64,
        at: Moment,
        first_account: Option<AccountName>,
        second_account: Option<AccountName>,
        tournament: Option<TournamentId>,
        block: Option<i64>,
        entry: String,
    }

    /// The numbers that are kept.
    #[derive(Copy)]
    pub struct Span {
        pub first: i64,
        pub last: i64,
    }
}

/// They are numbered in the order of their times, and then in this order.
pub async fn put(tx: &mut Transaction<'_>, entries: &[(Moment, Entry)]) -> Result<()> {
    let row = |(at, entry): &(Moment, Entry)| Pending {
        at: *at,
        serial: SERIAL.fetch_add(1, Ordering::Relaxed),
        block: match entry {
            Entry::GamesChanged(games) => games.first().map(|(key, _)| key.block()),
            _ => None,
        },
        entry: write_entry(entry),
    };
    tx.insert("pending_changes", &Vec::from_iter(entries.iter().map(row)))
        .await
}

/// The earliest first.
pub async fn pending(db: &Db, most: u32) -> Result<Vec<Pending>> {
    let select = Statement::new("SELECT ").columns::<Pending>();
    let select = select.sql(" FROM pending_changes ORDER BY at, serial LIMIT ?");
    db.rows(select.bind(most))
        .await?
        .iter()
        .map(Pending::read)
        .collect()
}

/// Gives these the next numbers. If another server is at it or was first, it says no, and `tx` must be dropped.
pub async fn number(tx: &mut Transaction<'_>, pending: Vec<Pending>) -> Result<bool> {
    if !tx.try_lock(Lock::Log).await? {
        return Ok(false);
    }
    let keys = Vec::from_iter(
        pending
            .iter()
            .map(|&Pending { at, serial, .. }| PendingKey { at, serial }),
    );
    let delete = Statement::new(
        "DELETE FROM pending_changes WHERE (at, serial) IN (SELECT at, serial FROM ? AS old)",
    );
    if tx.run_on(delete.by_index(), &keys).await?.changed != keys.len() {
        return Ok(false);
    }
    let numbered = |(
        Pending {
            at, block, entry, ..
        },
        number,
    )| {
        let read = read_entry(&entry);
        let [first_account, second_account] = read.as_ref().map_or([None; 2], Entry::accounts);
        NumberedRow {
            number,
            at,
            first_account,
            second_account,
            tournament: read.as_ref().and_then(Entry::tournament),
            block,
            entry,
        }
    };
    let next = span(&mut *tx).await?.last + 1;
    let rows = Vec::from_iter(pending.into_iter().zip(next..).map(numbered));
    tx.insert("change_log", &rows).await?;
    tx.announce(&[TOPIC]).await?;
    Ok(true)
}

pub async fn span(mut from: impl Source) -> Result<Span> {
    let select = Statement::new(
        "SELECT coalesce((SELECT min(number) FROM change_log), 1) AS first, coalesce((SELECT max(number) FROM change_log), 0) AS last",
    );
    Span::read(Row::only(&from.select(select).await?)?)
}

/// Whether `number` is the last, and no entry is pending.
pub async fn ends_at(db: &Db, number: i64) -> Result<bool> {
    let select = Statement::new(
        "SELECT 1 WHERE coalesce((SELECT max(number) FROM change_log), 0) = ? AND NOT EXISTS (SELECT 1 FROM pending_changes)",
    );
    Ok(!db.rows(select.bind(number)).await?.is_empty())
}

#[derive(Clone, Debug)]
pub struct Numbered {
    pub number: i64,
    pub at: Moment,
    /// None if it is damaged. It is then passed over, so that it holds up no other.
    pub entry: Option<Entry>,
}

/// A part of the log. Each has an index, so that reading a quiet part costs little however long the log is.
#[derive(Clone, Copy)]
pub enum LogFilter {
    All,
    Public,
    Account(AccountName),
    Tournament(TournamentId),
}

/// What follows number `after`, in order.
pub async fn after(db: &Db, after: i64, filter: LogFilter, most: u32) -> Result<Vec<Numbered>> {
    let part = |condition: &Statement| {
        let select =
            Statement::new("SELECT * FROM (SELECT number, at, entry FROM change_log WHERE ")
                .append(condition);
        select
            .sql("number > ? ORDER BY number LIMIT ?) AS part")
            .bind(after)
            .bind(most)
    };
    let select = match filter {
        LogFilter::All => part(&Statement::default()),
        LogFilter::Public => part(&Statement::new(r#"entry LIKE '%"public":true%' AND "#)),
        LogFilter::Tournament(id) => part(&Statement::new("tournament = ? AND ").bind(id)),
        LogFilter::Account(account) => {
            part(&Statement::new("first_account = ? AND ").bind(account))
                .sql(" UNION ALL ")
                .append(&part(
                    &Statement::new("second_account = ? AND ").bind(account),
                ))
        }
    };
    let read = |row: &Row| {
        Ok(Numbered {
            number: row.get("number")?,
            at: row.get("at")?,
            entry: read_entry(&row.get::<String>("entry")?),
        })
    };
    let rows = db
        .rows(select.sql(" ORDER BY number LIMIT ?").bind(most))
        .await?;
    rows.iter().map(read).collect()
}

/// The number of the last entry that `follower` has applied.
pub async fn cursor(db: &Db, follower: &str) -> Result<i64> {
    let select = Statement::new("SELECT number FROM cursors WHERE follower = ?");
    Row::only(&db.rows(select.bind(follower)).await?)?.get("number")
}

/// One move of a follower's cursor.
#[derive(Clone, Copy)]
pub struct Step {
    pub follower: &'static str,
    pub from: i64,
    pub to: i64,
}

/// If another server is at it or was first, it says no, and `tx` must be dropped.
pub async fn advance(tx: &mut Transaction<'_>, step: Step) -> Result<bool> {
    let update = Statement::new(
        "UPDATE cursors SET number = ? WHERE follower = ? AND number = ? RETURNING number",
    );
    let update = update.bind(step.to).bind(step.follower).bind(step.from);
    Ok(tx.try_lock(Lock::Log).await? && !tx.run(update).await?.is_empty())
}

/// The last of the first `most` numbers that is from before `limit`, and that every cursor has passed.
/// The very last is never that, since the next follows from it.
pub async fn outdated(db: &Db, limit: Moment, most: u32) -> Result<Option<i64>> {
    let select = Statement::new(
        "WITH oldest AS (SELECT number, at, block FROM change_log ORDER BY number LIMIT ?) \
         SELECT max(number) AS number FROM oldest WHERE at < ? \
         AND number < (SELECT max(number) FROM change_log) AND number <= (SELECT min(number) FROM cursors) \
         AND (number > (SELECT min(log_cursor) FROM webhooks WHERE disabled_reason IS NULL)) IS NOT TRUE \
         AND (number >= (SELECT min(o.number) FROM oldest o JOIN index_blocks b ON b.block = o.block WHERE b.log_cursor < o.number)) IS NOT TRUE",
    );
    Row::only(&db.rows(select.bind(most).bind(limit)).await?)?.get("number")
}

pub async fn remove_until(tx: &mut Transaction<'_>, number: i64) -> Result<()> {
    tx.run(Statement::new("DELETE FROM change_log WHERE number <= ?").bind(number))
        .await
        .map(drop)
}
