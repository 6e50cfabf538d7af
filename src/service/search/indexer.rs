//! Builds the stored blocks of the search index in the background. While moves or imports are being written, it
//! rests between blocks.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::seq::SliceRandom;
use tokio::time::sleep;

use super::Search;
use super::catalog::GAMES_AT_ONCE;
use crate::service::{
    ChangeLog, Core, Games, Importer, Result, ServiceError, Transactions, spawn_blocking,
};
use crate::store::games::{self, Moves};
use crate::store::index::{self, BlockState, Draft};
use crate::store::{Db, Readers, log};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Fewer changes than this wait for the next sweep. Searches cover them meanwhile.
const WORTH_BUILDING: usize = 1024;
const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// Beside other writes, it rests this many times as long as it worked.
const REST_FACTOR: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(5);
/// It picks among so many blocks, so that two servers seldom build the same one.
const CHOICE: usize = 8;

pub struct Indexer {
    db: Arc<Db>,
    transactions: Arc<Transactions>,
    log: Arc<ChangeLog>,
    games: Arc<Games>,
    importer: Arc<Importer>,
    search: Arc<Search>,
}

pub(in crate::service) fn start(
    core: &Core,
    search: Arc<Search>,
    importer: Arc<Importer>,
) -> Arc<Indexer> {
    let indexer = Arc::new(Indexer {
        db: core.runtime.db.through(Readers::Searches),
        transactions: core.transactions.clone(),
        log: core.log.clone(),
        games: core.games.clone(),
        importer,
        search,
    });
    core.runtime
        .supervisor
        .spawn("index", &indexer, Indexer::run);
    indexer
}

impl Indexer {
    /// Returns once no stored block shows a game as it was before a change that has been committed by now.
    pub async fn take_in_changes(&self) -> Result<()> {
        self.log.applied().await?;
        let last_entry = log::span(&*self.db).await?.last;
        let is_outdated = |state: &BlockState| {
            !state.changes.is_empty()
                && (state.snapshot).is_none_or(|built| built.log_cursor < last_entry)
        };
        let mut rest = Duration::ZERO;
        loop {
            let states = index::block_states(&self.db).await?;
            let Some(state) = states.into_iter().find(is_outdated) else {
                return Ok(());
            };
            sleep(rest).await;
            rest = self.build_timed(&state).await?;
        }
    }

    async fn run(self: Arc<Self>) {
        let mut swept_at = None::<Instant>;
        loop {
            let is_sweep = swept_at.is_none_or(|at| at.elapsed() >= SWEEP_EVERY);
            match self.step(is_sweep).await {
                Ok(left) if left >= WORTH_BUILDING => continue,
                Ok(_) if is_sweep => swept_at = Some(Instant::now()),
                Ok(_) | Err(ServiceError::Unavailable(_)) => {}
                Err(error) => {
                    tracing::error!(%error, "the search index could not be built");
                    sleep(SWEEP_EVERY).await;
                }
            }
            sleep(LOOK_EVERY).await;
        }
    }

    /// Gives the number of games that still wait. A sweep that leaves few also preloads the catalog.
    async fn step(&self, is_sweep: bool) -> Result<usize> {
        let left = self
            .build_one(if is_sweep { 1 } else { WORTH_BUILDING })
            .await?;
        if is_sweep && left < WORTH_BUILDING {
            self.search.preload().await?;
        }
        Ok(left)
    }

    /// If at least `least` games wait or one block is damaged, builds a block. Gives the number that wait in the others.
    async fn build_one(&self, least: usize) -> Result<usize> {
        let mut reported = self.search.damaged.reported();
        let mut states = index::block_states(&self.db).await?;
        if reported.is_empty() && states.iter().map(BlockState::behind).sum::<usize>() < least {
            return Ok(0);
        }
        self.search.damaged.mark(&mut states);
        reported.retain(|&snapshot| states.iter().all(|state| state.damaged != Some(snapshot)));
        self.search.damaged.forget(&reported);
        states.retain(|state| state.behind() > 0);
        states.sort_by_key(|state| Reverse((state.behind(), state.block)));
        let choice = states.len().min(CHOICE);
        states[..choice].shuffle(&mut rand::rng());
        let Some((chosen, others)) = states.split_first() else {
            return Ok(0);
        };
        sleep(self.build_timed(chosen).await?).await;
        Ok(others.iter().map(BlockState::behind).sum())
    }

    /// Gives the time to rest before the next block.
    async fn build_timed(&self, state: &BlockState) -> Result<Duration> {
        let (began, live_batches) = (Instant::now(), self.games.batches());
        self.build(state).await?;
        if !self.importer.is_busy() && self.games.batches() == live_batches {
            return Ok(Duration::ZERO);
        }
        Ok(LONGEST_REST.min(began.elapsed() * REST_FACTOR))
    }

    async fn build(&self, state: &BlockState) -> Result<()> {
        let (mut draft, block) = (Draft::default(), state.block);
        if state.damaged.is_some() {
            tracing::error!(
                block,
                "a block of the search index is damaged, and is being built again"
            );
        }
        // An entry that is still pending would count as a change to the new block.
        self.log.caught_up().await;
        let log_cursor = log::span(&*self.db).await?.last;
        for keys in state.keys().chunks(GAMES_AT_ONCE) {
            let rows = games::listed(&self.db, keys, Moves::All).await?;
            let take_in = move || {
                for game in rows.read() {
                    draft.add(&game);
                }
                draft
            };
            draft = spawn_blocking(take_in).await?;
        }
        let last_key = state.last_key();
        let built = spawn_blocking(move || draft.finish(block, last_key, log_cursor)).await?;
        let mut tx = self.transactions.begin().await?;
        index::replace(&mut tx, state, built).await?;
        Ok(tx.commit().await?)
    }
}
