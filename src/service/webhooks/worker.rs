//! Follows one account for one webhook, and delivers its events one at a time.
//!
//! It reads the change log and watches the account's games, as a stream does. Unlike a stream, it
//! goes through every version of a game, so that a receiver which was away misses no turn.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::time::{interval, sleep};

use super::deliveries::Deliveries;
use super::sender::Message;
use crate::domain::game::{GameId, Moment};
use crate::domain::rules::Side;
use crate::domain::webhook::{GameCursor, Webhook, has_turns};
use crate::service::hub::{Topic, Watch};
use crate::service::news::{Item, is_turn, unless_lost};
use crate::service::{ServiceError, StoredGame};
use crate::store::hash64;
use crate::store::log::Entry;
use crate::store::webhooks::Checkpoint;

/// The change log is kept from the oldest stored cursor on, so an idle webhook moves its own too.
const SAVE_IDLE_EVERY: Duration = Duration::from_secs(3600);

/// Why a worker has stopped.
pub enum Stop {
    /// The webhook, its owner or its job has changed, and must be read again.
    Outdated,
    Failed(ServiceError),
}

impl From<ServiceError> for Stop {
    fn from(error: ServiceError) -> Stop {
        Stop::Failed(error)
    }
}

type Result<T = ()> = std::result::Result<T, Stop>;

/// An event that is to be delivered. Its body is made for each attempt, so that a retry cannot send
/// a name or a message that has been erased meanwhile.
enum Due {
    Entry(i64, Moment, Entry),
    Turn(Arc<StoredGame>),
}

impl Due {
    /// None if the event is not wanted, or its subject is gone.
    async fn message(&self, deliveries: &Deliveries, webhook: &Webhook) -> Result<Option<Message>> {
        let Deliveries {
            games,
            streams,
            render,
            ..
        } = deliveries;
        // Numbers and versions come round again after a backup is restored, so the time is part of the id.
        let (subject, at, rendered) = match self {
            Due::Entry(number, at, entry) => {
                let shared = streams.item(*number, entry).await?;
                let rendered = shared.map(|shared| render(&shared.item));
                (number.to_string(), *at, rendered)
            }
            Due::Turn(then) => {
                let (id, version) = (then.id, then.version());
                let mut fresh = Some(then.clone());
                if webhook.progress.failures > 0 {
                    let read = async { games.as_of(games.load(id).await?, version).await };
                    fresh = unless_lost(read.await.map(Some))?;
                }
                let rendered = fresh.map(|fresh| render(&Item::YourTurn(fresh)));
                let at = then.game.state().updated_at;
                (format!("{id} {version}"), at, rendered)
            }
        };
        let id = webhook.id;
        let hash = hash64(&[&subject, &at.0.to_string()]);
        Ok(rendered.and_then(|(kind, body)| {
            let id = format!("msg_{id}{hash:016x}");
            webhook
                .types
                .contains(&kind)
                .then_some(Message { id, kind, body })
        }))
    }
}

/// Gives a game once it has a version that is yet to be dealt with. It gives none if the watch has ended.
type GameWait = BoxFuture<'static, (GameId, Watch, Option<Arc<StoredGame>>)>;

pub struct Worker<'a> {
    deliveries: &'a Deliveries,
    webhook: Webhook,
    waits: FuturesUnordered<GameWait>,
}

impl Worker<'_> {
    pub async fn run(deliveries: &Deliveries, webhook: Webhook) -> Stop {
        let mut worker = Worker {
            deliveries,
            webhook,
            waits: FuturesUnordered::new(),
        };
        let Err(stop) = worker.follow_account().await;
        stop
    }

    async fn follow_account(&mut self) -> Result<Infallible> {
        let Deliveries { games, log, .. } = self.deliveries;
        let topic = Topic::Account(self.webhook.owner.account);
        let (mut entries, began_at) = (games.hub().watch(topic), log.head());
        for id in Vec::from_iter(self.webhook.progress.games.keys().copied()) {
            self.follow_game(id).await?;
        }
        while self.webhook.progress.log < began_at.min(log.head()) {
            self.read_page().await?;
        }
        let mut saves = interval(SAVE_IDLE_EVERY);
        loop {
            tokio::select! {
                latest = entries.after(self.webhook.progress.log) => {
                    latest.ok_or(Stop::Outdated)?;
                    self.read_page().await?;
                }
                Some((id, watch, latest)) = self.waits.next() => match latest {
                    Some(latest) => self.send_turns_and_wait(watch, latest).await?,
                    // The game has been deleted or edited.
                    None => self.follow_game(id).await?,
                },
                _ = saves.tick() => {
                    self.read_page().await?;
                    self.save();
                }
            }
        }
    }

    async fn read_page(&mut self) -> Result {
        let (account, after) = (self.webhook.owner.account, self.webhook.progress.log);
        let (entries, until) = self.deliveries.streams.entries_for(account, after).await?;
        // During a renaming, the page may lack entries that already have the new name.
        self.check_owner().await?;
        for (number, at, entry) in entries {
            if let Entry::GameFinished { game, .. } = &entry {
                if let Some(latest) = self.load_followed(game.id).await? {
                    self.send_turns(latest).await?;
                }
                self.webhook.progress.games.remove(&game.id);
            }
            self.deliver(Due::Entry(number, at, entry.clone())).await?;
            let started = self.note_start(&entry);
            self.webhook.progress.log = number;
            self.save();
            if let Some(id) = started {
                self.follow_game(id).await?;
            }
        }
        self.webhook.progress.log = until;
        Ok(())
    }

    /// Gives the game that the entry starts, if its turns are wanted.
    fn note_start(&mut self, entry: &Entry) -> Option<GameId> {
        let Entry::GameStarted { game, players } = entry else {
            return None;
        };
        if !has_turns(&self.webhook.types) {
            return None;
        }
        let account = Some(self.webhook.owner.account);
        let side = (Side::BOTH.into_iter()).find(|&side| players[side] == account)?;
        let next = game.version;
        let cursors = &mut self.webhook.progress.games;
        cursors.insert(game.id, GameCursor { side, next });
        Some(game.id)
    }

    async fn follow_game(&mut self, id: GameId) -> Result {
        let hub = self.deliveries.games.hub();
        if hub.is_closed() {
            return Err(ServiceError::stopping().into());
        }
        let watch = hub.watch(Topic::Game(id));
        if let Some(latest) = self.load_followed(id).await? {
            self.send_turns_and_wait(watch, latest).await?;
        }
        Ok(())
    }

    /// A game that has been deleted or is damaged is followed no further.
    async fn load_followed(&mut self, id: GameId) -> Result<Option<Arc<StoredGame>>> {
        let cursors = &mut self.webhook.progress.games;
        if !cursors.contains_key(&id) {
            return Ok(None);
        }
        let loaded = unless_lost(self.deliveries.games.load(id).await.map(Some))?;
        // An import can take the id of a deleted game.
        let loaded = loaded.filter(|stored| !stored.game.is_imported());
        if loaded.is_none() {
            cursors.remove(&id);
        }
        Ok(loaded)
    }

    async fn send_turns_and_wait(&mut self, mut watch: Watch, latest: Arc<StoredGame>) -> Result {
        let (id, seen, is_over) = (latest.id, latest.version(), latest.is_over());
        self.send_turns(latest).await?;
        if !is_over && self.webhook.progress.games.contains_key(&id) {
            self.waits.push(Box::pin(async move {
                let newer = watch.until_game(move |newer| newer.version() > seen).await;
                (id, watch, newer)
            }));
        }
        Ok(())
    }

    /// Up to the version of `latest`.
    async fn send_turns(&mut self, mut latest: Arc<StoredGame>) -> Result {
        let (id, last, mut before) = (latest.id, latest.version(), None);
        while let Some(&GameCursor { side, next }) = self.webhook.progress.games.get(&id)
            && next <= last
        {
            let games = &self.deliveries.games;
            let then = games.step_to(latest.clone(), before.take(), next).await;
            let Some(then) = unless_lost(then.map(Some))? else {
                self.webhook.progress.games.remove(&id);
                break;
            };
            let is_due = is_turn(&then, side);
            if is_due {
                self.deliver(Due::Turn(then.clone())).await?;
            }
            let cursor = GameCursor {
                side,
                next: next + 1,
            };
            self.webhook.progress.games.insert(id, cursor);
            if is_due {
                self.save();
                // A delivery can take hours, in which a player may be renamed or erased.
                if next < last {
                    latest = self.load_followed(id).await?.unwrap_or(latest);
                }
            }
            before = Some(then);
        }
        Ok(())
    }

    /// Returns once the event has been delivered, or needs no delivery. The caller then moves its cursor, and saves.
    async fn deliver(&mut self, due: Due) -> Result {
        let Deliveries { games, sender, .. } = self.deliveries;
        loop {
            if let Some(at) = self.webhook.progress.retry_at {
                let pause_ms = at.ms_since(games.clock.now()).max(0);
                sleep(Duration::from_millis(pause_ms.unsigned_abs())).await;
            }
            let Some(message) = due.message(self.deliveries, &self.webhook).await? else {
                self.webhook.progress.retry_at = None;
                return Ok(());
            };
            self.check_owner().await?;
            if self.webhook.owner.is_suspended {
                self.webhook.progress.retry_at = None;
                return Ok(());
            }
            let attempt = sender.send(&self.webhook, message).await?;
            let progress = &mut self.webhook.progress;
            progress.record(attempt, games.clock.now());
            if progress.failures == 0 {
                return Ok(());
            }
            self.save();
            if self.webhook.progress.disabled_reason.is_some() {
                return Err(Stop::Outdated);
            }
        }
    }

    async fn check_owner(&mut self) -> Result {
        let owner = self.deliveries.owner_if_current(&self.webhook).await?;
        self.webhook.owner = owner.ok_or(Stop::Outdated)?;
        Ok(())
    }

    fn save(&self) {
        self.deliveries.checkpoints.save_soon(Checkpoint {
            id: self.webhook.id,
            revision: self.webhook.revision,
            progress: self.webhook.progress.clone(),
        });
    }
}
