//! Numbers the pending news, and wakes whoever it is for.
//!
//! Games are rated in the transaction that numbers their ending, so each is rated once, and in order.
//! A tournament gets their results in the same one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::domain::account::AccountName;
use crate::domain::game::GameId;
use crate::domain::news::{Happening, News};
use crate::runtime::{Hub, Runtime, Scheduler, Versioned};
use crate::service::{Games, Result, ServiceError, ratings};
use crate::store::outbox::{self, Numbered, Pending};
use crate::store::tournaments::{self, GameResult};
use crate::store::{Db, Lane};

/// For news that no notice announces: a lost one, or that of a server which died.
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// Each pass is a commit of its own, so a busy server lets news gather, and longer if nobody listens.
const REST: Duration = Duration::from_millis(10);
const REST_UNHEARD: Duration = Duration::from_millis(100);
const LONGEST_FLUSH: Duration = Duration::from_millis(500);
pub(super) const PAGE: u32 = 512;
const IN_MEMORY: usize = 2048;
const KEPT_MS: i64 = 7 * 24 * 60 * 60 * 1000;
const TIDY_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Public,
    Account(AccountName),
    Revocations(AccountName),
    /// A challenge, a tournament, or the rematch of a game.
    Subject(GameId),
}

/// The latest number on a topic.
pub(super) struct Latest {
    topic: Topic,
    pub number: i64,
}

impl Versioned for Latest {
    type Topic = Topic;

    fn topic(&self) -> Topic {
        self.topic
    }

    fn version(&self) -> u64 {
        self.number.unsigned_abs()
    }
}

/// The news that this server has read last, with no gaps.
struct Recent {
    last: i64,
    rows: VecDeque<Numbered>,
}

pub struct Outbox {
    db: Arc<Db>,
    games: Arc<Games>,
    scheduler: Arc<Scheduler>,
    pub(super) hub: Hub<Latest>,
    numbering: tokio::sync::Mutex<()>,
    recent: Mutex<Recent>,
}

impl Outbox {
    pub(in crate::service) async fn start(
        runtime: &Runtime,
        games: Arc<Games>,
    ) -> Result<Arc<Outbox>> {
        let last = outbox::span(&*runtime.db).await?.last;
        let outbox = Arc::new(Outbox {
            db: runtime.db.clone(),
            games,
            scheduler: runtime.scheduler.clone(),
            hub: Hub::new(),
            numbering: Default::default(),
            recent: Mutex::new(Recent {
                last,
                rows: VecDeque::new(),
            }),
        });
        runtime
            .supervisor
            .spawn("outbox", &outbox, Outbox::keep_passing_on);
        runtime
            .supervisor
            .spawn("old news", &outbox, Outbox::keep_tidying);
        Ok(outbox)
    }

    pub fn close(&self) {
        self.hub.close();
    }

    pub fn watchers(&self) -> usize {
        self.hub.watchers()
    }

    /// Numbers and rates what has happened so far, if that can be done soon.
    pub async fn flush(&self) {
        let flushed = async { while let Ok(true) = self.number_some().await {} };
        let _ = timeout(LONGEST_FLUSH, flushed).await;
    }

    /// What `look` gives once it `is_ready`, or after `longest`. It looks again at each news of `subject`.
    pub async fn wait_for<T>(
        &self,
        subject: GameId,
        longest: Duration,
        look: impl AsyncFn() -> Result<T>,
        is_ready: impl Fn(&T) -> bool,
    ) -> Result<T> {
        if longest.is_zero() {
            return look().await;
        }
        let (mut watch, deadline) = (
            self.hub.spectate(Topic::Subject(subject))?,
            Instant::now() + longest,
        );
        let mut seen = 0;
        loop {
            let found = look().await?;
            if is_ready(&found) {
                return Ok(found);
            }
            match timeout_at(deadline, watch.until(|latest| latest.number > seen)).await {
                Ok(Some(latest)) => seen = latest.number,
                _ => return look().await,
            }
        }
    }

    /// Up to [`PAGE`] of the rows after number `after`: at least those for `account`, or else all.
    /// Fewer means that there are no more up to number `known`.
    pub(super) async fn after(
        &self,
        after: i64,
        known: i64,
        account: Option<AccountName>,
    ) -> Result<Vec<Numbered>> {
        {
            let Recent { last, rows } = &*self.recent.lock();
            if let Ok(skipped) = usize::try_from(after - (last - rows.len() as i64))
                && *last >= known
            {
                return Ok(rows
                    .iter()
                    .skip(skipped)
                    .take(PAGE as usize)
                    .cloned()
                    .collect());
            }
        }
        Ok(outbox::after(&self.db, after, account, PAGE).await?)
    }

    async fn keep_passing_on(self: Arc<Self>) {
        loop {
            let has_more = [self.number_some().await, self.read_on().await];
            for failure in &has_more {
                if let Err(error @ ServiceError::Internal(_)) = failure {
                    tracing::error!(%error, "news could not be passed on");
                    sleep(Duration::from_secs(5)).await;
                }
            }
            if !has_more.iter().any(|more| matches!(more, Ok(true))) {
                sleep(if self.watchers() > 0 {
                    REST
                } else {
                    REST_UNHEARD
                })
                .await;
                let _ = timeout(LOOK_EVERY, self.games.has_news.notified()).await;
            }
        }
    }

    /// Tells whether more may be pending.
    async fn number_some(&self) -> Result<bool> {
        let _turn = self.numbering.lock().await;
        let pending = outbox::pending(&self.db, PAGE).await?;
        if pending.is_empty() {
            return Ok(false);
        }
        let news = Vec::from_iter(pending.iter().filter_map(Pending::news));
        let rated = Vec::from_iter(news.iter().filter_map(|news| news.result.and(news.subject)));
        let finished = self.games.load_all(rated).await?;
        let mut tx = self.db.begin(Lane::General).await?;
        if outbox::number(&mut tx, &pending).await?
            && let Some(rated) =
                ratings::apply(&mut tx, &news, finished, self.games.clock.now()).await?
        {
            let result = |news: &News| {
                Some(GameResult {
                    game: news.subject?,
                    outcome: news.outcome?,
                })
            };
            let due = tournaments::record(&mut tx, &Vec::from_iter(news.iter().filter_map(result)))
                .await?;
            tx.commit().await?;
            due.iter().for_each(|job| self.scheduler.notify(job));
            rated.iter().for_each(|stored| self.games.publish(stored));
            self.games.has_news.notify_one();
            return Ok(pending.len() == PAGE as usize);
        }
        drop(tx);
        sleep(REST).await;
        Ok(true)
    }

    /// Tells whether there may be more to read.
    async fn read_on(&self) -> Result<bool> {
        let last = outbox::span(&*self.db).await?.last;
        let known = self.recent.lock().last;
        if last == known {
            return Ok(false);
        }
        // Whoever starts to watch from here on reads the database first.
        if last < known || self.watchers() == 0 {
            *self.recent.lock() = Recent {
                last,
                rows: VecDeque::new(),
            };
            if last < known {
                tracing::warn!(
                    "the database has gone back to an earlier state, so streams are closed"
                );
                self.hub.reset();
            }
            return Ok(false);
        }
        let rows = outbox::after(&self.db, known, None, PAGE).await?;
        let mut recent = self.recent.lock();
        for (number, news) in rows {
            for topic in news
                .iter()
                .flat_map(topics)
                .filter(|&topic| self.hub.is_watched(topic))
            {
                self.hub.publish(&Arc::new(Latest { topic, number }));
            }
            if recent.rows.len() == IN_MEMORY {
                recent.rows.pop_front();
            }
            recent.rows.push_back((number, news));
            recent.last = number;
        }
        Ok(known < recent.last && recent.last < last)
    }

    async fn keep_tidying(self: Arc<Self>) {
        loop {
            if !matches!(self.tidy().await, Ok(true)) {
                sleep(TIDY_EVERY).await;
            }
        }
    }

    async fn tidy(&self) -> Result<bool> {
        let limit = self.games.clock.now().plus_ms(-KEPT_MS);
        let Some(until) = outbox::outdated(&self.db, limit, PAGE).await? else {
            return Ok(false);
        };
        let mut tx = self.db.begin(Lane::General).await?;
        outbox::remove_until(&mut tx, until).await?;
        tx.commit().await?;
        Ok(true)
    }
}

fn topics(news: &News) -> impl Iterator<Item = Topic> {
    let of_account = match news.happening {
        Happening::TokensRevoked => Topic::Revocations,
        _ => Topic::Account,
    };
    let accounts = news.accounts.into_iter().flatten().map(of_account);
    let subjects = news
        .subject
        .into_iter()
        .chain(news.follows)
        .chain(news.tournament)
        .map(Topic::Subject);
    accounts
        .chain(subjects)
        .chain(news.is_public.then_some(Topic::Public))
}
