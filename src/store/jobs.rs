//! Background jobs. A server holds a job for as long as its heartbeat is fresh, so a job that only waits costs no
//! writes.

use super::db::{Db, FromRow, Row, Source, Statement, Transaction};
use super::{Result, StoreError};
use crate::domain::game::Moment;

records! {
    #[derive(PartialEq)]
    pub struct StoredJob {
        /// The id of what it is about.
        pub subject: String,
        pub sort: String,
        pub due_at: Moment,
        server: Option<i64>,
        /// Whose share of the server it takes. Putting the job again does not change it.
        pub owner: Option<i64>,
    }
}

impl StoredJob {
    /// A job for whichever server has room when it falls due.
    pub fn new(sort: &str, subject: impl ToString, due_at: Moment) -> StoredJob {
        StoredJob {
            subject: subject.to_string(),
            sort: sort.into(),
            due_at,
            server: None,
            owner: None,
        }
    }

    /// Kept for this server, which then need not claim it.
    pub fn held_by(self, db: &Db) -> StoredJob {
        StoredJob {
            server: Some(db.server),
            ..self
        }
    }

    pub fn is_held_by(&self, db: &Db) -> bool {
        self.server == Some(db.server)
    }
}

/// Adds each job, in place of any of the same kind and subject.
pub async fn put(tx: &mut Transaction<'_>, jobs: &[StoredJob]) -> Result<()> {
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO jobs (").columns::<StoredJob>().sql(
        ") SELECT * FROM ? AS new WHERE true \
         ON CONFLICT (subject, sort) DO UPDATE SET due_at = excluded.due_at, server = excluded.server",
    );
    tx.run_on(upsert, jobs).await.map(drop)
}

/// Removes the jobs of these kinds and subjects, whoever holds them.
pub async fn remove(tx: &mut Transaction<'_>, jobs: &[StoredJob]) -> Result<()> {
    let delete = Statement::new(
        "DELETE FROM jobs WHERE (subject, sort) IN (SELECT subject, sort FROM ? AS old)",
    );
    tx.run_on(delete.by_index(), jobs).await.map(drop)
}

/// How many jobs of this kind there are: in all, and of `owner`.
pub async fn count(
    mut from: impl Source,
    sort: &str,
    owner: Option<i64>,
) -> Result<(usize, usize)> {
    let select = Statement::new(
        "SELECT count(*) AS jobs, count(CASE WHEN owner = ? THEN 1 END) AS owned FROM jobs WHERE sort = ?",
    );
    let rows = from.select(select.bind(owner).bind(sort)).await?;
    let count = |column| Ok::<_, StoreError>(Row::only(&rows)?.get::<u32>(column)? as usize);
    Ok((count("jobs")?, count("owned")?))
}

/// Which jobs a server may run: those that are due, unless another server holds them.
#[derive(Clone, Copy)]
pub struct Runnable {
    pub sort: &'static str,
    pub now: Moment,
    /// A server that has not been seen for this long holds nothing.
    pub lease_ms: i64,
}

impl Runnable {
    fn condition(self, db: &Db) -> Statement {
        let condition = Statement::new(
            " FROM jobs WHERE sort = ? AND due_at <= ? AND NOT EXISTS \
             (SELECT 1 FROM servers s WHERE s.server = jobs.server AND s.server <> ? AND s.seen_at > ?)",
        );
        let seen_since = self.now.plus_ms(-self.lease_ms);
        condition
            .bind(self.sort)
            .bind(self.now)
            .bind(db.server)
            .bind(seen_since)
    }

    /// Those that have waited longest.
    pub async fn list(self, db: &Db, most: usize) -> Result<Vec<StoredJob>> {
        let select = Statement::new("SELECT ")
            .columns::<StoredJob>()
            .append(&self.condition(db));
        let rows = db
            .rows(select.sql(" ORDER BY due_at LIMIT ?").bind(most as i64))
            .await?;
        Ok(rows
            .iter()
            .filter_map(|row| StoredJob::read(row).ok())
            .collect())
    }

    /// Takes those of `jobs` that no other server was quicker to.
    pub async fn claim(
        self,
        tx: &mut Transaction<'_>,
        jobs: &[StoredJob],
    ) -> Result<Vec<StoredJob>> {
        let update = Statement::new(
            "UPDATE jobs SET server = ? WHERE (subject, sort) IN (SELECT subject, sort",
        )
        .bind(tx.db.server)
        .append(&self.condition(tx.db))
        .sql(" AND subject IN (SELECT subject FROM ? AS wanted)")
        .sql(tx.dialect("", " FOR UPDATE SKIP LOCKED"))
        .sql(") RETURNING ")
        .columns::<StoredJob>();
        let claimed = tx.run_on(update.by_index(), jobs).await?.rows;
        claimed.iter().map(StoredJob::read).collect()
    }
}

/// A job that has been put again since it was read is new work, and is left alone.
const UNCHANGED: &str = " WHERE (subject, sort, due_at, server) IN (SELECT subject, sort, due_at, server FROM ? AS done)";

pub async fn finish(tx: &mut Transaction<'_>, jobs: &[StoredJob]) -> Result<()> {
    let delete = Statement::new("DELETE FROM jobs").sql(UNCHANGED);
    tx.run_on(delete.by_index(), jobs).await.map(drop)
}

/// Lets the jobs go, for any server to try again at `due_at`.
pub async fn postpone(tx: &mut Transaction<'_>, jobs: &[StoredJob], due_at: Moment) -> Result<()> {
    let update = Statement::new("UPDATE jobs SET server = NULL, due_at = ?").bind(due_at);
    tx.run_on(update.sql(UNCHANGED).by_index(), jobs)
        .await
        .map(drop)
}
