//! Corrections and annotations. Each is applied to the latest version of the game, and retried if another change
//! was stored first.

use std::sync::Arc;
use std::time::Duration;

use super::play::Precondition;
use super::{Games, NewEvent, StoredGame};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Change, Edit, Event, Game, GameError, GameId, Invalid, Moment};
use crate::domain::rules::Side;
use crate::service::jobs::{Everything, FillInPerformances, Job};
use crate::service::{Identity, Result, Right, ServiceError, idempotency, spawn_blocking};
use crate::store::games::{self, StoredEvent};
use crate::store::receipts::RequestKey;
use crate::store::reviews::performances;

/// Every load of a game reads all of its events.
const MOST_VERSIONS: u32 = 100_000;
const ATTEMPTS: u32 = 100;
/// Up to this, at random, so that a crowd of edits takes turns.
const RETRY_AFTER_MS: u64 = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Of an imported game, by its owner or an admin.
    Record,
    /// Of any finished game, by its owner, an admin or a seat.
    Notes,
}

pub struct EditRequest {
    pub part: Part,
    pub by: Identity,
    pub expected_version: Option<u64>,
    pub precondition: Precondition,
    /// With one, a repeat changes nothing.
    pub key: Option<RequestKey>,
}

impl EditRequest {
    fn right<'a>(&self, game: &'a Game) -> Right<'a> {
        match self.part {
            Part::Record => Right::Correct(game),
            Part::Notes => Right::Annotate(game),
        }
    }

    /// Gives the seat that asks, if one does.
    fn check(&self, stored: &StoredGame) -> Result<Option<Side>> {
        let (game, version) = (&stored.game, stored.version());
        self.by.check(self.right(game))?;
        self.precondition.check(stored)?;
        let seat = game.state().seat_of(self.by.credentials());
        let error = match self.expected_version {
            Some(expected) if expected != u64::from(version) => {
                GameError::StaleVersion { expected, version }
            }
            _ if !stored.is_over() => GameError::NotFinished,
            _ if version < MOST_VERSIONS => return Ok(seat),
            _ => {
                return Err(Invalid::TooLarge(format!(
                    "A game takes no edit past version {MOST_VERSIONS}."
                ))
                .into());
            }
        };
        Err(ServiceError::Refused { error, version })
    }
}

/// `read` makes the edit, given the game with its notes.
pub async fn edit(
    games: &Games,
    id: GameId,
    request: EditRequest,
    read: impl Fn(&Game) -> Result<Edit> + Send + Sync + 'static,
) -> Result<Arc<StoredGame>> {
    let read = Arc::new(read);
    for _ in 0..ATTEMPTS {
        let key = request.key.as_ref();
        if let Some(edited) = idempotency::earlier(&*games.db, key).await? {
            return games.get(edited).await;
        }
        let stored = games.get(id).await?;
        let side = request.check(&stored)?;
        let before = games.annotated(stored).await?;
        let (read, now) = (read.clone(), games.clock.now());
        let make = move || edit_event(&before, &read(&before.game)?, side, now);
        let event = spawn_blocking(make).await??;
        let mut tx = games.transactions.begin().await?;
        if tx.append_all(std::slice::from_ref(&event)).await?
            && idempotency::claim(&mut tx, key, id).await?.is_none()
        {
            let NewEvent { before, after, .. } = event;
            games::rewrite(&mut tx, before.key, [&before.game, &after.game]).await?;
            if !clock_times(&before.game).eq(clock_times(&after.game))
                && performances::clear(&mut tx, before.key).await?
            {
                tx.schedule(FillInPerformances(Everything).due_at(now));
            }
            if request.by.acts_as_admin(request.right(&before.game)) {
                tx.audit(request.by, AdminAction::GameEdited, Subject::Game(id))
                    .await?;
            }
            tx.commit().await?;
            return Ok(after);
        }
        drop(tx);
        tokio::time::sleep(Duration::from_millis(rand::random_range(0..RETRY_AFTER_MS))).await;
    }
    Err(ServiceError::busy("other changes to this game"))
}

/// Those of an imported game, which are the only ones that an edit can change. Insights count by them.
fn clock_times(game: &Game) -> impl Iterator<Item = Option<i64>> {
    game.setup().opening.iter().map(|mv| mv.remaining_ms)
}

/// The event that stands for `edit`, by the seat `side` or else by the game's owner or an admin.
pub(in crate::service) fn edit_event(
    before: &Arc<StoredGame>,
    edit: &Edit,
    side: Option<Side>,
    now: Moment,
) -> Result<NewEvent> {
    let mut after = StoredGame::clone(before);
    after.game = before.game.edited(edit)?;
    let at = now.max(before.game.state().updated_at);
    let event = Event::new(at, Change::Edited { side });
    Ok(NewEvent::with_setup(
        before,
        after,
        StoredEvent {
            event,
            receipt: None,
        },
    )?)
}
