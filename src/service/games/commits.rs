//! How events and new games are stored in batches. Each takes with it the job that it calls for, and its news.
//!
//! A turn begins when the write that starts it has the database, however long it waited for that.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Notify;

use super::StoredGame;
use super::cache::Cache;
use crate::domain::game::{Damaged, Game, GameId};
use crate::domain::news::News;
use crate::runtime::{Batch, Clock, Scheduler};
use crate::service::jobs::{called_for, most_of};
use crate::store::games::{self, Append, NewGame, StoredEvent};
use crate::store::jobs::{self, Job};
use crate::store::{Db, StoreError, Transaction, outbox};

/// What a commit needs, and who hears of it.
#[derive(Clone)]
pub struct Context {
    pub db: Arc<Db>,
    pub clock: Arc<Clock>,
    pub cache: Arc<Cache>,
    pub scheduler: Arc<Scheduler>,
    pub has_news: Arc<Notify>,
}

impl Context {
    fn tell(&self, stored: &Arc<StoredGame>, job: Option<&Job>, news: &[News]) {
        let starts_turn =
            (stored.last_event.as_ref()).is_none_or(|event| event.change.starts_turn());
        // The commit itself may have hung, with the new turn already running and nobody told.
        if let Some(clock) = &stored.game.state().clock
            && clock.deadline.is_some()
            && starts_turn
        {
            self.clock.note_stall(clock.credited_until);
        }
        self.cache.publish(stored);
        if let Some(job) = job {
            self.scheduler.notify(job);
        }
        if !news.is_empty() {
            self.has_news.notify_one();
        }
    }
}

pub struct NewEvent {
    before: Arc<StoredGame>,
    event: StoredEvent,
    after: Arc<StoredGame>,
    rows: Append,
    old_job: Option<Job>,
    job: Option<Job>,
    news: Vec<News>,
}

impl NewEvent {
    pub fn new(db: &Db, before: &Arc<StoredGame>, event: StoredEvent) -> Result<NewEvent, Damaged> {
        let (id, mut after) = (before.id, StoredGame::clone(before));
        after.apply(event.clone())?;
        Ok(NewEvent {
            rows: Append::new(id, before.key, &event, [&before.game, &after.game]),
            old_job: called_for(db, id, &before.game),
            job: called_for(db, id, &after.game),
            news: News::of_game(
                id,
                Some((before.game.state().status(), &event.event.change)),
                &after.game,
            ),
            before: before.clone(),
            after: Arc::new(after),
            event,
        })
    }

    /// The same with its wait on record, if the next player would feel that.
    fn held(&self, context: &Context) -> Option<NewEvent> {
        let held_ms = self.after.game.noticeable_delay(context.clock.now())?;
        let mut held = Some(&self.event)
            .filter(|stored| stored.event.change.starts_turn())?
            .clone();
        held.event.held_ms = held_ms;
        NewEvent::new(&context.db, &self.before, held).ok()
    }
}

pub struct Appends(pub Context);

impl Batch for Appends {
    type Write = Box<NewEvent>;
    /// None if the game had left the version before.
    type Stored = Option<Arc<StoredGame>>;

    async fn store(
        &self,
        tx: &mut Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Vec<Self::Stored>, StoreError> {
        let held: Vec<_> = writes.iter().map(|write| write.held(&self.0)).collect();
        let writes = writes.iter().zip(&held);
        let writes: Vec<_> = writes
            .map(|(write, held)| held.as_ref().unwrap_or(write))
            .collect();
        let rows: Vec<_> = writes.iter().map(|write| &write.rows).collect();
        let (mut old_jobs, mut new_jobs, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        let mut news = Vec::new();
        for (write, won) in writes.iter().zip(games::append(tx, &rows).await?) {
            stored.push(won.then(|| write.after.clone()));
            if won {
                old_jobs.extend(&write.old_job);
                new_jobs.extend(&write.job);
                news.extend(&write.news);
            }
        }
        outbox::put(tx, &news).await?;
        jobs::remove(tx, &old_jobs).await?;
        jobs::put(tx, &new_jobs).await?;
        Ok(stored)
    }

    fn publish(&self, write: &Self::Write, stored: Result<&Self::Stored, &StoreError>) {
        match stored {
            Ok(Some(after)) => self.0.tell(after, write.job.as_ref(), &write.news),
            Ok(None) => {}
            Err(_) => self.0.cache.mark_outdated(write.after.id),
        }
    }
}

pub struct Creation {
    rows: NewGame,
    game: Game,
    job: Option<Job>,
    news: Vec<News>,
}

impl Creation {
    pub fn new(db: &Db, id: GameId, game: Game) -> Creation {
        Creation {
            rows: NewGame::created(id, game.setup(), game.state()),
            job: called_for(db, id, &game),
            news: News::of_game(id, None, &game),
            game,
        }
    }

    /// The same created now, if the first player would feel its wait.
    fn held(&self, context: &Context) -> Option<Creation> {
        let now = context.clock.now();
        self.game.noticeable_delay(now)?;
        Some(Creation::new(
            &context.db,
            self.rows.id,
            self.game.created_at(now),
        ))
    }
}

pub struct Creations(pub Context);

impl Batch for Creations {
    type Write = Box<Creation>;
    /// None if the bots have no room for it.
    type Stored = Option<Arc<StoredGame>>;

    async fn store(
        &self,
        tx: &mut Transaction<'_>,
        writes: &[&Self::Write],
    ) -> Result<Vec<Self::Stored>, StoreError> {
        let all_keys = games::take_keys(tx, writes.len()).await?;
        let held: Vec<_> = writes.iter().map(|write| write.held(&self.0)).collect();
        let (mut rows, mut keys, mut new_jobs) = (Vec::new(), Vec::new(), Vec::new());
        let (mut counts, mut stored, mut news) = (HashMap::new(), Vec::new(), Vec::new());
        for ((write, held), key) in writes.iter().zip(&held).zip(all_keys) {
            let new = held.as_ref().unwrap_or(write);
            if let Some(job) = &new.job
                && !has_room(tx, &mut counts, job).await?
            {
                stored.push(None);
                continue;
            }
            rows.push(&new.rows);
            keys.push(key);
            new_jobs.extend(&new.job);
            news.extend(&new.news);
            stored.push(Some(Arc::new(StoredGame::new(
                new.rows.id,
                key,
                new.game.clone(),
            ))));
        }
        games::insert(tx, &rows, &keys).await?;
        outbox::put(tx, &news).await?;
        jobs::put(tx, &new_jobs).await?;
        Ok(stored)
    }

    fn publish(&self, write: &Self::Write, stored: Result<&Self::Stored, &StoreError>) {
        if let Ok(Some(stored)) = stored {
            self.0.tell(stored, write.job.as_ref(), &write.news);
        }
    }
}

/// `counts` has how many jobs of each sort there are, with those of this batch so far.
async fn has_room<'a>(
    tx: &mut Transaction<'_>,
    counts: &mut HashMap<&'a str, usize>,
    job: &'a Job,
) -> Result<bool, StoreError> {
    let Some(most) = most_of(job) else {
        return Ok(true);
    };
    let count = match counts.get(job.sort.as_str()) {
        Some(&count) => count,
        None => jobs::count(tx, &job.sort).await?,
    };
    counts.insert(&job.sort, count + 1);
    Ok(count < most)
}
