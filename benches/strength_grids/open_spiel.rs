//! OpenSpiel's Monte Carlo bot, in a Python process.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use plyboard::internals::domain::rules::{Kind, MoveText, Rules, Status};

use crate::Fallible;
use crate::contest::{Game, Player};

const SCRIPT: &str = include_str!("opponent.py");

pub struct OpenSpiel {
    process: Child,
    answers: BufReader<ChildStdout>,
    pub positions_agreed: u64,
}

impl OpenSpiel {
    pub fn start(game: &str, simulations: u32) -> Fallible<OpenSpiel> {
        let python = std::env::var("PLYBOARD_PYTHON")
            .map_err(|_| "Set PLYBOARD_PYTHON to a Python that has the package open_spiel.")?;
        let mut process = Command::new(&python)
            .args(["-c", SCRIPT, game, &simulations.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("Cannot run {python}: {error}"))?;
        let answers = BufReader::new(process.stdout.take().ok_or("Python has no output.")?);
        Ok(OpenSpiel {
            process,
            answers,
            positions_agreed: 0,
        })
    }

    fn ask(&mut self, command: &str, moves: &[MoveText]) -> Fallible<String> {
        let input = self.process.stdin.as_mut().ok_or("Python has no input.")?;
        input.write_all(format!("{command} {}\n", spaced(moves)).as_bytes())?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? == 0 {
            return Err("OpenSpiel ended without an answer.".into());
        }
        Ok(answer.trim().to_owned())
    }
}

impl Drop for OpenSpiel {
    fn drop(&mut self) {
        // Waiting closes the script's input, which ends it.
        let _ = self.process.wait();
    }
}

impl<R: Rules> Player<R> for OpenSpiel {
    fn choose(&mut self, game: &Game<R>, _seed: u64) -> Fallible<String> {
        self.ask("play", &game.moves)
    }

    fn check(&mut self, game: &Game<R>) -> Fallible<()> {
        let (ours, theirs) = (ruling(&game.position), self.ask("judge", &game.moves)?);
        if ours != theirs {
            let moves = spaced(&game.moves);
            return Err(
                format!("After {moves} we have \"{ours}\", OpenSpiel \"{theirs}\".").into(),
            );
        }
        self.positions_agreed += 1;
        Ok(())
    }
}

/// Our rules' answer to the script's `judge`.
fn ruling<R: Rules>(position: &R) -> String {
    let mark = |side| Kind::TicTacToe.side_name(side);
    match position.status() {
        Status::Over(outcome) => outcome.winner().map_or("draw", mark).to_owned(),
        Status::ToMove(side) => {
            let legal = position.legal_moves().into_iter();
            let mut legal: Vec<_> = legal.map(|mv| position.move_text(mv)).collect();
            legal.sort();
            format!("{}: {}", mark(side), spaced(&legal))
        }
    }
}

fn spaced(moves: &[MoveText]) -> String {
    let texts: Vec<&str> = moves.iter().map(MoveText::as_str).collect();
    texts.join(" ")
}
