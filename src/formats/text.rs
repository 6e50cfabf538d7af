//! A board as plain text.

use crate::domain::game::Line;
use crate::domain::rules::{Kind, Side};

/// The board with its coordinates. Seen by black, a chess board is turned round.
pub fn board(line: &Line, viewpoint: Side) -> String {
    let kind = line.position.kind();
    let rows = line.position.board_rows();
    let size = rows.len();
    let flipped = kind == Kind::Chess && viewpoint == Side::Two;
    let order: Vec<usize> = (0..size)
        .map(|place| if flipped { size - 1 - place } else { place })
        .collect();
    let opens_a_block = |place| kind == Kind::Ultimate && matches!(place, 3 | 6);
    let margin = size.to_string().len();
    let across = |label: &str, cells: &[u8], divider: &str| {
        let mut text = format!("{label:>margin$}");
        for (place, &column) in order.iter().enumerate() {
            text.push_str(if opens_a_block(place) { divider } else { " " });
            text.push(cells[column].into());
        }
        text + "\n"
    };

    let mut text = String::new();
    for (place, &row) in order.iter().enumerate() {
        if opens_a_block(place) {
            text += "  ------+-------+------\n";
        }
        text += &across(&(size - row).to_string(), rows[row].as_bytes(), " | ");
    }
    let letters: Vec<u8> = (b'a'..=b'z').collect();
    text + &across("", &letters, "   ")
}
