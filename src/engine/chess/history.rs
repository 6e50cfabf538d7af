//! Running statistics of which moves have worked in the search.

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Square};

use super::exchange;

pub const LIMIT: i32 = 16_384;
pub const ARRIVALS: usize = 2 * 6 * 64;
/// Multiplying by it mixes every bit of a key into the top ones.
pub const SCRAMBLER: u64 = 0x9e37_79b9_7f4a_7c15;
const STRUCTURE_BITS: u32 = 7;

/// A piece of one colour reaching a square.
#[derive(Clone, Copy)]
pub struct Arrival(u16);

impl Arrival {
    fn new(color: Color, piece: Piece, to: Square) -> Arrival {
        Arrival((color as u16 * 6 + piece as u16) * 64 + to as u16)
    }

    #[inline]
    pub fn of(board: &Board, mv: Move) -> Arrival {
        Arrival::new(
            board.side_to_move(),
            exchange::piece_on(board, mv.from),
            mv.to,
        )
    }

    pub fn square(self) -> Square {
        Square::ALL[self.index() % 64]
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// The last two moves, where there were any.
pub type Recent = [Option<Arrival>; 2];

/// What a quiet move's record is kept under, besides the move.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    recent: Recent,
    /// The squares that the opponent attacks.
    pub attacked: BitBoard,
    /// A hash of where the pawns stand.
    structure: usize,
}

impl Setting {
    pub fn new(board: &Board, recent: Recent) -> Setting {
        let pawns = board.pieces(Piece::Pawn).0;
        Setting {
            recent,
            attacked: exchange::attacked_by(board, !board.side_to_move()),
            structure: (pawns.wrapping_mul(SCRAMBLER) >> (64 - STRUCTURE_BITS)) as usize,
        }
    }
}

/// Where a quiet move's records are, so that they can be changed from the position after it.
#[derive(Clone, Copy)]
pub struct Records {
    slot: usize,
    arrival: Arrival,
    recent: Recent,
    structure: usize,
}

impl Records {
    pub fn of(board: &Board, mv: Move, setting: Setting) -> Records {
        Records {
            slot: quiet_slot(board, mv, setting),
            arrival: Arrival::of(board, mv),
            recent: setting.recent,
            structure: setting.structure,
        }
    }
}

pub struct History {
    quiets: Vec<i16>,
    follow_ups: Vec<i16>,
    by_structure: Vec<i16>,
    captures: Vec<i16>,
}

impl History {
    pub fn new() -> History {
        History {
            quiets: vec![0; 2 * 4 * 64 * 64],
            follow_ups: vec![0; ARRIVALS * ARRIVALS],
            by_structure: vec![0; ARRIVALS << STRUCTURE_BITS],
            captures: vec![0; ARRIVALS * 6],
        }
    }

    pub fn of_quiet(&self, board: &Board, mv: Move, setting: Setting) -> i32 {
        self.of_quiets(board, exchange::piece_on(board, mv.from), setting)(mv)
    }

    /// [`History::of_quiet`] for the moves of one piece, with the shared work done once.
    #[inline]
    pub fn of_quiets(&self, board: &Board, piece: Piece, setting: Setting) -> impl Fn(Move) -> i32 {
        let first = Arrival::new(board.side_to_move(), piece, Square::A1).index();
        let rows = setting.recent.map(|earlier| match earlier {
            Some(earlier) => &self.follow_ups[earlier.index() * ARRIVALS + first..][..64],
            None => &[0; 64],
        });
        let by_structure = &self.by_structure[setting.structure * ARRIVALS + first..][..64];
        move |mv| {
            let to = mv.to as usize;
            i32::from(self.quiets[quiet_slot(board, mv, setting)])
                + i32::from(rows[0][to])
                + i32::from(rows[1][to])
                + i32::from(by_structure[to])
        }
    }

    pub fn of_capture(&self, board: &Board, mv: Move) -> i32 {
        i32::from(self.captures[capture_slot(board, mv)])
    }

    /// Raises a move's history score, or lowers it if `bonus` is negative.
    pub fn reward(&mut self, board: &Board, mv: Move, setting: Setting, bonus: i32) {
        if exchange::is_quiet(board, mv) {
            self.reward_quiet(Records::of(board, mv, setting), bonus);
        } else {
            nudge(&mut self.captures[capture_slot(board, mv)], bonus);
        }
    }

    pub fn reward_quiet(&mut self, records: Records, bonus: i32) {
        nudge(&mut self.quiets[records.slot], bonus);
        let slot = records.structure * ARRIVALS + records.arrival.index();
        nudge(&mut self.by_structure[slot], bonus);
        for earlier in records.recent.into_iter().flatten() {
            let slot = earlier.index() * ARRIVALS + records.arrival.index();
            nudge(&mut self.follow_ups[slot], bonus);
        }
    }

    /// Credits a quiet move with the centipawns by which it changed the evaluation.
    pub fn note_gain(&mut self, records: Records, gain: i32) {
        nudge(
            &mut self.quiets[records.slot],
            (8 * gain + 400).clamp(-1000, 1000),
        );
    }
}

/// Steps shrink as the value nears the limit, so it never passes it and old lessons fade.
pub fn nudge(value: &mut i16, bonus: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / LIMIT) as i16;
}

fn quiet_slot(board: &Board, mv: Move, setting: Setting) -> usize {
    let [flees, dares] = [mv.from, mv.to].map(|square| usize::from(setting.attacked.has(square)));
    let case = board.side_to_move() as usize * 4 + flees * 2 + dares;
    (case * 64 + mv.from as usize) * 64 + mv.to as usize
}

fn capture_slot(board: &Board, mv: Move) -> usize {
    Arrival::of(board, mv).index() * 6 + exchange::piece_on(board, mv.to) as usize
}
