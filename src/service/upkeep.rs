//! Work that nobody asks for. It hangs on the database, so any server can take over from another.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::sleep;

use super::commits::due_at;
use super::{Result, Service, ServiceError};
use crate::domain::game::{GameId, Moment};
use crate::store::GameKey;

const BEAT_EVERY: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_millis(40);
const SWEPT_AT_ONCE: u32 = 64;
const RECHECK_EVERY: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A damaged game is put off for this long, so that it cannot hold up the games behind it.
const DAMAGED_PAUSE_MS: i64 = 60_000;

impl Service {
    pub(super) fn start_upkeep(self: &Arc<Self>) {
        tokio::spawn(self.clone().keep_beating());
        tokio::spawn(self.clone().keep_sweeping());
        tokio::spawn(self.clone().keep_listening());
        tokio::spawn(self.clone().keep_rechecking());
    }

    /// The one place that logs an outage, once at each end.
    async fn keep_beating(self: Arc<Self>) {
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

    async fn keep_sweeping(self: Arc<Self>) {
        loop {
            match self.sweep().await {
                Ok(SWEPT_AT_ONCE) => {}
                Ok(_) => sleep(SWEEP_EVERY).await,
                Err(_) => sleep(RETRY_AFTER).await,
            }
        }
    }

    /// Deals with the games that are due, and tells how many there were.
    async fn sweep(self: &Arc<Self>) -> Result<u32> {
        let due = self.store.due_games(self.now(), SWEPT_AT_ONCE).await?;
        let visits = join_all(
            due.iter()
                .map(|&(id, key, version)| self.visit(id, key, version)),
        )
        .await;
        let unchanged = visits
            .into_iter()
            .filter_map(Result::transpose)
            .collect::<Result<Vec<_>>>()?;
        if !unchanged.is_empty() {
            self.write(|mut writer| async move { writer.reschedule(&unchanged).await })
                .await?;
        }
        Ok(due.len() as u32)
    }

    /// Gives the game's next due time, unless an event has set one already.
    async fn visit(
        self: &Arc<Self>,
        id: GameId,
        key: GameKey,
        version: u32,
    ) -> Result<Option<(GameKey, u32, Option<Moment>)>> {
        match self.game(id).await {
            Ok(stored) => {
                self.wake_bot(&stored);
                Ok((stored.version() == version)
                    .then(|| (key, version, due_at(&stored.game, self.now()))))
            }
            Err(ServiceError::NoSuchGame) => Ok(None),
            Err(ServiceError::Internal(error)) => {
                tracing::error!(game = %id, error, "a due game cannot be loaded");
                Ok(Some((
                    key,
                    version,
                    Some(self.now().plus_ms(DAMAGED_PAUSE_MS)),
                )))
            }
            Err(error) => Err(error),
        }
    }

    async fn keep_listening(self: Arc<Self>) {
        loop {
            match self.store.notices().await {
                Ok(None) => return,
                Ok(Some(mut notices)) => {
                    while let Some(ids) = notices.next().await {
                        ids.iter().for_each(|&id| self.cache.mark_outdated(id));
                        self.refresh(
                            ids.into_iter()
                                .filter(|&id| self.hub.is_watched(id))
                                .collect(),
                        )
                        .await;
                    }
                }
                Err(_) => {}
            }
            sleep(RETRY_AFTER).await;
        }
    }

    /// Catches what a lost notice, or a commit whose answer was lost, would leave unheard.
    async fn keep_rechecking(self: Arc<Self>) {
        loop {
            sleep(RECHECK_EVERY).await;
            let watched = self.hub.watched();
            let keys: Vec<GameKey> = watched.iter().map(|stored| stored.key).collect();
            if let Ok(versions) = self.store.versions(&keys).await {
                let behind = watched
                    .iter()
                    .filter(|stored| versions.get(&stored.key) != Some(&stored.version().into()));
                self.refresh(behind.map(|stored| stored.id).collect()).await;
            }
        }
    }

    /// Loading publishes. A game that fails to load is tried again at the next recheck.
    async fn refresh(&self, ids: Vec<GameId>) {
        stream::iter(ids)
            .for_each_concurrent(4, |id| async move { drop(self.load_game(id).await) })
            .await;
    }
}
