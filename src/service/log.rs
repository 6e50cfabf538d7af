//! Runs the change log: numbers its pending entries, has each follower apply them, and then wakes the streams.
//!
//! A stream reads only what the followers have applied, so a finished game is sent with its ratings.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::fresh::FreshReads;
use super::hub::{Hub, Topic, Update};
use super::{Result, ServiceError, Transactions};
use crate::runtime::Runtime;
use crate::store::Db;
use crate::store::log::{self, Entry, LogFilter, Numbered, Step};

/// For entries that no notice announces: a lost one, or those of a server which died.
const POLL_EVERY: Duration = Duration::from_millis(250);
/// Each pass is a commit of its own, so a busy server lets entries gather, and longer if nobody watches.
const REST: Duration = Duration::from_millis(10);
const REST_UNWATCHED: Duration = Duration::from_millis(100);
const LONGEST_CATCH_UP: Duration = Duration::from_millis(500);
const LONGEST_WAIT_FOR_PASS: Duration = Duration::from_secs(30);
const PAGE: u32 = 512;
const IN_MEMORY: usize = 2048;
const KEPT_MS: i64 = 7 * 24 * 60 * 60 * 1000;
const TRIM_EVERY: Duration = Duration::from_secs(60);

/// Keeps stored data in step with the log. Each entry is applied once, and in order, across all servers.
pub trait Follower: Send + Sync {
    /// Of its row in `cursors`.
    fn name(&self) -> &'static str;

    fn wants(&self, entry: &Entry) -> bool;

    /// Applies the entries that it wants, in a transaction that also takes `step`. False if it lost a race.
    fn apply<'a>(&'a self, entries: &'a [Numbered], step: Step) -> BoxFuture<'a, Result<bool>>;
}

/// The entries that were applied last, with no gaps.
struct Recent {
    last: i64,
    rows: VecDeque<Numbered>,
}

pub struct ChangeLog {
    db: Arc<Db>,
    transactions: Arc<Transactions>,
    followers: Vec<Box<dyn Follower>>,
    recent: Mutex<Recent>,
    /// Passes are counted from 1. A caller that needs fresh data waits for one that began after it asked.
    passes_begun: AtomicU64,
    last_whole_pass: watch::Sender<u64>,
    hurry: Notify,
    /// Whether nothing is left to apply, which a crowd may ask at once.
    is_idle: FreshReads<(), bool>,
}

impl ChangeLog {
    pub(super) async fn start(
        runtime: &Runtime,
        transactions: &Arc<Transactions>,
        followers: Vec<Box<dyn Follower>>,
    ) -> Result<Arc<ChangeLog>> {
        let log = Arc::new(ChangeLog {
            db: runtime.db.clone(),
            transactions: transactions.clone(),
            followers,
            recent: Mutex::new(Recent {
                last: 0,
                rows: VecDeque::new(),
            }),
            passes_begun: AtomicU64::new(0),
            last_whole_pass: watch::Sender::new(0),
            hurry: Notify::new(),
            is_idle: FreshReads::new(),
        });
        log.rewind().await?;
        runtime.supervisor.spawn("change log", &log, ChangeLog::run);
        Ok(log)
    }

    /// The number up to which every follower has applied the log.
    pub fn head(&self) -> i64 {
        self.recent.lock().last
    }

    /// Waits until all that has been committed so far is applied, or for half a second.
    pub async fn caught_up(&self) {
        let wait = async {
            let look = async { Ok(log::ends_at(&self.db, self.head()).await?) };
            if let Ok(false) = self.is_idle.get((), look).await {
                self.whole_pass().await;
            }
        };
        let _ = timeout(LONGEST_CATCH_UP, wait).await;
    }

    /// The same for work that must not go on before, and can wait longer.
    pub async fn applied(&self) -> Result<()> {
        let waited = timeout(LONGEST_WAIT_FOR_PASS, self.whole_pass()).await;
        waited.map_err(|_| ServiceError::busy("the change log"))
    }

    async fn whole_pass(&self) {
        let begun = self.passes_begun.load(Ordering::SeqCst);
        self.hurry.notify_one();
        let mut passes = self.last_whole_pass.subscribe();
        let _ = passes.wait_for(|&pass| pass > begun).await;
    }

    /// A page of the applied entries after number `after`: at least those that pass `filter`.
    /// Also gives the number up to which the page is complete.
    pub async fn page(&self, after: i64, filter: LogFilter) -> Result<(Vec<Numbered>, i64)> {
        let (head, in_memory) = {
            let Recent { last, rows } = &*self.recent.lock();
            let skipped = usize::try_from(after - (last - rows.len() as i64));
            let page =
                |skipped| Vec::from_iter(rows.iter().skip(skipped).take(PAGE as usize).cloned());
            (*last, skipped.ok().map(page))
        };
        let mut rows = match in_memory {
            Some(rows) => rows,
            None => log::after(&self.db, after, filter, PAGE).await?,
        };
        rows.retain(|row| row.number <= head);
        let until = rows
            .get(PAGE as usize - 1)
            .map_or(head.max(after), |last| last.number);
        Ok((rows, until))
    }

    fn hub(&self) -> &Hub {
        &self.transactions.cache.hub
    }

    async fn run(self: Arc<Self>) {
        let mut trim_at = Instant::now();
        loop {
            let pass = self.passes_begun.fetch_add(1, Ordering::SeqCst) + 1;
            let mut has_more = vec![self.number_pending().await, self.apply_page().await];
            if has_more.iter().all(|more| matches!(more, Ok(false))) {
                self.last_whole_pass.send_replace(pass);
            }
            if Instant::now() >= trim_at {
                has_more.push(self.trim().await);
                if !matches!(has_more.last(), Some(Ok(true))) {
                    trim_at = Instant::now() + TRIM_EVERY;
                }
            }
            for failure in &has_more {
                if let Err(error @ ServiceError::Internal(_)) = failure {
                    tracing::error!(%error, "the change log could not be applied");
                    sleep(Duration::from_secs(5)).await;
                }
            }
            if !has_more.iter().any(|more| matches!(more, Ok(true))) {
                self.rest().await;
            }
        }
    }

    async fn rest(&self) {
        let usual = async {
            let is_watched = self
                .hub()
                .watches_any(|topic| !matches!(topic, Topic::Game(_)));
            sleep(if is_watched { REST } else { REST_UNWATCHED }).await;
            let _ = timeout(POLL_EVERY, self.transactions.has_entries.notified()).await;
        };
        tokio::select! {
            () = usual => {}
            () = self.hurry.notified() => {}
        }
    }

    /// Tells whether more may be pending.
    async fn number_pending(&self) -> Result<bool> {
        let pending = log::pending(&self.db, PAGE).await?;
        if pending.is_empty() {
            return Ok(false);
        }
        let (is_full, mut tx) = (
            pending.len() == PAGE as usize,
            self.transactions.begin().await?,
        );
        if log::number(&mut tx, pending).await? {
            tx.commit().await?;
            return Ok(is_full);
        }
        drop(tx);
        sleep(REST).await;
        Ok(true)
    }

    /// Tells whether there may be more to apply.
    async fn apply_page(&self) -> Result<bool> {
        let (head, last) = (self.head(), log::span(&*self.db).await?.last);
        if last == head {
            return Ok(false);
        }
        if last < head {
            tracing::warn!("the database has gone back to an earlier state, so streams are closed");
            self.rewind().await?;
            self.hub().reset();
            return Ok(true);
        }
        let rows = log::after(&self.db, head, LogFilter::All, PAGE).await?;
        let until = rows.last().map_or(head, |row| row.number);
        // A cursor also moves once a page, so that it never has far to catch up.
        let is_new_page = head / i64::from(PAGE) != until / i64::from(PAGE);
        for follower in &self.followers {
            let mut entries = rows.iter().filter_map(|row| row.entry.as_ref());
            if is_new_page || entries.any(|entry| follower.wants(entry)) {
                self.follow(follower.as_ref(), until, &rows).await?;
            }
        }
        self.publish(rows);
        Ok(until < last)
    }

    /// Brings a follower from its stored cursor up to number `until`. It reads the log only if `at_hand` does not follow the cursor.
    async fn follow(
        &self,
        follower: &dyn Follower,
        until: i64,
        at_hand: &[Numbered],
    ) -> Result<()> {
        loop {
            let from = log::cursor(&self.db, follower.name()).await?;
            if from >= until {
                return Ok(());
            }
            let rows = match at_hand.first() {
                Some(first) if first.number == from + 1 => Cow::Borrowed(at_hand),
                _ => log::after(&self.db, from, LogFilter::All, PAGE)
                    .await?
                    .into(),
            };
            let Some(last) = rows.last() else {
                return Ok(());
            };
            let step = Step {
                follower: follower.name(),
                from,
                to: last.number,
            };
            if !follower.apply(&rows, step).await? {
                sleep(REST).await;
            }
        }
    }

    fn publish(&self, rows: Vec<Numbered>) {
        let mut recent = self.recent.lock();
        for row in rows {
            let number = row.number;
            for topic in row.entry.iter().flat_map(topics) {
                self.hub().publish(Update::Log { topic, number });
            }
            let has_new_names = row.entry == Some(Entry::NamesChanged);
            if has_new_names {
                // Each account's stream then checks whose its token is.
                for topic in self
                    .hub()
                    .topics(|topic| matches!(topic, Topic::Revocations(_)))
                {
                    self.hub().publish(Update::Log { topic, number });
                }
            }
            // Old entries may have been removed, which leaves a gap.
            if has_new_names || number != recent.last + 1 {
                recent.rows.clear();
            }
            if recent.rows.len() == IN_MEMORY {
                recent.rows.pop_front();
            }
            recent.rows.push_back(row);
            recent.last = number;
        }
    }

    /// Starts again from the follower that is furthest behind.
    async fn rewind(&self) -> Result<()> {
        let mut last = log::span(&*self.db).await?.last;
        for follower in &self.followers {
            last = last.min(log::cursor(&self.db, follower.name()).await?);
        }
        *self.recent.lock() = Recent {
            last,
            rows: VecDeque::new(),
        };
        Ok(())
    }

    /// Removes a page of old entries. Tells whether there may be more.
    async fn trim(&self) -> Result<bool> {
        for follower in &self.followers {
            self.follow(follower.as_ref(), self.head(), &[]).await?;
        }
        let limit = self.transactions.clock.now().plus_ms(-KEPT_MS);
        let Some(until) = log::outdated(&self.db, limit, PAGE).await? else {
            return Ok(false);
        };
        let mut tx = self.transactions.begin().await?;
        log::remove_until(&mut tx, until).await?;
        tx.commit().await?;
        Ok(true)
    }
}

/// Who hears of an entry.
pub fn topics(entry: &Entry) -> Vec<Topic> {
    let mut topics = Vec::from_iter(entry.accounts().into_iter().flatten().map(Topic::Account));
    topics.extend(entry.tournament().map(Topic::Tournament));
    let is_public = match *entry {
        Entry::GameCreated { game, rematch_of } => {
            topics.extend(rematch_of.map(Topic::RematchOf));
            game.is_listed
        }
        Entry::GameStarted { game, .. }
        | Entry::GameFinished { game, .. }
        | Entry::GameCorrected { game, .. } => game.is_listed,
        Entry::Challenge { id, is_public, .. } => {
            topics.push(Topic::Challenge(id));
            is_public
        }
        Entry::TournamentChanged { is_listed, .. } => is_listed,
        Entry::Message { game, .. } | Entry::MessagesChanged(game) => {
            topics.push(Topic::Messages(game));
            false
        }
        Entry::ResultChanged(_) => return Vec::new(),
        Entry::TokensRevoked(account) => return vec![Topic::Revocations(account)],
        Entry::WebhookChanged(id) => return vec![Topic::Webhook(id)],
        Entry::ReviewsEnded(ref ids) => {
            topics.extend(ids.iter().copied().map(Topic::Review));
            topics.push(Topic::Reviews);
            false
        }
        Entry::RematchOffered { .. }
        | Entry::RematchCalledOff { .. }
        | Entry::TournamentNotice { .. }
        | Entry::GameAbandoned(_)
        | Entry::NamesChanged
        | Entry::GamesChanged(_) => false,
    };
    topics.extend(is_public.then_some(Topic::Public));
    topics
}
