//! The search at the leaves.

use cozy_chess::Board;

use super::{Search, refined};
use crate::engine::chess::history::Arrival;
use crate::engine::chess::picker::Picker;
use crate::engine::chess::score::{self, DRAW, MAX_PLY};
use crate::engine::chess::table::{Bound, Entry};
use crate::engine::chess::{evaluation, exchange, pruning};

impl Search<'_> {
    /// Plays out captures and escapes from check, so that only calm positions are evaluated.
    /// `with_checks` adds safe checks at this ply, which shows the threats of mate.
    pub(super) fn quiesce(
        &mut self,
        board: &Board,
        mut alpha: i32,
        beta: i32,
        with_checks: bool,
    ) -> i32 {
        if self.meter.tick() || self.path.is_draw(board) {
            return DRAW;
        }
        let (ply, entry) = (self.path.ply(), self.recall());
        if let Some(entry) = entry.filter(|entry| entry.settles(alpha, beta)) {
            return entry.score;
        }
        let raw = entry.map_or_else(|| evaluation::evaluate(board), |entry| entry.estimate);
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
        let mut picker = Picker::new(entry.and_then(|entry| entry.best), None, self.path.recent());
        let seeks_checks = with_checks && standing_pat.is_some();
        if seeks_checks {
            picker.keep_only_checking_quiets(board);
        }
        while best_score < beta {
            alpha = alpha.max(best_score);
            let is_safe = !score::is_loss(best_score);
            if is_safe && !seeks_checks {
                picker.skip_quiets(board);
            }
            let Some(mv) = picker.next(board, self.history) else {
                break;
            };
            if is_safe && picker.is_past_good_captures() {
                if !seeks_checks || !exchange::is_quiet(board, mv) {
                    break;
                } else if !exchange::gains_at_least(board, mv, 0) {
                    continue;
                }
            }
            let mut child = board.clone();
            child.play_unchecked(mv);
            if child.checkers().is_empty()
                && standing_pat
                    .is_some_and(|score| pruning::is_futile_capture(board, mv, alpha - score))
            {
                continue;
            }
            self.path.push(&child, Some(Arrival::of(board, mv)));
            let score = -self.quiesce(&child, -beta, -alpha, false);
            self.path.pop();
            if self.meter.is_spent() {
                return DRAW;
            }
            best_score = best_score.max(score);
            if score > alpha {
                best = Some(mv);
            }
        }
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
