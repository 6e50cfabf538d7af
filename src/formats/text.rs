//! A board as plain text.

use crate::domain::game::Line;
use crate::domain::rules::{Facts, Side};

/// The board with its coordinates, as the side `viewpoint` sees it.
pub fn board(line: &Line, viewpoint: Side) -> String {
    let (position, facts) = (&line.position, line.position.kind().facts());
    diagram(facts, &position.board_rows(), viewpoint, 0)
}

/// Draws `rows`, which are ASCII and of one length, with at least `margin` places for their numbers.
pub fn diagram(facts: &Facts, rows: &[String], viewpoint: Side, margin: usize) -> String {
    let (height, width) = (rows.len(), rows.first().map_or(0, String::len));
    let flipped = facts.board_turns && viewpoint == Side::Two;
    let in_order = |count| (0..count).map(move |at| if flipped { count - 1 - at } else { at });
    let opens_a_block =
        |at: usize| at > 0 && facts.block_size.is_some_and(|size| at.is_multiple_of(size));
    let margin = margin.max(height.to_string().len());
    let across = |label: &str, cells: &[u8], divider: &str| {
        let mut text = format!("{label:>margin$}");
        for (place, column) in in_order(width).enumerate() {
            text.push_str(if opens_a_block(place) { divider } else { " " });
            text.push(cells[column].into());
        }
        text + "\n"
    };

    let mut text = String::new();
    for (place, row) in in_order(height).enumerate() {
        if opens_a_block(place) {
            let rule = across("", &vec![b'-'; width], " | ").replace(" | ", "-+-");
            text += &(rule[..=margin].to_owned() + &rule[margin + 1..].replace(' ', "-"));
        }
        text += &across(&(height - row).to_string(), rows[row].as_bytes(), " | ");
    }
    let letters: Vec<u8> = (b'a'..=b'z').collect();
    text + &across("", &letters, "   ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::rules::{Choices, Kind};

    fn after(kind: Kind, size: Option<i64>, mv: &str, viewpoint: Side) -> String {
        let start = Choices::default()
            .with("size", size)
            .start(kind, None, 0)
            .unwrap();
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
    fn a_board_need_not_be_square() {
        let rows = ["K..".into(), "..k".into()];
        let text = diagram(Kind::Chess.facts(), &rows, Side::Two, 0);
        assert_eq!(text, "1 k . .\n2 . . K\n  c b a\n");
    }

    #[test]
    fn ultimate_shows_its_small_boards() {
        let text = after(Kind::Ultimate, None, "d6", Side::One);
        let divided = "\n  ------+-------+------\n6 . . . | x . . | . . .\n";
        assert!(text.contains(divided), "{text}");
        assert!(text.ends_with("\n  a b c   d e f   g h i\n"), "{text}");
    }
}
