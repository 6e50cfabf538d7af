//! Where a comment ends. PGN has no escape for a brace, and annotators use them all the same.

use memchr::{memchr2, memchr2_iter};

use super::tag_line::tag_opening;

/// How far to look for the end of nested comments, which keeps the work linear.
const MOST_NESTED_BRACES: usize = 32;

/// The comment that opens `text`, if it is closed, and the length that it takes.
///
/// A comment may quote a tag. But when no `}` follows the tag, or a `{` comes first, the tag is
/// the next game's, and this comment has lost its end.
#[inline]
pub fn comment(text: &str) -> (Option<&str>, usize) {
    let bytes = text.as_bytes();
    let mut from = 1;
    loop {
        let brace = memchr2(b'{', b'}', &bytes[from..]).map(|at| from + at);
        if let Some(first) = brace.filter(|&at| bytes[at] == b'}') {
            let end = (from > 1)
                .then(|| balanced_end(text))
                .flatten()
                .unwrap_or(first);
            return (Some(&text[1..end]), end + 1);
        }
        let until = brace.unwrap_or(text.len());
        let next_game = first_tag_line(text, from, until);
        if next_game.is_some() || brace.is_none() {
            let length = text[..next_game.unwrap_or(until)].trim_ascii_end().len();
            return (None, length);
        }
        from = until + 1;
    }
}

fn first_tag_line(text: &str, from: usize, until: usize) -> Option<usize> {
    memchr2_iter(b'\n', b'\r', &text.as_bytes()[from..until])
        .map(|at| from + at)
        .find(|&at| tag_opening(&text[at + 1..]).is_some())
}

/// The `}` that matches the first `{`, if it comes within this game.
fn balanced_end(text: &str) -> Option<usize> {
    let (bytes, mut depth) = (text.as_bytes(), 0);
    let mut braces = memchr2_iter(b'{', b'}', bytes).take(MOST_NESTED_BRACES);
    let end = braces.find(|&at| {
        depth += if bytes[at] == b'{' { 1 } else { -1 };
        depth == 0
    })?;
    first_tag_line(text, 0, end).is_none().then_some(end)
}
