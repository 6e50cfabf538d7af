//! The rules of each kind of game, behind one trait.

pub mod chess;
mod error;
mod grid;
mod kind;
mod options;
mod outcome;
mod position;
mod side;
pub mod tic_tac_toe;
pub mod ultimate;

#[cfg(test)]
mod laws;

pub use error::{IllegalMark, MoveError, PositionError, StartError};
pub use grid::Square;
pub use kind::Kind;
pub use options::{Choices, Options};
pub use outcome::{Outcome, Reason, Status};
pub use position::{Details, Position};
pub use side::{PerSide, Side};

/// A move as text. The longest is a chess move such as `Qa1xb2#`.
pub type MoveText = arrayvec::ArrayString<8>;

/// A position in one kind of game. Values are immutable: a move returns a new one.
pub trait Rules: Clone {
    type Move: Copy + PartialEq + std::fmt::Debug;

    /// The side that moves next, or would if the game were not over.
    fn side_to_move(&self) -> Side;

    /// Whether play goes on, with every automatic ending applied.
    fn status(&self) -> Status;

    /// Every move that [`Rules::play`] accepts.
    fn legal_moves(&self) -> Vec<Self::Move>;

    /// Works out which move `text` means. That move may still be illegal.
    fn read_move(&self, text: &str) -> Result<Self::Move, MoveError>;

    /// Judges legality alone, so that a record can go on past an automatic draw.
    fn play(&self, mv: Self::Move) -> Result<Self, MoveError>;

    /// [`Rules::play`] in place. A refused move changes nothing.
    fn advance(&mut self, mv: Self::Move) -> Result<(), MoveError> {
        *self = self.play(mv)?;
        Ok(())
    }

    /// Repeats a move that was accepted earlier, checking only that the board can hold the
    /// result. A later fix to the rules therefore cannot lock out a stored game.
    fn replay(&self, mv: Self::Move) -> Option<Self>;

    /// The one spelling in which a move is stored and sent.
    fn move_text(&self, mv: Self::Move) -> MoveText;

    /// A legal move as a score sheet shows it.
    fn notation(&self, mv: Self::Move) -> MoveText {
        self.move_text(mv)
    }

    fn position_text(&self) -> String;

    /// One string per row from the top, one character per square, `.` when empty.
    fn board_rows(&self) -> Vec<String>;

    fn details(&self) -> Details;

    /// A draw that the side to move may claim.
    fn claimable_draw(&self) -> Option<Reason> {
        None
    }

    /// Whether `side` is given the win when its opponent runs out of time.
    fn wins_on_time(&self, _side: Side) -> bool {
        true
    }
}

/// Counts the lines of play that are `depth` moves long.
#[cfg(feature = "internals")]
pub fn perft<R: Rules>(position: &R, depth: u32) -> Result<u64, MoveError> {
    if depth == 0 {
        return Ok(1);
    }
    let moves = position.legal_moves().into_iter();
    moves.map(|mv| perft(&position.play(mv)?, depth - 1)).sum()
}

fn short_text(value: impl std::fmt::Display) -> MoveText {
    use std::fmt::Write;
    let mut text = MoveText::new();
    // Every move of every kind fits; the laws check that each one reads back.
    let _ = write!(text, "{value}");
    text
}
