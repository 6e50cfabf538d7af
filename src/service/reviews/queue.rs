//! Puts reviews in their requester's queues, counts them, and takes them out.

use std::cell::Cell;
use std::time::Duration;

use super::{Reviews, next_in};
use crate::domain::game::GameError;
use crate::formats::prose::counted;
use crate::service::hub::{Topic, Update};
use crate::service::search::{Matches, SearchResult};
use crate::service::{Result, ServiceError, StoredGame, Transaction};
use crate::store::games::{Filter, GameKey};
use crate::store::log::Entry;
use crate::store::requester::Requester;
use crate::store::reviews::performances;
use crate::store::reviews::queue::{self, Queue, Request};

/// A caller's further single reviews join its batch, so a script that sends hundreds counts as one.
const MOST_SINGLE: usize = 10;
const MOST_IN_BATCH: usize = 2000;

/// The finished games that pass a filter, by the state of their reviews.
#[derive(Clone, Copy, Default)]
pub struct ReviewCounts {
    pub games: u64,
    pub done: u64,
    /// Those of `done` that have no explanations.
    pub outdated: u64,
    pub queued: u64,
    pub failed: u64,
    pub indexing: u64,
    /// The queued game that is likely to be reviewed last.
    last_queued: Option<GameKey>,
}

impl Reviews {
    /// Adds the game to the requester's queue in `tx`, unless its review is up to date and `force` is off.
    pub(super) async fn add_one(
        &self,
        tx: &mut Transaction<'_>,
        stored: &StoredGame,
        requester: &Requester,
        force: bool,
    ) -> Result<()> {
        if !stored.is_over() {
            return Err(ServiceError::Refused {
                error: GameError::NotFinished,
                version: stored.version(),
            });
        }
        if !force && queue::is_settled(tx, requester, stored.key).await? {
            return Ok(());
        }
        let is_in_batch = queue::is_in_batch(tx, requester, stored.key).await?;
        if is_in_batch == Some(false) {
            return Ok(());
        }
        let mut queue = Queue {
            requester: *requester,
            is_batch: false,
        };
        queue.is_batch = queue.length(tx).await? >= MOST_SINGLE;
        let waiting = queue.length(tx).await?;
        if is_in_batch.is_none() {
            check_room(waiting, 1)?;
        }
        let request = Request {
            at: self.games.clock.now(),
            is_by_id: true,
            force,
        };
        add(tx, &queue, waiting, &[stored.key], request).await
    }

    /// Queues each finished game that passes the filter, unless its review is up to date.
    pub async fn queue_all(&self, filter: &Filter, requester: Requester) -> Result<()> {
        let _turn = self.turn_to_read().await?;
        let own = queue::requested(&*self.reader, Some(&requester)).await?;
        let reviewed = performances::reviewed(&self.reader).await?;
        let is_wanted = move |key| !own.contains(&key) && reviewed.get(&key) != Some(&false);
        let found = self.search.finished(filter, is_wanted, MOST_IN_BATCH);
        let Matches { wanted, games, .. } = complete(found.await?)?;
        if games.is_empty() {
            return Ok(());
        }

        let mut tx = self.begin().await?;
        // The same batch may have been sent twice at once.
        let own = queue::requested(&mut tx, Some(&requester)).await?;
        let mut keys = Vec::from_iter(games.iter().map(|game| game.key));
        keys.retain(|key| !own.contains(key));
        let queue = Queue {
            requester,
            is_batch: true,
        };
        let waiting = queue.length(&mut tx).await?;
        check_room(waiting, wanted - games.len() + keys.len())?;
        let request = Request {
            at: self.games.clock.now(),
            is_by_id: false,
            force: false,
        };
        add(&mut tx, &queue, waiting, &keys, request).await?;
        Ok(tx.commit().await?)
    }

    /// Takes back one requester's requests for the games that pass the filter, or else everyone's.
    pub async fn cancel(&self, mut filter: Filter, requester: Option<Requester>) -> Result<()> {
        let _turn = self.turn_to_read().await?;
        // Whoever queued a game could see it then, and the answer tells nothing.
        filter.with_unlisted = true;
        let requested = queue::requested(&*self.reader, requester.as_ref()).await?;
        if requested.is_empty() {
            return Ok(());
        }
        let is_requested = move |key| requested.contains(&key);
        let found = self.search.finished(&filter, is_requested, usize::MAX);
        let games = complete(found.await?)?.games;
        for games in games.chunks(Filter::MAX_IDS) {
            let keys = Vec::from_iter(games.iter().map(|game| game.key));
            let mut tx = self.begin().await?;
            let ended = queue::cancel(&mut tx, requester.as_ref(), &keys).await?;
            tx.log(self.games.clock.now(), [Entry::ReviewsEnded(ended)]);
            tx.commit().await?;
        }
        Ok(())
    }

    /// Once none is queued, or as they stand after `wait`.
    pub async fn count(
        &self,
        filter: &Filter,
        requester: &Requester,
        wait: Duration,
    ) -> Result<ReviewCounts> {
        if wait.is_zero() {
            return self.count_now(filter, requester).await;
        }
        let latest = Cell::new(ReviewCounts::default());
        // Every review on the server wakes this, so it searches again only when the wait may be over.
        let look = async |update: Option<Update>| {
            let is_still_queued = match update.and(latest.get().last_queued) {
                Some(key) => queue::is_queued(&self.db, key).await?,
                None => false,
            };
            if !is_still_queued {
                latest.set(self.count_now(filter, requester).await?);
            }
            Ok(latest.get())
        };
        let mut watch = self.games.hub().spectate(Topic::Reviews)?;
        let is_ready = |counts: &ReviewCounts| counts.queued == 0;
        watch.long_poll(wait, look, is_ready).await
    }

    async fn count_now(&self, filter: &Filter, requester: &Requester) -> Result<ReviewCounts> {
        let _turn = self.turn_to_read().await?;
        let own = queue::requested(&*self.reader, Some(requester)).await?;
        // In this order, a review that finishes between the two reads is in both, and not in neither.
        let unfinished = queue::unfinished(&self.reader).await?;
        let reviewed = performances::reviewed(&self.reader).await?;
        let count = move |counts: &mut ReviewCounts, key| {
            counts.games += 1;
            match (unfinished.get(&key), reviewed.get(&key)) {
                // That someone else has forced a new review changes nothing for this caller.
                (_, Some(false)) if !own.contains(&key) => counts.done += 1,
                (Some(true), _) => counts.failed += 1,
                (Some(false), _) => {
                    counts.queued += 1;
                    counts.last_queued = Some(counts.last_queued.map_or(key, |last| key.min(last)));
                }
                (None, Some(&is_outdated)) => {
                    counts.done += 1;
                    counts.outdated += u64::from(is_outdated);
                }
                (None, None) => {}
            }
        };
        let SearchResult { found, indexing } = self.search.count_finished(filter, count).await?;
        Ok(ReviewCounts { indexing, ..found })
    }
}

/// `waiting` is the queue's length until now. One that is not empty has its job already.
async fn add(
    tx: &mut Transaction<'_>,
    queue: &Queue,
    waiting: usize,
    keys: &[GameKey],
    request: Request,
) -> Result<()> {
    for keys in keys.chunks(Filter::MAX_IDS) {
        queue.add(tx, keys, request).await?;
    }
    if waiting == 0 {
        tx.schedule(next_in(queue, request.at));
    }
    Ok(())
}

fn check_room(waiting: usize, more: usize) -> Result<()> {
    if waiting + more <= MOST_IN_BATCH {
        return Ok(());
    }
    let advice = match more {
        ..=MOST_IN_BATCH => "Wait for some to finish, or cancel them with DELETE /v1/reviews.",
        _ => "Narrow the filter, for example with since and until.",
    };
    Err(ServiceError::LimitReached(format!(
        "A caller may have {MOST_IN_BATCH} games queued for review. You have {waiting}, and this would add {more}, \
         so none was added. {advice}"
    )))
}

fn complete<T>(result: SearchResult<T>) -> Result<T> {
    match result.indexing {
        0 => Ok(result.found),
        games => Err(ServiceError::Unavailable(format!(
            "The search index has yet to cover {}, which this call would miss. Try again shortly.",
            counted(games, "game")
        ))),
    }
}
