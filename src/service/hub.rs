//! Tells whoever watches a game about its latest version.
//!
//! Each game has one slot, not a queue for each watcher, so a slow watcher holds up nobody and
//! costs nothing more. It reads what it missed from the store.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Result, ServiceError};
use crate::domain::game::GameId;
use crate::store::StoredGame;

const MAX_WATCHERS: usize = 50_000;

#[derive(Clone, Default)]
struct News {
    latest: Option<Arc<StoredGame>>,
    /// The game was deleted, or the server is stopping.
    over: bool,
}

#[derive(Default)]
struct Slots {
    by_game: HashMap<GameId, watch::Sender<News>>,
    watchers: usize,
    closed: bool,
}

#[derive(Clone, Default)]
pub struct Hub(Arc<Mutex<Slots>>);

impl Hub {
    /// Watch first and load afterwards, so that nothing can fall between the two.
    pub fn watch(&self, id: GameId) -> Result<Watch> {
        let mut slots = self.0.lock();
        if slots.watchers >= MAX_WATCHERS {
            return Err(ServiceError::busy("other streams and waits"));
        }
        slots.watchers += 1;
        let first = News {
            latest: None,
            over: slots.closed,
        };
        let news = slots
            .by_game
            .entry(id)
            .or_insert_with(|| watch::Sender::new(first))
            .subscribe();
        Ok(Watch {
            hub: self.clone(),
            id,
            news: Some(news),
        })
    }

    pub fn publish(&self, stored: &Arc<StoredGame>) {
        if let Some(slot) = self.slot(stored.id) {
            slot.send_if_modified(|news| {
                let is_newer = news
                    .latest
                    .as_ref()
                    .is_none_or(|latest| latest.version() < stored.version());
                news.latest = if is_newer {
                    Some(stored.clone())
                } else {
                    news.latest.take()
                };
                is_newer
            });
        }
    }

    pub fn publish_deletion(&self, id: GameId) {
        self.slot(id)
            .iter()
            .for_each(|slot| slot.send_modify(|news| news.over = true));
    }

    pub fn close(&self) {
        let mut slots = self.0.lock();
        slots.closed = true;
        slots
            .by_game
            .values()
            .for_each(|slot| slot.send_modify(|news| news.over = true));
    }

    pub fn is_watched(&self, id: GameId) -> bool {
        self.0.lock().by_game.contains_key(&id)
    }

    /// The latest known version of every watched game.
    pub fn watched(&self) -> Vec<Arc<StoredGame>> {
        self.0
            .lock()
            .by_game
            .values()
            .filter_map(|slot| slot.borrow().latest.clone())
            .collect()
    }

    pub fn watchers(&self) -> usize {
        self.0.lock().watchers
    }

    fn slot(&self, id: GameId) -> Option<watch::Sender<News>> {
        self.0.lock().by_game.get(&id).cloned()
    }
}

pub struct Watch {
    hub: Hub,
    id: GameId,
    /// None only while the watch is being dropped.
    news: Option<watch::Receiver<News>>,
}

impl Watch {
    /// The latest version once it passes `test`; none if the game is deleted or the server stops first.
    pub async fn until(&mut self, test: impl Fn(&StoredGame) -> bool) -> Option<Arc<StoredGame>> {
        let passes = |news: &News| news.latest.as_deref().is_some_and(&test);
        let news = self
            .news
            .as_mut()?
            .wait_for(|news| news.over || passes(news))
            .await
            .ok()?;
        news.latest.clone().filter(|_| !news.over)
    }

    pub fn latest(&self) -> Option<Arc<StoredGame>> {
        self.news.as_ref()?.borrow().latest.clone()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut slots = self.hub.0.lock();
        self.news = None;
        slots.watchers -= 1;
        if slots
            .by_game
            .get(&self.id)
            .is_some_and(|slot| slot.receiver_count() == 0)
        {
            slots.by_game.remove(&self.id);
        }
    }
}
