//! The one way to wait for a change: what can be watched, and long polls and streams on top of that.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use tokio::time::{Instant, sleep, timeout_at};

use super::{Result, ServiceError, StoredGame};
use crate::domain::account::AccountName;
use crate::domain::game::{ChallengeId, GameId, TournamentId, WebhookId};
use crate::runtime::{self, Versioned};

pub type Hub = runtime::Hub<Update>;
pub type Watch = runtime::Watch<Update>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topic {
    /// Every version of a game. The other topics are parts of the change log.
    Game(GameId),
    RematchOf(GameId),
    Messages(GameId),
    Challenge(ChallengeId),
    Tournament(TournamentId),
    Account(AccountName),
    Revocations(AccountName),
    /// The end of one game's review, and of any.
    Review(GameId),
    Reviews,
    Webhook(WebhookId),
    Public,
}

/// The latest on a topic.
#[derive(Clone)]
pub enum Update {
    Game(Arc<StoredGame>),
    Log { topic: Topic, number: i64 },
}

impl Update {
    pub fn game(self) -> Option<Arc<StoredGame>> {
        match self {
            Update::Game(stored) => Some(stored),
            Update::Log { .. } => None,
        }
    }
}

impl Versioned for Update {
    type Topic = Topic;

    fn topic(&self) -> Topic {
        match self {
            Update::Game(stored) => Topic::Game(stored.id),
            Update::Log { topic, .. } => *topic,
        }
    }

    fn version(&self) -> i64 {
        match self {
            Update::Game(stored) => stored.version().into(),
            Update::Log { number, .. } => *number,
        }
    }
}

tokio::task_local! {
    static CUT_SHORT: Shared<BoxFuture<'static, ()>>;
}

/// Does `work`, whose long polls stop waiting once `end` has returned. Only a poll that waits starts `end`.
pub async fn cut_waits_short<T>(
    end: impl Future<Output = ()> + Send + 'static,
    work: impl Future<Output = T>,
) -> T {
    CUT_SHORT.scope(end.boxed().shared(), work).await
}

async fn cut_short() {
    match CUT_SHORT.try_with(Shared::clone) {
        Ok(end) => end.await,
        Err(_) => pending().await,
    }
}

impl Watch {
    /// The watched game once it passes `test`; none if it is deleted or the server stops first.
    pub async fn until_game(
        &mut self,
        test: impl Fn(&StoredGame) -> bool,
    ) -> Option<Arc<StoredGame>> {
        let passes = |update: &Update| matches!(update, Update::Game(stored) if test(stored));
        self.until(passes).await?.game()
    }

    /// What `look` gives once that `is_ready`, or else after `longest`. It looks again at each update.
    /// The last look gets no update, because the hub may be behind the database.
    pub async fn long_poll<T>(
        &mut self,
        longest: Duration,
        look: impl AsyncFn(Option<Update>) -> Result<T>,
        is_ready: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let (deadline, mut latest) = (Instant::now() + longest, self.latest());
        loop {
            let seen = latest.as_ref().map_or(-1, Update::version);
            let found = look(latest).await?;
            if is_ready(&found) {
                return Ok(found);
            }
            latest = tokio::select! {
                newer = timeout_at(deadline, self.after(seen)) => newer.ok().flatten(),
                () = cut_short() => None,
            };
            if latest.is_none() {
                return look(None).await;
            }
        }
    }
}

/// What a stream has to send next.
pub enum Next<T> {
    Item(T),
    /// Nothing has happened for a while.
    Quiet,
    /// The token that opened the stream is no longer valid.
    Revoked,
    /// There is no more, or the server is stopping or cannot go on.
    End,
}

/// Reads a game's events or the change log for a stream, in order and with no gap or repeat.
pub trait Reader {
    type Item;

    /// Does one piece of work, which may give nothing to send. If it fails, it can be tried again.
    async fn step(&mut self, quiet_at: Instant) -> Result<Option<Next<Self::Item>>>;

    async fn next(&mut self, quiet_for: Duration) -> Next<Self::Item> {
        let quiet_at = Instant::now() + quiet_for;
        loop {
            match self.step(quiet_at).await {
                Ok(Some(next)) => return next,
                Ok(None) => {}
                // The stream outlasts an outage, and picks up where it was.
                Err(ServiceError::Unavailable(_)) => {
                    sleep(Duration::from_secs(1)).await;
                    return Next::Quiet;
                }
                Err(error) => {
                    tracing::error!(%error, "a stream failed");
                    return Next::End;
                }
            }
        }
    }
}
