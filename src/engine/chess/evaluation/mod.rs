//! How good a calm position looks: a small network and weighted [`terms`], tapered from middlegame
//! to endgame by the material left, and rules for the endings that they misjudge.

pub mod endings;
pub mod network;
pub mod terms;
pub mod view;

use cozy_chess::{Board, Color, Piece};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x32};

use super::score::ESTIMATE_LIMIT;
use network::{CENTIPAWNS, HIDDEN_UNIT, MIDDLEGAME, NETWORK, Network, OUTPUT_UNIT, Viewpoint};
use terms::{Tally, Term};
use view::{Pieces, View};

/// Its answer depends on the position alone, but comes sooner when the last one was similar.
pub struct Evaluator {
    network: &'static Network,
    instructions: Level,
    /// By side, and by whether the view is mirrored.
    views: [[View; 2]; 2],
}

impl Default for Evaluator {
    fn default() -> Evaluator {
        Evaluator {
            network: &NETWORK,
            instructions: Level::new(),
            views: [[View::empty(&NETWORK); 2]; 2],
        }
    }
}

impl Evaluator {
    /// Centipawns for the side to move.
    pub fn evaluate(&mut self, board: &Board) -> i32 {
        let score = endings::against_bare_king(board).unwrap_or_else(|| {
            // All that is inlined here is compiled again for each newer kind of processor.
            let lead = dispatch!(self.instructions, simd => self.lead(simd, board));
            let mover = board.side_to_move();
            let leader = if lead > 0 { mover } else { !mover };
            lead * endings::winning_chances(board, leader) / endings::FULL_CHANCES
        });
        score.clamp(-ESTIMATE_LIMIT, ESTIMATE_LIMIT)
    }

    #[inline(always)]
    fn lead<S: Simd>(&mut self, simd: S, board: &Board) -> i32 {
        let (pieces, phase, mover) = (Pieces::of(board), phase(board), board.side_to_move());
        let mut sums = [Sum::new(simd, self.network); 2];
        terms::count(board, &mut sums);
        let (mut output, mut worth) = (0, [0; 2]);
        for (side, sum) in Color::ALL.into_iter().zip(sums) {
            let viewpoint = Viewpoint::of(board, side);
            let view = &mut self.views[side as usize][usize::from(viewpoint.is_mirrored)];
            let sums = view.update(simd, self.network, &pieces, viewpoint);
            let weights = &self.network.outputs[phase][usize::from(side != mover)];
            output += i64::from(sums.output(sum.hints, weights));
            let sign = if side == mover { 1 } else { -1 };
            worth[0] += sign * (view.placement[0] + sum.totals[0]);
            worth[1] += sign * (view.placement[1] + sum.totals[1]);
        }
        let unit = i64::from(HIDDEN_UNIT).pow(2) * i64::from(OUTPUT_UNIT);
        (output * i64::from(CENTIPAWNS) / unit) as i32 + network::taper(worth, phase)
    }
}

/// What one side's terms are worth.
#[derive(Clone, Copy)]
struct Sum<'a, S: Simd> {
    network: &'a Network,
    /// In the middlegame and the endgame.
    totals: [i32; 2],
    hints: i16x32<S>,
}

impl<S: Simd> Sum<'_, S> {
    #[inline(always)]
    fn new(simd: S, network: &Network) -> Sum<'_, S> {
        Sum {
            network,
            totals: [0; 2],
            hints: i16x32::splat(simd, 0),
        }
    }
}

impl<S: Simd> Tally for Sum<'_, S> {
    #[inline(always)]
    fn add(&mut self, Term(start): Term, index: usize, count: i32) {
        let [middlegame, endgame] = self.network.terms[start + index];
        self.totals[0] += i32::from(middlegame) * count;
        self.totals[1] += i32::from(endgame) * count;
        let weights = &self.network.hints[start + index].0;
        self.hints += i16x32::load_array_ref(self.hints.simd, weights) * count as i16;
    }
}

/// From 0, with only pawns, to [`MIDDLEGAME`].
#[inline(always)]
pub fn phase(board: &Board) -> usize {
    let minors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop);
    let phase =
        minors.len() + 2 * board.pieces(Piece::Rook).len() + 4 * board.pieces(Piece::Queen).len();
    MIDDLEGAME.min(phase as usize)
}
