//! Cuts a request's body into games, within the limits of one import.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Weak;

use actix_web::web::Bytes;
use encoding_rs::Encoding;
use serde::de::IgnoredAny;

use crate::api::body;
use crate::domain::game::Invalid;
use crate::formats::{Entry, PassedOver, entries, unpack};

/// 64 MiB of empty games would be millions, and each costs a look in the database.
const MAX_GAMES: usize = 500_000;

pub struct Upload {
    pub body: Bytes,
    pub encoding: Option<&'static Encoding>,
    /// Whether the body is a part of a file that goes on.
    pub continues: bool,
    /// Dead once the caller has hung up.
    pub sender: Weak<()>,
}

enum Stop {
    Refused(Invalid),
    /// The import has been given up.
    Unwanted,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        refuse(format!("The body cannot be read: {error}."))
    }
}

fn refuse(why: impl Into<String>) -> Stop {
    Stop::Refused(Invalid::Request(why.into()))
}

impl Upload {
    /// Hands each game to `keep`, for as long as it wants more.
    pub fn cut(&self, keep: &mut dyn FnMut(Entry) -> bool) -> Result<Vec<PassedOver>, Invalid> {
        if is_json_string(&self.body) {
            return Err(Invalid::Request(
                "The body is a JSON string, with quotes around it. Send the PGN itself, as text/plain."
                    .into(),
            ));
        }
        let (mut count, mut room) = (0, body::IMPORT.bytes as u64 + 1);
        let too_large = |why: String| Err(Stop::Refused(Invalid::TooLarge(why)));
        // Both are watched: a packed file can read much and give little, or the other way round.
        let packed = WhileWanted(Cursor::new(&self.body[..]), &self.sender);
        let read = unpack(packed, |_, file| {
            let (mut file, before) = (WhileWanted(file, &self.sender).take(room), count);
            for entry in entries(&mut file, self.encoding)? {
                let mut entry = entry?;
                count += 1;
                match &mut entry {
                    _ if count > MAX_GAMES => {
                        return too_large(format!("An import may hold at most {MAX_GAMES} games."));
                    }
                    Entry::Json { text, .. } if count == 1 => check_first_line(text)?,
                    Entry::Json { .. } => {}
                    Entry::Pgn(game) => game.is_whole |= self.continues,
                }
                if !keep(entry) {
                    return Err(Stop::Unwanted);
                }
            }
            room = file.limit();
            match room {
                0 => too_large(body::IMPORT.in_words.into()),
                _ => Ok(count > before),
            }
        });
        match read {
            Err(Stop::Refused(invalid)) => Err(invalid),
            Err(Stop::Unwanted) => Ok(Vec::new()),
            Ok(passed_over) if count == 0 => Err(no_game(&passed_over)),
            Ok(passed_over) => Ok(passed_over),
        }
    }
}

fn no_game(passed_over: &[PassedOver]) -> Invalid {
    let mut why = String::from("The body holds no game, as PGN or as NDJSON.");
    for PassedOver { name, cause } in passed_over.iter().take(3) {
        why += &format!(" {name} is passed over: {cause}.");
    }
    Invalid::Request(why)
}

fn check_first_line(json: &str) -> Result<(), Stop> {
    if json.trim() == "{" {
        return Err(refuse(
            "The body is JSON spread over many lines. NDJSON has one game on each line, as `jq -c` writes it.",
        ));
    }
    if json.trim_start().starts_with('[') {
        return Err(refuse(
            "The body is a JSON array. NDJSON has one game on each line, as `jq -c '.[]'` writes it.",
        ));
    }
    Ok(())
}

/// As a client sends it that takes every body for JSON.
fn is_json_string(body: &[u8]) -> bool {
    body.trim_ascii_start().starts_with(b"\"") && serde_json::from_slice::<IgnoredAny>(body).is_ok()
}

/// Fails to read once the sender is gone.
struct WhileWanted<'a, R>(R, &'a Weak<()>);

impl<R: Read> Read for WhileWanted<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.1.strong_count() {
            0 => Err(io::Error::other("its sender has hung up")),
            _ => self.0.read(into),
        }
    }
}

impl<R: Seek> Seek for WhileWanted<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
