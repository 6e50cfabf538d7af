//! The tokens of PGN as it is really written. Any text is a series of tokens: none is refused here.

use memchr::memchr2;

use super::braces;
use super::move_shape::looks_like_move;
use super::score::Score;
use super::tag_line::{QUOTES, is_space, tag_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// The value still has its escapes.
    Tag {
        name: &'a str,
        value: &'a str,
    },
    /// What opens like a tag but is none, to the end of its line.
    BrokenTag(&'a str),
    Comment(&'a str),
    LineComment(&'a str),
    /// Runs to the next game's tags.
    UnclosedComment,
    /// A `}` that closes no comment.
    StrayBrace,
    /// A move number, which may lack its digits or its dots. Several dots mean black.
    Number {
        digits: &'a str,
        black: bool,
    },
    /// The digits after a `$`.
    Nag(&'a str),
    Open,
    Close,
    Result(Score),
    /// A move, an annotation symbol or nonsense.
    Word(&'a str),
}

pub const FIRST_MOVE: Token = Token::Number {
    digits: "1",
    black: false,
};

/// What separates a token from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Spaces,
    LineBreak,
    BlankLine,
}

#[derive(Clone, Copy, Debug)]
pub struct Spanned<'a> {
    pub token: Token<'a>,
    pub gap: Gap,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Lexer<'a> {
        Lexer { text, at: 0 }
    }

    pub fn peek(&self) -> Option<Spanned<'a>> {
        self.clone().next()
    }

    /// Where the next gap begins.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn go_to(&mut self, offset: usize) {
        self.at = offset;
    }

    /// Passes quickly over moves, their numbers after the first, and comments, as far as they are
    /// in their plainest spellings. Gives the end of the last, if there was any.
    pub fn skip_plain_moves(&mut self) -> Option<usize> {
        let before = self.at;
        while let Some(length) = plain_move(&self.text.as_bytes()[self.at..]) {
            self.at += length;
        }
        (self.at > before).then_some(self.at)
    }

    /// Passes over blanks, lines that the standard's `%` hides, and a forum's marks around a game.
    #[inline]
    fn skip_gap(&mut self) -> Gap {
        let bytes = self.text.as_bytes();
        let mut breaks = 0;
        while let Some(&byte) = bytes.get(self.at) {
            self.at += match byte {
                b'\r' if bytes.get(self.at + 1) == Some(&b'\n') => 1,
                b'\n' | b'\r' if bytes.get(self.at + 1) == Some(&b'%') => {
                    1 + line_length(&self.text[self.at + 1..])
                }
                b'\n' | b'\r' => {
                    breaks += 1;
                    1
                }
                0..=b' ' | b',' | 0x7f => 1,
                b'[' => match forum_mark(&bytes[self.at..]) {
                    Some(length) => length,
                    None => break,
                },
                0x80.. => match self.text[self.at..].chars().next() {
                    Some(c) if is_blank(c) => c.len_utf8(),
                    _ => break,
                },
                _ => break,
            };
        }
        match breaks {
            0 => Gap::Spaces,
            1 => Gap::LineBreak,
            _ => Gap::BlankLine,
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Spanned<'a>;

    #[inline]
    fn next(&mut self) -> Option<Spanned<'a>> {
        let gap = self.skip_gap();
        let start = self.at;
        let rest = &self.text[start..];
        let (token, length) = match rest.as_bytes().first()? {
            b'A'..=b'Z' | b'a'..=b'z' => word(rest),
            b'{' => {
                let (text, length) = braces::comment(rest);
                (text.map_or(Token::UnclosedComment, Token::Comment), length)
            }
            b';' => {
                let length = line_length(rest);
                (Token::LineComment(&rest[1..length]), length)
            }
            b'[' => tag(rest).unwrap_or_else(|| word(rest)),
            b'(' => (Token::Open, 1),
            b')' => (Token::Close, 1),
            b'}' => (Token::StrayBrace, 1),
            b'*' => (Token::Result(Score::Unknown), 1),
            b'$' => {
                let length = 1 + count_digits(&rest[1..]);
                (Token::Nag(&rest[1..length]), length)
            }
            _ => result(rest)
                .or_else(|| number(rest))
                .unwrap_or_else(|| word(rest)),
        };
        self.at += length;
        Some(Spanned {
            token,
            gap,
            start,
            end: self.at,
        })
    }
}

/// A token and its length in bytes.
pub type Lexed<'a> = (Token<'a>, usize);

/// The length of a gap and the comment or the move, numbered or not, that follows it.
#[inline]
fn plain_move(text: &[u8]) -> Option<usize> {
    let is_gap = |byte: u8| matches!(byte, b' ' | b'\n' | b'\r');
    let mut at = past(text, 0, is_gap);
    match text.get(at..at + 2)? {
        [b'{', _] => {
            let brace = at + 1 + memchr2(b'{', b'}', &text[at + 1..])?;
            return (text[brace] == b'}').then_some(brace + 1);
        }
        [b'1', b'0'..=b'9'] | [b'2'..=b'9', _] => {
            at = past(text, at, |byte| byte.is_ascii_digit());
            text.get(at).filter(|&&byte| byte == b'.')?;
            at = past(text, past(text, at, |byte| byte == b'.'), is_gap);
        }
        _ => {}
    }
    text.get(at).filter(|byte| byte.is_ascii_alphabetic())?;
    at = past(text, at, |byte| byte.is_ascii_alphanumeric());
    at += usize::from(matches!(text.get(at), Some(b'+' | b'#')));
    is_gap(*text.get(at)?).then_some(at)
}

fn past(text: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text[from..]
        .iter()
        .take_while(|&&byte| belongs(byte))
        .count()
}

/// The length of the `[pgn]` or `[/pgn]` that opens `text`.
fn forum_mark(text: &[u8]) -> Option<usize> {
    let opens = |mark: &&[u8]| {
        text.get(..mark.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(mark))
    };
    [&b"[pgn]"[..], b"[/pgn]"]
        .into_iter()
        .find(opens)
        .map(<[u8]>::len)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

#[inline]
pub fn ends_word(c: char) -> bool {
    match c {
        '{' | '}' | '(' | ')' | '[' | ';' | '$' | '*' | ',' => true,
        '!'..='~' => false,
        _ => is_blank(c),
    }
}

pub fn line_length(text: &str) -> usize {
    memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
}

fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

#[inline]
fn word(text: &str) -> Lexed<'_> {
    let bytes = text.as_bytes();
    let plain = bytes.iter().take_while(|c| c.is_ascii_alphanumeric());
    let mut end = text.ceil_char_boundary(plain.count().max(1));
    while let Some(c) = text[end..].chars().next() {
        end += match &bytes[end - 1..] {
            // A result or a move number may follow a check without a space.
            [b'+' | b'#', b'0'..=b'9', ..] => break,
            _ if !ends_word(c) => c.len_utf8(),
            [b'1' | b'8', b'(', b'Q' | b'R' | b'B' | b'N', b')', ..] => 3,
            _ => break,
        };
    }
    (Token::Word(&text[..end]), end)
}

fn result(text: &str) -> Option<Lexed<'_>> {
    let (score, rest) = Score::read_marker(text)?;
    let marker = &text[..text.len() - rest.len()];
    // Looser spacing would make a result of two words that a line break has kept apart.
    let is_whole = match (marker.split(' ').count(), rest.chars().next()) {
        (1, Some('.')) => true,
        (1 | 3, next) => next.is_none_or(ends_word),
        _ => false,
    };
    is_whole.then_some((Token::Result(score), marker.len()))
}

#[inline]
fn number(text: &str) -> Option<Lexed<'_>> {
    let (digits, mut rest) = text.split_at(count_digits(text));
    let mut dots = 0;
    loop {
        // The dots that stand for White's move may be in a column, or on a line, of their own.
        let ahead = rest.trim_start_matches(|c| is_space(c) || (dots > 0 && c.is_whitespace()));
        (rest, dots) = match (ahead.strip_prefix('.'), ahead.strip_prefix('…')) {
            (Some(after), _) => (after, dots + 1),
            (_, Some(after)) => (after, dots + 3),
            _ => break,
        };
    }
    if digits.starts_with(|digit| digit != '0')
        && let Some((more_dots, after)) = number_mark(rest)
    {
        (rest, dots) = (after, dots.max(1) + more_dots);
    }
    // Without a dot, 0-0 and the null move 0000 must not pass for numbers.
    let stands_alone = || {
        let next = rest.chars().next();
        digits.starts_with(|digit| digit != '0')
            && next.is_none_or(|c| ends_word(c) || c.is_ascii_alphabetic())
    };
    let black = dots > 1;
    (dots > 0 || stands_alone())
        .then_some((Token::Number { digits, black }, text.len() - rest.len()))
}

/// Passes over the mark in `1: e4`, `1-e4` or `1: ... e5`, and counts the dots of an ellipsis after it.
/// Only the move that follows tells it from a result.
#[inline]
fn number_mark(text: &str) -> Option<(usize, &str)> {
    let [b':' | b'-', ..] = text.as_bytes() else {
        return None;
    };
    let after = text[1..].trim_start_matches(|c| is_space(c) || matches!(c, '.' | '…'));
    let dots = &text[..text.len() - after.len()];
    let is_black = dots.contains("..") || dots.contains('…');
    let mv = after.trim_start();
    let mv = mv[..mv.floor_char_boundary(16)].split(ends_word).next()?;
    let mv = mv.trim_end_matches(|c: char| !c.is_alphanumeric());
    looks_like_move(mv).then_some((2 * usize::from(is_black), after))
}

fn tag(text: &str) -> Option<Lexed<'_>> {
    let (name, rest) = tag_name(&text[1..]);
    let stands_alone = || {
        text[1..]
            .chars()
            .next()
            .is_none_or(|c| ends_word(c) && c != '{')
    };
    if name.is_empty() && !stands_alone() {
        return None;
    }
    Some(match tag_value(rest).filter(|_| !name.is_empty()) {
        Some((value, after)) => (Token::Tag { name, value }, text.len() - after.len()),
        None => {
            let length = line_length(text);
            (Token::BrokenTag(&text[..length]), length)
        }
    })
}

/// A value ends at a quote that a `]` follows, so bare quotes inside it do no harm. An escaped
/// quote ends it only if no other does: then the value ends in a lone backslash.
fn tag_value(text: &str) -> Option<(&str, &str)> {
    let curled = !text.starts_with('"');
    let text = text.strip_prefix(QUOTES)?;
    let (mut escaped, mut last_resort) = (false, None);
    for (at, c) in text.char_indices() {
        if matches!(c, '\n' | '\r') {
            break;
        }
        if c == '"' || (curled && QUOTES.contains(&c)) {
            let ahead = text[at + c.len_utf8()..].trim_start_matches(is_space);
            match ahead.strip_prefix(']') {
                Some(after) if escaped => last_resort = Some((&text[..at], after)),
                Some(after) => return Some((&text[..at], after)),
                None => {}
            }
        }
        escaped = c == '\\' && !escaped;
    }
    last_resort
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;

    use super::*;

    #[test]
    fn skipping_passes_only_whole_tokens_that_cannot_end_a_game() {
        let pieces = [
            " ",
            " ",
            " ",
            " ",
            "\n",
            "\r\n",
            "e4",
            "Nxe8",
            "Q",
            "+",
            "#",
            "1",
            "2",
            "12",
            "0",
            ".",
            "...",
            "…",
            "{",
            "}",
            "{a}",
            "-",
            "/",
            "(",
            ")",
            "%",
            "*",
            ";",
            "é",
            "[Event \"x\"]",
            " 23. Bc4 ",
            "1-0",
            "2-0",
            "0.5-0.5",
        ];
        let (mut random, mut skips) = (StdRng::seed_from_u64(3), 0);
        for _ in 0..40_000 {
            let text: String = (0..8)
                .map(|_| *pieces.choose(&mut random).unwrap())
                .collect();
            let Some(end) = Lexer::new(&text).skip_plain_moves() else {
                continue;
            };
            skips += 1;
            let passed: Vec<_> = Lexer::new(&text)
                .take_while(|next| next.start < end)
                .collect();
            assert_eq!(passed.last().unwrap().end, end, "{text:?}");
            for Spanned { token, .. } in passed {
                let is_plain = matches!(
                    token,
                    Token::Word(_) | Token::Comment(_) | Token::Number { .. }
                );
                assert!(is_plain && token != FIRST_MOVE, "{text:?}");
            }
        }
        assert!(skips > 2_000, "{skips}");
    }
}
