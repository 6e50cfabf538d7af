//! Principal variation search below the root.
//!
//! A mate score is a proof: nothing is pruned while every move so far loses to mate, and no
//! shortcut returns one.

mod moves;
mod quiescence;
mod shortcuts;

use cozy_chess::{Board, Move};

use super::corrections::Corrections;
use super::evaluation::Evaluator;
use super::exchange;
use super::history::{History, Records, Setting};
use super::path::Path;
use super::picker::Picker;
use super::pruning::{self, Node, Outlook};
use super::score::{self, DRAW, ESTIMATE_LIMIT, MAX_PLY};
use super::table::{Bound, Entry, Table};
use crate::domain::rules::chess::Chess;
use crate::engine::Meter;
pub use moves::Trial;

/// Small enough to stay in the processor's cache: a leaf costs less than a trip to memory.
const LEAVES_SIZE: usize = 128 << 10;
/// A position whose evaluation has to be corrected by more centipawns than this is hard to judge.
const MURKY_CORRECTION: i32 = 60;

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
    /// The plies taken off the move being searched.
    reduction: i32,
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
        self.frames[1].cutoffs = 0;
        self.frames[2].cutoffs = 0;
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
            if let Some(mv) = entry.best.filter(|_| entry.score >= beta) {
                self.credit_remembered(board, mv, depth);
            }
            return entry.score;
        }

        let entry = entry.or_else(|| self.recall(self.leaves));
        let raw = self.raw_estimate(board, entry);
        let estimate = board
            .checkers()
            .is_empty()
            .then(|| self.adjusted(board, raw));
        self.frames[ply].estimate = estimate;
        self.frames[ply + 1].killer = None;
        self.frames[ply + 2].cutoffs = 0;
        let last_quiet = self.frames[ply - 1].quiet.filter(|_| is_whole);
        let mut depth = depth;
        if let (true, Some(ours), Some(theirs)) =
            (is_whole, estimate, self.frames[ply - 1].estimate)
        {
            let gain = -ours - theirs;
            depth += pruning::hindsight(self.frames[ply - 1].reduction, gain, depth);
            if let Some(records) = last_quiet {
                self.history.note_gain(records, gain);
            }
        }
        let before = ply.checked_sub(2).and_then(|ply| self.frames[ply].estimate);
        let mut node = Node {
            depth,
            estimate,
            outlook,
            is_improving: estimate > before,
            is_murky: estimate.is_some_and(|estimate| (estimate - raw).abs() > MURKY_CORRECTION),
        };
        if !is_principal
            && is_whole
            && let Some(score) = self.shortcut(board, &node, entry, beta)
        {
            return score;
        }

        if entry.is_none_or(|entry| entry.best.is_none()) && node.needs_a_first_move() {
            node.depth -= 1;
        }
        node.is_improving |= estimate >= Some(beta);
        let (score, best) = self.search_moves(board, &node, entry, alpha, beta);
        let score = pruning::tempered(score, beta, node.depth);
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

    /// A quiet move that refutes a position again from the table has earned it as much as at first.
    fn credit_remembered(&mut self, board: &Board, mv: Move, depth: i32) {
        if board.colors(board.side_to_move()).has(mv.from) && exchange::is_quiet(board, mv) {
            let setting = self.setting(board);
            self.history
                .reward(board, mv, setting, (200 * depth - 100).min(1200));
        }
    }

    fn setting(&self, board: &Board) -> Setting {
        Setting::new(board, self.path.recent())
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
