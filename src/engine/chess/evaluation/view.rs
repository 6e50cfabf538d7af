//! One side's hidden sums. They are kept from position to position and changed by the pieces that
//! differ, which in a search are few.

use cozy_chess::{BitBoard, Board, Color, Piece};

use super::network::{HIDDEN_UNIT, Layer, Network, Viewpoint};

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
    pub fn update(&mut self, network: &Network, pieces: &Pieces, viewpoint: Viewpoint) {
        let before = std::mem::replace(&mut self.pieces, *pieces);
        for input in before.inputs_beyond(pieces, viewpoint) {
            self.add::<-1>(network, input);
        }
        for input in pieces.inputs_beyond(&before, viewpoint) {
            self.add::<1>(network, input);
        }
    }

    #[inline(always)]
    fn add<const SIGN: i16>(&mut self, network: &Network, input: usize) {
        add_layer::<SIGN>(&mut self.sums, &network.inputs[input]);
        for (sum, worth) in self.placement.iter_mut().zip(network.placement[input]) {
            *sum += i32::from(SIGN * worth);
        }
    }

    /// The sum of the hidden values, clipped to between 0 and 1 and squared, times `weights`.
    #[inline(always)]
    pub fn output(&self, weights: &Layer) -> i32 {
        let terms = self.sums.0.iter().zip(&weights.0).map(|(&sum, &weight)| {
            let value = sum.clamp(0, HIDDEN_UNIT);
            i32::from(value.wrapping_mul(weight)) * i32::from(value)
        });
        terms.fold(0, i32::wrapping_add)
    }
}

#[inline(always)]
fn add_layer<const SIGN: i16>(sums: &mut Layer, weights: &Layer) {
    for (sum, &weight) in sums.0.iter_mut().zip(&weights.0) {
        *sum = sum.wrapping_add(SIGN.wrapping_mul(weight));
    }
}
