//! Principal variation search below the root.
//!
//! A mate score is a proof: nothing is pruned while every move so far loses to mate, and no
//! shortcut returns one.

mod quiescence;

use arrayvec::ArrayVec;
use cozy_chess::{Board, Move};

use super::history::{Arrival, History};
use super::path::Path;
use super::picker::Picker;
use super::pruning::{self, Node, Verdict};
use super::score::{self, DRAW, ESTIMATE_LIMIT, INFINITE, MAX_PLY};
use super::table::{Bound, Entry, Table};
use super::{evaluation, exchange};
use crate::domain::rules::chess::Chess;
use crate::engine::Meter;

/// What is kept from one search to the next.
pub struct Memory {
    table: Table,
    history: History,
}

impl Memory {
    pub fn new() -> Memory {
        Memory {
            table: Table::new(),
            history: History::new(),
        }
    }
}

/// What the search holds for one ply of the current line.
#[derive(Clone, Default)]
struct Frame {
    /// None in check.
    estimate: Option<i32>,
    killer: Option<Move>,
    /// Left out, to learn whether it is the only good move.
    excluded: Option<Move>,
    line: Vec<Move>,
}

/// Scores mean nothing once `meter` is spent.
pub struct Search<'a> {
    pub meter: Meter,
    table: &'a mut Table,
    history: &'a mut History,
    path: Path,
    frames: Vec<Frame>,
    /// Extensions stop here, or a series of checks would never end.
    extension_limit: usize,
}

impl<'a> Search<'a> {
    pub fn new(memory: &'a mut Memory, position: &Chess, meter: Meter) -> Search<'a> {
        memory.table.grow_older();
        Search {
            meter,
            table: &mut memory.table,
            history: &mut memory.history,
            path: Path::new(position),
            frames: vec![Frame::default(); MAX_PLY + 2],
            extension_limit: 0,
        }
    }

    /// Every legal move at the root, the likeliest first.
    pub fn root_moves(&self, board: &Board) -> Vec<Move> {
        let remembered = self.recall().and_then(|entry| entry.best);
        let mut picker = Picker::new(remembered, None, self.path.recent());
        std::iter::from_fn(|| picker.next(board, self.history)).collect()
    }

    pub fn begin_iteration(&mut self, board: &Board, depth: i32) {
        self.extension_limit = 2 * depth as usize;
        self.frames[0].estimate = Some(evaluation::evaluate(board));
    }

    /// The expected replies to the root move that was last searched.
    pub fn replies(&self) -> &[Move] {
        &self.frames[1].line
    }

    /// The mover's score for `mv`, which leads to `child`. With a `reduction`, the move is expected
    /// to fail, and gets the full depth and window only after it has passed cheaper tests.
    pub fn try_move(
        &mut self,
        child: &Board,
        arrival: Arrival,
        (alpha, beta): (i32, i32),
        depth: i32,
        reduction: Option<i32>,
    ) -> i32 {
        self.path.push(child, Some(arrival));
        let mut score = INFINITE;
        if let Some(reduction) = reduction {
            let reduced = (depth - reduction).max(1).min(depth);
            score = -self.search(child, -alpha - 1, -alpha, reduced);
            if score > alpha && reduced < depth {
                score = -self.search(child, -alpha - 1, -alpha, depth);
            }
        }
        if reduction.is_none() || score > alpha && beta - alpha > 1 {
            score = -self.search(child, -beta, -alpha, depth);
        }
        self.path.pop();
        score
    }

    fn search(&mut self, board: &Board, alpha: i32, beta: i32, depth: i32) -> i32 {
        let ply = self.path.ply();
        self.frames[ply].line.clear();
        if depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(board, alpha, beta, true);
        }
        if self.meter.tick() || self.path.is_draw(board) {
            return DRAW;
        }
        let is_principal = beta - alpha > 1;
        let fastest_mate = -score::mated_at(ply + 1);
        if alpha >= fastest_mate {
            return fastest_mate;
        }
        let is_whole = self.frames[ply].excluded.is_none();
        let entry = self.recall();
        if let Some(entry) = entry
            && !is_principal
            && is_whole
            && entry.depth >= depth
            && entry.settles(alpha, beta)
        {
            return entry.score;
        }

        let raw = entry.map_or_else(|| evaluation::evaluate(board), |entry| entry.estimate);
        let estimate = board
            .checkers()
            .is_empty()
            .then(|| self.adjusted(board, raw));
        self.frames[ply].estimate = estimate;
        self.frames[ply + 1].killer = None;
        let before = ply.checked_sub(2).and_then(|ply| self.frames[ply].estimate);
        let node = Node {
            depth,
            estimate,
            is_principal,
            is_improving: estimate > before,
        };
        if let Some(estimate) = estimate.filter(|_| !is_principal && is_whole)
            && let Some(score) = self.shortcut(board, &node, refined(estimate, entry), beta)
        {
            return score;
        }

        let (score, best) = self.search_moves(board, &node, entry, alpha, beta);
        if is_whole && !self.meter.is_spent() {
            let bound = match best {
                _ if score >= beta => Bound::Lower,
                Some(_) => Bound::Exact,
                None => Bound::Upper,
            };
            let entry = Entry {
                best,
                score,
                bound,
                estimate: raw,
                depth,
            };
            self.remember(entry);
            if let Some(estimate) = estimate
                && best.is_none_or(|mv| exchange::is_quiet(board, mv))
            {
                self.history
                    .correct(board, refined(estimate, Some(entry)) - estimate, depth);
            }
        }
        score
    }

    /// Settles a null-window node without trying its moves, if it stands well above `beta`.
    fn shortcut(&mut self, board: &Board, node: &Node, estimate: i32, beta: i32) -> Option<i32> {
        if score::is_mate(beta) {
            return None;
        }
        if node.is_far_ahead(estimate - beta) {
            return Some((estimate + beta) / 2);
        }
        let just_passed = self.path.recent()[0].is_none();
        let reduction = node
            .pass_reduction(board, estimate - beta)
            .filter(|_| !just_passed)?;
        let passed = board.null_move()?;
        self.path.push(&passed, None);
        let score = -self.search(&passed, -beta, 1 - beta, node.depth - reduction);
        self.path.pop();
        let holds = score >= beta
            && node
                .zugzwang_test(reduction)
                .is_none_or(|test| self.search_moves(board, &test, None, beta - 1, beta).0 >= beta);
        holds.then_some(if score::is_mate(score) { beta } else { score })
    }

    /// The best score, and its move if that beat `alpha`.
    fn search_moves(
        &mut self,
        board: &Board,
        node: &Node,
        entry: Option<Entry>,
        mut alpha: i32,
        beta: i32,
    ) -> (i32, Option<Move>) {
        let (ply, recent) = (self.path.ply(), self.path.recent());
        let Frame {
            killer, excluded, ..
        } = self.frames[ply];
        let mut picker = Picker::new(entry.and_then(|entry| entry.best), killer, recent);
        let mut failed = ArrayVec::<Move, 32>::new();
        let (mut best_score, mut best, mut count) = (-INFINITE, None, 0);
        while let Some(mv) = picker.next(board, self.history) {
            if Some(mv) == excluded {
                continue;
            }
            count += 1;
            let standing =
                exchange::is_quiet(board, mv).then(|| self.history.of_quiet(board, mv, recent));
            let mut child = board.clone();
            child.play_unchecked(mv);
            let checks = !child.checkers().is_empty();
            if !score::is_loss(best_score) {
                match node.judge(board, mv, count, standing, checks, alpha) {
                    Verdict::Search => {}
                    Verdict::Skip => continue,
                    Verdict::SkipQuiets => {
                        picker.keep_only_checking_quiets(board);
                        continue;
                    }
                }
            }
            let extends = ply < self.extension_limit
                && (checks && exchange::gains_at_least(board, mv, 0)
                    || excluded.is_none() && self.is_singular(board, mv, node.depth, entry));
            let reduction = (count > 1).then(|| {
                if picker.is_past_good_captures() && !checks && node.estimate.is_some() {
                    node.reduction(count, standing, Some(mv) == killer)
                } else {
                    0
                }
            });
            let depth = node.depth - 1 + i32::from(extends);
            let score = self.try_move(
                &child,
                Arrival::of(board, mv),
                (alpha, beta),
                depth,
                reduction,
            );
            if self.meter.is_spent() {
                return (DRAW, None);
            }
            best_score = best_score.max(score);
            if score > alpha {
                (alpha, best) = (score, Some(mv));
                if node.is_principal {
                    self.extend_line(mv);
                }
                if score >= beta {
                    self.learn_from_cutoff(board, mv, &failed, node.depth);
                    break;
                }
            }
            // Moves beyond the first few have little standing left to lose.
            let _ = failed.try_push(mv);
        }
        match count {
            0 if excluded.is_some() => (alpha, None),
            0 if board.checkers().is_empty() => (DRAW, None),
            0 => (score::mated_at(ply), None),
            _ => (best_score, best),
        }
    }

    /// Whether `mv` is the table's move, and a shallow search finds no other nearly as good.
    fn is_singular(&mut self, board: &Board, mv: Move, depth: i32, entry: Option<Entry>) -> bool {
        let Some(floor) = entry.and_then(|entry| pruning::singular_floor(&entry, mv, depth)) else {
            return false;
        };
        let ply = self.path.ply();
        self.frames[ply].excluded = Some(mv);
        let others = self.search(board, floor - 1, floor, (depth - 1) / 2);
        self.frames[ply].excluded = None;
        others < floor
    }

    fn extend_line(&mut self, mv: Move) {
        if let [frame, next, ..] = &mut self.frames[self.path.ply()..] {
            frame.line.clear();
            frame.line.push(mv);
            frame.line.extend(&next.line);
        }
    }

    fn learn_from_cutoff(&mut self, board: &Board, mv: Move, failed: &[Move], depth: i32) {
        let (recent, bonus) = (self.path.recent(), (250 * depth - 100).min(2000));
        let is_quiet = exchange::is_quiet(board, mv);
        if is_quiet {
            self.frames[self.path.ply()].killer = Some(mv);
        }
        self.history.reward(board, mv, recent, bonus);
        for &other in failed {
            if is_quiet || !exchange::is_quiet(board, other) {
                self.history.reward(board, other, recent, -bonus);
            }
        }
    }

    /// The evaluation, corrected by experience and fading as the fifty moves run out.
    fn adjusted(&self, board: &Board, raw: i32) -> i32 {
        let corrected = raw + self.history.correction(board);
        let faded = corrected * (256 - self.path.halfmove_clock() as i32) / 256;
        faded.clamp(-ESTIMATE_LIMIT, ESTIMATE_LIMIT)
    }

    fn recall(&self) -> Option<Entry> {
        let entry = self.table.get(self.path.table_key())?;
        let in_time =
            score::plies_to_mate(entry.score).is_none_or(|plies| self.path.has_time_for(plies));
        in_time.then(|| Entry {
            score: score::delayed(entry.score, self.path.ply() as i32),
            ..entry
        })
    }

    fn remember(&mut self, entry: Entry) {
        let score = score::delayed(entry.score, -(self.path.ply() as i32));
        self.table
            .put(self.path.table_key(), Entry { score, ..entry });
    }
}

/// The entry's score where it shows `estimate` to be too high or too low.
fn refined(estimate: i32, entry: Option<Entry>) -> i32 {
    let telling = |entry: &Entry| !score::is_mate(entry.score) && entry.settles(estimate, estimate);
    entry.filter(telling).map_or(estimate, |entry| entry.score)
}
