//! The search at the leaves.

use cozy_chess::Board;

use super::{Search, refined};
use crate::engine::chess::history::{Arrival, Setting};
use crate::engine::chess::picker::Picker;
use crate::engine::chess::pruning;
use crate::engine::chess::score::{self, DRAW, MAX_PLY};
use crate::engine::chess::table::{Bound, Entry};

impl Search<'_> {
    /// Plays out captures and escapes from check, so that only calm positions are evaluated.
    pub(super) fn quiesce(&mut self, board: &Board, alpha: i32, beta: i32) -> i32 {
        if self.meter.tick() || self.path.is_draw(board) {
            return DRAW;
        }
        let (ply, entry) = (self.path.ply(), self.recall(self.leaves));
        if let Some(entry) = entry.filter(|entry| entry.settles(alpha, beta)) {
            return entry.score;
        }
        let raw = self.raw_estimate(board, entry);
        if ply >= MAX_PLY {
            return raw;
        }
        let standing_pat = board
            .checkers()
            .is_empty()
            .then(|| refined(self.adjusted(board, raw), entry));
        if standing_pat.is_some()
            && pruning::has_only_pawns(board)
            && !board.generate_moves(|_| true)
        {
            return DRAW;
        }
        let (mut best_score, mut best) = (standing_pat.unwrap_or(score::mated_at(ply)), None);
        if best_score < beta {
            let remembered = entry.and_then(|entry| entry.best);
            let mut picker = Picker::new(remembered, None, Setting::default());
            let (contested, mut tried) = (self.path.recent()[0].map(Arrival::square), 0);
            while best_score < beta {
                let alpha = alpha.max(best_score);
                let is_safe = !score::is_loss(best_score);
                if is_safe {
                    picker.keep_only_good_captures();
                }
                let Some(mv) = picker.next(board, self.history) else {
                    break;
                };
                tried += 1;
                let is_late = tried > 2 && Some(mv.to) != contested;
                if standing_pat.is_some_and(|score| {
                    pruning::is_futile_capture(board, mv, alpha - score, is_late)
                }) {
                    continue;
                }
                let mut child = board.clone();
                child.play_unchecked(mv);
                self.path.push(&child, Some(Arrival::of(board, mv)));
                let score = -self.quiesce(&child, -beta, -alpha);
                self.path.pop();
                if self.meter.is_spent() {
                    return DRAW;
                }
                best_score = best_score.max(score);
                if score > alpha {
                    best = Some(mv);
                }
            }
        }
        let best_score = pruning::tempered(best_score, beta, 1);
        let bound = if best_score >= beta {
            Bound::Lower
        } else {
            Bound::Upper
        };
        self.remember(Entry {
            best,
            score: best_score,
            bound,
            estimate: raw,
            depth: 0,
        });
        best_score
    }
}
