//! Tic-tac-toe and Ultimate.

use super::canvas::{CELL, Canvas};
use crate::domain::game::Ply;
use crate::domain::rules::tic_tac_toe::TicTacToe;
use crate::domain::rules::ultimate::{SmallBoard, Ultimate};
use crate::domain::rules::{Rules, Side, Square};

const PAPER: &str = "#faf6ec";
const FINE_LINE: &str = "#b9b4a6";
const INK: &str = "#2f3640";
const X: &str = "#c8452f";
const O: &str = "#2569a8";
const LAST_MOVE: &str = "#f2c83c";
const ACTIVE: &str = "#5fb878";
const WINNING: &str = "#f0a020";
const DRAWN: &str = "#c9c7c0";

pub fn tic_tac_toe(canvas: &mut Canvas, position: &TicTacToe, last: Option<Ply>) {
    canvas.background(PAPER);
    rule(canvas, 1, FINE_LINE, 3);
    last_move(canvas, last);
    if let Some([first, .., last]) = position.winning_line().as_deref() {
        highlight(canvas, *first, *last, 1);
    }
    for (square, letter) in canvas.occupied() {
        mark(canvas, letter, square, 1);
    }
}

pub fn ultimate(canvas: &mut Canvas, position: &Ultimate, last: Option<Ply>) {
    let active = position.forced_board();
    let boards = || SmallBoard::all().zip(position.boards());
    let is_over = position.status().outcome().is_some();
    canvas.background(PAPER);
    for (board, state) in boards() {
        if !is_over && state == '.' && active.is_none_or(|active| active == board) {
            canvas.shade("active-board", middle(board), 3, ACTIVE, 0.3);
        }
    }
    rule(canvas, 1, FINE_LINE, 3);
    for (square, letter) in canvas.occupied() {
        mark(canvas, letter, square, 1);
    }
    for (board, state) in boards() {
        match state {
            '.' => {}
            'd' => canvas.shade("drawn-board", middle(board), 3, DRAWN, 0.7),
            _ => canvas.shade("won-board", middle(board), 3, PAPER, 0.7),
        }
    }
    // Drawn again, so that it stands out in a board that it has just closed.
    if let Some((square, letter)) = last_move(canvas, last) {
        mark(canvas, letter, square, 1);
    }
    rule(canvas, 3, INK, 9);
    if let Some([first, _, last]) = position.winning_boards() {
        highlight(canvas, middle(first), middle(last), 3);
    }
    for (board, winner) in boards().filter(|(_, state)| matches!(state, 'x' | 'o')) {
        mark(canvas, winner, middle(board), 3);
    }
}

fn middle(board: SmallBoard) -> Square {
    board.square(4)
}

/// Shades the last move's square, and gives it with its mark.
fn last_move(canvas: &mut Canvas, last: Option<Ply>) -> Option<(Square, char)> {
    let ply = last?;
    let square = Square::read(&ply.text, canvas.size()).ok()?;
    canvas.shade("last-move", square, 1, LAST_MOVE, 0.55);
    Some((square, if ply.side == Side::One { 'x' } else { 'o' }))
}

/// Draws the lines between blocks of so many cells.
fn rule(canvas: &mut Canvas, cells: usize, colour: &str, width: i32) {
    let (side, _) = canvas.extent();
    let lines: String = (0..side)
        .step_by(cells * CELL as usize)
        .skip(1)
        .map(|at| format!("M{at} 0V{side}M0 {at}H{side}"))
        .collect();
    canvas.add(format_args!(
        r#"<path stroke="{colour}" stroke-width="{width}" stroke-linecap="butt" d="{lines}"/>"#
    ));
}

fn mark(canvas: &mut Canvas, letter: char, square: Square, cells: i32) {
    let (x, y) = canvas.centre(square);
    let (colour, path) = match letter {
        'x' => (X, "M-24-24L24 24M24-24L-24 24"),
        _ => (O, "M-27 0A27 27 0 0 0 27 0A27 27 0 0 0-27 0Z"),
    };
    canvas.add(format_args!(
        r#"<path class="mark" transform="translate({x} {y}) scale({cells})" fill="none" stroke="{colour}" stroke-width="11" d="{path}"/>"#
    ));
}

/// A band that goes behind the marks of a winning line, each so many cells wide.
fn highlight(canvas: &mut Canvas, first: Square, last: Square, cells: i32) {
    let ((x1, y1), (x2, y2)) = (canvas.centre(first), canvas.centre(last));
    canvas.add(format_args!(
        r#"<path class="winning-line" stroke="{WINNING}" stroke-opacity="0.45" stroke-width="{}" d="M{x1} {y1}L{x2} {y2}"/>"#,
        cells * 88
    ));
}
