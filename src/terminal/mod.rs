//! `plyboard play`, `import` and `export`. They reach a server through its public API alone.

mod archive;
mod data_folder;
mod error;
mod kinds;
mod local;
pub mod play;
mod target;

use std::process::ExitCode;

use clap::Subcommand;

pub use error::Error;
pub use local::{Started, Starter};

#[derive(Subcommand)]
pub enum Command {
    /// Play in the terminal, on a server or with no set-up at all
    Play(play::Arguments),
    /// Send PGN or NDJSON files to a server's archive
    Import(archive::import::Arguments),
    /// Save a server's games as NDJSON or PGN
    Export(archive::export::Arguments),
}

/// `starter` is called only if the local server is needed and no other process runs it.
pub fn run(command: Command, starter: Starter) -> Result<ExitCode, Error> {
    let done = match command {
        Command::Play(arguments) => play::run(arguments, starter),
        Command::Import(arguments) => archive::import::run(arguments, starter),
        Command::Export(arguments) => archive::export::run(arguments, starter),
    };
    match done {
        // As in `plyboard export | head`.
        Err(error) if error.is_closed_pipe() => Ok(ExitCode::SUCCESS),
        done => done,
    }
}
