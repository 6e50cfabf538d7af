//! Ways to settle a null-window position without searching its moves in full.

use cozy_chess::Board;

use super::Search;
use crate::engine::chess::exchange;
use crate::engine::chess::history::{Arrival, Setting};
use crate::engine::chess::picker::Picker;
use crate::engine::chess::pruning::Node;
use crate::engine::chess::score;
use crate::engine::chess::table::Entry;

/// How much less deeply a capture is searched, when it has to clear a raised bar.
const CAPTURE_REDUCTION: i32 = 4;

impl Search<'_> {
    /// The position's score, if it stands far from `beta` or a cheap search shows that it does.
    pub(super) fn shortcut(
        &mut self,
        board: &Board,
        node: &Node,
        entry: Option<Entry>,
        beta: i32,
    ) -> Option<i32> {
        let estimate = super::refined(node.estimate?, entry);
        if score::is_mate(beta) {
            return None;
        }
        if node.is_far_ahead(estimate - beta) {
            return Some((estimate + beta) / 2);
        }
        if node.is_far_behind(beta - estimate) {
            let score = self.quiesce(board, beta - 1, beta);
            return (score < beta && !score::is_mate(score)).then_some(score);
        }
        self.frames[self.path.ply()].quiet = None;
        self.try_passing(board, node, estimate - beta, beta)
            .or_else(|| self.try_captures(board, node, entry, beta))
            .map(|score| if score::is_mate(score) { beta } else { score })
    }

    /// Whether the `lead` survives even if the opponent moves twice.
    fn try_passing(&mut self, board: &Board, node: &Node, lead: i32, beta: i32) -> Option<i32> {
        let just_passed = self.path.recent()[0].is_none();
        if just_passed {
            return None;
        }
        let reduction = node.pass_reduction(board, lead)?;
        let passed = board.null_move()?;
        let (depth, outlook) = (node.depth - reduction, node.outlook.opposite());
        self.path.push(&passed, None);
        let score = -self.search(&passed, -beta, 1 - beta, depth, outlook);
        self.path.pop();
        let holds = score >= beta
            && node
                .zugzwang_test(reduction)
                .is_none_or(|test| self.search_moves(board, &test, None, beta - 1, beta).0 >= beta);
        holds.then_some(score)
    }

    /// Whether a capture beats `beta` by so much in a shallow search that a deep one would agree.
    fn try_captures(
        &mut self,
        board: &Board,
        node: &Node,
        entry: Option<Entry>,
        beta: i32,
    ) -> Option<i32> {
        let (bar, depth) = (beta + node.capture_margin(), node.depth - CAPTURE_REDUCTION);
        let has_failed = entry.is_some_and(|entry| entry.depth > depth && entry.score < bar);
        if depth < 1 || has_failed || score::is_mate(bar) {
            return None;
        }
        let needed = bar - node.estimate?;
        let mut picker = Picker::new(entry.and_then(|entry| entry.best), None, Setting::default());
        picker.keep_only_good_captures();
        while let Some(mv) = picker.next(board, self.history) {
            if !exchange::gains_at_least(board, mv, needed) {
                continue;
            }
            let mut child = board.clone();
            child.play_unchecked(mv);
            self.frames[self.path.ply()].quiet = None;
            self.path.push(&child, Some(Arrival::of(board, mv)));
            let mut score = -self.quiesce(&child, -bar, 1 - bar);
            if score >= bar {
                score = -self.search(&child, -bar, 1 - bar, depth, node.outlook.opposite());
            }
            self.path.pop();
            if score >= bar {
                return Some(score::shifted(score, beta - bar));
            }
        }
        None
    }
}
