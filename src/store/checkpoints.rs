//! Copies SQLite's log into its file beside an import, so that the writer seldom stops to do it.
//!
//! The writer's own checkpoint stays: only one that finishes between two transactions lets the log
//! start again. It then finds little left to copy.

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor};
use tokio::task::JoinHandle;

/// About 2 MB of log.
const GAMES_BETWEEN: usize = 1000;

#[derive(Default)]
pub(super) struct Checkpoints {
    games_since: usize,
    latest: Option<JoinHandle<()>>,
}

impl Checkpoints {
    /// Counts games that were just committed, and starts a checkpoint when one is due.
    pub fn note(&mut self, games: usize, options: &SqliteConnectOptions) {
        if self.latest.as_ref().is_some_and(|task| !task.is_finished()) {
            // Counting only while idle leaves the writer gaps in which to take the lock.
            return;
        }
        self.games_since += games;
        if self.games_since >= GAMES_BETWEEN {
            self.games_since = 0;
            let options = options.clone();
            self.latest = Some(tokio::spawn(async move {
                // The log keeps everything, and the writer reports a disk that stays bad.
                if let Err(error) = checkpoint(options).await {
                    tracing::debug!(%error, "a checkpoint was left to the writer");
                }
            }));
        }
    }

    pub async fn finish(&mut self) {
        if let Some(task) = self.latest.take() {
            let _ = task.await;
        }
    }
}

async fn checkpoint(options: SqliteConnectOptions) -> Result<(), sqlx::Error> {
    let mut connection = options.connect().await?;
    let copied = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").await;
    connection.close().await?;
    copied.map(drop)
}
