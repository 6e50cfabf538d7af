//! `plyboard bot`: a program on this machine plays an account's games.

mod arguments;
mod game;
mod manager;
mod processes;
mod schedule;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

pub use arguments::Arguments;

use super::target::USUAL_SERVER;
use super::{Error, say};
use crate::formats::prose::printable;
use manager::Manager;
use processes::ProcessPool;

pub fn run(
    Arguments {
        player,
        policy,
        target,
    }: Arguments,
) -> Result<ExitCode, Error> {
    let usual = || USUAL_SERVER.parse().expect("it is an address");
    let server = target.home_of_account()?.unwrap_or_else(usual);
    let target = target.or(&server.to_string(), None);
    let client = target.client(&server)?;
    let login = client.login().ok_or_else(|| {
        Error::Other(format!("a bot needs an account at {server}: set PLYBOARD_TOKEN, or run `plyboard login NAME --new --bot --server {server}`"))
    })?;
    client.whose(login.token.clone())?;
    let processes = Arc::new(ProcessPool::start(player, policy.games)?);
    say([format!(
        "{} plays as {} at {server}.",
        processes.name, login.name
    )])?;
    Manager::new(client.clone(), processes, policy)?.run()?;
    Ok(ExitCode::SUCCESS)
}

/// On standard error, so that standard output has the results alone.
fn warn(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}
