//! How a game of chess ends without resignation or agreement.

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Rank, Square, get_pawn_attacks};

use super::Chess;
use crate::domain::rules::{Outcome, Reason, Rules};

const FIFTY_MOVES: u32 = 100;
const SEVENTY_FIVE_MOVES: u32 = 150;

impl Chess {
    pub(super) fn automatic_ending(&self) -> Option<Outcome> {
        let stuck = !self.board.generate_moves(|_| true);
        if stuck && !self.board.checkers().is_empty() {
            return Some(Outcome::Win(
                self.side_to_move().opponent(),
                Reason::Checkmate,
            ));
        }
        let draw = if stuck {
            Reason::Stalemate
        } else if !Color::ALL.iter().any(|&color| can_mate(&self.board, color)) {
            Reason::InsufficientMaterial
        } else if self.halfmove_clock >= SEVENTY_FIVE_MOVES {
            Reason::SeventyFiveMoves
        } else if self.occurrences() >= 5 {
            Reason::FivefoldRepetition
        } else if self.auto_claim {
            self.grounds_for_claim()?
        } else {
            return None;
        };
        Some(Outcome::Draw(draw))
    }

    pub(super) fn grounds_for_claim(&self) -> Option<Reason> {
        if self.occurrences() >= 3 {
            Some(Reason::ThreefoldRepetition)
        } else {
            (self.halfmove_clock >= FIFTY_MOVES).then_some(Reason::FiftyMoves)
        }
    }

    /// Past seventy-five moves that rule decides first, so older repetition keys are dropped and a
    /// move's cost stays bounded.
    pub(super) fn remember_position(&mut self) {
        if self.earlier.len() > SEVENTY_FIVE_MOVES as usize {
            self.earlier.remove(0);
        }
        self.earlier.push(repetition_key(&self.board));
    }

    fn occurrences(&self) -> usize {
        let key = repetition_key(&self.board);
        1 + self
            .earlier
            .iter()
            .filter(|&&earlier| earlier == key)
            .count()
    }
}

/// Equal for positions that the Laws call the same: an en passant right counts only if it can be used.
pub fn repetition_key(board: &Board) -> u64 {
    if usable_en_passant(board).is_some() {
        board.hash()
    } else {
        board.hash_without_ep()
    }
}

/// The en passant square, if a pawn can legally capture on it.
pub fn usable_en_passant(board: &Board) -> Option<Square> {
    let us = board.side_to_move();
    let to = Square::new(board.en_passant()?, Rank::Sixth.relative_to(us));
    let capturers = get_pawn_attacks(to, !us) & board.colored_pieces(us, Piece::Pawn);
    capturers
        .iter()
        .any(|from| {
            board.is_legal(Move {
                from,
                to,
                promotion: None,
            })
        })
        .then_some(to)
}

/// Whether `color` has the material to mate, wherever it stands.
pub fn can_mate(board: &Board, color: Color) -> bool {
    let [pawns, knights, bishops, rooks, queens, kings] =
        Piece::ALL.map(|piece| board.pieces(piece));
    let ours = board.colors(color) - kings;
    if ours.is_empty() {
        false
    } else if !(ours & (pawns | rooks | queens)).is_empty() {
        true
    } else if !(ours & knights).is_empty() {
        // A lone knight needs an enemy piece to hem the king in, and a queen there could take it.
        ours.len() > 1 || !(board.colors(!color) - kings - queens).is_empty()
    } else {
        // Bishops of one colour need a blocker that cannot step in front of them.
        let on_both_colours =
            [BitBoard::DARK_SQUARES, BitBoard::LIGHT_SQUARES].map(|shade| bishops & shade);
        on_both_colours.iter().all(|found| !found.is_empty()) || !(pawns | knights).is_empty()
    }
}
