//! `plyboard play`.
//!
//! The [`lobby`] turns the arguments into a [`Session`], which keeps one [`table`] in step with the
//! server. [`plain`] and [`screen`] are two faces of it, and share their [`command`]s and [`words`].

mod arguments;
mod board;
mod challenges;
mod command;
mod event;
mod lobby;
mod messages;
mod new_game;
mod plain;
pub mod screen;
pub(super) mod seats;
mod session;
mod table;
mod words;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

pub use arguments::Arguments;
pub use lobby::enter;

use super::target::Target;
use super::{Error, Starter, say};
use seats::{SavedGame, Seats};

pub fn run(arguments: Arguments, starter: Starter) -> Result<ExitCode, Error> {
    if arguments.list {
        let seats = Seats::new(arguments.target.data_folder()?);
        return list(&seats, &arguments.target).map(|()| ExitCode::SUCCESS);
    }
    let has_screen = io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    let (_connection, mut session) = enter(&arguments, starter)?;
    let code = if has_screen && !arguments.plain {
        screen::run(&mut session)?
    } else {
        plain::run(&mut session).map(|()| ExitCode::SUCCESS)?
    };
    // After a hang-up there is nobody left to tell.
    let is_unsent = session.chat.as_ref().is_some_and(messages::Chat::is_busy);
    drop(say(is_unsent.then_some(
        "Your last message may not have reached the server.",
    )));
    drop(say(words::farewell(&session.table, &session.flags)));
    Ok(code)
}

fn list(seats: &Seats, target: &Target) -> Result<(), Error> {
    let client = target
        .home()?
        .map(|server| target.client(&server))
        .transpose()?;
    let Some(client) = client.as_ref().filter(|client| client.login().is_some()) else {
        let lines = seats.listing(|_| true)?;
        return if lines.is_empty() {
            say(["You have not played yet."])
        } else {
            say(lines)
        };
    };
    let is_guests =
        |saved: &SavedGame| saved.server.as_ref() != client.server() || saved.has_guest_seat();
    say(seats.listing(is_guests)?)?;
    say(client.own_name()?.map(|name| format!("As {name}:")))?;
    say(challenges::listing(client)?)
}
