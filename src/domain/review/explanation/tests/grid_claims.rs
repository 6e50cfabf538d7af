//! Checks what a sentence says about a line of tic-tac-toe or Ultimate, by playing moves.

use super::replay::{Replay, items, read};
use crate::domain::review::Theme;
use crate::domain::rules::ultimate::{SmallBoard, Ultimate};
use crate::domain::rules::{Kind, Outcome, Position, Reason, Side};

pub fn check(line: &Replay, claim: &str) {
    let claim = (claim
        .strip_prefix("it goes on to ")
        .or(claim.strip_prefix("it ")))
    .unwrap_or(claim);
    match line.end().kind() {
        Kind::Ultimate => check_ultimate(line, claim),
        _ => check_tic_tac_toe(line, claim),
    }
}

/// The squares on which `side` would win if it were its turn.
pub fn winning_moves(position: &Position, side: Side) -> Vec<String> {
    let rows = position.board_rows().join("/");
    let turned = format!("{rows} {}", position.kind().side_name(side));
    let turned = position.restore(&turned).unwrap();
    let wins = |mv: &String| {
        let outcome = turned.play(mv).unwrap().1.status().outcome();
        outcome.and_then(Outcome::winner) == Some(side)
    };
    let moves = turned.legal_moves().into_iter().map(|mv| mv.to_string());
    moves.filter(wins).collect()
}

fn check_tic_tac_toe(line: &Replay, claim: &str) {
    let side = line.side();
    let threats = |plies: usize| {
        assert_eq!(
            winning_moves(&line.positions[plies], side.opponent()),
            [""; 0]
        );
        winning_moves(&line.positions[plies], side)
    };
    // Each of the opponent's moves was the only one that did not lose at once.
    let is_forced = || {
        let mut replies = line.moves.iter().enumerate().skip(1).step_by(2);
        line.is_proven_win() || replies.all(|(index, mv)| threats(index) == [mv.text.as_str()])
    };
    if let Some([before, from, to]) = read(claim, "{}completes the line from {} to {}") {
        if let Some([square, name]) = read(before, "leaves {} open, where {} ") {
            line.follow(0, square);
            line.assert_side(name, side);
        } else if !before.is_empty() {
            line.follow(0, read::<1>(before, "misses a win: {} ").unwrap()[0]);
        }
        assert!(line.moves.len() == 1 && line.ends_in_win());
        assert_line(line, from, to);
        assert_eq!(line.themes, [Theme::Line]);
    } else if let Some([square]) = read(claim, "which threatens to complete a line at {}") {
        assert!(threats(1).contains(&square.into()));
    } else if let Some([_, name, first]) =
        read(claim, "{} a forced win for {}, which begins with {}")
    {
        line.assert_side(name, side);
        line.follow(0, first);
        assert!(line.is_proven_win());
    } else if claim == "makes a double threat" {
        assert!(threats(1).len() > 1);
    } else if claim == "wins by force" {
        assert!(line.is_proven_win() || is_forced() && threats(line.moves.len()).len() > 1);
    } else {
        let (opening, rest) = claim.split_once(": ").expect(claim);
        let (plies, rest) = line.lead_in(rest);
        let pattern = "{} threatens to complete a line at {}, and {} can block only one";
        let [name, squares, opponent] = read(rest, pattern).expect(rest);
        line.assert_side(name, side);
        line.assert_side(opponent, side.opponent());
        assert_eq!(plies, line.moves.len());
        assert_eq!(threats(plies), items(squares));
        assert!(items(squares).len() > 1 && is_forced());
        assert_eq!(opening.ends_with("a double threat"), plies == 1);
        assert_eq!(line.themes.contains(&Theme::ForcingSequence), plies > 1);
        assert!(line.themes.contains(&Theme::DoubleThreat));
    }
}

/// The marks from one square to the other are the winner's, are enough, and hold the last move.
fn assert_line(line: &Replay, from: &str, to: &str) {
    let place = |text: &str| {
        (
            i32::from(text.as_bytes()[0] - b'a'),
            text[1..].parse::<i32>().unwrap(),
        )
    };
    let (from, to, rows) = (place(from), place(to), line.end().board_rows());
    let (across, up) = (to.0 - from.0, to.1 - from.1);
    assert!(across == 0 || up == 0 || across.abs() == up.abs());
    let step = |n| (from.0 + n * across.signum(), from.1 + n * up.signum());
    let squares = Vec::from_iter((0..=across.abs().max(up.abs())).map(step));
    for &(column, row) in &squares {
        line.assert_side(
            &rows[rows.len() - row as usize][column as usize..][..1],
            line.side(),
        );
    }
    assert!(Some(squares.len() as u64) >= line.end().options().get("win_length").as_u64());
    assert!(squares.contains(&place(&line.moves[0].text)));
}

fn ultimate(position: &Position) -> &Ultimate {
    match position {
        Position::Ultimate(position) => position,
        _ => panic!("not Ultimate"),
    }
}

/// `x`, `o`, `d` or `.` for the small board of this name.
fn state(position: &Position, name: &str) -> String {
    let board = SmallBoard::all().find(|board| board.to_string() == name);
    ultimate(position).boards()[board.expect(name).index()].into()
}

fn has_free_choice(position: &Position) -> bool {
    let open = ultimate(position)
        .boards()
        .into_iter()
        .filter(|&state| state == '.');
    ultimate(position).forced_board().is_none() && open.count() > 1
}

fn check_ultimate(line: &Replay, claim: &str) {
    let (side, start, end) = (line.side(), &line.positions[0], line.end());
    let (opening, rest) = claim.split_once(": ").unwrap_or(("", claim));
    let mut named = "";
    if let Some([name, board]) = read(opening, "sends {} to the {} board") {
        line.assert_side(name, side);
        assert_eq!(ultimate(start).forced_board().unwrap().to_string(), board);
        named = board;
    } else if let Some([name]) = read(opening, "gives {} a free choice of boards") {
        line.assert_side(name, side);
        assert!(has_free_choice(start) && line.themes.contains(&Theme::FreeChoice));
    }
    let (plies, rest) = line.lead_in(rest);
    let is_forced_win = || line.is_proven_win() || line.moves.len() == 1 && line.ends_in_win();
    let sent_nowhere =
        "would send {} to the {} board, which is closed, so {} has a free choice and plays {}";
    let later_choice = "{} {}, after which the best reply, {}, gives {} a free choice of boards";

    if let Some([name, board, _, first]) = read(rest, sent_nowhere) {
        line.assert_side(name, side);
        line.follow(0, first);
        assert!(has_free_choice(start) && state(start, board) != ".");
        let cell = line.prior.unwrap().1.as_bytes().to_vec();
        let index = usize::from((b'9' - cell[1]) % 3 * 3 + (cell[0] - b'a') % 3);
        assert_eq!(SmallBoard::all().nth(index).unwrap().to_string(), board);
    } else if let Some([_, first, reply, name]) = read(rest, later_choice) {
        line.follow(line.follow(0, first), reply);
        line.assert_side(name, side);
        assert!(has_free_choice(&line.positions[2]));
    } else if let Some([mv, name, boards]) =
        read(rest, "{} wins the game for {} with the {} boards")
    {
        assert_eq!(line.follow(plies, mv), line.moves.len());
        assert!(line.ends_in_win() && is_forced_win());
        line.assert_side(name, side);
        assert_eq!(
            Vec::from_iter(items(boards).iter().map(|board| state(end, board))),
            [name; 3]
        );
    } else if let Some([name]) = read(rest, "{} wins the game with the most boards") {
        line.assert_side(name, side);
        assert_eq!(
            end.status().outcome(),
            Some(Outcome::Win(side, Reason::MostBoards))
        );
        assert!(is_forced_win());
    } else if let Some([name, first]) = read(rest, "{} wins the game by force, beginning with {}") {
        line.assert_side(name, side);
        line.follow(0, first);
        assert!(line.is_proven_win());
    } else if rest == "wins the game" || rest == "wins by force" {
        assert!(is_forced_win());
    } else {
        let (rest, name) = rest.split_once(" for ").unwrap_or((rest, ""));
        if !name.is_empty() {
            line.assert_side(name, side);
        }
        let words = Vec::from_iter(rest.split(' '));
        let board = match words[..] {
            [mv, "wins", "that", "board"] => (line.follow(plies, mv), named),
            [mv, "wins", "the", board, "board"] => (line.follow(plies, mv), board),
            ["wins" | "win", "the", board, "board"] => (line.moves.len(), board),
            _ => panic!("unread: {rest}"),
        };
        check_won_board(line, board);
    }
}

/// The board is won by the last of `plies`, and that is more than winning one back.
fn check_won_board(line: &Replay, (plies, board): (usize, &str)) {
    assert_eq!(state(&line.positions[plies - 1], board), ".");
    line.assert_side(&state(&line.positions[plies], board), line.side());
    let own = line.end().kind().side_name(line.side());
    let lead = |position: &Position| -> i32 {
        let won = ultimate(position)
            .boards()
            .into_iter()
            .filter(|state| "xo".contains(*state));
        won.map(|state| if own.contains(state) { 1 } else { -1 })
            .sum()
    };
    let before = match line.prior {
        Some((earlier, _)) if line.is_refutation => earlier,
        _ => &line.positions[0],
    };
    assert!(lead(line.end()) > lead(before));
    assert!(line.themes.contains(&Theme::Board));
}
