//! Reads `.env`. Values are taken as written: a `$` in a password or a `\` in a path is only itself.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};

use clap::Command;
use thiserror::Error;

use crate::formats::Decoder;

const MAX_BYTES: u64 = 1 << 20;

/// No variant quotes the file, which holds secrets.
#[derive(Debug, Error)]
pub enum EnvFileError {
    #[error("cannot read .env: {0}")]
    Unreadable(#[from] io::Error),
    #[error("line {0} of .env must be NAME=value, with any quotes closed")]
    BadLine(usize),
}

/// Makes the values in the working folder's `.env`, if there is one, the defaults of `command`.
pub fn apply(command: Command) -> Result<Command, EnvFileError> {
    let mut text = String::new();
    match File::open(".env") {
        // Python's virtual environments are often folders of this name.
        Ok(file) if file.metadata()?.is_dir() => return Ok(command),
        Ok(file) => Decoder::new(file)
            .take(MAX_BYTES)
            .read_to_string(&mut text)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(command),
        Err(error) => return Err(error.into()),
    };
    Ok(with_defaults(command, &parse(&text)?))
}

fn with_defaults(command: Command, values: &HashMap<&str, &str>) -> Command {
    let command =
        command.mut_args(
            |arg| match arg.get_env().and_then(|name| values.get(name.to_str()?)) {
                Some(&value) if !value.is_empty() => {
                    arg.default_value(value.to_owned()).hide_default_value(true)
                }
                _ => arg,
            },
        );
    command.mut_subcommands(|subcommand| with_defaults(subcommand, values))
}

fn parse(text: &str) -> Result<HashMap<&str, &str>, EnvFileError> {
    let lines = text
        .lines()
        .zip(1..)
        .flat_map(|(line, number)| line.split('\r').map(move |line| (line.trim(), number)));
    let settings = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    settings
        .map(|(line, number)| setting(line).ok_or(EnvFileError::BadLine(number)))
        .collect()
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')?;
    let value = match rest.trim_start().split_at_checked(1) {
        Some((quote @ ("\"" | "'"), quoted)) => {
            let (value, after) = quoted.split_once(quote)?;
            (after.is_empty() || after.trim_start().starts_with('#')).then_some(value)?
        }
        _ => [" #", "\t#"]
            .iter()
            .filter_map(|mark| rest.find(mark))
            .min()
            .map_or(rest, |end| &rest[..end])
            .trim(),
    };
    Some((name.trim(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_taken_as_people_write_them() {
        let text = "# note\r\nA=1\r\n\r\nexport B = two words # why\rC=\"x # y\"\nD='a\"b'  # z\nE=p$ss#1\nF=C:\\uci\\sf.exe\nG= # unset";
        let expected = [
            ("A", "1"),
            ("B", "two words"),
            ("C", "x # y"),
            ("D", "a\"b"),
            ("E", "p$ss#1"),
            ("F", "C:\\uci\\sf.exe"),
            ("G", ""),
        ];
        assert_eq!(parse(text).unwrap(), HashMap::from(expected));
    }

    #[test]
    fn a_broken_line_is_named_by_its_number_alone() {
        for text in ["A=1\nsecret", "A=1\nB=\"secret", "A=1\nB=\"sec\"ret"] {
            assert_eq!(
                parse(text).unwrap_err().to_string(),
                "line 2 of .env must be NAME=value, with any quotes closed"
            );
        }
    }
}
