//! Running statistics of the search: which moves have worked, and where the evaluation has erred.

use cozy_chess::{Board, Color, Move, Piece, Square};

use super::exchange;

const LIMIT: i32 = 16_384;
const ARRIVALS: usize = 2 * 6 * 64;
const PAWN_STRUCTURE_BITS: u32 = 14;
/// Corrections are kept in fractions of a centipawn.
const CORRECTION_GRAIN: i32 = 128;

/// A piece of one colour reaching a square.
#[derive(Clone, Copy)]
pub struct Arrival(usize);

impl Arrival {
    fn new(color: Color, piece: Piece, to: Square) -> Arrival {
        Arrival((color as usize * 6 + piece as usize) * 64 + to as usize)
    }

    #[inline]
    pub fn of(board: &Board, mv: Move) -> Arrival {
        Arrival::new(
            board.side_to_move(),
            board.piece_on(mv.from).unwrap_or(Piece::King),
            mv.to,
        )
    }
}

/// The last two moves, where there were any.
pub type Recent = [Option<Arrival>; 2];

pub struct History {
    quiets: Vec<i16>,
    follow_ups: Vec<i16>,
    captures: Vec<i16>,
    corrections: Vec<i16>,
}

impl History {
    pub fn new() -> History {
        History {
            quiets: vec![0; 2 * 64 * 64],
            follow_ups: vec![0; ARRIVALS * ARRIVALS],
            captures: vec![0; ARRIVALS * 6],
            corrections: vec![0; 2 << PAWN_STRUCTURE_BITS],
        }
    }

    pub fn of_quiet(&self, board: &Board, mv: Move, recent: Recent) -> i32 {
        self.of_quiets(
            board,
            board.piece_on(mv.from).unwrap_or(Piece::King),
            recent,
        )(mv)
    }

    /// [`History::of_quiet`] for the moves of one piece, with the shared work done once.
    #[inline]
    pub fn of_quiets(&self, board: &Board, piece: Piece, recent: Recent) -> impl Fn(Move) -> i32 {
        let Arrival(first) = Arrival::new(board.side_to_move(), piece, Square::A1);
        let rows = recent.map(|earlier| match earlier {
            Some(Arrival(earlier)) => &self.follow_ups[earlier * ARRIVALS + first..][..64],
            None => &[0; 64],
        });
        move |mv| {
            let to = mv.to as usize;
            i32::from(self.quiets[quiet_slot(board, mv)])
                + i32::from(rows[0][to])
                + i32::from(rows[1][to])
        }
    }

    pub fn of_capture(&self, board: &Board, mv: Move) -> i32 {
        i32::from(self.captures[capture_slot(board, mv)])
    }

    /// Raises a move's standing, or lowers it if `bonus` is negative.
    pub fn reward(&mut self, board: &Board, mv: Move, recent: Recent, bonus: i32) {
        if exchange::is_quiet(board, mv) {
            nudge(&mut self.quiets[quiet_slot(board, mv)], bonus);
            let Arrival(arrival) = Arrival::of(board, mv);
            for Arrival(earlier) in recent.into_iter().flatten() {
                nudge(&mut self.follow_ups[earlier * ARRIVALS + arrival], bonus);
            }
        } else {
            nudge(&mut self.captures[capture_slot(board, mv)], bonus);
        }
    }

    /// By how much searches have beaten the evaluation with these pawns on the board.
    pub fn correction(&self, board: &Board) -> i32 {
        i32::from(self.corrections[pawn_slot(board)]) / CORRECTION_GRAIN
    }

    pub fn correct(&mut self, board: &Board, error: i32, depth: i32) {
        let bonus = (error * depth * 2).clamp(-LIMIT / 8, LIMIT / 8);
        nudge(&mut self.corrections[pawn_slot(board)], bonus);
    }
}

/// Steps shrink as the value nears the limit, so it never passes it and old lessons fade.
fn nudge(value: &mut i16, bonus: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / LIMIT) as i16;
}

fn quiet_slot(board: &Board, mv: Move) -> usize {
    (board.side_to_move() as usize * 64 + mv.from as usize) * 64 + mv.to as usize
}

fn capture_slot(board: &Board, mv: Move) -> usize {
    Arrival::of(board, mv).0 * 6 + exchange::victim(board, mv).unwrap_or(Piece::King) as usize
}

fn pawn_slot(board: &Board) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let [white, black] = Color::ALL.map(|color| board.colored_pieces(color, Piece::Pawn).0);
    let hash = (white.wrapping_mul(ODD).rotate_left(32) ^ black).wrapping_mul(ODD);
    (hash >> (64 - PAWN_STRUCTURE_BITS)) as usize * 2 + board.side_to_move() as usize
}
