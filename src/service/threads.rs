//! Runs long work off the request threads. Each kind of work has its own threads, so a backlog of one kind does not
//! delay the others.

use std::any::Any;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Result, ServiceError};

/// Work on more moves than this would hold up the other requests on its thread.
const MOVES_ON_REQUEST_THREAD: usize = 500;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// For lists, exports, large answers and whatever else is not named below.
pub static GENERAL: LazyLock<Threads> = LazyLock::new(|| Threads::new(cores(), "other long games"));
/// For loading a game, which a move may wait for.
pub static REPLAYS: Threads = Threads::new(2, "other long games");
/// For the search that tells whether a game is drawn, which a move or a flag waits for.
pub static RULINGS: Threads = Threads::new(2, "other rulings");
/// For the followers of the change log, which every stream waits for.
pub static FOLLOWERS: Threads = Threads::new(1, "the change log");
/// For pairing a large Swiss, which can take seconds. Half of the cores are left to the players.
pub static PAIRINGS: LazyLock<Threads> =
    LazyLock::new(|| Threads::new(cores() / 2, "other pairings"));

/// For drawing a board as a PNG.
pub static PICTURES: LazyLock<Threads> =
    LazyLock::new(|| Threads::new(cores() / 2, "other pictures"));
/// For drawing a game as a GIF, which at the largest size can take seconds.
pub static ANIMATIONS: LazyLock<Threads> =
    LazyLock::new(|| Threads::new(cores() / 2, "other GIFs"));

/// At least two.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2))
}

pub fn is_long(moves: usize) -> bool {
    moves > MOVES_ON_REQUEST_THREAD
}

pub struct Threads {
    permits: Semaphore,
    /// Names those who hold the permits, for a refusal.
    rivals: &'static str,
}

impl Threads {
    const fn new(count: usize, rivals: &'static str) -> Threads {
        Threads {
            permits: Semaphore::const_new(count),
            rivals,
        }
    }

    pub async fn run<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        // The wait is here and not in a thread's queue, so that work is not begun for a caller who has left.
        let thread = permit(&self.permits, LONGEST_WAIT, self.rivals).await?;
        // With its types hidden, Tokio's task code is compiled once, and not for each of dozens of callers.
        let work: Box<dyn FnOnce() -> Box<dyn Any + Send> + Send> =
            Box::new(move || Box::new((work(), thread).0));
        let done = tokio::task::spawn_blocking(work).await?;
        Ok(*done.downcast().expect("it is what `work` returned"))
    }

    /// For work that goes through about `moves` moves. Short work runs on the caller's thread,
    /// because handing it to another would cost more than the work.
    pub async fn run_if_long<T: Send + 'static>(
        &'static self,
        moves: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if !is_long(moves) {
            return Ok(work());
        }
        self.run(work).await
    }
}

/// [`Threads::run`] on the general threads.
pub async fn spawn_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    GENERAL.run(work).await
}

/// [`Threads::run_if_long`] on the general threads.
pub async fn spawn_blocking_if_long<T: Send + 'static>(
    moves: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    GENERAL.run_if_long(moves, work).await
}

/// `rivals` names those who hold the permits, for the refusal.
pub async fn permit<'a>(
    permits: &'a Semaphore,
    timeout: Duration,
    rivals: &str,
) -> Result<SemaphorePermit<'a>> {
    match tokio::time::timeout(timeout, permits.acquire()).await {
        Ok(Ok(permit)) => Ok(permit),
        _ => Err(ServiceError::busy(rivals)),
    }
}
