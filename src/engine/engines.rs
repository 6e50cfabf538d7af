use std::path::Path;

use super::chess::{self, ChessSearch};
use super::tic_tac_toe::{self, TicTacToeSearch};
use super::uci::{UciEngine, UciError};
use super::ultimate::{self, UltimateSearch};
use super::{Analysis, Budget, Searcher};
use crate::domain::game::Level;
use crate::domain::rules::{Kind, MoveText, Position};

/// One thread's search for each kind, chosen by the position at run time.
#[derive(Default)]
pub struct Engines {
    tic_tac_toe: TicTacToeSearch,
    ultimate: UltimateSearch,
    chess: ChessSearch,
    external: Option<UciEngine>,
}

impl Engines {
    /// What a bot of this level may spend on a move.
    pub fn budget(kind: Kind, level: Level) -> Budget {
        match kind {
            Kind::TicTacToe => TicTacToeSearch::budget(level),
            Kind::Ultimate => UltimateSearch::budget(level),
            Kind::Chess => ChessSearch::budget(level),
        }
    }

    /// The most that a review spends on one search.
    pub fn review_nodes(kind: Kind) -> u64 {
        match kind {
            Kind::TicTacToe => tic_tac_toe::REVIEW_NODES,
            Kind::Ultimate => ultimate::REVIEW_NODES,
            Kind::Chess => chess::REVIEW_NODES,
        }
    }

    pub fn analyse(&mut self, position: &Position, budget: &Budget) -> Analysis {
        match position {
            Position::TicTacToe(position) => self.tic_tac_toe.analyse(position, budget),
            Position::Ultimate(position) => self.ultimate.analyse(position, budget),
            Position::Chess(position) => self.chess.analyse(position, budget),
        }
    }

    /// The best of the moves that are not `excluded`, of which there must be one.
    pub fn analyse_without(
        &mut self,
        position: &Position,
        excluded: &[MoveText],
        budget: &Budget,
    ) -> Analysis {
        match position {
            Position::TicTacToe(at) => self.tic_tac_toe.analyse_without(at, excluded, budget),
            Position::Ultimate(at) => self.ultimate.analyse_without(at, excluded, budget),
            Position::Chess(at) => self.chess.analyse_without(at, excluded, budget),
        }
    }

    pub fn play(
        &mut self,
        position: &Position,
        level: Level,
        budget: &Budget,
        seed: u64,
    ) -> Analysis {
        match position {
            Position::TicTacToe(position) => self.tic_tac_toe.play(position, level, budget, seed),
            Position::Ultimate(position) => self.ultimate.play(position, level, budget, seed),
            Position::Chess(position) => self.chess.play(position, level, budget, seed),
        }
    }

    /// This thread's copy of the UCI engine at `path`, started on first use.
    pub fn external(&mut self, path: &Path) -> Result<&mut UciEngine, UciError> {
        let engine = self
            .external
            .take()
            .map_or_else(|| UciEngine::start(path), Ok)?;
        Ok(self.external.insert(engine))
    }
}
