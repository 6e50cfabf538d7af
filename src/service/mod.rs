//! What the server does, apart from how it is asked. Each part holds only what it uses.

pub mod accounts;
mod analysis;
mod archive;
mod bots;
mod error;
pub mod games;
pub mod hub;
mod idempotency;
mod identity;
pub mod imports;
mod jobs;
mod lobby;
mod log;
pub mod news;
mod presence;
mod profiles;
mod ratings;
mod reviews;
mod rights;
pub mod search;
pub mod tournaments;
mod transaction;

use std::any::Any;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

pub use accounts::{Accounts, Session, Sessions};
pub use analysis::{Analyser, ExternalEngine};
pub use archive::{Archive, Export, ExportPage, Listing, Writer};
pub use error::ServiceError;
pub use games::{FairPlay, Games, StoredGame};
pub use identity::{Identities, Identity};
pub use imports::{Importer, Imports};
pub use lobby::Lobby;
pub use profiles::Profiles;
pub use reviews::Reviews;
pub use rights::Right;
pub use search::Search;
pub use tournaments::Tournaments;

use crate::domain::account::{Account, AccountName};
use crate::domain::game::Invalid;
use crate::domain::{excerpt, opening};
use crate::runtime::Runtime;
use crate::store::{self, Db, Readers, Source};
use log::{ChangeLog, Follower};
use news::Streams;
use presence::Presence;
use ratings::Ratings;
use tournaments::{Reports, Standings};
use transaction::{Transaction, Transactions};

pub type Result<T, E = ServiceError> = std::result::Result<T, E>;

/// Work on more moves than this would hold up the other requests on its thread.
const MOVES_ON_REQUEST_THREAD: usize = 500;

/// The parts of a running server.
pub struct Services {
    pub runtime: Runtime,
    pub games: Arc<Games>,
    pub archive: Arc<Archive>,
    pub search: Arc<Search>,
    pub importer: Arc<Importer>,
    pub imports: Arc<Imports>,
    pub analyser: Arc<Analyser>,
    pub reviews: Arc<Reviews>,
    pub sessions: Arc<Sessions>,
    pub accounts: Arc<Accounts>,
    pub profiles: Arc<Profiles>,
    pub lobby: Arc<Lobby>,
    pub tournaments: Arc<Tournaments>,
    pub streams: Arc<Streams>,
}

/// What every feature is built from. Each keeps only the parts that it uses.
struct Core {
    runtime: Runtime,
    transactions: Arc<Transactions>,
    games: Arc<Games>,
    log: Arc<ChangeLog>,
}

/// What a server is doing at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub cached_games: usize,
    pub watchers: usize,
    pub queued_writes: usize,
    pub queued_searches: usize,
}

impl Services {
    /// Starts the background work on the current Tokio runtime.
    pub async fn start(db: Arc<Db>, external_engine: Option<ExternalEngine>) -> Result<Services> {
        let runtime = Runtime::start(db.clone()).await?;
        let transactions = Arc::new(Transactions::new(&runtime));
        let games = Games::start(&runtime, &transactions);
        let reports = Arc::new(Reports::new(db.clone()));
        let followers: Vec<Box<dyn Follower>> = vec![
            Box::new(Ratings {
                transactions: transactions.clone(),
                games: games.clone(),
            }),
            Box::new(Standings {
                transactions: transactions.clone(),
                reports: reports.clone(),
            }),
        ];
        let log = ChangeLog::start(&runtime, &transactions, followers).await?;
        let core = Core {
            runtime,
            transactions,
            games,
            log,
        };

        bots::start(&core.runtime, core.games.clone());
        tokio::task::spawn_blocking(opening::prepare);
        let analyser = Arc::new(Analyser::new(
            core.runtime.searches.clone(),
            external_engine,
        ));
        let search = Arc::new(Search::new(db.through(Readers::Searches)));
        let imports = Arc::new(Imports::new(&core));
        let importer = Arc::new(Importer::new(
            db.clone(),
            core.games.clone(),
            imports.clone(),
        ));
        search::start_indexing(&core, &search, importer.clone());
        let (presence, sessions) = (Presence::start(&core), Arc::new(Sessions::new(db.clone())));
        Ok(Services {
            accounts: Accounts::start(&core),
            profiles: Arc::new(Profiles {
                db: db.clone(),
                clock: core.runtime.clock.clone(),
                presence: presence.clone(),
            }),
            lobby: Lobby::start(&core),
            tournaments: Tournaments::start(&core, reports.clone()),
            streams: Arc::new(Streams::new(&core, presence, sessions.clone(), reports)),
            archive: Arc::new(Archive::new(db.through(Readers::Searches), search.clone())),
            reviews: Reviews::start(&core, analyser.clone()),
            sessions,
            imports,
            search,
            importer,
            analyser,
            runtime: core.runtime,
            games: core.games,
        })
    }

    /// Answers every wait, ends every stream and stops the searches. Other requests still work.
    pub fn wind_down(&self) {
        self.games.hub().close();
        self.runtime.searches.close();
    }

    /// Fails once [`Services::wind_down`] has begun.
    pub fn check_not_stopping(&self) -> Result<()> {
        if self.games.hub().is_closed() {
            return Err(ServiceError::stopping());
        }
        Ok(())
    }

    /// Fails unless the database takes reads and writes, and the background work runs.
    pub async fn check(&self) -> Result<()> {
        store::games::last_key(&self.runtime.db).await?;
        Ok(self.runtime.check().await?)
    }

    pub fn load(&self) -> Load {
        Load {
            cached_games: self.games.cached(),
            watchers: self.games.hub().watchers(),
            queued_writes: self.games.queued_writes(),
            queued_searches: self.runtime.searches.queued(),
        }
    }
}

/// The account whose name was typed so.
async fn named(from: impl Source, typed: &str) -> Result<Account> {
    let found = store::accounts::named(from, AccountName::parse(typed).as_slice())
        .await?
        .pop();
    found.ok_or_else(|| {
        ServiceError::NotFound(format!("There is no account \"{}\".", excerpt(typed)))
    })
}

async fn open_account(from: impl Source, typed: &str) -> Result<AccountName> {
    match named(from, typed).await? {
        Account {
            name,
            is_closed: true,
            ..
        } => Err(Invalid::Options(format!("The account {name} is closed.")).into()),
        account => Ok(account.name),
    }
}

fn is_long(moves: usize) -> bool {
    moves > MOVES_ON_REQUEST_THREAD
}

/// Runs `work`, which goes through about `moves` moves. Short work runs on the caller's thread,
/// because handing it to another would cost more than the work.
pub async fn spawn_blocking_if_long<T: Send + 'static>(
    moves: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if !is_long(moves) {
        return Ok(work());
    }
    spawn_blocking(work).await
}

/// Runs `work` on a blocking thread, so that it holds up no request. About one runs per core, and
/// the rest wait for a permit.
pub async fn spawn_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    static THREADS: LazyLock<Semaphore> = LazyLock::new(|| {
        Semaphore::new(std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2)))
    });
    // The wait is here and not in a thread's queue, so that work is not begun for a caller who has left.
    let thread = permit(&THREADS, Duration::from_secs(30), "other long games").await?;
    // With its types hidden, Tokio's task code is compiled once, and not for each of dozens of callers.
    let work: Box<dyn FnOnce() -> Box<dyn Any + Send> + Send> =
        Box::new(move || Box::new((work(), thread).0));
    let done = tokio::task::spawn_blocking(work).await?;
    Ok(*done.downcast().expect("it is what `work` returned"))
}

/// `rivals` names those who hold the permits, for the refusal.
async fn permit<'a>(
    permits: &'a Semaphore,
    timeout: Duration,
    rivals: &str,
) -> Result<SemaphorePermit<'a>> {
    match tokio::time::timeout(timeout, permits.acquire()).await {
        Ok(Ok(permit)) => Ok(permit),
        _ => Err(ServiceError::busy(rivals)),
    }
}
