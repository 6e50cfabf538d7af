//! Every square that each piece could ever stand on, or more. The sets start as the pieces' own
//! squares and grow until nothing changes.

use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Board, Color, File, Piece, Rank, Square};

/// A piece, followed through all that may become of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    pub color: Color,
    pub piece: Piece,
    pub home: Square,
    pub squares: BitBoard,
    /// Where a pawn may stand once it is promoted.
    pub promoted: BitBoard,
    may_be_taken: bool,
}

impl Unit {
    /// Whether it stays where it is for the rest of the game.
    pub fn is_fixed(&self) -> bool {
        !self.may_be_taken && self.anywhere() == self.home.bitboard()
    }

    pub fn anywhere(&self) -> BitBoard {
        self.squares | self.promoted
    }

    /// Whether it is a pawn that no other on its file can ever get past.
    fn bars_its_file(&self) -> bool {
        self.piece == Piece::Pawn
            && !self.may_be_taken
            && self.promoted.is_empty()
            && self.squares.is_subset(self.home.file().bitboard())
    }
}

pub struct Reach {
    pub units: ArrayVec<Unit, 32>,
    /// The squares of the fixed units.
    pub walls: BitBoard,
    /// By colour, the squares that its fixed units attack whatever else happens.
    pub guarded: [BitBoard; 2],
}

impl Reach {
    /// None if castling or en passant is possible, which it does not follow, or if `winner` may promote.
    pub fn of(board: &Board, winner: Color) -> Option<Reach> {
        if super::has_special_move(board) {
            return None;
        }
        let mut reach = Reach {
            units: ArrayVec::new(),
            walls: board.occupied(),
            guarded: [BitBoard::EMPTY; 2],
        };
        for (color, piece) in Color::ALL
            .into_iter()
            .flat_map(|color| Piece::ALL.map(|piece| (color, piece)))
        {
            for home in board.colored_pieces(color, piece) {
                let unit = Unit {
                    color,
                    piece,
                    home,
                    squares: home.bitboard(),
                    promoted: BitBoard::EMPTY,
                    may_be_taken: false,
                };
                reach.units.try_push(unit).ok()?;
            }
        }
        while reach.grow() {
            if reach
                .units
                .iter()
                .any(|unit| unit.color == winner && !unit.promoted.is_empty())
            {
                return None;
            }
        }
        Some(reach)
    }

    /// False once nothing changes.
    fn grow(&mut self) -> bool {
        let mut targets = [BitBoard::EMPTY; 2];
        (self.walls, self.guarded) = (BitBoard::EMPTY, [BitBoard::EMPTY; 2]);
        for unit in &self.units {
            if unit.is_fixed() {
                self.walls |= unit.squares;
                self.guarded[unit.color as usize] |= steps(unit.piece, unit.color, unit.squares);
            }
            if unit.piece != Piece::King {
                targets[unit.color as usize] |= unit.anywhere();
            }
        }
        let (mut attacked, mut has_grown) = ([BitBoard::EMPTY; 2], false);
        for index in 0..self.units.len() {
            let mut unit = self.units[index];
            let (us, them) = (unit.color as usize, !unit.color as usize);
            let allowed = match unit.piece {
                Piece::King => !self.guarded[them],
                _ => BitBoard::FULL,
            };
            if unit.piece == Piece::Pawn {
                self.advance(&mut unit, targets[them]);
                attacked[us] |= promoted_steps(unit.promoted);
            } else {
                let step = |from| steps(unit.piece, unit.color, from) & allowed & !self.walls;
                unit.squares = flood(unit.squares, step);
            }
            attacked[us] |= steps(unit.piece, unit.color, unit.squares) & allowed;
            has_grown |= std::mem::replace(&mut self.units[index], unit) != unit;
        }
        for unit in &mut self.units {
            let is_attacked = !unit.anywhere().is_disjoint(attacked[!unit.color as usize]);
            if unit.piece != Piece::King && !unit.may_be_taken && is_attacked {
                (unit.may_be_taken, has_grown) = (true, true);
            }
        }
        has_grown
    }

    /// `targets` are where an enemy could stand to be taken. That covers en passant, since a pawn
    /// that steps two squares could also have stepped one.
    fn advance(&self, pawn: &mut Unit, targets: BitBoard) {
        let (color, file) = (pawn.color, pawn.home.file().bitboard());
        let mut blocked = self.walls;
        if pawn.squares.is_subset(file) {
            let ahead = flood(forward(color, pawn.home.bitboard()), |from| {
                forward(color, from)
            });
            for other in self
                .units
                .iter()
                .filter(|other| ahead.has(other.home) && other.bars_its_file())
            {
                // As far as that pawn can ever be from this one's home.
                blocked |= if other.color == color {
                    other.squares & !forward(!color, other.squares)
                } else {
                    other.home.bitboard()
                };
            }
        }
        let last_rank = Rank::Eighth.relative_to(color).bitboard();
        let step =
            |from| (forward(color, from) & !blocked) | (steps(Piece::Pawn, color, from) & targets);
        pawn.squares = flood(pawn.squares, step);
        pawn.promoted = flood(pawn.promoted | (pawn.squares & last_rank), |from| {
            promoted_steps(from) & !self.walls
        });
    }
}

pub fn flood(mut squares: BitBoard, step: impl Fn(BitBoard) -> BitBoard) -> BitBoard {
    loop {
        let more = squares | step(squares);
        if more == squares {
            return squares;
        }
        squares = more;
    }
}

fn forward(color: Color, from: BitBoard) -> BitBoard {
    match color {
        Color::White => BitBoard(from.0 << 8),
        Color::Black => BitBoard(from.0 >> 8),
    }
}

fn sideways(from: BitBoard) -> BitBoard {
    BitBoard((from & !File::H.bitboard()).0 << 1 | (from & !File::A.bitboard()).0 >> 1)
}

fn up_and_down(from: BitBoard) -> BitBoard {
    BitBoard(from.0 << 8 | from.0 >> 8)
}

/// The nearest squares that such a piece attacks from any of `from`. A longer move is a series of these.
pub fn steps(piece: Piece, color: Color, from: BitBoard) -> BitBoard {
    let beside = sideways(from);
    match piece {
        Piece::Pawn => forward(color, beside),
        Piece::Bishop => up_and_down(beside),
        Piece::Rook => beside | up_and_down(from),
        Piece::Queen | Piece::King => beside | up_and_down(from | beside),
        Piece::Knight => {
            let (west, east) = (
                File::A.bitboard() | File::B.bitboard(),
                File::G.bitboard() | File::H.bitboard(),
            );
            let two_aside = BitBoard((from & !east).0 << 2 | (from & !west).0 >> 2);
            up_and_down(two_aside) | BitBoard(beside.0 << 16 | beside.0 >> 16)
        }
    }
}

fn promoted_steps(from: BitBoard) -> BitBoard {
    steps(Piece::Queen, Color::White, from) | steps(Piece::Knight, Color::White, from)
}
