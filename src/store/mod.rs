//! All SQL, written once for SQLite and Postgres.
//!
//! A [`Store`] reads, from any task. The one [`Writer`] of a server makes every change.

mod checkpoints;
mod error;
mod filter;
mod games;
mod heartbeat;
mod inserts;
mod link;
mod notices;
mod open;
mod reviews;
mod search;
mod shapes;
mod statement;
mod updates;

use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::{PgPool, SqlitePool};
use tokio::sync::Semaphore;

pub use error::StoreError;
pub use filter::{Filter, Player, PlayerResult};
pub use games::{GameRows, Listed, Receipt, StoredEvent, StoredGame};
pub use heartbeat::{Beat, OUTAGE_AFTER_MS, system_time};
pub use inserts::{NewGame, Stored};
pub use link::Writer;

pub use open::{OpenError, open};
pub use reviews::{Finding, ReviewProgress, StoredReview};
pub use search::{Order, Page};
pub use shapes::hash64;
pub use updates::Append;

use statement::{Row, Statement};

/// A game's place in the order of storage. Unlike its id, it can be guessed, so it opens nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameKey(pub i64);

impl GameKey {
    /// Part of the stored format.
    const BLOCK_SIZE: i64 = 2048;

    fn block(self) -> i64 {
        self.0 / GameKey::BLOCK_SIZE
    }
}

/// A request that waits longer than this for a connection or a lock is turned away.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How long a database may take over one statement before it counts as unreachable.
const PATIENCE: Duration = Duration::from_secs(10);

enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub struct Store {
    pool: Pool,
    /// One for each connection. Waiting here costs bytes, and in the driver's pool tens of kilobytes.
    turns: Semaphore,
    /// Tells this server's notices from those of others.
    origin: u64,
}

impl Store {
    /// Fails unless the database answers.
    pub async fn ping(&self) -> Result<(), StoreError> {
        self.last_key().await.map(drop)
    }

    pub async fn close(&self) {
        match &self.pool {
            Pool::Sqlite(pool) => pool.close().await,
            Pool::Postgres(pool) => pool.close().await,
        }
    }

    async fn last_key(&self) -> Result<GameKey, StoreError> {
        let rows = self
            .fetch(Statement::new("SELECT last_key FROM game_counter"))
            .await?;
        Ok(GameKey(Row::only(&rows)?.get(0)?))
    }

    async fn fetch(&self, statement: Statement) -> Result<Vec<Row>, StoreError> {
        let turn = tokio::time::timeout(LONGEST_WAIT, self.turns.acquire()).await;
        let _turn = turn.map_err(|_| sqlx::Error::PoolTimedOut)?;
        patiently(async {
            match &self.pool {
                Pool::Sqlite(pool) => statement.fetch_sqlite(&mut *pool.acquire().await?).await,
                Pool::Postgres(pool) => statement.fetch_postgres(&mut *pool.acquire().await?).await,
            }
        })
        .await
    }
}

/// Boxed, because the driver's futures take tens of kilobytes, which every open stream would carry.
fn patiently<'a, T>(
    work: impl Future<Output = Result<T, sqlx::Error>> + Send + 'a,
) -> BoxFuture<'a, Result<T, StoreError>> {
    Box::pin(async {
        match tokio::time::timeout(PATIENCE, work).await {
            Ok(done) => Ok(done?),
            Err(_) => Err(StoreError::Unavailable("it did not answer in time")),
        }
    })
}
