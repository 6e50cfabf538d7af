//! Loads games, through a cache that no answer trusts without a look at the stored version.

use std::sync::Arc;

use quick_cache::Weighter;

use super::{Result, Service, ServiceError};
use crate::domain::game::{Event, GameId};
use crate::store::StoredGame;

const CACHE_BYTES: u64 = 32 << 20;
/// Work on more moves than this would hold up the other requests on its thread.
const MOVES_ON_REQUEST_THREAD: usize = 500;

/// Runs `work`, which goes through about `moves` moves, where it holds nobody up.
pub async fn off_thread<T: Send + 'static>(
    moves: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if moves <= MOVES_ON_REQUEST_THREAD {
        return Ok(work());
    }
    Ok(tokio::task::spawn_blocking(work).await?)
}

#[derive(Clone)]
struct Cached {
    game: Arc<StoredGame>,
    /// Another server has said that it changed the game.
    outdated: bool,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<GameId, Cached> for ByBytes {
    fn weight(&self, _: &GameId, cached: &Cached) -> u64 {
        let game = &cached.game.game;
        (2048
            + 2 * game.header().tags.bytes()
            + 64 * game.setup().opening.len()
            + 256 * game.version() as usize) as u64
    }
}

/// Unfinished games, in bounded memory.
pub struct Cache(quick_cache::sync::Cache<GameId, Cached, ByBytes>);

impl Default for Cache {
    fn default() -> Cache {
        Cache(quick_cache::sync::Cache::with_weighter(
            4096,
            CACHE_BYTES,
            ByBytes,
        ))
    }
}

impl Cache {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A copy that is probably current: good for trying a write, which the version lock then checks.
    pub fn likely(&self, id: GameId) -> Option<Arc<StoredGame>> {
        self.0
            .get(&id)
            .filter(|cached| !cached.outdated)
            .map(|cached| cached.game)
    }

    pub fn mark_outdated(&self, id: GameId) {
        if let Some(cached) = self.0.peek(&id) {
            let _ = self.0.replace(
                id,
                Cached {
                    outdated: true,
                    ..cached
                },
                true,
            );
        }
    }

    pub fn evict(&self, id: GameId) {
        self.0.remove(&id);
    }
}

impl Service {
    /// The game as it stands, with whatever time has done to it stored first.
    pub async fn game(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let mut stored = self.load_game(id).await?;
        while let (_, Some(event)) = self.overdue(&stored.game).await? {
            stored = self.append_or_reload(&stored, event).await?;
        }
        Ok(stored)
    }

    /// The game's latest stored version.
    pub(super) async fn load_game(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let loaded = match self.cache.0.get(&id) {
            Some(cached) => self.caught_up(cached.game).await,
            None => self.replayed(id, u32::MAX).await,
        };
        match &loaded {
            Ok(stored) => self.publish(stored),
            Err(ServiceError::NoSuchGame) => self.forget(id),
            Err(_) => {}
        }
        loaded
    }

    /// The game after `event`, or else after the change that beat it.
    pub(super) async fn append_or_reload(
        &self,
        before: &StoredGame,
        event: Event,
    ) -> Result<Arc<StoredGame>> {
        if let Some(after) = self.append(before, event, None).await? {
            return Ok(after);
        }
        let stored = self.load_game(before.id).await?;
        if stored.version() == before.version() {
            return Err(ServiceError::busy("other changes to this game"));
        }
        Ok(stored)
    }

    /// `latest` as it was at an earlier `version`.
    pub(super) async fn as_of(
        &self,
        latest: Arc<StoredGame>,
        version: u32,
    ) -> Result<Arc<StoredGame>> {
        if latest.version() == version {
            Ok(latest)
        } else {
            self.replayed(latest.id, version).await
        }
    }

    async fn replayed(&self, id: GameId, version: u32) -> Result<Arc<StoredGame>> {
        let rows = self.store.game(id).await?.ok_or(ServiceError::NoSuchGame)?;
        Ok(Arc::new(
            off_thread(rows.size(), move || rows.replay(version)).await??,
        ))
    }

    async fn caught_up(&self, mut stored: Arc<StoredGame>) -> Result<Arc<StoredGame>> {
        let version = self.store.version(stored.key).await?;
        let Some(version) = version.filter(|&version| version >= stored.version()) else {
            // It was deleted, and perhaps imported again; or the database was put back to a backup.
            self.forget(stored.id);
            return self.replayed(stored.id, u32::MAX).await;
        };
        if version > stored.version() {
            let events = self
                .store
                .events(stored.key, stored.version(), version)
                .await?;
            for event in events.ok_or(ServiceError::NoSuchGame)? {
                Arc::make_mut(&mut stored).apply(event)?;
            }
        }
        Ok(stored)
    }

    /// Makes a stored version known to this server's cache and watchers.
    pub(super) fn publish(&self, stored: &Arc<StoredGame>) {
        if stored.game.state().outcome.is_some() {
            self.cache.evict(stored.id);
        } else {
            self.cache.0.insert(
                stored.id,
                Cached {
                    game: stored.clone(),
                    outdated: false,
                },
            );
        }
        self.hub.publish(stored);
    }

    pub(super) fn forget(&self, id: GameId) {
        self.cache.evict(id);
        self.hub.publish_deletion(id);
    }
}
