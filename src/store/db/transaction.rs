use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::pool::{Lease, Pool};
use super::statement::Done;
use super::{Db, Record, Row, Statement};
use crate::store::{Result, StoreError};

/// What [`Statement::by_index`] asks of Postgres. A plan that it is kept from looks so dear that it
/// would also compile the query.
const BY_INDEX: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; \
    SET LOCAL enable_mergejoin = off; SET LOCAL jit = off; SET LOCAL random_page_cost = 1.1; \
    SET LOCAL plan_cache_mode = force_custom_plan";

#[derive(Clone, Copy, Debug)]
pub enum Lock {
    /// For changes to accounts and challenges, which are then judged on what they read.
    Lobby = 1,
    /// For numbering the change log, and for moving a cursor along it.
    Log = 2,
    /// For storing imported games and for undoing that, so that neither misses what the other does.
    Imports = 3,
    /// For changes to the queues of reviews, and for ending a review.
    Queues = 4,
    /// For numbering the admin log.
    AdminLog = 9,
}

/// Changes that are stored together or not at all. Dropping it rolls them back.
pub struct Transaction<'a> {
    pub(in crate::store) db: &'a Db,
    lease: Lease,
    is_by_index: bool,
}

impl<'a> Transaction<'a> {
    pub(super) async fn begin(
        db: &'a Db,
        pool: &Arc<Pool>,
        is_by_index: bool,
    ) -> Result<Transaction<'a>> {
        let begin = match (db.is_postgres(), is_by_index) {
            (false, _) => Statement::new("BEGIN IMMEDIATE"),
            (true, false) => Statement::new("BEGIN"),
            (true, true) => Statement::new("BEGIN; ").sql(BY_INDEX),
        };
        let (mut lease, _) = pool.lease(begin).await?;
        lease.is_in_transaction = true;
        Ok(Transaction {
            db,
            lease,
            is_by_index,
        })
    }

    pub async fn commit(mut self) -> Result<()> {
        self.run(Statement::new("COMMIT")).await?;
        self.lease.is_in_transaction = false;
        Ok(())
    }

    /// From here until it ends, no other transaction on any server holds `lock`.
    pub async fn lock(&mut self, lock: Lock) -> Result<()> {
        self.ask_for("SELECT pg_advisory_xact_lock(1, CAST(? AS INTEGER))", lock)
            .await
            .map(drop)
    }

    /// The same without waiting. Tells whether it has the lock.
    pub async fn try_lock(&mut self, lock: Lock) -> Result<bool> {
        self.ask_for(
            "SELECT 1 WHERE pg_try_advisory_xact_lock(1, CAST(? AS INTEGER))",
            lock,
        )
        .await
    }

    async fn ask_for(&mut self, select: &'static str, lock: Lock) -> Result<bool> {
        // On SQLite, every transaction is the only one that writes.
        Ok(!self.db.is_postgres()
            || !self
                .run(Statement::new(select).bind(lock as i64))
                .await?
                .is_empty())
    }

    /// After an error the transaction can only be dropped.
    pub(in crate::store) async fn run(&mut self, statement: Statement) -> Result<Vec<Row>> {
        Ok(self.execute(statement).await?.rows)
    }

    async fn execute(&mut self, statement: Statement) -> Result<Done> {
        if statement.is_by_index() && self.db.is_postgres() && !self.is_by_index {
            self.lease.run(Statement::new(BY_INDEX)).await?;
            self.is_by_index = true;
        }
        let done = self.lease.run(statement).await;
        if let Err(StoreError::DISK_FULL) = done {
            self.db.disk_was_full.store(true, Ordering::Relaxed);
        }
        done
    }

    /// Runs `sql`, whose one `?` stands for a table, on as many `rows` as there are.
    pub(in crate::store) async fn run_on<R: Record>(
        &mut self,
        sql: Statement,
        rows: &[R],
    ) -> Result<Done> {
        let at_once = if self.db.is_postgres() {
            Statement::MAX_ROWS
        } else {
            Statement::rows_on_sqlite::<R>()
        };
        let mut all = Done::default();
        for rows in rows.chunks(at_once) {
            let done = self.execute(sql.clone().table(rows)).await?;
            all.rows.extend(done.rows);
            all.changed += done.changed;
        }
        Ok(all)
    }

    pub(in crate::store) async fn insert<R: Record>(
        &mut self,
        table: &'static str,
        rows: &[R],
    ) -> Result<()> {
        let insert = self.insert_into(table).sql(" (").columns::<R>();
        self.run_on(insert.sql(") SELECT * FROM ? AS new"), rows)
            .await
            .map(drop)
    }

    /// An error undoes the whole transaction, so SQLite need not keep the means to undo one statement.
    pub(in crate::store) fn insert_into(&self, table: &'static str) -> Statement {
        Statement::new(self.dialect("INSERT OR FAIL INTO ", "INSERT INTO ")).sql(table)
    }

    pub(in crate::store) fn dialect(
        &self,
        sqlite: &'static str,
        postgres: &'static str,
    ) -> &'static str {
        if self.db.is_postgres() {
            postgres
        } else {
            sqlite
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::store::db::{Statement, testing};
    use crate::store::{Constraint, Lane, StoreError};

    const INSERT: &str = "INSERT INTO outages (began_at, ended_at) VALUES (1, 2)";

    #[tokio::test]
    async fn a_dropped_transaction_rolls_back_and_a_duplicate_names_its_constraint() {
        for (db, _home) in testing::databases().await {
            let mut dropped = db.begin(Lane::General).await.unwrap();
            dropped.run(Statement::new(INSERT)).await.unwrap();
            drop(dropped);
            let mut next = db.begin(Lane::General).await.unwrap();
            next.run(Statement::new(INSERT)).await.unwrap();
            let error = next.run(Statement::new(INSERT)).await.err().unwrap();
            let constraint = Constraint {
                sqlite: "outages.ended_at",
                postgres: "outages_pkey",
            };
            assert!(
                error.violates(constraint) && error != StoreError::Clash,
                "{error}"
            );
        }
    }
}
