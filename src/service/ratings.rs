//! Rates finished games, and tells a new game its players' ratings.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Result, StoredGame};
use crate::domain::game::{Change, Event, GameId, Moment, Seat, Setup};
use crate::domain::news::News;
use crate::domain::rating::{RatingChange, rate};
use crate::domain::rules::{PerSide, Side};
use crate::store::games::{self, Append, StoredEvent};
use crate::store::{Source, Transaction, ratings};

/// Gives the accounts in those of these games that are rated their present ratings.
pub async fn stamp<'a>(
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
            let rating = |account| known.get(account, header.start.kind()).glicko.rating;
            seat.rating = seat.account().map(rating);
        }
    }
    Ok(())
}

/// Rates each result in `news`, in order, and records that in its game if it is among `finished`.
///
/// Gives the games as they then stand. None means that one had changed, and `tx` must be dropped.
pub async fn apply(
    tx: &mut Transaction<'_>,
    news: &[News],
    mut finished: HashMap<GameId, StoredGame>,
    now: Moment,
) -> Result<Option<Vec<Arc<StoredGame>>>> {
    let results = news.iter().filter_map(|news| {
        let [first, second] = news.accounts;
        Some((
            news,
            news.subject?,
            news.result?,
            PerSide([first?, second?]),
        ))
    });
    let results = Vec::from_iter(results);
    let accounts = Vec::from_iter(results.iter().flat_map(|(.., players)| players.0));
    let mut known = ratings::of(&mut *tx, &accounts).await?;
    let (mut history, mut appends, mut rated) = (Vec::new(), Vec::new(), Vec::new());
    for (news, game, result, players) in results {
        let holder = |side| (players[side], result.kind);
        let before = PerSide::from_fn(|side| known.get(players[side], result.kind));
        let after = rate(before, result.winner, news.at);
        let changes =
            PerSide::from_fn(|side| after[side].glicko.rating - before[side].glicko.rating);
        for side in Side::BOTH {
            known.set(holder(side), after[side]);
            let change = RatingChange {
                game,
                is_unlisted: !news.is_public,
                after: after[side],
                change: changes[side],
            };
            history.push((holder(side), change));
        }
        if let Some(before) = finished.remove(&game) {
            let event = Event::new(
                now.max(before.game.state().updated_at),
                Change::Rated { changes },
            );
            let (event, mut after) = (
                StoredEvent {
                    event,
                    receipt: None,
                },
                before.clone(),
            );
            after.apply(event.clone())?;
            appends.push(Append::new(
                game,
                before.key,
                &event,
                [&before.game, &after.game],
            ));
            rated.push(Arc::new(after));
        }
    }
    ratings::record(tx, &history).await?;
    let won = games::append(tx, &Vec::from_iter(&appends)).await?;
    Ok((!won.contains(&false)).then_some(rated))
}
