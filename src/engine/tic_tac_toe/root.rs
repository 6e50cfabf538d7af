//! Chooses the first move, by ever deeper searches until one proves the result.

use std::cmp::Reverse;

use rand::RngExt;
use rand::rngs::SmallRng;

use super::board::{Board, Cell};
use super::score::{self, Score, WIN, win_at};
use super::search::{Bounds, EXHAUSTIVE, MOVE, Search};
use super::tactics::{self, Forced};

/// With this many useful cells, as on 4×4, the exhaustive search is all that is needed.
const FEW_CELLS: usize = 16;
/// With more useful cells than this, the exhaustive search seldom ends.
const SOLVABLE_CELLS: usize = 36;
const MOST_DEPTH: i16 = 60 * MOVE;
/// What is spent, at least, on looking for a shorter win than the one found.
const SHORTENING_NODES: u64 = 30_000;

struct Candidate {
    cell: Cell,
    /// Added to a guessed score, so that games vary and keep near the centre.
    bonus: Score,
}

pub struct Choice {
    pub cell: Cell,
    pub score: Score,
    /// Whether the score comes from an exhaustive search.
    pub exact: bool,
}

/// The useful cells, or any if none is, the most urgent first. A `whim` blurs the order.
pub fn by_urgency(board: &Board, whim: Score, rng: &mut SmallRng) -> Vec<Cell> {
    let mut cells: Vec<Cell> = tactics::useful_cells(board).collect();
    if cells.is_empty() {
        cells.extend(board.empty_cells());
    }
    cells.sort_by_cached_key(|&cell| {
        let luck = if whim > 0 {
            rng.random_range(10..20)
        } else {
            1
        };
        let urgency = u64::from(tactics::urgency(board, cell));
        (Reverse(urgency * luck), board.remoteness(cell))
    });
    cells
}

/// Chance decides between moves within `whim` points. Gives nothing only on a full board.
pub fn choose(search: &mut Search, whim: Score, rng: &mut SmallRng) -> Option<Choice> {
    let board = &search.board;
    let choice = |cell, score| Choice {
        cell,
        score,
        exact: false,
    };
    let cells = match tactics::forced(board) {
        Some(Forced::Win(cell)) => return Some(choice(cell, win_at(1))),
        Some(Forced::Lose(cell)) => return Some(choice(cell, -win_at(2))),
        Some(Forced::Fork(cell)) => return Some(choice(cell, win_at(3))),
        Some(Forced::Block(cell)) => vec![cell],
        None => {
            let mut cells = by_urgency(board, whim, rng);
            if let Some(defences) = tactics::defences(board) {
                cells.retain(|cell| defences.contains(cell));
            }
            cells
        }
    };
    let mut choice = choice(*cells.first()?, 0);
    let candidate = |cell| Candidate {
        cell,
        bonus: rng.random_range(0..=whim) - remoteness_cost(board, cell, whim),
    };
    let mut moves: Vec<_> = cells.into_iter().map(candidate).collect();
    deepen(search, &mut moves, &mut choice);
    Some(choice)
}

/// The best of `cells`, which may leave out the move that is forced.
pub fn choose_among(search: &mut Search, mut cells: Vec<Cell>) -> Option<Choice> {
    let board = &search.board;
    cells.sort_by_cached_key(|&cell| {
        (
            Reverse(tactics::urgency(board, cell)),
            board.remoteness(cell),
        )
    });
    let win = (board.cells_with(board.turn(), 1, 1)).find(|cell| cells.contains(cell));
    let mut choice = Choice {
        cell: win.or(cells.first().copied())?,
        score: win.map_or(0, |_| win_at(1)),
        exact: false,
    };
    if win.is_none() {
        let candidate = |cell| Candidate {
            cell,
            bonus: -remoteness_cost(board, cell, 0),
        };
        let mut moves: Vec<_> = cells.into_iter().map(candidate).collect();
        deepen(search, &mut moves, &mut choice);
    }
    Some(choice)
}

/// On an empty board the guesses are too noisy to find the centre by themselves.
fn remoteness_cost(board: &Board, cell: Cell, whim: Score) -> Score {
    let half_cells = board.remoteness(cell).isqrt() as Score;
    match (board.is_empty(), whim) {
        (false, _) => half_cells,
        (true, 0) => 20 * half_cells,
        (true, _) => 20 * (half_cells - 2).max(0),
    }
}

fn deepen(search: &mut Search, moves: &mut [Candidate], choice: &mut Choice) {
    let useful = tactics::useful_cells(&search.board).count();
    if useful <= FEW_CELLS {
        pass(search, moves, EXHAUSTIVE, choice);
        return;
    }
    let solvable =
        useful <= SOLVABLE_CELLS || tactics::cannot_win(&search.board, search.board.turn());
    let mut guesses = Vec::new();
    for depth in (0..MOST_DEPTH).step_by(MOVE as usize) {
        if pass(search, moves, depth, choice).is_none() {
            break;
        }
        if score::is_decisive(choice.score) {
            if WIN - choice.score.abs() <= Score::from(depth / MOVE) + 4 {
                break;
            }
            let limit = 2 * search.meter.nodes() + SHORTENING_NODES;
            search.node_limit = search.node_limit.min(limit);
            continue;
        }
        guesses.push(choice.score);
        let node_limit = search.meter.nodes() * 3 / 2 + 2 * moves.len() as u64;
        if solvable && try_to_solve(search, moves, node_limit, choice) {
            return;
        }
    }
    let has_budget_left = !score::is_decisive(choice.score) && !search.meter.is_spent();
    if has_budget_left && try_to_solve(search, moves, u64::MAX, choice) {
        return;
    }
    // Guesses swing with whoever moved last, and two depths together cancel that.
    if let [.., before, last] = guesses[..]
        && !score::is_decisive(choice.score)
    {
        choice.score = (before + last) / 2;
    }
}

/// The table keeps what a failed attempt learnt.
fn try_to_solve(
    search: &mut Search,
    moves: &mut [Candidate],
    node_limit: u64,
    choice: &mut Choice,
) -> bool {
    let mut attempt = Choice { ..*choice };
    search.node_limit = node_limit;
    let solved = pass(search, moves, EXHAUSTIVE, &mut attempt).is_some();
    search.node_limit = u64::MAX;
    if solved {
        *choice = attempt;
    }
    solved
}

/// Searches every move and puts the best first. If it is cut short it gives nothing, but `choice`
/// has what it found so far.
fn pass(
    search: &mut Search,
    moves: &mut [Candidate],
    depth: i16,
    choice: &mut Choice,
) -> Option<()> {
    let (mut best, mut best_score) = (-WIN, -WIN);
    for index in 0..moves.len() {
        let Candidate { cell, bonus } = moves[index];
        let bonus_on = |score| {
            if depth == EXHAUSTIVE || score::is_decisive(score) {
                0
            } else {
                bonus
            }
        };
        let bounds = Bounds::above(best - bonus_on(best));
        let score = if index == 0 {
            search.try_move(cell, 0, depth, bounds)?
        } else {
            let saving = if index >= 8 && depth > MOVE { MOVE } else { 0 };
            search.try_later_move(cell, 0, depth, saving, bounds)?
        };
        if score > bounds.alpha {
            (best, best_score) = (score + bonus_on(score), score);
            moves[..=index].rotate_right(1);
            // A loss is not proven until every move is tried, and a proof is never given up.
            let is_news = match choice.score {
                proof if score::is_decisive(proof) => proof > 0 && score > proof,
                _ => !score::is_lost(score),
            };
            if is_news {
                (choice.cell, choice.score) = (cell, score);
            }
        } else if score::is_lost(best) && !score::is_lost(choice.score) {
            choice.cell = moves
                .get(index + 1)
                .map_or(choice.cell, |untried| untried.cell);
        }
    }
    if score::is_lost(best_score) {
        (choice.cell, choice.score) = (moves.first()?.cell, best_score);
    }
    choice.exact = depth == EXHAUSTIVE;
    Some(())
}

/// The play that the search expects, beginning with `first`.
pub fn line(search: &mut Search, first: Cell) -> Vec<Cell> {
    let board = &mut search.board;
    let (mut line, mut next) = (Vec::new(), Some(first));
    while let Some(cell) = next.filter(|&cell| board.empty_cells().any(|empty| empty == cell)) {
        line.push(cell);
        if board.prospects(board.turn(), cell).windows_lacking(1) > 0 {
            break;
        }
        board.play(cell);
        let remembered = || search.table.get(board.key()).map(|entry| entry.best);
        next = tactics::forced(board).map(Forced::cell).or_else(remembered);
    }
    line
}
