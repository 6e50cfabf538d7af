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
    let home = target
        .home()?
        .map_or(USUAL_SERVER.into(), |server| server.to_string());
    let target = target.or(&home, None);
    let server = target
        .server()?
        .ok_or_else(|| Error::Other("a bot plays on a server; leave out --local".into()))?;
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
