//! `plyboard logout`. It removes all that is saved for one server, so the next person at this terminal finds
//! nothing.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;

use super::archive::tokens;
use super::data_folder::DataFolder;
use super::play::seats::Seats;
use super::target::{SavedLogin, Target};
use super::{Error, say};
use crate::client::{self, ServerUrl};
use crate::formats::prose::printable;

#[derive(Args)]
#[command(
    after_help = "This revokes the token that `plyboard login` saved, and forgets your seats and imports on that server. \
    A guest cannot get those back, so the command asks first. With no --server, it signs out of the server that you signed in to last."
)]
#[command(mut_arg("local", |flag| flag.hide(true)))]
pub struct Arguments {
    /// Do not ask before forgetting the seats and imports that you have as a guest
    #[arg(long)]
    yes: bool,

    #[command(flatten)]
    target: Target,
}

pub fn run(Arguments { yes, target }: Arguments) -> Result<ExitCode, Error> {
    let home = target.home_of_account()?;
    let mut logins = target.logins()?.into_iter();
    let SavedLogin { server, login } = logins
        .find(|saved| Some(&saved.server) == home.as_ref())
        .ok_or_else(|| Error::Other("you are not signed in there".into()))?;
    let (folder, client) = (target.data_folder()?, target.guest(&server)?);
    let is_token_given = target.token_for(&server)?.is_some();
    if !yes {
        confirm(&losses(&folder, &server)?)?;
    }
    // First, so that Ctrl-C during a slow answer leaves nothing behind.
    Seats::new(folder.clone()).forget_server(&server)?;
    tokens::forget_server(&folder, &server)?;
    target.save_login(&server, None)?;

    // A token that the server no longer knows has nothing left to do.
    let failure = |done: Result<(), client::Error>| {
        done.err().filter(|error| !error.has_code("unauthorized"))
    };
    let still_seeking = failure(client.stop_seeking(&login));
    if let Some(error) = failure(client.revoke(&login.token)) {
        return Err(Error::Other(format!(
            "the token is forgotten here, but not revoked; revoke it on the account's web page: {error}"
        )));
    }
    say([format!("Signed out of {server}.")])?;
    say(
        still_seeking.map(|error| format!("A seek of yours may be open until it expires: {error}"))
    )?;
    say(is_token_given.then_some("A token is still given by --token or PLYBOARD_TOKEN."))?;
    Ok(ExitCode::SUCCESS)
}

/// What signing in again would not bring back.
fn losses(folder: &DataFolder, server: &ServerUrl) -> Result<Vec<String>, Error> {
    let games = Seats::new(folder.clone())
        .listing(|saved| saved.server.as_ref() == Some(server) && saved.has_guest_seat())?;
    let imports = tokens::on_server(folder, Some(server))?;
    let imports = imports
        .iter()
        .map(|saved| format!("the import {}", saved.id));
    Ok(games.into_iter().chain(imports).collect())
}

fn confirm(losses: &[String]) -> Result<(), Error> {
    if losses.is_empty() {
        return Ok(());
    }
    let mut output = io::stderr();
    writeln!(
        output,
        "You have these as a guest, and will lose their tokens:"
    )?;
    for loss in losses {
        writeln!(output, "  {}", printable(loss))?;
    }
    write!(output, "Sign out anyway? (yes or no) ")?;
    let answer = io::stdin().lines().next().and_then(Result::ok);
    match answer.unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::Other(
            "you are still signed in; answer yes, or give --yes".into(),
        )),
    }
}
