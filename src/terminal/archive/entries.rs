//! Cuts a file into games, and gathers them into requests.

use std::io::{self, Read};

use crate::formats::{Decoder, pgn};
use crate::terminal::text::bounded_line;

/// Small enough for steady progress and a cheap retry, large enough to keep a server busy.
const BATCH_BYTES: usize = 1 << 20;
const BATCH_GAMES: usize = 5000;
/// A request may have 64 MiB.
const MAX_LINE_BYTES: usize = 63 << 20;

/// One game's text, or why it cannot be sent.
pub struct Entry {
    pub line: u64,
    pub text: Result<Vec<u8>, &'static str>,
}

pub type Entries<'a> = Box<dyn Iterator<Item = io::Result<Entry>> + 'a>;

/// Also gives an empty batch of the file's format.
pub fn entries<'a>(file: impl Read + 'a) -> io::Result<(Entries<'a>, Batch)> {
    let mut text = Decoder::new(file);
    if !text.looks_like_ndjson()? {
        let entry = |game: pgn::RawGame| Entry {
            line: game.line,
            text: Ok(game.text().into()),
        };
        let games = pgn::Reader::new(text).map(move |game| game.map(entry));
        // PGN skips a line that begins with %. It keeps a first comment from passing for JSON.
        return Ok((Box::new(games), Batch::new("%\n")));
    }
    let lines = std::iter::from_fn(move || bounded_line(&mut text, MAX_LINE_BYTES).transpose());
    let games = (lines.zip(1..))
        .filter(|(text, _)| !text.as_deref().is_ok_and(is_blank))
        .map(|(text, line)| text.map(checked_json).map(|text| Entry { line, text }));
    Ok((Box::new(games), Batch::new("")))
}

fn is_blank(line: &[u8]) -> bool {
    str::from_utf8(line).is_ok_and(|line| line.trim().is_empty())
}

/// A server tells a request's format by how it opens, so any line has to be fit to open one.
fn checked_json(line: Vec<u8>) -> Result<Vec<u8>, &'static str> {
    if line.len() > MAX_LINE_BYTES {
        return Err("The line is longer than 63 MiB.");
    }
    match Decoder::new(&line[..line.len().min(256)]).looks_like_ndjson() {
        Ok(true) => Ok(line),
        _ => Err("The line is not a game in JSON."),
    }
}

pub struct Batch {
    pub body: Vec<u8>,
    /// Where each game began in its file.
    pub lines: Vec<u64>,
    opening_bytes: usize,
}

impl Batch {
    fn new(opening: &str) -> Batch {
        Batch {
            body: opening.into(),
            lines: Vec::new(),
            opening_bytes: opening.len(),
        }
    }

    pub fn has_room_for(&self, game: &[u8]) -> bool {
        self.lines.len() < BATCH_GAMES && self.body.len() + game.len() <= BATCH_BYTES
    }

    pub fn add(&mut self, line: u64, game: &[u8]) {
        self.lines.push(line);
        self.body.extend_from_slice(game);
        self.body.extend_from_slice(b"\n\n");
    }

    pub fn clear(&mut self) {
        self.lines.clear();
        self.body.truncate(self.opening_bytes);
    }
}
