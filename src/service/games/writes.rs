//! How a transaction appends events, creates games and deletes them. Each change takes with it the job
//! that the game now calls for, and its entries for the change log.
//!
//! A turn begins when the write that starts it has the database, however long it waited for that.

use std::collections::HashMap;
use std::sync::Arc;

use super::StoredGame;
use crate::domain::game::{Change, Damaged, Game, GameId};
use crate::runtime::Batch;
use crate::service::jobs::{called_for, most_of};
use crate::service::{ServiceError, Transaction, Transactions};
use crate::store::games::{self, Append, Deleted, NewGame, StoredEvent};
use crate::store::jobs::{self, StoredJob};
use crate::store::log::Entry;
use crate::store::{self, StoreError};

/// None where the write lost.
type Written = Vec<Option<Arc<StoredGame>>>;

/// An event with its rows, made ahead of time so that the writer has little left to do.
pub struct NewEvent {
    pub before: Arc<StoredGame>,
    event: StoredEvent,
    pub after: Arc<StoredGame>,
    rows: Append,
}

impl NewEvent {
    pub fn new(before: &Arc<StoredGame>, event: StoredEvent) -> Result<NewEvent, Damaged> {
        NewEvent::with_setup(before, StoredGame::clone(before), event)
    }

    /// `after` is `before`, with any edit that the event stands for already made in its setup.
    pub fn with_setup(
        before: &Arc<StoredGame>,
        mut after: StoredGame,
        event: StoredEvent,
    ) -> Result<NewEvent, Damaged> {
        after.apply(event.clone())?;
        Ok(NewEvent {
            rows: Append::new(before.id, before.key, &event, [&before.game, &after.game]),
            before: before.clone(),
            after: Arc::new(after),
            event,
        })
    }

    /// The same with its wait on record, if the next player would feel that.
    fn held(&self, shared: &Transactions) -> Option<NewEvent> {
        if !self.event.event.change.starts_turn() {
            return None;
        }
        let held_ms = self.after.game.noticeable_delay(shared.clock.now())?;
        let mut held = self.event.clone();
        held.event.held_ms = held_ms;
        NewEvent::new(&self.before, held).ok()
    }
}

/// A new game with its rows.
pub struct Creation {
    rows: NewGame,
    game: Game,
}

impl Creation {
    pub fn new(id: GameId, game: Game) -> Creation {
        let rows = NewGame::created(id, game.setup(), game.state());
        Creation { rows, game }
    }

    /// The same created now, if the first player would feel its wait.
    fn held(&self, shared: &Transactions) -> Option<Creation> {
        let now = shared.clock.now();
        self.game.noticeable_delay(now)?;
        Some(Creation::new(self.rows.id, self.game.created_at(now)))
    }
}

impl Transaction<'_> {
    /// An event loses if its game has left the version before, or its row is locked.
    pub async fn append(&mut self, events: &[&NewEvent]) -> Result<Written, StoreError> {
        let held = Vec::from_iter(events.iter().map(|new| new.held(self.shared)));
        let events = events.iter().zip(&held);
        let events = Vec::from_iter(events.map(|(&new, held)| held.as_ref().unwrap_or(new)));
        let rows = Vec::from_iter(events.iter().map(|new| &new.rows));
        let mut written = Vec::new();
        for (new, has_won) in events.iter().zip(games::append(self, &rows).await?) {
            written.push(has_won.then(|| new.after.clone()));
            if has_won {
                self.note_event(new);
            }
        }
        Ok(written)
    }

    /// Tells whether every event won. If not, the transaction must be dropped.
    pub async fn append_all(&mut self, events: &[NewEvent]) -> Result<bool, StoreError> {
        let written = self.append(&Vec::from_iter(events)).await?;
        Ok(written.iter().all(Option::is_some))
    }

    fn note_event(
        &mut self,
        NewEvent {
            before,
            event,
            after,
            rows,
        }: &NewEvent,
    ) {
        let change = &event.event.change;
        if let Some(job) = called_for(&self.shared.db, before.id, &before.game) {
            self.cancel(job);
        }
        if let Some(job) = called_for(&self.shared.db, after.id, &after.game) {
            self.schedule(job);
        }
        let entries = Entry::of_game(
            after.id,
            Some((before.game.state().status(), change)),
            &after.game,
        );
        self.log(after.game.state().updated_at, entries);
        if rows.changes_search {
            self.changes.searched.push((after.key, after.version()));
        }
        match change {
            Change::Edited { .. } => self.changes.edited.push(after.id),
            _ => self.changes.games.push(after.clone()),
        }
    }

    /// No other server can create a game from here until the commit, so call it last.
    pub async fn create(
        &mut self,
        new: Vec<(GameId, Game)>,
    ) -> Result<Vec<Arc<StoredGame>>, ServiceError> {
        let new = Vec::from_iter(new.into_iter().map(|(id, game)| Creation::new(id, game)));
        let written = self.create_some(&Vec::from_iter(&new)).await?;
        Option::from_iter(written).ok_or_else(no_room_for_bots)
    }

    /// A game loses if the bots have no room for it.
    async fn create_some(&mut self, creations: &[&Creation]) -> Result<Written, StoreError> {
        let all_keys = games::take_keys(self, creations.len()).await?;
        let held = Vec::from_iter(creations.iter().map(|new| new.held(self.shared)));
        let (mut rows, mut keys, mut written) = (Vec::new(), Vec::new(), Vec::new());
        let mut counts = HashMap::new();
        for ((&new, held), key) in creations.iter().zip(&held).zip(all_keys) {
            let Creation { rows: row, game } = held.as_ref().unwrap_or(new);
            if let Some(job) = called_for(&self.shared.db, row.id, game) {
                if !self.has_room(&mut counts, &job).await? {
                    written.push(None);
                    continue;
                }
                self.schedule(job);
            }
            self.log(game.state().updated_at, Entry::of_game(row.id, None, game));
            let stored = Arc::new(StoredGame::new(row.id, key, game.clone()));
            self.changes.games.push(stored.clone());
            written.push(Some(stored));
            rows.push(row);
            keys.push(key);
        }
        games::insert(self, &rows, &keys).await?;
        Ok(written)
    }

    /// `counts` has how many jobs of each kind there are, with those of this transaction so far.
    async fn has_room(
        &mut self,
        counts: &mut HashMap<String, usize>,
        job: &StoredJob,
    ) -> Result<bool, StoreError> {
        let Some(most) = most_of(job) else {
            return Ok(true);
        };
        let count = match counts.get(&job.sort) {
            Some(&count) => count,
            None => jobs::count(self, &job.sort).await?,
        };
        counts.insert(job.sort.clone(), count + 1);
        Ok(count < most)
    }

    /// With a `version`, only if the game is still at it. Tells whether it went.
    pub async fn delete(&mut self, id: GameId, version: Option<u32>) -> Result<bool, StoreError> {
        let deleted = games::delete(self, id, version).await?;
        self.note_deleted(&deleted);
        Ok(!deleted.is_empty())
    }

    pub async fn delete_all(&mut self, keys: &[games::GameKey]) -> Result<(), StoreError> {
        let deleted = games::delete_all(self, keys).await?;
        self.note_deleted(&deleted);
        Ok(())
    }

    fn note_deleted(&mut self, deleted: &[Deleted]) {
        for game in deleted {
            let id = GameId::parse(&game.id);
            self.changes.deleted.extend(id);
            self.changes.searched.push((game.game_key, u32::MAX));
            // A tournament must not wait for ever for a game that was in play.
            if game.result.is_none() {
                self.log(self.shared.clock.now(), id.map(Entry::GameAbandoned));
            }
        }
    }
}

pub fn no_room_for_bots() -> ServiceError {
    ServiceError::busy("other games of its bots")
}

/// Group commit for events: the same transaction as any other, shared.
pub struct Appends(pub Arc<Transactions>);

impl Batch for Appends {
    type Write = Box<NewEvent>;
    type Stored = Option<Arc<StoredGame>>;

    async fn commit(
        &self,
        sql: store::Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Written, StoreError> {
        let mut tx = self.0.wrap(sql);
        let events = Vec::from_iter(writes.iter().map(|write| write.as_ref()));
        let written = tx.append(&events).await?;
        tx.commit().await.map(|()| written)
    }
}

/// Group commit for new games.
pub struct Creations(pub Arc<Transactions>);

impl Batch for Creations {
    type Write = Box<Creation>;
    type Stored = Option<Arc<StoredGame>>;

    async fn commit(
        &self,
        sql: store::Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Written, StoreError> {
        let mut tx = self.0.wrap(sql);
        let creations = Vec::from_iter(writes.iter().map(|write| write.as_ref()));
        let written = tx.create_some(&creations).await?;
        tx.commit().await.map(|()| written)
    }
}
