//! Searches that no SQL index answers: by words, opening, rating and position, sorted or counted.
//!
//! Each server holds a card for every game in its [`catalog`], and goes through all of them. A million
//! take milliseconds, and one test of a card then serves every mix of filters on both databases.

mod catalog;
mod damage;
mod finished;
mod indexer;
mod matcher;
mod tally;

use std::collections::BinaryHeap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{Datelike, NaiveDate};
use tokio::sync::{OwnedRwLockReadGuard, RwLock, Semaphore};
use tokio::time::timeout;

pub use finished::{Match, Matches};
pub(super) use indexer::{Indexer, start as start_indexing};

use super::threads::cores;
use super::{Result, ServiceError};
use crate::domain::game::GameId;
use crate::store::games::{self, Filter, GameKey, Order, Page};
use crate::store::reviews::performances;
use crate::store::{Db, index};
use catalog::{Block, Catalog, MOST_BEHIND};
use damage::DamagedBlocks;
use matcher::Matcher;

const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// With fewer games, a first search loads the catalog too quickly for anyone to notice.
const WORTH_PRELOADING: i64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Stored(Order),
    /// Undated games come last, and those of one day in the same order by storage.
    Played(Order),
}

/// What a list is sorted by. A cursor is the sort key of a page's last game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    pub key: GameKey,
    /// Only in an order by date.
    pub played_on: Option<NaiveDate>,
}

impl Sort {
    /// Lower comes first.
    fn rank(self, SortKey { key, played_on }: SortKey) -> (i64, i64) {
        let (Sort::Stored(order) | Sort::Played(order)) = self;
        let sign = if order == Order::OldestFirst { 1 } else { -1 };
        let day = played_on.map(|day| sign * i64::from(day.year() * 400 + day.ordinal() as i32));
        (day.unwrap_or(i64::MAX), sign * key.0)
    }
}

/// An answer, and the number of games that it does not yet cover.
pub struct SearchResult<T> {
    pub found: T,
    pub indexing: u64,
}

pub struct Search {
    db: Arc<Db>,
    /// Searches read it side by side, and one of them brings it up to date for all.
    catalog: Arc<RwLock<Catalog>>,
    /// One for each core.
    threads: Arc<Semaphore>,
    damaged: Arc<DamagedBlocks>,
}

impl Search {
    pub(super) fn new(db: Arc<Db>) -> Search {
        let damaged = Arc::<DamagedBlocks>::default();
        Search {
            db,
            catalog: Arc::new(RwLock::new(Catalog::new(damaged.clone()))),
            threads: Arc::new(Semaphore::new(cores())),
            damaged,
        }
    }

    /// The number of games that a search would not cover, without making one.
    pub async fn indexing(&self) -> Result<u64> {
        let states = index::block_states(&self.db).await?;
        let behind: usize = states.iter().map(index::BlockState::behind).sum();
        Ok(if behind > MOST_BEHIND {
            behind as u64
        } else {
            0
        })
    }

    /// Brings a large archive's catalog up to date, so that the next search need not.
    async fn preload(&self) -> Result<()> {
        if games::last_key(&self.db).await?.0 < WORTH_PRELOADING {
            return Ok(());
        }
        let (began, is_first) = (Instant::now(), self.catalog.read().await.blocks.is_empty());
        self.catalog_as_of(began).await?;
        if is_first {
            let duration_ms = began.elapsed().as_millis() as u64;
            tracing::info!(duration_ms, "the search index is loaded");
        }
        Ok(())
    }

    /// The first `size` games that come after `after`.
    pub async fn page(
        &self,
        filter: &Filter,
        sort: Sort,
        after: Option<SortKey>,
        size: usize,
    ) -> Result<SearchResult<Vec<SortKey>>> {
        let after = after.map(|sort_key| sort.rank(sort_key));
        self.run(filter, move |matcher| {
            let (mut best, mut blocks) = (BinaryHeap::new(), Vec::from_iter(0..matcher.blocks()));
            if let Sort::Stored(Order::NewestFirst) | Sort::Played(Order::NewestFirst) = sort {
                blocks.reverse();
            }
            let is_by_date = matches!(sort, Sort::Played(_));
            for block in blocks {
                // The best that any of its games could rank.
                let days = matcher.catalog.blocks[block]
                    .days
                    .into_iter()
                    .flat_map(<[_; 2]>::from);
                let earliest = days
                    .map(|day| {
                        sort.rank(SortKey {
                            key: GameKey(0),
                            played_on: Some(day),
                        })
                        .0
                    })
                    .min();
                let is_beaten =
                    |&((worst, _), _): &((i64, i64), SortKey)| worst < earliest.unwrap_or(i64::MAX);
                if is_by_date && best.len() == size && best.peek().is_some_and(is_beaten) {
                    continue;
                }
                matcher.each_in(block, |hit| {
                    let sort_key = SortKey {
                        key: hit.key,
                        played_on: hit.card.played_on.filter(|_| is_by_date),
                    };
                    let rank = sort.rank(sort_key);
                    let is_better =
                        best.len() < size || best.peek().is_some_and(|&(worst, _)| rank < worst);
                    if is_better && Some(rank) > after {
                        best.push((rank, sort_key));
                        if best.len() > size {
                            best.pop();
                        }
                    }
                });
                if best.len() == size && !is_by_date {
                    break;
                }
            }
            best.into_sorted_vec()
                .into_iter()
                .map(|(_, sort_key)| sort_key)
                .collect()
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        filter: &Filter,
        work: impl FnOnce(&Matcher) -> T + Send + 'static,
    ) -> Result<SearchResult<T>> {
        self.run_on(filter, |_| true, work).await
    }

    /// `work` may go through the games of only those blocks that are `needed`.
    async fn run_on<T: Send + 'static>(
        &self,
        filter: &Filter,
        needed: impl Fn(&Block) -> bool,
        work: impl FnOnce(&Matcher) -> T + Send + 'static,
    ) -> Result<SearchResult<T>> {
        let mut asked_at = Instant::now();
        let thread = timeout(LONGEST_WAIT, self.threads.clone().acquire_owned()).await;
        let thread = thread.map_err(|_| ServiceError::busy("other searches"))?;
        let mut sets = Vec::new();
        if let Some(ids) = &filter.ids {
            sets.push(self.keys_of(ids).await?);
        }
        for term in filter.terms() {
            sets.push(games::with_term(&self.db, term).await?);
        }
        if let Some(is_reviewed) = filter.reviewed {
            sets.push(performances::passing(&self.db, is_reviewed).await?);
        }
        let (catalog, indexing, postings) = loop {
            let (catalog, indexing) = self.catalog_as_of(asked_at).await?;
            let Some(position) = &filter.refinement.position else {
                break (catalog, indexing, None);
            };
            if let Some(postings) = catalog.postings(&self.db, position.key(), &needed).await? {
                break (catalog, indexing, Some(postings));
            }
            drop(catalog);
            self.catalog.write().await.outdate();
            asked_at = Instant::now();
        };
        let filter = filter.clone();
        let found = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            work(&Matcher::new(&catalog, &filter, &sets, postings))
        });
        Ok(SearchResult {
            found: found.await?,
            indexing,
        })
    }

    /// The catalog with all that was stored before `moment`, and the number of games that it leaves out.
    async fn catalog_as_of(&self, moment: Instant) -> Result<(OwnedRwLockReadGuard<Catalog>, u64)> {
        let catalog = self.catalog.clone().read_owned().await;
        if let Some(left_out) = catalog.covers(&self.db, moment).await? {
            return Ok((catalog, left_out));
        }
        drop(catalog);
        let mut catalog = self.catalog.clone().write_owned().await;
        let left_out = catalog.catch_up(&self.db, moment).await?;
        Ok((catalog.downgrade(), left_out))
    }

    async fn keys_of(&self, ids: &[GameId]) -> Result<Vec<GameKey>> {
        let filter = Filter {
            ids: Some(ids.to_vec()),
            with_unlisted: true,
            ..Filter::default()
        };
        let all = Page {
            order: Order::OldestFirst,
            after: None,
            size: Filter::MAX_IDS as u32,
        };
        Ok(games::search(&self.db, &filter, all).await?)
    }
}
