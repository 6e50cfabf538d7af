//! Keeps SQLite's log short.
//!
//! Beside an import it is copied into the file, so that the writer seldom stops to do it. The writer's
//! own checkpoint stays: only one that finishes between two transactions lets the log start again.

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor};
use tokio::task::JoinHandle;

use super::pool::Pool;

/// The writer's own checkpoints keep it to a third of this, unless searches are in their way.
const LONGEST_LOG_BYTES: u64 = 48 << 20;
/// Moves wait meanwhile, and another program's read may last for minutes.
const LONGEST_WAIT_FOR_READERS: Duration = Duration::from_millis(50);
/// About 2 MB of log.
const GAMES_BETWEEN: usize = 1000;
const ATTEMPTS_TO_EMPTY: usize = 10;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(300);
const COPY: &str = "PRAGMA wal_checkpoint(PASSIVE)";
const EMPTY: &str = "PRAGMA wal_checkpoint(TRUNCATE)";

pub struct Checkpoints {
    options: SqliteConnectOptions,
    log: PathBuf,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    games_since: usize,
    latest: Option<JoinHandle<()>>,
}

impl Checkpoints {
    pub fn new(options: SqliteConnectOptions, log: PathBuf) -> Checkpoints {
        Checkpoints {
            options: options.busy_timeout(LONGEST_WAIT_FOR_READERS),
            log,
            progress: Mutex::default(),
        }
    }

    /// Counts games that were just committed, and starts a checkpoint when one is due.
    pub fn note(&self, games: usize) {
        let mut progress = self.progress.lock();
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
            progress.latest = Some(tokio::spawn(checkpoint(self.options.clone(), COPY)));
        }
    }

    /// The log cannot start again while any search reads it, so searches that overlap are made to pause.
    pub async fn trim(&self, searches: &Pool, writer: &Pool) {
        let is_long = || (self.log.metadata()).is_ok_and(|log| log.len() > LONGEST_LOG_BYTES);
        if !is_long() {
            return;
        }
        let _no_searches = searches.pause().await;
        if is_long() {
            self.try_to_empty(writer).await;
        }
    }

    /// The log has the earlier versions of pages, and so what was deleted from them.
    pub async fn empty(&self, searches: &Pool, writer: &Pool) {
        for _ in 0..ATTEMPTS_TO_EMPTY {
            let no_searches = searches.pause().await;
            if self.try_to_empty(writer).await {
                return;
            }
            drop(no_searches);
            tokio::time::sleep(BETWEEN_ATTEMPTS).await;
        }
        tracing::warn!(
            "another program is reading the database, so what was erased stays in {} until the server stops",
            self.log.display()
        );
    }

    async fn try_to_empty(&self, writer: &Pool) -> bool {
        self.finish().await;
        checkpoint(self.options.clone(), COPY).await;
        let _no_writes = writer.pause().await;
        checkpoint(self.options.clone(), EMPTY).await;
        !(self.log.metadata()).is_ok_and(|log| log.len() > 0)
    }

    pub async fn finish(&self) {
        let latest = self.progress.lock().latest.take();
        if let Some(task) = latest {
            let _ = task.await;
        }
    }
}

async fn checkpoint(options: SqliteConnectOptions, pragma: &'static str) {
    let copied = async {
        let mut connection = options.connect().await?;
        connection.execute(pragma).await?;
        connection.close().await
    };
    // The log keeps everything, and the writer reports a disk that stays bad.
    if let Err(error) = copied.await {
        tracing::debug!(%error, "a checkpoint was left to the writer");
    }
}
