//! The rules of thumb by which the search looks less deeply at a move, or not at all.

use std::sync::LazyLock;

use cozy_chess::{Board, Move, Piece};

use super::table::{Bound, Entry};
use super::{exchange, score};

/// Natural logarithms, times 32.
static LOGARITHMS: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|n| (32.0 * (n.max(1) as f64).ln()) as i32));

pub enum Verdict {
    Search,
    Skip,
    /// Skip this move and every quiet one after it that gives no check.
    SkipQuiets,
}

/// What is known about a position before its moves are tried.
pub struct Node {
    pub depth: i32,
    /// None in check.
    pub estimate: Option<i32>,
    /// Whether its exact score is wanted, and not only a bound.
    pub is_principal: bool,
    /// Whether the mover stands better than on its previous turn.
    pub is_improving: bool,
}

impl Node {
    pub fn is_far_ahead(&self, lead: i32) -> bool {
        self.depth <= 3 && lead >= 30 + 150 * (self.depth - i32::from(self.is_improving))
    }

    /// How much less deeply to search after passing, to test whether the lead survives even that.
    /// With only pawns, having to move is too often the whole problem.
    pub fn pass_reduction(&self, board: &Board, lead: i32) -> Option<i32> {
        (self.depth >= 3 && lead >= 0 && !has_only_pawns(board))
            .then(|| 3 + self.depth / 4 + (lead / 250).min(2))
    }

    /// A deep node also has to show that some real move does as well as the pass.
    pub fn zugzwang_test(&self, reduction: i32) -> Option<Node> {
        (self.depth >= 7).then(|| Node {
            depth: (self.depth - reduction).max(2),
            ..*self
        })
    }

    /// Judges the `count`th move. Only a quiet move has a `standing`, from its history.
    pub fn judge(
        &self,
        board: &Board,
        mv: Move,
        count: i32,
        standing: Option<i32>,
        checks: bool,
        alpha: i32,
    ) -> Verdict {
        let depth = self.depth;
        let Some(estimate) = self.estimate.filter(|_| depth <= 7 && !checks) else {
            return Verdict::Search;
        };
        let mut affordable = 100 * depth;
        if let Some(standing) = standing {
            let patience = (4 + depth * depth) / (2 - i32::from(self.is_improving));
            if count > patience + 1 && !self.is_principal {
                return Verdict::SkipQuiets;
            }
            let reduced = (depth - late_move_reduction(depth, count)).max(0);
            let is_futile = estimate + 120 + 110 * reduced <= alpha && !score::is_mate(alpha);
            if is_futile || standing < -5000 * depth {
                return Verdict::Skip;
            }
            affordable = 30 * reduced * reduced;
        }
        if self.is_principal || exchange::gains_at_least(board, mv, -affordable) {
            Verdict::Search
        } else {
            Verdict::Skip
        }
    }

    /// Plies taken off the `count`th move, which is quiet or loses material, and gives no check.
    pub fn reduction(&self, count: i32, standing: Option<i32>, is_killer: bool) -> i32 {
        let plies = late_move_reduction(self.depth, count) + i32::from(!self.is_improving)
            - i32::from(self.is_principal)
            - i32::from(is_killer)
            - standing.map_or(1, |standing| standing / 10_000);
        plies.max(0)
    }
}

fn late_move_reduction(depth: i32, count: i32) -> i32 {
    let log = |n: i32| LOGARITHMS[n.clamp(0, 63) as usize];
    (1600 + log(depth) * log(count)) / 2400
}

/// The score that all other moves must stay below for `mv` to deserve an extra ply.
pub fn singular_floor(entry: &Entry, mv: Move, depth: i32) -> Option<i32> {
    let is_candidate = depth >= 7
        && entry.best == Some(mv)
        && entry.bound != Bound::Upper
        && entry.depth >= depth - 3
        && !score::is_mate(entry.score);
    is_candidate.then_some(entry.score - 3 * depth)
}

/// Whether `mv` cannot make up `deficit`, even with a generous positional gain.
pub fn is_futile_capture(board: &Board, mv: Move, deficit: i32) -> bool {
    let gain = exchange::victim(board, mv).map_or(0, exchange::value);
    mv.promotion.is_none() && 2 * gain + 150 < deficit
}

pub fn has_only_pawns(board: &Board) -> bool {
    let ours = board.colors(board.side_to_move());
    ours.is_subset(board.pieces(Piece::Pawn) | board.pieces(Piece::King))
}
