//! Measures the chess engine against its targets, and fails if one is missed.

mod arena;
mod matches;
mod puzzles;
mod review;
mod tactics;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
Usage: cargo bench --profile dist --bench strength_chess -- COMMAND

  stockfish [GAMES [ELO]]   100 ms a move against Stockfish at UCI_Elo (100 games, 2400)
  levels [GAMES]            each level against the one below, at a twentieth of their budgets (100)
  wac [MILLISECONDS]        the Win At Chess positions (1000 each)
  review [GAMES [DEPTH]]    review labels against Stockfish's, on weak play (20 games, depth 16)
  puzzles                   labels, replies and themes for real blunders, against Lichess's
  speed                     the time of an 80-ply review, and how closely a time limit is kept

PLYBOARD_TEST_UCI_ENGINE is the path of Stockfish, and PLYBOARD_TEST_DATA the folder of wac.epd and
puzzles.csv.";

/// Whether the command's targets were met.
fn run(arguments: &[String]) -> Result<bool> {
    let number = |index: usize, default: u64| match arguments.get(index) {
        None => Ok(default),
        Some(text) => (text.parse().ok().filter(|&number| number > 0))
            .ok_or_else(|| format!("\"{text}\" is not a whole number above zero.")),
    };
    let stockfish = || path_from("PLYBOARD_TEST_UCI_ENGINE");
    match arguments.first().map(String::as_str) {
        None => {
            println!("{USAGE}");
            Ok(true)
        }
        Some("stockfish") => {
            matches::against_stockfish(&stockfish()?, number(1, 100)?, number(2, 2400)?)
        }
        Some("levels") => matches::between_levels(number(1, 100)?),
        Some("wac") => tactics::solve(
            &path_from("PLYBOARD_TEST_DATA")?.join("wac.epd"),
            number(1, 1000)?,
        ),
        Some("review") => {
            review::agreement(&stockfish()?, number(1, 20)?, number(2, 16)?.try_into()?)
        }
        Some("puzzles") => {
            puzzles::explain_all(&path_from("PLYBOARD_TEST_DATA")?.join("puzzles.csv"))
        }
        Some("speed") => review::speed(),
        Some(_) => Err(USAGE.into()),
    }
}

fn path_from(variable: &str) -> Result<PathBuf> {
    Ok(std::env::var_os(variable)
        .ok_or(format!("Set {variable}.\n\n{USAGE}"))?
        .into())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match run(&arguments) {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("A target was missed."),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
