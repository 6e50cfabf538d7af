//! The database's time, which all servers judge by, and the outages in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::RwLock;

use super::{Result, Service};
use crate::domain::game::{Event, Game, Moment, Outage};
use crate::store::{Beat, OUTAGE_AFTER_MS, system_time};

/// No outage can have ended within this long after one of our own beats.
pub const FRESH_FOR_MS: i64 = OUTAGE_AFTER_MS - 500;

#[derive(Default)]
pub struct Timekeeper {
    /// From this machine's time to the database's.
    offset_ms: AtomicI64,
    last_beat_ms: AtomicI64,
    outages: RwLock<Vec<Outage>>,
}

impl Timekeeper {
    fn now(&self) -> Moment {
        system_time().plus_ms(self.offset_ms.load(Ordering::Relaxed))
    }

    fn last_beat(&self) -> Moment {
        Moment(self.last_beat_ms.load(Ordering::Acquire))
    }

    fn outages_known_until(&self) -> Moment {
        self.outages
            .read()
            .last()
            .map_or(Moment(0), |outage| outage.until)
    }

    fn learn(
        &self,
        Beat {
            at,
            local: (before, after),
            new_outages,
        }: Beat,
    ) {
        // The offset moves only as far as this reading demands, so a slow round trip does not jolt it.
        let (least, most) = (at.ms_since(after.max(before)), at.ms_since(before));
        self.offset_ms.store(
            self.offset_ms.load(Ordering::Relaxed).clamp(least, most),
            Ordering::Relaxed,
        );
        for outage in &new_outages {
            tracing::debug!(from = %outage.from, until = %outage.until, "outage on record");
        }
        self.outages.write().extend(new_outages);
        self.last_beat_ms.store(at.0, Ordering::Release);
    }
}

impl Service {
    pub fn now(&self) -> Moment {
        self.time.now()
    }

    /// Makes sure that this server has advanced the heartbeat at or after `since`.
    pub(super) async fn beat(&self, since: Moment) -> Result<()> {
        if self.time.last_beat() >= since {
            return Ok(());
        }
        let time = Arc::clone(&self.time);
        self.write(|mut writer| async move {
            // Whoever held the writer before may have done it.
            if time.last_beat() < since {
                time.learn(writer.beat(time.outages_known_until()).await?);
            }
            Ok(())
        })
        .await
    }

    /// The moment at which to judge `game`, and what time alone has done to it by then.
    ///
    /// A flag falls only once the database has been reached after the deadline, so an outage that
    /// is still going on can never cost a game.
    pub(super) async fn overdue(&self, game: &Game) -> Result<(Moment, Option<Event>)> {
        let now = self.now().max(game.state().updated_at);
        if let Some(deadline) = game.deadline().filter(|&deadline| deadline <= now) {
            self.beat(deadline).await?;
        }
        Ok((now, game.overdue(now, &self.time.outages.read())))
    }

    /// Makes sure that every outage is known before a move's time is charged to its player.
    pub(super) async fn learn_outages(&self, game: &Game) -> Result<()> {
        match game.state().clock.as_ref().and_then(|clock| clock.deadline) {
            Some(_) => self.beat(self.now().plus_ms(-FRESH_FOR_MS)).await,
            None => Ok(()),
        }
    }
}
