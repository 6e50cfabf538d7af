//! A position that is cheap to copy and to play on. Sets of cells, and of small boards, have a
//! bit for each in reading order.

use std::cmp::Ordering;

use crate::domain::rules::ultimate::{SmallBoard, Tiebreak, Ultimate};
use crate::domain::rules::{Rules, Side, Square};

const FULL: u16 = 0o777;
const LINES: [u16; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

/// For each set, the cells with which it holds a line. That is all nine if it holds one already.
static COMPLETIONS: [u16; 512] = {
    let mut table = [0; 512];
    let mut index = 0;
    while index < table.len() * LINES.len() {
        let set = index / LINES.len();
        let missing = LINES[index % LINES.len()] & !(set as u16);
        match missing.count_ones() {
            0 => table[set] = FULL | HOLDS_LINE,
            1 => table[set] |= missing,
            _ => {}
        }
        index += 1;
    }
    table
};
const HOLDS_LINE: u16 = 1 << 9;

fn completions(set: u16) -> u16 {
    COMPLETIONS[usize::from(set & FULL)]
}

fn has_line(set: u16) -> bool {
    completions(set) & HOLDS_LINE != 0
}

pub fn members(mut set: u16) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        first
    })
}

/// A result for one side. As a number it is that side's score in half points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Loss,
    Draw,
    Win,
}

impl Verdict {
    pub fn for_opponent(self) -> Verdict {
        match self {
            Verdict::Loss => Verdict::Win,
            Verdict::Draw => Verdict::Draw,
            Verdict::Win => Verdict::Loss,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Move {
    pub board: u8,
    pub cell: u8,
}

impl Move {
    pub fn square(self) -> Option<Square> {
        let board = SmallBoard::all().nth(self.board.into())?;
        Some(board.square(self.cell))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    /// By small board, then by side.
    cells: [[u16; 2]; 9],
    won: [u16; 2],
    /// The open boards that a side can win with one mark.
    ripe: [u16; 2],
    open: u16,
    playable: u16,
    turn: Side,
    tiebreak: Tiebreak,
}

impl Board {
    pub fn new(position: &Ultimate) -> Board {
        let mut board = Board {
            cells: [[0; 2]; 9],
            won: [0; 2],
            ripe: [0; 2],
            open: FULL,
            playable: 0,
            turn: position.side_to_move(),
            tiebreak: position.tiebreak(),
        };
        for small in SmallBoard::all() {
            board.cells[small.index()] = Side::BOTH.map(|side| position.cells(side, small));
            board.judge(small.index());
        }
        let forced = position.forced_board();
        board.send_to(forced.map_or(0, |small| 1 << small.index()));
        board
    }

    #[inline]
    fn judge(&mut self, board: usize) {
        let cells = self.cells[board];
        let free = FULL & !(cells[0] | cells[1]);
        let closed = has_line(cells[0]) | has_line(cells[1]) | (free == 0);
        self.open &= !(u16::from(closed) << board);
        for (side, own) in cells.into_iter().enumerate() {
            self.won[side] |= u16::from(has_line(own)) << board;
            let ripe = u16::from(completions(own) & free != 0) << board;
            self.ripe[side] = (self.ripe[side] & !(1 << board) | ripe) & self.open;
        }
    }

    #[inline]
    fn send_to(&mut self, board: u16) {
        let forced = board & self.open;
        self.playable = if forced == 0 { self.open } else { forced };
    }

    #[inline]
    pub fn play(&mut self, mv: Move) {
        let mover = self.mover();
        self.cells[usize::from(mv.board)][mover] |= 1 << mv.cell;
        self.judge(mv.board.into());
        self.send_to(1 << mv.cell);
        self.turn = self.turn.opponent();
    }

    pub fn after(mut self, mv: Move) -> Board {
        self.play(mv);
        self
    }

    fn mover(&self) -> usize {
        self.turn as usize
    }

    fn waiter(&self) -> usize {
        self.turn.opponent() as usize
    }

    /// The boards that the next move may be in.
    pub fn playable(&self) -> u16 {
        self.playable
    }

    pub fn closed(&self) -> u16 {
        FULL & !self.open
    }

    pub fn free_cells(&self, board: u8) -> u16 {
        let [one, two] = self.cells[usize::from(board)];
        FULL & !(one | two)
    }

    /// The most moves that the game can still take.
    pub fn moves_left(&self) -> u32 {
        let free = |board| self.free_cells(board).count_ones();
        members(self.open).map(free).sum()
    }

    pub fn moves(&self) -> impl Iterator<Item = Move> {
        members(self.playable)
            .flat_map(|board| members(self.free_cells(board)).map(move |cell| Move { board, cell }))
    }

    /// The playable boards that the side to move can win at once.
    pub fn capturable(&self) -> u16 {
        self.ripe[self.mover()] & self.playable
    }

    /// The cells with which the side to move wins `board`.
    pub fn captures(&self, board: u8) -> u16 {
        completions(self.cells[usize::from(board)][self.mover()]) & self.free_cells(board)
    }

    /// The boards that the opponent can win with one mark.
    pub fn threatened(&self) -> u16 {
        self.ripe[self.waiter()]
    }

    /// The boards in which the opponent can complete a line of boards with one mark.
    pub fn deadly(&self) -> u16 {
        self.threatened() & completions(self.won[self.waiter()])
    }

    /// A move that completes a line of boards.
    pub fn winning_move(&self) -> Option<Move> {
        let board = members(self.capturable() & completions(self.won[self.mover()])).next()?;
        let cell = members(self.captures(board)).next()?;
        Some(Move { board, cell })
    }

    /// The result for the side to move, if the game is over.
    #[inline]
    pub fn result(&self) -> Option<Verdict> {
        if has_line(self.won[self.waiter()]) {
            return Some(Verdict::Loss);
        }
        (self.open == 0).then(|| self.by_tiebreak(self.won[self.mover()], self.won[self.waiter()]))
    }

    fn by_tiebreak(&self, own: u16, other: u16) -> Verdict {
        match (self.tiebreak, own.count_ones().cmp(&other.count_ones())) {
            (Tiebreak::MostBoards, Ordering::Greater) => Verdict::Win,
            (Tiebreak::MostBoards, Ordering::Less) => Verdict::Loss,
            _ => Verdict::Draw,
        }
    }

    /// The least and the most that the side to move can get, as far as shows without a search.
    pub fn bounds(&self) -> (Verdict, Verdict) {
        let known = self.result();
        match known.or_else(|| self.winning_move().map(|_| Verdict::Win)) {
            Some(verdict) => (verdict, verdict),
            None => (
                self.ceiling(self.waiter()).for_opponent(),
                self.ceiling(self.mover()),
            ),
        }
    }

    /// What `side` would get if it won every board in which it has room for a line.
    fn ceiling(&self, side: usize) -> Verdict {
        let mut reach = 0;
        for (board, cells) in self.cells.iter().enumerate() {
            reach |= u16::from(has_line(!cells[1 - side])) << board;
        }
        reach = reach & self.open | self.won[side];
        if has_line(reach) {
            Verdict::Win
        } else {
            self.by_tiebreak(reach, self.won[1 - side])
        }
    }

    /// A hash of what matters to the rest of the game, so not of the marks in closed boards.
    pub fn key(&self) -> u64 {
        let mix = |key: u64, word: u64| {
            let product = u128::from(key ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        };
        let pack = |word, set| word << 9 | u64::from(set);
        let overall = [self.won[0], self.won[1], self.open, self.playable];
        let start = mix(0, overall.into_iter().fold(self.turn as u64, pack));
        members(self.open).fold(start, |key, board| {
            mix(
                key,
                self.cells[usize::from(board)].into_iter().fold(0, pack),
            )
        })
    }
}
