//! What the two grid games share: squares, marks, who begins and the text of a position.

use std::fmt;

use super::options::RANDOM;
use super::{MoveError, OptionSpec, PositionError, Refusal, Side, Values};
use crate::domain::excerpt;

pub(super) const SIDES: [&str; 2] = ["x", "o"];
pub(super) const MOVE_FORMAT: &str = "A square, such as `b2`.";
pub(super) const FIRST: OptionSpec = OptionSpec {
    name: super::FIRST,
    values: Values::OneOf(&[SIDES[0], SIDES[1], RANDOM]),
    description: "The side that moves first.",
    help: "the side that moves first [default: x]",
};

refusals! {
    OFF_BOARD "off_board" "Off the board"
        "The square is outside the board. The letter is the column from the left, the number the row from the bottom.",
    CELL_TAKEN "cell_taken" "Cell taken"
        "The square already holds a mark.",
}

/// A square of a grid. Both coordinates count from 0 at the bottom left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    column: u8,
    row: u8,
}

impl Square {
    /// The square at these coordinates, if a board of `size` has one.
    pub fn new(column: i32, row: i32, size: u8) -> Option<Square> {
        let on_board = |n: i32| u8::try_from(n).ok().filter(|&n| n < size);
        Some(Square {
            column: on_board(column)?,
            row: on_board(row)?,
        })
    }

    pub(super) fn at(column: u8, row: u8) -> Square {
        Square { column, row }
    }

    pub fn column(self) -> u8 {
        self.column
    }

    pub fn row(self) -> u8 {
        self.row
    }

    pub(super) fn number(self) -> u16 {
        u16::from_be_bytes([self.column, self.row])
    }

    /// Every square of a board: a1, a2, and so on.
    pub fn all(size: u8) -> impl Iterator<Item = Square> {
        (0..size).flat_map(move |column| (0..size).map(move |row| Square { column, row }))
    }

    /// Reads a square such as `b2`, in any letter case and with any spaces around it.
    pub fn read(text: &str, size: u8) -> Result<Square, MoveError> {
        let text = text.trim();
        let (letter, digits) = match text.as_bytes() {
            [letter, digits @ ..] if letter.is_ascii_alphabetic() && is_number(digits) => {
                (letter, &text[1..])
            }
            _ => {
                let advice = "Give a square: a column letter and a row number, such as b2.";
                return Err(MoveError::Unreadable {
                    text: excerpt(text),
                    advice,
                });
            }
        };
        let column = i32::from(letter.to_ascii_lowercase() - b'a');
        let square = digits
            .parse::<i32>()
            .ok()
            .and_then(|number| Square::new(column, number - 1, size));
        square.ok_or_else(|| off_board(excerpt(&text.to_ascii_lowercase()), size))
    }

    /// Refuses a square that was made for a larger board.
    pub(super) fn on_board(self, size: u8) -> Result<Square, MoveError> {
        let fits = self.column < size && self.row < size;
        fits.then_some(self)
            .ok_or_else(|| off_board(self.to_string(), size))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(b'a' + self.column), self.row + 1)
    }
}

fn is_number(digits: &[u8]) -> bool {
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

fn off_board(square: String, size: u8) -> MoveError {
    let corner = Square::at(size - 1, size - 1);
    let why = format!("{square} is off the board, which runs from a1 to {corner}.");
    MoveError::Illegal(&OFF_BOARD, why)
}

pub(super) fn taken(square: Square, by: Side) -> MoveError {
    let why = format!("{square} is already taken by {}.", mark(by));
    MoveError::Illegal(&CELL_TAKEN, why)
}

pub(super) fn mark(side: Side) -> char {
    match side {
        Side::One => 'x',
        Side::Two => 'o',
    }
}

pub(super) fn rows(size: u8, mark_at: impl Fn(Square) -> Option<Side>) -> Vec<String> {
    (0..size)
        .rev()
        .map(|row| cells(size, row, &mark_at).collect())
        .collect()
}

/// The rows joined by slashes, and then the side to move.
pub(super) fn text(size: u8, mark_at: impl Fn(Square) -> Option<Side>, turn: Side) -> String {
    let mut text = String::with_capacity(usize::from(size + 1).pow(2));
    for row in (0..size).rev() {
        text.extend(cells(size, row, &mark_at));
        text.push(if row == 0 { ' ' } else { '/' });
    }
    text.push(mark(turn));
    text
}

fn cells(
    size: u8,
    row: u8,
    mark_at: impl Fn(Square) -> Option<Side>,
) -> impl Iterator<Item = char> {
    (0..size).map(move |column| mark_at(Square { column, row }).map_or('.', mark))
}

/// Splits a position's text into its fields, which `shape` describes to the user.
pub(super) fn fields<'a, const N: usize>(
    text: &'a str,
    shape: &str,
) -> Result<[&'a str; N], PositionError> {
    let found: Vec<&str> = text.split_whitespace().collect();
    let count = found.len();
    found
        .try_into()
        .map_err(|_| PositionError(format!("A position has {N} parts, not {count}: {shape}.")))
}

/// Reads `size` rows of `size` cells, giving each mark's square.
pub(super) fn read_marks(rows: &str, size: u8) -> Result<Vec<(Square, Side)>, PositionError> {
    let count = rows.split('/').count();
    if count != usize::from(size) {
        return Err(PositionError(format!(
            "The position has {count} rows, but needs {size}."
        )));
    }
    let mut marks = Vec::new();
    for (cells, row) in rows.split('/').zip((0..size).rev()) {
        let (number, width) = (row + 1, cells.chars().count());
        if width != usize::from(size) {
            return Err(PositionError(format!(
                "Row {number} has {width} cells, but needs {size}."
            )));
        }
        for (cell, column) in cells.chars().zip(0..size) {
            match cell.to_ascii_lowercase() {
                'x' => marks.push((Square { column, row }, Side::One)),
                'o' => marks.push((Square { column, row }, Side::Two)),
                '.' => {}
                _ => {
                    return Err(PositionError(format!(
                        "Row {number} has {cell:?}; a cell is x, o or a dot."
                    )));
                }
            }
        }
    }
    Ok(marks)
}

pub(super) fn read_turn(text: &str) -> Result<Side, PositionError> {
    match text {
        "x" | "X" => Ok(Side::One),
        "o" | "O" => Ok(Side::Two),
        _ => Err(PositionError(format!(
            "The side to move is x or o, not \"{}\".",
            excerpt(text)
        ))),
    }
}
