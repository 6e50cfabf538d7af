//! A tournament's games in play. Each is watched once, however many viewers the tournament has.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::{Item, SharedItem};
use crate::domain::game::GameId;
use crate::service::hub::{Topic, Watch};
use crate::service::{Games, ServiceError, StoredGame};

/// A crowd's viewers let changes gather, so that all together they are woken about this often.
const WAKES_PER_MS: usize = 2;
const WATCH_AGAIN_AFTER: Duration = Duration::from_millis(100);

/// What the viewers of one tournament share. Dropping it ends its tasks.
#[derive(Default)]
pub struct Boards {
    state: Arc<State>,
    tasks: Mutex<JoinSet<()>>,
}

#[derive(Default)]
struct State {
    latest: watch::Sender<Latest>,
    followed: Mutex<HashSet<GameId>>,
    /// A round's games are loaded one by one, which leaves the database's connections to the players.
    loading: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Latest {
    changes: u64,
    /// Each board as it stands, by the number of its last change.
    boards: BTreeMap<u64, Arc<SharedItem>>,
}

/// One viewer's place. It begins with every board, and then gives those that change.
pub struct Viewer {
    boards: Arc<Boards>,
    latest: watch::Receiver<Latest>,
    seen: u64,
}

impl Viewer {
    pub fn new(boards: Arc<Boards>) -> Viewer {
        Viewer {
            latest: boards.state.latest.subscribe(),
            boards,
            seen: 0,
        }
    }

    /// Adds the game for all viewers, unless one of them has done so.
    pub fn follow(&self, games: &Arc<Games>, id: GameId) {
        let Boards { state, tasks } = &*self.boards;
        if state.followed.lock().insert(id) {
            let mut tasks = tasks.lock();
            while tasks.try_join_next().is_some() {}
            tasks.spawn(state.clone().follow(games.clone(), id));
        }
    }

    pub async fn next(&mut self) -> Arc<SharedItem> {
        loop {
            if let Some(board) = self.unseen() {
                return board;
            }
            // It cannot fail, since `boards` holds the sender.
            let _ = self.latest.changed().await;
            let viewers = self.boards.state.latest.receiver_count();
            if let pause_ms @ 1.. = viewers / WAKES_PER_MS {
                sleep(Duration::from_millis(pause_ms as u64)).await;
            }
        }
    }

    fn unseen(&mut self) -> Option<Arc<SharedItem>> {
        let latest = self.latest.borrow_and_update();
        let (&change, board) = latest.boards.range(self.seen + 1..).next()?;
        self.seen = change;
        Some(board.clone())
    }
}

impl State {
    /// Keeps the game's board up to date until it ends.
    async fn follow(self: Arc<Self>, games: Arc<Games>, id: GameId) {
        let (mut seen, mut change) = (None, 0);
        'game: while let Some(mut watch) = self.watch(&games, id).await {
            while let Some(stored) = watch
                .until_game(|stored: &StoredGame| Some(stored.version()) > seen)
                .await
            {
                if stored.is_over() {
                    break 'game;
                }
                seen = Some(stored.version());
                self.latest.send_modify(|latest| {
                    latest.boards.remove(&change);
                    latest.changes += 1;
                    change = latest.changes;
                    latest.boards.insert(change, Item::Changed(stored).shared());
                });
            }
            // A watch also ends when a player is renamed. The pause is for a server that is stopping.
            sleep(WATCH_AGAIN_AFTER).await;
        }
        self.latest
            .send_modify(|latest| drop(latest.boards.remove(&change)));
        self.followed.lock().remove(&id);
    }

    /// None if the game is gone.
    async fn watch(&self, games: &Games, id: GameId) -> Option<Watch> {
        let watch = games.hub().watch(Topic::Game(id));
        let _turn = self.loading.lock().await;
        loop {
            match games.get(id).await {
                Err(ServiceError::Unavailable(_)) => sleep(Duration::from_secs(1)).await,
                loaded => return loaded.ok().map(|_| watch),
            }
        }
    }
}
