//! Finds where one game ends and the next begins, without judging either.

use super::lexer::{FIRST_MOVE, Gap, Lexer, Spanned, Token};
use super::move_shape::looks_like_move;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// So many bytes are no part of any game.
    Skip(usize),
    /// So many bytes are a game, up to its result.
    Game(usize),
    /// So many bytes are a game with no result, since another begins after them.
    NoResult(usize),
    /// So many bytes are a game if nothing follows the text.
    Unfinished(usize),
}

const NAMES_REMEMBERED: usize = 32;

/// What comes first in `text`.
pub fn cut(text: &str) -> Cut {
    match game_start(Lexer::new(text)) {
        Start::At(0) => game_end(Lexer::new(text)),
        Start::At(bytes) | Start::Prose { until: bytes } => Cut::Skip(bytes),
        Start::Nothing => Cut::Skip(text.len()),
    }
}

enum Start {
    At(usize),
    /// A title, or some other line between games.
    Prose {
        until: usize,
    },
    Nothing,
}

/// Comments go with the game that follows them, except for `;` lines above tags: those are titles.
fn game_start(mut lexer: Lexer) -> Start {
    let (mut comments, mut braces) = (None, None);
    while let Some(next) = lexer.peek() {
        match next.token {
            Token::Comment(_) => {
                comments.get_or_insert(next.start);
                braces.get_or_insert(next.start);
            }
            Token::LineComment(_) => {
                comments.get_or_insert(next.start);
            }
            Token::BrokenTag(line) if is_title_in_brackets(line, lexer.clone()) => {
                return Start::Prose { until: next.end };
            }
            Token::Word(word) if word.starts_with('%') => {
                let line = lexer.skip(1).take_while(|rest| rest.gap == Gap::Spaces);
                let until = line.last().unwrap_or(next).end;
                return Start::Prose { until };
            }
            Token::Tag { .. } | Token::BrokenTag(_) => {
                return Start::At(braces.unwrap_or(next.start));
            }
            _ => {
                return match prose_end(lexer) {
                    Some(until) => Start::Prose { until },
                    None => Start::At(comments.unwrap_or(next.start)),
                };
            }
        }
        lexer.next();
    }
    Start::Nothing
}

fn is_title_in_brackets(line: &str, mut lexer: Lexer) -> bool {
    line.trim_end().ends_with(']')
        && !line.contains('"')
        && lexer.nth(1).is_some_and(|next| next.gap == Gap::BlankLine)
}

/// The end of the line that comes next, unless it is movetext. `1. Bundesliga` and `Sicilian with
/// 2. c3` are prose; a line that opens with moves, or has moves and then a result, is not.
fn prose_end(lexer: Lexer) -> Option<usize> {
    let (mut end, mut numbered, mut words, mut moves) = (0, false, 0, 0);
    // Such as P-K4: a game in a notation that is not read is still a game, to be refused.
    let mut has_odd_move = false;
    for (place, next) in lexer.enumerate() {
        let on_a_later_line = place > 0 && next.gap > Gap::Spaces;
        // A first move number, or a first move, may stand alone on its line.
        if on_a_later_line && (words > moves || (!numbered && moves == 0) || place > 1) {
            break;
        }
        match next.token {
            Token::Tag { .. } => break,
            Token::UnclosedComment => return None,
            Token::Result(_) => return (moves == 0).then_some(next.end),
            Token::Number { .. } if place == 0 => numbered = true,
            Token::Number { digits: "2", .. } if numbered && has_odd_move && words == 2 => {
                return None;
            }
            Token::Word(word) => {
                has_odd_move |= word.contains(|c: char| c.is_ascii_digit());
                words += 1;
                moves += usize::from(looks_like_move(word));
                if (numbered && moves > 0 && words <= 2) || (moves == 2 && words == 2) {
                    return None;
                }
            }
            _ => {}
        }
        end = next.end;
    }
    (moves == 0 || words > moves).then_some(end)
}

fn game_end(mut lexer: Lexer) -> Cut {
    let mut end = match tags_end(&mut lexer) {
        Ok(end) => end,
        Err(cut) => return cut,
    };
    let has_tags =
        Lexer::new(&lexer.text()[..end]).any(|next| matches!(next.token, Token::Tag { .. }));
    let (mut depth, mut words, mut has_result) = (0_usize, 0, false);
    let (mut follows_result, mut follows_move_zero) = (false, false);
    loop {
        if has_result && depth == 0 && !goes_on_after_result(&lexer) {
            return Cut::Game(closing_remarks_end(lexer).unwrap_or(end));
        }
        if words >= 2
            && !has_result
            && let Some(plain_end) = lexer.skip_plain_moves()
        {
            (end, follows_result) = (plain_end, false);
        }
        let before = lexer.clone();
        let Some(next) = lexer.next() else {
            return Cut::Unfinished(end);
        };
        let opens_a_game =
            || next.gap > Gap::Spaces && matches!(game_start(before.clone()), Start::At(_));
        has_result &= depth > 0 || !matches!(next.token, Token::Word(_) | Token::Number { .. });
        match next.token {
            Token::Word(word) if words < 2 && depth == 0 => {
                words += usize::from(looks_like_move(word));
            }
            Token::Tag { .. } => return Cut::NoResult(end),
            Token::BrokenTag(_) if opens_a_game() => return Cut::NoResult(end),
            // The game before has no result, or has it inside a variation that was never closed.
            FIRST_MOVE if depth == 0 || follows_result => {
                let may_end = match (next.gap, std::mem::take(&mut follows_move_zero)) {
                    (Gap::BlankLine, _) if words == 1 && depth == 0 => {
                        !has_tags && !is_blacks_reply(lexer.clone())
                    }
                    (Gap::BlankLine, _) => words >= 1,
                    (_, counts_on) => words >= 2 && !counts_on,
                };
                if may_end && opens_a_game() {
                    return Cut::NoResult(end);
                }
            }
            Token::Number { digits: "0", .. } => follows_move_zero = true,
            Token::Result(_) => has_result |= depth == 0,
            Token::Open => depth += 1,
            Token::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        follows_result = matches!(next.token, Token::Result(_));
        end = next.end;
    }
}

/// Whether the next move is one that only Black can begin with. Some number it `1.`, as White's.
fn is_blacks_reply(lexer: Lexer) -> bool {
    // It may follow dots and a comment. A longer look would make the work quadratic.
    let mv = lexer.take(4).find_map(|next| match next.token {
        Token::Word(word) if looks_like_move(word) => Some(word),
        _ => None,
    });
    mv.is_some_and(|mv| mv.contains(['5', '6']))
}

/// Passes over the tags. A name that comes again shows that they were a game with nothing else.
fn tags_end(lexer: &mut Lexer) -> Result<usize, Cut> {
    let mut names = arrayvec::ArrayVec::<&str, NAMES_REMEMBERED>::new();
    let mut end = 0;
    loop {
        let before = lexer.clone();
        let next = lexer.next().ok_or(Cut::Unfinished(end))?;
        match next.token {
            Token::Tag { name, .. } => {
                let repeats = match next.gap {
                    Gap::BlankLine => names.contains(&name),
                    _ => names.len() > 1 && names[0] == name && repeats_more(&names, lexer.clone()),
                };
                if repeats {
                    return Err(Cut::NoResult(end));
                }
                let _ = names.try_push(name);
            }
            Token::BrokenTag(_) if lexer.peek().is_some_and(opens_with_event) => {
                return Err(Cut::NoResult(next.end));
            }
            Token::BrokenTag(_) | Token::Comment(_) | Token::LineComment(_) => {}
            _ => {
                *lexer = before;
                match stray_text_end(lexer) {
                    Some(stray_end) => end = stray_end,
                    None => return Ok(end),
                }
                continue;
            }
        }
        end = next.end;
    }
}

/// One tag that comes again is a slip; a second shows that another game's tags have begun.
fn repeats_more(names: &[&str], lexer: Lexer) -> bool {
    let tags = lexer
        .take(NAMES_REMEMBERED)
        .map_while(|next| match next.token {
            Token::Tag { name, .. } => Some(name),
            _ => None,
        });
    tags.into_iter().any(|name| names[1..].contains(&name))
}

/// Passes over text between two tags. Were the game cut there, its second part could be stored
/// without its `Variant` or its players.
fn stray_text_end(lexer: &mut Lexer) -> Option<usize> {
    let mut ahead = lexer.clone();
    loop {
        let next = ahead.next().filter(|next| next.gap < Gap::BlankLine)?;
        match next.token {
            Token::Result(_) | Token::UnclosedComment => return None,
            Token::Word(word) if looks_like_move(word) => return None,
            _ => {}
        }
        let after = ahead.peek().filter(|after| after.gap < Gap::BlankLine)?;
        if matches!(after.token, Token::Tag { .. } | Token::BrokenTag(_)) {
            *lexer = ahead;
            return Some(next.end);
        }
    }
}

fn opens_with_event(next: Spanned) -> bool {
    next.gap == Gap::BlankLine && matches!(next.token, Token::Tag { name: "Event", .. })
}

/// Remarks right after the result are still this game's. So are more moves, which spoil it.
fn goes_on_after_result(lexer: &Lexer) -> bool {
    let Some(next) = lexer.peek().filter(|next| next.gap < Gap::BlankLine) else {
        return false;
    };
    match next.token {
        Token::Comment(_) | Token::LineComment(_) | Token::UnclosedComment => true,
        Token::Nag(_) | Token::Open | Token::Close => next.gap == Gap::Spaces,
        Token::Number { .. } => next.token != FIRST_MOVE && prose_end(lexer.clone()).is_none(),
        Token::Word(word) => next.gap == Gap::Spaces && looks_like_move(word),
        Token::Tag { .. } | Token::BrokenTag(_) | Token::Result(_) | Token::StrayBrace => false,
    }
}

/// Comments with no game after them go with the game before them.
fn closing_remarks_end(lexer: Lexer) -> Option<usize> {
    let mut end = None;
    for next in lexer {
        match next.token {
            Token::Comment(_) => end = Some(next.end),
            _ => return None,
        }
    }
    end
}
