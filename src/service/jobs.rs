//! The kinds of background job, and which job a game needs.

use std::fmt;
use std::sync::Arc;

use super::{Result, ServiceError};
use crate::domain::account::AccountName;
use crate::domain::game::{
    ChallengeId, Game, GameId, GameStatus, Level, Moment, OfferKind, RenamingId, TournamentId,
    WebhookId,
};
use crate::domain::rules::Side;
use crate::runtime::{Failure, JobKind, Runtime};
use crate::store::jobs::{self, StoredJob};
use crate::store::requester::Requester;
use crate::store::{Db, Source, StoreError, hash64};

/// The most games between bots that one owner may have: a whole round of the largest tournament.
const BOT_GAMES_EACH: usize = 250;

/// Stored work that no request waits for. It runs at least once, so it must be safe to repeat.
pub trait Job: Sized + Send + 'static {
    const KIND: JobKind;

    fn read(payload: &str) -> Option<Self>;

    /// As a transaction schedules or cancels it.
    fn due_at(self, at: Moment) -> StoredJob;
}

/// Declares each job with its payload, and then its stored name, its lease and its budget.
macro_rules! jobs {
    ($($(#[$doc:meta])* $job:ident($payload:ty): $name:literal, lease_ms: $lease_ms:literal, budget: $budget:literal;)*) => {$(
        $(#[$doc])*
        pub struct $job(pub $payload);

        impl Job for $job {
            const KIND: JobKind = JobKind { name: $name, lease_ms: $lease_ms, budget: $budget };

            fn read(payload: &str) -> Option<Self> {
                <$payload>::parse(payload).map($job)
            }

            fn due_at(self, at: Moment) -> StoredJob {
                StoredJob::new($name, self.0, at)
            }
        }
    )*};
}

jobs! {
    /// A bot's move, or its answer to an offer, against a person.
    PlayBotTurn(GameId): "bot_turn", lease_ms: 3000, budget: 8000;
    /// Two bots playing each other. Their own budget keeps them from crowding out people.
    PlayBotGame(GameId): "bot_game", lease_ms: 3000, budget: 2000;
    /// Aborts a game that nobody has joined.
    ExpireGame(GameId): "expiry", lease_ms: 3000, budget: 64;
    ExpireChallenge(ChallengeId): "challenge_expiry", lease_ms: 3000, budget: 16;
    /// Ends the games of an account that was closed.
    LeaveGames(AccountName): "closing", lease_ms: 3000, budget: 2;
    /// These two rewrite every row that has an account's old name. Most of their time is spent waiting.
    RenameAccount(RenamingId): "renaming", lease_ms: 3000, budget: 32;
    EraseAccount(RenamingId): "erasure", lease_ms: 3000, budget: 4;
    /// Starts a tournament, or its next round or games, or ends it.
    AdvanceTournament(TournamentId): "tournament", lease_ms: 3000, budget: 128;
    /// The next of one caller's single reviews. Those of several callers share the threads, a slice at a time.
    ReviewSingles(Requester): "review", lease_ms: 5000, budget: 4;
    /// The next review in one caller's batch.
    ReviewBatch(Requester): "review_batch", lease_ms: 5000, budget: 1;
    /// Delivers a webhook's events, for as long as it is switched on. Most of its time is spent waiting.
    DeliverWebhook(WebhookId): "webhook", lease_ms: 3000, budget: 5000;
    /// Works out what insights need of each finished review that lacks it.
    FillInPerformances(Everything): "performances", lease_ms: 5000, budget: 1;
}

/// The subject of a job that there is only one of.
pub struct Everything;

impl Everything {
    fn parse(text: &str) -> Option<Everything> {
        (text == Everything.to_string()).then_some(Everything)
    }
}

impl fmt::Display for Everything {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("all")
    }
}

/// Has `work` called on `part` for each job of its type.
pub fn register<Part, J, Done>(runtime: &Runtime, part: &Arc<Part>, work: fn(Arc<Part>, J) -> Done)
where
    Part: Send + Sync + 'static,
    J: Job,
    Done: Future<Output = Result<()>> + Send + 'static,
{
    let part = part.clone();
    runtime.scheduler.register(J::KIND, move |payload| {
        let part = part.clone();
        async move {
            let job =
                J::read(&payload).ok_or_else(|| Failure::Broken("the id is malformed".into()))?;
            match work(part, job).await {
                Ok(()) | Err(ServiceError::NoSuchGame) => Ok(()),
                Err(ServiceError::Unavailable(_)) => Err(Failure::Transient),
                Err(error) => Err(Failure::Broken(error.to_string())),
            }
        }
    });
}

/// What must be done about `game` if nobody touches it. A bot acts on the server that woke it.
pub fn called_for(db: &Db, id: GameId, game: &Game) -> Option<StoredJob> {
    if game.state().status() == GameStatus::Waiting {
        return Some(ExpireGame(id).due_at(game.deadline()?));
    }
    BotTurn::of(game)?;
    let job = if is_between_bots(game) {
        PlayBotGame(id).due_at(game.state().updated_at)
    } else {
        PlayBotTurn(id).due_at(game.state().updated_at)
    };
    Some(job.held_by(db))
}

/// What the limit on games between bots is counted by. A guest on the server's own machine has no limit, as it has no rate limit.
pub fn owner_key(requester: Requester) -> Option<i64> {
    match requester {
        Requester::Account(account) => Some(hash64(&["account", account.as_str()])),
        Requester::Guest(Some(address)) if !address.is_loopback() => {
            Some(hash64(&["address", &address.to_string()]))
        }
        Requester::Guest(_) | Requester::AdminKey => None,
    }
}

/// Why a game with a bot cannot start now.
#[derive(Clone, Copy)]
pub enum NoRoom {
    OnServer,
    InShare,
}

impl From<NoRoom> for ServiceError {
    fn from(cause: NoRoom) -> ServiceError {
        match cause {
            NoRoom::OnServer => ServiceError::busy("other games of its bots"),
            NoRoom::InShare => ServiceError::LimitReached(format!(
                "One account or address may have {BOT_GAMES_EACH} games between bots in play. Wait for one to finish."
            )),
        }
    }
}

/// How many more jobs of one kind new games may bring about, on all servers together.
pub struct Room {
    on_server: usize,
    in_share: usize,
}

impl Room {
    /// None if this kind of job has no limit. `owner` comes from [`owner_key`].
    pub async fn of(
        from: impl Source,
        sort: &str,
        owner: Option<i64>,
    ) -> Result<Option<Room>, StoreError> {
        let limits = [
            (PlayBotTurn::KIND, usize::MAX),
            (PlayBotGame::KIND, BOT_GAMES_EACH),
        ];
        let Some((kind, share)) = limits.into_iter().find(|(kind, _)| kind.name == sort) else {
            return Ok(None);
        };
        let (all, owned) = jobs::count(from, sort, owner).await?;
        Ok(Some(Room {
            on_server: kind.budget.saturating_sub(all),
            in_share: owner.map_or(usize::MAX, |_| share.saturating_sub(owned)),
        }))
    }

    /// Tells whether there is a place, once `taken` more jobs have come in all and `owned` of them are the owner's.
    pub fn check(&self, taken: usize, owned: usize) -> Result<(), NoRoom> {
        if owned >= self.in_share {
            return Err(NoRoom::InShare);
        }
        if taken >= self.on_server {
            return Err(NoRoom::OnServer);
        }
        Ok(())
    }
}

pub fn is_between_bots(game: &Game) -> bool {
    game.state().seats.0.iter().all(|seat| seat.bot().is_some())
}

/// What a bot has to do.
#[derive(Clone, Copy, Debug)]
pub struct BotTurn {
    pub side: Side,
    pub level: Level,
    /// The offer to answer; otherwise it is the bot's move.
    pub offer: Option<OfferKind>,
}

impl BotTurn {
    pub fn of(game: &Game) -> Option<BotTurn> {
        let state = game.state();
        let for_bot = |side: Side, offer| {
            let level = state.seats[side].bot()?;
            Some(BotTurn { side, level, offer })
        };
        let answer = state
            .offer
            .and_then(|offer| for_bot(offer.by.opponent(), Some(offer.kind)));
        answer.or_else(|| for_bot(state.turn()?, None))
    }
}
