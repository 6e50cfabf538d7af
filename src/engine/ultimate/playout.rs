//! Finishes a game with quick, half-sensible moves, as a sample of who stands better.

use rand::Rng;
use rand::rngs::SmallRng;

use super::board::{Board, Move, Verdict};

/// For each set, its members in order, and in the last place their number.
static MEMBERS: [[u8; 10]; 512] = {
    let mut table = [[0; 10]; 512];
    let mut index = 0;
    while index < table.len() * 9 {
        let (set, member) = (index / 9, index % 9);
        if set >> member & 1 == 1 {
            table[set][table[set][9] as usize] = member as u8;
            table[set][9] += 1;
        }
        index += 1;
    }
    table
};

fn any_member(set: u16, random_bits: u16) -> u8 {
    let members = &MEMBERS[usize::from(set) % MEMBERS.len()];
    members[(usize::from(random_bits) * usize::from(members[9])) >> 16]
}

/// Narrows `set` to `wanted`, unless that leaves nothing.
fn prefer(set: u16, wanted: u16) -> u16 {
    std::hint::select_unpredictable(set & wanted == 0, set, set & wanted)
}

/// The result for the side to move.
pub fn play_out(mut board: Board, rng: &mut SmallRng) -> Verdict {
    let mut same_side = true;
    let verdict = loop {
        if let Some(verdict) = board.result() {
            break verdict;
        }
        if board.winning_move().is_some() {
            break Verdict::Win;
        }
        board.play(choose(&board, rng.next_u64()));
        same_side = !same_side;
    };
    if same_side {
        verdict
    } else {
        verdict.for_opponent()
    }
}

/// The cell played names the opponent's board, so a set of boards serves as a set of cells.
fn choose(position: &Board, random_bits: u64) -> Move {
    let boards = prefer(position.playable(), position.capturable());
    let board = any_member(boards, random_bits as u16);
    let mut cells = position.free_cells(board);
    if position.deadly() != 0 {
        cells = prefer(cells, !(position.deadly() | position.closed()));
    }
    cells = prefer(cells, position.captures(board));
    cells = prefer(cells, !position.closed());
    let cell = any_member(cells, (random_bits >> 16) as u16);
    Move { board, cell }
}
