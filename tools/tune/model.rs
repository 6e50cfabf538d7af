//! The engine's network in floating point, with its gradient, and the file that the engine reads.

use plyboard::internals::engine::chess::evaluation::network::{
    self, CENTIPAWNS, HIDDEN, HIDDEN_UNIT, INFORMED, INPUTS, MIDDLEGAME, NETWORK, OUTPUT_LIMIT,
    OUTPUT_UNIT, TERM_PLACES,
};
use plyboard::internals::engine::chess::evaluation::terms;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::Result;
use crate::samples::{Sample, expected};

const PATH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/src/engine/chess/evaluation/network.bin"
);
const SCHOOLBOOK: [f32; 6] = [100.0, 300.0, 300.0, 500.0, 900.0, 0.0];
/// No weight goes further, so that none overflows the engine's 16 bits.
pub const WEIGHT_LIMIT: f32 = OUTPUT_LIMIT as f32 / OUTPUT_UNIT as f32;
/// A larger miss pulls no harder, since it mostly comes from a blunder later in the game.
const SURPRISE: f32 = 0.1;
const HINT_UNIT: i16 = HIDDEN_UNIT << TERM_PLACES;

type Layer = [f32; HIDDEN];

pub struct Model {
    /// A row for each input, and then the bias.
    hidden: Vec<Layer>,
    /// For each term, its weights in the informed units.
    hints: Vec<[f32; INFORMED]>,
    /// For each input and then each term, in the middlegame and the endgame, beyond the schoolbook.
    worths: Vec<[f32; 2]>,
    /// The mover's and the other side's in the middlegame, and then in the endgame.
    outputs: Vec<Layer>,
}

/// A sample's way through the model.
pub struct Pass {
    values: [Layer; 2],
    weights: [Layer; 2],
    /// The part of the lead that counted.
    chances: f32,
    /// The expected score.
    pub prediction: f32,
}

impl Model {
    pub fn zero() -> Model {
        Model {
            hidden: vec![[0.0; HIDDEN]; INPUTS + 1],
            hints: vec![[0.0; INFORMED]; terms::COUNT],
            worths: vec![[0.0; 2]; INPUTS + terms::COUNT],
            outputs: vec![[0.0; HIDDEN]; 4],
        }
    }

    /// Knows only the piece values. Its hidden units differ, or they would all learn the same.
    pub fn schoolbook() -> Model {
        let (mut model, mut random) = (Model::zero(), Xoshiro256PlusPlus::seed_from_u64(0));
        for weight in model.hidden.as_flattened_mut() {
            *weight = random.random_range(-0.05..0.05);
        }
        model.hidden[INPUTS] = [0.2; HIDDEN];
        model
    }

    pub fn built_in() -> Model {
        let worths = NETWORK.placement.iter().chain(&NETWORK.terms).enumerate();
        let beyond_schoolbook = |(index, pair): (usize, &[i16; 2])| {
            pair.map(|worth| f32::from(worth) / CENTIPAWNS as f32 - schoolbook(index))
        };
        let outputs = [&NETWORK.outputs[MIDDLEGAME], &NETWORK.outputs[0]];
        Model {
            hidden: (NETWORK.inputs.iter().chain([&NETWORK.bias]))
                .map(|layer| fractions(layer, HIDDEN_UNIT))
                .collect(),
            hints: (NETWORK.hints.iter())
                .map(|row| fractions(row, HINT_UNIT))
                .collect(),
            worths: worths.map(beyond_schoolbook).collect(),
            outputs: (outputs.into_iter().flatten())
                .map(|layer| fractions(layer, OUTPUT_UNIT))
                .collect(),
        }
    }

    pub fn parts(&mut self) -> [&mut [f32]; 4] {
        [
            self.hidden.as_flattened_mut(),
            self.hints.as_flattened_mut(),
            self.worths.as_flattened_mut(),
            self.outputs.as_flattened_mut(),
        ]
    }

    /// Moves each input's weights part of the way to those of the same piece on the squares around,
    /// so that a square that few games saw learns from its neighbours.
    pub fn smooth(&mut self, part: f32) {
        for square in 0..INPUTS {
            let beside = (square % 8 < 7).then_some(square + 1);
            let above = (square % 64 < 56).then_some(square + 8);
            for neighbour in [beside, above].into_iter().flatten() {
                let mut gap = self.hidden[neighbour];
                add(&mut gap, &self.hidden[square], -1.0);
                add(&mut self.hidden[square], &gap, part);
                add(&mut self.hidden[neighbour], &gap, -part);
            }
        }
    }

    pub fn forward(&self, sample: &Sample) -> Pass {
        let taper = |middlegame: f32, endgame: f32| endgame + sample.phase * (middlegame - endgame);
        let (mut values, mut weights) = ([[0.0; HIDDEN]; 2], [[0.0; HIDDEN]; 2]);
        let mut lead = 0.0;
        for (view, sign) in [1.0, -1.0].into_iter().enumerate() {
            let mut sums = self.hidden[INPUTS];
            for input in sample.inputs[view].iter().copied().map(usize::from) {
                add(&mut sums, &self.hidden[input], 1.0);
                let [middlegame, endgame] = self.worths[input];
                lead += sign * (schoolbook(input) + taper(middlegame, endgame));
            }
            let mut hints = [0.0; INFORMED];
            for &(term, count) in &sample.terms[view] {
                let (term, count) = (usize::from(term), f32::from(count));
                add(&mut hints, &self.hints[term], count);
                let [middlegame, endgame] = self.worths[INPUTS + term];
                lead += sign * count * taper(middlegame, endgame);
            }
            for (sum, hint) in sums[HIDDEN - INFORMED..].iter_mut().zip(hints) {
                *sum += hint;
            }
            let mut terms = [0.0; HIDDEN];
            let (middlegame, endgame) = (&self.outputs[view], &self.outputs[2 + view]);
            for unit in 0..HIDDEN {
                values[view][unit] = sums[unit].clamp(0.0, 1.0);
                weights[view][unit] = taper(middlegame[unit], endgame[unit]);
                terms[unit] = values[view][unit] * values[view][unit] * weights[view][unit];
            }
            lead += sum(&terms);
        }
        let chances = sample.chances[usize::from(lead <= 0.0)];
        Pass {
            values,
            weights,
            chances,
            prediction: expected(lead * chances),
        }
    }

    /// Adds the gradient of the pass's Huber loss, up to a constant factor, to `self`.
    pub fn add_gradient(&mut self, sample: &Sample, pass: &Pass) {
        let miss = (pass.prediction - sample.target).clamp(-SURPRISE, SURPRISE);
        let steepness = pass.prediction * (1.0 - pass.prediction);
        let slope = miss * steepness * pass.chances;
        let [middlegame, endgame] = [sample.phase, 1.0 - sample.phase].map(|share| share * slope);
        for (view, sign) in [1.0, -1.0].into_iter().enumerate() {
            let (mut squares, mut slopes) = ([0.0; HIDDEN], [0.0; HIDDEN]);
            for unit in 0..HIDDEN {
                let value = pass.values[view][unit];
                let unclipped = if value < 1.0 { value } else { 0.0 };
                squares[unit] = value * value;
                slopes[unit] = 2.0 * slope * unclipped * pass.weights[view][unit];
            }
            add(&mut self.outputs[view], &squares, middlegame);
            add(&mut self.outputs[2 + view], &squares, endgame);
            add(&mut self.hidden[INPUTS], &slopes, 1.0);
            for input in sample.inputs[view].iter().copied().map(usize::from) {
                add(&mut self.hidden[input], &slopes, 1.0);
                self.worths[input][0] += sign * middlegame;
                self.worths[input][1] += sign * endgame;
            }
            let informed = std::array::from_fn(|unit| slopes[HIDDEN - INFORMED + unit]);
            for &(term, count) in &sample.terms[view] {
                let (term, count) = (usize::from(term), f32::from(count));
                add(&mut self.hints[term], &informed, count);
                self.worths[INPUTS + term][0] += sign * count * middlegame;
                self.worths[INPUTS + term][1] += sign * count * endgame;
            }
        }
    }

    pub fn write(&self) -> Result<()> {
        let worths = self.worths.iter().enumerate().flat_map(|(input, pair)| {
            pair.map(|worth| (schoolbook(input) + worth) * CENTIPAWNS as f32)
        });
        let bytes: Vec<u8> = scaled(&self.hidden, HIDDEN_UNIT)
            .chain(scaled(&self.hints, HINT_UNIT))
            .chain(worths)
            .chain(scaled(&self.outputs, OUTPUT_UNIT))
            .flat_map(|number| (number.round() as i16).to_le_bytes())
            .collect();
        std::fs::write(PATH, bytes).map_err(|error| format!("{PATH}: {error}").into())
    }
}

/// A side's own pieces come first among its inputs.
fn schoolbook(input: usize) -> f32 {
    SCHOOLBOOK[(input / 64).min(5)] * (1.0 / CENTIPAWNS as f32)
}

fn fractions<const UNITS: usize>(layer: &network::Layer<UNITS>, unit: i16) -> [f32; UNITS] {
    layer.0.map(|weight| f32::from(weight) / f32::from(unit))
}

fn scaled<const UNITS: usize>(layers: &[[f32; UNITS]], unit: i16) -> impl Iterator<Item = f32> {
    let weights = layers.as_flattened().iter();
    weights.map(move |weight| weight * f32::from(unit))
}

fn add<const UNITS: usize>(sums: &mut [f32; UNITS], layer: &[f32; UNITS], times: f32) {
    for (sum, value) in sums.iter_mut().zip(layer) {
        *sum += times * value;
    }
}

/// In lanes, since the compiler may not reorder a sum of floats itself.
fn sum(terms: &Layer) -> f32 {
    let mut lanes = [0.0; 16];
    for chunk in terms.as_chunks::<16>().0 {
        for (lane, term) in lanes.iter_mut().zip(chunk) {
            *lane += term;
        }
    }
    lanes.iter().sum()
}
