//! Reads the main line and sorts its annotations by move. The moves themselves are not judged here.

use super::lexer::{FIRST_MOVE, Lexer, Token, swallows_moves};
use super::score::Score;
use super::variation::{self, note_too_large};
use super::{comment, glyph, invalid, too_large};
use crate::domain::excerpt;
use crate::domain::game::{MAX_NOTE_BYTES, MAX_PLIES, Note, RecordedMove};
use crate::formats::Cause;

#[derive(Default)]
pub struct Movetext<'a> {
    /// The text before the first move.
    pub comment: String,
    /// The moves as they were written.
    pub written: Vec<&'a str>,
    /// One for each written move, with its own text still empty.
    pub moves: Vec<RecordedMove>,
    pub marker: Option<Score>,
    /// The number before the first move, if there is one.
    pub first_number: Option<&'a str>,
    /// Whether the last thing read is a move number, as when a file breaks off there.
    pub awaits_move: bool,
    /// The annotations since the last move, and their size.
    note: Note,
    note_bytes: usize,
}

impl<'a> Movetext<'a> {
    /// After an error, [`Movetext::written`] holds the moves that came before it.
    pub fn read(&mut self, mut lexer: Lexer<'a>, result_tag: Option<&str>) -> Result<(), Cause> {
        while let Some(next) = lexer.next() {
            match next.token {
                // Forfeits end in signs such as +/- or 0-0, which mean something else before the end.
                Token::Word(word)
                    if Some(word) == result_tag
                        && self.marker.is_none()
                        && lexer.peek().is_none() =>
                {
                    self.marker = Some(Score::read_tag(word));
                }
                Token::Word(word) if !word.starts_with('}') => self.word(word)?,
                FIRST_MOVE if self.written.len() > 1 => {
                    return Err(invalid(
                        "The moves start again from number 1, so two games seem to have run together.",
                    ));
                }
                Token::Number { digits, .. } => {
                    self.awaits_move = true;
                    if self.written.is_empty() && !digits.is_empty() {
                        self.first_number = Some(digits);
                    }
                }
                Token::Comment(text) => self.remark(check_comment(text)?)?,
                Token::LineComment(text) => self.remark(text)?,
                Token::Nag(digits) => self.nag(digits.parse().map_err(|_| {
                    invalid(format!(
                        "${} is no annotation glyph: those run from $0 to $255.",
                        excerpt(digits)
                    ))
                })?)?,
                Token::Open => self.variation(variation::read(&mut lexer)?)?,
                Token::Result(score) if self.marker.is_none() => self.marker = Some(score),
                other => return Err(misplaced(other)),
            }
        }
        if self.moves.is_empty() && self.note_bytes > 0 {
            return Err(invalid(
                "The game has a variation or a glyph, but no move that it could belong to.",
            ));
        }
        self.file_note();
        Ok(())
    }

    fn word(&mut self, word: &'a str) -> Result<(), Cause> {
        let (mv, nags) = glyph::split(word);
        if !mv.is_empty() {
            if self.marker.is_some() {
                return Err(invalid(format!(
                    "The moves go on after the result, with \"{}\".",
                    excerpt(mv)
                )));
            }
            if self.written.len() == MAX_PLIES {
                return Err(too_large(format!(
                    "A game may have {MAX_PLIES} plies, and no more."
                )));
            }
            self.file_note();
            self.written.push(mv);
            self.moves.push(RecordedMove::default());
            self.awaits_move = false;
        }
        nags.into_iter().try_for_each(|nag| self.nag(nag))
    }

    /// Glyphs and variations before the first move stay, and so become that move's.
    fn file_note(&mut self) {
        if let Some(last) = self.moves.last_mut().filter(|_| self.note_bytes > 0) {
            last.note = Some(Box::new(std::mem::take(&mut self.note)));
            self.note_bytes = 0;
        }
    }

    pub fn remark(&mut self, text: &str) -> Result<(), Cause> {
        let Some(last) = self.moves.last_mut() else {
            comment::append(&mut self.comment, text);
            return within_limit(self.comment.len());
        };
        let mut parts = [text, ""];
        if last.remaining_ms.is_none()
            && let Some((ms, around)) = comment::clock(text)
        {
            (last.remaining_ms, parts) = (Some(ms), around);
        }
        for part in parts {
            if !part.is_empty() && comment::words(part).next().is_some() {
                let kept = self.note.comment.get_or_insert_default();
                let before = kept.len();
                comment::append(kept, part);
                self.note_bytes += kept.len() - before;
            }
        }
        within_limit(self.note_bytes)
    }

    fn nag(&mut self, nag: u8) -> Result<(), Cause> {
        self.note.nags.push(nag);
        self.note_bytes += 1;
        within_limit(self.note_bytes)
    }

    fn variation(&mut self, text: String) -> Result<(), Cause> {
        if !text.is_empty() {
            self.note_bytes += text.len();
            self.note.variations.push(text);
        }
        within_limit(self.note_bytes)
    }
}

fn within_limit(note_bytes: usize) -> Result<(), Cause> {
    if note_bytes > MAX_NOTE_BYTES {
        return Err(note_too_large());
    }
    Ok(())
}

pub fn check_comment(text: &str) -> Result<&str, Cause> {
    if swallows_moves(text) {
        return Err(invalid(format!(
            "The comment \"{}\" is not closed before the next one opens.",
            excerpt(text.trim())
        )));
    }
    Ok(text)
}

/// The error for a token that cannot stand where it does.
pub fn misplaced(token: Token) -> Cause {
    invalid(match token {
        Token::UnclosedComment => "A comment is opened with { and never closed.".into(),
        Token::Close => "A variation is closed with ) that was never opened.".into(),
        Token::Result(_) => "The game has more than one result after its moves.".into(),
        Token::Word(word) if word.starts_with('}') => {
            "A comment is closed with } that was never opened.".into()
        }
        Token::BrokenTag(text) | Token::Word(text) => format!(
            "\"{}\" is not a whole tag, which looks like [Name \"value\"].",
            excerpt(text)
        ),
        _ => "A tag stands among the moves.".into(),
    })
}
