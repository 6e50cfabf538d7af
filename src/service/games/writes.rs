//! How a transaction appends events, creates games and deletes them. Each change takes with it the job
//! that the game now calls for, and its entries for the change log.
//!
//! A turn begins when the write that starts it has the database, however long it waited for that.
//! During the grace after an outage, it begins when that grace ends.

use std::collections::HashMap;
use std::sync::Arc;

use super::StoredGame;
use crate::domain::game::{Change, Damaged, Game, GameId};
use crate::runtime::Batch;
use crate::service::jobs::{NoRoom, Room, called_for, owner_key};
use crate::service::{ServiceError, Transaction, Transactions};
use crate::store::games::{self, Append, Creator, Deleted, NewGame, StoredEvent};
use crate::store::jobs::StoredJob;
use crate::store::log::Entry;
use crate::store::requester::Requester;
use crate::store::{self, StoreError};

/// None where the write lost.
type Written = Vec<Option<Arc<StoredGame>>>;
type Created = Result<Arc<StoredGame>, NoRoom>;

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
        let held_ms = self.after.game.noticeable_delay(shared.clock.resume_at())?;
        let mut held = self.event.clone();
        held.event.held_ms = held_ms;
        NewEvent::new(&self.before, held).ok()
    }
}

/// A new game with its rows.
pub struct Creation {
    rows: NewGame,
    game: Game,
    owner: Requester,
}

impl Creation {
    pub fn new(id: GameId, game: Game, owner: Requester) -> Creation {
        let rows = NewGame::created(id, game.setup(), game.state());
        Creation { rows, game, owner }
    }

    /// The same created now, if the first player would feel its wait.
    fn held(&self, shared: &Transactions) -> Option<Creation> {
        let now = shared.clock.now();
        self.game.noticeable_delay(now)?;
        Some(Creation::new(
            self.rows.id,
            self.game.created_at(now),
            self.owner,
        ))
    }
}

impl Transaction<'_> {
    /// An event loses if its game has left the version before, or its row is locked.
    pub async fn append(&mut self, events: &[&NewEvent]) -> Result<Written, StoreError> {
        let held = Vec::from_iter(events.iter().map(|new| new.held(self.shared)));
        let events = events.iter().zip(&held);
        let events = Vec::from_iter(events.map(|(&new, held)| held.as_ref().unwrap_or(new)));
        let rows = Vec::from_iter(events.iter().map(|new| &new.rows));
        let (mut written, mut joined) = (Vec::new(), Vec::new());
        for (new, has_won) in events.iter().zip(games::append(self, &rows).await?) {
            written.push(has_won.then(|| new.after.clone()));
            if has_won {
                self.note_event(new);
                if matches!(new.event.event.change, Change::Joined { .. }) {
                    joined.push(&new.after.game);
                }
            }
        }
        self.end_seeks(&joined).await?;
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
        let [old, new] =
            [before, after].map(|stored| called_for(&self.shared.db, stored.id, &stored.game));
        // One that is only put again keeps its owner.
        if let Some(old) = old.filter(|old| new.as_ref().is_none_or(|new| new.sort != old.sort)) {
            self.cancel(old);
        }
        if let Some(new) = new {
            self.schedule(new);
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
        owner: Requester,
    ) -> Result<Vec<Arc<StoredGame>>, ServiceError> {
        let new = Vec::from_iter(
            new.into_iter()
                .map(|(id, game)| Creation::new(id, game, owner)),
        );
        let written = self.create_some(&Vec::from_iter(&new)).await?;
        Ok(Result::<_, NoRoom>::from_iter(written)?)
    }

    async fn create_some(&mut self, creations: &[&Creation]) -> Result<Vec<Created>, StoreError> {
        let all_keys = games::take_keys(self, creations.len()).await?;
        let held = Vec::from_iter(creations.iter().map(|new| new.held(self.shared)));
        let (mut rows, mut keys, mut written) = (Vec::new(), Vec::new(), Vec::new());
        let (mut rooms, mut creators, mut created) = (HashMap::new(), Vec::new(), Vec::new());
        for ((&new, held), key) in creations.iter().zip(&held).zip(all_keys) {
            let Creation {
                rows: row,
                game,
                owner,
            } = held.as_ref().unwrap_or(new);
            if let Some(mut job) = called_for(&self.shared.db, row.id, game) {
                job.owner = owner_key(*owner);
                if let Err(cause) = self.check_room(&mut rooms, &job).await? {
                    written.push(Err(cause));
                    continue;
                }
                self.schedule(job);
            }
            self.log(game.state().updated_at, Entry::of_game(row.id, None, game));
            let stored = Arc::new(StoredGame::new(row.id, key, game.clone()));
            self.changes.games.push(stored.clone());
            written.push(Ok(stored));
            created.push(game);
            rows.push(row);
            keys.push(key);
            creators.extend(owner.account().map(|account| Creator {
                game_key: key,
                account,
            }));
        }
        games::insert(self, &rows, &keys).await?;
        games::add_creators(self, &creators).await?;
        self.end_seeks(&created).await?;
        Ok(written)
    }

    /// `rooms` keeps what the database had room for, by kind of job and owner, before this transaction.
    async fn check_room(
        &mut self,
        rooms: &mut HashMap<(String, Option<i64>), Option<Room>>,
        job: &StoredJob,
    ) -> Result<Result<(), NoRoom>, StoreError> {
        let key = (job.sort.clone(), job.owner);
        if !rooms.contains_key(&key) {
            let room = Room::of(&mut *self, &job.sort, job.owner).await?;
            rooms.insert(key.clone(), room);
        }
        let Some(room) = &rooms[&key] else {
            return Ok(Ok(()));
        };
        let taken = self
            .changes
            .scheduled
            .iter()
            .filter(|other| other.sort == job.sort);
        let owned = taken.clone().filter(|other| other.owner == job.owner);
        Ok(room.check(taken.count(), owned.count()))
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
    type Stored = Created;

    async fn commit(
        &self,
        sql: store::Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Vec<Created>, StoreError> {
        let mut tx = self.0.wrap(sql);
        let creations = Vec::from_iter(writes.iter().map(|write| write.as_ref()));
        let written = tx.create_some(&creations).await?;
        tx.commit().await.map(|()| written)
    }
}
