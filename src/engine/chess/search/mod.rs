//! Principal variation search below the root.
//!
//! A mate score is a proof: nothing is pruned while every move so far loses to mate, and no
//! shortcut returns one.

mod moves;
mod quiescence;

use cozy_chess::{Board, Move};

use super::corrections::Corrections;
use super::evaluation::Evaluator;
use super::exchange;
use super::history::{History, Records, Setting};
use super::path::Path;
use super::picker::Picker;
use super::pruning::{Node, Outlook};
use super::score::{self, DRAW, ESTIMATE_LIMIT, MAX_PLY};
use super::table::{Bound, Entry, Table};
use crate::domain::rules::chess::Chess;
use crate::engine::Meter;
pub use moves::Trial;

/// Small enough to stay in the processor's cache: a leaf costs less than a trip to memory.
const LEAVES_SIZE: usize = 128 << 10;

/// What is kept from one search to the next.
pub struct Memory {
    table: Table,
    /// The table for quiescence.
    leaves: Table,
    history: History,
    corrections: Corrections,
}

impl Memory {
    pub fn new(table_size: usize) -> Memory {
        Memory {
            table: Table::new(table_size),
            leaves: Table::new(LEAVES_SIZE),
            history: History::new(),
            corrections: Corrections::new(),
        }
    }
}

/// What the search holds for one ply of the current line.
#[derive(Clone, Default)]
struct Frame {
    /// None in check.
    estimate: Option<i32>,
    killer: Option<Move>,
    /// The move being searched, if it is quiet.
    quiet: Option<Records>,
    /// How many positions at this ply were refuted since their grandparent's search began.
    cutoffs: u32,
    /// Left out, to learn whether it is the only good move.
    excluded: Option<Move>,
    line: Vec<Move>,
}

/// Scores mean nothing once `meter` is spent.
pub struct Search<'a> {
    pub meter: Meter,
    table: &'a mut Table,
    leaves: &'a mut Table,
    history: &'a mut History,
    corrections: &'a mut Corrections,
    evaluator: Evaluator,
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
            leaves: &mut memory.leaves,
            history: &mut memory.history,
            corrections: &mut memory.corrections,
            evaluator: Evaluator::default(),
            path: Path::new(position),
            frames: vec![Frame::default(); MAX_PLY + 2],
            extension_limit: 0,
        }
    }

    /// Every legal move at the root, the likeliest first.
    pub fn root_moves(&self, board: &Board) -> Vec<Move> {
        let remembered = self.recall(self.table).and_then(|entry| entry.best);
        let mut picker = Picker::new(remembered, None, self.setting(board));
        std::iter::from_fn(|| picker.next(board, self.history)).collect()
    }

    /// The root's score before any search.
    pub fn estimate(&mut self, board: &Board) -> i32 {
        self.evaluator.evaluate(board)
    }

    pub fn begin_iteration(&mut self, board: &Board, depth: i32) {
        self.extension_limit = 2 * depth as usize;
        self.frames[0].estimate = Some(self.estimate(board));
    }

    /// The expected replies to the root move that was last searched.
    pub fn replies(&self) -> &[Move] {
        &self.frames[1].line
    }

    fn search(
        &mut self,
        board: &Board,
        alpha: i32,
        beta: i32,
        depth: i32,
        outlook: Outlook,
    ) -> i32 {
        let ply = self.path.ply();
        self.frames[ply].line.clear();
        if depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(board, alpha, beta);
        }
        if self.meter.tick() || self.path.is_draw(board) {
            return DRAW;
        }
        let is_principal = outlook == Outlook::Principal;
        let fastest_mate = -score::mated_at(ply + 1);
        if alpha >= fastest_mate {
            return fastest_mate;
        }
        let is_whole = self.frames[ply].excluded.is_none();
        let entry = self.recall(self.table);
        if let Some(entry) = entry
            && !is_principal
            && is_whole
            && entry.depth >= depth
            && entry.settles(alpha, beta)
        {
            return entry.score;
        }

        let raw = self.raw_estimate(board, entry);
        let estimate = board
            .checkers()
            .is_empty()
            .then(|| self.adjusted(board, raw));
        self.frames[ply].estimate = estimate;
        self.frames[ply + 1].killer = None;
        self.frames[ply + 2].cutoffs = 0;
        let last_quiet = self.frames[ply - 1].quiet.filter(|_| is_whole);
        if let (Some(records), Some(ours), Some(theirs)) =
            (last_quiet, estimate, self.frames[ply - 1].estimate)
        {
            self.history.note_gain(records, -ours - theirs);
        }
        let before = ply.checked_sub(2).and_then(|ply| self.frames[ply].estimate);
        let mut node = Node {
            depth,
            estimate,
            outlook,
            is_improving: estimate > before,
        };
        if let Some(estimate) = estimate.filter(|_| !is_principal && is_whole)
            && let Some(score) = self.shortcut(board, &node, refined(estimate, entry), beta)
        {
            return score;
        }

        if entry.is_none_or(|entry| entry.best.is_none()) && node.needs_a_first_move() {
            node.depth -= 1;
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
                depth: node.depth,
            };
            self.remember(entry);
            if let (Some(records), None) = (last_quiet, best) {
                self.history
                    .reward_quiet(records, (80 * depth - 40).min(900));
            }
            if let Some(estimate) = estimate
                && best.is_none_or(|mv| exchange::is_quiet(board, mv))
            {
                let error = refined(estimate, Some(entry)) - estimate;
                self.corrections
                    .learn(board, self.path.recent(), error, depth);
            }
        }
        score
    }

    /// Settles a null-window node without trying its moves, if it stands far from `beta`.
    fn shortcut(&mut self, board: &Board, node: &Node, estimate: i32, beta: i32) -> Option<i32> {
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
        let just_passed = self.path.recent()[0].is_none();
        let reduction = node
            .pass_reduction(board, estimate - beta)
            .filter(|_| !just_passed)?;
        let passed = board.null_move()?;
        self.frames[self.path.ply()].quiet = None;
        self.path.push(&passed, None);
        let score = -self.search(
            &passed,
            -beta,
            1 - beta,
            node.depth - reduction,
            node.outlook.opposite(),
        );
        self.path.pop();
        let holds = score >= beta
            && node
                .zugzwang_test(reduction)
                .is_none_or(|test| self.search_moves(board, &test, None, beta - 1, beta).0 >= beta);
        holds.then_some(if score::is_mate(score) { beta } else { score })
    }

    fn setting(&self, board: &Board) -> Setting {
        Setting {
            recent: self.path.recent(),
            attacked: exchange::attacked_by(board, !board.side_to_move()),
        }
    }

    fn raw_estimate(&mut self, board: &Board, entry: Option<Entry>) -> i32 {
        entry.map_or_else(|| self.evaluator.evaluate(board), |entry| entry.estimate)
    }

    /// The evaluation, corrected by experience and fading as the fifty moves run out.
    fn adjusted(&self, board: &Board, raw: i32) -> i32 {
        let corrected = raw + self.corrections.of(board, self.path.recent());
        let faded = corrected * (256 - self.path.halfmove_clock() as i32) / 256;
        faded.clamp(-ESTIMATE_LIMIT, ESTIMATE_LIMIT)
    }

    fn recall(&self, table: &Table) -> Option<Entry> {
        let entry = table.get(self.path.table_key())?;
        let in_time =
            score::plies_to_mate(entry.score).is_none_or(|plies| self.path.has_time_for(plies));
        in_time.then(|| Entry {
            score: score::delayed(entry.score, self.path.ply() as i32),
            ..entry
        })
    }

    fn remember(&mut self, entry: Entry) {
        let score = score::delayed(entry.score, -(self.path.ply() as i32));
        let table = if entry.depth > 0 {
            &mut self.table
        } else {
            &mut self.leaves
        };
        table.put(self.path.table_key(), Entry { score, ..entry });
    }
}

/// The entry's score where it shows `estimate` to be too high or too low.
fn refined(estimate: i32, entry: Option<Entry>) -> i32 {
    let telling = |entry: &Entry| !score::is_mate(entry.score) && entry.settles(estimate, estimate);
    entry.filter(telling).map_or(estimate, |entry| entry.score)
}
