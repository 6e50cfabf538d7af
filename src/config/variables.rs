//! Gives a command its variables, from the environment and `.env`, so that none is lost on the way.

use std::collections::HashMap;
use std::convert::Infallible;
use std::env;

use clap::{Arg, ArgMatches, Command};
use thiserror::Error;

use super::env_file::{self, EnvFileError};

const PREFIX: &str = "PLYBOARD";

/// Names that people expect a setting to have, and which are too far from its own to pass for a typo.
const GUESSES: [(&str, &str); 11] = [
    ("PLYBOARD_MEMBERS", "PLYBOARD_MEMBERS_ONLY"),
    ("PLYBOARD_CHAT", "PLYBOARD_MESSAGES"),
    ("PLYBOARD_KEY", "PLYBOARD_API_KEY"),
    ("PLYBOARD_API_TOKEN", "PLYBOARD_API_KEY"),
    ("PLYBOARD_API_SECRET", "PLYBOARD_API_KEY"),
    ("PLYBOARD_API_KEY_FILE", "PLYBOARD_API_KEY"),
    ("PLYBOARD_ADMIN_TOKEN", "PLYBOARD_ADMIN_KEY"),
    ("PLYBOARD_ADMIN_PASSWORD", "PLYBOARD_ADMIN_KEY"),
    ("PLYBOARD_ADMIN_KEY_FILE", "PLYBOARD_ADMIN_KEY"),
    ("PLYBOARD_DATABASE_URL", "DATABASE_URL"),
    ("PLYBOARD_LOG_LEVEL", "PLYBOARD_LOG"),
];

#[derive(Debug, Error)]
pub enum VariableError {
    #[error(transparent)]
    File(#[from] EnvFileError),
    #[error("{written} in {place} is not a setting; did you mean {meant}?")]
    NearMiss {
        written: String,
        place: String,
        meant: String,
    },
}

/// Parses this process's arguments. Only the variables of the command that is run have to be right.
pub fn matches(program: Command) -> Result<ArgMatches, VariableError> {
    // First without `.env`, so that nothing about that file can stop `--help` or `--version`.
    let first = program.clone().get_matches();
    let subcommand = (first.subcommand_name()).and_then(|name| program.find_subcommand(name));
    let arguments = subcommand.unwrap_or(&program).get_arguments();
    let (names, ids): (Vec<String>, Vec<_>) = arguments
        .filter_map(|arg| Some((variable(arg)?.to_owned(), arg.get_id().clone())))
        .unzip();
    if names.is_empty() {
        return Ok(first);
    }
    let text = env_file::read()?;
    let matches = with_values(program, &env_file::parse(&text, &names)?).get_matches();

    let own = matches.subcommand().map_or(&matches, |(_, own)| own);
    for (name, id) in names.iter().zip(ids) {
        // Other programs have names like DATABASE_URI, which do no harm once ours is given.
        let value = own.get_one::<String>(id.as_str());
        if name.starts_with(PREFIX) || value.is_none_or(|value| value.trim().is_empty()) {
            refuse_near_misses(name, &text)?;
        }
    }
    Ok(matches)
}

fn variable(arg: &Arg) -> Option<&str> {
    arg.get_env()?.to_str()
}

/// An empty flag or variable means unset, so it gives way to the next source.
fn with_values(command: Command, file: &HashMap<String, String>) -> Command {
    let is_given = |value: &String| !value.trim().is_empty();
    let command = command.mut_args(|arg| {
        let value_of = |name| (env::var(name).ok().filter(is_given)).or(file.get(name).cloned());
        let Some(value) = variable(&arg).and_then(value_of) else {
            return arg;
        };
        arg.default_value(value.clone())
            .hide_default_value(true)
            .value_parser(move |text: &str| {
                let given = Some(text.to_owned()).filter(is_given);
                Ok::<_, Infallible>(given.unwrap_or_else(|| value.clone()))
            })
    });
    command.mut_subcommands(|subcommand| with_values(subcommand, file))
}

fn refuse_near_misses(name: &str, file: &str) -> Result<(), VariableError> {
    let refusal = |written: &str, place| VariableError::NearMiss {
        written: written.escape_debug().to_string(),
        place,
        meant: name.into(),
    };
    for (written, _) in env::vars_os() {
        let written = written.to_string_lossy();
        if is_near_miss(&written, name) {
            return Err(refusal(&written, "the environment".into()));
        }
    }
    for (line, number) in file.lines().zip(1..) {
        if let Some(written) = env_file::names_in(line).find(|word| is_near_miss(word, name)) {
            return Err(refusal(written, format!("line {number} of .env")));
        }
    }
    Ok(())
}

/// Case and punctuation aside, one edit is allowed for every three letters after the prefix, up to three.
fn is_near_miss(written: &str, name: &str) -> bool {
    let letters = |name: &str| {
        name.to_uppercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let (theirs, ours) = (letters(written), letters(name));
    let most_edits = (ours.strip_prefix(PREFIX)).map_or(1, |rest| (rest.len() / 3).min(3));
    let is_guess = |&(guess, meant): &(&str, &str)| meant == name && letters(guess) == theirs;
    written != name
        && (strsim::osa_distance(&theirs, &ours) <= most_edits || GUESSES.iter().any(is_guess))
}
