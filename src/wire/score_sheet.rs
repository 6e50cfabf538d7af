//! A game's moves with their review, as a person reads them in a shell.

use super::analysis::{LineMove, ReviewedMove};
use super::archive::PlayedMove;
use super::text::page;
use super::{GameSummary, LastMove, MoveList, Review, words};
use crate::domain::game::{Game, GameId};
use crate::formats::pgn::symbol_of;
use crate::formats::prose::capitalised;

const WIDTH: usize = 78;
const INDENT: &str = "      ";

/// One move. A review alone has no record of it, and a game without a review has no entry.
struct Row<'a> {
    played: &'a LastMove,
    record: Option<&'a PlayedMove>,
    entry: Option<&'a ReviewedMove>,
}

pub fn review(game: &GameSummary, review: &Review) -> String {
    let rows = review.moves.iter().map(|entry| Row {
        played: &entry.played,
        record: None,
        entry: Some(entry),
    });
    page([introduction(review), table(game, &Vec::from_iter(rows))].concat())
}

/// All that is known of a game: its players, moves, clock times, comments, review and result.
pub fn story(id: GameId, game: &Game, review: Option<&Review>) -> String {
    let (summary, list) = (GameSummary::of(id, game), MoveList::from(game));
    let mut lines = vec![words::heading(&summary)];
    let opening = summary.opening.as_ref();
    lines.extend(opening.map(|opening| format!("{} {}.", opening.eco, opening.name)));
    lines.extend(review.map_or_else(|| vec!["This game has no review.".into()], introduction));
    lines.extend(
        game.header()
            .comment
            .iter()
            .flat_map(|comment| wrapped("", comment)),
    );
    let rows = list.moves.iter().enumerate().map(|(index, record)| Row {
        played: &record.played,
        record: Some(record),
        entry: review.and_then(|review| review.moves.get(index)),
    });
    lines.extend(table(&summary, &Vec::from_iter(rows)));
    lines.extend([String::new(), words::standing(&summary.view)]);
    page(lines)
}

fn introduction(review: &Review) -> Vec<String> {
    let mut lines = vec![format!(
        "The review by {} is {}: {} of {} plies.",
        review.engine, review.status, review.analysed_plies, review.total_plies
    )];
    lines.extend(review.detail.clone());
    if !review.explained {
        lines.push("An earlier release made it. Start it again to add explanations.".into());
    }
    for (side, accuracy) in &review.accuracy {
        let side = capitalised(side);
        lines.extend(accuracy.map(|figure| format!("{side} has an accuracy of {figure:.0}%.")));
    }
    lines
}

fn table(game: &GameSummary, rows: &[Row]) -> Vec<String> {
    let Some(&(first_number, [first_move, _])) = words::score_sheet(game, rows).first() else {
        return Vec::new();
    };
    let first_half = 2 * first_number + usize::from(first_move.is_none());
    let cells = Vec::from_iter(
        rows.iter()
            .zip(first_half..)
            .map(|(row, half)| row.cells(half)),
    );
    let side = rows[0].entry.and_then(|entry| entry.win_percent.first());
    let chances = side.map(|(side, _)| format!("{}'s chances", capitalised(side)));
    let titles = ["Move", "Clock", &chances.unwrap_or_default(), "Score", ""].map(String::from);
    // A column that is empty all the way down has no width.
    let widths: [usize; 5] = std::array::from_fn(|column| {
        let widest = cells.iter().map(|row| row[column].chars().count()).max();
        let widest = widest.filter(|&widest| widest > 0);
        widest.map_or(0, |widest| widest.max(titles[column].len()))
    });
    let aligned = |[mv, clock, chances, score, label]: &[String; 5]| {
        let mut line = format!("{mv:width$}", width = widths[0]);
        for (figure, &width) in [clock, chances, score].into_iter().zip(&widths[1..]) {
            line.extend((width > 0).then(|| format!("  {figure:>width$}")));
        }
        format!("{line}  {label}").trim_end().to_owned()
    };
    let mut lines = vec![String::new(), aligned(&titles)];
    for ((row, cells), half) in rows.iter().zip(&cells).zip(first_half..) {
        lines.push(aligned(cells));
        lines.extend(
            row.remarks(half)
                .iter()
                .flat_map(|remark| wrapped(INDENT, remark)),
        );
    }
    lines
}

impl Row<'_> {
    /// `half` is twice the move's number, and one more for the second move of that number.
    fn cells(&self, half: usize) -> [String; 5] {
        let mut mv = format!("{} {}", number(half), self.played.notation);
        for &nag in self.record.iter().flat_map(|record| &record.nags) {
            // Only a verdict on the move is written against it.
            mv.extend((!(1..=6).contains(&nag)).then_some(' '));
            mv += &symbol_of(nag).map_or_else(|| format!("${nag}"), String::from);
        }
        let clock = self.record.and_then(|record| record.remaining_ms);
        let chances = self.entry.and_then(|entry| entry.win_percent.first());
        [
            Some(mv),
            clock.map(words::clock),
            chances.map(|(_, percent)| format!("{percent:.0}%")),
            self.entry.and_then(score),
            self.entry.and_then(|entry| entry.label.clone()),
        ]
        .map(Option::unwrap_or_default)
    }

    fn remarks(&self, half: usize) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(entry) = self.entry.filter(|entry| entry.label.is_some()) {
            let brief = || format!("{} was better.", entry.best_notation);
            remarks.push(entry.explanation.clone().unwrap_or_else(brief));
            remarks.extend(line("Refutation:", half + 1, &entry.refutation));
            remarks.extend(line("Better:", half, &entry.best_line));
        }
        if let Some(record) = self.record {
            remarks.extend(record.comment.iter().map(|text| format!("Comment: {text}")));
            remarks.extend(
                record
                    .variations
                    .iter()
                    .map(|text| format!("Variation: {text}")),
            );
        }
        remarks
    }
}

fn number(half: usize) -> String {
    format!(
        "{}{}",
        half / 2,
        if half.is_multiple_of(2) { "." } else { "..." }
    )
}

fn score(entry: &ReviewedMove) -> Option<String> {
    match (entry.mate_in, entry.centipawns) {
        (Some(0), _) | (None, None) => None,
        (Some(moves), _) => Some(format!("#{moves}")),
        (None, Some(centipawns)) => Some(format!("{:+.2}", f64::from(centipawns) / 100.0)),
    }
}

fn line(title: &str, first_half: usize, moves: &[LineMove]) -> Option<String> {
    let mut text = title.to_owned();
    for (mv, half) in moves.iter().zip(first_half..) {
        if half == first_half || half.is_multiple_of(2) {
            text += &format!(" {}", number(half));
        }
        text += &format!(" {}", mv.notation);
    }
    (!moves.is_empty()).then_some(text)
}

fn wrapped(indent: &str, text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                line.extend([" ", word])
            }
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines
}
