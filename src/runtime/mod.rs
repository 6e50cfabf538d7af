//! The parts that every feature runs on. Nothing here knows about games, bots or reviews.

mod clock;
mod committer;
mod hub;
mod in_use;
mod pool;
mod scheduler;
mod supervisor;

use std::sync::Arc;
use std::time::Duration;

use thiserror::Error;

pub use clock::{Clock, Hold};
pub use committer::{Batch, Committer};
pub use hub::{Hub, Versioned, Watch};
pub use in_use::InUse;
pub use pool::{Priority, SearchPool};
pub use scheduler::{Failure, JobKind, Scheduler};
pub use supervisor::Supervisor;

use crate::store::{Db, StoreError};

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum RuntimeError {
    /// Holds what the server is busy with, in words for a client.
    #[error("too busy with {0}")]
    Busy(&'static str),
    #[error("the server is stopping")]
    Stopping,
    #[error("a search panicked")]
    Panicked,
    #[error("the background task \"{0}\" keeps failing")]
    Failing(&'static str),
    #[error(transparent)]
    Store(#[from] StoreError),
}

type Result<T, E = RuntimeError> = std::result::Result<T, E>;

/// The parts that features share. Each feature keeps only those that it uses.
pub struct Runtime {
    pub db: Arc<Db>,
    pub clock: Arc<Clock>,
    pub scheduler: Arc<Scheduler>,
    pub searches: SearchPool,
    pub supervisor: Supervisor,
}

impl Runtime {
    /// Background work runs on the caller's Tokio runtime.
    pub async fn start(db: Arc<Db>) -> Result<Runtime> {
        let (clock, supervisor) = (Arc::new(Clock::new(db.clone())), Supervisor::default());
        // The time since the last server stopped must be on record before any deadline is judged.
        clock.beat().await?;
        supervisor.spawn("ticks", &clock, Clock::tick_loop);
        supervisor.spawn("checkpoints", &db, trim_write_ahead_log);
        supervisor.spawn("heartbeat", &clock, Clock::heartbeat_loop);
        let scheduler = Scheduler::new(db.clone(), clock.clone());
        supervisor.spawn("jobs", &scheduler, Scheduler::run);
        Ok(Runtime {
            scheduler,
            searches: SearchPool::new(),
            db,
            clock,
            supervisor,
        })
    }

    /// Fails unless the database has lately taken a write and the background work runs.
    pub async fn check(&self) -> Result<()> {
        self.supervisor.check()?;
        Ok(self.clock.learn_outages().await?)
    }

    pub async fn close(&self) {
        self.scheduler.close();
        self.db.close().await;
    }
}

async fn trim_write_ahead_log(db: Arc<Db>) {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        db.trim_log().await;
    }
}
