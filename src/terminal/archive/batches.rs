//! Cuts a file into games, and gathers them into requests.

use std::io::{self, Read, Seek};
use std::sync::mpsc;
use std::thread;

use encoding_rs::Encoding;

use crate::formats::{Entry, PassedOver, entries, opens_like_json, unpack};

/// Small enough for steady progress and a cheap retry, large enough to keep a server busy.
const BATCH_BYTES: usize = 4 << 20;
const BATCH_GAMES: usize = 5000;

pub enum Part {
    /// What follows is from this file of a zip archive.
    Member(String),
    PassedOver(PassedOver),
    /// What the file's encoding is taken to be, at the first game that needs it.
    EncodingGuess {
        line: u64,
        sentence: String,
    },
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
        let read = read.and_then(|files| {
            files
                .into_iter()
                .map(Part::PassedOver)
                .try_for_each(hand_over)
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

/// Tells whether there was any entry.
fn gather(
    entries: impl Iterator<Item = io::Result<Entry>>,
    hand_over: impl Fn(Part) -> io::Result<()>,
) -> io::Result<bool> {
    let (mut batch, mut has_entries, mut is_guess_told) = (Batch::default(), false, false);
    for entry in entries {
        has_entries = true;
        if !is_guess_told
            && let Ok(Entry::Pgn(game)) = &entry
            && let Some(sentence) = game.encoding_guess()
        {
            let line = game.line;
            hand_over(Part::EncodingGuess { line, sentence })?;
            is_guess_told = true;
        }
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
    hand_over(Part::Games(batch))?;
    Ok(has_entries)
}

#[derive(Default)]
pub struct Batch {
    /// In UTF-8, so that the server makes no guess of its own for a part of the file.
    pub body: Vec<u8>,
    /// Where each game began in its file.
    pub lines: Vec<u64>,
    /// Whether the last game has another after it, or its result.
    pub continues: bool,
}

impl Batch {
    /// False if the game needs another request. An empty batch takes any.
    fn add(&mut self, entry: &Entry) -> bool {
        let text = entry.as_ref();
        if self.lines.is_empty() {
            if let Entry::Pgn(_) = entry {
                // PGN skips a line that begins with %. It keeps a first comment from passing for JSON.
                self.body.extend_from_slice(b"%\n");
            }
        } else if self.lines.len() == BATCH_GAMES || self.body.len() + text.len() > BATCH_BYTES {
            return false;
        }
        self.continues = matches!(entry, Entry::Pgn(game) if game.is_whole);
        self.lines.push(entry.line());
        self.body.extend_from_slice(text.as_bytes());
        self.body.extend_from_slice(b"\n\n");
        true
    }
}
