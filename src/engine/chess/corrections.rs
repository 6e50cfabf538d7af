//! Corrects the evaluation by the error that searches found in earlier positions with the same feature.

use cozy_chess::{Board, Color, Piece};

use super::history::{LIMIT, Recent, SCRAMBLER, nudge};

const FEATURES: usize = 4;
const SLOT_BITS: u32 = 13;
/// Corrections are kept in fractions of a centipawn.
const GRAIN: i32 = 170;

pub struct Corrections(Vec<i16>);

impl Corrections {
    pub fn new() -> Corrections {
        Corrections(vec![0; (2 * FEATURES) << SLOT_BITS])
    }

    /// Centipawns to add to the mover's evaluation.
    pub fn of(&self, board: &Board, recent: Recent) -> i32 {
        let each = slots(board, recent).map(|slot| i32::from(self.0[slot]));
        each.iter().sum::<i32>() / GRAIN
    }

    pub fn learn(&mut self, board: &Board, recent: Recent, error: i32, depth: i32) {
        let bonus = (error * depth * 3).clamp(-LIMIT / 4, LIMIT / 4);
        for slot in slots(board, recent) {
            nudge(&mut self.0[slot], bonus);
        }
    }
}

/// For the pawns, each side's other pieces, and the last two moves.
fn slots(board: &Board, recent: Recent) -> [usize; FEATURES] {
    let pawns = board.pieces(Piece::Pawn);
    let [white, black] = Color::ALL.map(|color| board.colors(color));
    let [last, before] = recent.map(|arrival| arrival.map_or(0, |arrival| arrival.index() as u64));
    let keys = [
        (white & pawns).0.wrapping_mul(SCRAMBLER).rotate_left(32) ^ (black & pawns).0,
        (white - pawns).0,
        (black - pawns).0.swap_bytes(),
        last << 16 | before,
    ];
    let mut slots = [0; FEATURES];
    for (feature, slot) in slots.iter_mut().enumerate() {
        let hash = keys[feature].wrapping_mul(SCRAMBLER) >> (64 - SLOT_BITS);
        *slot = (feature * 2 + board.side_to_move() as usize) << SLOT_BITS | hash as usize;
    }
    slots
}
