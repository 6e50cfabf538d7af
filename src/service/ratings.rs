//! Rates finished games and corrected results, and tells a new game its players' ratings.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::games::NewEvent;
use super::log::Follower;
use super::threads::FOLLOWERS;
use super::{Games, Result, Transaction, Transactions};
use crate::domain::account::AccountName;
use crate::domain::game::{Change, Event, Moment, Seat, Setup};
use crate::domain::rating::{Effect, Origin, RatingChange, correct, rate};
use crate::domain::rules::{PerSide, Side};
use crate::store::games::StoredEvent;
use crate::store::log::{self, Entry, Numbered, ResultChange, Step};
use crate::store::ratings::{CurrentRatings, RatingKey};
use crate::store::renamings::StoredRenaming;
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

/// A result for two accounts.
struct ToRate {
    change: ResultChange,
    players: PerSide<AccountName>,
    /// False for the end of a game, which cannot have been rated before.
    is_entered: bool,
}

fn to_rate(entry: &Entry) -> Option<ToRate> {
    let change = match *entry {
        Entry::GameFinished {
            game,
            players,
            rated: Some(result),
            ..
        } => ResultChange {
            origin: Origin::Game(game.id),
            kind: result.kind,
            players,
            result: Some(result),
            is_listed: game.is_listed,
        },
        Entry::ResultChanged(change) => change,
        _ => return None,
    };
    let PerSide([first, second]) = change.players;
    Some(ToRate {
        change,
        players: PerSide([first?, second?]),
        is_entered: matches!(entry, Entry::ResultChanged(_)),
    })
}

impl Follower for Ratings {
    fn name(&self) -> &'static str {
        "ratings"
    }

    fn wants(&self, entry: &Entry) -> bool {
        to_rate(entry).is_some()
    }

    fn apply<'a>(&'a self, entries: &'a [Numbered], step: Step) -> BoxFuture<'a, Result<bool>> {
        self.rate_all(entries, step).boxed()
    }
}

impl Ratings {
    /// Each game also gets an event with the changes, unless it has been deleted.
    async fn rate_all(&self, entries: &[Numbered], step: Step) -> Result<bool> {
        let results = entries
            .iter()
            .filter_map(|row| Some((row.at, to_rate(row.entry.as_ref()?)?)));
        let mut results = Vec::from_iter(results);
        let ids = results
            .iter()
            .filter_map(|(_, one)| one.change.origin.game());
        let finished = self.games.load_all(ids.collect(), &FOLLOWERS).await?;
        let mut tx = self.transactions.begin().await?;
        if !log::advance(&mut tx, step).await? {
            return Ok(false);
        }
        // An entry may still have a name that its account has just left. None changes while the log is locked.
        let mut renamings = renamings::all(&mut tx).await?;
        renamings.retain(|one| one.is_switched);
        let mut accounts = Vec::new();
        for name in results.iter_mut().flat_map(|(_, one)| &mut one.players.0) {
            let renaming = renamings.iter().find(|one| one.old_name == *name);
            *name = renaming.and_then(|one| one.new_name).unwrap_or(*name);
            accounts.push(*name);
        }
        let mut ledger = Ledger {
            known: ratings::of(&mut tx, &accounts).await?,
            unstored: Vec::new(),
            renamings,
        };
        let mut by_game = HashMap::new();
        for (at, result) in results {
            let changes = ledger.enter(&mut tx, &result, at).await?;
            by_game.extend(result.change.origin.game().zip(changes));
        }
        ledger.store(&mut tx).await?;
        let mut events = Vec::new();
        for (id, stored) in finished {
            let Some(&changes) = by_game.get(&id) else {
                continue;
            };
            let at = self.games.clock.now().max(stored.game.state().updated_at);
            let event = StoredEvent {
                event: Event::new(at, Change::Rated { changes }),
                receipt: None,
            };
            events.push(NewEvent::new(&Arc::new(stored), event)?);
        }
        if !tx.append_all(&events).await? {
            return Ok(false);
        }
        tx.commit().await?;
        Ok(true)
    }
}

/// The ratings that one transaction works on.
struct Ledger {
    known: CurrentRatings,
    unstored: Vec<(RatingKey, RatingChange)>,
    renamings: Vec<StoredRenaming>,
}

impl Ledger {
    /// Gives all that the result has now done to each rating, or none if it changed nothing.
    async fn enter(
        &mut self,
        tx: &mut Transaction<'_>,
        one: &ToRate,
        at: Moment,
    ) -> Result<Option<PerSide<f64>>> {
        let ResultChange { kind, result, .. } = one.change;
        let effects = self.effects(tx, one).await?;
        let before = PerSide::from_fn(|side| self.known.get(one.players[side], kind));
        let after = match (effects, result) {
            (Some(effects), _) if result.is_some() || effects[Side::One].is_counted => {
                correct(before, effects, result, at)
            }
            (None, Some(result)) => rate(before, result.winner, at),
            _ => return Ok(None),
        };
        let mut totals = PerSide::from_fn(|side| effects.map_or(0.0, |all| all[side].change));
        for side in Side::BOTH {
            let change = RatingChange {
                origin: one.change.origin,
                is_unlisted: !one.change.is_listed,
                is_correction: effects.is_some(),
                is_counted: result.is_some(),
                after: after[side],
                change: after[side].glicko.rating - before[side].glicko.rating,
            };
            totals[side] += change.change;
            let holder = (one.players[side], kind);
            self.known.set(holder, after[side]);
            self.unstored.push((holder, change));
        }
        Ok(Some(totals))
    }

    /// What the result has done to the ratings before, if anything.
    async fn effects(
        &mut self,
        tx: &mut Transaction<'_>,
        one: &ToRate,
    ) -> Result<Option<PerSide<Effect>>> {
        if !one.is_entered {
            return Ok(None);
        }
        self.store(tx).await?;
        let mut effects = PerSide([None; 2]);
        for side in Side::BOTH {
            let name = one.players[side];
            let renaming = self.renamings.iter().find(|one| one.new_name == Some(name));
            let names = [name, renaming.map_or(name, |one| one.old_name)];
            let ResultChange { kind, origin, .. } = one.change;
            effects[side] = ratings::effect(&mut *tx, &names, kind, origin).await?;
        }
        let PerSide([first, second]) = effects;
        Ok(first.zip(second).map(|both| PerSide(both.into())))
    }

    async fn store(&mut self, tx: &mut Transaction<'_>) -> Result<()> {
        Ok(ratings::record(tx, &std::mem::take(&mut self.unstored)).await?)
    }
}
