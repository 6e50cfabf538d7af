//! Proves that a side cannot mate by any series of legal moves (FIDE Laws 5.2.2, 5.1.2 and 6.9).
//!
//! The method is after Miguel Ambrona's: visit every position that can follow, and stop wherever
//! the material, or the [`reach`] of the pieces, leaves no [`mate`]. A failed proof claims nothing.

mod mate;
mod reach;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use cozy_chess::{BitBoard, Board, CastleRights, Color, Move, Piece};

use super::endings::{can_mate, usable_en_passant};
use crate::domain::rules::Prospect;
use reach::Reach;

/// What working out the pieces' reach costs, in moves made.
const NODES_PER_REACH: u32 = 50;
/// A trial line goes on this long after its last pawn move, to see past a forced ending.
const TRIAL_PLIES: u32 = 8;
/// A side with so few moves may be shut in for good, and the positions to come few enough to visit.
const CRAMPED_MOVES: usize = 2;
const LIVELY_LOCKED_PAWNS: u32 = 2;
const LIVELY_MOVES: usize = 16;

/// Makes at most about `nodes` moves, and none unless one line of play shows that a search is needed.
pub fn prospect(board: &Board, winner: Color, nodes: u32) -> Prospect {
    if is_mated(board, !winner) {
        Prospect::Open
    } else if !can_mate(board, winner) {
        Prospect::Hopeless
    } else if is_lively(board, winner) || !needs_search(board, winner) {
        Prospect::Open
    } else {
        search(board, winner, nodes)
    }
}

fn search(board: &Board, winner: Color, nodes: u32) -> Prospect {
    if nodes == 0 {
        return Prospect::NeedsSearch;
    }
    // With each position, whether its pieces' reach may differ from that of the one before.
    let mut unvisited = vec![(board.clone(), true)];
    let (mut seen, mut spent) = (HashSet::new(), 0);
    while let Some((board, is_fresh)) = unvisited.pop() {
        if is_mated(&board, !winner) {
            return Prospect::Open;
        }
        spent += u32::from(is_fresh) * NODES_PER_REACH;
        if is_fresh && is_plainly_hopeless(&board, winner) {
            continue;
        }
        let is_passing = is_fresh && (!board.checkers().is_empty() || has_special_move(&board));
        board.generate_moves(|moves| {
            for mv in moves {
                let mut next = board.clone();
                next.play_unchecked(mv);
                spent += 1;
                if seen.insert(next.hash()) {
                    let is_fresh = is_passing || next.halfmove_clock() == 0;
                    unvisited.push((next, is_fresh));
                }
            }
            false
        });
        if spent > nodes {
            return Prospect::NeedsSearch;
        }
    }
    Prospect::Hopeless
}

fn is_mated(board: &Board, color: Color) -> bool {
    board.side_to_move() == color && !board.checkers().is_empty() && !board.generate_moves(|_| true)
}

fn is_plainly_hopeless(board: &Board, winner: Color) -> bool {
    !can_mate(board, winner)
        || Reach::of(board, winner).is_some_and(|reach| !mate::is_conceivable(&reach, winner))
}

fn has_special_move(board: &Board) -> bool {
    let may_castle = |&color: &Color| *board.castle_rights(color) != CastleRights::EMPTY;
    usable_en_passant(board).is_some() || Color::ALL.iter().any(may_castle)
}

/// Spares most positions of real games the trial line: few pawns are locked, the side to move has
/// a free choice, and `winner` has a queen or a rook.
fn is_lively(board: &Board, winner: Color) -> bool {
    let [white, black] = Color::ALL.map(|color| board.colored_pieces(color, Piece::Pawn));
    let locked = BitBoard(white.0 << 8) & black;
    let heavy = board.colors(winner) & (board.pieces(Piece::Queen) | board.pieces(Piece::Rook));
    let mut choices = 0;
    locked.len() <= LIVELY_LOCKED_PAWNS
        && !heavy.is_empty()
        && (board.colors(!winner) - board.pieces(Piece::Pawn)).len() > 1
        && board.generate_moves(|moves| {
            choices += moves.len();
            choices >= LIVELY_MOVES
        })
}

/// Plays one line that pushes pawns and avoids captures. If even that line ends or locks up, all may.
fn needs_search(board: &Board, winner: Color) -> bool {
    let (mut board, mut quiet_plies) = (board.clone(), 0);
    let mut most_moves = [0; 2];
    while quiet_plies < TRIAL_PLIES {
        let Some((mv, choices)) = trial_move(&board) else {
            return !is_mated(&board, !winner);
        };
        let most = &mut most_moves[board.side_to_move() as usize];
        *most = choices.max(*most);
        quiet_plies = if board.pieces(Piece::Pawn).has(mv.from) {
            0
        } else {
            quiet_plies + 1
        };
        board.play_unchecked(mv);
    }
    most_moves.iter().any(|&most| most <= CRAMPED_MOVES) || is_plainly_hopeless(&board, winner)
}

/// Also gives the number of legal moves.
fn trial_move(board: &Board) -> Option<(Move, usize)> {
    let (mut best, mut count) = (None, 0);
    board.generate_moves(|mut moves| {
        count += moves.len();
        let quiet = moves.to & !board.occupied();
        let rank = (quiet != BitBoard::EMPTY, moves.piece == Piece::Pawn);
        if best.is_none_or(|(best, _)| rank > best) {
            moves.to = if rank.0 { quiet } else { moves.to };
            best = moves.into_iter().last().map(|mv| (rank, mv));
        }
        false
    });
    best.map(|(_, mv)| (mv, count))
}
