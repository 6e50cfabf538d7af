//! Cuts a file into games, and gathers them into requests.

use std::io::{self, Read};
use std::sync::mpsc;
use std::thread;

use crate::formats::{Decoder, lines, pgn};

/// Small enough for steady progress and a cheap retry, large enough to keep a server busy.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_GAMES: usize = 5000;
/// A request may have 64 MiB.
const MAX_LINE_BYTES: usize = 63 << 20;

pub enum Part {
    Games(Batch),
    Unsendable { line: u64, cause: &'static str },
}

/// The parts of a file in order, each read while the one before is being sent. An error ends them.
pub fn read_ahead(
    file: impl Read + Send + 'static,
) -> io::Result<impl Iterator<Item = io::Result<Part>>> {
    let (sender, receiver) = mpsc::sync_channel(0);
    let reader = thread::Builder::new().spawn(move || {
        let hand_over = |part| {
            sender
                .send(Ok(part))
                .map_err(|_| io::ErrorKind::BrokenPipe.into())
        };
        if let Err(error) = gather(file, hand_over) {
            // If nobody listens, the import has already ended with a message of its own.
            let _ = sender.send(Err(error));
        }
    })?;
    // A reader that died must not pass for the end of the file.
    let death = std::iter::once_with(|| reader.join().err())
        .flatten()
        .map(|_| Err(io::Error::other("reading it failed")));
    Ok(receiver.into_iter().chain(death))
}

fn gather(file: impl Read, hand_over: impl Fn(Part) -> io::Result<()>) -> io::Result<()> {
    let (entries, opening) = entries(file)?;
    let mut batch = Batch::new(opening);
    for entry in entries {
        if !matches!(&entry, Ok(Entry { text: Ok(text), .. }) if batch.has_room_for(text)) {
            hand_over(Part::Games(std::mem::replace(
                &mut batch,
                Batch::new(opening),
            )))?;
        }
        let Entry { line, text } = entry?;
        match text {
            Ok(text) => batch.add(line, &text),
            Err(cause) => hand_over(Part::Unsendable { line, cause })?,
        }
    }
    hand_over(Part::Games(batch))
}

/// One game's text, or why it cannot be sent.
struct Entry {
    line: u64,
    text: Result<Vec<u8>, &'static str>,
}

type Entries<'a> = Box<dyn Iterator<Item = io::Result<Entry>> + 'a>;

/// Also gives what a request in the file's format opens with.
fn entries<'a>(file: impl Read + 'a) -> io::Result<(Entries<'a>, &'static str)> {
    let mut text = Decoder::new(file);
    if !text.looks_like_ndjson()? {
        let entry = |game: pgn::RawGame| Entry {
            line: game.line,
            text: Ok(game.text().into()),
        };
        let games = pgn::Reader::new(text).map(move |game| game.map(entry));
        // PGN skips a line that begins with %. It keeps a first comment from passing for JSON.
        return Ok((Box::new(games), "%\n"));
    }
    let games = (lines(text, MAX_LINE_BYTES).zip(1..))
        .filter(|(text, _)| !text.as_deref().is_ok_and(is_blank))
        .map(|(text, line)| text.map(checked_json).map(|text| Entry { line, text }));
    Ok((Box::new(games), ""))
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
}

impl Batch {
    fn new(opening: &str) -> Batch {
        Batch {
            body: opening.into(),
            lines: Vec::new(),
        }
    }

    fn has_room_for(&self, game: &[u8]) -> bool {
        self.lines.len() < BATCH_GAMES && self.body.len() + game.len() <= BATCH_BYTES
    }

    fn add(&mut self, line: u64, game: &[u8]) {
        self.lines.push(line);
        self.body.extend_from_slice(game);
        self.body.extend_from_slice(b"\n\n");
    }
}
