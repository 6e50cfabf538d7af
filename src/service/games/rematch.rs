//! The next game of the same two players.

use std::sync::Arc;

use super::create::create_once;
use super::play::{Intent, change, seat_in};
use super::{Games, StoredGame};
use crate::domain::game::{Command, Credentials, Game, GameError, GameId, GameStatus, Seat, Setup};
use crate::service::{Owner, Result, ServiceError, idempotency, spawn_blocking_if_long};
use crate::store::receipts::RequestKey;

/// Both sides' calls are the same request, so whichever comes second makes nothing.
fn key(id: GameId) -> RequestKey {
    RequestKey::lasting(&["rematch", id.as_str()])
}

pub async fn id_of(games: &Games, id: GameId) -> Result<Option<GameId>> {
    idempotency::earlier(&*games.db, Some(&key(id))).await
}

pub async fn of(games: &Games, id: GameId) -> Result<Option<Arc<StoredGame>>> {
    match id_of(games, id).await? {
        Some(next) => games.get(next).await.map(Some),
        None => Ok(None),
    }
}

/// Offers the rematch, or takes up the other side's offer. `prepare` has the last word on a new game's seats.
pub(in crate::service) async fn ask(
    games: &Games,
    id: GameId,
    caller: Credentials,
    prepare: impl AsyncFnOnce(&mut Setup) -> Result<()>,
) -> Result<Arc<StoredGame>> {
    let last = games.get(id).await?;
    let asker = seat_in(&last, caller)?;
    let refused = |error| ServiceError::Refused {
        error,
        version: last.version(),
    };
    if !last.is_over() {
        return Err(refused(GameError::NotFinished));
    }
    if last.game.state().seats.0.iter().any(Seat::is_open) {
        return Err(refused(GameError::NotStarted));
    }
    let next = match of(games, id).await? {
        Some(next) => next,
        None => {
            let mut setup = last.game.rematch(id, asker, games.clock.now());
            prepare(&mut setup).await?;
            let game = spawn_blocking_if_long(setup.opening.len(), || Game::new(setup)).await??;
            create_once(games, game, Owner::new(caller.account, None), &key(id)).await?
        }
    };
    let agree = |stored: &StoredGame| {
        let (state, side) = (stored.game.state(), asker.opponent());
        let Seat {
            name,
            occupant,
            is_reserved,
            ..
        } = state.seats[side].clone();
        if !is_reserved || state.status() != GameStatus::Waiting {
            return Ok(Intent::Done(stored.version()));
        }
        let join = Command::Join {
            side: Some(side),
            name,
            occupant,
        };
        Ok(Intent::Do(join, None))
    };
    change(games, next.id, agree).await
}
