//! The shapes of words in movetext, including those that lack a space or have one too many.

use super::lexer::{Lexer, Token, ends_word};
use super::move_shape::{is_piece, looks_like_move};
use super::score::Score;

/// Whether two words are one move with a space after its piece, as `N f3` may be.
pub fn is_spaced_move(word: &str, next: &str) -> bool {
    word.strip_prefix(is_piece) == Some("")
        && !next.starts_with(is_piece)
        && !next.starts_with(['0', 'o'])
        && looks_like_move(next)
}

/// Where the move ends in a word such as `e52.Nf3` or `Qh40-1`.
#[inline]
pub fn glued_move_end(word: &str) -> Option<usize> {
    if word.len() < 4
        || !word
            .bytes()
            .any(|c| matches!(c, b'.' | b'-' | b'/' | 0x80..))
    {
        return None;
    }
    (2..word.len().min(9)).find(|&at| {
        let Some((mv, rest)) = word.split_at_checked(at) else {
            return false;
        };
        let is_whole = matches!(
            mv.as_bytes(),
            [.., b'a'..=b'h', b'1'..=b'8']
                | [.., b'-', b'O' | b'0']
                | [.., b'1' | b'8' | b'=', b'A'..=b'Z']
                | [.., b'!' | b'?']
        );
        let goes_on = || match Lexer::new(rest).next().map(|next| next.token) {
            Some(Token::Number { digits, .. }) => {
                !digits.is_empty() && rest[digits.len()..].starts_with('.')
            }
            other => matches!(other, Some(Token::Result(_))),
        };
        is_whole && looks_like_move(mv) && goes_on()
    })
}

/// A carelessly typed result, such as `1- 0` or `O-1`, that is the rest of its line; and its length.
#[inline]
pub fn loose_result(text: &str) -> Option<(Score, usize)> {
    const LONGEST: usize = 16;
    let line_end = |c| matches!(c, '\n' | '\r' | '{' | '[');
    let head = &text[..text.floor_char_boundary(LONGEST)];
    let line = head
        .split(line_end)
        .next()
        .filter(|line| line.len() < head.len() || head == text)?;
    Score::read_loosely(line).map(|score| (score, line.len()))
}

/// Whether a comment may have lost its end, and swallowed moves on its way to a later one's.
pub fn may_swallow_moves(comment: &str) -> bool {
    let Some(brace) = comment.rfind('{') else {
        return false;
    };
    let (before, after) = comment.split_at(brace);
    let is_smiley = before.trim_end_matches('-').ends_with([':', ';']);
    !is_smiley
        && !after.contains('}')
        && before
            .split(|c| ends_word(c) || c == '.')
            .any(looks_like_move)
}
