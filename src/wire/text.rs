//! Answers as a person reads them in a shell.

use indexmap::IndexMap;

use super::{GameList, GameSummary, Problem, words};
use crate::domain::game::{Game, GameId, Moment};
use crate::domain::rules::Side;
use crate::formats::prose::{capitalised, counted, flowed, printable};
use crate::formats::text::board;

/// Users' text cannot add a line, or steer the terminal.
pub(super) fn page(lines: impl IntoIterator<Item = String>) -> String {
    lines
        .into_iter()
        .map(|line| printable(&line) + "\n")
        .collect()
}

pub fn game(id: GameId, game: &Game, tokens: &IndexMap<String, String>, now: Moment) -> String {
    let summary = GameSummary::of(id, game);
    let view = &summary.view;
    let mut lines = vec![format!("game {id}")];
    lines.extend(
        tokens
            .iter()
            .map(|(side, token)| format!("token {side} {token}")),
    );
    lines.extend(
        board(&game.state().line, Side::One)
            .lines()
            .map(String::from),
    );
    lines.push(words::heading(&summary));
    lines.extend(
        summary
            .opening
            .as_ref()
            .map(|opening| format!("{} {}.", opening.eco, opening.name)),
    );
    let last = view.last_move.as_ref();
    lines.extend(last.map(|last| format!("{} played {}.", capitalised(&last.side), last.notation)));
    lines.extend(words::closed_boards(view));
    lines.extend(clocks(game, now));
    lines.extend(summary.offer.as_ref().map(words::offered));
    let claim = view.details.get("claimable_draw").as_str();
    lines.extend(
        claim
            .filter(|_| view.outcome.is_none())
            .map(words::claimable),
    );
    lines.push(words::standing(view));
    page(lines)
}

fn clocks(game: &Game, now: Moment) -> Option<String> {
    let clock = game.state().clock.as_ref()?;
    let (mut left, mut limit) = (clock.remaining_ms, String::new());
    if let (Some(deadline), Some(side)) = (clock.deadline, game.state().turn()) {
        let ms = deadline.ms_since(now).max(0);
        if game.both_have_moved() {
            left[side] = ms.min(left[side]);
        } else {
            limit = format!(" {}", words::first_move_within(ms));
        }
    }
    let [one, two] = Side::BOTH.map(|side| {
        format!(
            "{} {}",
            capitalised(game.kind().side_name(side)),
            words::clock(left[side])
        )
    });
    Some(format!("{one}, {two}.{limit}"))
}

pub fn moves(id: GameId, game: &Game) -> String {
    let summary = GameSummary::of(id, game);
    let notations = Vec::from_iter(game.history().map(|mv| mv.ply.notation));
    let rows = words::numbered(&summary, &notations);
    page(rows.into_iter().chain([words::standing(&summary.view)]))
}

pub fn list(list: &GameList) -> String {
    let line = |game: &GameSummary| {
        let day = game.played_on.as_deref().unwrap_or("undated");
        format!(
            "{:20}  {day:10}  {} {}",
            game.id,
            words::heading(game),
            words::standing(&game.view)
        )
    };
    let more = list
        .next_cursor
        .as_ref()
        .map(|cursor| format!("For more, add cursor={cursor}"));
    let unsearched = (list.indexing > 0).then(|| {
        let games = counted(list.indexing, "game");
        format!("{games} cannot be searched yet, so a search or a sort may miss some.")
    });
    page(
        list.games
            .iter()
            .map(|listed| line(&listed.game))
            .chain(more)
            .chain(unsearched),
    )
}

pub fn problem(problem: &Problem) -> String {
    let moves = problem.position.as_ref().map(|at| at.legal_notations());
    let listed = moves
        .filter(|moves| !moves.is_empty())
        .map(|moves| flowed("Legal moves:", moves));
    page(
        [problem.detail.to_string()]
            .into_iter()
            .chain(listed.into_iter().flatten()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_says_how_many_games_the_search_left_out() {
        let with = |indexing| {
            list(&GameList {
                games: Vec::new(),
                next_cursor: None,
                indexing,
            })
        };
        assert_eq!(with(0), "");
        assert!(with(9000).starts_with("9000 games cannot be searched yet"));
    }
}
