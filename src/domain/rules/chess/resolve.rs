//! Finds the piece that a written move means. Nothing is guessed.

use cozy_chess::{BitBoard, Board, File, Move, Piece, Square, get_pawn_attacks};

use super::attacks::{aims_at, attackers, placed};
use super::checks;
use super::written::{Mover, WrittenMove, WrittenStep};
use super::{ChessMove, IllegalMove, Wing};

pub fn resolve(
    board: &Board,
    chess960: bool,
    written: WrittenMove,
) -> Result<ChessMove, IllegalMove> {
    match written {
        WrittenMove::Castle(wing) => Ok(ChessMove::Castle(wing)),
        WrittenMove::Step(step) => match (step.from_file, step.from_rank) {
            (Some(file), Some(rank)) => from_square(board, chess960, Square::new(file, rank), step),
            _ => among_candidates(board, step),
        },
    }
}

fn from_square(
    board: &Board,
    chess960: bool,
    from: Square,
    step: WrittenStep,
) -> Result<ChessMove, IllegalMove> {
    if let (Mover::Named(named), Some(found)) = (step.mover, placed(board, from))
        && found.color == board.side_to_move()
        && found.piece != named
    {
        return Err(IllegalMove::AnotherPiece { found, named });
    }
    Ok(match castling_wing(board, chess960, from, step.to) {
        Some(wing) if step.promotion.is_none() => ChessMove::Castle(wing),
        _ => moved(from, step),
    })
}

fn moved(from: Square, step: WrittenStep) -> ChessMove {
    ChessMove::Step(Move {
        from,
        to: step.to,
        promotion: step.promotion,
    })
}

/// Two squares mean castling when the king takes its own rook or, in standard chess, goes two files.
fn castling_wing(board: &Board, chess960: bool, from: Square, to: Square) -> Option<Wing> {
    let us = board.side_to_move();
    let back_rank = cozy_chess::Rank::First.relative_to(us);
    if from != board.king(us) || from.rank() != back_rank || to.rank() != back_rank {
        return None;
    }
    let wing = Wing::towards(from.file(), to.file());
    let onto_own_rook = board.colored_pieces(us, Piece::Rook).has(to);
    let castles = if chess960 {
        // With two rooks on a wing, only the one that has the right may be named.
        onto_own_rook
            && wing
                .rook_file(board, us)
                .is_none_or(|file| file == to.file())
    } else {
        let onto_corner_rook = onto_own_rook && matches!(to.file(), File::A | File::H);
        from.file() == File::E && (to.file() == wing.king_file() || onto_corner_rook)
    };
    castles.then_some(wing)
}

fn among_candidates(board: &Board, step: WrittenStep) -> Result<ChessMove, IllegalMove> {
    let color = board.side_to_move();
    let (piece, file) = piece_and_file(board, step);
    let candidates = board.colored_pieces(color, piece)
        & file.map_or(BitBoard::FULL, File::bitboard)
        & step
            .from_rank
            .map_or(BitBoard::FULL, cozy_chess::Rank::bitboard);
    // A refusal is dear to make, so pieces that plainly cannot get there are not tried.
    let in_reach = match piece {
        Piece::Pawn => candidates,
        _ => candidates & attackers(board, step.to, color, board.occupied()),
    };
    // With no rival, the move is judged once, when it is played.
    if let Some(from) = in_reach
        .next_square()
        .filter(|from| from.bitboard() == in_reach)
    {
        return Ok(moved(from, step));
    }
    let able: BitBoard = in_reach
        .iter()
        .filter(|&from| checks::judge(board, moved(from, step)).is_ok())
        .collect();
    match able.next_square() {
        Some(from) if able.len() == 1 => Ok(moved(from, step)),
        Some(_) => Err(IllegalMove::Ambiguous {
            piece,
            from: able,
            to: step.to,
        }),
        // The piece that came nearest to making the move is the one that the player meant.
        None => Err(candidates
            .iter()
            .filter_map(|from| Some((from, checks::judge(board, moved(from, step)).err()?)))
            .max_by_key(|(from, refusal)| (refusal.checks_passed(), aims_at(board, *from, step.to)))
            .map_or(
                IllegalMove::NoSuchPiece {
                    color,
                    piece,
                    file,
                    rank: step.from_rank,
                },
                |(_, refusal)| refusal,
            )),
    }
}

fn piece_and_file(board: &Board, step: WrittenStep) -> (Piece, Option<File>) {
    let us = board.side_to_move();
    match step.mover {
        Mover::SmallB => {
            let capturers = get_pawn_attacks(step.to, !us) & board.colored_pieces(us, Piece::Pawn);
            let is_pawn = step.promotion.is_some() || !(capturers & File::B.bitboard()).is_empty();
            if is_pawn {
                (Piece::Pawn, Some(File::B))
            } else {
                (Piece::Bishop, None)
            }
        }
        // A pawn with no file and no capture sign goes straight: d5 is never exd5.
        Mover::Unnamed | Mover::Named(Piece::Pawn) => (
            Piece::Pawn,
            step.from_file
                .or((!step.captures).then_some(step.to.file())),
        ),
        Mover::Named(piece) => (piece, step.from_file),
    }
}
