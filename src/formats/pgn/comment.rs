//! The text of comments, and the commands in them.

use std::fmt::Write;

use super::repairs::Repairs;
use crate::formats::WarningCode;

/// Line breaks in a comment are the writer's wrapping, so only the words count.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}

fn is_space(c: char) -> bool {
    c == ' ' || c == '\u{feff}' || c.is_control()
}

pub fn append(comment: &mut String, text: &str) {
    for word in words(text) {
        if !comment.is_empty() {
            comment.push(' ');
        }
        comment.push_str(word);
    }
}

/// The first `[%name argument]` that `read` accepts: its value and the text on both sides of it.
pub fn command<'a, T>(
    text: &'a str,
    name: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Option<(T, [&'a str; 2])> {
    let mut openings = text.bytes().enumerate().filter(|&(_, byte)| byte == b'[');
    openings.find_map(|(at, _)| {
        let rest = text[at + 1..].strip_prefix('%')?.strip_prefix(name)?;
        let end = rest.bytes().position(|c| matches!(c, b'[' | b']'))?;
        let after = rest[end..].strip_prefix(']')?;
        Some((
            read(rest[..end].trim_matches(is_space))?,
            [&text[..at], after],
        ))
    })
}

/// The clock time in milliseconds, and the other words. A time that cannot be read stays a word.
pub fn without_clock(text: &str, repairs: &mut Repairs) -> (Option<i64>, String) {
    // Most comments in most files are a clock and nothing else.
    if let [
        b'[',
        b'%',
        b'c',
        b'l',
        b'k',
        b' ' | b'\n',
        time @ ..,
        b']',
        b' ',
    ] = text.as_bytes()
        && let Some(ms) = read_clock(time)
    {
        return (Some(ms), String::new());
    }
    let wrapped = |whole: &str| {
        let whole = whole.replace(|c: char| is_space(c) || c.is_whitespace(), "");
        read_clock(whole.strip_prefix("clk")?.as_bytes())
    };
    let (ms, around) = command(text, "clk", |time| read_clock(time.as_bytes()))
        .or_else(|| command(text, "", wrapped))
        .unzip();
    if ms.is_none() && text.contains("[%clk") {
        let detail = "A clock time is not hours:minutes:seconds, so it stays in its comment.";
        repairs.warn(WarningCode::ClockIgnored, detail);
    }
    let mut rest = String::new();
    for part in around.unwrap_or([text, ""]) {
        append(&mut rest, part.trim_ascii());
    }
    (ms, rest)
}

fn read_clock(text: &[u8]) -> Option<i64> {
    let (hours, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
    let (minutes, rest) = sixtieths(rest)?;
    let (seconds, rest) = sixtieths(rest)?;
    let ms = match rest {
        [] => 0,
        [b'.' | b',', fraction @ ..] if fraction.iter().all(u8::is_ascii_digit) => {
            decimal(fraction.iter().chain(b"000").take(3))
        }
        _ => return None,
    };
    let whole = || (decimal(hours.iter()) * 60 + minutes) * 60 + seconds;
    (1..=6).contains(&hours.len()).then(|| whole() * 1000 + ms)
}

fn sixtieths(text: &[u8]) -> Option<(i64, &[u8])> {
    match text {
        [b':', b'0'..=b'5', b'0'..=b'9', rest @ ..] => Some((decimal(text[1..3].iter()), rest)),
        [b':', b'0'..=b'9', rest @ ..] => Some((decimal(text[1..2].iter()), rest)),
        _ => None,
    }
}

fn decimal<'a>(digits: impl Iterator<Item = &'a u8>) -> i64 {
    digits.fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}

pub fn push_clock(out: &mut String, ms: i64) {
    let ms = ms.max(0);
    let _ = write!(out, "[%clk {}", ms / 3_600_000);
    for part in [ms / 60_000 % 60, ms / 1000 % 60] {
        out.extend([':', digit(part / 10), digit(part)]);
    }
    push_fraction(out, ms);
    out.push(']');
}

/// Adds the part of a second, if there is one, without trailing zeros.
pub fn push_fraction(out: &mut String, ms: i64) {
    let mut left = ms % 1000;
    if left > 0 {
        out.push('.');
    }
    while left > 0 {
        out.push(digit(left / 100));
        left = left % 100 * 10;
    }
}

fn digit(value: i64) -> char {
    char::from(b'0' + (value % 10) as u8)
}
