//! The best move in a position, from the built-in engine or the operator's own.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::games::create::PlayedStart;
use super::{Result, ServiceError};
use crate::domain::game::Ruling;
use crate::domain::review::Evaluation;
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

    /// What a review spends on a position.
    pub fn review_budget(&self, kind: Kind) -> Budget {
        let Some(ExternalEngine { review_nodes, .. }) = self.0 else {
            return Budget::new(Engines::review_nodes(kind), TIME_PER_POSITION);
        };
        let time = Duration::from_millis(review_nodes / SLOWEST_NODES_PER_MS);
        Budget::new(review_nodes, time.max(TIME_PER_POSITION))
    }

    /// `moves` lead from `start` to `position`.
    pub fn analyse(
        &self,
        engines: &mut Engines,
        (start, moves): (&Position, &[MoveText]),
        position: &Position,
        budget: &Budget,
    ) -> Result<Analysis> {
        let dead = || Ruling::on(position.clone()).by_search();
        if let Some(outcome) = position.status().outcome().or_else(dead) {
            let evaluation = Evaluation::finished(position.kind(), outcome);
            return Ok(Analysis {
                line: Vec::new(),
                evaluation,
                nodes: 0,
            });
        }
        let (Some(external), Position::Chess(start)) = (&self.0, start) else {
            return Ok(engines.analyse(position, budget));
        };
        engines
            .external(&external.path)
            .and_then(|uci| uci.analyse(start, moves, budget))
            .map_err(|error| {
                tracing::error!(%error, "the UCI engine failed");
                ServiceError::Unavailable(format!(
                    "The chess engine {} failed and will be replaced: {error}",
                    external.name
                ))
            })
    }
}

pub struct Analysed {
    pub position: Position,
    pub analysis: Analysis,
    pub engine: String,
}

pub struct Analyser {
    pub(super) searches: SearchPool,
    external_engine: Option<ExternalEngine>,
}

impl Analyser {
    pub(super) fn new(searches: SearchPool, external_engine: Option<ExternalEngine>) -> Analyser {
        Analyser {
            searches,
            external_engine,
        }
    }

    pub async fn analyse(&self, opening: PlayedStart, time: Duration) -> Result<Analysed> {
        let PlayedStart {
            start, moves, line, ..
        } = opening;
        let analyst = self.analyst(start.kind());
        let work = move |engines: &mut Engines, stop| {
            let budget = Budget {
                stop,
                ..Budget::time(time)
            };
            let analysis = analyst.analyse(engines, (&start, &moves), &line.position, &budget)?;
            Ok(Analysed {
                position: line.position,
                analysis,
                engine: analyst.name().into(),
            })
        };
        self.searches.run(Priority::Request, time, work).await?
    }

    pub(super) fn analyst(&self, kind: Kind) -> Analyst {
        Analyst(self.external_engine.clone().filter(|_| kind == Kind::Chess))
    }
}
