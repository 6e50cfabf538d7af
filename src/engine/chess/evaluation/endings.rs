//! Endings that the network misjudges: those that are surely won, and those that a lead cannot win.

use cozy_chess::{BitBoard, Board, Color, File, Piece, Rank, Square, get_king_moves};

use super::terms::geometry::{same_shade, size};
use crate::engine::chess::exchange::value;

pub const FULL_CHANCES: i32 = 64;
const SURE_WIN: i32 = 800;

/// The mover's score when one side can force mate on a lone king. It grows as that king is driven to
/// a corner and approached, which is all the guidance that the search needs.
pub fn against_bare_king(board: &Board) -> Option<i32> {
    let is_bare = |&color: &Color| board.colors(color) == board.king(color).bitboard();
    let strong = !Color::ALL.into_iter().find(is_bare)?;
    let (king, prey) = (board.king(strong), board.king(!strong));
    let bishops = board.pieces(Piece::Bishop);
    let shade = bishops.next_square().map(same_shade);
    let has_major = !(board.pieces(Piece::Rook) | board.pieces(Piece::Queen)).is_empty();
    let corners = if has_major || !bishops.is_subset(shade?) {
        BitBoard::CORNERS
    } else if board.pieces(Piece::Knight).is_empty() {
        return None;
    } else {
        BitBoard::CORNERS & shade?
    };
    let to_corner = corners.iter().map(|corner| walk(prey, corner)).min()?;
    let pawns = board.pieces(Piece::Pawn).iter();
    let score = SURE_WIN
        + 3 * piece_material(board, strong) / 2
        + pawns
            .map(|pawn| 100 + 20 * pawn.rank().relative_to(strong) as i32)
            .sum::<i32>()
        - 30 * to_corner
        - 12 * walk(king, prey);
    Some(if strong == board.side_to_move() {
        score
    } else {
        -score
    })
}

/// How much of `leader`'s lead counts, out of [`FULL_CHANCES`].
pub fn winning_chances(board: &Board, leader: Color) -> i32 {
    let pawns = board.colored_pieces(leader, Piece::Pawn);
    let majors = board.pieces(Piece::Rook) | board.pieces(Piece::Queen);
    if !pawns.is_empty() && !majors.is_disjoint(board.colors(leader)) {
        return FULL_CHANCES;
    }
    let (ours, theirs) = (
        piece_material(board, leader),
        piece_material(board, !leader),
    );
    let minor = value(Piece::Bishop);
    let bishops = board.pieces(Piece::Bishop);
    if pawns.is_empty() {
        let only_knights = ours == minor * size(board.colored_pieces(leader, Piece::Knight));
        match ours {
            _ if ours <= minor || only_knights && ours == 2 * minor => 1,
            _ if ours - theirs <= minor => 10,
            _ => FULL_CHANCES,
        }
    } else if ours <= minor && holds_the_corner(board, leader) {
        2
    } else if (ours, theirs) == (minor, minor)
        && size(bishops & BitBoard::DARK_SQUARES) == 1
        && size(bishops & BitBoard::LIGHT_SQUARES) == 1
    {
        20 + 4 * size(pawns)
    } else {
        FULL_CHANCES
    }
}

/// Whether the pawns are all on one edge, and the enemy king cannot be driven from their goal.
fn holds_the_corner(board: &Board, leader: Color) -> bool {
    let pawns = board.colored_pieces(leader, Piece::Pawn);
    [File::A, File::H].into_iter().any(|file| {
        let goal = Square::new(file, Rank::Eighth.relative_to(leader));
        let evictors = board.pieces(Piece::Knight) | board.pieces(Piece::Bishop) & same_shade(goal);
        pawns.is_subset(file.bitboard())
            && evictors.is_disjoint(board.colors(leader))
            && (get_king_moves(goal) | goal.bitboard()).has(board.king(!leader))
    })
}

fn piece_material(board: &Board, color: Color) -> i32 {
    let pieces = [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen];
    pieces
        .into_iter()
        .map(|piece| value(piece) * size(board.colored_pieces(color, piece)))
        .sum()
}

/// In steps along ranks and files.
fn walk(from: Square, to: Square) -> i32 {
    (from.file() as i32 - to.file() as i32).abs() + (from.rank() as i32 - to.rank() as i32).abs()
}
