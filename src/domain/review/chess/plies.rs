//! Describes each ply of a line by the piece that moves and the piece that is taken.

use cozy_chess::{Board, Piece, Square};

use super::exchange::{exchange, value};
use crate::domain::review::line::{Line, Step};
use crate::domain::rules::chess::attacks::placed;
use crate::domain::rules::chess::{Chess, ChessMove, Placed};

pub struct Ply<'a> {
    pub before: &'a Board,
    pub after: &'a Board,
    /// The piece that moves, where it started. For castling, this is the king.
    pub mover: Placed,
    /// The same piece where it lands, or what it was promoted to.
    pub landed: Placed,
    pub taken: Option<Placed>,
}

impl Ply<'_> {
    pub fn of(step: &Step<Chess>) -> Option<Ply<'_>> {
        let (before, after) = (step.before.board(), step.after.board());
        let us = before.side_to_move();
        let (from, to) = match step.mv {
            ChessMove::Step(mv) => (mv.from, mv.to),
            ChessMove::Castle(_) => (before.king(us), after.king(us)),
        };
        let gone = before.colors(!us) - after.colors(!us);
        Some(Ply {
            before,
            after,
            mover: placed(before, from)?,
            landed: placed(after, to)?,
            taken: gone.next_square().and_then(|square| placed(before, square)),
        })
    }

    pub fn promotion(&self) -> Option<Piece> {
        (self.landed.piece != self.mover.piece).then_some(self.landed.piece)
    }

    /// What the move adds to its side's material.
    pub fn gain(&self) -> i32 {
        self.taken.map_or(0, |taken| value(taken.piece)) + value(self.landed.piece)
            - value(self.mover.piece)
    }

    /// The same once the capturing on its square is over.
    pub fn net(&self) -> i32 {
        self.gain() - exchange(self.after, self.landed.square)
    }

    pub fn is_check(&self) -> bool {
        !self.after.checkers().is_empty()
    }

    pub fn takes_on(&self, square: Square) -> bool {
        self.taken.is_some_and(|taken| taken.square == square)
    }
}

pub fn plies_of(line: &Line<Chess>) -> Vec<Ply<'_>> {
    line.steps.iter().map_while(Ply::of).collect()
}

/// The move before the line, if what it took is to be set against what `plies` take. A mistake
/// always counts. The move before a best line counts if the line takes back on its square.
pub fn prior_of<'a>(line: &'a Line<Chess>, plies: &[Ply]) -> Option<Ply<'a>> {
    let prior = Ply::of(line.prior.as_ref()?)?;
    let square = prior.landed.square;
    let is_retaken = capture_of(plies, 0, square).is_some_and(|at| plies[at].takes_on(square));
    (line.mistake().is_some() || is_retaken).then_some(prior)
}

/// `length`, or more if the plies after it are captures.
pub fn past_captures(plies: &[Ply], length: usize) -> usize {
    length
        + (plies.iter().skip(length))
            .take_while(|ply| ply.taken.is_some())
            .count()
}

/// The number of the ply, from `from` on, that takes the piece which then stands on `square`.
/// The piece is followed as it moves.
pub fn capture_of(plies: &[Ply], from: usize, mut square: Square) -> Option<usize> {
    for (index, ply) in plies.iter().enumerate().skip(from) {
        if ply.takes_on(square) {
            return Some(index);
        } else if ply.mover.square == square {
            square = ply.landed.square;
        } else if placed(ply.before, square) != placed(ply.after, square) {
            // A rook that has castled.
            return None;
        }
    }
    None
}
