//! The sorts of job, and which one a game calls for.

use std::sync::Arc;

use super::{Result, ServiceError};
use crate::domain::account::AccountName;
use crate::domain::game::{Game, GameId, GameStatus, Level, OfferKind};
use crate::domain::rules::Side;
use crate::runtime::{Failure, Runtime, Sort};
use crate::store::jobs::Job;
use crate::store::{Db, tournaments};

/// A bot's move, or its answer to an offer, against a person.
pub const BOT_TURN: Sort = Sort {
    name: "bot_turn",
    lease_ms: 3000,
    budget: 8000,
};
/// Two bots playing each other. Their own budget keeps them from crowding out people.
pub const BOT_GAME: Sort = Sort {
    name: "bot_game",
    lease_ms: 3000,
    budget: 2000,
};
/// Aborts a game that nobody has joined.
pub const EXPIRY: Sort = Sort {
    name: "expiry",
    lease_ms: 3000,
    budget: 64,
};
pub const CHALLENGE_EXPIRY: Sort = Sort {
    name: "challenge_expiry",
    lease_ms: 3000,
    budget: 16,
};
/// Ends the games of an account that was closed.
pub const CLOSING: Sort = Sort {
    name: "closing",
    lease_ms: 3000,
    budget: 2,
};
/// Starts a tournament, or its next round or games, or ends it.
pub const TOURNAMENT: Sort = Sort {
    name: tournaments::JOB,
    lease_ms: 3000,
    budget: 16,
};
pub const REVIEW: Sort = Sort {
    name: "review",
    lease_ms: 5000,
    budget: 1,
};

/// What a job is about.
pub trait Subject: Sized + Send {
    fn read(text: &str) -> Option<Self>;
}

impl Subject for GameId {
    fn read(text: &str) -> Option<GameId> {
        GameId::parse(text)
    }
}

impl Subject for AccountName {
    fn read(text: &str) -> Option<AccountName> {
        AccountName::parse(text)
    }
}

/// Has `work` called on `part` for each job of a sort.
pub fn register<Part, About, Done>(
    runtime: &Runtime,
    sort: Sort,
    part: &Arc<Part>,
    work: fn(Arc<Part>, About) -> Done,
) where
    Part: Send + Sync + 'static,
    About: Subject + 'static,
    Done: Future<Output = Result<()>> + Send + 'static,
{
    let part = part.clone();
    runtime
        .scheduler
        .register(&runtime.supervisor, sort, move |subject| {
            let part = part.clone();
            async move {
                let subject = About::read(&subject);
                let subject =
                    subject.ok_or_else(|| Failure::Broken("the id is malformed".into()))?;
                match work(part, subject).await {
                    Ok(()) | Err(ServiceError::NoSuchGame) => Ok(()),
                    Err(ServiceError::Unavailable(_)) => Err(Failure::Passing),
                    Err(error) => Err(Failure::Broken(error.to_string())),
                }
            }
        });
}

/// What must be done about `game` if nobody touches it. A bot acts on the server that woke it.
pub fn called_for(db: &Db, id: GameId, game: &Game) -> Option<Job> {
    if game.state().status() == GameStatus::Waiting {
        return Some(Job::new(EXPIRY.name, id.as_str(), game.deadline()?));
    }
    BotTurn::of(game)?;
    let sort = if is_between_bots(game) {
        BOT_GAME
    } else {
        BOT_TURN
    };
    Some(Job::new(sort.name, id.as_str(), game.state().updated_at).held_by(db))
}

/// The most jobs of this sort that new games may bring about, on all servers together.
pub fn most_of(job: &Job) -> Option<usize> {
    let sort = [BOT_TURN, BOT_GAME]
        .into_iter()
        .find(|sort| sort.name == job.sort);
    sort.map(|sort| sort.budget)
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
