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
use crate::domain::rules::{Details, Side};
use canvas::Canvas;

pub use pieces::piece;

/// The board with its coordinates and last move. Seen by black, a chess board is turned round.
pub fn board(line: &Line, viewpoint: Side) -> String {
    let rows = line.position.board_rows();
    let details = line.position.details();
    let flipped = matches!(details, Details::Chess { .. }) && viewpoint == Side::Two;
    let mut canvas = Canvas::new(rows.len() as u8, flipped, &line.position.text());
    match details {
        Details::TicTacToe { winning_line } => {
            grid::tic_tac_toe(&mut canvas, line, winning_line.as_deref());
        }
        Details::Ultimate {
            active_board,
            boards,
            winning_boards,
        } => grid::ultimate(&mut canvas, line, active_board, boards, winning_boards),
        Details::Chess { check } => chess::draw(&mut canvas, line, check),
    }
    canvas.finish()
}
