//! A board as SVG. Everything is a shape with presentation attributes: a picture needs no font,
//! style sheet or script, and holds no text that a user wrote.

mod canvas;
mod chess;
mod grid;
mod lettering;
mod pieces;

#[cfg(test)]
mod tests;

use crate::domain::game::Line;
use crate::domain::rules::{Position, Side};

pub(super) use canvas::{Canvas, FRAME};
pub use pieces::piece;

/// The board with its coordinates and last move, as the side `viewpoint` sees it.
pub fn board(line: &Line, viewpoint: Side) -> String {
    let canvas = draw(line, viewpoint);
    canvas.document(canvas.elements())
}

pub(super) fn draw(line: &Line, viewpoint: Side) -> Canvas {
    let mut canvas = Canvas::new(&line.position, viewpoint);
    match &line.position {
        Position::TicTacToe(position) => grid::tic_tac_toe(&mut canvas, position, line.last_move),
        Position::Ultimate(position) => grid::ultimate(&mut canvas, position, line.last_move),
        Position::Chess(position) => chess::draw(&mut canvas, position, line.last_move),
    }
    canvas
}
