//! The positions from the game's past to the node being searched, and the draws that they imply.

use cozy_chess::{Board, Color};

use super::history::{Arrival, Recent, SCRAMBLER};
use crate::domain::rules::chess::{Chess, can_mate, repetition_key};

const FIFTY_MOVES: u32 = 100;

#[derive(Clone, Copy)]
struct Step {
    key: u64,
    halfmove_clock: u32,
    /// How many plies back a repetition could lie. A pass ends that reach, but not the clock.
    reach: usize,
    arrival: Option<Arrival>,
}

pub struct Path {
    earlier: Vec<Step>,
    current: Step,
    root: usize,
    /// Stands for the positions that the game has already had twice.
    repeated: u64,
}

impl Path {
    pub fn new(position: &Chess) -> Path {
        let keys = position.earlier_keys();
        let step = |key| Step {
            key,
            halfmove_clock: position.halfmove_clock(),
            reach: keys.len(),
            arrival: None,
        };
        let current = step(repetition_key(position.board()));
        let all = keys.iter().chain([&current.key]).enumerate();
        let repeats = all.filter(|&(index, key)| keys[..index].contains(key));
        Path {
            earlier: keys.iter().copied().map(step).collect(),
            current,
            root: keys.len(),
            repeated: repeats.fold(0, |sum, (_, key)| key.wrapping_add(sum).rotate_left(1)),
        }
    }

    /// Steps to `board`, by a move or, with no `arrival`, by a pass.
    pub fn push(&mut self, board: &Board, arrival: Option<Arrival>) {
        let last = self.current;
        let reversible = board.halfmove_clock() != 0;
        self.earlier.push(last);
        self.current = Step {
            key: repetition_key(board),
            halfmove_clock: if reversible {
                last.halfmove_clock + 1
            } else {
                0
            },
            reach: if reversible && arrival.is_some() {
                last.reach + 1
            } else {
                0
            },
            arrival,
        };
    }

    pub fn pop(&mut self) {
        self.current = self.earlier.pop().unwrap_or(self.current);
    }

    /// Plies from the root.
    pub fn ply(&self) -> usize {
        self.earlier.len() - self.root
    }

    pub fn halfmove_clock(&self) -> u32 {
        self.current.halfmove_clock
    }

    pub fn recent(&self) -> Recent {
        [
            self.current.arrival,
            self.earlier.last().and_then(|step| step.arrival),
        ]
    }

    /// The key for the table. It differs where the past changes what a position is worth: once the
    /// game has repeated itself, and as the fifty moves run out.
    pub fn table_key(&self) -> u64 {
        let lateness = self.current.halfmove_clock.saturating_sub(FIFTY_MOVES - 30) / 2;
        self.current.key ^ self.repeated ^ u64::from(lateness).wrapping_mul(SCRAMBLER)
    }

    /// Whether a mate so many plies away comes before a fifty-move claim could.
    pub fn has_time_for(&self, plies: i32) -> bool {
        self.current.halfmove_clock + plies as u32 <= FIFTY_MOVES
    }

    /// Whether the position is a draw, or one that can be claimed. Stalemate is not looked for.
    pub fn is_draw(&self, board: &Board) -> bool {
        if self.current.halfmove_clock >= FIFTY_MOVES {
            return board.checkers().is_empty() || board.generate_moves(|_| true);
        }
        let is_dead = || !Color::ALL.iter().any(|&color| can_mate(board, color));
        self.repeats() || self.current.halfmove_clock == 0 && is_dead()
    }

    /// What recurs once within the search can be made to recur again; the game's own positions
    /// must come a third time.
    fn repeats(&self) -> bool {
        let mut seen = false;
        for back in (4..=self.current.reach).step_by(2) {
            if self.earlier[self.earlier.len() - back].key == self.current.key {
                if seen || back < self.ply() {
                    return true;
                }
                seen = true;
            }
        }
        false
    }
}
