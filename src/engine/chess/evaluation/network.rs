//! The weights: a network with one hidden layer, in whole numbers.
//!
//! Each side sees the board from its own end, mirrored so that its king is on the queen's wing. An
//! input is one piece on one square of such a view, and both views share their weights. A few of
//! the hidden units are also told that side's [`terms`], and so can weigh them against each other.

use std::sync::LazyLock;

use cozy_chess::{Board, Color, File};

use super::terms;

pub const INPUTS: usize = 2 * 6 * 64;
pub const HIDDEN: usize = 160;
/// How many hidden units, at the layer's end, are told the terms.
pub const INFORMED: usize = 32;
/// A term's weights have so many more binary places than a piece's, since a count multiplies them.
pub const TERM_PLACES: u32 = 3;
/// What stands for 1 in a hidden sum, and in an output weight.
pub const HIDDEN_UNIT: i16 = 255;
pub const OUTPUT_UNIT: i16 = 64;
/// An output weight times a hidden value must fit 16 bits, which is what makes them quick.
#[cfg(any(test, feature = "internals"))]
pub const OUTPUT_LIMIT: i16 = 127;
/// What an output of 1 is worth.
pub const CENTIPAWNS: i32 = 272;
/// The phase of a full set of pieces. With only pawns it is 0.
pub const MIDDLEGAME: usize = 24;

/// Written by the trainer in `tools/tune`: the fields of [`Network`] in order, as little-endian
/// 16-bit numbers, with the middlegame's and the endgame's output weights last.
const FILE: &[u8] = include_bytes!("network.bin");

pub static NETWORK: LazyLock<Network> = LazyLock::new(Network::read);

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Layer<const UNITS: usize = HIDDEN>(pub [i16; UNITS]);

pub struct Network {
    pub inputs: Vec<Layer>,
    pub bias: Layer,
    /// What each term adds to the informed units.
    pub hints: Box<[Layer<INFORMED>; terms::COUNT]>,
    /// Each input's own worth in the middlegame and the endgame, in centipawns. It keeps counting
    /// material where the hidden layer has reached its limits.
    pub placement: Vec<[i16; 2]>,
    /// The worth of each counted term, in the same form.
    pub terms: [[i16; 2]; terms::COUNT],
    /// By phase, for the mover's view and the other's.
    pub outputs: Vec<[Layer; 2]>,
}

impl Network {
    fn read() -> Network {
        let (pairs, _) = FILE.as_chunks();
        let numbers: Vec<i16> = pairs.iter().copied().map(i16::from_le_bytes).collect();
        let (hidden, rest) = numbers.split_at((INPUTS + 1) * HIDDEN);
        let (hints, rest) = rest.split_at(terms::COUNT * INFORMED);
        let (worths, outputs) = rest.split_at((INPUTS + terms::COUNT) * 2);
        let (placement, terms) = worths.as_chunks().0.split_at(INPUTS);
        let (hidden, outputs) = (hidden.as_chunks().0, outputs.as_chunks::<HIDDEN>().0);
        let blend = |phase: usize, view: usize| {
            Layer(std::array::from_fn(|unit| {
                let ends = [view, 2 + view].map(|row| i32::from(outputs[row][unit]));
                taper(ends, phase) as i16
            }))
        };
        Network {
            inputs: hidden[..INPUTS].iter().copied().map(Layer).collect(),
            bias: Layer(hidden[INPUTS]),
            hints: Box::new(std::array::from_fn(|term| Layer(hints.as_chunks().0[term]))),
            placement: placement.to_vec(),
            terms: std::array::from_fn(|index| terms[index]),
            outputs: (0..=MIDDLEGAME)
                .map(|phase| [blend(phase, 0), blend(phase, 1)])
                .collect(),
        }
    }
}

/// Blends a middlegame and an endgame value, to the nearest whole number.
pub fn taper([middlegame, endgame]: [i32; 2], phase: usize) -> i32 {
    let (phase, whole) = (phase as i32, MIDDLEGAME as i32);
    (middlegame * phase + endgame * (whole - phase) + whole / 2).div_euclid(whole)
}

/// How one side sees the board.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    pub side: Color,
    pub is_mirrored: bool,
}

impl Viewpoint {
    pub fn of(board: &Board, side: Color) -> Viewpoint {
        Viewpoint {
            side,
            is_mirrored: board.king(side).file() >= File::E,
        }
    }

    /// The input for a piece, given as the indexes of its colour, its kind and its square.
    pub fn input(self, color: usize, piece: usize, square: usize) -> usize {
        let side = self.side as usize;
        let turn = (side * 56) | (usize::from(self.is_mirrored) * 7);
        ((color ^ side) * 6 + piece) * 64 + (square ^ turn)
    }
}
