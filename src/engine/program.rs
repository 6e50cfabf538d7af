//! A player in a child process, which reads a game as a line of JSON and prints a move.

use std::io::{self, Read, Write};
use std::process::{ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::StopFlag;
use super::process::Process;

const STOP_FLAG_INTERVAL: Duration = Duration::from_millis(20);
/// After it is told that its game is over.
const TIME_TO_END: Duration = Duration::from_secs(5);
const MAX_HELD_BYTES: usize = 1 << 20;
const WAIT_FOR_LAST_ERRORS: Duration = Duration::from_millis(200);

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("The program {0} could not be started: {1}.")]
    Start(String, io::Error),
    #[error("The program printed no move in {:.1} s. Does it flush its output?", .0.as_secs_f64())]
    Hung(Duration),
    #[error("The program ended without a move ({0}).")]
    Died(String),
    #[error("The program's move is no longer needed.")]
    Stopped,
}

pub struct Program {
    words: Vec<String>,
    process: Process,
    errors: ErrorOutput,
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
            .env_remove("PLYBOARD_TOKEN")
            .stderr(Stdio::piped());
        let failed = |error| ProgramError::Start(name.clone(), error);
        let mut process = Process::spawn(&mut command).map_err(failed)?;
        Ok(Program {
            words: words.into(),
            errors: ErrorOutput::relay(process.take_errors()).map_err(failed)?,
            process,
            has_answered: false,
        })
    }

    /// The first line that it prints and that is not empty.
    pub fn ask(
        &mut self,
        game: &str,
        limit: Duration,
        stop: &StopFlag,
    ) -> Result<String, ProgramError> {
        let deadline = Instant::now() + limit;
        while self.has_answered && Instant::now() < deadline && self.process.unread().is_some() {}
        self.process.send(game);
        loop {
            match self
                .process
                .receive(deadline.min(Instant::now() + STOP_FLAG_INTERVAL))
            {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => {
                    self.has_answered = true;
                    return Ok(line.trim().into());
                }
                Err(_) if stop.is_raised() => return Err(ProgramError::Stopped),
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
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

    /// Sends the finished game as its last line, and ends it.
    ///
    /// A program that takes every line for its turn fails on this one. That does no harm, so what it writes to
    /// standard error from here on is shown only if it does not fail.
    pub fn finish(mut self, game: &str) {
        *self.errors.held.lock() = Some(Vec::new());
        self.process.send(game);
        self.process.close(TIME_TO_END);
        let has_failed = self
            .process
            .status()
            .is_some_and(|status| !status.success());
        drop(self.process);
        let _ = self.errors.ended.recv_timeout(WAIT_FOR_LAST_ERRORS);
        if let (Some(held), false) = (&*self.errors.held.lock(), has_failed) {
            let _ = io::stderr().write_all(held);
        }
    }
}

/// Passes a program's standard error on to this process's.
struct ErrorOutput {
    /// While this is set, the output gathers here instead.
    held: Arc<Mutex<Option<Vec<u8>>>>,
    /// It disconnects when the output ends.
    ended: Receiver<()>,
}

impl ErrorOutput {
    fn relay(output: Option<ChildStderr>) -> io::Result<ErrorOutput> {
        let mut output = output.ok_or(io::ErrorKind::BrokenPipe)?;
        let (held, (running, ended)) = (Arc::new(Mutex::new(None::<Vec<u8>>)), mpsc::channel());
        let shared = held.clone();
        let relay = move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                match &mut *shared.lock() {
                    Some(held) if held.len() < MAX_HELD_BYTES => held.extend(&buffer[..count]),
                    Some(_) => {}
                    None => drop(io::stderr().write_all(&buffer[..count])),
                }
            }
            drop(running);
        };
        thread::Builder::new()
            .name("child-errors".into())
            .spawn(relay)?;
        Ok(ErrorOutput { held, ended })
    }
}
