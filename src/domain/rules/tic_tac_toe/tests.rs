use std::collections::HashSet;

use super::*;

fn winning_line(text: &str, win_length: u8) -> Option<String> {
    let line = TicTacToe::from_text(text, win_length, false)
        .unwrap()
        .winning_line()?;
    Some(Vec::from_iter(line.iter().map(Square::to_string)).join(" "))
}

#[test]
fn three_by_three_has_255168_games_and_5478_positions() {
    fn walk(at: &TicTacToe, results: &mut [u32; 3], seen: &mut HashSet<PerSide<[u32; 19]>>) {
        seen.insert(at.marks);
        match at.status() {
            Status::Over(outcome) => results[outcome.winner().map_or(2, |side| side as usize)] += 1,
            Status::ToMove(_) => {
                for mv in at.legal_moves() {
                    walk(&at.play(mv).unwrap(), results, seen);
                }
            }
        }
    }
    let (mut results, mut seen) = ([0; 3], HashSet::new());
    walk(&TicTacToe::empty(3, 3, Side::One), &mut results, &mut seen);
    assert_eq!(results, [131_184, 77_904, 46_080]);
    assert_eq!(seen.len(), 5478);
}

#[test]
fn a_longer_line_wins_and_is_shown_whole() {
    let gap = TicTacToe::from_text("...../...../xx.xx/oo.../oo... x", 3, false).unwrap();
    let won = gap.play(gap.read_move(" C3 ").unwrap()).unwrap();
    assert_eq!(
        won.status(),
        Status::Over(Outcome::Win(Side::One, Reason::Line))
    );
    assert_eq!(
        winning_line(&won.position_text(), 3).unwrap(),
        "a3 b3 c3 d3 e3"
    );
}

#[test]
fn with_exact_length_only_a_line_of_that_length_wins() {
    let exact = |text: &str| TicTacToe::from_text(text, 3, true).unwrap();
    let gap = exact("...../...../xx.xx/oo.../oo... x");
    let long = gap.play(gap.read_move("c3").unwrap()).unwrap();
    assert_eq!(long.status(), Status::ToMove(Side::Two));
    assert_eq!(exact(&long.position_text()), long);

    let crossing = exact("..x../..x../xx.xx/oo.../oo... x");
    let won = crossing.play(crossing.read_move("c3").unwrap()).unwrap();
    let line = won.winning_line().unwrap();
    assert_eq!(
        Vec::from_iter(line.iter().map(Square::to_string)),
        ["c3", "c4", "c5"]
    );
}

#[test]
fn a_double_win_shows_one_straight_line() {
    assert_eq!(winning_line("xxx/xoo/xoo o", 3).unwrap(), "a1 a2 a3");
    assert_eq!(
        winning_line("o.../.o../..o./...o x", 3).unwrap(),
        "a4 b3 c2 d1"
    );
}

#[test]
fn a_line_does_not_wrap_round_the_edge() {
    assert_eq!(winning_line("..xx/x.../..../.... o", 3), None);
}

#[test]
fn a_win_on_the_last_cell_is_no_draw() {
    let last = TicTacToe::from_text("xox/oxo/ox. x", 3, false).unwrap();
    let full = last.play(last.read_move("c1").unwrap()).unwrap();
    assert_eq!(
        full.status(),
        Status::Over(Outcome::Win(Side::One, Reason::Line))
    );
}

#[test]
fn squares_beyond_the_edge_are_off_the_board_and_the_rest_unreadable() {
    let empty = TicTacToe::empty(3, 3, Side::One);
    for text in ["d1", "a4", "a0", "z99999999999999999999"] {
        let read = empty.read_move(text);
        assert!(
            matches!(read, Err(MoveError::Illegal(&grid::OFF_BOARD, _))),
            "{text}"
        );
    }
    for text in ["", "5", "a", "aa1", "a-1", "é1", "a1b", "a１"] {
        assert!(
            matches!(empty.read_move(text), Err(MoveError::Unreadable { .. })),
            "{text}"
        );
    }
}
