//! Variations are stored as text, and not replayed on the way in. Their spacing is made regular, so that the
//! same variation is the same text however it was wrapped.

use super::errors::{check_comment, misplaced, note_too_large};
use super::flow::Flow;
use super::lexer::{Lexer, Token};
use super::repairs::Repairs;
use super::variation_tree::{Branch, MAX_DEPTH};
use super::{comment, invalid, too_large};
use crate::domain::game::MAX_NOTE_BYTES;
use crate::domain::rules::Position;
use crate::formats::Cause;

/// Reads from after an opening bracket to its closing one. With `bracketed_numbers`, the bracket in `2)`
/// closes nothing. Without, it does, since remarks such as `(12)` and `(diagram 1)` are common.
pub fn read(
    lexer: &mut Lexer,
    bracketed_numbers: bool,
    repairs: &mut Repairs,
) -> Result<String, Cause> {
    let mut text = String::new();
    copy(
        lexer,
        &mut Flow::new(&mut text, usize::MAX),
        bracketed_numbers,
        repairs,
    )?;
    Ok(text)
}

/// A variation as someone typed it, in its stored form. Unlike an imported one, it must be legal.
pub fn checked(start: &Position, typed: &str) -> Result<String, String> {
    let typed = typed.trim();
    let bare = typed
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let closed = format!("{}\n)", bare.unwrap_or(typed));
    let mut lexer = Lexer::new(&closed);
    let stored =
        read(&mut lexer, false, &mut Repairs::default()).map_err(|cause| cause.to_string())?;
    match Branch::read(start, &stored) {
        _ if lexer.next().is_some() => Err("It has a ) that closes nothing.".into()),
        Branch {
            fault: Some(fault), ..
        } => Err(fault),
        Branch { moves, .. } if moves.is_empty() => Err("It has no move.".into()),
        _ => Ok(stored),
    }
}

fn copy(
    lexer: &mut Lexer,
    flow: &mut Flow,
    bracketed_numbers: bool,
    repairs: &mut Repairs,
) -> Result<(), Cause> {
    let (mut depth, mut tokens) = (1, 0);
    let (mut remarks, mut follows_number) = (String::new(), false);
    for next in lexer {
        tokens += 1;
        if tokens > MAX_NOTE_BYTES {
            return Err(note_too_large());
        }
        let is_number = matches!(next.token, Token::Number { .. });
        let is_after_number = std::mem::replace(&mut follows_number, is_number);
        if bracketed_numbers && is_after_number && next.token == Token::Close {
            continue;
        }
        let remark = match next.token {
            Token::Comment(text) => check_comment(text)?,
            Token::LineComment(text) => text,
            // Many programs take a result for the end of the game, wherever it stands.
            Token::Result(score) => score.marker(),
            _ => "",
        };
        comment::append(&mut remarks, remark);
        match next.token {
            Token::Comment(_) | Token::LineComment(_) | Token::Result(_) => continue,
            Token::Number { digits: "", .. } => continue,
            Token::StrayBrace => {
                repairs.drop_stray_brace();
                continue;
            }
            _ => flow.exact_comment(&std::mem::take(&mut remarks)),
        }
        match next.token {
            Token::Open if depth == MAX_DEPTH => {
                return Err(too_large(format!(
                    "Variations may be nested {MAX_DEPTH} deep, and no deeper."
                )));
            }
            Token::Open => {
                depth += 1;
                flow.open("(");
            }
            Token::Close if depth == 1 => return Ok(()),
            Token::Close => {
                depth -= 1;
                flow.close(")");
            }
            Token::Number { digits, black } => {
                flow.word(digits);
                flow.attach(if black { "..." } else { "." });
            }
            Token::Nag(digits) => {
                flow.word("$");
                flow.attach(digits);
            }
            Token::Word(word) if !word.starts_with('[') => flow.word(word),
            other => return Err(misplaced(other)),
        }
    }
    Err(invalid("A variation is opened with ( and never closed."))
}
