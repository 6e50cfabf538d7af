//! The commands other than serving. All but `backup` and `copy` reach a server through its public API alone.

mod archive;
mod backup;
mod bot;
mod copy;
mod data_folder;
mod error;
mod kinds;
mod local;
mod login;
mod logout;
pub mod play;
mod target;
mod terms;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Subcommand;

use crate::formats::prose::printable;
pub use error::Error;
pub use local::{Started, Starter};

#[derive(Subcommand)]
pub enum Command {
    /// Play a game in the terminal. It needs no server and no set-up
    Play(Box<play::Arguments>),
    /// Have a UCI engine or your own program play for an account
    Bot(Box<bot::Arguments>),
    /// Sign in to a server, or open an account there
    Login(login::Arguments),
    /// Sign out of a server
    Logout(logout::Arguments),
    /// Add the games in PGN or NDJSON files to a server's archive
    Import(archive::import::Arguments),
    /// Save a server's games as NDJSON or PGN
    Export(Box<archive::export::Arguments>),
    /// Have the engine find and explain the mistakes in finished games
    Review(Box<archive::review::Arguments>),
    /// Back up a SQLite database, even while its server is running
    Backup(backup::Arguments),
    /// Copy a database into an empty one, for example from SQLite to Postgres
    Copy(copy::Arguments),
}

/// `starter` is called only if the local server is needed and no other process runs it.
pub fn run(command: Command, starter: Starter) -> Result<ExitCode, Error> {
    let done = match command {
        Command::Play(arguments) => play::run(*arguments, starter),
        Command::Bot(arguments) => bot::run(*arguments),
        Command::Login(arguments) => login::sign_in(arguments),
        Command::Logout(arguments) => logout::run(arguments),
        Command::Import(arguments) => archive::import::run(arguments, starter),
        Command::Export(arguments) => archive::export::run(*arguments, starter),
        Command::Review(arguments) => archive::review::run(*arguments, starter),
        Command::Backup(arguments) => backup::run(arguments),
        Command::Copy(arguments) => copy::run(arguments),
    };
    match done {
        // As in `plyboard export | head`.
        Err(error) if error.is_closed_pipe() => Ok(ExitCode::SUCCESS),
        done => done,
    }
}

/// Whatever a server or another user wrote is made safe to print.
fn say(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    for line in lines {
        writeln!(output, "{}", printable(line.as_ref()))?;
    }
    Ok(())
}
