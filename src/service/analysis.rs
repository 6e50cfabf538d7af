//! The best move in a position, from the built-in engine or the operator's own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::games::create::PlayedStart;
use super::{Result, ServiceError};
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{Kind, MoveText, Position};
use crate::engine::uci::{UciEngine, UciError};
use crate::engine::{self, Analysis, Budget, Engines};
use crate::runtime::{Priority, SearchPool};

/// In a review, a slow machine stops short of the built-in engine's node budget here.
const TIME_PER_POSITION: Duration = Duration::from_millis(100);
/// A UCI engine that is slower than this stops short of its own.
const SLOWEST_NODES_PER_MS: u64 = 100;

/// A UCI engine that has been seen to start.
#[derive(Clone, Debug)]
pub struct ExternalEngine {
    path: PathBuf,
    name: String,
    review_nodes: u64,
}

impl ExternalEngine {
    pub fn check(path: &Path, review_nodes: u64) -> Result<ExternalEngine, UciError> {
        Ok(ExternalEngine {
            path: path.into(),
            name: UciEngine::start(path)?.name().into(),
            review_nodes,
        })
    }

    fn ask(
        &self,
        engines: &mut Engines,
        search: impl FnOnce(&mut UciEngine) -> Result<Analysis, UciError>,
    ) -> Result<Analysis> {
        let found = engines.external(&self.path).and_then(search);
        found.map_err(|error| {
            tracing::error!(%error, "the UCI engine failed");
            ServiceError::Unavailable(format!(
                "The chess engine {} failed and will be replaced: {error}",
                self.name
            ))
        })
    }
}

/// Whichever engine analyses one kind of game.
#[derive(Clone, Debug, Default)]
pub(super) struct Analyst(Option<ExternalEngine>);

impl Analyst {
    pub fn name(&self) -> &str {
        self.0
            .as_ref()
            .map_or(engine::NAME, |external| &external.name)
    }

    /// The most that a review spends on one search.
    pub fn review_budget(&self, kind: Kind) -> Budget {
        let Some(ExternalEngine { review_nodes, .. }) = self.0 else {
            return Budget::new(Engines::review_nodes(kind), TIME_PER_POSITION);
        };
        let time = Duration::from_millis(review_nodes / SLOWEST_NODES_PER_MS);
        Budget::new(review_nodes, time.max(TIME_PER_POSITION))
    }

    pub fn is_built_in(&self) -> bool {
        self.0.is_none()
    }

    /// `moves` lead from `start` to `position`.
    pub fn analyse(
        &self,
        engines: &mut Engines,
        path: (&Position, &[MoveText]),
        position: &Position,
        budget: &Budget,
    ) -> Result<Analysis> {
        if let Some(ending) = Analysis::of_ending(position) {
            return Ok(ending);
        }
        match self.external(path.0) {
            None => Ok(engines.analyse(position, budget)),
            Some((external, start)) => {
                external.ask(engines, |uci| uci.analyse(start, path.1, budget))
            }
        }
    }

    /// The best line that begins with none of the moves that `found` begin with, if there is one.
    fn next_best(
        &self,
        engines: &mut Engines,
        (start, moves): (&Position, &[MoveText]),
        position: &Position,
        found: &[Analysis],
        budget: &Budget,
    ) -> Result<Option<Analysis>> {
        let taken = Vec::from_iter(found.iter().filter_map(|found| found.line.first().copied()));
        let mut others = position.legal_moves();
        others.retain(|mv| !taken.contains(mv));
        if taken.is_empty() || others.is_empty() {
            return Ok(None);
        }
        let next = match self.external(start) {
            None => engines.analyse_without(position, &taken, budget),
            Some((external, start)) => external.ask(engines, |uci| {
                uci.analyse_among(start, moves, &others, budget)
            })?,
        };
        let is_new = next.line.first().is_some_and(|mv| others.contains(mv));
        Ok(is_new.then_some(next))
    }

    fn external<'a>(&self, start: &'a Position) -> Option<(&ExternalEngine, &'a Chess)> {
        match (&self.0, start) {
            (Some(external), Position::Chess(start)) => Some((external, start)),
            _ => None,
        }
    }
}

pub struct Analysed {
    pub position: Position,
    /// The best first. A position that is over has one, with no moves.
    pub lines: Vec<Analysis>,
    pub engine: String,
}

pub struct Analyser {
    pub(super) searches: SearchPool,
    external_engine: Option<ExternalEngine>,
    /// How many batches the live games had written when a review last asked for helpers.
    live_batches: AtomicU64,
}

impl Analyser {
    pub(super) fn new(searches: SearchPool, external_engine: Option<ExternalEngine>) -> Analyser {
        Analyser {
            searches,
            external_engine,
            live_batches: AtomicU64::default(),
        }
    }

    /// How many threads a review's next slice may use beside its own. There are none unless someone
    /// waits for it, and none while live games are writing, whose requests need the free core.
    pub(super) fn helpers(&self, priority: Priority, live_batches: u64) -> usize {
        let is_quiet = self.live_batches.swap(live_batches, Ordering::Relaxed) == live_batches;
        if is_quiet && priority == Priority::Background {
            self.searches.idle_cores().saturating_sub(1)
        } else {
            0
        }
    }

    /// Finds the `count` best moves, each in its share of `time`.
    pub async fn analyse(
        &self,
        opening: PlayedStart,
        time: Duration,
        count: u32,
    ) -> Result<Analysed> {
        let PlayedStart {
            start, moves, line, ..
        } = opening;
        let (analyst, position) = (self.analyst(start.kind()), line.position);
        let work = move |engines: &mut Engines, stop| {
            let count = position.legal_moves().len().clamp(1, count as usize);
            let budget = Budget {
                stop,
                ..Budget::time(time / count as u32)
            };
            let path = (&start, &moves[..]);
            let mut lines = vec![analyst.analyse(engines, path, &position, &budget)?];
            while lines.len() < count
                && !budget.stop.is_raised()
                && let Some(next) = analyst.next_best(engines, path, &position, &lines, &budget)?
            {
                lines.push(next);
            }
            // A later search may see further than the first did.
            let mover = position.side_to_move();
            lines.sort_by(|one, other| other.evaluation.compare(&one.evaluation, mover));
            Ok(Analysed {
                position,
                lines,
                engine: analyst.name().into(),
            })
        };
        self.searches.run(Priority::Request, time, work).await?
    }

    pub(super) fn analyst(&self, kind: Kind) -> Analyst {
        Analyst(self.external_engine.clone().filter(|_| kind == Kind::Chess))
    }
}
