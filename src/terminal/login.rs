//! `plyboard login`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Args;

use super::Error;
use super::target::Target;
use crate::client::{Client, Login, token_label};
use crate::formats::prose::printable;
use crate::wire::AccountRequest;

#[derive(Args)]
#[command(
    after_help = "This asks for the password, or reads it from a pipe, and saves an account token in the data folder. \
    Other commands then use that token. To save a token that you already have, give --token and no NAME."
)]
#[command(mut_arg("local", |flag| flag.hide(true)))]
pub struct Arguments {
    /// The account's name
    name: Option<String>,

    /// Open a new account with this name, and sign in to it
    #[arg(long)]
    new: bool,

    /// Mark the new account as one that a program plays for
    #[arg(long, requires = "new")]
    bot: bool,

    #[command(flatten)]
    target: Target,
}

pub fn sign_in(arguments: Arguments) -> Result<ExitCode, Error> {
    let target = &arguments.target;
    let server = target
        .home_of_account()?
        .ok_or_else(|| Error::Other("name the server with --server".into()))?;
    // Read first, so that a folder which cannot keep the token does not cost it.
    target.data_folder().and(target.logins())?;
    let client = target.guest(&server)?;
    let login = match target.token_for(&server)? {
        Some(token) if arguments.name.is_none() && !arguments.new => client.whose(token)?,
        _ => by_password(&arguments, &client)?,
    };
    let said = format!("Signed in to {server} as {}.", login.name);
    target.save_login(&server, Some(login))?;
    writeln!(io::stdout(), "{}", printable(&said))?;
    Ok(ExitCode::SUCCESS)
}

fn by_password(arguments: &Arguments, client: &Client) -> Result<Login, Error> {
    let name = arguments
        .name
        .clone()
        .map_or_else(|| ask("Name: ", false), Ok)?;
    let password = ask("Password: ", true)?;
    if !arguments.new {
        return Ok(client.sign_in(name, password)?);
    }
    if io::stdin().is_terminal() && ask("The same again: ", true)? != password {
        return Err(Error::Other("the two passwords differ".into()));
    }
    Ok(client.sign_up(&AccountRequest {
        name,
        password: Some(password),
        bot: Some(arguments.bot),
        display_name: None,
        setup_code: None,
        token_label: Some(token_label()),
    })?)
}

fn ask(prompt: &str, is_secret: bool) -> Result<String, Error> {
    let typed = match io::stdin().is_terminal() {
        true if is_secret => rpassword::prompt_password(prompt),
        is_terminal => {
            eprint!("{}", if is_terminal { prompt } else { "" });
            io::stdin()
                .lines()
                .next()
                .unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
        }
    };
    typed.map_err(|error| Error::Other(format!("cannot read the {}{error}", prompt.to_lowercase())))
}
