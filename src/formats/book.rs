//! An opening book: one starting position to a line, as FEN or EPD in chess.

use crate::domain::rules::Kind;
use crate::domain::rules::chess::epd;

const COMMENT_MARKS: [&str; 4] = ["#", ";", "//", "%"];

/// Each position with its line, from 1. In chess an entry may hold many lines, and EPD's operations are left out.
pub fn positions(kind: Kind, entries: &[String]) -> impl Iterator<Item = (usize, String)> {
    let is_chess = kind == Kind::Chess;
    let lines = entries.iter().flat_map(move |entry| {
        let entry = entry.strip_suffix('\n').unwrap_or(entry);
        let lines = entry.split(move |letter| is_chess && letter == '\n');
        lines.flat_map(move |line| {
            let line = line.trim_end_matches('\r');
            line.split(move |letter| is_chess && letter == '\r')
        })
    });
    (1..).zip(lines).filter_map(move |(number, line)| {
        // Files that were joined have a byte-order mark, or DOS's end-of-file mark, in the middle.
        let line = line.trim_matches(|letter: char| {
            letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}')
        });
        if line.is_empty() || COMMENT_MARKS.iter().any(|mark| line.starts_with(mark)) {
            return None;
        }
        let position = match is_chess {
            true => epd::fen_fields(without_comment(line)).join(" "),
            false => line.into(),
        };
        Some((number, position))
    })
}

/// A comment's mark follows a space or a semicolon, so that a mating move's `#` is none.
fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    for (at, letter) in line.char_indices() {
        is_quoted ^= letter == '"';
        let (before, rest) = line.split_at(at + letter.len_utf8());
        let may_follow = !is_quoted && (letter.is_whitespace() || letter == ';');
        if may_follow && (rest.starts_with(['#', '%']) || rest.starts_with("//")) {
            return before;
        }
    }
    line
}
