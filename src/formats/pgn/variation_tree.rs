//! A stored variation, replayed. What cannot be replayed is kept as a comment.

use super::lexer::{Lexer, Spanned, Token};
use super::move_shape::is_pass;
use super::{comment, glyph, words};
use crate::domain::excerpt;
use crate::domain::rules::{MoveText, Position, Side};

/// How deep variations may be nested.
pub const MAX_DEPTH: usize = 100;
const NULL_MOVE: &str = "--";

#[derive(Debug, Default)]
pub struct Branch {
    /// Before the first move.
    pub comment: String,
    pub moves: Vec<Step>,
    /// Why some of the text, here or in a variation of this one, could not be replayed.
    pub fault: Option<String>,
}

#[derive(Debug)]
pub struct Step {
    pub side: Side,
    /// In its stored spelling.
    pub text: MoveText,
    pub notation: MoveText,
    pub nags: Vec<u8>,
    pub comment: String,
    /// Each has a move.
    pub variations: Vec<Branch>,
}

impl Branch {
    /// Reads any text as play from `start`.
    pub fn read(start: &Position, stored: &str) -> Branch {
        let mut lexer = Lexer::new(stored);
        let mut branch = Branch::read_nested(start, &mut lexer, 1);
        branch.remark(&stored[lexer.offset()..]);
        branch
    }

    /// Reads up to the closing bracket, and takes it.
    fn read_nested(start: &Position, lexer: &mut Lexer, depth: usize) -> Branch {
        let mut branch = Branch::default();
        let (mut before, mut position) = (start.clone(), start.clone());
        // Glyphs before the first move become that move's.
        let mut nags = Vec::new();
        // A move's number goes with it into the comment, if it comes to that.
        let mut number_at = None;
        while let Some(next) = lexer.next() {
            let from = number_at.take().unwrap_or(next.start);
            match (next.token, branch.moves.last_mut()) {
                (Token::Close, _) => break,
                (Token::Number { .. }, _) => number_at = Some(from),
                (Token::Comment(text) | Token::LineComment(text), _) => branch.remark(text),
                (Token::Result(score), _) => branch.remark(score.marker()),
                (Token::Nag(digits), _) => nags.extend(digits.parse::<u8>()),
                (Token::Open, Some(last)) if depth < MAX_DEPTH => {
                    let mut inner = Branch::read_nested(&before, lexer, depth + 1);
                    branch.fault = branch.fault.or(inner.fault.take());
                    match inner {
                        inner if inner.moves.is_empty() => {
                            comment::append(&mut last.comment, &inner.comment)
                        }
                        inner => last.variations.push(inner),
                    }
                }
                (Token::Word(word), last) => {
                    let follows_move = last.is_some() && from == next.start;
                    let (mv, glyphs) = glyph::split(whole_word(word, next, follows_move, lexer));
                    if !mv.is_empty() {
                        let (text, notation, after) = match play(&position, mv) {
                            Ok(played) => played,
                            Err(why) => {
                                branch
                                    .fault
                                    .get_or_insert(format!("{}: {why}", excerpt(mv)));
                                branch.give_up(from, next, lexer);
                                break;
                            }
                        };
                        branch.moves.push(Step {
                            side: position.side_to_move(),
                            text,
                            notation,
                            nags: Vec::new(),
                            comment: String::new(),
                            variations: Vec::new(),
                        });
                        before = std::mem::replace(&mut position, after);
                    }
                    nags.extend(glyphs);
                }
                _ => {
                    let stray = excerpt(&lexer.text()[next.start..next.end]);
                    branch
                        .fault
                        .get_or_insert(format!("\"{stray}\" is out of place."));
                    branch.give_up(from, next, lexer);
                    break;
                }
            }
            if let Some(last) = branch.moves.last_mut() {
                last.nags.append(&mut nags);
            }
        }
        branch
    }

    fn remark(&mut self, text: &str) {
        let last = self.moves.last_mut().map(|last| &mut last.comment);
        comment::append(last.unwrap_or(&mut self.comment), text);
    }

    /// Keeps the text from `from` to the closing bracket as a comment.
    fn give_up(&mut self, from: usize, failed: Spanned, lexer: &mut Lexer) {
        let mut depth = usize::from(failed.token == Token::Open);
        let closing = lexer.find(|next| {
            let closes = next.token == Token::Close && depth == 0;
            depth += usize::from(next.token == Token::Open);
            depth -= usize::from(next.token == Token::Close && !closes);
            closes
        });
        self.remark(&lexer.text()[from..closing.map_or(lexer.offset(), |closing| closing.start)]);
    }
}

/// The word as it was meant: without a number that is glued on, or with the square of its piece.
fn whole_word<'a>(
    word: &'a str,
    at: Spanned,
    may_be_symbol: bool,
    lexer: &mut Lexer<'a>,
) -> &'a str {
    let end = match (words::glued_move_end(word), lexer.peek()) {
        (Some(length), _) => at.start + length,
        (
            _,
            Some(Spanned {
                token: Token::Word(next),
                end,
                ..
            }),
        ) if words::is_spaced_move(word, next)
            && !(may_be_symbol && glyph::split(word).0.is_empty()) =>
        {
            end
        }
        _ => at.end,
    };
    lexer.go_to(end);
    &lexer.text()[at.start..end]
}

/// Gives the move's stored spelling, its notation and the position after it.
fn play(position: &Position, written: &str) -> Result<(MoveText, MoveText, Position), String> {
    if let (true, Ok(pass)) = (is_pass(written), NULL_MOVE.parse()) {
        let after = passed(position).ok_or("A move cannot be passed here.")?;
        return Ok((pass, pass, after));
    }
    let (text, _) = position.play(written).map_err(|why| why.to_string())?;
    let (notation, after) = position.replay(&text).ok_or("It cannot be played.")?;
    Ok((text, notation, after))
}

fn passed(position: &Position) -> Option<Position> {
    match position {
        Position::Chess(chess) => chess.passed().map(Position::Chess),
        _ => None,
    }
}

impl Step {
    /// `before` is where it was read.
    pub fn after(&self, before: &Position) -> Option<Position> {
        match self.text.as_str() {
            NULL_MOVE => passed(before),
            text => before.after(text),
        }
    }
}
