//! Reads `.env`. Values are taken as written: a `$` in a password or a `\` in a path is only itself.
//! The file may be another program's, so only the lines that name our variables have to be right.
//!
//! Not dotenvy, which expands `$` and `\`, refuses bare spaces, and quotes a bad line in its error.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};

use clap::Command;
use thiserror::Error;

use crate::formats::Decoder;

const MAX_BYTES: u64 = 1 << 20;

/// It does not quote the line, which may hold a secret.
#[derive(Debug, Error)]
#[error("line {0} of .env must be NAME=value, with any quotes closed")]
pub struct BadLine(usize);

/// Makes the values in the working folder's `.env`, if there is one, the defaults of `command`.
pub fn apply(command: Command) -> Result<Command, BadLine> {
    let text = File::open(".env")
        .and_then(|file| io::read_to_string(Decoder::new(file.take(MAX_BYTES), None)?))
        .unwrap_or_else(|error| {
            // Python's virtual environments are often folders of this name.
            if ![ErrorKind::NotFound, ErrorKind::IsADirectory].contains(&error.kind()) {
                let _ = writeln!(io::stderr(), "plyboard: .env is not used: {error}");
            }
            String::new()
        });
    let values = parse(&text, |name| reads(&command, name))?;
    Ok(with_defaults(command, &values))
}

fn reads(command: &Command, name: &str) -> bool {
    let mut variables = command.get_arguments().filter_map(|arg| arg.get_env());
    variables.any(|ours| ours == name) || command.get_subcommands().any(|sub| reads(sub, name))
}

fn with_defaults(command: Command, values: &HashMap<&str, &str>) -> Command {
    let value_of = |arg: &clap::Arg| values.get(arg.get_env()?.to_str()?).copied();
    let command = command.mut_args(|arg| match value_of(&arg) {
        None | Some("") => arg,
        Some(value) => arg.default_value(value.to_owned()).hide_default_value(true),
    });
    command.mut_subcommands(|subcommand| with_defaults(subcommand, values))
}

fn parse(text: &str, is_ours: impl Fn(&str) -> bool) -> Result<HashMap<&str, &str>, BadLine> {
    let lines: Vec<&str> = text.lines().flat_map(|line| line.split('\r')).collect();
    let (mut values, mut at) = (HashMap::new(), 0);
    while let Some(line) = lines.get(at) {
        let line = line.trim();
        let line = line.strip_prefix("export ").unwrap_or(line).trim_start();
        let mut words = line.split(|c: char| c.is_whitespace() || c == '=' || c == ':');
        if words.next().is_some_and(&is_ours) {
            let (name, value) = setting(line).ok_or(BadLine(at + 1))?;
            values.insert(name, value);
        } else if !line.starts_with('#') {
            at += further_lines(&lines[at..]).unwrap_or(0);
        }
        at += 1;
    }
    Ok(values)
}

fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once('=')?;
    let value = match rest.trim_start().split_at_checked(1) {
        Some((quote @ ("\"" | "'"), quoted)) => {
            let (value, after) = quoted.split_once(quote)?;
            ends_line(after).then_some(value)?
        }
        _ => rest.split(" #").next()?.split("\t#").next()?.trim(),
    };
    Some((name.trim(), value))
}

fn ends_line(rest: &str) -> bool {
    matches!(rest.trim_start().chars().next(), None | Some('#'))
}

/// How many more lines belong to a quoted value that opens on the first. A quote that is not closed
/// at the end of a line is a slip, and must not hide a key of ours below it.
fn further_lines(lines: &[&str]) -> Option<usize> {
    let value = lines[0].split_once(['=', ':'])?.1.trim_start();
    let quote = value.matches(['"', '\'', '`']).next()?;
    let unescaped = |line: &str| line.replace(r"\\", "").replace(&format!(r"\{quote}"), "");
    let is_unpaired = |line: &&str| unescaped(line).matches(quote).count() % 2 == 1;
    if !value.starts_with(quote) || !is_unpaired(&value) {
        return None;
    }
    let last = 1 + lines[1..].iter().position(is_unpaired)?;
    let is_closed = ends_line(lines[last].rsplit_once(quote)?.1.trim_start_matches(';'));
    // To us `DIR="C:\games\"` is whole, though others see an escaped quote.
    let stands_alone = |line: &&str| ends_line(line) || setting(line).is_some();
    (is_closed && !lines[..=last].iter().all(stands_alone)).then_some(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<HashMap<&str, &str>, BadLine> {
        parse(text, |name| name.len() == 1 && name != "#")
    }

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
        assert_eq!(read(text).unwrap(), HashMap::from(expected));
    }

    #[test]
    fn another_programs_lines_neither_set_nor_hide_a_variable_of_ours() {
        for theirs in [
            "PEM=\"begin\nB=2\nB\nend==\" # key",
            "export SQL='\nB=2\n';",
            "JSON=\"{\\\"a\\\":\nB=\\\"2\\\"\n\\\\\"",
            "JSON: \"{\n\"a\": 1,\nB=2\n}\"",
            "TEXT=`one\nB=2\ntwo`",
            "QUOTE=\"say \\\"\nB=2\n\"",
            "DIR=\"C:\\games\\\"",
            "SLIP='it's'",
            "OPEN=\"never closed",
            "# OLD=\"\n[section]\nset -a\n\0\u{fffd}",
        ] {
            let text = format!("{theirs}\nA=\"1\"\n# don't\nSIZE=5\" wide");
            assert_eq!(read(&text).unwrap(), [("A", "1")].into(), "{theirs}");
        }
    }

    #[test]
    fn a_broken_line_of_ours_is_named_by_its_number_alone() {
        for line in ["B", "B: secret", "B=\"sec\nret\"", "export B=\"sec\"ret"] {
            let error = read(&format!("PEM='\r\n'\r{line}")).unwrap_err();
            let expected = "line 3 of .env must be NAME=value, with any quotes closed";
            assert_eq!(error.to_string(), expected);
        }
    }
}
