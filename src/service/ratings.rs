//! Rates finished games, and tells a new game its players' ratings.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::games::NewEvent;
use super::log::Follower;
use super::threads::FOLLOWERS;
use super::{Games, Result, Transactions};
use crate::domain::account::AccountName;
use crate::domain::game::{Change, Event, Seat, Setup};
use crate::domain::rating::{RatedResult, RatingChange, rate};
use crate::domain::rules::{PerSide, Side};
use crate::store::games::StoredEvent;
use crate::store::log::{self, Entry, GameVersion, Numbered, Step};
use crate::store::{Source, ratings, renamings};

/// Gives the accounts in those of these games that are rated their present ratings.
pub async fn fill_in<'a>(
    from: impl Source,
    setups: impl IntoIterator<Item = &'a mut Setup>,
) -> Result<()> {
    let rated = Vec::from_iter(setups.into_iter().filter(|setup| setup.header.rated));
    let accounts = Vec::from_iter(
        rated
            .iter()
            .flat_map(|setup| &setup.seats.0)
            .filter_map(Seat::account),
    );
    let known = ratings::of(from, &accounts).await?;
    for Setup { header, seats, .. } in rated {
        for seat in &mut seats.0 {
            let rating = |account| known.value(account, header.start.kind());
            seat.rating = seat.account().map(rating);
        }
    }
    Ok(())
}

/// Follows the change log, and so rates each game once and in the order that games finished.
pub struct Ratings {
    pub transactions: Arc<Transactions>,
    pub games: Arc<Games>,
}

fn rated_game(entry: &Entry) -> Option<(GameVersion, PerSide<AccountName>, RatedResult)> {
    match *entry {
        Entry::GameFinished {
            game,
            players: PerSide([Some(first), Some(second)]),
            rated: Some(result),
            ..
        } => Some((game, PerSide([first, second]), result)),
        _ => None,
    }
}

impl Follower for Ratings {
    fn name(&self) -> &'static str {
        "ratings"
    }

    fn wants(&self, entry: &Entry) -> bool {
        rated_game(entry).is_some()
    }

    fn apply<'a>(&'a self, entries: &'a [Numbered], step: Step) -> BoxFuture<'a, Result<bool>> {
        self.rate_all(entries, step).boxed()
    }
}

impl Ratings {
    /// Each game also gets an event with the changes, unless it has been deleted.
    async fn rate_all(&self, entries: &[Numbered], step: Step) -> Result<bool> {
        let (mut results, mut ids) = (Vec::new(), Vec::new());
        for row in entries {
            if let Some((game, players, result)) = row.entry.as_ref().and_then(rated_game) {
                results.push((row.at, game, players, result));
                ids.push(game.id);
            }
        }
        let mut finished = self.games.load_all(ids, &FOLLOWERS).await?;
        let mut tx = self.transactions.begin().await?;
        if !log::advance(&mut tx, step).await? {
            return Ok(false);
        }
        // An entry may still have a name that its account has just left. None changes while the log is locked.
        let renamings = renamings::all(&mut tx).await?;
        let mut accounts = Vec::new();
        for name in results
            .iter_mut()
            .flat_map(|(_, _, players, _)| &mut players.0)
        {
            let renaming = renamings
                .iter()
                .find(|one| one.is_switched && one.old_name == *name);
            *name = renaming.and_then(|one| one.new_name).unwrap_or(*name);
            accounts.push(*name);
        }
        let mut known = ratings::of(&mut tx, &accounts).await?;
        let (mut history, mut events) = (Vec::new(), Vec::new());
        for (finished_at, game, players, result) in results {
            let before = PerSide::from_fn(|side| known.get(players[side], result.kind));
            let after = rate(before, result.winner, finished_at);
            let changes =
                PerSide::from_fn(|side| after[side].glicko.rating - before[side].glicko.rating);
            for side in Side::BOTH {
                let holder = (players[side], result.kind);
                known.set(holder, after[side]);
                let change = RatingChange {
                    game: game.id,
                    is_unlisted: !game.is_listed,
                    after: after[side],
                    change: changes[side],
                };
                history.push((holder, change));
            }
            if let Some(stored) = finished.remove(&game.id) {
                let at = self.games.clock.now().max(stored.game.state().updated_at);
                let event = Event::new(at, Change::Rated { changes });
                events.push(NewEvent::new(
                    &Arc::new(stored),
                    StoredEvent {
                        event,
                        receipt: None,
                    },
                )?);
            }
        }
        ratings::record(&mut tx, &history).await?;
        if !tx.append_all(&events).await? {
            return Ok(false);
        }
        tx.commit().await?;
        Ok(true)
    }
}
