//! Fits the chess evaluation's weights to games that the engine plays against itself.

mod fit;
mod games;
mod model;
mod samples;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Trains src/engine/chess/evaluation/network.bin. Alternate play and fit.
#[derive(Parser)]
enum Command {
    /// Write weights that know only the schoolbook piece values
    Reset,
    /// Play at NODES a move, and write the calm positions to FILE
    Play {
        games: u64,
        nodes: u64,
        seed: u64,
        file: String,
    },
    /// Train the weights further on the games in FILES
    Fit { epochs: u64, files: Vec<String> },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Reset => model::Model::schoolbook().write(),
        Command::Play {
            games,
            nodes,
            seed,
            file,
        } => games::play(games, nodes, seed, &file),
        Command::Fit { epochs, files } => fit::fit(epochs, &files)?.write(),
    }
}
