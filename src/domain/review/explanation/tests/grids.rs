use std::collections::HashMap;

use super::{explained, notations, replay};
use crate::domain::review::{Evaluation, Explanation, Mistake, Phase, Proof, Theme, explain};
use crate::domain::rules::{Choices, Kind, MoveText, Position, Side};

fn drawn(kind: Kind, options: Choices, rows: &str, rest: &str) -> Position {
    let rows = Vec::from_iter(rows.trim().lines().map(|row| row.replace(' ', "")));
    let text = format!("{} {rest}", rows.join("/"));
    options.start(kind, Some(&text), 0).unwrap()
}

fn unproven(position: &Position, played: &str, best: &str) -> Explanation {
    let even = Evaluation::expected(0.5);
    explained(position, None, (played, even), (best, even))
}

#[test]
fn a_threat_that_is_not_blocked_is_a_line() {
    let rows = "
        . . .
        . x .
        x o .";
    let position = drawn(Kind::TicTacToe, Choices::default(), rows, "o");
    let found = unproven(&position, "a3 c3", "c3 a3 a2");
    assert_eq!(
        found.text,
        "a3 leaves c3 open, where x completes the line from a1 to c3. c3 was better."
    );
    assert_eq!(found.allowed, [Theme::Line]);
}

const OPEN_THREE: &str = "
    . . . . . . . .
    . . . . . . . .
    . . . . . . . .
    . . . . . . . .
    x . . x x x . .
    . . . o o . . .
    . . . . . o . .
    . . . . . . . .";

#[test]
fn an_open_four_is_a_double_threat() {
    let position = drawn(
        Kind::TicTacToe,
        Choices::default().with("win_length", 5),
        OPEN_THREE,
        "o",
    );
    let found = unproven(&position, "a8 c4 b4 g4", "c4");
    assert_eq!(
        found.text,
        "a8 allows a double threat: after c4, x threatens to complete a line at b4 and g4, \
         and o can block only one. c4 was better."
    );
    assert_eq!(notations(&found.refutation), "c4");
}

#[test]
fn a_line_that_would_be_too_long_is_no_threat() {
    let options = Choices::default()
        .with("win_length", 5)
        .with("exact_length", true);
    let found = unproven(
        &drawn(Kind::TicTacToe, options, OPEN_THREE, "o"),
        "a8 c4 g4",
        "c4",
    );
    assert_eq!(found.allowed, []);
    assert!(
        found
            .text
            .contains("c4, which threatens to complete a line at g4")
    );
}

/// The result for the side to move, higher for a quicker win or a slower loss, and the best line.
type Solution = (i32, Vec<MoveText>);

fn solve(position: &Position, solved: &mut HashMap<String, (Position, Solution)>) -> Solution {
    if let Some((_, known)) = solved.get(&position.text()) {
        return known.clone();
    }
    let choices = position.legal_moves().into_iter().map(|mv| {
        let (score, line) = solve(&position.after(&mv).unwrap(), solved);
        (score.signum() - score, [&[mv], &line[..]].concat())
    });
    let solution = choices.max().unwrap_or_else(|| {
        let winner = position.status().outcome().unwrap().winner();
        (if winner.is_some() { -10 } else { 0 }, Vec::new())
    });
    solved.insert(position.text(), (position.clone(), solution.clone()));
    solution
}

#[test]
fn on_three_by_three_the_themes_agree_with_the_solved_game() {
    let mut solved = HashMap::new();
    solve(
        &Choices::default().start(Kind::TicTacToe, None, 0).unwrap(),
        &mut solved,
    );
    assert_eq!(solved.len(), 5478);
    let evaluation = |score: i32, side: Side| {
        Evaluation::solved(match score {
            0 => Proof::Draw,
            1.. => Proof::Win(side),
            _ => Proof::Win(side.opponent()),
        })
    };
    // A win in one ply scores 9, in three plies 7, and so on.
    let themes = |score| match score {
        9 => vec![Theme::Line],
        7 => vec![Theme::DoubleThreat],
        1.. => vec![Theme::DoubleThreat, Theme::ForcingSequence],
        _ => Vec::new(),
    };
    for (position, (score, best_line)) in solved.values() {
        for played in position.legal_moves() {
            let (_, (reply_score, reply_line)) = &solved[&position.after(&played).unwrap().text()];
            if -reply_score.signum() == score.signum() {
                continue;
            }
            let side = position.side_to_move();
            let mistake = Mistake {
                position,
                previous: None,
                played,
                best_line,
                reply_line,
                before: evaluation(*score, side),
                after: evaluation(*reply_score, side.opponent()),
            };
            let found = explain(&mistake);
            replay::check(&mistake, &found);
            let expected = (themes(*reply_score), themes(*score));
            assert_eq!((found.allowed, found.missed), expected, "{}", found.text);
        }
    }
}

/// O has the north-west and north boards, and two in a row in the north-east and south-west ones.
const TWO_BOARDS_DOWN: &str = "
    o o o  o o o  o o .
    . . .  . . .  . . .
    x . .  x . .  x . .
    . . .  . . .  . . .
    . . .  . x .  . . .
    . . .  . . .  . . .
    . . .  x x .  . x .
    . . .  . . .  . . .
    o o .  . . .  x x .";

fn ultimate(to_move: &str) -> Position {
    drawn(Kind::Ultimate, Choices::default(), TWO_BOARDS_DOWN, to_move)
}

#[test]
fn sending_the_opponent_to_the_third_board_of_a_row_loses_the_game() {
    let found = unproven(&ultimate("x c"), "f6 i9", "d5");
    assert_eq!(
        found.text,
        "f6 sends o to the north-east board: i9 wins the game for o with the north-west, north \
         and north-east boards. d5 was better."
    );
    assert_eq!(found.allowed, [Theme::Line]);
}

#[test]
fn sending_the_opponent_to_two_in_a_row_loses_a_board() {
    let found = unproven(&ultimate("x c"), "d4 c1 g2 a5", "d5");
    assert_eq!(
        found.text,
        "d4 sends o to the south-west board: c1 wins that board. d5 was better."
    );
    assert_eq!(found.allowed, [Theme::Board]);
}

#[test]
fn a_board_that_is_answered_by_another_is_no_gain() {
    for line in ["d4 c1 i1", "d4 c1"] {
        let found = unproven(&ultimate("x c"), line, "d5");
        assert!(!found.allowed.contains(&Theme::Board), "{}", found.text);
    }
}

#[test]
fn pointing_to_a_closed_board_gives_a_free_choice() {
    let found = unproven(&ultimate("x c"), "d6 i9", "d5");
    assert_eq!(found.allowed, [Theme::Line, Theme::FreeChoice]);
    let found = unproven(&ultimate("x c"), "d6 a5", "d5");
    assert_eq!(
        found.text,
        "d6 would send o to the north-west board, which is closed, so o has a free choice and \
         plays a5. d5 was better."
    );
}

#[test]
fn every_game_begins_in_the_opening_and_a_full_board_is_an_endgame() {
    for kind in Kind::ALL {
        let start = Choices::default().start(kind, None, 0).unwrap();
        assert_eq!(Phase::of(&start), Phase::Opening);
    }
    let phase = |rows| Phase::of(&drawn(Kind::TicTacToe, Choices::default(), rows, "x"));
    assert_eq!(phase("x.o\n...\n..."), Phase::Middlegame);
    assert_eq!(phase("xox\noxo\n..."), Phase::Endgame);
    assert_eq!(Phase::of(&ultimate("x c")), Phase::Middlegame);
}
