//! A stored variation, replayed. What cannot be replayed is kept as a comment.

use super::lexer::{Lexer, Spanned, Token};
use super::variation::MAX_DEPTH;
use super::{comment, glyph, words};
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{MoveText, Rules, Side};

const NULL_MOVE: &str = "--";

#[derive(Debug, Default)]
pub struct Branch {
    /// Before the first move.
    pub comment: String,
    pub moves: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub number: u32,
    pub side: Side,
    pub notation: MoveText,
    pub nags: Vec<u8>,
    pub comment: String,
    /// Each has a move.
    pub variations: Vec<Branch>,
}

impl Branch {
    /// Reads any text as play from `start`.
    pub fn read(start: &Chess, stored: &str) -> Branch {
        let mut lexer = Lexer::new(stored);
        let mut branch = Branch::read_nested(start, &mut lexer, 1);
        branch.remark(&stored[lexer.offset()..]);
        branch
    }

    /// Reads up to the closing bracket, and takes it.
    fn read_nested(start: &Chess, lexer: &mut Lexer, depth: usize) -> Branch {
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
                    match Branch::read_nested(&before, lexer, depth + 1) {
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
                        let Some((notation, after)) = play(&position, mv) else {
                            branch.give_up(from, next, lexer);
                            break;
                        };
                        branch.moves.push(Step {
                            number: position.fullmove_number(),
                            side: position.side_to_move(),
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

fn play(position: &Chess, written: &str) -> Option<(MoveText, Chess)> {
    if matches!(written, NULL_MOVE | "Z0" | "0000") {
        return Some((NULL_MOVE.parse().ok()?, position.passed()?));
    }
    let mv = position.read_move(written).ok()?;
    let after = position.play(mv).ok()?;
    Some((position.notation(mv), after))
}
