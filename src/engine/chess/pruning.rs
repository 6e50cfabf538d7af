//! The rules of thumb by which the search looks less deeply at a move, or not at all.

use std::sync::LazyLock;

use cozy_chess::{Board, Move, Piece};

use super::table::{Bound, Entry};
use super::{exchange, score};

/// Reductions are summed in fractions of a ply.
const PLY: i32 = 1024;

/// Natural logarithms, times 32.
static LOGARITHMS: LazyLock<[i32; 64]> =
    LazyLock::new(|| std::array::from_fn(|n| (32.0 * (n.max(1) as f64).ln()) as i32));

pub enum Verdict {
    Search,
    Skip,
    /// Skip this move and every quiet one after it that gives no check.
    SkipQuiets,
}

/// What a search of a position is expected to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// Its exact score is wanted, and not only a bound.
    Principal,
    /// One move will be good enough.
    Cutoff,
    /// Every move will fail.
    Failure,
}

impl Outlook {
    /// For the position after the first move.
    pub fn opposite(self) -> Outlook {
        match self {
            Outlook::Principal => Outlook::Principal,
            Outlook::Cutoff => Outlook::Failure,
            Outlook::Failure => Outlook::Cutoff,
        }
    }
}

/// What is known about a position before its moves are tried.
pub struct Node {
    pub depth: i32,
    /// None in check.
    pub estimate: Option<i32>,
    pub outlook: Outlook,
    /// Whether the mover stands better than on its previous turn, or well enough already.
    pub is_improving: bool,
    /// Whether the evaluation has been far out in positions like this one.
    pub is_murky: bool,
}

impl Node {
    pub fn is_far_ahead(&self, lead: i32) -> bool {
        let margin =
            20 + 95 * (self.depth - i32::from(self.is_improving)) + 40 * i32::from(self.is_murky);
        self.depth <= 8 && lead >= margin
    }

    /// Whether only a capture could make up `deficit`.
    pub fn is_far_behind(&self, deficit: i32) -> bool {
        self.depth <= 3 && deficit > 100 + 290 * self.depth
    }

    /// How much less deeply to search after passing, to test whether the lead survives even that.
    /// With only pawns, having to move is too often the whole problem.
    pub fn pass_reduction(&self, board: &Board, lead: i32) -> Option<i32> {
        (self.depth >= 3 && lead >= 0 && !has_only_pawns(board))
            .then(|| 4 + (self.depth + 2) / 4 + (lead / 200).min(3))
    }

    /// By how much a capture has to succeed in a shallow search, to be spared a deep one.
    pub fn capture_margin(&self) -> i32 {
        170 - 50 * i32::from(self.is_improving)
    }

    /// A deep node also has to show that some real move does as well as the pass.
    pub fn zugzwang_test(&self, reduction: i32) -> Option<Node> {
        (self.depth >= 11).then(|| Node {
            depth: (self.depth - reduction).max(2),
            ..*self
        })
    }

    /// Whether a search with no move to try first costs too much, and should go a ply less deep.
    pub fn needs_a_first_move(&self) -> bool {
        self.depth >= 4 && self.outlook != Outlook::Failure
    }

    /// Judges the `count`th move. Only a quiet move has a `history_score`.
    pub fn judge(
        &self,
        board: &Board,
        mv: Move,
        count: i32,
        history_score: Option<i32>,
        alpha: i32,
    ) -> Verdict {
        let depth = self.depth;
        let Some(estimate) = self.estimate.filter(|_| depth <= 9) else {
            return Verdict::Search;
        };
        let mut affordable = 100 * depth;
        if let Some(history_score) = history_score {
            let reduced = (depth - late_move_reduction(depth, count) / PLY).max(0);
            let move_limit = (4 + depth * depth) * 7 / 5 / (2 - i32::from(self.is_improving));
            let futility_margin = 30 + 80 * reduced + history_score / 256;
            let is_futile = estimate + futility_margin <= alpha && !score::is_mate(alpha);
            let is_spent = count > move_limit || is_futile || history_score < -3500 * depth;
            if is_spent && !exchange::checks_directly(board, mv) {
                return Verdict::SkipQuiets;
            }
            affordable = 40 * reduced * reduced;
        }
        if exchange::gains_at_least(board, mv, -affordable) {
            Verdict::Search
        } else {
            Verdict::Skip
        }
    }

    /// Plies taken off the `count`th move, which is quiet or loses material. `bad_signs` counts the
    /// signs that it will fail, less those that it will not.
    pub fn reduction(&self, count: i32, history_score: Option<i32>, bad_signs: i32) -> i32 {
        let by_outlook = match self.outlook {
            Outlook::Principal => -PLY,
            Outlook::Cutoff => PLY * 3 / 4,
            Outlook::Failure => 0,
        };
        let fraction = late_move_reduction(self.depth, count)
            + by_outlook
            + if self.is_murky { -PLY / 3 } else { PLY * 4 / 9 }
            + PLY / 2 * i32::from(!self.is_improving)
            + PLY * bad_signs
            - history_score.map_or(PLY, |history_score| history_score / 11);
        (fraction / PLY).max(0)
    }
}

/// The part of a reduction that grows with the depth and with the move's place in the order.
fn lateness(depth: i32, count: i32) -> i32 {
    let log = |n: i32| LOGARITHMS[n.clamp(0, 63) as usize];
    log(depth) * log(count) * 7 / 16
}

fn late_move_reduction(depth: i32, count: i32) -> i32 {
    1150 + lateness(depth, count)
}

/// Plies taken off a quiet move at the root that has `rank` moves ahead of it.
pub fn root_reduction(depth: i32, rank: usize) -> i32 {
    lateness(depth, rank as i32 + 1) / PLY
}

/// Plies to add once a move that lost `reduction` plies is seen to `gain` in the evaluation.
pub fn hindsight(reduction: i32, gain: i32, depth: i32) -> i32 {
    i32::from(reduction >= 3 && gain > 0) - i32::from(reduction >= 1 && depth >= 2 && gain < -90)
}

/// Whether a move that was expected to fail succeeded by enough to deserve an extra ply.
pub fn is_surprise(excess: i32, depth: i32) -> bool {
    excess > 40 + 2 * depth
}

/// Draws a score beyond `beta` back towards it: the shallower the search, the less it is trusted.
pub fn tempered(score: i32, beta: i32, depth: i32) -> i32 {
    if score <= beta || score::is_mate(score) || score::is_mate(beta) {
        return score;
    }
    beta + (score - beta) * depth / (depth + 1)
}

/// The score that all other moves must stay below for `mv` to deserve an extra ply.
pub fn singular_floor(entry: &Entry, mv: Move, depth: i32) -> Option<i32> {
    let is_candidate = depth >= 5
        && entry.best == Some(mv)
        && entry.bound != Bound::Upper
        && entry.depth >= depth - 3
        && !score::is_mate(entry.score);
    is_candidate.then_some(entry.score - 2 * depth)
}

/// Whether `mv` comes too late in the order to matter, or cannot make up `deficit` even with a
/// generous positional gain.
pub fn is_futile_capture(board: &Board, mv: Move, deficit: i32, is_late: bool) -> bool {
    let gain = exchange::victim(board, mv).map_or(0, exchange::value);
    let margin = deficit - 150;
    mv.promotion.is_none()
        && (is_late || margin > 0 && (2 * gain < margin || !exchange::gains_at_least(board, mv, 1)))
        && !exchange::checks_directly(board, mv)
}

pub fn has_only_pawns(board: &Board) -> bool {
    let ours = board.colors(board.side_to_move());
    ours.is_subset(board.pieces(Piece::Pawn) | board.pieces(Piece::King))
}
