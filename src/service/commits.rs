//! Group commit: one task stores whatever is waiting in one transaction, and then publishes it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::{mpsc, oneshot};

use super::{CLASH_ATTEMPTS, Result, Service, ServiceError};
use crate::domain::game::{Event, Game, GameId, Moment};
use crate::store::{Append, GameKey, NewGame, Receipt, StoreError, StoredEvent, StoredGame};

/// Writes past this many are turned away.
pub const QUEUE_LENGTH: usize = 4096;
const BATCH_SIZE: usize = 128;

/// The game as stored, or none if another change got there first.
type Verdict = Option<Arc<StoredGame>>;

pub struct Commit {
    write: Write,
    answer: oneshot::Sender<Result<Verdict>>,
}

enum Write {
    Append(Box<Append>, Arc<StoredGame>),
    Create(Box<(NewGame, Game)>),
}

impl Service {
    /// Stores `event` if the game is still at `before`'s version.
    pub(super) async fn append(
        &self,
        before: &StoredGame,
        event: Event,
        receipt: Option<Receipt>,
    ) -> Result<Verdict> {
        let now = event.at;
        let (append, after) = Append::new(before, StoredEvent { event, receipt }, |after| {
            due_at(&after.game, now)
        })?;
        self.submit(Write::Append(Box::new(append), Arc::new(after)))
            .await
    }

    pub(super) async fn insert(&self, id: GameId, game: Game) -> Result<Arc<StoredGame>> {
        let rows = NewGame::created(
            id,
            game.setup(),
            game.state(),
            due_at(&game, game.header().created_at),
        );
        let stored = self.submit(Write::Create(Box::new((rows, game)))).await?;
        stored.ok_or_else(|| ServiceError::Internal("a new game was given no key".into()))
    }

    async fn submit(&self, write: Write) -> Result<Verdict> {
        let (answer, answered) = oneshot::channel();
        self.commits
            .try_send(Commit { write, answer })
            .map_err(|_| ServiceError::busy("other moves"))?;
        answered.await.map_err(|_| ServiceError::stopping())?
    }

    pub(super) async fn commit_batches(self: Arc<Self>, mut queue: mpsc::Receiver<Commit>) {
        while let Some(first) = queue.recv().await {
            self.import_streak.store(0, Ordering::Relaxed);
            let mut writer = self.writer.lock().await;
            let more = std::iter::from_fn(|| queue.try_recv().ok()).take(BATCH_SIZE - 1);
            let mut batches = vec![std::iter::once(first).chain(more).collect::<Vec<_>>()];
            while let Some(batch) = batches.pop() {
                match store(&mut writer, &batch).await {
                    Ok((won, keys)) => self.answer(batch, won, keys),
                    // Those still waiting would each wait just as long for the same answer.
                    Err(error @ StoreError::Unavailable(_)) => {
                        let waiting =
                            std::iter::from_fn(|| queue.try_recv().ok()).take(QUEUE_LENGTH);
                        self.fail(
                            batch
                                .into_iter()
                                .chain(batches.drain(..).flatten())
                                .chain(waiting),
                            error,
                        );
                    }
                    Err(error) if batch.len() == 1 => self.fail(batch.into_iter(), error),
                    // One bad row must not fail its neighbours.
                    Err(_) => batches.extend(batch.into_iter().rev().map(|commit| vec![commit])),
                }
            }
        }
    }

    /// Publishes here and not in the request, which may have been dropped.
    fn answer(self: &Arc<Self>, batch: Vec<Commit>, won: Vec<bool>, keys: Vec<GameKey>) {
        let (mut won, mut keys) = (won.into_iter(), keys.into_iter());
        for Commit { write, answer } in batch {
            let stored = match write {
                Write::Append(_, after) => (won.next() == Some(true)).then_some(after),
                Write::Create(new) => keys
                    .next()
                    .map(|key| Arc::new(StoredGame::new(new.0.id, key, new.1))),
            };
            if let Some(stored) = &stored {
                self.publish(stored);
                self.wake_bot(stored);
            }
            let _ = answer.send(Ok(stored));
        }
    }

    /// A failed commit may still have happened, so its games are no longer known.
    fn fail(&self, commits: impl Iterator<Item = Commit>, error: StoreError) {
        for Commit { write, answer } in commits {
            if let Write::Append(_, after) = write {
                self.cache.evict(after.id);
            }
            let _ = answer.send(Err(error.clone().into()));
        }
    }
}

async fn store(
    writer: &mut crate::store::Writer,
    batch: &[Commit],
) -> Result<(Vec<bool>, Vec<GameKey>), StoreError> {
    let (mut appends, mut games) = (Vec::new(), Vec::new());
    for commit in batch {
        match &commit.write {
            Write::Append(append, _) => appends.push(&**append),
            Write::Create(new) => games.push(&new.0),
        }
    }
    for _ in 1..CLASH_ATTEMPTS {
        match writer.commit(&appends, &games).await {
            Err(StoreError::Clash) => {}
            done => return done,
        }
    }
    writer.commit(&appends, &games).await
}

/// When some server must look at `game` if nobody else has touched it.
pub fn due_at(game: &Game, now: Moment) -> Option<Moment> {
    let bot_is_overdue = super::bots::duty(game).map(|_| now.plus_ms(super::bots::GRACE_MS));
    game.deadline().into_iter().chain(bot_is_overdue).min()
}
