//! The database's time, which all servers use, and the outages in it.
//!
//! A move is judged as of its arrival, however long it then waits. So before a game is lost on time, every server's
//! heartbeat must show that it holds no move from before the deadline.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::domain::game::{Moment, Outage, Outages};
use crate::store::heartbeat::{
    self, Beat, GRACE_MS, LONGEST_STALL_MS, OUTAGE_AFTER_MS, ServerStatus, system_time,
};
use crate::store::{Db, StoreError};

const BEAT_EVERY: Duration = Duration::from_secs(1);
const LEAST_BETWEEN_BEATS: Duration = Duration::from_millis(10);
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// No outage can have ended within this long after one of our own beats.
const FRESH_FOR_MS: i64 = OUTAGE_AFTER_MS - 500;
const LONGEST_WAIT_FOR_BEAT: Duration = Duration::from_secs(3);
/// A server that is held up for this long has stalled, and every clock gets the time back.
const STALL_MS: i64 = 500;
const TICK_EVERY: Duration = Duration::from_millis(100);
/// A caller who is told to retry needs the second of `Retry-After`, and a round trip.
const TIME_TO_RETRY_MS: i64 = 1500;

pub struct Clock {
    db: Arc<Db>,
    /// From this machine's time to the database's.
    offset_ms: AtomicI64,
    outages: RwLock<Outages>,
    local: Mutex<Local>,
    beats: watch::Sender<BeatState>,
    beat_wanted: Notify,
}

/// What this server has to report.
struct Local {
    /// When each move that it holds arrived, in order.
    holds: BTreeMap<u64, Moment>,
    holds_so_far: u64,
    /// Not yet on record, or not all of it.
    stall: Option<Outage>,
    last_tick: Instant,
}

/// What the heartbeat has brought so far.
#[derive(Default)]
struct BeatState {
    last_beat: Option<Moment>,
    settled: Option<Moment>,
    failure: Option<StoreError>,
    /// By the last two that worked.
    took_ms: [i64; 2],
}

impl Clock {
    pub(super) fn new(db: Arc<Db>) -> Clock {
        Clock {
            db,
            offset_ms: AtomicI64::default(),
            outages: RwLock::default(),
            local: Mutex::new(Local {
                holds: BTreeMap::new(),
                holds_so_far: 0,
                stall: None,
                last_tick: Instant::now(),
            }),
            beats: watch::Sender::default(),
            beat_wanted: Notify::new(),
        }
    }

    pub fn now(&self) -> Moment {
        system_time().plus_ms(self.offset_ms.load(Ordering::Relaxed))
    }

    /// Those known so far.
    pub fn outages(&self) -> RwLockReadGuard<'_, Outages> {
        self.outages.read()
    }

    /// When a turn that begins now starts to cost time, which is later during an outage or its grace.
    pub fn resume_at(&self) -> Moment {
        self.outages().resume_at(self.now())
    }

    /// For a server that has begun to turn its clients away, but whose heartbeat goes on for a moment.
    pub fn pause(&self) {
        let from = self.now();
        let until = from.plus_ms(GRACE_MS);
        self.add_stall(Outage { from, until });
    }

    /// Marks a move's arrival. No flag that is due later falls for as long as the hold lives.
    pub fn hold(&self) -> Hold<'_> {
        self.notice_pause();
        let mut local = self.local.lock();
        local.holds_so_far += 1;
        let (number, arrived) = (local.holds_so_far, self.now());
        local.holds.insert(number, arrived);
        Hold {
            clock: self,
            number,
            arrived,
        }
    }

    /// Counts the time since `from` as an outage, if it is long enough to be one.
    pub fn note_stall(&self, from: Moment) {
        let until = self.now();
        // A database that is always slow must not stop the clocks for good.
        let usual_ms = || self.beats.borrow().took_ms.into_iter().min().unwrap_or(0);
        if until.ms_since(from) >= STALL_MS && until.ms_since(from) >= STALL_MS + usual_ms() {
            self.add_stall(Outage { from, until });
        }
    }

    fn add_stall(&self, mut stall: Outage) {
        let mut local = self.local.lock();
        if let Some(earlier) = local.stall {
            stall.from = stall.from.min(earlier.from);
            stall.until = stall.until.max(earlier.until);
        }
        // If every server was out for longer, the gap in the heartbeats shows it.
        stall.from = stall.from.max(stall.until.plus_ms(-LONGEST_STALL_MS));
        local.stall = Some(stall);
        self.outages.write().add(stall);
        self.beat_wanted.notify_one();
    }

    /// A request that came while the process was stopped seems to arrive only afterwards.
    fn notice_pause(&self) {
        let paused_ms = self.local.lock().last_tick.elapsed().as_millis() as i64;
        self.note_stall(self.now().plus_ms(-paused_ms));
    }

    /// Makes sure that every long outage up to now is known.
    pub async fn learn_outages(&self) -> Result<(), StoreError> {
        let since = Some(self.now().plus_ms(-FRESH_FOR_MS));
        let fresh = self.beat_until(|beats| beats.last_beat >= since);
        (timeout(LONGEST_WAIT_FOR_BEAT, fresh).await).map_err(|_| StoreError::TOO_BUSY)?
    }

    /// Waits until no server holds a move from before `moment`, and every outage before it is known.
    /// A silent server is waited for, but for no more than [`LONGEST_STALL_MS`].
    pub async fn settle(&self, moment: Moment) -> Result<(), StoreError> {
        self.beat_until(|beats| beats.settled >= Some(moment)).await
    }

    async fn beat_until(&self, is_done: impl Fn(&BeatState) -> bool) -> Result<(), StoreError> {
        let mut beats = self.beats.subscribe();
        while !is_done(&beats.borrow_and_update()) {
            self.beat_wanted.notify_one();
            let _ = beats.changed().await;
            if let Some(failure) = &beats.borrow().failure {
                return Err(failure.clone());
            }
        }
        Ok(())
    }

    pub(super) async fn beat(&self) -> Result<(), StoreError> {
        self.notice_pause();
        let (began, status) = (Instant::now(), self.status());
        let beat = heartbeat::beat(&self.db, status).await;
        if let Ok(beat) = &beat {
            self.learn(beat, status);
        }
        // Moves cannot have been stored or read meanwhile either.
        let took_ms = began.elapsed().as_millis() as i64;
        self.note_stall(self.now().plus_ms(-took_ms));
        self.beats.send_modify(|beats| {
            beats.failure = beat.as_ref().err().cloned();
            if let Ok(beat) = &beat {
                beats.last_beat = Some(beat.at);
                beats.settled = Some(beat.settled);
                beats.took_ms = [took_ms, beats.took_ms[0]];
            }
        });
        beat.map(drop)
    }

    fn status(&self) -> ServerStatus {
        let (last_beat, local) = (self.beats.borrow().last_beat, self.local.lock());
        // Before its first beat a server does not know the time, and holds nothing.
        let now = last_beat.map_or(Moment(i64::MAX), |_| self.now());
        ServerStatus {
            clear_until: local.holds.values().next().copied().unwrap_or(now),
            stall: local.stall.filter(|_| last_beat.is_some()),
            last_beat,
        }
    }

    fn learn(&self, beat: &Beat, status: ServerStatus) {
        // The offset moves only as far as this reading demands, so a slow round trip does not jolt it.
        let (before, after) = beat.local;
        let (least, most) = (
            beat.at.ms_since(after.max(before)),
            beat.at.ms_since(before),
        );
        let offset_ms = self.offset_ms.load(Ordering::Relaxed).clamp(least, most);
        self.offset_ms.store(offset_ms, Ordering::Relaxed);
        let is_stored = |stall: &mut Outage| Some(*stall) == status.stall && stall.until <= beat.at;
        self.local.lock().stall.take_if(is_stored);
        let mut outages = self.outages.write();
        for &outage in &beat.outages {
            outages.add(outage);
        }
    }

    /// The one place that logs an outage, once at each end.
    pub(super) async fn heartbeat_loop(self: Arc<Self>) {
        let mut failing_since = None;
        loop {
            if failing_since.is_some() {
                sleep(RETRY_AFTER).await;
            } else {
                sleep(LEAST_BETWEEN_BEATS).await;
                let _ = timeout(BEAT_EVERY, self.beat_wanted.notified()).await;
            }
            let began = self.now();
            match (self.beat().await, failing_since) {
                (Err(error), None) => {
                    tracing::error!(%error, "cannot write to the database");
                    // It may have begun at any time since the last beat.
                    failing_since = Some(self.beats.borrow().last_beat.unwrap_or(began));
                }
                (Err(_), Some(since)) => self.note_stall(since),
                (Ok(()), Some(_)) => {
                    tracing::info!("the database takes writes again");
                    failing_since = None;
                }
                (Ok(()), None) => {}
            }
        }
    }

    pub(super) async fn tick_loop(self: Arc<Self>) {
        loop {
            self.notice_pause();
            self.local.lock().last_tick = Instant::now();
            sleep(TICK_EVERY).await;
        }
    }
}

/// A move that has reached this server and is not yet stored or refused.
pub struct Hold<'a> {
    clock: &'a Clock,
    number: u64,
    pub arrived: Moment,
}

impl Hold<'_> {
    /// The move must be sent again, and no clock may run until it can have been.
    pub fn turn_away(self) {
        self.clock.add_stall(Outage {
            from: self.arrived,
            until: self.clock.now().plus_ms(TIME_TO_RETRY_MS),
        });
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.clock.local.lock().holds.remove(&self.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::testing;

    #[tokio::test]
    async fn time_is_settled_only_up_to_the_oldest_held_move() {
        for (db, _home) in testing::databases().await {
            let clock = Clock::new(db);
            clock.beat().await.unwrap();
            let hold = clock.hold();
            let arrived = Some(hold.arrived);
            while clock.beats.borrow().last_beat <= arrived {
                clock.beat().await.unwrap();
            }
            assert!(clock.beats.borrow().settled <= arrived);
            drop(hold);
            let clock = Arc::new(clock);
            tokio::spawn(clock.clone().tick_loop());
            tokio::spawn(clock.clone().heartbeat_loop());
            clock.settle(clock.now()).await.unwrap();
        }
    }
}
