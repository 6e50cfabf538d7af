//! The latest version of each game that this server has seen. It may be stale, so it is checked against the store
//! before any answer.

use std::sync::Arc;

use quick_cache::{OptionsBuilder, Weighter};

use super::StoredGame;
use crate::domain::game::GameId;
use crate::service::hub::{Hub, Topic, Update};
use crate::service::is_long;

const CACHE_BYTES: u64 = 32 << 20;
const EXPECTED_GAMES: usize = 4096;
const BYTES_PER_GAME: usize = 2048;
const BYTES_PER_OPENING_MOVE: usize = 64;
const BYTES_PER_EVENT: usize = 256;

#[derive(Clone)]
pub struct Cached {
    pub game: Arc<StoredGame>,
    /// Another server may have changed the game.
    pub outdated: bool,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<GameId, Cached> for ByBytes {
    fn weight(&self, _: &GameId, cached: &Cached) -> u64 {
        let game = &cached.game.game;
        (BYTES_PER_GAME
            + 2 * game.header().tags.bytes()
            + BYTES_PER_OPENING_MOVE * game.setup().opening.len()
            + BYTES_PER_EVENT * game.version() as usize) as u64
    }
}

/// Unfinished games and long ones in bounded memory, and the games that someone watches.
pub struct Cache {
    games: quick_cache::sync::Cache<GameId, Cached, ByBytes>,
    pub hub: Hub,
}

impl Cache {
    pub fn new(hub: Hub) -> Cache {
        // One shard, because a game must fit in its shard and the longest take megabytes.
        let mut options = OptionsBuilder::new();
        let options = options.shards(1).estimated_items_capacity(EXPECTED_GAMES);
        let options = options
            .weight_capacity(CACHE_BYTES)
            .build()
            .expect("the options are fixed");
        Cache {
            games: quick_cache::sync::Cache::with_options(
                options,
                ByBytes,
                <_>::default(),
                <_>::default(),
            ),
            hub,
        }
    }

    pub fn len(&self) -> usize {
        self.games.len()
    }

    pub fn get(&self, id: GameId) -> Option<Cached> {
        let watched = || {
            let game = self.hub.latest(Topic::Game(id))?.game()?;
            Some(Cached {
                game,
                outdated: true,
            })
        };
        self.games.get(&id).or_else(watched)
    }

    pub fn mark_outdated(&self, id: GameId) {
        if let Some(Cached { game, .. }) = self.games.peek(&id) {
            let _ = self.games.replace(
                id,
                Cached {
                    game,
                    outdated: true,
                },
                true,
            );
        }
    }

    /// Makes a stored version known here and to its watchers.
    pub fn publish(&self, stored: &Arc<StoredGame>) {
        if stored.is_over() && !is_long(stored.size()) {
            self.evict(stored.id);
        } else {
            let game = stored.clone();
            self.games.insert(
                stored.id,
                Cached {
                    game,
                    outdated: false,
                },
            );
        }
        self.hub.publish(Update::Game(stored.clone()));
    }

    pub fn publish_deletion(&self, id: GameId) {
        self.evict(id);
        self.hub.publish_deletion(Topic::Game(id));
    }

    fn evict(&self, id: GameId) {
        self.games.remove(&id);
    }
}
