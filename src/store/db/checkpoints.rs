//! Copies SQLite's log into its file beside an import, so that the writer seldom stops to do it.
//!
//! The writer's own checkpoint stays: only one that finishes between two transactions lets the log
//! start again. It then finds little left to copy.

use parking_lot::Mutex;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor};
use tokio::task::JoinHandle;

/// About 2 MB of log.
const GAMES_BETWEEN: usize = 1000;

#[derive(Default)]
pub struct Checkpoints(Mutex<Progress>);

#[derive(Default)]
struct Progress {
    games_since: usize,
    latest: Option<JoinHandle<()>>,
}

impl Checkpoints {
    /// Counts games that were just committed, and starts a checkpoint when one is due.
    pub fn note(&self, games: usize, options: &SqliteConnectOptions) {
        let mut progress = self.0.lock();
        if progress
            .latest
            .as_ref()
            .is_some_and(|task| !task.is_finished())
        {
            // Counting only while idle leaves the writer gaps in which to take the lock.
            return;
        }
        progress.games_since += games;
        if progress.games_since >= GAMES_BETWEEN {
            progress.games_since = 0;
            let options = options.clone();
            progress.latest = Some(tokio::spawn(async move {
                // The log keeps everything, and the writer reports a disk that stays bad.
                if let Err(error) = checkpoint(options).await {
                    tracing::debug!(%error, "a checkpoint was left to the writer");
                }
            }));
        }
    }

    pub async fn finish(&self) {
        let latest = self.0.lock().latest.take();
        if let Some(task) = latest {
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
