//! Tic-tac-toe on any square board: the first line of `win_length` wins, or a longer one unless
//! `exact_length` is on.

use std::ops::RangeInclusive;

use super::options::refuse;
use super::{
    Choices, Detail, DetailValue, Facts, MoveError, MoveText, OptionSpec, Outcome, PerSide,
    PositionError, Reason, Rules, Side, Square, StartError, Status, Values, grid, key_of,
    short_text,
};

pub const SIZES: RangeInclusive<u8> = 3..=19;
const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (1, -1)];
const SHAPE: &str = "rows joined by /, then the side to move, as in \"x.o/.x./... o\"";

const SIZE: OptionSpec = OptionSpec {
    name: "size",
    values: length(Some(*SIZES.start())),
    description: "The number of rows and of columns.",
    help: "the number of rows and of columns, from 3 to 19 [default: 3]",
};
const WIN_LENGTH: OptionSpec = OptionSpec {
    name: "win_length",
    values: length(None),
    description: "How many marks in a row win. It cannot exceed `size`, which is also its default.",
    help: "how many marks in a row win [default: the size]",
};
const EXACT_LENGTH: OptionSpec = OptionSpec {
    name: "exact_length",
    values: Values::Switch { is_random: false },
    description: "A line longer than `win_length` does not win, as is usual in gomoku.",
    help: "a line longer than --win-length does not win",
};

const fn length(default: Option<u8>) -> Values {
    Values::Integer {
        least: *SIZES.start(),
        most: *SIZES.end(),
        default,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TicTacToe {
    /// A bit per column in each row.
    marks: PerSide<[u32; *SIZES.end() as usize]>,
    size: u8,
    win_length: u8,
    exact_length: bool,
    turn: Side,
    winner: Option<Side>,
}

impl TicTacToe {
    fn empty(size: u8, win_length: u8, first: Side) -> TicTacToe {
        TicTacToe {
            marks: PerSide::default(),
            size,
            win_length,
            exact_length: false,
            turn: first,
            winner: None,
        }
    }

    /// The size of the board that `text` draws.
    fn size_of(text: &str) -> Result<u8, PositionError> {
        let [rows, _] = grid::fields(text, SHAPE)?;
        let count = rows.split('/').count();
        let size = u8::try_from(count).ok().filter(|size| SIZES.contains(size));
        size.ok_or_else(|| {
            PositionError(format!(
                "A board has {} to {} rows, not {count}.",
                SIZES.start(),
                SIZES.end()
            ))
        })
    }

    fn from_text(
        text: &str,
        win_length: u8,
        exact_length: bool,
    ) -> Result<TicTacToe, PositionError> {
        let [rows, turn] = grid::fields(text, SHAPE)?;
        let mut position = TicTacToe::empty(
            TicTacToe::size_of(text)?,
            win_length,
            grid::read_turn(turn)?,
        );
        position.exact_length = exact_length;
        let marks = grid::read_marks(rows, position.size)?;
        for &(square, side) in &marks {
            position.place(square, side);
        }
        let in_line = marks
            .iter()
            .find(|&&(square, side)| position.winning_direction(side, square).is_some());
        position.winner = in_line.map(|&(_, side)| side);
        Ok(position)
    }

    /// Refuses a position that contradicts itself.
    fn checked(self) -> Result<TicTacToe, PositionError> {
        if Side::BOTH.iter().all(|&side| self.line_of(side).is_some()) {
            return Err(PositionError("Both x and o have a winning line.".into()));
        }
        Ok(self)
    }

    pub fn size(&self) -> u8 {
        self.size
    }

    pub fn win_length(&self) -> u8 {
        self.win_length
    }

    pub fn is_length_exact(&self) -> bool {
        self.exact_length
    }

    pub fn mark_at(&self, square: Square) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.holds(side, square))
    }

    pub fn winning_line(&self) -> Option<Vec<Square>> {
        self.line_of(self.winner?)
    }

    /// The empty squares on which a mark of `side` would win, whoever is to move.
    pub fn winning_squares(&self, side: Side) -> Vec<Square> {
        let wins = |&square: &Square| {
            self.mark_at(square).is_none() && self.winning_direction(side, square).is_some()
        };
        Square::all(self.size).filter(wins).collect()
    }

    fn holds(&self, side: Side, square: Square) -> bool {
        self.marks[side][usize::from(square.row())] >> square.column() & 1 == 1
    }

    fn place(&mut self, square: Square, side: Side) {
        self.marks[side][usize::from(square.row())] |= 1 << square.column();
    }

    /// The direction of a winning line through `square`, which counts as a mark of `side`.
    fn winning_direction(&self, side: Side, square: Square) -> Option<(i32, i32)> {
        let wanted = usize::from(self.win_length);
        DIRECTIONS.into_iter().find(|&(dx, dy)| {
            let marks = |direction| self.ray(side, square, direction).count();
            let length = marks((dx, dy)) + marks((-dx, -dy)) - 1;
            length == wanted || (length > wanted && !self.exact_length)
        })
    }

    /// The unbroken run of `side`'s marks that begins at `from`.
    fn ray(&self, side: Side, from: Square, (dx, dy): (i32, i32)) -> impl Iterator<Item = Square> {
        let step = move |at: &Square| {
            Square::new(
                i32::from(at.column()) + dx,
                i32::from(at.row()) + dy,
                self.size,
            )
        };
        std::iter::successors(Some(from), step)
            .take_while(move |&square| square == from || self.holds(side, square))
    }

    /// Squares are tried in the order that the directions run, so a line is found from its start.
    fn line_of(&self, side: Side) -> Option<Vec<Square>> {
        let mut marks = Square::all(self.size).filter(|&square| self.holds(side, square));
        marks.find_map(|from| {
            Some(
                self.ray(side, from, self.winning_direction(side, from)?)
                    .collect(),
            )
        })
    }

    /// The number of marks on the board.
    pub fn marks_made(&self) -> u32 {
        let rows = self.marks.0.iter().flatten();
        rows.map(|row| row.count_ones()).sum()
    }

    fn is_full(&self) -> bool {
        self.marks_made() == u32::from(self.size).pow(2)
    }

    fn after(&self, square: Square) -> TicTacToe {
        let mut next = TicTacToe {
            turn: self.turn.opponent(),
            ..self.clone()
        };
        next.place(square, self.turn);
        let winner = next.winning_direction(self.turn, square).map(|_| self.turn);
        next.winner = self.winner.or(winner);
        next
    }
}

impl Rules for TicTacToe {
    type Move = Square;

    const FACTS: Facts = Facts {
        name: "tic_tac_toe",
        title: "Tic-tac-toe",
        sides: grid::SIDES,
        options: &[SIZE, WIN_LENGTH, grid::FIRST, EXACT_LENGTH],
        refusals: &[grid::REFUSALS],
        longest_move: "s19".len(),
        move_format: grid::MOVE_FORMAT,
        position_format: "The rows from the top joined by `/`, then the side to move, as in `x.o/.x./... o`.",
        board_turns: false,
        block_size: None,
        has_centipawns: false,
    };

    fn start(options: &Choices, text: Option<&str>, seed: u32) -> Result<Self, StartError> {
        let asked = options.integer(&SIZE, *SIZES.end())?;
        let first = options.first_side(&grid::FIRST, seed)?;
        let drawn = text.map(TicTacToe::size_of).transpose()?;
        if let (Some(asked), Some(drawn)) = (asked, drawn)
            && asked != drawn
        {
            return refuse(format!(
                "The option size is {asked}, but the position is {drawn} by {drawn}."
            ));
        }
        let size = asked.or(drawn).unwrap_or(*SIZES.start());
        let win_length = options.integer(&WIN_LENGTH, size)?.unwrap_or(size);
        let exact_length = options.is_on(&EXACT_LENGTH);
        Ok(match text {
            Some(text) => TicTacToe::from_text(text, win_length, exact_length)?.checked()?,
            None => TicTacToe {
                exact_length,
                ..TicTacToe::empty(size, win_length, first)
            },
        })
    }

    fn restore(options: &Choices, text: &str) -> Option<Self> {
        let win_length = options.integer(&WIN_LENGTH, *SIZES.end()).ok()??;
        TicTacToe::from_text(text, win_length, options.is_on(&EXACT_LENGTH)).ok()
    }

    fn options(&self) -> Choices {
        Choices::default()
            .with(SIZE.name, self.size)
            .with(WIN_LENGTH.name, self.win_length)
            .with(grid::FIRST.name, grid::SIDES[self.turn as usize])
            .with(EXACT_LENGTH.name, self.exact_length)
    }

    fn side_to_move(&self) -> Side {
        self.turn
    }

    fn status(&self) -> Status {
        match self.winner {
            Some(side) => Status::Over(Outcome::Win(side, Reason::Line)),
            None if self.is_full() => Status::Over(Outcome::Draw(Reason::BoardFull)),
            None => Status::ToMove(self.turn),
        }
    }

    fn legal_moves(&self) -> Vec<Square> {
        if self.winner.is_some() {
            return Vec::new();
        }
        Square::all(self.size)
            .filter(|&square| self.mark_at(square).is_none())
            .collect()
    }

    fn read_move(&self, text: &str) -> Result<Square, MoveError> {
        Square::read(text, self.size)
    }

    fn play(&self, square: Square) -> Result<TicTacToe, MoveError> {
        if self.winner.is_some() {
            return Err(MoveError::GameOver);
        }
        match self.mark_at(square.on_board(self.size)?) {
            Some(side) => Err(grid::taken(square, side)),
            None => Ok(self.after(square)),
        }
    }

    fn replay(&self, square: Square) -> Option<TicTacToe> {
        self.mark_at(square.on_board(self.size).ok()?)
            .is_none()
            .then(|| self.after(square))
    }

    fn move_text(&self, square: Square) -> MoveText {
        short_text(square)
    }

    fn position_text(&self) -> String {
        grid::text(self.size, |square| self.mark_at(square), self.turn)
    }

    fn board_rows(&self) -> Vec<String> {
        grid::rows(self.size, |square| self.mark_at(square))
    }

    fn key(&self) -> u64 {
        let row = |row: usize| {
            u64::from(self.marks[Side::One][row]) << 32 | u64::from(self.marks[Side::Two][row])
        };
        key_of(
            (0..usize::from(self.size))
                .map(row)
                .chain([self.turn as u64]),
        )
    }

    fn move_number(&self, square: Square) -> u16 {
        square.number()
    }

    fn variant(&self) -> u8 {
        self.win_length * 2 + u8::from(self.exact_length)
    }

    fn details(&self, _: Option<Reason>) -> Vec<Detail> {
        let line = DetailValue::list(self.winning_line());
        vec![Detail(
            "winning_line",
            "The squares of one line that won the game, or null.",
            line,
        )]
    }
}

#[cfg(test)]
mod tests;
