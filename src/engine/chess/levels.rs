//! What makes each level of bot as strong as it is.

use std::time::Duration;

use super::root::MAX_DEPTH;
use crate::domain::game::Level;
use crate::domain::rules::chess::Chess;
use crate::engine::Budget;

const TIME_PER_MOVE: Duration = Duration::from_secs(1);
const OPENING_MOVES: u32 = 4;
/// Enough to vary the opening, too little to choose a bad one.
const OPENING_WHIM: i32 = 30;
/// A forced move is searched only to learn how the game stands.
const FORCED_MOVE_DEPTH: i32 = 4;

pub struct Strength {
    nodes: u64,
    depth: i32,
    /// Each move is favoured by a random number of centipawns up to this.
    whim: i32,
}

impl Strength {
    pub fn of(level: Level) -> Strength {
        let (nodes, depth, whim) = match level.get() {
            1 => (1_000, 1, 900),
            2 => (2_500, 2, 450),
            3 => (5_000, 3, 250),
            4 => (10_000, 5, 150),
            5 => (25_000, MAX_DEPTH, 80),
            6 => (70_000, MAX_DEPTH, 40),
            7 => (220_000, MAX_DEPTH, 15),
            _ => (u64::MAX, MAX_DEPTH, 2),
        };
        Strength { nodes, depth, whim }
    }

    pub fn budget(&self) -> Budget {
        Budget::new(self.nodes, TIME_PER_MOVE)
    }

    pub fn depth(&self, legal_moves: usize) -> i32 {
        if legal_moves == 1 {
            self.depth.min(FORCED_MOVE_DEPTH)
        } else {
            self.depth
        }
    }

    pub fn whim(&self, position: &Chess) -> i32 {
        let board = position.board();
        if board.colors(!board.side_to_move()).len() == 1 {
            // Nobody enjoys being chased aimlessly for fifty moves.
            self.whim.min(2)
        } else if position.fullmove_number() <= OPENING_MOVES && board.occupied().len() >= 28 {
            self.whim.max(OPENING_WHIM)
        } else {
            self.whim
        }
    }
}
