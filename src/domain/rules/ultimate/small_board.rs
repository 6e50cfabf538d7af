//! The nine small boards: their names, and which squares each one has.

use std::fmt;

use crate::domain::rules::Square;

/// One of the nine small boards, numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallBoard(pub(super) u8);

impl SmallBoard {
    pub fn all() -> impl Iterator<Item = SmallBoard> {
        (0..9).map(SmallBoard)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        ["nw", "n", "ne", "w", "c", "e", "sw", "s", "se"][self.index()]
    }

    pub fn named(name: &str) -> Option<SmallBoard> {
        SmallBoard::all().find(|board| board.name() == name)
    }

    /// The square of one of this board's cells, which count from 0 to 8 in reading order.
    pub fn square(self, cell: u8) -> Square {
        Square::at(
            self.0 % 3 * 3 + cell % 3,
            8 - (self.0 / 3 * 3 + cell / 3 % 3),
        )
    }

    /// The board that a square is in, and its cell there.
    pub fn locate(square: Square) -> (SmallBoard, u8) {
        let (across, down) = (square.column(), 8 - square.row());
        (
            SmallBoard(down / 3 * 3 + across / 3),
            down % 3 * 3 + across % 3,
        )
    }
}

/// As every sentence names it: "e" is also a column, and "right" reads as "correct".
impl fmt::Display for SmallBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = [
            ["north-west", "north", "north-east"],
            ["west", "centre", "east"],
            ["south-west", "south", "south-east"],
        ];
        f.write_str(words.as_flattened()[self.index()])
    }
}
