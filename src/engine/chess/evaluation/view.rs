//! The hidden layer's sums for one side. They are updated only for the pieces that differ from the last position,
//! which in a search are few.

use cozy_chess::{BitBoard, Board, Color, Piece};
use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};

use super::network::{HIDDEN, HIDDEN_UNIT, INFORMED, Layer, Network, TERM_PLACES, Viewpoint};

/// Where the pieces stand, as the binary digits of their kinds, so that reading one needs no branch.
#[derive(Clone, Copy, Default)]
pub struct Pieces {
    occupied: u64,
    black: u64,
    digits: [u64; 3],
}

impl Pieces {
    #[inline(always)]
    pub fn of(board: &Board) -> Pieces {
        let [_, knights, bishops, rooks, queens, kings] =
            Piece::ALL.map(|piece| board.pieces(piece).0);
        Pieces {
            occupied: board.occupied().0,
            black: board.colors(Color::Black).0,
            digits: [knights | rooks | kings, bishops | rooks, queens | kings],
        }
    }

    /// The inputs for the pieces that `other` lacks.
    #[inline(always)]
    pub fn inputs_beyond(
        &self,
        other: &Pieces,
        viewpoint: Viewpoint,
    ) -> impl Iterator<Item = usize> {
        let differing = (0..3).fold(!other.occupied | (self.black ^ other.black), |found, n| {
            found | (self.digits[n] ^ other.digits[n])
        });
        BitBoard(self.occupied & differing)
            .iter()
            .map(move |square| {
                let bit = |squares: u64| (squares >> square as usize) as usize & 1;
                let piece = bit(self.digits[0]) + 2 * bit(self.digits[1]) + 4 * bit(self.digits[2]);
                viewpoint.input(bit(self.black), piece, square as usize)
            })
    }
}

#[derive(Clone, Copy)]
pub struct View {
    sums: Layer,
    /// In the middlegame and the endgame.
    pub placement: [i32; 2],
    pieces: Pieces,
}

impl View {
    pub fn empty(network: &Network) -> View {
        View {
            sums: network.bias,
            placement: [0; 2],
            pieces: Pieces::default(),
        }
    }

    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        network: &Network,
        pieces: &Pieces,
        viewpoint: Viewpoint,
    ) -> Sums<S> {
        let before = std::mem::replace(&mut self.pieces, *pieces);
        let mut sums = Sums([i16x32::splat(simd, 0); HIDDEN / INFORMED]);
        sums.add::<1>(&self.sums);
        for input in before.inputs_beyond(pieces, viewpoint) {
            self.add::<-1, S>(&mut sums, network, input);
        }
        for input in pieces.inputs_beyond(&before, viewpoint) {
            self.add::<1, S>(&mut sums, network, input);
        }
        for (sum, kept) in sums.0.iter().zip(self.sums.0.as_chunks_mut().0) {
            sum.store_array(kept);
        }
        sums
    }

    #[inline(always)]
    fn add<const SIGN: i16, S: Simd>(
        &mut self,
        sums: &mut Sums<S>,
        network: &Network,
        input: usize,
    ) {
        sums.add::<SIGN>(&network.inputs[input]);
        for (sum, worth) in self.placement.iter_mut().zip(network.placement[input]) {
            *sum += i32::from(SIGN * worth);
        }
    }
}

/// The hidden sums in the processor's registers. The informed units are the last vector.
pub struct Sums<S: Simd>([i16x32<S>; HIDDEN / INFORMED]);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn add<const SIGN: i16>(&mut self, layer: &Layer) {
        for (sum, weights) in self.0.iter_mut().zip(layer.0.as_chunks().0) {
            *sum += i16x32::load_array_ref(sum.simd, weights) * SIGN;
        }
    }

    /// The sum of the hidden values, clipped to between 0 and 1 and squared, times `weights`.
    #[inline(always)]
    pub fn output(mut self, hints: i16x32<S>, weights: &Layer) -> i32 {
        self.0[HIDDEN / INFORMED - 1] += hints >> TERM_PLACES;
        let mut total = i32x16::splat(hints.simd, 0);
        for (sum, weights) in self.0.iter().zip(weights.0.as_chunks().0) {
            let value = sum.max(0).min(HIDDEN_UNIT);
            let weighted = value * i16x32::load_array_ref(sum.simd, weights);
            total += weighted.pairwise_dot_product(value);
        }
        total.reduce_sum()
    }
}
