//! Fits the chess evaluation's weights to games that the engine plays against itself.

mod fit;
mod games;
mod model;
mod samples;

use std::error::Error;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
Usage: cargo bench --bench tune -- COMMAND

  reset                        write weights that know only the schoolbook piece values
  play GAMES NODES SEED FILE   play at NODES a move, and write the calm positions to FILE
  fit EPOCHS FILE...           train the weights further on those games

The weights go to src/engine/chess/evaluation/network.bin. Alternate play and fit.";

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        [] => println!("{USAGE}"),
        ["reset"] => model::Model::schoolbook().write()?,
        ["play", games, nodes, seed, file] => {
            games::play(number(games)?, number(nodes)?, number(seed)?, file)?;
        }
        ["fit", epochs, files @ ..] if !files.is_empty() => {
            fit::fit(number(epochs)?, files)?.write()?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn number(text: &str) -> Result<u64> {
    text.parse()
        .map_err(|_| format!("\"{text}\" is not a whole number.").into())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
