//! The reviews of many games, as a person reads them in a shell.

use super::insights::{InsightRow, Insights, Mistake, MistakeList, OpeningRow, ReviewCounts};
use super::text::page;
use crate::formats::prose::{capitalised, counted};

pub fn review_counts(counts: &ReviewCounts) -> String {
    let unasked = (counts.games).saturating_sub(counts.done + counts.queued + counts.failed);
    let games = counted(counts.games, "finished game");
    let mut line = format!("{games}: {} reviewed", counts.done);
    for (count, state) in [
        (counts.queued, "queued"),
        (counts.failed, "failed"),
        (unasked, "without a review"),
    ] {
        if count > 0 {
            line += &format!(", {count} {state}");
        }
    }
    let outdated = (counts.outdated > 0).then(|| {
        let reviews = counted(counts.outdated, "review");
        format!("{reviews} from an earlier release will gain explanations if queued again.")
    });
    let lines = [line + "."].into_iter().chain(outdated);
    page(lines.chain(not_covered(counts.indexing)))
}

fn not_covered(games: u64) -> Option<String> {
    (games > 0).then(|| {
        format!(
            "This leaves out {} still being indexed.",
            counted(games, "game")
        )
    })
}

pub fn mistakes(list: &MistakeList) -> String {
    let mut lines = Vec::new();
    for in_game in list.mistakes.chunk_by(|one, next| one.game == next.game) {
        let first = &in_game[0];
        let names = first.players.values();
        let names = Vec::from_iter(names.map(|name| name.as_deref().unwrap_or("?")));
        let day = first.played_on.as_deref().unwrap_or("undated");
        lines.push(format!("{}  {day}  {}", first.game, names.join(" – ")));
        lines.extend(in_game.iter().map(mistake));
    }
    match &list.next_cursor {
        Some(cursor) => lines.push(format!("For more, add cursor={cursor}")),
        None if lines.is_empty() => lines.push("No reviewed game has such a mistake.".into()),
        None => {}
    }
    page(lines.into_iter().chain(not_covered(list.indexing)))
}

fn mistake(mistake: &Mistake) -> String {
    let (played, label) = (&mistake.played, &mistake.label);
    let better = || format!("{} was better.", mistake.best_notation);
    let why = mistake.explanation.clone().unwrap_or_else(better);
    let (ply, side, notation) = (played.ply, &played.side, played.notation.as_str());
    format!("  ply {ply:<3} {side:5} {notation:7} {label:10}  {why}")
}

pub fn insights(insights: &Insights) -> String {
    let (games, total) = (counted(insights.games, "finished game"), &insights.total);
    let mut lines = vec![format!("{} of {games} reviewed.", insights.reviewed)];
    if let Some(accuracy) = total.accuracy {
        let plural = if total.inaccuracies == 1 { "y" } else { "ies" };
        lines.push(format!(
            "Accuracy {accuracy:.0}%, with {} inaccurac{plural}, {} and {} in {}.",
            total.inaccuracies,
            counted(total.mistakes, "mistake"),
            counted(total.blunders, "blunder"),
            counted(total.moves, "move"),
        ));
    }
    let opening = |row: &OpeningRow| format!("{} as {}", row.row.name, row.side);
    let openings = insights.openings.iter();
    lines.extend(table("phase", insights.phases.iter().map(named)));
    lines.extend(table(
        "opening",
        openings.map(|row| (opening(row), &row.row)),
    ));
    lines.extend(table(
        "theme",
        insights.themes.iter().map(|theme| named(&theme.row)),
    ));
    lines.extend(table("time left", insights.time_left.iter().map(named)));
    lines.extend(table("month", insights.months.iter().map(named)));
    page(lines.into_iter().chain(not_covered(insights.indexing)))
}

fn named(row: &InsightRow) -> (String, &InsightRow) {
    (row.name.replace('_', " "), row)
}

/// Nothing if there are no rows.
fn table<'a>(title: &str, rows: impl Iterator<Item = (String, &'a InsightRow)>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let Some(width) = rows.iter().map(|(name, _)| name.chars().count()).max() else {
        return Vec::new();
    };
    let (width, title) = (width.max(title.len()), capitalised(title));
    let heading =
        format!("{title:width$}  games  moves  accuracy  inaccuracies  mistakes  blunders");
    let line = |(name, row): (String, &InsightRow)| {
        let counts = &row.counts;
        let accuracy = (counts.accuracy).map_or("-".into(), |accuracy| format!("{accuracy:.0}%"));
        format!(
            "{name:width$} {:6} {:6} {accuracy:>9} {:13} {:9} {:9}",
            row.games, counts.moves, counts.inaccuracies, counts.mistakes, counts.blunders
        )
    };
    let lines = [String::new(), heading].into_iter();
    lines.chain(rows.into_iter().map(line)).collect()
}
