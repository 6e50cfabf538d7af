//! Lines that decide the game by checks: mate, and perpetual check.

use cozy_chess::{Board, Rank, get_king_moves};

use super::plies::{plies_of, prior_of};
use super::tactics::{self, is_mate};
use crate::domain::review::Theme;
use crate::domain::review::line::{Line, Point, Step};
use crate::domain::rules::chess::attacks::attackers;
use crate::domain::rules::chess::{Chess, ChessMove};
use crate::domain::rules::{MoveText, Rules};

/// For a line that ends in mate.
pub fn mate(line: &Line<Chess>) -> Point {
    let plies = plies_of(line);
    let tactics = tactics::find(prior_of(line, &plies).as_ref(), &plies);
    let mut themes = tactics::themes(&tactics, &plies);
    themes.push(Theme::Mate);
    let mut place = "";
    if (plies.last()).is_some_and(|last| is_back_rank_mate(last.after)) {
        themes.push(Theme::BackRankMate);
        place = " on the back rank";
    }
    // If the engine counts otherwise, the line does not show the best defence or the quickest mate.
    let moves = plies.len().div_ceil(2);
    let counted = line
        .evaluation
        .mate_in
        .map(|count| count.unsigned_abs() as usize);
    let (mate, summary) = match moves {
        1 => ("mate in 1".into(), "is checkmate".into()),
        _ if counted == Some(moves) => (format!("mate in {moves}"), format!("mates in {moves}")),
        _ => ("a forced mate".into(), "forces mate".into()),
    };
    let how = match line.spelled(plies.len()) {
        Some(spelled) => format!(": {spelled}"),
        None => format!(", beginning with {}", line.first_move()),
    };
    Point {
        plies: plies.len(),
        themes,
        predicate: format!("{} {mate}{place}{how}", line.role.verb()),
        summary: Some(summary),
    }
}

/// Whether the mate on `board` comes along the king's first rank, and only the king's own pieces
/// keep it from stepping forward.
fn is_back_rank_mate(board: &Board) -> bool {
    let loser = board.side_to_move();
    let (king, rank) = (board.king(loser), Rank::First.relative_to(loser).bitboard());
    let is_only_blocked = |square| {
        board.colors(loser).has(square)
            && attackers(board, square, !loser, board.occupied()).is_empty()
    };
    rank.has(king)
        && !board.checkers().is_disjoint(rank)
        && (get_king_moves(king) - rank).iter().all(is_only_blocked)
}
/// A mate that the engine has found, though its line stops short of it.
pub fn unfinished_mate(line: &Line<Chess>) -> Option<Point> {
    let (verb, first) = (line.role.verb(), line.steps.first()?.notation());
    Some(Point {
        plies: line.steps.len(),
        themes: vec![Theme::Mate],
        predicate: format!("{verb} a forced mate, beginning with {first}"),
        summary: Some("forces mate".into()),
    })
}

/// The move with which the side that has just moved would mate, if it could move again.
pub fn threatened_mate(step: &Step<Chess>) -> Option<MoveText> {
    let passed = step.after.passed()?;
    let mates = |&mv: &ChessMove| passed.play(mv).is_ok_and(|after| is_mate(after.board()));
    let mate = passed.legal_moves().into_iter().find(mates)?;
    Some(passed.notation(mate))
}

/// Checks that bring a position round again, by a side that the other move would have left worse.
pub fn perpetual_check(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    let is_saved = other.evaluation.win_percent_of(line.side()) < 50.0;
    if line.evaluation.centipawns != Some(0) || !is_saved {
        return None;
    }
    let steps = &line.steps;
    let checks = steps
        .iter()
        .step_by(2)
        .take_while(|step| step.after.is_check());
    let mut seen = vec![line.start.key()];
    let last = steps.iter().take(2 * checks.count()).position(|step| {
        let is_repeated = seen.contains(&step.after.key());
        seen.push(step.after.key());
        is_repeated
    })?;
    let (verb, moves) = (line.role.verb(), line.cited("with", last + 1));
    Some(Point {
        plies: last + 1,
        themes: Vec::new(),
        predicate: format!("{verb} perpetual check {moves}"),
        summary: Some("gives perpetual check".into()),
    })
}
