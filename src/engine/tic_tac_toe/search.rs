//! Alpha-beta search. It prunes by heuristics only after it has found a move that does not lose, so a won or lost
//! score is always a proof.

use std::cmp::Reverse;

use arrayvec::ArrayVec;

use super::board::{Board, Cell, Cells, MOST_CELLS};
use super::score::{self, Score, WIN, win_at};
use super::table::{Entry, Table};
use super::tactics::{self, Forced};
use crate::engine::Meter;

/// Depth is counted in half moves, as the answer to a coming fork costs less than a free move.
pub const MOVE: i16 = 2;
/// The depth of a search that tries every move to the end of the game.
pub const EXHAUSTIVE: i16 = i16::MAX;
/// The most threats in a row that are tried beyond the depth.
const MOST_THREATS: u8 = 12;

pub struct Search<'a> {
    pub board: Board,
    pub table: &'a mut Table,
    pub meter: Meter,
    /// The count of nodes at which to give up, though the budget is not spent.
    pub node_limit: u64,
}

/// The scores between which a search must be exact.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub alpha: Score,
    pub beta: Score,
}

impl Bounds {
    pub fn above(alpha: Score) -> Bounds {
        Bounds { alpha, beta: WIN }
    }

    fn for_opponent(self) -> Bounds {
        Bounds {
            alpha: -self.beta,
            beta: -self.alpha,
        }
    }

    fn narrowest(self) -> Bounds {
        Bounds {
            beta: self.alpha + 1,
            ..self
        }
    }
}

/// Every method gives nothing once the search must stop, and leaves the board as it found it.
impl Search<'_> {
    /// The score of playing `cell` as move `ply`, counted from 0. The move must not win at once.
    pub fn try_move(&mut self, cell: Cell, ply: u16, depth: i16, bounds: Bounds) -> Option<Score> {
        self.board.play(cell);
        let reply = self.score(ply + 1, depth, bounds.for_opponent());
        self.board.undo(cell);
        Some(-reply?)
    }

    /// Like [`Search::try_move`], for a move that is probably no better than `bounds.alpha`.
    /// A first look, shallower by `saving`, may settle that.
    pub fn try_later_move(
        &mut self,
        cell: Cell,
        ply: u16,
        depth: i16,
        saving: i16,
        bounds: Bounds,
    ) -> Option<Score> {
        let glance = self.try_move(cell, ply, less(depth, saving), bounds.narrowest())?;
        let was_full = less(depth, saving) == depth && glance >= bounds.beta;
        if glance <= bounds.alpha || was_full {
            return Some(glance);
        }
        self.try_move(cell, ply, depth, bounds)
    }

    fn count_node(&mut self) -> Option<()> {
        (!self.meter.tick() && self.meter.nodes() < self.node_limit).then_some(())
    }

    fn score(&mut self, ply: u16, depth: i16, bounds: Bounds) -> Option<Score> {
        self.count_node()?;
        match tactics::forced(&self.board) {
            Some(Forced::Win(_)) => return Some(win_at(ply + 1)),
            Some(Forced::Lose(_)) => return Some(-win_at(ply + 2)),
            Some(Forced::Fork(_)) => return Some(win_at(ply + 3)),
            Some(Forced::Block(cell)) => return self.try_move(cell, ply, depth, bounds),
            None => {}
        }
        let (mut least, mut most) = self.limits(ply);
        let known = self.table.get(self.board.key());
        if let Some(entry) = known {
            let holds = |score| entry.depth >= depth || score::is_decisive(score);
            if holds(entry.least) {
                least = entry.least.clamp(least, most);
            }
            if holds(entry.most) {
                most = entry.most.clamp(least, most);
            }
        }
        if least >= bounds.beta || least == most {
            return Some(least);
        }
        if most <= bounds.alpha {
            return Some(most);
        }
        let score = if depth > 0 {
            self.branch(ply, depth, bounds, known.map(|entry| entry.best))?
        } else {
            let win = self.win_by_threats(ply, None, MOST_THREATS)?;
            win.unwrap_or_else(|| score::guess(&self.board))
        };
        let (least, most) = self.limits(ply);
        Some(score.clamp(least, most))
    }

    /// The least and the most that a position with nothing forced can score.
    fn limits(&self, ply: u16) -> (Score, Score) {
        let hope = |side, soonest| {
            if tactics::cannot_win(&self.board, side) {
                0
            } else {
                win_at(ply + soonest)
            }
        };
        let mover = self.board.turn();
        (-hope(mover.opponent(), 4), hope(mover, 5))
    }

    fn branch(&mut self, ply: u16, depth: i16, given: Bounds, hint: Option<Cell>) -> Option<Score> {
        let (cells, cost) = match tactics::defences(&self.board) {
            Some(cells) => (cells, MOVE / 2),
            None => (tactics::useful_cells(&self.board).collect(), MOVE),
        };
        let mut moves = self.ranked(&cells, hint);
        let width = if depth == EXHAUSTIVE {
            MOST_CELLS
        } else {
            5 + depth as usize
        };
        let (mut bounds, mut best, mut best_cell) = (given, -WIN, 0);
        for tried in 0.. {
            if bounds.alpha >= bounds.beta || tried >= width && !score::is_lost(best) {
                break;
            }
            let Some(cell) = take_best(&mut moves) else {
                break;
            };
            let score = if tried == 0 {
                self.try_move(cell, ply, less(depth, cost), bounds)?
            } else {
                let is_threat = tactics::makes_threat(&self.board, cell);
                let saving = if tried >= 3 && depth > 2 * MOVE && (cost == MOVE || is_threat) {
                    MOVE
                } else {
                    0
                };
                self.try_later_move(cell, ply, less(depth, cost), saving, bounds)?
            };
            if score > best {
                (best, best_cell) = (score, cell);
                bounds.alpha = bounds.alpha.max(score);
            }
        }
        let entry = Entry {
            best: best_cell,
            depth,
            least: if best > given.alpha { best } else { -WIN },
            most: if best < given.beta { best } else { WIN },
        };
        self.table.put(self.board.key(), entry);
        Some(best)
    }

    fn ranked(&self, cells: &[Cell], hint: Option<Cell>) -> ArrayVec<(u32, Cell), MOST_CELLS> {
        let rank = |cell| {
            if Some(cell) == hint {
                u32::MAX
            } else {
                tactics::urgency(&self.board, cell)
            }
        };
        cells.iter().map(|&cell| (rank(cell), cell)).collect()
    }

    /// Looks for a win in which every move is a threat, each in line with the one before.
    fn win_by_threats(&mut self, ply: u16, last: Option<Cell>, left: u8) -> Option<Option<Score>> {
        let attacker = self.board.turn();
        let threats: Cells = match tactics::forced(&self.board) {
            Some(Forced::Win(_)) => return Some(Some(win_at(ply + 1))),
            Some(Forced::Fork(_)) => return Some(Some(win_at(ply + 3))),
            Some(Forced::Lose(_)) => return Some(None),
            _ if left == 0 => return Some(None),
            Some(Forced::Block(cell)) => Cells::from_iter([cell]),
            None => (self.board.cells_with(attacker, 1, 2))
                .filter(|&cell| self.board.prospects(attacker, cell).windows_lacking(3) > 0)
                .filter(|&cell| last.is_none_or(|last| self.board.are_in_reach(last, cell)))
                .collect(),
        };
        for cell in threats {
            let Some(block) = self.board.threats_after(attacker, cell).next() else {
                continue;
            };
            self.count_node()?;
            self.board.play(cell);
            self.board.play(block);
            let found = self.win_by_threats(ply + 2, Some(cell), left - 1);
            self.board.undo(block);
            self.board.undo(cell);
            if let Some(win) = found? {
                let entry = Entry {
                    best: cell,
                    depth: 0,
                    least: win,
                    most: WIN,
                };
                self.table.put(self.board.key(), entry);
                return Some(Some(win));
            }
        }
        Some(None)
    }
}

fn less(depth: i16, cost: i16) -> i16 {
    if depth == EXHAUSTIVE {
        depth
    } else {
        depth - cost
    }
}

/// Most nodes need only their first few moves, so the list is never sorted.
fn take_best(moves: &mut ArrayVec<(u32, Cell), MOST_CELLS>) -> Option<Cell> {
    let ranks = moves.iter().enumerate();
    let (index, _) = ranks.min_by_key(|(_, (rank, _))| Reverse(*rank))?;
    Some(moves.swap_remove(index).1)
}
