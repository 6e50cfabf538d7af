//! An exhaustive search, which proves an ending long before the tree could.

use arrayvec::ArrayVec;

use super::board::{Board, Move, Verdict};
use crate::engine::Meter;

/// 4 MB.
const TABLE_SIZE: usize = 1 << 19;
/// About the work of one playout, which is the unit of a budget.
const POSITIONS_PER_NODE: u64 = 4;
const POSITIONS_PER_LOOK: u64 = 256;

#[derive(Default)]
pub struct Endgame {
    /// A question's hash, with its answer in the lowest bit.
    answers: Vec<u64>,
    /// Differs for each search, which empties the table at no cost.
    salt: u64,
    positions: u64,
    /// How much each move has refuted, by board and cell.
    refutations: [[u32; 9]; 9],
}

/// The part of a budget that the search may use.
pub struct Allowance<'a> {
    pub meter: &'a mut Meter,
    pub until_share: f64,
}

impl Endgame {
    pub fn reset(&mut self) {
        if self.answers.is_empty() {
            self.answers = vec![0; TABLE_SIZE];
        }
        self.salt = self.salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.positions = 0;
        self.refutations = Default::default();
    }

    /// The result for the side to move, or nothing if the allowance ran out.
    pub fn solve(&mut self, board: &Board, allowance: &mut Allowance) -> Option<Verdict> {
        Some(if !self.reaches(board, Verdict::Draw, allowance)? {
            Verdict::Loss
        } else if self.reaches(board, Verdict::Win, allowance)? {
            Verdict::Win
        } else {
            Verdict::Draw
        })
    }

    /// Whether the side to move can force `goal` or better.
    fn reaches(&mut self, board: &Board, goal: Verdict, allowance: &mut Allowance) -> Option<bool> {
        let (least, most) = board.bounds();
        if least >= goal || most < goal {
            return Some(least >= goal);
        }
        let key = board.key() ^ ((goal as u64) << 1);
        let (slot, check) = (key as usize % TABLE_SIZE, (key ^ self.salt) & !1);
        if self.answers[slot] & !1 == check {
            return Some(self.answers[slot] & 1 == 1);
        }
        self.count(allowance)?;
        let reached = self.move_reaching(board, goal, allowance)?.is_some();
        self.answers[slot] = check | u64::from(reached);
        Some(reached)
    }

    fn move_reaching(
        &mut self,
        board: &Board,
        goal: Verdict,
        allowance: &mut Allowance,
    ) -> Option<Option<Move>> {
        let to_spoil = match goal {
            Verdict::Win => Verdict::Draw,
            Verdict::Draw | Verdict::Loss => Verdict::Win,
        };
        for (_, mv) in self.ordered_moves(board) {
            if !self.reaches(&board.after(mv), to_spoil, allowance)? {
                let credit = &mut self.refutations[usize::from(mv.board)][usize::from(mv.cell)];
                *credit = credit.saturating_add(1);
                return Some(Some(mv));
            }
        }
        Some(None)
    }

    /// A move that keeps `verdict`, the proven result for the side to move.
    pub fn keeping_move(
        &mut self,
        board: &Board,
        verdict: Verdict,
        allowance: &mut Allowance,
    ) -> Option<Move> {
        match verdict {
            Verdict::Loss => board
                .moves()
                .min_by_key(|&mv| board.after(mv).winning_move().is_some()),
            Verdict::Draw | Verdict::Win => self.move_reaching(board, verdict, allowance)?,
        }
    }

    fn count(&mut self, allowance: &mut Allowance) -> Option<()> {
        self.positions += 1;
        let spent = self.positions.is_multiple_of(POSITIONS_PER_NODE) && allowance.meter.tick()
            || self.positions.is_multiple_of(POSITIONS_PER_LOOK)
                && allowance.meter.share_used() >= allowance.until_share;
        (!spent).then_some(())
    }

    /// Captures first, then moves that leave the opponent little.
    fn ordered_moves(&self, board: &Board) -> ArrayVec<(i64, Move), 81> {
        let rank = |mv: Move| {
            let among = |set: u16| i64::from(set >> mv.cell & 1);
            let merit = 3 * among(board.captures(mv.board))
                - 2 * among(board.closed())
                - among(board.threatened());
            let credit = self.refutations[usize::from(mv.board)][usize::from(mv.cell)];
            -(merit << 32) - i64::from(credit)
        };
        let mut moves: ArrayVec<_, 81> = board.moves().map(|mv| (rank(mv), mv)).collect();
        moves.sort_unstable_by_key(|&(rank, _)| rank);
        moves
    }
}
