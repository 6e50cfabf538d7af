//! Reads the rows and details of a position's JSON as squares.

use crate::domain::rules::Kind;
use crate::domain::rules::ultimate::SmallBoard;
use crate::wire::ViewSummary;

const MAX_SIZE: usize = 26;

/// Counted from the top left, with white at the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    pub column: usize,
    pub row: usize,
}

/// One of Ultimate's small boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block(usize);

impl Block {
    pub fn all() -> impl Iterator<Item = Block> {
        (0..9).map(Block)
    }

    pub fn of(square: Square) -> Block {
        Block(square.row / 3 % 3 * 3 + square.column / 3 % 3)
    }

    fn named(name: &str) -> Option<Block> {
        SmallBoard::named(name).map(|board| Block(board.index()))
    }

    pub fn centre(self) -> Square {
        Square {
            column: self.0 % 3 * 3 + 1,
            row: self.0 / 3 * 3 + 1,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub kind: Kind,
    pub size: usize,
    view: &'a ViewSummary,
}

impl<'a> Board<'a> {
    pub fn new(kind: Kind, view: &'a ViewSummary) -> Board<'a> {
        let size = view.board.len().clamp(1, MAX_SIZE);
        Board { kind, size, view }
    }

    /// The square that is drawn at this place.
    pub fn seen_at(&self, column: usize, row: usize, from_black: bool) -> Square {
        let turned = |index| {
            if from_black && self.kind.facts().board_turns {
                self.size - 1 - index
            } else {
                index
            }
        };
        Square {
            column: turned(column),
            row: turned(row),
        }
    }

    pub fn letter(&self, square: Square) -> char {
        char::from(b'a' + square.column as u8)
    }

    pub fn number(&self, square: Square) -> usize {
        self.size - square.row
    }

    pub fn name(&self, square: Square) -> String {
        format!("{}{}", self.letter(square), self.number(square))
    }

    /// `.` if it is empty.
    pub fn at(&self, square: Square) -> char {
        cell(
            self.view.board.get(square.row).map(String::as_str),
            square.column,
        )
    }

    pub fn was_just_played(&self, square: Square) -> bool {
        let Some(last) = &self.view.last_move else {
            return false;
        };
        match self.kind {
            Kind::Chess => last.text.contains(&self.name(square)),
            Kind::TicTacToe | Kind::Ultimate => last.text.as_str() == self.name(square),
        }
    }

    pub fn is_check(&self) -> bool {
        self.view.details.get("check") == true
    }

    pub fn holds_checked_king(&self, square: Square) -> bool {
        let black_moves = self.view.position.split(' ').nth(1) == Some("b");
        self.is_check() && self.at(square) == if black_moves { 'k' } else { 'K' }
    }

    pub fn is_in_winning_line(&self, square: Square) -> bool {
        self.list("winning_line")
            .any(|name| name == self.name(square))
            || self
                .list("winning_boards")
                .any(|name| Block::named(name) == Some(Block::of(square)))
    }

    pub fn forced_block(&self) -> Option<Block> {
        Block::named(self.view.details.get("active_board").as_str()?)
    }

    /// `x`, `o`, `d` if it is drawn, or `.` while it is open.
    pub fn owner(&self, block: Block) -> char {
        cell(self.list("boards").nth(block.0 / 3), block.0 % 3)
    }

    fn list(&self, detail: &str) -> impl Iterator<Item = &str> {
        let items = self.view.details.get(detail).as_array();
        items.into_iter().flatten().filter_map(|item| item.as_str())
    }

    pub fn is_playable(&self, block: Block) -> bool {
        let is_allowed = self.forced_block().is_none_or(|forced| forced == block);
        is_allowed && self.owner(block) == '.' && self.view.outcome.is_none()
    }
}

fn cell(row: Option<&str>, column: usize) -> char {
    let found = row.and_then(|row| row.as_bytes().get(column));
    (found.filter(|byte| byte.is_ascii_alphabetic())).map_or('.', |&byte| byte.into())
}
