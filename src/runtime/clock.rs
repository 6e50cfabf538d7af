//! The database's time, which all servers judge by, and the outages in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::domain::game::{Moment, Outage};
use crate::store::heartbeat::{self, Beat, OUTAGE_AFTER_MS, system_time};
use crate::store::{Db, StoreError};

const BEAT_EVERY: Duration = Duration::from_secs(1);
/// No outage can have ended within this long after one of our own beats.
const FRESH_FOR_MS: i64 = OUTAGE_AFTER_MS - 500;
const LONGEST_WAIT_FOR_BEAT: Duration = Duration::from_secs(3);

pub struct Clock {
    db: Arc<Db>,
    /// From this machine's time to the database's.
    offset_ms: AtomicI64,
    last_beat_ms: AtomicI64,
    outages: RwLock<Vec<Outage>>,
    /// Lets one beat serve all who wait for one.
    beating: Mutex<()>,
}

impl Clock {
    pub(super) fn new(db: Arc<Db>) -> Clock {
        Clock {
            db,
            offset_ms: AtomicI64::default(),
            last_beat_ms: AtomicI64::default(),
            outages: RwLock::default(),
            beating: Mutex::default(),
        }
    }

    pub fn now(&self) -> Moment {
        system_time().plus_ms(self.offset_ms.load(Ordering::Relaxed))
    }

    /// Those known so far, oldest first.
    pub fn outages(&self) -> RwLockReadGuard<'_, Vec<Outage>> {
        self.outages.read()
    }

    /// Makes sure that every outage up to now is known.
    pub async fn learn_outages(&self) -> Result<(), StoreError> {
        self.beat(self.now().plus_ms(-FRESH_FOR_MS)).await
    }

    /// Makes sure that this server has advanced the heartbeat at or after `since`.
    pub async fn beat(&self, since: Moment) -> Result<(), StoreError> {
        let is_done = || self.last_beat_ms.load(Ordering::Acquire) >= since.0;
        if is_done() {
            return Ok(());
        }
        let beating = timeout(LONGEST_WAIT_FOR_BEAT, self.beating.lock()).await;
        let _beating = beating.map_err(|_| StoreError::TOO_BUSY)?;
        if !is_done() {
            let known_until = self.outages().last().map_or(Moment(0), |last| last.until);
            self.learn(heartbeat::beat(&self.db, known_until).await?);
        }
        Ok(())
    }

    fn learn(&self, beat: Beat) {
        // The offset moves only as far as this reading demands, so a slow round trip does not jolt it.
        let (before, after) = beat.local;
        let (least, most) = (
            beat.at.ms_since(after.max(before)),
            beat.at.ms_since(before),
        );
        let offset_ms = self.offset_ms.load(Ordering::Relaxed).clamp(least, most);
        self.offset_ms.store(offset_ms, Ordering::Relaxed);
        for outage in &beat.new_outages {
            tracing::debug!(from = %outage.from, until = %outage.until, "outage on record");
        }
        self.outages.write().extend(beat.new_outages);
        self.last_beat_ms.store(beat.at.0, Ordering::Release);
    }

    /// The one place that logs an outage, once at each end.
    pub(super) async fn keep_beating(self: Arc<Self>) {
        let mut was_reachable = true;
        loop {
            sleep(BEAT_EVERY).await;
            // Unconditionally: if this machine's clock was set back, only a beat puts it right.
            let beat = self.beat(Moment(i64::MAX)).await;
            match (&beat, was_reachable) {
                (Err(error), true) => tracing::error!(%error, "cannot write to the database"),
                (Ok(()), false) => tracing::info!("the database takes writes again"),
                _ => {}
            }
            was_reachable = beat.is_ok();
        }
    }
}
