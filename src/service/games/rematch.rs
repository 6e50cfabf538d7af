//! Offers and starts rematches.

use std::sync::Arc;

use super::create::new_id;
use super::play::{Intent, change, seat_in};
use super::{Games, StoredGame};
use crate::domain::game::{
    Command, Credentials, Game, GameError, GameId, GameStatus, RematchStatus, Seat, Setup,
};
use crate::domain::rules::{PerSide, Side};
use crate::service::{Result, ServiceError, idempotency, spawn_blocking_if_long};
use crate::store::receipts::RequestKey;
use crate::store::requester::Requester;

/// By each seat, after one game.
const MOST_OFFERS: u32 = 3;

/// One offer of a rematch. Its sides are those of the next game.
pub struct Rematch {
    pub of: GameId,
    pub next: Arc<StoredGame>,
    pub offers_left: PerSide<u32>,
    /// Among the offers after one game, from 0.
    number: u32,
}

impl Rematch {
    /// It rises with each offer and with each answer.
    pub fn revision(&self) -> u32 {
        2 * self.number + if self.is_open() { 1 } else { 2 }
    }

    pub fn is_open(&self) -> bool {
        self.next.game.rematch_status() == RematchStatus::Offered
    }
}

/// Both sides' calls are the same request, so whichever comes second makes nothing.
fn key(id: GameId, number: u32) -> RequestKey {
    match number {
        0 => RequestKey::lasting(&["rematch", id.as_str()]),
        _ => RequestKey::lasting(&["rematch", id.as_str(), &number.to_string()]),
    }
}

/// Of every game that was offered after this one, in order.
async fn offered_ids(games: &Games, id: GameId) -> Result<Vec<GameId>> {
    let mut ids = Vec::new();
    while let Some(next) =
        idempotency::earlier(&*games.db, Some(&key(id, ids.len() as u32))).await?
    {
        ids.push(next);
    }
    Ok(ids)
}

pub async fn id_of(games: &Games, id: GameId) -> Result<Option<GameId>> {
    Ok(offered_ids(games, id).await?.pop())
}

/// Those of `ids` that have not been deleted.
async fn offers(games: &Games, of: GameId, ids: &[GameId]) -> Result<Vec<Rematch>> {
    let (mut offers, mut offers_left) = (Vec::new(), PerSide([MOST_OFFERS; 2]));
    for (number, &id) in (0..).zip(ids) {
        let next = match games.get(id).await {
            Err(ServiceError::NoSuchGame) => continue,
            next => next?,
        };
        if let Some(side) = next.game.offered_by() {
            offers_left[side] = offers_left[side].saturating_sub(1);
        }
        offers.push(Rematch {
            of,
            next,
            offers_left,
            number,
        });
    }
    Ok(offers)
}

pub(in crate::service) async fn latest(games: &Games, id: GameId) -> Result<Option<Rematch>> {
    let ids = offered_ids(games, id).await?;
    Ok(offers(games, id, &ids).await?.pop())
}

/// The game whose rematch is meant. An offer that was called off stands for the game that it followed, so
/// that both players mean the same one, whichever of the two they are looking at.
pub(in crate::service) async fn origin(games: &Games, id: GameId) -> Result<Arc<StoredGame>> {
    let named = games.get(id).await?;
    match named.game.header().rematch_of {
        Some(played) if named.game.rematch_status().is_called_off() => {
            match games.get(played).await {
                Err(ServiceError::NoSuchGame) => Ok(named),
                played => played,
            }
        }
        _ => Ok(named),
    }
}

/// Offers the rematch, or takes up the other side's offer. `prepare` has the last word on a new game's seats.
/// A repeat with the same `idempotency_key` gives the offer that the first call made, whatever became of it.
pub(in crate::service) async fn ask(
    games: &Games,
    id: GameId,
    caller: Credentials,
    idempotency_key: Option<&str>,
    prepare: impl AsyncFn(&mut Setup) -> Result<()>,
) -> Result<Rematch> {
    let last = origin(games, id).await?;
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
    let seat = last.game.kind().side_name(asker);
    let request = idempotency_key
        .map(|text| RequestKey::new(&["rematch offer", last.id.as_str(), seat, text], 1));
    let mut own = idempotency::earlier(&*games.db, request.as_ref()).await?;
    loop {
        let ids = offered_ids(games, last.id).await?;
        let mut offers = offers(games, last.id, &ids).await?;
        let offers_left = offers
            .last()
            .map_or(MOST_OFFERS, |latest| latest.offers_left[asker.opponent()]);
        offers.retain(|offer| {
            own == Some(offer.next.id) || !offer.next.game.rematch_status().is_called_off()
        });
        if let Some(offer) = offers.into_iter().next() {
            let next = agree(games, offer.next.id, asker.opponent()).await?;
            return Ok(Rematch { next, ..offer });
        }
        if offers_left == 0 {
            return Err(ServiceError::LimitReached(format!(
                "You have offered a rematch of this game {MOST_OFFERS} times, which is the most allowed. \
                 You can still accept one."
            )));
        }
        let now = games.clock.now();
        let mut setup = last.game.rematch(last.id, asker, rand::random(), now);
        prepare(&mut setup).await?;
        let game = spawn_blocking_if_long(setup.opening.len(), || Game::new(setup)).await??;
        let (next, mut tx) = (new_id(), games.transactions.begin().await?);
        let place = key(last.id, ids.len() as u32);
        if idempotency::claim(&mut tx, Some(&place), next)
            .await?
            .is_none()
        {
            let earlier = idempotency::claim(&mut tx, request.as_ref(), next).await?;
            // A copy of this request has made an offer meanwhile, and that was called off already.
            if earlier.is_some() && own != earlier {
                own = earlier;
                continue;
            }
            let owner = Requester::new(caller.account, None);
            tx.create(vec![(next, game)], owner).await?;
            tx.commit().await?;
            own = Some(next);
        }
    }
}

/// Starts the game if it waits for `side`.
async fn agree(games: &Games, id: GameId, side: Side) -> Result<Arc<StoredGame>> {
    let intend = |stored: &StoredGame| {
        let state = stored.game.state();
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
    change(games, id, intend).await
}
