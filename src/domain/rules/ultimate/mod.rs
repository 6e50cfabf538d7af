//! Ultimate tic-tac-toe: nine plain grids and one turn. The cell played picks the opponent's board.

mod small_board;

use std::cmp::Ordering;

use strum::{VariantArray, VariantNames};

use super::{
    Choices, Detail, DetailValue, Facts, MoveError, MoveText, OptionSpec, Outcome, PerSide,
    PositionError, Reason, Refusal, Rules, Side, Square, StartError, Status, Values, grid, key_of,
    short_text,
};
use crate::domain::excerpt;
pub use small_board::SmallBoard;

pub const SIZE: u8 = 9;
/// Sets of cells, and of boards, have a bit for each in reading order.
const FULL: u16 = 0o777;
const LINES: [[u8; 3]; 8] = [
    [0, 1, 2],
    [3, 4, 5],
    [6, 7, 8],
    [0, 3, 6],
    [1, 4, 7],
    [2, 5, 8],
    [0, 4, 8],
    [2, 4, 6],
];
const SHAPE: &str = "nine rows joined by /, the side to move, and the board to play in or -";

const TIEBREAK: OptionSpec = OptionSpec {
    name: "tiebreak",
    values: Values::OneOf(<Tiebreak as VariantNames>::VARIANTS),
    description: "The result if all nine boards close and nobody has three in a line: a draw, or a win for the side that won more boards.",
    help: "the result if nobody gets three boards in a line [default: draw]",
};

refusals! {
    BOARD_CLOSED "board_closed" "Board closed"
        "In Ultimate, a small board that is won or full takes no more marks.",
    WRONG_BOARD "wrong_board" "Wrong board"
        "In Ultimate, the cell last played picks the small board of the next move.",
}

/// What decides a game in which all nine boards close without a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Tiebreak {
    Draw,
    MostBoards,
}

impl Tiebreak {
    fn chosen(options: &Choices) -> Result<Tiebreak, StartError> {
        Ok(<Tiebreak as VariantArray>::VARIANTS[options.one_of(&TIEBREAK)?])
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ultimate {
    cells: PerSide<[u16; 9]>,
    won: PerSide<u16>,
    closed: u16,
    forced: Option<SmallBoard>,
    turn: Side,
    tiebreak: Tiebreak,
}

fn line_in(set: u16) -> Option<[u8; 3]> {
    LINES
        .into_iter()
        .find(|&[a, b, c]| set >> a & set >> b & set >> c & 1 == 1)
}

impl Ultimate {
    fn empty(tiebreak: Tiebreak, first: Side) -> Ultimate {
        Ultimate {
            cells: PerSide::default(),
            won: PerSide::default(),
            closed: 0,
            forced: None,
            turn: first,
            tiebreak,
        }
    }

    fn from_text(text: &str, tiebreak: Tiebreak) -> Result<Ultimate, PositionError> {
        let [rows, turn, forced] = grid::fields(text, SHAPE)?;
        let mut position = Ultimate::empty(tiebreak, grid::read_turn(turn)?);
        for (square, side) in grid::read_marks(rows, SIZE)? {
            position.place(square, side);
        }
        position.forced = SmallBoard::all().find(|board| board.name().eq_ignore_ascii_case(forced));
        if position.forced.is_none() && forced != "-" {
            let forced = excerpt(forced);
            return Err(PositionError(format!(
                "The board to play in is nw, n, ne, w, c, e, sw, s, se or -, not \"{forced}\"."
            )));
        }
        Ok(position)
    }

    /// Refuses a position that contradicts itself.
    fn checked(mut self) -> Result<Ultimate, PositionError> {
        let won_twice = self.won[Side::One] & self.won[Side::Two];
        if let Some(board) = SmallBoard::all().find(|board| won_twice >> board.0 & 1 == 1) {
            return Err(PositionError(format!(
                "Both x and o have a line in the {board} board."
            )));
        }
        if self.won.0.iter().all(|&boards| line_in(boards).is_some()) {
            return Err(PositionError(
                "Both x and o have a winning line of boards.".into(),
            ));
        }
        if let Some(board) = self.forced.filter(|&board| self.is_closed(board)) {
            return Err(PositionError(format!(
                "The {board} board must be played, but it is closed."
            )));
        }
        self.send_to(self.forced);
        Ok(self)
    }

    pub fn tiebreak(&self) -> Tiebreak {
        self.tiebreak
    }

    /// The board that the next move must be in, unless the choice is free.
    pub fn forced_board(&self) -> Option<SmallBoard> {
        self.forced
    }

    /// The cells that `side` holds in `board`, a bit for each in reading order.
    pub fn cells(&self, side: Side, board: SmallBoard) -> u16 {
        self.cells[side][board.index()]
    }

    /// The small boards in reading order: `x`, `o`, `d` for drawn or `.` for open.
    pub fn boards(&self) -> [char; 9] {
        let letter = |board| match self.owner(board) {
            Some(side) => grid::mark(side),
            None if self.is_closed(board) => 'd',
            None => '.',
        };
        std::array::from_fn(|index| letter(SmallBoard(index as u8)))
    }

    pub fn winning_boards(&self) -> Option<[SmallBoard; 3]> {
        self.winning_line().map(|(_, line)| line.map(SmallBoard))
    }

    fn mark_at(&self, square: Square) -> Option<Side> {
        let (board, cell) = SmallBoard::locate(square);
        Side::BOTH
            .into_iter()
            .find(|&side| self.cells(side, board) >> cell & 1 == 1)
    }

    pub fn is_closed(&self, board: SmallBoard) -> bool {
        self.closed >> board.0 & 1 == 1
    }

    pub fn owner(&self, board: SmallBoard) -> Option<Side> {
        Side::BOTH
            .into_iter()
            .find(|&side| self.won[side] >> board.0 & 1 == 1)
    }

    fn taken(&self, board: SmallBoard) -> u16 {
        self.cells(Side::One, board) | self.cells(Side::Two, board)
    }

    fn winning_line(&self) -> Option<(Side, [u8; 3])> {
        self.won
            .iter()
            .find_map(|(side, &boards)| Some((side, line_in(boards)?)))
    }

    fn place(&mut self, square: Square, side: Side) {
        let (board, cell) = SmallBoard::locate(square);
        self.cells[side][board.index()] |= 1 << cell;
        let won = line_in(self.cells(side, board)).is_some();
        self.won[side] |= u16::from(won) << board.0;
        self.closed |= u16::from(won || self.taken(board) == FULL) << board.0;
    }

    fn send_to(&mut self, board: Option<SmallBoard>) {
        self.forced =
            board.filter(|&board| !self.is_closed(board) && self.winning_line().is_none());
    }

    fn after(&self, square: Square) -> Ultimate {
        let mut next = Ultimate {
            turn: self.turn.opponent(),
            ..self.clone()
        };
        next.place(square, self.turn);
        next.send_to(Some(SmallBoard(SmallBoard::locate(square).1)));
        next
    }
}

impl Rules for Ultimate {
    type Move = Square;

    const FACTS: Facts = Facts {
        name: "ultimate",
        title: "Ultimate tic-tac-toe",
        sides: grid::SIDES,
        options: &[TIEBREAK, grid::FIRST],
        refusals: &[grid::REFUSALS, REFUSALS],
        longest_move: "i9".len(),
        move_format: grid::MOVE_FORMAT,
        position_format: "The nine rows from the top joined by `/`, then the side to move, then the small board to play in, or `-` for a free choice.",
        board_turns: false,
        block_size: Some(3),
        has_centipawns: false,
    };

    fn start(options: &Choices, text: Option<&str>, seed: u32) -> Result<Self, StartError> {
        let tiebreak = Tiebreak::chosen(options)?;
        let first = options.first_side(&grid::FIRST, seed)?;
        Ok(match text {
            Some(text) => Ultimate::from_text(text, tiebreak)?.checked()?,
            None => Ultimate::empty(tiebreak, first),
        })
    }

    fn restore(options: &Choices, text: &str) -> Option<Self> {
        Ultimate::from_text(text, Tiebreak::chosen(options).ok()?).ok()
    }

    fn options(&self) -> Choices {
        Choices::default()
            .with(TIEBREAK.name, <&str>::from(self.tiebreak))
            .with(grid::FIRST.name, grid::SIDES[self.turn as usize])
    }

    fn side_to_move(&self) -> Side {
        self.turn
    }

    fn status(&self) -> Status {
        if let Some((side, _)) = self.winning_line() {
            return Status::Over(Outcome::Win(side, Reason::Line));
        }
        if self.closed != FULL {
            return Status::ToMove(self.turn);
        }
        let lead = self.won[Side::One]
            .count_ones()
            .cmp(&self.won[Side::Two].count_ones());
        Status::Over(match (self.tiebreak, lead) {
            (Tiebreak::MostBoards, Ordering::Greater) => {
                Outcome::Win(Side::One, Reason::MostBoards)
            }
            (Tiebreak::MostBoards, Ordering::Less) => Outcome::Win(Side::Two, Reason::MostBoards),
            _ => Outcome::Draw(Reason::BoardFull),
        })
    }

    fn legal_moves(&self) -> Vec<Square> {
        if self.winning_line().is_some() {
            return Vec::new();
        }
        let playable = |&board: &SmallBoard| {
            !self.is_closed(board) && self.forced.is_none_or(|only| only == board)
        };
        let free_cells = |board| {
            let taken = self.taken(board);
            (0..9)
                .filter(move |cell| taken >> cell & 1 == 0)
                .map(move |cell| board.square(cell))
        };
        SmallBoard::all()
            .filter(playable)
            .flat_map(free_cells)
            .collect()
    }

    fn read_move(&self, text: &str) -> Result<Square, MoveError> {
        Square::read(text, SIZE)
    }

    fn play(&self, square: Square) -> Result<Ultimate, MoveError> {
        if self.winning_line().is_some() {
            return Err(MoveError::GameOver);
        }
        let (board, _) = SmallBoard::locate(square.on_board(SIZE)?);
        if self.is_closed(board) {
            let state = self.owner(board).map_or("full", |_| "won");
            let why = format!("{square} is in the {board} board, which is closed: it is {state}.");
            return Err(MoveError::Illegal(&BOARD_CLOSED, why));
        }
        if let Some(forced) = self.forced.filter(|&forced| forced != board) {
            let (from, to) = (forced.square(6), forced.square(2));
            let why = format!(
                "{square} is in the {board} board, but this move must be in the {forced} board, {from} to {to}."
            );
            return Err(MoveError::Illegal(&WRONG_BOARD, why));
        }
        match self.mark_at(square) {
            Some(side) => Err(grid::taken(square, side)),
            None => Ok(self.after(square)),
        }
    }

    fn replay(&self, square: Square) -> Option<Ultimate> {
        self.mark_at(square.on_board(SIZE).ok()?)
            .is_none()
            .then(|| self.after(square))
    }

    fn move_text(&self, square: Square) -> MoveText {
        short_text(square)
    }

    fn position_text(&self) -> String {
        let forced = self.forced.map_or("-", SmallBoard::name);
        grid::text(SIZE, |square| self.mark_at(square), self.turn) + " " + forced
    }

    fn board_rows(&self) -> Vec<String> {
        grid::rows(SIZE, |square| self.mark_at(square))
    }

    fn key(&self) -> u64 {
        let board = |at: usize| {
            u64::from(self.cells[Side::One][at]) << 16 | u64::from(self.cells[Side::Two][at])
        };
        let forced = self.forced.map_or(9, |board| board.0.into());
        key_of((0..9).map(board).chain([forced, self.turn as u64]))
    }

    fn move_number(&self, square: Square) -> u16 {
        square.number()
    }

    fn variant(&self) -> u8 {
        self.tiebreak as u8
    }

    fn details(&self, _: Option<Reason>) -> Vec<Detail> {
        vec![
            Detail(
                "active_board",
                "The small board that the next move must be in, from `nw` to `se`. It is null for a free choice.",
                DetailValue::Text(self.forced.map(SmallBoard::name)),
            ),
            Detail(
                "boards",
                "The small boards as three rows from the top. Each is `x` or `o` if won, `d` if drawn, or `.` if open.",
                DetailValue::List(Some(
                    self.boards().chunks(3).map(String::from_iter).collect(),
                )),
            ),
            Detail(
                "winning_boards",
                "The three small boards that won the game.",
                DetailValue::list(self.winning_boards().map(|line| line.map(SmallBoard::name))),
            ),
        ]
    }
}

#[cfg(test)]
mod tests;
