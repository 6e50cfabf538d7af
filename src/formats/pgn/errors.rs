//! The errors that can occur in any part of a game: its tags, its main line or a variation.

use super::lexer::Token;
use super::words::may_swallow_moves;
use super::{invalid, too_large};
use crate::domain::excerpt;
use crate::domain::game::MAX_NOTE_BYTES;
use crate::formats::Cause;

pub fn check_comment(text: &str) -> Result<&str, Cause> {
    if may_swallow_moves(text) {
        return Err(unclosed(text));
    }
    Ok(text)
}

pub fn unclosed(comment: &str) -> Cause {
    invalid(format!(
        "The comment \"{}\" is not closed before the next one opens.",
        excerpt(comment.trim())
    ))
}

/// The error for a token that cannot stand where it does.
pub fn misplaced(token: Token) -> Cause {
    invalid(match token {
        Token::UnclosedComment => "A comment is opened with { and never closed.".into(),
        Token::Close => "A variation is closed with ) that was never opened.".into(),
        Token::Result(_) => "The game has more than one result after its moves.".into(),
        Token::StrayBrace => "A comment is closed with } that was never opened.".into(),
        Token::BrokenTag(text) | Token::Word(text) => format!(
            "\"{}\" is not a whole tag, which looks like [Name \"value\"].",
            excerpt(text)
        ),
        Token::Tag { name, .. } => format!(
            "Text that is no tag stands before the tag {}.",
            excerpt(name)
        ),
        _ => "The moves cannot be read.".into(),
    })
}

pub fn note_too_large() -> Cause {
    too_large(format!(
        "One move's comment and variations may take {MAX_NOTE_BYTES} bytes, and no more."
    ))
}
