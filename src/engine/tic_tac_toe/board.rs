//! A board seen as its windows: every straight run of `win_length` cells. A window is open to a
//! side while the opponent has no mark in it, and then it lacks some number of marks. Where the
//! length must be exact, a side's own mark on a flank, just beyond either end, closes it too.

use arrayvec::ArrayVec;

use crate::domain::rules::tic_tac_toe::{SIZES, TicTacToe};
use crate::domain::rules::{PerSide, Rules, Side, Square};

const MOST_SIZE: usize = *SIZES.end() as usize;
pub const MOST_CELLS: usize = MOST_SIZE * MOST_SIZE;
const MOST_WINDOWS_OF_A_CELL: usize = 4 * MOST_SIZE.div_ceil(2);

/// A square, counted in the order of [`Square::all`].
pub type Cell = u16;
pub type Cells = ArrayVec<Cell, MOST_CELLS>;

/// What a window counts for in the order of moves, by the marks that it lacks.
const fn urgency(lacking: usize) -> u64 {
    1 << (MOST_SIZE - lacking + 5_usize.saturating_sub(lacking))
}

/// A sum over the windows through a cell that are open to one side, packed so that one addition
/// updates it: their urgency in the low half, then a byte each to count those that lack 1, 2 and 3.
#[derive(Clone, Copy, Default)]
pub struct Prospects(u64);

impl Prospects {
    const OF_WINDOW: [u64; MOST_SIZE + 1] = {
        let mut table = [0; MOST_SIZE + 1];
        let mut lacking = 1;
        while lacking <= MOST_SIZE {
            let count = if lacking <= 3 {
                1 << (24 + 8 * lacking)
            } else {
                0
            };
            table[lacking] = urgency(lacking) + count;
            lacking += 1;
        }
        table
    };

    pub fn urgency(self) -> u32 {
        self.0 as u32
    }

    pub fn windows_lacking(self, marks: u8) -> u8 {
        (self.0 >> (24 + 8 * marks)) as u8
    }
}

#[derive(Clone, Copy)]
struct Window {
    first: Cell,
    step: u16,
    marks: PerSide<u8>,
    /// The marks that close it to a side.
    closers: PerSide<u8>,
    /// The sum of its empty cells, which names the last one without a search.
    empty_sum: u16,
}

pub struct Board {
    size: u8,
    win_length: u8,
    turn: Side,
    /// Tells apart the positions that follow from the one this board was made for.
    key: u64,
    marks: Vec<Option<Side>>,
    windows: Vec<Window>,
    windows_of: Vec<ArrayVec<u16, MOST_WINDOWS_OF_A_CELL>>,
    /// The windows that each cell flanks; empty unless the length must be exact.
    flanked_by: Vec<ArrayVec<u16, 8>>,
    prospects: PerSide<Vec<Prospects>>,
    /// How many windows are open to a side, by the marks that they lack.
    open: PerSide<[u16; MOST_SIZE + 1]>,
}

impl Board {
    pub fn new(position: &TicTacToe) -> Board {
        let cells = usize::from(position.size()).pow(2);
        let mut board = Board {
            size: position.size(),
            win_length: position.win_length(),
            turn: position.side_to_move(),
            key: 0,
            marks: Square::all(position.size())
                .map(|square| position.mark_at(square))
                .collect(),
            windows: Vec::new(),
            windows_of: vec![ArrayVec::new(); cells],
            flanked_by: vec![ArrayVec::new(); cells * usize::from(position.is_length_exact())],
            prospects: PerSide::from_fn(|_| vec![Prospects::default(); cells]),
            open: PerSide::default(),
        };
        let (size, reach) = (i32::from(board.size), i32::from(board.win_length) - 1);
        for (first, from) in (0..).zip(Square::all(board.size)) {
            for (across, up) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
                let step = across * size + up;
                let cell_at = |place: i32| {
                    let (column, row) = (i32::from(from.column()), i32::from(from.row()));
                    Square::new(column + across * place, row + up * place, position.size())
                        .map(|_| (i32::from(first) + step * place) as Cell)
                };
                if cell_at(reach).is_some() {
                    let flanks = [-1, reach + 1]
                        .map(|place| cell_at(place).filter(|_| position.is_length_exact()));
                    board.add_window(first, step as u16, flanks);
                }
            }
        }
        board
    }

    fn add_window(&mut self, first: Cell, step: u16, flanks: [Option<Cell>; 2]) {
        let mut window = Window {
            first,
            step,
            marks: PerSide::default(),
            closers: PerSide::default(),
            empty_sum: 0,
        };
        for cell in self.cells_of(&window) {
            self.windows_of[usize::from(cell)].push(self.windows.len() as u16);
            match self.marks[usize::from(cell)] {
                Some(side) => window.marks[side] += 1,
                None => window.empty_sum += cell,
            }
        }
        window.closers = PerSide::from_fn(|side| window.marks[side.opponent()]);
        for flank in flanks.into_iter().flatten().map(usize::from) {
            self.flanked_by[flank].push(self.windows.len() as u16);
            if let Some(side) = self.marks[flank] {
                window.closers[side] += 1;
            }
        }
        self.windows.push(window);
        for side in Side::BOTH {
            self.recount(&window, side, None, self.lacking(&window, side));
        }
    }

    fn cells_of(&self, window: &Window) -> impl Iterator<Item = Cell> + use<> {
        let Window { first, step, .. } = *window;
        (0..u16::from(self.win_length)).map(move |place| first + place * step)
    }

    fn lacking(&self, window: &Window, side: Side) -> Option<u8> {
        (window.closers[side] == 0).then(|| self.win_length - window.marks[side])
    }

    #[inline(always)]
    fn recount(&mut self, window: &Window, side: Side, before: Option<u8>, after: Option<u8>) {
        let mut change = 0_u64;
        if let Some(lacking) = before.map(usize::from) {
            self.open[side][lacking] -= 1;
            change = change.wrapping_sub(Prospects::OF_WINDOW[lacking]);
        }
        if let Some(lacking) = after.map(usize::from) {
            self.open[side][lacking] += 1;
            change = change.wrapping_add(Prospects::OF_WINDOW[lacking]);
        }
        if change != 0 {
            let cells = self.cells_of(window);
            let prospects = &mut self.prospects[side][..];
            for cell in cells.map(usize::from) {
                prospects[cell].0 = prospects[cell].0.wrapping_add(change);
            }
        }
    }

    pub fn play(&mut self, cell: Cell) {
        self.marks[usize::from(cell)] = Some(self.turn);
        self.change_windows(cell, 1);
        self.turn = self.turn.opponent();
    }

    /// Takes back the last move, which was at `cell`.
    pub fn undo(&mut self, cell: Cell) {
        self.turn = self.turn.opponent();
        self.marks[usize::from(cell)] = None;
        self.change_windows(cell, -1);
    }

    /// `marks` is 1 to add the mover's mark, and -1 to remove it.
    #[inline(always)]
    fn change_windows(&mut self, cell: Cell, marks: i8) {
        let (side, at) = (self.turn, usize::from(cell));
        let add = |count: &mut u8| *count = count.wrapping_add_signed(marks);
        self.key ^= scramble(u64::from(cell) * 2 + side as u64 + 1);
        for place in 0..self.windows_of[at].len() {
            self.change_window(self.windows_of[at][place], |window| {
                add(&mut window.marks[side]);
                add(&mut window.closers[side.opponent()]);
                window.empty_sum =
                    (window.empty_sum).wrapping_add_signed(-i16::from(marks) * cell as i16);
            });
        }
        for place in 0..self.flanked_by.get(at).map_or(0, ArrayVec::len) {
            self.change_window(self.flanked_by[at][place], |window| {
                add(&mut window.closers[side])
            });
        }
    }

    #[inline(always)]
    fn change_window(&mut self, index: u16, change: impl Fn(&mut Window)) {
        let window = &mut self.windows[usize::from(index)];
        let old = *window;
        change(window);
        let new = *window;
        for side in Side::BOTH {
            let (before, after) = (self.lacking(&old, side), self.lacking(&new, side));
            if before != after {
                self.recount(&new, side, before, after);
            }
        }
    }

    pub fn turn(&self) -> Side {
        self.turn
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    pub fn square(&self, cell: Cell) -> Option<Square> {
        let size = u16::from(self.size);
        Square::new((cell / size).into(), (cell % size).into(), self.size)
    }

    /// The squared distance from the centre, in half cells.
    pub fn remoteness(&self, cell: Cell) -> u32 {
        let size = u16::from(self.size);
        let offset = |place: u16| u32::from((2 * place + 1).abs_diff(size)).pow(2);
        offset(cell / size) + offset(cell % size)
    }

    /// How many windows are open to `side`, by the marks that they lack.
    pub fn open_windows(&self, side: Side) -> &[u16] {
        &self.open[side][..=usize::from(self.win_length)]
    }

    pub fn prospects(&self, side: Side, cell: Cell) -> Prospects {
        self.prospects[side][usize::from(cell)]
    }

    pub fn is_length_exact(&self) -> bool {
        !self.flanked_by.is_empty()
    }

    /// Whether a mark here would close a window to its own side, for either side.
    pub fn flanks_open_window(&self, cell: Cell) -> bool {
        let mut indices = self.flanked_by.get(usize::from(cell)).into_iter().flatten();
        indices.any(|&index| self.windows[usize::from(index)].closers.0.contains(&0))
    }

    pub fn is_empty(&self) -> bool {
        self.marks.iter().all(Option::is_none)
    }

    pub fn empty_cells(&self) -> impl Iterator<Item = Cell> {
        let cells = (0..).zip(&self.marks);
        cells.filter_map(|(cell, mark)| mark.is_none().then_some(cell))
    }

    /// The empty cells at which `side` has at least `windows` windows that lack `marks`.
    pub fn cells_with(&self, side: Side, windows: u8, marks: u8) -> impl Iterator<Item = Cell> {
        let worth_a_look = self.open[side][usize::from(marks)] >= windows.into();
        let prospects = if worth_a_look {
            &self.prospects[side][..]
        } else {
            &[]
        };
        prospects
            .iter()
            .enumerate()
            .filter_map(move |(cell, here)| {
                (here.windows_lacking(marks) >= windows && self.marks[cell].is_none())
                    .then_some(cell as Cell)
            })
    }

    /// Where `side` would threaten to win after a mark at the empty `cell`. Cells may repeat.
    pub fn threats_after(&self, side: Side, cell: Cell) -> impl Iterator<Item = Cell> {
        let indices = self.windows_of[usize::from(cell)].iter();
        indices
            .map(|&index| &self.windows[usize::from(index)])
            .filter(move |window| self.lacking(window, side) == Some(2))
            .map(move |window| window.empty_sum - cell)
    }

    /// Whether two cells lie in one straight line, near enough to share a window.
    pub fn are_in_reach(&self, a: Cell, b: Cell) -> bool {
        let size = u16::from(self.size);
        let (across, up) = ((a / size).abs_diff(b / size), (a % size).abs_diff(b % size));
        (across == 0 || up == 0 || across == up) && across.max(up) < self.win_length.into()
    }
}

fn scramble(number: u64) -> u64 {
    let round = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = round(round(round(number)));
    bits ^ bits >> 32
}
