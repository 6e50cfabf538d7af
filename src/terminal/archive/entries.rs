//! Cuts a file into games, and gathers them into requests.

use std::borrow::Cow;
use std::io::{self, Read, Seek};
use std::sync::mpsc;
use std::thread;

use encoding_rs::{Encoding, UTF_8};

use crate::formats::{Entry, entries, opens_like_json, unpack};

/// Small enough for steady progress and a cheap retry, large enough to keep a server busy.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_GAMES: usize = 5000;

pub enum Part {
    /// What follows is from this file of a zip archive.
    Member(String),
    Games(Batch),
    Unsendable {
        line: u64,
        cause: &'static str,
    },
}

/// The parts of a file in order, each read while the one before is being sent. An error ends them.
pub fn read_ahead(
    file: impl Read + Seek + Send + 'static,
    encoding: Option<&'static Encoding>,
) -> io::Result<impl Iterator<Item = io::Result<Part>>> {
    let (sender, receiver) = mpsc::sync_channel(0);
    let reader = thread::Builder::new().spawn(move || {
        let hand_over = |part| {
            sender
                .send(Ok(part))
                .map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe))
        };
        let read = unpack(file, |name, file| {
            if let Some(name) = name {
                hand_over(Part::Member(name.into()))?;
            }
            gather(entries(file, encoding)?, hand_over)
        });
        if let Err(error) = read {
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

fn gather(
    entries: impl Iterator<Item = io::Result<Entry>>,
    hand_over: impl Fn(Part) -> io::Result<()>,
) -> io::Result<()> {
    let mut batch = Batch::default();
    for entry in entries {
        // A server tells a request's format by how it opens, so any line has to be fit to open one.
        let is_fit =
            |entry: &Entry| !matches!(entry, Entry::Json { text, .. } if !opens_like_json(text));
        if entry
            .as_ref()
            .is_ok_and(|entry| is_fit(entry) && batch.add(entry))
        {
            continue;
        }
        hand_over(Part::Games(std::mem::take(&mut batch)))?;
        let entry = entry?;
        if !is_fit(&entry) || !batch.add(&entry) {
            let (line, cause) = (entry.line(), "The line is not a game in JSON.");
            hand_over(Part::Unsendable { line, cause })?;
        }
    }
    hand_over(Part::Games(batch))
}

#[derive(Default)]
pub struct Batch {
    pub body: Vec<u8>,
    /// Where each game began in its file.
    pub lines: Vec<u64>,
    /// None for UTF-8. A game goes in its own encoding, by which a server knows an earlier copy.
    pub encoding: Option<&'static Encoding>,
    pub is_encoding_guessed: bool,
    /// Whether the last game has another after it, or its result.
    pub continues: bool,
}

impl Batch {
    /// False if the game needs a request of its own. An empty batch takes any.
    fn add(&mut self, entry: &Entry) -> bool {
        let text = entry.as_ref();
        let (bytes, encoding) = as_saved(entry);
        if self.lines.is_empty() {
            self.encoding = encoding;
            if let Entry::Pgn(game) = entry {
                self.is_encoding_guessed = game.charset.is_guessed;
                // PGN skips a line that begins with %. It keeps a first comment from passing for JSON.
                self.body.extend_from_slice(b"%\n");
            }
        } else if self.lines.len() == BATCH_GAMES
            || self.body.len() + bytes.len() > BATCH_BYTES
            || (encoding != self.encoding && self.encoding.unwrap_or(UTF_8).encode(text).0 != bytes)
        {
            return false;
        }
        self.continues = matches!(entry, Entry::Pgn(game) if game.is_whole);
        self.lines.push(entry.line());
        self.body.extend_from_slice(&bytes);
        self.body.extend_from_slice(b"\n\n");
        true
    }
}

fn as_saved(entry: &Entry) -> (Cow<'_, [u8]>, Option<&'static Encoding>) {
    if let Entry::Pgn(game) = entry
        && game.charset.is_regional()
        && let (bytes, encoding, false) = game.charset.encoding.encode(game.text())
    {
        return (bytes, Some(encoding));
    }
    (entry.as_ref().as_bytes().into(), None)
}
