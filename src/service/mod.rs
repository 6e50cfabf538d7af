//! What the server does, independent of HTTP. Each service holds only the parts that it uses.

pub mod accounts;
mod analysis;
mod archive;
mod audit;
mod bots;
mod challenges;
mod error;
mod fresh;
pub mod games;
pub mod hub;
mod idempotency;
mod identity;
pub mod imports;
mod jobs;
mod lobby;
mod log;
mod messages;
pub mod news;
mod presence;
mod profiles;
mod ratings;
mod renaming;
pub mod reviews;
mod rights;
pub mod search;
mod sightings;
mod threads;
mod tidy;
pub mod tournaments;
mod transaction;
pub mod webhooks;

use std::sync::Arc;

pub use accounts::{Accounts, Session, Sessions};
pub use analysis::{Analyser, ExternalEngine};
pub use archive::{Archive, Export, ExportPage, Listing, Writer};
pub use error::ServiceError;
pub use games::{FairPlay, Games, StoredGame};
pub use identity::{Identities, Identity};
pub use imports::{Importer, Imports};
pub use lobby::Lobby;
pub use messages::{MessageFeed, Messages};
pub use profiles::Profiles;
pub use renaming::{Erasure, Renamer};
pub use reviews::{Attempt, Reviews};
pub use rights::Right;
pub use search::Search;
pub use threads::{ANIMATIONS, PICTURES, spawn_blocking, spawn_blocking_if_long};
pub use tournaments::Tournaments;
pub use webhooks::Webhooks;

use crate::domain::account::{Account, AccountName};
use crate::domain::game::Invalid;
use crate::domain::{excerpt, opening};
use crate::runtime::Runtime;
use crate::store::{self, Db, Readers, Source};
use log::{ChangeLog, Follower};
use news::Streams;
use presence::Presence;
use ratings::Ratings;
use sightings::Sightings;
use threads::{is_long, permit};
use tournaments::{Reports, Standings};
use transaction::{Transaction, Transactions};

pub type Result<T, E = ServiceError> = std::result::Result<T, E>;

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
    pub renamer: Arc<Renamer>,
    pub profiles: Arc<Profiles>,
    pub lobby: Arc<Lobby>,
    pub messages: Arc<Messages>,
    pub tournaments: Arc<Tournaments>,
    pub streams: Arc<Streams>,
    pub webhooks: Arc<Webhooks>,
}

/// What every feature is built from. Each keeps only the parts that it uses.
struct Core {
    runtime: Runtime,
    transactions: Arc<Transactions>,
    games: Arc<Games>,
    log: Arc<ChangeLog>,
    /// False if the operator has turned messages off.
    has_messages: bool,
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
    /// Starts the background work on the current Tokio runtime. The server can hold so many `connections`.
    pub async fn start(
        db: Arc<Db>,
        external_engine: Option<ExternalEngine>,
        connections: usize,
        has_messages: bool,
        webhooks: webhooks::Settings,
    ) -> Result<Services> {
        let runtime = Runtime::start(db.clone()).await?;
        let transactions = Arc::new(Transactions::new(&runtime, hub::Hub::new(connections)));
        let presence = Presence::start(&runtime, &transactions);
        let games = Games::start(&runtime, &transactions, presence.clone());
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
            has_messages,
        };

        bots::start(&core.runtime, core.games.clone());
        tidy::start(&core);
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
        let indexer = search::start_indexing(&core, search.clone(), importer.clone());
        let sessions = Arc::new(Sessions::start(&core));
        let accounts = Accounts::start(&core, sessions.clone());
        let tournaments = Tournaments::start(&core, reports.clone());
        let streams = Arc::new(Streams::new(
            &core,
            presence.clone(),
            sessions.clone(),
            reports,
        ));
        Ok(Services {
            renamer: Renamer::start(&core, accounts.clone(), tournaments.clone(), indexer),
            accounts,
            profiles: Arc::new(Profiles {
                db: db.clone(),
                clock: core.runtime.clock.clone(),
                presence,
            }),
            lobby: Lobby::start(&core),
            messages: Arc::new(Messages::new(&core)),
            tournaments,
            webhooks: Webhooks::start(&core, streams.clone(), webhooks, connections),
            streams,
            archive: Arc::new(Archive::new(db.through(Readers::Searches), search.clone())),
            reviews: Reviews::start(&core, analyser.clone(), search.clone()),
            sessions,
            imports,
            search,
            importer,
            analyser,
            runtime: core.runtime,
            games: core.games,
        })
    }

    /// Stops the clocks and the searches, answers every wait and ends every stream. Other requests still work.
    pub fn wind_down(&self) {
        self.runtime.clock.pause();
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

async fn unclosed_account(from: impl Source, typed: &str) -> Result<Account> {
    let account = named(from, typed).await?;
    if account.is_closed {
        return Err(Invalid::Options(format!("The account {} is closed.", account.name)).into());
    }
    Ok(account)
}

/// One that can play: it is neither closed nor suspended.
async fn open_account(from: impl Source, typed: &str) -> Result<AccountName> {
    let Account {
        name, is_suspended, ..
    } = unclosed_account(from, typed).await?;
    if is_suspended {
        return Err(Invalid::Options(format!("The account {name} is suspended.")).into());
    }
    Ok(name)
}
