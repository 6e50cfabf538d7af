//! Loads a game: from the cache, checked against the store, or else by replaying its log.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::{Games, StoredGame};
use crate::domain::account::AccountName;
use crate::domain::game::{Change, GameId};
use crate::service::hub::Update;
use crate::service::threads::{GENERAL, REPLAYS, Threads};
use crate::service::{Result, ServiceError, is_long, permit};
use crate::store::games::{self, Filter, GameRows};

impl Games {
    /// The game's latest stored version.
    pub(in crate::service) async fn load(&self, id: GameId) -> Result<Arc<StoredGame>> {
        let loaded = self.latest(id).await;
        if let Err(ServiceError::NoSuchGame) = loaded {
            self.cache().publish_deletion(id);
        }
        loaded
    }

    /// Those of these games that exist and are whole, read together. There are at most 1,000.
    pub(in crate::service) async fn load_all(
        &self,
        ids: Vec<GameId>,
        threads: &'static Threads,
    ) -> Result<HashMap<GameId, StoredGame>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let rows = games::with_ids(&self.db, ids).await?;
        let size = rows.iter().map(GameRows::size).sum();
        let replayed = rows
            .into_iter()
            .filter_map(|rows| StoredGame::replay(rows, u32::MAX).ok());
        threads
            .run_if_long(size, || {
                replayed.map(|stored| (stored.id, stored)).collect()
            })
            .await
    }

    /// An account's unfinished games: the oldest, up to 1,000.
    pub async fn in_play(&self, account: AccountName) -> Result<Vec<StoredGame>> {
        let ids = games::in_play(&self.db, account)
            .await?
            .into_iter()
            .map(|(_, id)| id);
        let mut all = Vec::from_iter(
            self.load_all(ids.take(Filter::MAX_IDS).collect(), &GENERAL)
                .await?
                .into_values(),
        );
        all.sort_by_key(|stored| stored.key);
        Ok(all)
    }

    /// `stored` with its moves' annotations, which can be large and are never cached.
    pub async fn annotated(&self, stored: Arc<StoredGame>) -> Result<Arc<StoredGame>> {
        if stored.annotation_bytes == 0 {
            return Ok(stored);
        }
        self.replayed(
            self.rows(stored.id, true).await?,
            stored.version(),
            &GENERAL,
        )
        .await
    }

    /// `latest` as it was at an earlier `version`.
    pub(in crate::service) async fn as_of(
        &self,
        latest: Arc<StoredGame>,
        version: u32,
    ) -> Result<Arc<StoredGame>> {
        if latest.version() == version {
            return Ok(latest);
        }
        let _turn = self.turn_to_load(latest.size()).await?;
        self.replayed(self.rows(latest.id, false).await?, version, &REPLAYS)
            .await
    }

    /// The same for one who goes through a game version by version. With the version `before`, it reads only one event.
    pub(in crate::service) async fn step_to(
        &self,
        latest: Arc<StoredGame>,
        before: Option<Arc<StoredGame>>,
        version: u32,
    ) -> Result<Arc<StoredGame>> {
        // A renaming changes the setup, which no event carries.
        let is_usable = |before: &Arc<StoredGame>| {
            before.game.state().seats == latest.game.state().seats && version < latest.version()
        };
        let Some(mut stored) = before.filter(is_usable) else {
            return self.as_of(latest, version).await;
        };
        let events = games::events(&self.db, stored.key, stored.version(), version).await?;
        for event in events.ok_or(ServiceError::NoSuchGame)? {
            Arc::make_mut(&mut stored).apply(event)?;
        }
        Ok(stored)
    }

    async fn latest(&self, id: GameId) -> Result<Arc<StoredGame>> {
        if let Some(stored) = self.checked_in_cache(id).await? {
            return Ok(stored);
        }
        let rows = self.rows(id, false).await?;
        let turn = self.turn_to_load(rows.size()).await?;
        // Of a crowd that asks for one long game, the first replays it for all.
        if turn.is_some()
            && let Some(stored) = self.checked_in_cache(id).await?
        {
            return Ok(stored);
        }
        let stored = self.replayed(rows, u32::MAX, &REPLAYS).await?;
        self.cache().publish(&stored);
        Ok(stored)
    }

    /// Only a long game needs one.
    async fn turn_to_load(&self, moves: usize) -> Result<Option<impl Drop>> {
        if !is_long(moves) {
            return Ok(None);
        }
        let turn = permit(
            &self.long_loads,
            Duration::from_secs(30),
            "other long games",
        );
        turn.await.map(Some)
    }

    async fn rows(&self, id: GameId, with_annotations: bool) -> Result<GameRows> {
        let rows = games::with_id(&self.db, id, with_annotations).await?;
        rows.ok_or(ServiceError::NoSuchGame)
    }

    async fn replayed(
        &self,
        rows: GameRows,
        version: u32,
        threads: &'static Threads,
    ) -> Result<Arc<StoredGame>> {
        let rows = games::with_events(&self.db, vec![rows]).await?.pop();
        let rows = rows.ok_or(ServiceError::NoSuchGame)?;
        let replayed = threads.run_if_long(rows.size(), move || StoredGame::replay(rows, version));
        Ok(Arc::new(replayed.await??))
    }

    async fn checked_in_cache(&self, id: GameId) -> Result<Option<Arc<StoredGame>>> {
        let Some(cached) = self.cache().get(id) else {
            return Ok(None);
        };
        let latest = self.caught_up(cached.game.clone()).await?;
        match &latest {
            Some(latest) if cached.outdated || !Arc::ptr_eq(latest, &cached.game) => {
                self.cache().publish(latest)
            }
            Some(_) => self.hub().publish(Update::Game(cached.game)),
            None => self.cache().publish_deletion(id),
        }
        Ok(latest)
    }

    /// None if the stored game does not go on from this one: it was edited, or deleted and perhaps
    /// imported again, or the database was put back to a backup.
    async fn caught_up(&self, mut stored: Arc<StoredGame>) -> Result<Option<Arc<StoredGame>>> {
        let Some(latest) = games::stored_version(&self.db, stored.id, stored.key).await? else {
            return Ok(None);
        };
        if latest.version <= stored.version() {
            return Ok(stored.is_at(&latest).then_some(stored));
        }
        let before_last = stored.version().saturating_sub(1);
        let events = games::events(&self.db, stored.key, before_last, latest.version).await?;
        let mut events = events.ok_or(ServiceError::NoSuchGame)?.into_iter();
        if let Some(last) = &stored.last_event
            && events.next().is_none_or(|same| same.event.at != last.at)
        {
            return Ok(None);
        }
        for event in events {
            // An edit is made in the setup, which must be read again.
            if let Change::Edited { .. } = event.event.change {
                return Ok(None);
            }
            Arc::make_mut(&mut stored).apply(event)?;
        }
        Ok(Some(stored))
    }
}
