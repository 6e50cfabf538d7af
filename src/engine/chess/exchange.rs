//! What a move attacks, and what it wins or loses once the capturing on its square is over.

use cozy_chess::{
    BitBoard, Board, Color, Move, Piece, Square, get_bishop_moves, get_king_moves,
    get_knight_moves, get_pawn_attacks, get_rook_moves,
};

use super::evaluation::terms::geometry::pawn_attacks;

/// The schoolbook values. A king is never taken.
pub fn value(piece: Piece) -> i32 {
    [100, 300, 300, 500, 900, 0][piece as usize]
}

/// The piece on `square`, or a pawn if it is empty. Unlike the board's own, it needs no branch.
#[inline]
pub fn piece_on(board: &Board, square: Square) -> Piece {
    let [_, knights, bishops, rooks, queens, kings] = Piece::ALL.map(|piece| board.pieces(piece));
    let digits = [knights | rooks | kings, bishops | rooks, queens | kings];
    let [ones, twos, fours] = digits.map(|squares| usize::from(squares.has(square)));
    Piece::ALL[(ones + 2 * twos + 4 * fours).min(5)]
}

/// The piece that `mv` takes. Castling, written as the king taking its rook, takes none.
#[inline]
pub fn victim(board: &Board, mv: Move) -> Option<Piece> {
    if board.colors(!board.side_to_move()).has(mv.to) {
        Some(piece_on(board, mv.to))
    } else {
        let en_passant = board.pieces(Piece::Pawn).has(mv.from) && mv.from.file() != mv.to.file();
        en_passant.then_some(Piece::Pawn)
    }
}

/// Whether `mv` neither captures nor promotes.
#[inline]
pub fn is_quiet(board: &Board, mv: Move) -> bool {
    mv.promotion.is_none() && victim(board, mv).is_none()
}

/// Whether `mv` nets `threshold` or more. Pins and promotions are not considered.
pub fn gains_at_least(board: &Board, mv: Move, threshold: i32) -> bool {
    let mut balance = victim(board, mv).map_or(0, value) - threshold;
    if balance < 0 {
        return false;
    }
    balance -= value(piece_on(board, mv.from));
    if balance >= 0 {
        return true;
    }
    let mut occupied = board.occupied() - mv.from.bitboard() - mv.to.bitboard();
    let mut taker = !board.side_to_move();
    loop {
        let attackers = attackers(board, mv.to, occupied);
        let cheapest = Piece::ALL.into_iter().find_map(|piece| {
            let from = (attackers & board.colored_pieces(taker, piece)).next_square()?;
            Some((piece, from))
        });
        let Some((piece, from)) = cheapest else { break };
        if piece == Piece::King && !attackers.is_disjoint(board.colors(!taker)) {
            break;
        }
        occupied ^= from.bitboard();
        taker = !taker;
        balance = -balance - 1 - value(piece);
        if balance >= 0 {
            break;
        }
    }
    taker != board.side_to_move()
}

/// Whether the piece that moves attacks the king from its new square.
pub fn checks_directly(board: &Board, mv: Move) -> bool {
    checking_squares(board, piece_on(board, mv.from)).has(mv.to)
}

pub fn checking_squares(board: &Board, piece: Piece) -> BitBoard {
    let them = !board.side_to_move();
    let (king, occupied) = (board.king(them), board.occupied());
    match piece {
        Piece::Pawn => get_pawn_attacks(king, them),
        Piece::Knight => get_knight_moves(king),
        Piece::Bishop => get_bishop_moves(king, occupied),
        Piece::Rook => get_rook_moves(king, occupied),
        Piece::Queen => get_bishop_moves(king, occupied) | get_rook_moves(king, occupied),
        Piece::King => BitBoard::EMPTY,
    }
}

pub fn attacked_by_pawns(board: &Board, color: Color) -> BitBoard {
    pawn_attacks(board.colored_pieces(color, Piece::Pawn), color)
}

pub fn attacked_by(board: &Board, color: Color) -> BitBoard {
    let (occupied, own) = (board.occupied(), |piece| board.colored_pieces(color, piece));
    let mut attacked = get_king_moves(board.king(color)) | attacked_by_pawns(board, color);
    for from in own(Piece::Knight) {
        attacked |= get_knight_moves(from);
    }
    for from in own(Piece::Bishop) | own(Piece::Queen) {
        attacked |= get_bishop_moves(from, occupied);
    }
    for from in own(Piece::Rook) | own(Piece::Queen) {
        attacked |= get_rook_moves(from, occupied);
    }
    attacked
}

fn attackers(board: &Board, square: Square, occupied: BitBoard) -> BitBoard {
    let queens = board.pieces(Piece::Queen);
    let pawns =
        |color: Color| get_pawn_attacks(square, !color) & board.colored_pieces(color, Piece::Pawn);
    let all = pawns(Color::White)
        | pawns(Color::Black)
        | get_knight_moves(square) & board.pieces(Piece::Knight)
        | get_bishop_moves(square, occupied) & (board.pieces(Piece::Bishop) | queens)
        | get_rook_moves(square, occupied) & (board.pieces(Piece::Rook) | queens)
        | get_king_moves(square) & board.pieces(Piece::King);
    all & occupied
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exchange_is_worth_what_is_left_after_the_recaptures() {
        for (fen, mv, worth) in [
            ("4k3/8/8/3p4/8/8/8/3RK3 w - - 0 1", "d1d5", 100),
            ("4k3/8/4p3/3p4/8/8/8/3RK3 w - - 0 1", "d1d5", -400),
            ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
            ("8/8/4k3/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
            ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "e5d6", 100),
            ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", "e1h1", 0),
        ] {
            let (board, mv) = (fen.parse().unwrap(), mv.parse().unwrap());
            assert!(gains_at_least(&board, mv, worth), "{fen}");
            assert!(!gains_at_least(&board, mv, worth + 1), "{fen}");
        }
    }
}
