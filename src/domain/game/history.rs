use thiserror::Error;

use super::{Damaged, Game, Moment, Note, Played, Ply};
use crate::domain::excerpt;
use crate::domain::rules::{MoveError, MoveText, Position};

/// Where a series of moves has led.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub position: Position,
    pub last_move: Option<Ply>,
}

/// The move in a list that could not be played.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("Ply {ply}: {error}")]
pub struct RefusedPly {
    pub ply: u32,
    pub error: MoveError,
    /// Where it was tried; none once the game is over.
    pub position: Option<Box<Position>>,
}

impl Line {
    pub fn new(start: Position) -> Line {
        Line {
            position: start,
            last_move: None,
        }
    }

    /// Plays `moves` as typed, stopping where a game would. Also gives their stored spellings.
    pub fn played(start: Position, moves: &[String]) -> Result<(Line, Vec<MoveText>), RefusedPly> {
        Line::judged(start, moves.iter().map(String::as_str), true)
    }

    /// Like [`Line::played`], but goes on past an automatic draw, as real records do.
    pub fn recorded<'a>(
        start: Position,
        moves: impl Iterator<Item = &'a str>,
    ) -> Result<(Line, Vec<MoveText>), RefusedPly> {
        Line::judged(start, moves, false)
    }

    fn judged<'a>(
        mut position: Position,
        moves: impl Iterator<Item = &'a str>,
        draws_end_play: bool,
    ) -> Result<(Line, Vec<MoveText>), RefusedPly> {
        let mut texts = Vec::with_capacity(moves.size_hint().0);
        let (mut moves, mut before_last) = (moves.zip(1..).peekable(), None);
        while let Some((typed, ply)) = moves.next() {
            if draws_end_play && position.status().outcome().is_some() {
                return Err(RefusedPly {
                    ply,
                    error: MoveError::GameOver,
                    position: None,
                });
            }
            if moves.peek().is_none() {
                before_last = Some((position.clone(), ply));
            }
            let text = position.advance(typed).map_err(|error| RefusedPly {
                ply,
                error: if position.legal_moves().is_empty() {
                    MoveError::GameOver
                } else {
                    error
                },
                position: Some(Box::new(position.clone())),
            })?;
            texts.push(text);
        }
        // Notation is dear, and only the last move's is needed.
        let last_move = before_last.and_then(|(before, number)| {
            let text = *texts.last()?;
            Some(Ply {
                number,
                side: before.side_to_move(),
                text,
                notation: before.replay(&text)?.0,
            })
        });
        Ok((
            Line {
                position,
                last_move,
            },
            texts,
        ))
    }

    pub fn ply(&self) -> u32 {
        self.last_move.map_or(0, |last| last.number)
    }

    /// Extends the line with a stored move.
    pub(super) fn replay(&mut self, stored: &str) -> Result<Ply, Damaged> {
        let number = self.ply() + 1;
        let damaged = || misfit(stored, number);
        let text = MoveText::from(stored).map_err(|_| damaged())?;
        let (notation, after) = self.position.replay(stored).ok_or_else(damaged)?;
        let ply = Ply {
            number,
            side: self.position.side_to_move(),
            text,
            notation,
        };
        *self = Line {
            position: after,
            last_move: Some(ply),
        };
        Ok(ply)
    }

    /// The line after all of these stored moves.
    pub(super) fn extended<'a>(
        &self,
        stored: impl Iterator<Item = &'a MoveText>,
    ) -> Result<Line, Damaged> {
        let mut line = self.clone();
        let mut moves = stored.zip(self.ply() + 1..).peekable();
        while let Some((text, number)) = moves.next() {
            if moves.peek().is_some() {
                line.position = line
                    .position
                    .after(text)
                    .ok_or_else(|| misfit(text, number))?;
            } else {
                let last = line.replay(text).map_err(|_| misfit(text, number))?;
                line.last_move = Some(Ply { number, ..last });
            }
        }
        Ok(line)
    }
}

fn misfit(stored: &str, ply: u32) -> Damaged {
    Damaged(format!(
        "the move \"{}\" does not fit at ply {ply}",
        excerpt(stored)
    ))
}

/// A move of a game with all that is known about it.
#[derive(Clone, Debug)]
pub struct PlayedMove<'a> {
    pub ply: Ply,
    /// The position after the move.
    pub position: Position,
    pub played_at: Option<Moment>,
    /// On the mover's clock after the move.
    pub remaining_ms: Option<i64>,
    pub note: Option<&'a Note>,
}

impl Game {
    /// Every move from the start, without those that were taken back.
    pub fn history(&self) -> impl Iterator<Item = PlayedMove<'_>> {
        let opening = self
            .setup
            .opening
            .iter()
            .map(|mv| (mv.text, mv.played_at, mv.remaining_ms, mv.note.as_deref()));
        let played = self.played_in_order().map(|played| {
            (
                played.ply.text,
                Some(played.at),
                played.remaining_ms.map(|clocks| clocks[played.ply.side]),
                self.setup.later_notes.get(&played.ply.number),
            )
        });
        let mut line = Line::new(self.header().start.clone());
        // Each of these moves was replayed when the game was put together, so none fails here.
        opening
            .chain(played)
            .map_while(move |(text, played_at, remaining_ms, note)| {
                let ply = line.replay(&text).ok()?;
                Some(PlayedMove {
                    ply,
                    position: line.position.clone(),
                    played_at,
                    remaining_ms,
                    note,
                })
            })
    }

    /// The game at its start, and then after each move.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        let after = self.history().map(|played| Line {
            position: played.position,
            last_move: Some(played.ply),
        });
        [Line::new(self.header().start.clone())]
            .into_iter()
            .chain(after)
    }

    /// The game after `ply` moves, if it has that many.
    pub fn line_at(&self, ply: u32) -> Option<Line> {
        if ply >= self.state.line.ply() {
            return (ply == self.state.line.ply()).then(|| self.state.line.clone());
        }
        let start = Line::new(self.header().start.clone());
        start.extended(self.moves().take(ply as usize)).ok()
    }

    /// In their stored spelling.
    pub fn moves(&self) -> impl Iterator<Item = &MoveText> {
        let opening = self.setup.opening.iter().map(|mv| &mv.text);
        opening.chain(self.played_in_order().map(|played| &played.ply.text))
    }

    fn played_in_order(&self) -> impl Iterator<Item = &Played> {
        Vec::from_iter(&self.played).into_iter().rev()
    }
}
