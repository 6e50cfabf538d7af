//! The themes of Ultimate tic-tac-toe.

use super::line::{Explained, Line, Point, Step};
use super::{Phase, Theme};
use crate::domain::listed;
use crate::domain::rules::ultimate::{SmallBoard, Ultimate};
use crate::domain::rules::{Rules, Side};

/// Further down a line than this, the winning of a small board is only the engine's guess.
const BOARD_PLIES: usize = 3;

impl Explained for Ultimate {
    const THEMES: &'static [Theme] = &[Theme::Line, Theme::Board, Theme::FreeChoice];

    fn phase(&self) -> Phase {
        let marks_in = |board| Side::BOTH.map(|side| self.cells(side, board).count_ones());
        let marks: u32 = SmallBoard::all().flat_map(marks_in).sum();
        match (closed_boards(self), marks) {
            (4.., _) | (_, 50..) => Phase::Endgame,
            (0, ..18) => Phase::Opening,
            _ => Phase::Middlegame,
        }
    }

    fn point(line: &Line<Self>, other: &Line<Self>) -> Option<Point> {
        let mut point = won_game(line)
            .or_else(|| won_board(line, other))
            .or_else(|| free_choice(line))?;
        let steps = &line.steps[..point.plies];
        let replies = steps.iter().skip(1).step_by(2);
        if line
            .mistake()
            .into_iter()
            .chain(replies)
            .any(gives_free_choice)
        {
            point.themes.push(Theme::FreeChoice);
        }
        Some(point)
    }
}

fn closed_boards(position: &Ultimate) -> usize {
    let boards = SmallBoard::all();
    boards.filter(|&board| position.is_closed(board)).count()
}

fn board_won_by(step: &Step<Ultimate>) -> Option<SmallBoard> {
    let (board, _) = SmallBoard::locate(step.mv);
    step.after.owner(board).map(|_| board)
}

/// With only one board open there is nothing to choose.
fn gives_free_choice(step: &Step<Ultimate>) -> bool {
    step.after.forced_board().is_none()
        && closed_boards(&step.after) < 8
        && step.outcome().is_none()
}

/// Opens a sentence about a line: where the mistake sends the opponent, or what it misses.
fn opening(line: &Line<Ultimate>, missed: &str) -> String {
    let side = line.side_name();
    match (line.mistake(), line.start.forced_board()) {
        (None, _) => format!("misses {missed}"),
        (Some(_), Some(board)) => format!("sends {side} to the {board} board"),
        (Some(step), None) if gives_free_choice(step) => {
            format!("gives {side} a free choice of boards")
        }
        (Some(_), None) => format!("allows {missed}"),
    }
}

/// "the north board", or "that board" if the sentence has just named it.
fn board_name(line: &Line<Ultimate>, board: SmallBoard) -> String {
    if line.mistake().is_some() && line.start.forced_board() == Some(board) {
        "that board".into()
    } else {
        format!("the {board} board")
    }
}

fn won_game(line: &Line<Ultimate>) -> Option<Point> {
    let (first, last) = (line.steps.first()?, line.steps.last()?);
    let (side, plies) = (line.side_name(), line.steps.len());
    let summary = match plies {
        1 if line.ends_in_forced_win() => "wins the game",
        _ if line.is_proven_win() => "wins by force",
        _ => return None,
    };
    let how = match last.after.winning_boards() {
        _ if !line.ends_in_forced_win() || line.spelled(plies).is_none() => {
            format!("{side} wins the game by force, beginning with {}", first.mv)
        }
        Some(boards) => format!(
            "{}{} wins the game for {side} with the {} boards",
            line.lead_in(plies - 1),
            last.mv,
            listed(boards, "and")
        ),
        None => format!(
            "{}{side} wins the game with the most boards",
            line.lead_in(plies)
        ),
    };
    Some(Point {
        plies,
        themes: vec![Theme::Line],
        predicate: format!("{}: {how}", opening(line, "a win")),
        summary: Some(summary.into()),
    })
}

/// The step that puts the line's side a small board up, unless the reply takes one back. A board
/// that the mistake itself won counts against it.
fn gaining_step(line: &Line<Ultimate>) -> Option<(usize, SmallBoard)> {
    let mut lead = -i32::from(line.mistake().and_then(board_won_by).is_some());
    for (index, step) in line.steps.iter().enumerate().take(BOARD_PLIES) {
        let Some(board) = board_won_by(step) else {
            continue;
        };
        lead += if index % 2 == 0 { 1 } else { -1 };
        let is_answered = match line.steps.get(index + 1) {
            Some(reply) => board_won_by(reply).is_some(),
            None => can_win_a_board(&step.after),
        };
        if index % 2 == 0 && lead > 0 && !is_answered {
            return Some((index, board));
        }
    }
    None
}

fn can_win_a_board(position: &Ultimate) -> bool {
    position.legal_moves().into_iter().any(|square| {
        let (board, _) = SmallBoard::locate(square);
        (position.play(square)).is_ok_and(|after| after.owner(board).is_some())
    })
}

fn won_board(line: &Line<Ultimate>, other: &Line<Ultimate>) -> Option<Point> {
    let (index, board) = gaining_step(line)?;
    // A board that goes the same way after either move is not what makes the difference.
    let owner_in_other = |step: &Step<Ultimate>| step.after.owner(board) == Some(line.side());
    if (other.prior.iter().chain(&other.steps).take(BOARD_PLIES + 2)).any(owner_in_other) {
        return None;
    }
    let (square, lead_in) = (line.steps[index].mv, line.lead_in(index));
    let winner = match index {
        0 => String::new(),
        _ => format!(" for {}", line.side_name()),
    };
    Some(Point {
        plies: index + 1,
        themes: vec![Theme::Board],
        predicate: format!(
            "{}: {lead_in}{square} wins {}{winner}",
            opening(line, "a small board"),
            board_name(line, board)
        ),
        summary: Some(match index {
            0 => format!("wins the {board} board"),
            _ => format!("goes on to win the {board} board"),
        }),
    })
}

/// The mistake gives a free choice, or the reply to the line's first move does.
fn free_choice(line: &Line<Ultimate>) -> Option<Point> {
    let (side, first) = (line.side_name(), line.steps.first()?);
    let (plies, predicate) = match line.mistake() {
        Some(step) if gives_free_choice(step) => {
            let closed = SmallBoard::all().nth(SmallBoard::locate(step.mv).1.into())?;
            let predicate = format!(
                "would send {side} to the {closed} board, which is closed, so {side} has a free choice and plays {}",
                first.mv
            );
            (1, predicate)
        }
        _ => {
            let reply = line.steps.get(1).filter(|reply| gives_free_choice(reply))?;
            let predicate = format!(
                "{} {}, after which the best reply, {}, gives {side} a free choice of boards",
                line.role.verb(),
                first.mv,
                reply.mv
            );
            (2, predicate)
        }
    };
    Some(Point {
        plies,
        themes: vec![Theme::FreeChoice],
        predicate,
        summary: None,
    })
}
