//! What is certain about a position without a search. A threat is a window that lacks one mark,
//! and a fork is a move that makes threats at two cells.

use super::board::{Board, Cell, Cells};
use crate::domain::rules::Side;

/// A move that leaves nothing to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forced {
    Win(Cell),
    /// A block of one threat, while another stands.
    Lose(Cell),
    Block(Cell),
    Fork(Cell),
}

impl Forced {
    pub fn cell(self) -> Cell {
        match self {
            Forced::Win(cell) | Forced::Lose(cell) | Forced::Block(cell) | Forced::Fork(cell) => {
                cell
            }
        }
    }
}

pub fn forced(board: &Board) -> Option<Forced> {
    let mover = board.turn();
    if let Some(cell) = board.cells_with(mover, 1, 1).next() {
        return Some(Forced::Win(cell));
    }
    let mut threats = board.cells_with(mover.opponent(), 1, 1);
    match (threats.next(), threats.next()) {
        (Some(cell), Some(_)) => Some(Forced::Lose(cell)),
        (Some(cell), None) => Some(Forced::Block(cell)),
        (None, _) => forks(board, mover).next().map(Forced::Fork),
    }
}

pub fn forks(board: &Board, side: Side) -> impl Iterator<Item = Cell> {
    board.cells_with(side, 2, 2).filter(move |&cell| {
        let mut threats = board.threats_after(side, cell);
        let first = threats.next();
        threats.any(|threat| Some(threat) != first)
    })
}

pub fn makes_threat(board: &Board, cell: Cell) -> bool {
    board.prospects(board.turn(), cell).windows_lacking(2) > 0
}

/// If the opponent has a fork to play, the only moves that may not lose to it: those that touch
/// every such fork, and threats. There is always at least one. For positions with nothing forced.
pub fn defences(board: &Board) -> Option<Cells> {
    let attacker = board.turn().opponent();
    let mut forks = forks(board, attacker);
    let first = forks.next()?;
    let mut moves = Cells::from_iter([first]);
    for cell in board.threats_after(attacker, first) {
        add_new(&mut moves, cell);
    }
    for fork in forks {
        let touches =
            |cell: Cell| cell == fork || board.threats_after(attacker, fork).any(|at| at == cell);
        moves.retain(|&mut cell| touches(cell));
    }
    for cell in board.cells_with(board.turn(), 1, 2) {
        add_new(&mut moves, cell);
    }
    if moves.is_empty() {
        moves.push(first);
    }
    Some(moves)
}

fn add_new(cells: &mut Cells, cell: Cell) {
    if !cells.contains(&cell) {
        cells.push(cell);
    }
}

/// How much a mark here builds and blocks.
pub fn urgency(board: &Board, cell: Cell) -> u32 {
    let of = |side| board.prospects(side, cell).urgency();
    of(Side::One) + of(Side::Two)
}

/// The empty cells in some open window. No other move is better, unless the length must be exact.
/// A mark can then harm its owner, so the flanks count too, and one of the cells that only pass.
pub fn useful_cells(board: &Board) -> impl Iterator<Item = Cell> {
    let mut lacks_pass = board.is_length_exact();
    board.empty_cells().filter(move |&cell| {
        urgency(board, cell) > 0
            || board.flanks_open_window(cell)
            || std::mem::take(&mut lacks_pass)
    })
}

/// Whether the opponent can block every window of `side`, by the theorem of Erdős and Selfridge:
/// it can if the sum of 2^-lacking is under 1 on its own turn, or under a half on the other.
pub fn cannot_win(board: &Board, side: Side) -> bool {
    const ONE: u64 = 1 << 32;
    let counts = board.open_windows(side).iter().enumerate();
    let sum: u64 = counts
        .map(|(lacking, &count)| u64::from(count) * (ONE >> lacking))
        .sum();
    sum < if side == board.turn() { ONE / 2 } else { ONE }
}
