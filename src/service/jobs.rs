//! The kinds of job, and which one a game calls for.

use std::sync::Arc;

use super::{Result, ServiceError};
use crate::domain::account::AccountName;
use crate::domain::game::{
    ChallengeId, Game, GameId, GameStatus, Level, Moment, OfferKind, TournamentId,
};
use crate::domain::rules::Side;
use crate::runtime::{Failure, JobKind, Runtime};
use crate::store::Db;
use crate::store::jobs::StoredJob;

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
                StoredJob::new($name, self.0.as_str(), at)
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
    /// Starts a tournament, or its next round or games, or ends it.
    AdvanceTournament(TournamentId): "tournament", lease_ms: 3000, budget: 16;
    ReviewGame(GameId): "review", lease_ms: 5000, budget: 1;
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

/// The most jobs of this kind that new games may bring about, on all servers together.
pub fn most_of(job: &StoredJob) -> Option<usize> {
    let kinds = [PlayBotTurn::KIND, PlayBotGame::KIND];
    Some(kinds.iter().find(|kind| kind.name == job.sort)?.budget)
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
