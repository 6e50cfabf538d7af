use super::canvas::{CELL, Canvas};
use super::pieces;
use crate::domain::game::Ply;
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{Rules, Side, Square};

const LIGHT: &str = "#eee4cf";
const DARK: &str = "#8aa58f";
const LAST_MOVE: &str = "#f2c83c";
const CHECK: &str = "#e0362c";

pub fn draw(canvas: &mut Canvas, position: &Chess, last: Option<Ply>) {
    canvas.background(LIGHT);
    let dark: String = Square::all(8)
        .filter(|square| (square.column() + square.row()) % 2 == 0)
        .map(|square| canvas.centre(square))
        .map(|(x, y)| format!("M{} {}h{CELL}v{CELL}h-{CELL}z", x - CELL / 2, y - CELL / 2))
        .collect();
    canvas.add(format_args!(r#"<path fill="{DARK}" d="{dark}"/>"#));

    for square in last.iter().flat_map(squares_of) {
        canvas.shade("last-move", square, 1, LAST_MOVE, 0.55);
    }
    let king_to_move = match position.side_to_move() {
        Side::One => 'K',
        Side::Two => 'k',
    };
    for (square, letter) in canvas.occupied() {
        let (x, y) = canvas.centre(square);
        if position.is_check() && letter == king_to_move {
            canvas.add(format_args!(
                r#"<circle class="check" cx="{x}" cy="{y}" r="48" fill="{CHECK}" fill-opacity="0.85"/>"#
            ));
        }
        canvas.add(format_args!(
            r#"<g class="piece" transform="translate({} {})">{}</g>"#,
            x - CELL / 2,
            y - CELL / 2,
            pieces::shapes(letter).unwrap_or_default()
        ));
    }
}

/// Where the piece came from and went. Chess960 stores castling as the king taking its rook.
fn squares_of(ply: &Ply) -> impl Iterator<Item = Square> {
    let read = |range| Square::read(ply.text.get(range)?, 8).ok();
    let (from, named) = (read(0..2), read(2..4));
    let king_on = |column| Square::new(column, named?.row().into(), 8);
    let to = match ply.notation.trim_end_matches(['+', '#']) {
        "O-O" => king_on(6),
        "O-O-O" => king_on(2),
        _ => named,
    };
    from.into_iter().chain(to.filter(|_| to != from))
}
