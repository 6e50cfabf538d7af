//! Gradient descent by Adam, with weight decay, on the error in the expected score.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::Result;
use crate::model::{Model, WEIGHT_LIMIT};
use crate::samples::{self, Sample};

const BATCH: usize = 4096;
/// For each of the model's parts, the first step's size, and how far a unit of step pulls a weight
/// towards zero. The pieces' weights move slowly, since they hold what earlier games taught.
const PACES: [(f32, f32); 4] = [(0.0003, 0.03), (0.002, 0.3), (0.001, 0.03), (0.0015, 0.03)];
/// How far a unit of step pulls a piece's weights towards those on the squares around.
const SMOOTHING: f32 = 0.15;
/// The last part of each file, and so whole games, is kept out of the fit to check it.
const HELD_OUT_PART: usize = 50;

pub fn fit(epochs: u64, paths: &[String]) -> Result<Model> {
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for path in paths {
        let mut samples = samples::read(path)?;
        held_out.extend(samples.split_off(samples.len() - samples.len() / HELD_OUT_PART));
        training.extend(samples);
    }
    if training.len() < BATCH || held_out.is_empty() {
        return Err("There are too few positions to fit.".into());
    }
    let model = descend(&mut training, epochs);
    println!(
        "{} positions, mean squared error {:.5}; on {} held out {:.5}, and {:.5} with the old weights",
        training.len(),
        mean_squared_error(&training[..held_out.len()], &model),
        held_out.len(),
        mean_squared_error(&held_out, &model),
        mean_squared_error(&held_out, &Model::built_in()),
    );
    Ok(model)
}

fn descend(samples: &mut [Sample], epochs: u64) -> Model {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut model = Model::built_in();
    let mut adam = Adam::new();
    let steps = (epochs as usize * (samples.len() / BATCH)) as f32;
    for _ in 0..epochs {
        samples.shuffle(&mut random);
        for batch in samples.chunks_exact(BATCH) {
            let mut gradient = gradient(&model, batch);
            let left = 1.0 - adam.steps as f32 / steps;
            adam.step(&mut model, &mut gradient, left);
            model.smooth(left * PACES[0].0 * SMOOTHING);
        }
    }
    model
}

fn gradient(model: &Model, batch: &[Sample]) -> Model {
    // Touching them all first lets the processor fetch many from memory at once.
    let ends = batch
        .iter()
        .flat_map(|sample| &sample.terms)
        .flat_map(|terms| [terms.first(), terms.last()]);
    std::hint::black_box(ends.flatten().fold(0, |all, &(term, _)| all ^ term));
    let mut gradient = Model::zero();
    for sample in batch {
        gradient.add_gradient(sample, &model.forward(sample));
    }
    gradient
}

/// Running means of each weight's slope, and of its square.
struct Adam {
    means: Model,
    squares: Model,
    steps: i32,
}

impl Adam {
    fn new() -> Adam {
        Adam {
            means: Model::zero(),
            squares: Model::zero(),
            steps: 0,
        }
    }

    /// Steps shrink with the part of the fit that is `left`.
    fn step(&mut self, model: &mut Model, gradient: &mut Model, left: f32) {
        self.steps += 1;
        let warmth = 1.0 / (1.0 - 0.999_f32.powi(self.steps));
        let moments = self.means.parts().into_iter().zip(self.squares.parts());
        let parts = model.parts().into_iter().zip(gradient.parts());
        for (((weights, slopes), (means, squares)), (first_step, decay)) in
            parts.zip(moments).zip(PACES)
        {
            let size = first_step * left;
            let moments = means.iter_mut().zip(squares);
            for ((weight, slope), (mean, square)) in weights.iter_mut().zip(slopes).zip(moments) {
                // The least slope keeps unused weights' means out of the slow subnormal range.
                let slope = *slope + 1e-12;
                *mean += 0.1 * (slope - *mean);
                *square += 0.001 * (slope * slope - *square);
                let change = *mean / ((*square * warmth).sqrt() + 1e-5) + decay * *weight;
                *weight = (*weight - size * change).clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT);
            }
        }
    }
}

fn mean_squared_error(samples: &[Sample], model: &Model) -> f64 {
    let squares = samples
        .iter()
        .map(|sample| f64::from(model.forward(sample).prediction - sample.target).powi(2));
    squares.sum::<f64>() / samples.len() as f64
}
