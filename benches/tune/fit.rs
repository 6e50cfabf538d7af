//! Logistic regression by Adam, on the same curve that turns centipawns into win percent.

use cozy_chess::Color;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::engine::chess::evaluation::terms::{self, Term};
use plyboard::internals::engine::chess::evaluation::{self, MIDDLEGAME, Tally, endings};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::Result;
use crate::table::{self, Weights};

const SLOPE: f32 = 0.003_682_08;
/// The rest of the target is the search's score, which is less noisy but knows less.
const RESULT_SHARE: f32 = 0.3;
const EPOCHS: usize = 24;
const BATCH: usize = 2048;
const FIRST_STEP: f32 = 3.0;
/// Pulls every weight but material towards zero, so that rare terms stay small.
const SHRINKAGE: f32 = 0.5;
/// The last part of each file, and so whole games, is kept out of the fit to check it.
const HELD_OUT_PART: usize = 20;

struct Counts(Vec<i32>);

impl Default for Counts {
    fn default() -> Counts {
        Counts(vec![0; terms::COUNT])
    }
}

impl Tally for Counts {
    fn add(&mut self, Term(start): Term, index: usize, count: i32) {
        self.0[start + index] += count;
    }
}

struct Sample {
    /// White's count less black's, by weight, where they differ.
    counts: Box<[(u16, i16)]>,
    /// The shares of the middlegame and the endgame value.
    blend: [f32; 2],
    /// The part of a lead that counts, for white and for black.
    chances: [f32; 2],
    target: f32,
}

impl Sample {
    /// None for a position that the weights play no part in.
    fn read(line: &str) -> Result<Option<Sample>> {
        let [fen, centipawns, result] = line.split(';').collect::<Vec<_>>()[..] else {
            return Err("Expected FEN;centipawns;result.".into());
        };
        let position = Chess::from_fen(fen, true)?;
        let board = position.board();
        if endings::against_bare_king(board).is_some() {
            return Ok(None);
        }
        let [Counts(white), Counts(black)] = evaluation::count(board);
        let leads = (0..).zip(
            white
                .iter()
                .zip(&black)
                .map(|(white, black)| (white - black) as i16),
        );
        let middlegame = evaluation::phase(board) as f32 / MIDDLEGAME as f32;
        let chances =
            |color| endings::winning_chances(board, color) as f32 / endings::FULL_CHANCES as f32;
        Ok(Some(Sample {
            counts: leads.filter(|&(_, lead)| lead != 0).collect(),
            blend: [middlegame, 1.0 - middlegame],
            chances: Color::ALL.map(chances),
            target: RESULT_SHARE * result.parse::<f32>()?
                + (1.0 - RESULT_SHARE) * expected(centipawns.parse()?),
        }))
    }

    /// The error of the predicted result, and the part of the lead that counted.
    fn error(&self, weights: &Weights) -> (f32, f32) {
        let mut sums = [0.0; 2];
        for &(index, count) in &self.counts {
            let pair = weights[usize::from(index)];
            sums = [0, 1].map(|stage| sums[stage] + pair[stage] * f32::from(count));
        }
        let lead = sums[0] * self.blend[0] + sums[1] * self.blend[1];
        let chances = self.chances[usize::from(lead <= 0.0)];
        (expected(lead * chances) - self.target, chances)
    }
}

fn expected(centipawns: f32) -> f32 {
    1.0 / (1.0 + (-SLOPE * centipawns).exp())
}

pub fn fit(paths: &[&str]) -> Result<Weights> {
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for path in paths {
        let mut samples = read(path)?;
        held_out.extend(samples.split_off(samples.len() - samples.len() / HELD_OUT_PART));
        training.extend(samples);
    }
    if held_out.is_empty() {
        return Err("There are too few positions to fit.".into());
    }
    let weights = descend(&mut training);
    let built_in = evaluation::WEIGHTS
        .iter()
        .map(|pair| pair.map(f32::from))
        .collect();
    println!(
        "{} positions, mean squared error {:.5}; on {} held out {:.5}, and {:.5} with the old weights",
        training.len(),
        mean_squared_error(&training, &weights),
        held_out.len(),
        mean_squared_error(&held_out, &weights),
        mean_squared_error(&held_out, &built_in),
    );
    Ok(weights)
}

fn read(path: &str) -> Result<Vec<Sample>> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let mut samples = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        samples.extend(Sample::read(line).map_err(|error| format!("{path}:{number}: {error}"))?);
    }
    Ok(samples)
}

fn descend(samples: &mut [Sample]) -> Weights {
    let mut weights = table::schoolbook();
    let mut moments = vec![(0.0, 0.0); 2 * terms::COUNT];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let pull = SHRINKAGE / samples.len() as f32;
    let mut steps = 0;
    for epoch in 0..EPOCHS {
        let step = FIRST_STEP * (1.0 - epoch as f32 / EPOCHS as f32).powi(2);
        samples.shuffle(&mut random);
        for batch in samples.chunks_exact(BATCH.min(samples.len())) {
            steps += 1;
            let warmth = 1.0 - 0.999_f32.powi(steps);
            let slopes = gradient(batch, &weights);
            for (index, weight) in weights.as_flattened_mut().iter_mut().enumerate() {
                let is_material = index / 2 < terms::PLACEMENT.0;
                let stray = if is_material { 0.0 } else { *weight };
                let slope = slopes.as_flattened()[index] + pull * stray;
                let (mean, square) = &mut moments[index];
                *mean += 0.1 * (slope - *mean);
                *square += 0.001 * (slope * slope - *square);
                *weight -= step * *mean / ((*square / warmth).sqrt() + 1e-9);
            }
        }
    }
    weights
}

/// Of the cross-entropy, up to a constant factor.
fn gradient(batch: &[Sample], weights: &Weights) -> Weights {
    let mut gradient = vec![[0.0; 2]; terms::COUNT];
    for sample in batch {
        let (error, chances) = sample.error(weights);
        let slopes = sample
            .blend
            .map(|share| share * error * chances / batch.len() as f32);
        for &(index, count) in &sample.counts {
            let pair = &mut gradient[usize::from(index)];
            *pair = [0, 1].map(|stage| pair[stage] + slopes[stage] * f32::from(count));
        }
    }
    gradient
}

fn mean_squared_error(samples: &[Sample], weights: &Weights) -> f64 {
    let squares = samples
        .iter()
        .map(|sample| f64::from(sample.error(weights).0).powi(2));
    squares.sum::<f64>() / samples.len() as f64
}
