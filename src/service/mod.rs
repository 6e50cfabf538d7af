//! What the server does, apart from how it is asked: load, authorise, decide, commit, publish.

mod analysis;
mod archive;
mod bots;
mod commits;
mod create;
mod error;
mod feed;
mod games;
mod hub;
mod import;
mod play;
mod pool;
mod reviews;
mod time;
mod upkeep;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{Mutex, Notify, OwnedMutexGuard, Semaphore, mpsc};

pub use analysis::ExternalEngine;
pub use archive::{Export, ExportPage};
pub use create::{Created, Opening};
pub use error::ServiceError;
pub use feed::{Feed, Next, Until};
pub use games::off_thread;
pub use play::{ActRequest, Joined};

use crate::store::{Store, StoreError, Writer};

pub type Result<T, E = ServiceError> = std::result::Result<T, E>;

/// How often a write is tried when the database turns it down because of another.
const CLASH_ATTEMPTS: usize = 3;

pub struct Service {
    store: Store,
    /// The lock is fair, so batches of moves take turns with imports and upkeep.
    writer: Arc<Mutex<Writer>>,
    commits: mpsc::Sender<commits::Commit>,
    /// How many transactions imports have begun since the last live write.
    import_streak: AtomicUsize,
    cache: games::Cache,
    hub: hub::Hub,
    time: Arc<time::Timekeeper>,
    pool: pool::SearchPool,
    external_engine: Option<ExternalEngine>,
    bots: bots::Roster,
    review_queued: Notify,
    /// Fewer than the store has connections, so that lists and exports cannot hold up live games.
    archive_reads: Semaphore,
    imports: Semaphore,
    /// Where background work runs. A request's own runtime may end first.
    runtime: Handle,
}

/// What a server is doing at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub cached_games: usize,
    pub watchers: usize,
    pub queued_writes: usize,
    pub queued_searches: usize,
}

impl Service {
    /// Starts the background work on the current runtime.
    pub async fn start(
        store: Store,
        writer: Writer,
        external_engine: Option<ExternalEngine>,
    ) -> Result<Arc<Service>> {
        let (commits, queue) = mpsc::channel(commits::QUEUE_LENGTH);
        let service = Arc::new(Service {
            store,
            writer: Arc::new(Mutex::new(writer)),
            commits,
            import_streak: AtomicUsize::new(1),
            cache: games::Cache::default(),
            hub: hub::Hub::default(),
            time: Arc::default(),
            pool: pool::SearchPool::new(),
            external_engine,
            bots: bots::Roster::default(),
            review_queued: Notify::new(),
            archive_reads: Semaphore::new(3),
            imports: Semaphore::new(2),
            runtime: Handle::current(),
        });
        // The time since the last server stopped must be on record before any clock is judged.
        service.beat(service.now()).await?;
        tokio::spawn(service.clone().commit_batches(queue));
        tokio::spawn(service.clone().run_reviews());
        service.start_upkeep();
        Ok(service)
    }

    /// Answers every wait, ends every stream and stops the searches. Other requests still work.
    pub fn wind_down(&self) {
        self.hub.close();
        self.pool.close();
    }

    pub async fn close(&self) {
        self.store.close().await;
        self.writer.lock().await.close().await;
    }

    /// Fails unless the database answers and has lately taken a write.
    pub async fn ready(&self) -> Result<()> {
        self.store.ping().await?;
        self.beat(self.now().plus_ms(-time::FRESH_FOR_MS)).await
    }

    pub fn load(&self) -> Load {
        Load {
            cached_games: self.cache.len(),
            watchers: self.hub.watchers(),
            queued_writes: commits::QUEUE_LENGTH - self.commits.capacity(),
            queued_searches: self.pool.queued(),
        }
    }

    /// Runs `work` in a task of its own, so that a dropped request cannot leave a transaction open.
    async fn write<T, Work>(&self, work: impl FnOnce(OwnedMutexGuard<Writer>) -> Work) -> Result<T>
    where
        Work: Future<Output = Result<T, StoreError>> + Send + 'static,
        T: Send + 'static,
    {
        let turn =
            tokio::time::timeout(Duration::from_secs(3), self.writer.clone().lock_owned()).await;
        let writer =
            turn.map_err(|_| StoreError::Unavailable("it is too busy or cannot be reached"))?;
        Ok(self.runtime.spawn(work(writer)).await??)
    }
}
