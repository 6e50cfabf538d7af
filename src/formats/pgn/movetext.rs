//! Reads the main line and sorts its annotations by move. The moves themselves are not judged here.

use super::errors::{check_comment, misplaced, note_too_large};
use super::lexer::{FIRST_MOVE, Lexer, Token};
use super::score::Score;
use super::{comment, glyph, invalid, too_large, variation};
use crate::domain::excerpt;
use crate::domain::game::{MAX_NOTE_BYTES, MAX_PLIES, Note, RecordedMove};
use crate::formats::Cause;

const USUAL_MOST_PLIES: usize = 160;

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
    /// The annotations since the last move, with the comments as they were written.
    note: Note,
    remarks: String,
}

impl<'a> Movetext<'a> {
    /// After an error, [`Movetext::written`] holds the moves that came before it.
    pub fn read(&mut self, mut lexer: Lexer<'a>, result_tag: Option<&str>) -> Result<(), Cause> {
        self.written.reserve(USUAL_MOST_PLIES);
        self.moves.reserve(USUAL_MOST_PLIES);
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
                Token::Comment(text) => self.remark(check_comment(text)?),
                Token::LineComment(text) => self.remark(text),
                Token::Nag(digits) => self.note.nags.push(digits.parse().map_err(|_| {
                    invalid(format!(
                        "${} is no annotation glyph: those run from $0 to $255.",
                        excerpt(digits)
                    ))
                })?),
                Token::Open => {
                    let text = variation::read(&mut lexer)?;
                    if !text.is_empty() {
                        self.note.variations.push(text);
                    }
                }
                Token::Result(score) if self.marker.is_none() => self.marker = Some(score),
                tag @ Token::Tag { .. } => {
                    self.written.clear();
                    return Err(misplaced(tag));
                }
                other => return Err(misplaced(other)),
            }
        }
        if self.moves.is_empty() && self.note.bytes() > 0 {
            return Err(invalid(
                "The game has a variation or a glyph, but no move that it could belong to.",
            ));
        }
        self.file_note()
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
            self.file_note()?;
            self.written.push(mv);
            self.moves.push(RecordedMove::default());
            self.awaits_move = false;
        }
        self.note.nags.extend(nags);
        Ok(())
    }

    pub fn remark(&mut self, text: &str) {
        self.remarks.push_str(text);
        self.remarks.push(' ');
    }

    /// Glyphs and variations before the first move stay, and so become that move's.
    fn file_note(&mut self) -> Result<(), Cause> {
        let Some(last) = self.moves.last_mut() else {
            comment::append(&mut self.comment, &std::mem::take(&mut self.remarks));
            return within_limit(self.comment.len());
        };
        if !self.remarks.is_empty() {
            let (remaining_ms, words) = comment::without_clock(&self.remarks);
            last.remaining_ms = remaining_ms;
            self.note.comment = Some(words).filter(|words| !words.is_empty());
            self.remarks.clear();
        }
        let bytes = self.note.bytes();
        last.note = (bytes > 0).then(|| Box::new(std::mem::take(&mut self.note)));
        within_limit(bytes)
    }
}

fn within_limit(note_bytes: usize) -> Result<(), Cause> {
    if note_bytes > MAX_NOTE_BYTES {
        return Err(note_too_large());
    }
    Ok(())
}
