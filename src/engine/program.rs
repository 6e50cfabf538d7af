//! A player in a child process, which reads a game as a line of JSON and prints a move.

use std::io;
use std::process::Command;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::process::Process;

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("The program {0} could not be started: {1}.")]
    Start(String, io::Error),
    #[error("The program printed no move in {:.1} s. Does it flush its output?", .0.as_secs_f64())]
    Hung(Duration),
    #[error("The program ended without a move ({0}).")]
    Died(String),
}

pub struct Program {
    words: Vec<String>,
    process: Process,
    has_answered: bool,
}

impl Program {
    /// `words` are the program and its arguments. What it writes to standard error is shown.
    pub fn start(words: &[String]) -> Result<Program, ProgramError> {
        let name = words.first().cloned().unwrap_or_default();
        let mut command = Command::new(&name);
        // Python holds back what it prints to a pipe. The program needs no token.
        command
            .args(words.iter().skip(1))
            .env("PYTHONUNBUFFERED", "1")
            .env_remove("PLYBOARD_TOKEN");
        let process =
            Process::spawn(&mut command).map_err(|error| ProgramError::Start(name, error))?;
        Ok(Program {
            words: words.into(),
            process,
            has_answered: false,
        })
    }

    /// The first line that it prints and that is not empty.
    pub fn ask(&mut self, game: &str, limit: Duration) -> Result<String, ProgramError> {
        let deadline = Instant::now() + limit;
        while self.has_answered && Instant::now() < deadline && self.process.unread().is_some() {}
        self.process.send(game);
        loop {
            match self.process.receive(deadline) {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => {
                    self.has_answered = true;
                    return Ok(line.trim().into());
                }
                Err(RecvTimeoutError::Timeout) => return Err(ProgramError::Hung(limit)),
                Err(RecvTimeoutError::Disconnected) => match self.process.status() {
                    // It is one that answers once and ends.
                    Some(status) if status.success() && self.has_answered => {
                        *self = Program::start(&self.words)?;
                        self.process.send(game);
                    }
                    status => {
                        return Err(ProgramError::Died(
                            status
                                .map_or("it closed its output".into(), |status| status.to_string()),
                        ));
                    }
                },
            }
        }
    }
}
