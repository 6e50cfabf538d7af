//! Choosing a move by pointing at squares.

use crate::domain::rules::Kind;
use crate::terminal::play::board::{Block, Board, Square};
use crate::terminal::play::table::Table;

#[derive(Clone, Copy)]
pub struct Cursor {
    pub at: Square,
    /// Chess: the piece in hand.
    pub lifted: Option<Square>,
    /// Ultimate: it points at a whole small board.
    pub picks_block: bool,
}

pub enum Choice {
    Unfinished,
    Move(String),
    Promotion(String),
    Refused(&'static str),
}

fn board(table: &Table) -> Board<'_> {
    Board::new(table.kind, table.view())
}

impl Cursor {
    pub fn new(table: &Table) -> Cursor {
        let size = board(table).size;
        let row = match table.kind {
            Kind::Chess if table.sees_from_black() => size / 8,
            Kind::Chess => size.saturating_sub(2),
            _ => size / 2,
        };
        let mut cursor = Cursor {
            at: Square {
                column: size / 2,
                row,
            },
            lifted: None,
            picks_block: false,
        };
        cursor.follow(table);
        cursor
    }

    /// Adjusts to a new position.
    pub fn follow(&mut self, table: &Table) {
        self.let_go(table);
        let board = board(table);
        if table.kind == Kind::Ultimate {
            let nearest_first = std::iter::once(Block::of(self.at)).chain(Block::all());
            let mut playable = nearest_first.filter(|&block| board.is_playable(block));
            self.at = playable.next().map_or(self.at, Block::centre);
        }
    }

    /// Undoes the first half of a choice.
    pub fn let_go(&mut self, table: &Table) {
        self.lifted = None;
        self.picks_block = table.kind == Kind::Ultimate && board(table).forced_block().is_none();
    }

    pub fn shift(&mut self, table: &Table, (right, down): (isize, isize), from_black: bool) {
        let board = board(table);
        let stride = match table.kind {
            Kind::Chess if from_black => -1,
            Kind::Ultimate if self.picks_block => 3,
            _ => 1,
        };
        let moved = |index: usize, by: isize| {
            (index.checked_add_signed(by * stride)).filter(|&index| index < board.size)
        };
        let (Some(column), Some(row)) = (moved(self.at.column, right), moved(self.at.row, down))
        else {
            return;
        };
        let to = Square { column, row };
        let is_held = table.kind == Kind::Ultimate && !self.picks_block;
        if !is_held || Block::of(to) == Block::of(self.at) {
            self.at = to;
        }
    }

    pub fn select(&mut self, table: &Table) -> Choice {
        let board = board(table);
        match table.kind {
            _ if !table.is_our_turn() => Choice::Refused("It is not your turn."),
            Kind::Chess => self.select_in_chess(table),
            Kind::Ultimate if self.picks_block && !board.is_playable(Block::of(self.at)) => {
                Choice::Refused("That board is closed.")
            }
            Kind::Ultimate if self.picks_block => {
                self.picks_block = false;
                Choice::Unfinished
            }
            _ => Choice::Move(board.name(self.at)),
        }
    }

    /// Whether the piece in hand can go there.
    pub fn can_reach(&self, table: &Table, square: Square) -> bool {
        let text = self.move_to(table, square);
        text.is_some_and(|text| (table.game.legal_moves.iter()).any(|mv| mv.starts_with(&text)))
    }

    fn move_to(&self, table: &Table, square: Square) -> Option<String> {
        Some(board(table).name(self.lifted?) + &board(table).name(square))
    }

    fn select_in_chess(&mut self, table: &Table) -> Choice {
        let piece = board(table).at(self.at);
        let white_moves = table.view().turn.as_deref() == Some("white");
        let is_own = piece != '.' && piece.is_ascii_uppercase() == white_moves;
        match self.move_to(table, self.at) {
            // First, because a Chess960 king castles onto its own rook.
            Some(text) if self.can_reach(table, self.at) => {
                if table.game.legal_moves.iter().any(|mv| **mv == *text) {
                    Choice::Move(text)
                } else {
                    Choice::Promotion(text)
                }
            }
            _ if is_own => {
                self.lifted = (self.lifted != Some(self.at)).then_some(self.at);
                Choice::Unfinished
            }
            // The server says why not.
            Some(text) => Choice::Move(text),
            None => Choice::Refused("Select one of your pieces first."),
        }
    }
}
