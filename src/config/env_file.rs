//! Reads `.env`. dotenvy expands `$` and `\`, and a stray quote makes it swallow the lines below.
//! So each of our values is compared with its line, and one that was not read as written is refused.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use thiserror::Error;

const FILE: &str = ".env";
const MAX_BYTES: u64 = 1 << 20;

/// No variant quotes a line, which may hold a secret.
#[derive(Debug, Error)]
pub enum EnvFileError {
    #[error("cannot read .env: {0}")]
    Unreadable(#[from] io::Error),
    #[error(".env is a link to a file that does not exist")]
    DanglingLink,
    #[error(".env.txt is not read; rename it to .env")]
    Misnamed,
    #[error(".env is larger than 1 MiB")]
    TooLarge,
    #[error("cannot read the text of .env; save it as UTF-8")]
    Encoding,
    #[error(
        "line {0} of .env must be {1}=value, with single quotes around a value that has a space, \
         $, \\, # or \", and with no quote left open on it or above it"
    )]
    BadLine(usize, String),
    #[error("line {0} of .env empties {1}, which an earlier line sets; remove one of them")]
    Emptied(usize, String),
}

/// The text of the working folder's `.env`, with `\n` after every line. Empty if there is none.
pub fn read() -> Result<String, EnvFileError> {
    let (path, mut bytes) = (Path::new(FILE), Vec::new());
    // Python's virtual environments are often folders of this name.
    if path.is_dir() {
        return Ok(String::new());
    }
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > MAX_BYTES => Err(EnvFileError::TooLarge),
        Ok(_) => decode(&bytes),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        Err(_) if path.is_symlink() => Err(EnvFileError::DanglingLink),
        // Notepad adds this ending, and Explorer hides it.
        Err(_) if Path::new(".env.txt").exists() => Err(EnvFileError::Misnamed),
        Err(_) => Ok(String::new()),
    }
}

fn decode(bytes: &[u8]) -> Result<String, EnvFileError> {
    // This follows a byte order mark. UTF-16 that has none comes out with NULs in it.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(EnvFileError::Encoding);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n") + "\n")
}

/// The words of a line that may be meant as a variable's name, however the line is miswritten.
pub fn names_in(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split(['=', '#']).next().unwrap_or_default().trim();
    let words = head.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
    words.chain([head])
}

/// The values of the variables in `names`. Other lines may be another program's, and need not be right.
pub fn parse(text: &str, names: &[String]) -> Result<HashMap<String, String>, EnvFileError> {
    let pairs = Vec::from_iter(dotenvy::from_read_iter(text.as_bytes()).flatten());
    let mut values = HashMap::new();
    for (line, number) in text.lines().zip(1..) {
        let Some(name) = names_in(line).find(|word| names.iter().any(|name| name == word)) else {
            continue;
        };
        let (_, value) = (pairs.iter())
            .find(|(read, value)| read == name && is_written_in(line, value))
            .ok_or_else(|| EnvFileError::BadLine(number, name.into()))?;
        if value.contains(char::REPLACEMENT_CHARACTER) {
            return Err(EnvFileError::Encoding);
        } else if !value.trim().is_empty() {
            values.insert(name.to_owned(), value.clone());
        } else if values.contains_key(name) {
            return Err(EnvFileError::Emptied(number, name.into()));
        }
    }
    Ok(values)
}

/// Whether `line` has exactly this value, apart from quotes around it and a comment after it.
fn is_written_in(line: &str, value: &str) -> bool {
    let Some((_, written)) = line.split_once('=') else {
        return false;
    };
    ["", "'", "\""].iter().any(|quote| {
        let quoted = format!("{quote}{value}{quote}");
        let Some(rest) = written.trim_start().strip_prefix(&quoted) else {
            return false;
        };
        let comment = rest.trim_start();
        let before = &written[..written.len() - comment.len()];
        comment.is_empty() || (comment.starts_with('#') && before.ends_with([' ', '\t']))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: impl AsRef<[u8]>) -> Result<Option<String>, EnvFileError> {
        Ok(parse(&decode(file.as_ref())?, &["KEY".into()])?.remove("KEY"))
    }

    #[test]
    fn values_are_taken_as_people_write_them() {
        for (text, value) in [
            ("# note\r\nKEY=1\r\n\r\n", Some("1")),
            ("# note\rKEY=1 ", Some("1")),
            ("export KEY = 'two words' # why", Some("two words")),
            ("\texport\tKEY=1\t# don't", Some("1")),
            ("KEY=\"x # y\"", Some("x # y")),
            ("KEY='a\"b'  # z", Some("a\"b")),
            ("KEY=\"it's\"", Some("it's")),
            ("KEY=pass#1==", Some("pass#1==")),
            ("KEY='p$ss${HOME}'", Some("p$ss${HOME}")),
            (r"KEY='C:\new\sf.exe'", Some(r"C:\new\sf.exe")),
            ("KEY=\nKEY=1\nKEY=2", Some("2")),
            ("KEY= # unset", None),
            ("#KEY=1\nA=$KEY", None),
        ] {
            assert_eq!(read(text).unwrap().as_deref(), value, "{text}");
        }
    }

    #[test]
    fn another_programs_lines_are_passed_over() {
        for theirs in [
            &b"PEM=\"begin\nB=2\nend==\" # key"[..],
            b"TITLE=two words",
            b"DIR=C:\\games",
            b"[section]\nset -a",
            b"NAME=Zo\xeb",
        ] {
            let file = [theirs, b"\nKEY=1\nSIZE=5\" wide"].concat();
            assert_eq!(read(file).unwrap().unwrap(), "1");
        }
    }

    #[test]
    fn a_value_that_would_not_be_read_as_written_is_refused_by_its_line_number() {
        for text in [
            "\nKEY",
            "\nKEY: hush",
            "\nset KEY=hush",
            "\n$env:KEY='hush'",
            "\n\u{feff}KEY=hush",
            "\nKEY=\"hush\nhush\"",
            "\nKEY=hush$word",
            "\nKEY=\"hush$\"",
            "\nKEY=#hush",
            "\nKEY=hush'a'",
            "\nKEY=hush hush",
            "\nKEY=hush\\n",
            "A=it's\nKEY=hush",
            "A=1  # don't\nKEY=hush\nB=2  # won't",
        ] {
            let said = read(text).unwrap_err().to_string();
            assert!(said.starts_with("line 2 of .env must be KEY="), "{text}");
            assert!(!said.contains("hush"));
        }
        assert!(matches!(
            read("KEY=1\nKEY="),
            Err(EnvFileError::Emptied(2, _))
        ));
    }

    #[test]
    fn a_file_from_windows_is_read_or_refused() {
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
            Vec::from_iter(text.encode_utf16().flat_map(order))
        };
        let marked = "\u{feff}KEY=Zoë\r\n";
        for file in [
            marked.into(),
            utf16(marked, u16::to_le_bytes),
            utf16(marked, u16::to_be_bytes),
        ] {
            assert_eq!(read(file).unwrap().unwrap(), "Zoë");
        }
        for file in [utf16("KEY=1", u16::to_le_bytes), b"KEY=Zo\xeb".into()] {
            assert!(matches!(read(file), Err(EnvFileError::Encoding)));
        }
    }
}
