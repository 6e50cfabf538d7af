//! Writes weights as the Rust file that the engine is built with.

use std::fmt::Write;

use plyboard::internals::engine::chess::evaluation::terms;

use crate::Result;

const PATH: &str = "src/engine/chess/evaluation/weights.rs";
const HEAD: &str = "\
//! Written by `cargo bench --bench tune`.

/// Centipawns in the middlegame and in the endgame.
#[rustfmt::skip]
pub static WEIGHTS: [[i16; 2]; super::terms::COUNT] = [
";

/// A middlegame and an endgame value for everything that the evaluation counts.
pub type Weights = Vec<[f32; 2]>;

pub fn schoolbook() -> Weights {
    let mut weights = vec![[0.0; 2]; terms::COUNT];
    let material = [100.0, 300.0, 300.0, 500.0, 900.0].map(|value| [value; 2]);
    weights[terms::MATERIAL.0..][..material.len()].copy_from_slice(&material);
    weights
}

pub fn write(weights: &Weights) -> Result<()> {
    let mut text = HEAD.to_owned();
    let mut rest = &weights[..];
    for &(name, length) in terms::LAYOUT {
        writeln!(text, "    // {name}")?;
        for row in rest[..length].chunks(8) {
            text.push_str("   ");
            for [middlegame, endgame] in row
                .iter()
                .map(|pair| pair.map(|value| value.round() as i16))
            {
                write!(text, " [{middlegame:3},{endgame:4}],")?;
            }
            text.push('\n');
        }
        rest = &rest[length..];
    }
    std::fs::write(PATH, text + "];\n").map_err(|error| format!("{PATH}: {error}").into())
}
