//! The themes of tic-tac-toe, on a board of any size.

use super::line::{Explained, Line, Point, Role, Step};
use super::{Phase, Theme};
use crate::domain::listed;
use crate::domain::rules::tic_tac_toe::TicTacToe;
use crate::domain::rules::{Rules, Square};

impl Explained for TicTacToe {
    const THEMES: &'static [Theme] = &[Theme::Line, Theme::DoubleThreat, Theme::ForcingSequence];

    /// The opening lasts until a side can make a threat. A large board never fills, so a long game
    /// on one counts as an endgame too.
    fn phase(&self) -> Phase {
        let (marks, length) = (self.marks_made(), u32::from(self.win_length()));
        if marks < 2 * (length - 2) {
            Phase::Opening
        } else if 2 * marks > u32::from(self.size()).pow(2) || marks >= 8 * length {
            Phase::Endgame
        } else {
            Phase::Middlegame
        }
    }

    fn point(line: &Line<Self>, _: &Line<Self>) -> Option<Point> {
        completed_line(line)
            .or_else(|| double_threat(line))
            .or_else(|| proven_win(line))
    }

    fn threat(step: &Step<Self>) -> Option<String> {
        let square = *threats(step).first()?;
        Some(format!("threatens to complete a line at {square}"))
    }
}

fn completed_line(line: &Line<TicTacToe>) -> Option<Point> {
    let first = line.steps.first()?;
    let squares = first.after.winning_line()?;
    let completes = format!(
        "completes the line from {} to {}",
        squares.first()?,
        squares.last()?
    );
    let (square, side) = (first.mv, line.side_name());
    Some(Point {
        plies: 1,
        themes: vec![Theme::Line],
        predicate: match line.role {
            Role::Refutation => format!("leaves {square} open, where {side} {completes}"),
            Role::Best => format!("misses a win: {square} {completes}"),
        },
        summary: Some(completes),
    })
}

/// The squares on which the side that has just moved threatens to win. There are none if the
/// other side can win first.
fn threats(step: &Step<TicTacToe>) -> Vec<Square> {
    let side = step.before.side_to_move();
    let squares = step.after.winning_squares(side);
    if squares.is_empty() || step.after.winning_squares(side.opponent()).is_empty() {
        squares
    } else {
        Vec::new()
    }
}

/// Two threats at once, made now or after moves that the opponent could not have answered better.
fn double_threat(line: &Line<TicTacToe>) -> Option<Point> {
    for (index, step) in line.steps.iter().enumerate().step_by(2) {
        if step.outcome().is_some() {
            break;
        }
        let squares = threats(step);
        if squares.len() >= 2 {
            return Some(describe_double_threat(line, index, &squares));
        }
        let is_blocked = |reply: &Step<TicTacToe>| squares == [reply.mv];
        if !line.is_proven_win() && !line.steps.get(index + 1).is_some_and(is_blocked) {
            break;
        }
    }
    None
}

fn describe_double_threat(line: &Line<TicTacToe>, index: usize, squares: &[Square]) -> Point {
    let (side, opponent) = (line.side_name(), line.opponent_name());
    let (verb, lead_in) = (line.role.verb(), line.lead_in(index + 1));
    let squares = listed(squares, "and");
    let threat = format!(
        "{lead_in}{side} threatens to complete a line at {squares}, and {opponent} can block only one"
    );
    match index {
        0 => Point {
            plies: 1,
            themes: vec![Theme::DoubleThreat],
            predicate: format!("{verb} a double threat: {threat}"),
            summary: Some("makes a double threat".into()),
        },
        _ => Point {
            plies: index + 1,
            themes: vec![Theme::DoubleThreat, Theme::ForcingSequence],
            predicate: format!("{verb} a forced win: {threat}"),
            summary: Some("wins by force".into()),
        },
    }
}

/// A win that the engine has proved, though its line does not show a double threat.
fn proven_win(line: &Line<TicTacToe>) -> Option<Point> {
    let first = line.steps.first().filter(|_| line.is_proven_win())?;
    let (verb, side) = (line.role.verb(), line.side_name());
    Some(Point {
        plies: line.steps.len(),
        themes: vec![Theme::ForcingSequence],
        predicate: format!(
            "{verb} a forced win for {side}, which begins with {}",
            first.mv
        ),
        summary: Some("wins by force".into()),
    })
}
