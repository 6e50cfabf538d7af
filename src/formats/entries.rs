//! Cuts a file of either format into its games.

use std::io::{self, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};

use super::{Decoder, Record, Rejection, lines, ndjson, pgn};
use crate::domain::game::Moment;

/// One game's text, not yet read.
pub enum Entry {
    Pgn(pgn::RawGame),
    Json { line: u64, text: String },
}

impl AsRef<str> for Entry {
    fn as_ref(&self) -> &str {
        match self {
            Entry::Pgn(game) => game.text(),
            Entry::Json { text, .. } => text,
        }
    }
}

impl Entry {
    /// The line on which it begins, from 1.
    pub fn line(&self) -> u64 {
        match self {
            Entry::Pgn(game) => game.line,
            Entry::Json { line, .. } => *line,
        }
    }

    pub fn record(&self, now: Moment, unlisted: bool) -> Result<Record, Rejection> {
        match self {
            Entry::Pgn(game) => game.record(now, unlisted),
            Entry::Json { line, text } => ndjson::record(text, *line, now, unlisted),
        }
    }
}

/// Nothing follows an error.
pub fn entries<'a>(
    file: impl Read + 'a,
    encoding: Option<&'static Encoding>,
) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>> + 'a>> {
    let mut text = Decoder::new(file, encoding);
    // An array of games is no NDJSON, but its refusal should speak of JSON and not of tags.
    if !opens_like_json(text.peek(256)?.trim_start().trim_start_matches('[')) {
        let games = pgn::Reader::new(text).map(|game| game.map(Entry::Pgn));
        return Ok(Box::new(games));
    }
    let lines = lines(BufReader::new(text), ndjson::MAX_LINE_BYTES);
    Ok(Box::new(lines.zip(1..).filter_map(|(bytes, line)| {
        let entry = |bytes: Vec<u8>| {
            // Each of several joined files may have begun with a mark.
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}').to_owned();
            (!text.trim().is_empty()).then_some(Entry::Json { line, text })
        };
        bytes.map(entry).transpose()
    })))
}

/// Whether a file that opens with `head` holds games, and not prose, other data or a picture.
pub(super) fn holds_games(head: &[u8]) -> bool {
    let is_game = |entry: Entry| match entry {
        Entry::Pgn(game) => game.has_tags() || game.record(Moment(0), false).is_ok(),
        Entry::Json { text, .. } => text.contains("\"kind\""),
    };
    // Tags and moves are ASCII, so no guess is needed.
    entries(head, Some(UTF_8)).is_ok_and(|entries| entries.flatten().any(is_game))
}

/// Whether `text` opens with `{"name":`, which a PGN comment in quotes does not.
pub fn opens_like_json(text: &str) -> bool {
    let after_name = || {
        let name = text.trim_start().strip_prefix('{')?.trim_start();
        Some(name.strip_prefix('"')?.split_once('"')?.1)
    };
    after_name().is_some_and(|rest| rest.trim_start().starts_with(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ndjson_is_told_from_pgn_that_opens_with_a_comment() {
        let blanks = "\n".repeat(100_000) + "{\"id\":1}";
        for (text, is_json) in [
            ("{\"id\":\"a\"}\n", true),
            ("\u{feff}\r\n { \"kind\" : \"chess\" }", true),
            (&blanks, true),
            ("[\n  {\n    \"id\": \"a\"", true),
            ("{A comment} 1. e4 *", false),
            ("{\"The Immortal\", they say: a gem} 1. e4 *", false),
            ("[Event \"?\"]", false),
            ("{", false),
        ] {
            let first = entries(text.as_bytes(), None).unwrap().next().unwrap();
            assert_eq!(
                matches!(first.unwrap(), Entry::Json { .. }),
                is_json,
                "{text:.40}"
            );
        }
    }
}
