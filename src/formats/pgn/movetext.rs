//! Reads the main line and sorts its annotations by move. The moves themselves are not judged here.

use super::errors::{misplaced, note_too_large, unclosed};
use super::lexer::{FIRST_MOVE, Lexer, Spanned, Token};
use super::move_shape::{is_pass, looks_like_move};
use super::numbers::Numbers;
use super::repairs::Repairs;
use super::score::Score;
use super::{comment, glyph, invalid, too_large, variation, words};
use crate::domain::excerpt;
use crate::domain::game::{MAX_NOTE_BYTES, MAX_PLIES, Note, RecordedMove};
use crate::domain::rules::Side;
use crate::formats::{Cause, WarningCode};

const USUAL_MOST_PLIES: usize = 160;

/// A move as it was written, and where.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub word: &'a str,
    pub offset: usize,
}

#[derive(Clone, Default)]
pub struct Movetext<'a> {
    /// The text before the first move.
    pub comment: String,
    pub written: Vec<Written<'a>>,
    /// One for each written move, with its own text still empty.
    pub moves: Vec<RecordedMove>,
    pub marker: Option<Score>,
    pub numbers: Numbers,
    /// Whether the last thing read is a move number, as when a file breaks off there.
    pub awaits_move: bool,
    /// Where the last thing read begins.
    pub offset: usize,
    pub repairs: Repairs,
    /// Whether a lone `N` or `D` before a square is its piece, and not a novelty or a diagram.
    pub joins_symbols: bool,
    /// The ply before which such a letter first stands, and the letter.
    pub doubtful_symbol: Option<(usize, &'a str)>,
    /// Whether a letter that can only be a piece stands apart from its square.
    pub has_spaced_moves: bool,
    /// A comment that may have swallowed moves, until a move number shows that it has not.
    open_comment: Option<(&'a str, usize, usize)>,
    /// Where the first `}` that closes nothing stands, and the plies before it.
    stray_brace: Option<(usize, usize)>,
    /// Whether the last move number had the dots of a move of Black's.
    is_number_black: bool,
    /// Whether the main line's numbers are written `1)`.
    has_bracketed_numbers: bool,
    /// The null move at which the main line was ended.
    pass: Option<&'a str>,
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
            self.offset = next.start;
            if self.marker.is_none() && self.odd_result(next, &mut lexer, result_tag) {
                continue;
            }
            match next.token {
                Token::Word(word) if self.marker.is_none() && is_pass(word) => {
                    self.pass(next, &mut lexer)?
                }
                Token::Word(word) => self.word(word, &mut lexer)?,
                Token::StrayBrace => {
                    self.stray_brace
                        .get_or_insert((next.start, self.written.len()));
                    self.repairs.drop_stray_brace();
                }
                FIRST_MOVE
                    if self.written.len() > 1 && self.numbers.after(self.written.len(), 1) != 1 =>
                {
                    return Err(invalid(
                        "The moves start again from number 1, so two games seem to have run together.",
                    ));
                }
                Token::Number { digits, black } => {
                    (self.awaits_move, self.is_number_black) = (true, black);
                    if self.numbers.note(digits, black, self.written.len()) {
                        self.open_comment = None;
                    } else if self.open_comment.is_some() && !digits.is_empty() {
                        break;
                    }
                }
                Token::Comment(text) => self.braced(text),
                Token::LineComment(text) => self.remark(text),
                Token::Nag(digits) => self.note.nags.push(digits.parse().map_err(|_| {
                    invalid(format!(
                        "${} is no annotation glyph: those run from $0 to $255.",
                        excerpt(digits)
                    ))
                })?),
                Token::Open => {
                    let text = self.variation(&mut lexer)?;
                    if !text.is_empty() {
                        self.note.variations.push(text);
                    }
                }
                Token::Close if self.awaits_move => self.has_bracketed_numbers = true,
                Token::Result(score) if self.marker.is_none() => self.marker = Some(score),
                tag @ Token::Tag { .. } => {
                    self.written.clear();
                    return Err(misplaced(tag));
                }
                other => return Err(misplaced(other)),
            }
        }
        if let Some((text, offset, plies)) = self.open_comment {
            self.offset = offset;
            self.written.truncate(plies);
            return Err(unclosed(text));
        }
        // The comment's opening brace is lost, and some of its words may have been taken for moves.
        if let (Some((offset, plies)), Some(_)) = (self.stray_brace, self.numbers.misfit) {
            self.offset = offset;
            self.written.truncate(plies);
            return Err(misplaced(Token::StrayBrace));
        }
        if self.moves.is_empty() && self.note.bytes() > 0 {
            return Err(invalid(
                "The game has a variation or a glyph, but no move that it could belong to.",
            ));
        }
        self.file_note()
    }

    /// Whether the main line goes on past the moves that were taken from it.
    pub fn ends_at_pass(&self) -> bool {
        self.pass.is_some()
    }

    /// Takes a result that the lexer does not know as one. False if `next` begins none.
    #[inline]
    fn odd_result(&mut self, next: Spanned, lexer: &mut Lexer, result_tag: Option<&str>) -> bool {
        let word = match next.token {
            Token::Word(word) => word,
            FIRST_MOVE if next.end == next.start + 1 => "1",
            _ => return false,
        };
        // Forfeits end in signs such as +/- or 0-0, which mean something else before the end.
        if Some(word) == result_tag && lexer.peek().is_none() {
            self.marker = Some(Score::read_tag(word));
        } else if word.starts_with(['0', '1', 'O', 'l', '½'])
            && !word.starts_with("O-O")
            && let Some((score, length)) = words::loose_result(&lexer.text()[next.start..])
        {
            self.marker = Some(score);
            lexer.go_to(next.start + length);
        }
        self.marker.is_some()
    }

    #[inline]
    fn word(&mut self, mut word: &'a str, lexer: &mut Lexer<'a>) -> Result<(), Cause> {
        if let Some(end) = words::glued_move_end(word) {
            word = &word[..end];
            lexer.go_to(self.offset + end);
        } else if word.chars().nth(1).is_none()
            && let Some(next) = lexer.peek()
            && matches!(next.token, Token::Word(square) if words::is_spaced_move(word, square))
        {
            let is_piece = self.awaits_move || !glyph::split(word).0.is_empty();
            self.has_spaced_moves |= is_piece;
            if !is_piece {
                self.doubtful_symbol
                    .get_or_insert((self.written.len(), word));
            }
            if is_piece || self.joins_symbols {
                word = &lexer.text()[self.offset..next.end];
                lexer.go_to(next.end);
            }
        }
        let (mv, nags) = glyph::split(word);
        if !mv.is_empty() {
            self.push_move(mv)?;
        }
        self.note.nags.extend(nags);
        Ok(())
    }

    fn variation(&mut self, lexer: &mut Lexer) -> Result<String, Cause> {
        variation::read(lexer, self.has_bracketed_numbers, &mut self.repairs)
    }

    /// Ends the main line. All up to the result becomes a variation that begins with the last move,
    /// or the game's comment if there is no move.
    fn pass(&mut self, pass: Spanned, lexer: &mut Lexer<'a>) -> Result<(), Cause> {
        let (text, plies) = (lexer.text(), self.written.len());
        let precedes_move = matches!(lexer.peek(), Some(Spanned { token: Token::Word(word), .. }) if looks_like_move(word));
        // In "23. -- Rxe1" with Black to move, the dashes only stand for White's move.
        if self.awaits_move
            && !self.is_number_black
            && self.numbers.is_blacks_turn(plies)
            && precedes_move
        {
            return Ok(());
        }
        let mut depth = 0;
        self.awaits_move = false;
        while let Some(next) = lexer.peek() {
            match next.token {
                Token::Result(_) if depth == 0 => break,
                _ if depth == 0 && words::loose_result(&text[next.start..]).is_some() => break,
                Token::Close if self.has_bracketed_numbers && self.awaits_move => {}
                Token::Close if depth == 0 => return Err(misplaced(next.token)),
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                _ => {}
            }
            self.awaits_move = matches!(next.token, Token::Number { .. });
            lexer.go_to(next.end);
        }
        let last_move = (self.written.last())
            .map(|last| format!("{} {}", self.numbers.label(plies - 1), last.word));
        let (number, rest) = (self.numbers.label(plies), &text[pass.start..lexer.offset()]);
        let line = format!("{} {number} {rest}\n)", last_move.unwrap_or_default());
        let line = self.variation(&mut Lexer::new(&line))?;
        let kept_as = if plies == 0 {
            self.remark(&line);
            "the game's comment"
        } else {
            self.note.variations.push(line);
            "a variation"
        };
        let word = *self.pass.insert(&text[pass.start..pass.end]);
        let detail = format_args!(
            "The game is stored up to the pass \"{number} {}\", and the rest is kept as {kept_as}.",
            excerpt(word)
        );
        self.repairs.warn(WarningCode::NullMove, detail);
        Ok(())
    }

    fn push_move(&mut self, word: &'a str) -> Result<(), Cause> {
        if self.marker.is_some() {
            return Err(invalid(format!(
                "The moves go on after the result, with \"{}\".",
                excerpt(word)
            )));
        }
        if self.written.len() == MAX_PLIES {
            return Err(too_large(format!(
                "A game may have {MAX_PLIES} plies, and no more."
            )));
        }
        self.file_note()?;
        let offset = self.offset;
        self.written.push(Written { word, offset });
        self.moves.push(RecordedMove::default());
        self.awaits_move = false;
        Ok(())
    }

    fn braced(&mut self, text: &'a str) {
        if text.contains('{') {
            let shown = excerpt(text.trim());
            let detail =
                format_args!("The comment \"{shown}\" holds a brace, so its end is in doubt.");
            self.repairs.warn(WarningCode::CommentBraces, detail);
            if words::may_swallow_moves(text) {
                self.open_comment
                    .get_or_insert((text, self.offset, self.written.len()));
            }
        }
        self.remark(text);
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
            let (remaining_ms, words) = comment::without_clock(&self.remarks, &mut self.repairs);
            last.remaining_ms = remaining_ms;
            self.note.comment = Some(words).filter(|words| !words.is_empty());
            self.remarks.clear();
        }
        let bytes = self.note.bytes();
        last.note = (bytes > 0).then(|| Box::new(std::mem::take(&mut self.note)));
        within_limit(bytes)
    }
}

/// The moves in a line that someone has pasted, without its numbers, annotations and result.
pub fn typed_moves(text: &str, first_side: Side) -> Result<Vec<&str>, Cause> {
    let mut movetext = Movetext {
        numbers: Numbers::new(first_side),
        ..Movetext::default()
    };
    movetext.read(Lexer::new(text), None)?;
    // A pass stays in, for the rules to refuse.
    let words = movetext.written.iter().map(|written| written.word);
    Ok(words.chain(movetext.pass).collect())
}

fn within_limit(note_bytes: usize) -> Result<(), Cause> {
    if note_bytes > MAX_NOTE_BYTES {
        return Err(note_too_large());
    }
    Ok(())
}
