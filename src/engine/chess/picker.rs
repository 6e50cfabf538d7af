//! Gives the legal moves with the most promising first. It sorts lazily, since a search often needs only a few.

use arrayvec::ArrayVec;
use cozy_chess::{BitBoard, Board, Move, Piece, PieceMoves, Rank, get_king_moves};

use super::exchange;
use super::history::{History, Setting};
use super::table::PackedMove;

/// A set-up position can exceed the 218 of real play, but not fifteen free queens and a king.
const MAX_MOVES: usize = 15 * 27 + 10;
/// Sixteen pieces, and two pawns that appear again to take en passant.
const MAX_MOVERS: usize = 18;
const KILLER_RANK: i32 = 1 << 20;
/// Raises a safe check, and lowers a move that lets a pawn take the piece.
const LOOKS_RANK: i32 = 8000;
/// Takes a capture that loses material below every quiet move.
const LOSING_PENALTY: i32 = 1 << 22;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Remembered,
    Generate,
    Captures,
    Rest,
}

#[derive(Clone, Copy)]
struct Ranked {
    rank: i32,
    mv: PackedMove,
}

pub struct Picker {
    stage: Stage,
    remembered: PackedMove,
    killer: PackedMove,
    setting: Setting,
    wants_rest: bool,
    only_checks: bool,
    quiets: ArrayVec<PieceMoves, MAX_MOVERS>,
    ranked: ArrayVec<Ranked, MAX_MOVES>,
}

impl Picker {
    /// `remembered` is the table's move and `killer` refuted a sibling; neither need be legal.
    #[inline]
    pub fn new(remembered: Option<Move>, killer: Option<Move>, setting: Setting) -> Picker {
        Picker {
            stage: Stage::Remembered,
            remembered: remembered.into(),
            killer: killer.into(),
            setting,
            wants_rest: true,
            only_checks: false,
            quiets: ArrayVec::new(),
            ranked: ArrayVec::new(),
        }
    }

    /// From now on, gives only promotions to a queen and captures that lose nothing.
    pub fn keep_only_good_captures(&mut self) {
        self.wants_rest = false;
    }

    /// Of the quiet moves, gives only those whose piece attacks the king from its new square.
    pub fn keep_only_checking_quiets(&mut self, board: &Board) {
        if std::mem::replace(&mut self.only_checks, true) || self.stage != Stage::Rest {
            return;
        }
        let targets = Piece::ALL.map(|piece| exchange::checking_squares(board, piece));
        let mut kept = 0;
        for index in 0..self.ranked.len() {
            let ranked = self.ranked[index];
            let mv = ranked.mv.unpack();
            let checks = targets[exchange::piece_on(board, mv.from) as usize].has(mv.to);
            self.ranked[kept] = ranked;
            kept += usize::from(checks | (ranked.rank < -KILLER_RANK));
        }
        self.ranked.truncate(kept);
    }

    /// Whether the captures that lose little or nothing have all been given.
    pub fn is_past_good_captures(&self) -> bool {
        self.stage == Stage::Rest
    }

    #[inline]
    pub fn next(&mut self, board: &Board, history: &History) -> Option<Move> {
        if self.stage == Stage::Remembered {
            self.stage = Stage::Generate;
            let wanted = |&mv: &Move| {
                (self.wants_rest || !exchange::is_quiet(board, mv)) && board.is_legal(mv)
            };
            if let Some(mv) = self.remembered.get().filter(wanted) {
                return Some(mv);
            }
        }
        if self.stage == Stage::Generate {
            self.stage = Stage::Captures;
            self.generate(board, history);
        }
        if self.stage == Stage::Captures {
            while let Some(index) = self
                .best()
                .filter(|&best| self.ranked[best].rank > -KILLER_RANK)
            {
                let mv = self.ranked[index].mv.unpack();
                // A capture that has often worked may seem to lose a little.
                let allowance =
                    i32::from(self.wants_rest) * (40 + history.of_capture(board, mv) / 64);
                if exchange::gains_at_least(board, mv, -allowance) {
                    self.ranked.swap_remove(index);
                    return Some(mv);
                }
                self.ranked[index].rank -= LOSING_PENALTY;
            }
            self.stage = Stage::Rest;
            if self.wants_rest {
                self.rank_quiets(board, history);
            }
        }
        let best = self.wants_rest.then(|| self.best())?;
        best.map(|index| self.ranked.swap_remove(index).mv.unpack())
    }

    fn best(&self) -> Option<usize> {
        let keyed = self.ranked.iter().enumerate();
        let best = keyed
            .map(|(index, ranked)| i64::from(ranked.rank) << 16 | index as i64)
            .max()?;
        Some(usize::from(best as u16))
    }

    fn push(&mut self, mv: Move, rank: i32) {
        let mv = PackedMove::new(mv);
        if mv != self.remembered {
            self.ranked.push(Ranked { rank, mv });
        }
    }

    #[inline(never)]
    fn generate(&mut self, board: &Board, history: &History) {
        let us = board.side_to_move();
        let (king, theirs) = (board.king(us), board.colors(!us));
        // The king's moves cost the most to check.
        let movers = if self.wants_rest || !get_king_moves(king).is_disjoint(theirs) {
            BitBoard::FULL
        } else {
            !king.bitboard()
        };
        board.generate_moves_for(movers, |moves| {
            let mut loud = theirs;
            if moves.piece == Piece::Pawn {
                loud = !moves.from.file().bitboard() | Rank::Eighth.relative_to(us).bitboard();
            }
            self.quiets.push(PieceMoves {
                to: moves.to - loud,
                ..moves
            });
            let to = moves.to & loud;
            if !to.is_empty() {
                self.rank_captures(board, history, PieceMoves { to, ..moves });
            }
            false
        });
    }

    #[inline(never)]
    fn rank_captures(&mut self, board: &Board, history: &History, moves: PieceMoves) {
        for mv in moves {
            let gain = exchange::value(exchange::piece_on(board, mv.to));
            let rank = match mv.promotion {
                None => 32 * gain,
                Some(Piece::Queen) => 32 * (gain + exchange::value(Piece::Queen)),
                Some(_) => -LOSING_PENALTY,
            };
            let rank = rank - 64 * moves.piece as i32 + history.of_capture(board, mv) / 2;
            self.push(mv, rank);
        }
    }

    #[inline(never)]
    fn rank_quiets(&mut self, board: &Board, history: &History) {
        let by_pawns = exchange::attacked_by_pawns(board, !board.side_to_move());
        for index in 0..self.quiets.len() {
            let PieceMoves { piece, from, to } = self.quiets[index];
            let checks = exchange::checking_squares(board, piece);
            let targets = if self.only_checks { to & checks } else { to };
            let safe_checks = checks - self.setting.attacked;
            let blunders = if piece == Piece::Pawn {
                BitBoard::EMPTY
            } else {
                by_pawns
            };
            let history_score = history.of_quiets(board, piece, self.setting);
            for to in targets {
                let mv = Move {
                    from,
                    to,
                    promotion: None,
                };
                let is_killer = PackedMove::new(mv) == self.killer;
                let looks = i32::from(safe_checks.has(to)) - i32::from(blunders.has(to));
                self.push(
                    mv,
                    history_score(mv) + LOOKS_RANK * looks + KILLER_RANK * i32::from(is_killer),
                );
            }
        }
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
                let mut picker = Picker::new(
                    remembered.parse().ok(),
                    "a2a3".parse().ok(),
                    Setting::default(),
                );
                let moves: Vec<Move> =
                    std::iter::from_fn(|| picker.next(&board, &history)).collect();
                let distinct: std::collections::HashSet<_> = moves.iter().collect();
                assert_eq!((moves.len(), distinct.len()), (count, count), "{fen}");
                assert!(moves.iter().all(|&mv| board.is_legal(mv)));
            }
        }
    }
}
