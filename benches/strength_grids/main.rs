//! Measures the tic-tac-toe and Ultimate players.

mod contest;
mod open_spiel;
mod speed;

use std::process::ExitCode;

use plyboard::internals::domain::game::Level;
use plyboard::internals::domain::rules::tic_tac_toe::TicTacToe;
use plyboard::internals::domain::rules::ultimate::Ultimate;
use plyboard::internals::domain::rules::{Choices, Rules};
use plyboard::internals::engine::Searcher;
use plyboard::internals::engine::tic_tac_toe::{self, TicTacToeSearch};
use plyboard::internals::engine::ultimate::{self, UltimateSearch};

use contest::{Bot, Tally, contest};
use open_spiel::OpenSpiel;

const USAGE: &str = "\
Usage: cargo bench --profile dist --bench strength_grids -- COMMAND [GAMES]

  ultimate     Ultimate at 100 ms a move, against OpenSpiel with 20,000 simulations
  five         five in a row on 9x9 at 100 ms a move, against OpenSpiel with 2,000 simulations
  levels       each Ultimate level against the one below, at a twentieth of their budgets
  five-levels  the same for five in a row on 15x15, which has no target
  speed        the time of a review, and of the smallest budget

A match has 100 games unless GAMES is given, and fails if it misses its target.
For OpenSpiel, set PLYBOARD_PYTHON to a Python that has the package open_spiel.";

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Fallible<()> {
    let (command, games) = match arguments {
        [] => {
            println!("{USAGE}");
            return Ok(());
        }
        [command] => (command, 100),
        [command, games] => match games.parse() {
            Ok(games @ 1..) => (command, games),
            _ => return Err(format!("GAMES is a whole number from 1, not {games}.").into()),
        },
        _ => return Err(USAGE.into()),
    };
    match command.as_str() {
        "ultimate" => {
            let tally = against_open_spiel::<UltimateSearch>(command, &ultimate()?, 20_000, games)?;
            require(&tally, 75.0)
        }
        "five" => {
            let tally = against_open_spiel::<TicTacToeSearch>(command, &grid(9, 5)?, 2_000, games)?;
            require(&tally, 95.0)
        }
        "levels" => {
            let tallies = ladder::<UltimateSearch>(&ultimate()?, games)?;
            tallies.iter().try_for_each(|tally| require(tally, 65.0))
        }
        "five-levels" => ladder::<TicTacToeSearch>(&grid(15, 5)?, games).map(drop),
        "speed" => speeds(),
        _ => Err(USAGE.into()),
    }
}

fn ultimate() -> Fallible<Ultimate> {
    Ok(Ultimate::start(&Choices::default(), None, 0)?)
}

fn grid(size: i64, win_length: i64) -> Fallible<TicTacToe> {
    let choices = Choices::default().with("size", size);
    Ok(TicTacToe::start(
        &choices.with("win_length", win_length),
        None,
        0,
    )?)
}

fn against_open_spiel<S: Searcher<Position: Rules>>(
    name: &str,
    start: &S::Position,
    simulations: u32,
    games: u32,
) -> Fallible<Tally> {
    let mut opponent = OpenSpiel::start(name, simulations)?;
    let mut at_100_ms = Bot::<S>::new(*Level::RANGE.end(), 10)?;
    let tally = contest(start, games, &mut at_100_ms, &mut opponent)?;
    println!("{name} against OpenSpiel: {tally}");
    println!(
        "The rules agreed in all {} positions.",
        opponent.positions_agreed
    );
    Ok(tally)
}

fn ladder<S: Searcher<Position: Rules>>(start: &S::Position, games: u32) -> Fallible<Vec<Tally>> {
    let rung = |level: u8| {
        let (mut upper, mut lower) = (Bot::<S>::new(level, 20)?, Bot::<S>::new(level - 1, 20)?);
        let tally = contest(start, games, &mut upper, &mut lower)?;
        println!("level {level} against {}: {tally}", level - 1);
        Ok(tally)
    };
    Level::RANGE.skip(1).map(rung).collect()
}

fn speeds() -> Fallible<()> {
    speed::report::<UltimateSearch>("Ultimate", &ultimate()?, ultimate::REVIEW_NODES)?;
    for (size, win_length) in [(3, 3), (4, 3), (4, 4), (5, 4), (9, 5), (15, 5), (19, 5)] {
        let (name, start) = (
            format!("{size}x{size}, {win_length} to win"),
            grid(size, win_length)?,
        );
        speed::report::<TicTacToeSearch>(&name, &start, tic_tac_toe::REVIEW_NODES)?;
    }
    Ok(())
}

fn require(tally: &Tally, target: f64) -> Fallible<()> {
    if tally.percent() < target {
        return Err(format!("{tally} misses the target of {target}%.").into());
    }
    Ok(())
}
