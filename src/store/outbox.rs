//! News: written with whatever causes it, and then numbered in the order that it became known.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::Result;
use super::db::{Db, FromRow, Lock, Row, Source, Statement, Transaction};
use super::shapes::{read_news, write_news};
use crate::domain::account::AccountName;
use crate::domain::game::Moment;
use crate::domain::news::News;

/// The topic of the notice that there are new numbers.
pub const TOPIC: &str = "outbox";

/// It starts anywhere, so that no two servers use the same.
static SERIAL: LazyLock<AtomicI64> = LazyLock::new(|| AtomicI64::new(rand::random::<i64>() >> 2));

records! {
    pub struct Pending {
        at: Moment,
        serial: i64,
        news: String,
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
        news: String,
    }
}

impl Pending {
    /// None if it is damaged. It is then passed over, so that it holds up no other.
    pub fn news(&self) -> Option<News> {
        read_news(&self.news, self.at)
    }
}

pub async fn put(tx: &mut Transaction<'_>, news: &[&News]) -> Result<()> {
    let row = |news: &&News| Pending {
        at: news.at,
        serial: SERIAL.fetch_add(1, Ordering::Relaxed),
        news: write_news(news),
    };
    tx.insert("pending_news", &Vec::from_iter(news.iter().map(row)))
        .await
}

/// The earliest first.
pub async fn pending(db: &Db, most: u32) -> Result<Vec<Pending>> {
    let select =
        Statement::new("SELECT at, serial, news FROM pending_news ORDER BY at, serial LIMIT ?");
    db.rows(select.bind(most))
        .await?
        .iter()
        .map(Pending::read)
        .collect()
}

/// Gives these the next numbers. If another server is at it or was first, it says no, and `tx` must be dropped.
pub async fn number(tx: &mut Transaction<'_>, pending: &[Pending]) -> Result<bool> {
    if !tx.try_lock(Lock::Outbox).await? {
        return Ok(false);
    }
    let keys = Vec::from_iter(
        pending
            .iter()
            .map(|&Pending { at, serial, .. }| PendingKey { at, serial }),
    );
    let delete = Statement::new(
        "DELETE FROM pending_news WHERE (at, serial) IN (SELECT at, serial FROM ? AS old)",
    );
    if tx.run_on(delete.by_index(), &keys).await?.changed != keys.len() {
        return Ok(false);
    }
    let numbered = |(row, number): (&Pending, i64)| {
        let [first_account, second_account] = row.news().map_or([None; 2], |news| news.accounts);
        NumberedRow {
            number,
            at: row.at,
            first_account,
            second_account,
            news: row.news.clone(),
        }
    };
    let next = span(&mut *tx).await?.last + 1;
    tx.insert(
        "outbox",
        &Vec::from_iter(pending.iter().zip(next..).map(numbered)),
    )
    .await?;
    tx.announce(&[TOPIC]).await?;
    Ok(true)
}

records! {
    /// The numbers that are kept.
    #[derive(Copy)]
    pub struct Span {
        pub first: i64,
        pub last: i64,
    }
}

pub async fn span(mut from: impl Source) -> Result<Span> {
    let select = Statement::new(
        "SELECT coalesce((SELECT min(number) FROM outbox), 1) AS first, coalesce((SELECT max(number) FROM outbox), 0) AS last",
    );
    Span::read(Row::only(&from.select(select).await?)?)
}

/// A number, with its news unless that is damaged.
pub type Numbered = (i64, Option<News>);

/// What follows number `after`, in order: all of it, or what is for `account`.
pub async fn after(
    db: &Db,
    after: i64,
    account: Option<AccountName>,
    most: u32,
) -> Result<Vec<Numbered>> {
    let part = |condition: &Statement| {
        let select = Statement::new("SELECT * FROM (SELECT number, at, news FROM outbox WHERE ")
            .append(condition);
        select
            .sql("number > ? ORDER BY number LIMIT ?) AS part")
            .bind(after)
            .bind(most)
    };
    let select = match account {
        None => part(&Statement::default()),
        Some(account) => part(&Statement::new("first_account = ? AND ").bind(account))
            .sql(" UNION ALL ")
            .append(&part(
                &Statement::new("second_account = ? AND ").bind(account),
            )),
    };
    let read = |row: &Row| {
        Ok((
            row.get("number")?,
            read_news(&row.get::<String>("news")?, row.get("at")?),
        ))
    };
    db.rows(select.sql(" ORDER BY number LIMIT ?").bind(most))
        .await?
        .iter()
        .map(read)
        .collect()
}

/// The last of the first `most` numbers that is from before `limit`. The very last is never that, since the next follows from it.
pub async fn outdated(db: &Db, limit: Moment, most: u32) -> Result<Option<i64>> {
    let select = Statement::new(
        "SELECT max(number) AS number FROM (SELECT number, at FROM outbox ORDER BY number LIMIT ?) AS oldest \
         WHERE at < ? AND number < (SELECT max(number) FROM outbox)",
    );
    Row::only(&db.rows(select.bind(most).bind(limit)).await?)?.get("number")
}

pub async fn remove_until(tx: &mut Transaction<'_>, number: i64) -> Result<()> {
    tx.run(Statement::new("DELETE FROM outbox WHERE number <= ?").bind(number))
        .await
        .map(drop)
}
