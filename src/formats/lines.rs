//! Splits text into lines, whatever ends them.

use std::io::{self, BufRead};

use memchr::memchr2;

/// The lines of `source` without their ends. Of one over `limit` bytes, only `limit + 1` are kept.
pub fn lines(mut source: impl BufRead, limit: usize) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    // Remembered and not looked ahead for, because on a terminal a look ahead would wait.
    let mut follows_return = false;
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        loop {
            let ahead = match source.fill_buf() {
                Ok([]) => return (!line.is_empty()).then_some(Ok(line)),
                Ok(ahead) => ahead,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Some(Err(error)),
            };
            if std::mem::take(&mut follows_return) && ahead[0] == b'\n' {
                source.consume(1);
                continue;
            }
            let end = memchr2(b'\n', b'\r', ahead);
            let length = end.unwrap_or(ahead.len());
            let room = limit.saturating_add(1) - line.len();
            line.extend_from_slice(&ahead[..length.min(room)]);
            follows_return = ahead.get(length) == Some(&b'\r');
            source.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Some(Ok(line));
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_end_closes_a_line_and_a_long_one_is_cut() {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["abc", "abcdefg", "", "xy"].join(end);
            for capacity in 1..=text.len() {
                let source = io::BufReader::with_capacity(capacity, text.as_bytes());
                let found: Vec<_> = lines(source, 3).map(Result::unwrap).collect();
                assert_eq!(found, [&b"abc"[..], b"abcd", b"", b"xy"], "{end:?}");
            }
        }
    }
}
