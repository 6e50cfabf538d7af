//! Hands out legal moves, the likeliest first, and ranks no more of them than are asked for.

use arrayvec::ArrayVec;
use cozy_chess::{
    BitBoard, Board, Move, Piece, PieceMoves, Rank, get_bishop_moves, get_knight_moves,
    get_pawn_attacks, get_rook_moves,
};

use super::exchange;
use super::history::{History, Recent};

/// A set-up position can exceed the 218 of real play, but not fifteen free queens and a king.
const MAX_MOVES: usize = 15 * 27 + 10;
/// Sixteen pieces, and two pawns that appear again to take en passant.
const MAX_MOVERS: usize = 18;
const KILLER_RANK: i32 = 1 << 20;
/// Takes a capture that loses material below every quiet move.
const LOSING_PENALTY: i32 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Remembered,
    Generate,
    Captures,
    Rest,
}

pub struct Picker {
    stage: Stage,
    remembered: Option<Move>,
    killer: Option<Move>,
    recent: Recent,
    wants_quiets: bool,
    only_checks: bool,
    quiets: ArrayVec<PieceMoves, MAX_MOVERS>,
    ranked: ArrayVec<(i32, Move), MAX_MOVES>,
}

impl Picker {
    /// `remembered` is the table's move and `killer` refuted a sibling; neither need be legal.
    pub fn new(remembered: Option<Move>, killer: Option<Move>, recent: Recent) -> Picker {
        Picker {
            stage: Stage::Remembered,
            remembered,
            killer,
            recent,
            wants_quiets: true,
            only_checks: false,
            quiets: ArrayVec::new(),
            ranked: ArrayVec::new(),
        }
    }

    /// From now on, gives only captures and promotions.
    pub fn skip_quiets(&mut self, board: &Board) {
        if std::mem::take(&mut self.wants_quiets) && self.stage == Stage::Rest {
            self.ranked
                .retain(|&mut (_, mv)| !exchange::is_quiet(board, mv));
        }
    }

    /// Of the quiet moves, gives only those whose piece attacks the king from its new square.
    pub fn keep_only_checking_quiets(&mut self, board: &Board) {
        if !std::mem::replace(&mut self.only_checks, true) && self.stage == Stage::Rest {
            let targets = Piece::ALL.map(|piece| checking_squares(board, piece));
            let checks = |mv: Move| {
                board
                    .piece_on(mv.from)
                    .is_some_and(|piece| targets[piece as usize].has(mv.to))
            };
            self.ranked
                .retain(|&mut (_, mv)| checks(mv) || !exchange::is_quiet(board, mv));
        }
    }

    /// Whether the captures that do not lose material have all been given.
    pub fn is_past_good_captures(&self) -> bool {
        self.stage == Stage::Rest
    }

    pub fn next(&mut self, board: &Board, history: &History) -> Option<Move> {
        if self.stage == Stage::Remembered {
            self.stage = Stage::Generate;
            let wanted = |&mv: &Move| {
                board.is_legal(mv)
                    && (self.wants_quiets && !self.only_checks || !exchange::is_quiet(board, mv))
            };
            self.remembered = self.remembered.filter(wanted);
            if self.remembered.is_some() {
                return self.remembered;
            }
        }
        if self.stage == Stage::Generate {
            self.stage = Stage::Captures;
            self.generate(board, history);
        }
        if self.stage == Stage::Captures {
            while let Some(index) = self
                .best()
                .filter(|&best| self.ranked[best].0 > -KILLER_RANK)
            {
                if exchange::gains_at_least(board, self.ranked[index].1, 0) {
                    return Some(self.ranked.swap_remove(index).1);
                }
                self.ranked[index].0 -= LOSING_PENALTY;
            }
            self.stage = Stage::Rest;
            if self.wants_quiets {
                self.rank_quiets(board, history);
            }
        }
        self.best().map(|index| self.ranked.swap_remove(index).1)
    }

    fn best(&self) -> Option<usize> {
        let keyed = self.ranked.iter().enumerate();
        let best = keyed
            .map(|(index, &(rank, _))| i64::from(rank) << 16 | index as i64)
            .max()?;
        Some(usize::from(best as u16))
    }

    fn generate(&mut self, board: &Board, history: &History) {
        let us = board.side_to_move();
        board.generate_moves(|moves| {
            let mut loud = board.colors(!us);
            if moves.piece == Piece::Pawn {
                loud = !moves.from.file().bitboard() | Rank::Eighth.relative_to(us).bitboard();
            }
            self.quiets.push(PieceMoves {
                to: moves.to - loud,
                ..moves
            });
            for mv in (PieceMoves {
                to: moves.to & loud,
                ..moves
            }) {
                let gain = exchange::victim(board, mv).map_or(0, exchange::value);
                let rank = match mv.promotion {
                    None => 32 * gain,
                    Some(Piece::Queen) => 32 * (gain + exchange::value(Piece::Queen)),
                    Some(_) => -LOSING_PENALTY,
                };
                if Some(mv) != self.remembered {
                    let rank = rank - 64 * moves.piece as i32 + history.of_capture(board, mv) / 2;
                    self.ranked.push((rank, mv));
                }
            }
            false
        });
    }

    fn rank_quiets(&mut self, board: &Board, history: &History) {
        for mut moves in self.quiets.iter().copied() {
            if self.only_checks {
                moves.to &= checking_squares(board, moves.piece);
            }
            let standing = history.of_quiets(board, moves.piece, self.recent);
            for mv in moves.into_iter().filter(|&mv| Some(mv) != self.remembered) {
                let rank = if Some(mv) == self.killer {
                    KILLER_RANK
                } else {
                    standing(mv)
                };
                self.ranked.push((rank, mv));
            }
        }
    }
}

fn checking_squares(board: &Board, piece: Piece) -> BitBoard {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_legal_move_comes_once_whatever_was_remembered() {
        let history = History::new();
        for (fen, count) in [
            (
                "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
                48,
            ),
            ("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1", 218),
            ("1n2k3/P7/8/2PpP3/8/8/8/4K3 w - d6 0 1", 17),
        ] {
            let board: Board = fen.parse().unwrap();
            for remembered in ["e1h1", "a7b8n", "h4h1", "c8c1"] {
                let mut picker =
                    Picker::new(remembered.parse().ok(), "a2a3".parse().ok(), [None; 2]);
                let moves: Vec<Move> =
                    std::iter::from_fn(|| picker.next(&board, &history)).collect();
                let distinct: std::collections::HashSet<_> = moves.iter().collect();
                assert_eq!((moves.len(), distinct.len()), (count, count), "{fen}");
                assert!(moves.iter().all(|&mv| board.is_legal(mv)));
            }
        }
    }
}
