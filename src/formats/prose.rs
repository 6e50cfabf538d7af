//! Helpers for text that people read, such as plurals and making text safe to print in a terminal.

use std::fmt::Display;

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

/// Such as "1 game" and "2 games".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `label` and then the items, in lines that fit a terminal.
pub fn flowed(label: &str, items: impl IntoIterator<Item: Display>) -> Vec<String> {
    const WIDTH: usize = 78;
    let mut lines = vec![label.to_owned()];
    for item in items.into_iter().map(|item| item.to_string()) {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => *line += &format!(" {item}"),
            _ => lines.push(format!("  {item}")),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_obeys_is_printable() {
        let shown = printable("Zoë\x1b[2J\u{9b}1m\x07\u{202e}\r\n王");
        assert_eq!(shown, "Zoë�[2J�1m��  王");
    }
}
