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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::rules::Choices;

    fn after(kind: Kind, size: Option<i64>, mv: &str, viewpoint: Side) -> String {
        let choices = Choices {
            size,
            ..Choices::default()
        };
        let start = choices.start(kind, None, 0).unwrap();
        board(&Line::played(start, &[mv.into()]).unwrap().0, viewpoint)
    }

    #[test]
    fn black_sees_the_chess_board_turned_round() {
        let white = after(Kind::Chess, None, "e4", Side::One);
        assert!(white.starts_with("8 r n b q k b n r\n"), "{white}");
        assert!(white.contains("\n4 . . . . P . . .\n"), "{white}");
        let black = after(Kind::Chess, None, "e4", Side::Two);
        assert!(black.starts_with("1 R N B K Q B N R\n"), "{black}");
        assert!(black.ends_with("\n  h g f e d c b a\n"), "{black}");
    }

    #[test]
    fn a_grid_looks_the_same_to_both_sides() {
        for side in Side::BOTH {
            let text = after(Kind::TicTacToe, None, "a1", side);
            assert_eq!(text, "3 . . .\n2 . . .\n1 x . .\n  a b c\n");
        }
    }

    #[test]
    fn two_digit_rows_stay_in_line() {
        let text = after(Kind::TicTacToe, Some(10), "j10", Side::One);
        assert!(text.starts_with("10 . . . . . . . . . x\n 9 ."), "{text}");
        assert!(text.ends_with("\n   a b c d e f g h i j\n"), "{text}");
    }

    #[test]
    fn ultimate_shows_its_small_boards() {
        let text = after(Kind::Ultimate, None, "d6", Side::One);
        let divided = "\n  ------+-------+------\n6 . . . | x . . | . . .\n";
        assert!(text.contains(divided), "{text}");
        assert!(text.ends_with("\n  a b c   d e f   g h i\n"), "{text}");
    }
}
