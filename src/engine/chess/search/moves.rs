//! Tries a position's moves in turn, and decides how deeply each is searched.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use cozy_chess::{Board, Move};

use super::{Frame, Search};
use crate::engine::chess::exchange;
use crate::engine::chess::history::{Arrival, Records, Setting};
use crate::engine::chess::picker::Picker;
use crate::engine::chess::pruning::{self, Node, Outlook, Verdict};
use crate::engine::chess::score::{self, DRAW, INFINITE};
use crate::engine::chess::table::Entry;

/// The table's move gains a second ply if every other is this far below the singular floor.
const FAR_BELOW: i32 = 18;

/// How a move is to be searched.
pub struct Trial {
    pub depth: i32,
    /// Of the position that the move is played in.
    pub outlook: Outlook,
    /// With one, the move is expected to fail, and gets the full depth and window only after it
    /// has passed cheaper tests.
    pub reduction: Option<i32>,
}

impl Search<'_> {
    /// The mover's score for the move that leads to `child`.
    pub fn try_move(
        &mut self,
        child: &Board,
        arrival: Arrival,
        (alpha, beta): (i32, i32),
        trial: Trial,
    ) -> i32 {
        let (mut depth, outlook) = (trial.depth, trial.outlook.opposite());
        let ply = self.path.ply();
        self.path.push(child, Some(arrival));
        let mut score = INFINITE;
        if let Some(reduction) = trial.reduction {
            let reduced = (depth - reduction).max(1).min(depth);
            let scout = match outlook {
                Outlook::Failure => Outlook::Failure,
                _ => Outlook::Cutoff,
            };
            if reduced < depth {
                self.frames[ply].reduction = depth - reduced;
                score = -self.search(child, -alpha - 1, -alpha, reduced, Outlook::Cutoff);
                self.frames[ply].reduction = 0;
                let may_extend = (1..self.extension_limit).contains(&ply);
                depth += i32::from(may_extend && pruning::is_surprise(score - alpha, depth));
            }
            if score > alpha {
                score = -self.search(child, -alpha - 1, -alpha, depth, scout);
            }
        }
        if trial.reduction.is_none() || score > alpha && outlook == Outlook::Principal {
            score = -self.search(child, -beta, -alpha, depth, outlook);
        }
        self.path.pop();
        score
    }

    /// The best score, and its move if that beat `alpha`.
    pub(super) fn search_moves(
        &mut self,
        board: &Board,
        node: &Node,
        entry: Option<Entry>,
        mut alpha: i32,
        beta: i32,
    ) -> (i32, Option<Move>) {
        let (ply, setting) = (self.path.ply(), self.setting(board));
        let Frame {
            killer, excluded, ..
        } = self.frames[ply];
        let remembered = entry.and_then(|entry| entry.best);
        let prefers_a_capture = remembered.is_some_and(|mv| !exchange::is_quiet(board, mv));
        let mut picker = Picker::new(remembered, killer, setting);
        let mut failed = ArrayVec::<Move, 32>::new();
        let (mut best_score, mut best, mut count) = (-INFINITE, None, 0);
        while let Some(mv) = picker.next(board, self.history) {
            if Some(mv) == excluded {
                continue;
            }
            count += 1;
            let history_score =
                exchange::is_quiet(board, mv).then(|| self.history.of_quiet(board, mv, setting));
            if !score::is_loss(best_score) {
                match node.judge(board, mv, count, history_score, alpha) {
                    Verdict::Search => {}
                    Verdict::Skip => continue,
                    Verdict::SkipQuiets => {
                        picker.keep_only_checking_quiets(board);
                        continue;
                    }
                }
            }
            let mut extension = match self.singular_extension(board, mv, node, entry, beta) {
                ControlFlow::Continue(plies) => plies,
                ControlFlow::Break(score) => return (score, None),
            };
            let mut child = board.clone();
            child.play_unchecked(mv);
            let checks = !child.checkers().is_empty();
            if checks && ply < self.extension_limit && exchange::gains_at_least(board, mv, 0) {
                extension = extension.max(1);
            }
            let trial = Trial {
                depth: node.depth - 1 + extension,
                outlook: node.outlook,
                reduction: (count > 1).then(|| {
                    if picker.is_past_good_captures() {
                        let is_sharp = checks || Some(mv) == killer;
                        let bad_signs = i32::from(prefers_a_capture)
                            + i32::from(self.frames[ply + 1].cutoffs > 3);
                        node.reduction(count, history_score, bad_signs - i32::from(is_sharp))
                    } else {
                        0
                    }
                }),
            };
            self.frames[ply].quiet = history_score.map(|_| Records::of(board, mv, setting));
            let score = self.try_move(&child, Arrival::of(board, mv), (alpha, beta), trial);
            if self.meter.is_spent() {
                return (DRAW, None);
            }
            best_score = best_score.max(score);
            if score > alpha {
                (alpha, best) = (score, Some(mv));
                if node.outlook == Outlook::Principal {
                    self.extend_line(mv);
                }
                if score >= beta {
                    self.learn_from_cutoff(board, mv, &failed, node.depth, setting);
                    break;
                }
            }
            // Moves beyond the first few have little history score left to lose.
            let _ = failed.try_push(mv);
        }
        match count {
            0 if excluded.is_some() => (alpha, None),
            0 if board.checkers().is_empty() => (DRAW, None),
            0 => (score::mated_at(ply), None),
            _ => (best_score, best),
        }
    }

    /// Searches the other moves shallowly, if `mv` is the table's. It gains plies when none comes
    /// close, and loses some when one does. When another reaches `beta` too, that settles the
    /// position.
    fn singular_extension(
        &mut self,
        board: &Board,
        mv: Move,
        node: &Node,
        entry: Option<Entry>,
        beta: i32,
    ) -> ControlFlow<i32, i32> {
        let ply = self.path.ply();
        let floor = entry
            .filter(|_| ply < self.extension_limit && self.frames[ply].excluded.is_none())
            .and_then(|entry| pruning::singular_floor(&entry, mv, node.depth));
        let Some(floor) = floor else {
            return ControlFlow::Continue(0);
        };
        let is_principal = node.outlook == Outlook::Principal;
        let outlook = if is_principal {
            Outlook::Failure
        } else {
            node.outlook
        };
        self.frames[ply].excluded = Some(mv);
        let others = self.search(board, floor - 1, floor, (node.depth - 1) / 2, outlook);
        self.frames[ply].excluded = None;
        if others < floor {
            ControlFlow::Continue(1 + i32::from(!is_principal && others < floor - FAR_BELOW))
        } else if floor >= beta && !is_principal && !score::is_mate(beta) {
            ControlFlow::Break(floor)
        } else {
            let is_one_of_several = node.outlook == Outlook::Cutoff
                || !is_principal && entry.is_some_and(|entry| entry.score >= beta);
            ControlFlow::Continue(-2 * i32::from(is_one_of_several))
        }
    }

    fn extend_line(&mut self, mv: Move) {
        if let [frame, next, ..] = &mut self.frames[self.path.ply()..] {
            frame.line.clear();
            frame.line.push(mv);
            frame.line.extend(&next.line);
        }
    }

    fn learn_from_cutoff(
        &mut self,
        board: &Board,
        mv: Move,
        failed: &[Move],
        depth: i32,
        setting: Setting,
    ) {
        let bonus = (600 * depth - 180).min(2400);
        let is_quiet = exchange::is_quiet(board, mv);
        self.frames[self.path.ply()].cutoffs += 1;
        if is_quiet {
            self.frames[self.path.ply()].killer = Some(mv);
        }
        self.history.reward(board, mv, setting, bonus);
        for &other in failed {
            if is_quiet || !exchange::is_quiet(board, other) {
                self.history.reward(board, other, setting, -bonus * 4 / 3);
            }
        }
    }
}
