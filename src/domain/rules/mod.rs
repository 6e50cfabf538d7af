//! The rules of each kind of game, behind one trait.

#[macro_use]
mod error;
#[macro_use]
mod kind;

pub mod chess;
mod facts;
mod grid;
mod options;
mod outcome;
mod position;
mod side;
pub mod tic_tac_toe;
pub mod ultimate;

#[cfg(test)]
mod laws;

pub use error::{MoveError, PositionError, Refusal, StartError};
pub use facts::{Detail, DetailValue, Facts};
pub use grid::Square;
pub use kind::{Kind, Position};
pub use options::{Choices, FIRST, OptionSpec, Values};
pub use outcome::{Outcome, Prospect, Reason, Status};
pub use position::Visit;
pub use side::{PerSide, Side};

/// A move as text, without spaces. It is kept inline because an import holds millions.
pub type MoveText = arrayvec::ArrayString<{ kind::LONGEST_MOVE }>;

/// A position in one kind of game. Values are immutable: a move returns a new one.
pub trait Rules: Clone {
    type Move: Copy + PartialEq + std::fmt::Debug;

    const FACTS: Facts;

    /// The position in `text`, or the usual start. `seed` settles whatever is left to chance.
    fn start(options: &Choices, text: Option<&str>, seed: u32) -> Result<Self, StartError>;

    /// Reads a position that was accepted earlier, without judging it again.
    fn restore(options: &Choices, text: &str) -> Option<Self>;

    /// Every option of a game that starts here, with defaults and chance resolved.
    fn options(&self) -> Choices;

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

    /// The same names in every position. The draw is given because it may rest on earlier ones.
    fn details(&self, claimable_draw: Option<Reason>) -> Vec<Detail>;

    /// The same for positions that a search takes for one, whatever the move counters and options.
    /// It is stored, so it never changes.
    fn key(&self) -> u64;

    /// Tells a legal move from the others here. It is stored, so it never changes.
    fn move_number(&self, mv: Self::Move) -> u16;

    /// Tells apart games that look alike on the board but are won differently. It is stored too.
    fn variant(&self) -> u8 {
        0
    }

    /// A draw that the side to move may claim.
    fn claimable_draw(&self) -> Option<Reason> {
        None
    }

    /// For rules that give no win to a side that could not have won on the board.
    fn prospect(&self, _side: Side, _nodes: u32) -> Prospect {
        Prospect::Open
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

/// Hashes the parts of a position, by SplitMix64's finaliser.
fn key_of(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0, |key: u64, part| {
        let bits = (key ^ part).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    })
}

/// Panics if the kind understates its longest move: a move that was cut would be stored as another.
fn short_text(value: impl std::fmt::Display) -> MoveText {
    MoveText::try_from(format_args!("{value}")).expect("a move is within its kind's longest_move")
}
