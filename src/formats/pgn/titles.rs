//! Recognises a title such as "Round 2" after a game that has no result to mark its end.

use super::lexer::{Lexer, Token};
use super::move_shape::{is_pass, looks_like_move};
use super::score::Score;

/// The game without the titles that its last lines are.
pub fn without_titles(mut game: &str) -> &str {
    while let Some((before, line)) = game.rsplit_once(['\n', '\r'])
        && !before.trim().is_empty()
    {
        let (rest, line) = (before.trim_end(), line.trim());
        // Right after a tag, a line in brackets is a malformed tag.
        let in_brackets = (line
            .strip_prefix('[')
            .and_then(|line| line.strip_suffix(']')))
        .filter(|title| !title.contains('"') && !rest.ends_with(']'));
        if !is_title(in_brackets.unwrap_or(line)) {
            break;
        }
        game = rest;
    }
    game
}

/// A line that could be a mistyped move or result is none, so that its game is refused and not cut short.
fn is_title(line: &str) -> bool {
    let is_year = line.len() == 4 && line.parse::<u16>().is_ok_and(|year| year > 1400);
    if line.contains(['{', '}', '[', ';']) || Score::read_tag(line) != Score::Unknown {
        return false;
    }
    let (mut words, mut depth) = (Vec::new(), 0);
    for next in Lexer::new(line) {
        match next.token {
            Token::Word(word) if !looks_like_move(word) && !is_pass(word) => words.push(word),
            Token::Number { .. } => {}
            Token::Open if !words.is_empty() => depth += 1,
            Token::Close if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    is_year || (words.iter().any(|word| is_prose(word)) && !could_be_move(words[0]))
}

/// A word of some language, a rule such as `=====`, or Markdown's `#`.
fn is_prose(word: &str) -> bool {
    let letters = word.chars().filter(|c| c.is_alphabetic()).count();
    let is_word = letters >= 3 && !word.contains(|c: char| c.is_ascii_digit());
    let is_rule = word.len() >= 3 && word.chars().all(|c| "=-_~".contains(c));
    is_word || is_rule || word.starts_with('#')
}

/// Such as `Nf9`, `cxd`, `P-K4` and `OOO`, but not `B20`.
fn could_be_move(word: &str) -> bool {
    let has_only_its_signs = word
        .chars()
        .all(|c| "KQRBNPOabcdefghx0123456789-=+#!?".contains(c));
    let has_letter = word.contains(char::is_alphabetic);
    has_only_its_signs
        && has_letter
        && word.contains(|c: char| c.is_lowercase() || "O-".contains(c))
}
