//! Text on its way to and from a terminal.

use std::io::{self, BufRead, Read};

/// One line that a terminal shows and does not obey.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        // These would turn round the text that follows them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.chars().map(shown).collect()
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

pub fn games(count: u64) -> String {
    format!("{count} game{}", if count == 1 { "" } else { "s" })
}

/// The next line, or None at the end. Of a line over `limit` bytes, only `limit + 1` are kept.
pub fn bounded_line(source: &mut impl BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = source.take(limit as u64 + 1).read_until(b'\n', &mut line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && length > limit {
        source.skip_until(b'\n')?;
    }
    Ok((length > 0).then_some(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_obeys_is_printable() {
        let shown = printable("Zoë\x1b[2J\u{9b}1m\x07\u{202e}\r\n王");
        assert_eq!(shown, "Zoë�[2J�1m��  王");
    }

    #[test]
    fn a_long_line_is_cut_and_the_next_is_whole() {
        let mut source = &b"abc\nabcdefg\n\nxy"[..];
        let lines: Vec<_> = std::iter::from_fn(|| bounded_line(&mut source, 3).unwrap()).collect();
        assert_eq!(lines, [&b"abc"[..], b"abcd", b"", b"xy"]);
    }
}
