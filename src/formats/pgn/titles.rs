//! Titles such as "Round 2" that follow a game with no result, which would have marked its end.

use super::lexer::{Lexer, Token};
use super::score::Score;
use super::words::looks_like_move;

/// The game without the titles that its last lines are.
pub fn without_titles(mut game: &str) -> &str {
    while let Some((before, line)) = game.rsplit_once(['\n', '\r'])
        && !before.trim().is_empty()
        && is_title(line.trim())
    {
        game = before.trim_end();
    }
    game
}

/// A line that could be a mistyped move or result is none, so that its game is refused and not cut short.
fn is_title(line: &str) -> bool {
    if line.contains(['{', '}', '[', ';']) || Score::read_tag(line) != Score::Unknown {
        return false;
    }
    let (mut opening, mut depth) = (None, 0);
    for next in Lexer::new(line) {
        match next.token {
            Token::Word(word) if !looks_like_move(word) => opening = opening.or(Some(word)),
            Token::Number { .. } => {}
            Token::Open if opening.is_some() => depth += 1,
            Token::Close if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    opening.is_some_and(opens_a_title)
}

/// A word of letters that is no `cxd` or `OOO`, a rule such as `=====`, or Markdown's `#`.
fn opens_a_title(word: &str) -> bool {
    let letters = word.trim_end_matches(['.', ':', '!']);
    let is_word = letters.chars().all(char::is_alphabetic)
        && match letters.chars().count() {
            ..=2 => false,
            3 => !letters.contains('x') && !letters.eq_ignore_ascii_case("ooo"),
            _ => true,
        };
    let is_rule = word.len() >= 3 && word.chars().all(|c| "=-_~".contains(c));
    is_word || is_rule || word.starts_with('#')
}
