//! A tournament as text to read or print: the present round's pairings, the standings and the crosstable.

use std::collections::HashMap;

use super::tournament_rows::{Pairing, Standing};
use super::tournaments::Tournament;
use crate::domain::rules::{Kind, Side};
use crate::domain::tournament::sheet::{DRAW, WIN};
use crate::domain::tournament::{BoardResult, Tiebreak};

type Row = Vec<String>;

pub fn write(tournament: &Tournament) -> String {
    let sides = Kind::from_name(&tournament.terms.kind).map_or(["", ""], Kind::side_names);
    let mut parts = vec![heading(tournament)];
    if tournament.round == 0 {
        parts.push(entrants(tournament));
    } else {
        parts.push(pairings(tournament, sides));
        parts.push(standings(tournament));
        parts.push(crosstable(tournament, sides));
    }
    parts.extend([byes(tournament), corrections(tournament)]);
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn heading(tournament: &Tournament) -> String {
    let Tournament {
        name,
        status,
        round,
        rounds,
        ..
    } = tournament;
    let format = match tournament.format.as_str() {
        "swiss" => "Swiss",
        _ => "Round robin",
    };
    let stage = match round {
        0 => status.clone(),
        _ => format!("{status}, round {round} of {rounds}"),
    };
    let reason = tournament.reason.as_ref().map(|why| format!(" {why}"));
    format!("{name}\n{format}, {stage}.{}\n", reason.unwrap_or_default())
}

fn entrants(tournament: &Tournament) -> String {
    let rows = (tournament.standings.iter()).map(|one| vec![one.name.clone(), rating(one)]);
    table("Entrants", titles(["Name", "Rating"]), &[0], rows)
}

fn pairings(tournament: &Tournament, sides: [&str; 2]) -> String {
    let named = |one: &Standing| Some((one.number?, one.name.clone()));
    let names = HashMap::<_, _>::from_iter(tournament.standings.iter().filter_map(named));
    let present = (tournament.pairings.iter()).filter(|one| one.round == tournament.round);
    let row = |pairing: &Pairing| {
        let [first, second] = sides.map(|side| {
            let number = pairing.seats.get(side)?;
            Some(format!("{} ({number})", names.get(number)?))
        });
        let result = pairing.result.clone().or(pairing.points.map(figure));
        let bye = if pairing.requested {
            "requested bye"
        } else {
            "bye"
        };
        vec![
            pairing.board.to_string(),
            first.unwrap_or_default(),
            result.unwrap_or_default(),
            second.unwrap_or(bye.into()),
        ]
    };
    let mut title = format!("Pairings of round {}", tournament.round);
    if present.clone().any(|pairing| !pairing.counts) {
        title += ", which was not finished and counts for nobody";
    }
    let [first, second] = sides.map(|side| {
        let mut letters = side.chars();
        String::from_iter(letters.next().map(|c| c.to_ascii_uppercase())) + letters.as_str()
    });
    let titles = titles(["Board", &first, "Result", &second]);
    table(&title, titles, &[1, 3], present.map(row))
}

fn standings(tournament: &Tournament) -> String {
    let names = tournament.tiebreaks.iter();
    let tiebreaks = Vec::<Tiebreak>::from_iter(names.filter_map(|name| name.parse().ok()));
    let column = |one: &Standing, tiebreak| match tiebreak {
        Tiebreak::BuchholzCut1 => one.tiebreaks.buchholz_cut_1,
        Tiebreak::Buchholz => one.tiebreaks.buchholz,
        Tiebreak::SonnebornBerger => one.tiebreaks.sonneborn_berger,
        Tiebreak::Wins => one.tiebreaks.wins.into(),
        Tiebreak::DirectEncounter => one.tiebreaks.direct_encounter,
    };
    let row = |one: &Standing| {
        let mut row = lead(one);
        row.extend([rating(one), figure(one.points)]);
        row.extend(tiebreaks.iter().map(|&each| figure(column(one, each))));
        row
    };
    let mut titles = titles(["Rank", "No.", "Name", "Rating", "Points"]);
    titles.extend(tiebreaks.iter().map(|each| each.code().to_string()));
    table(
        "Standings",
        titles,
        &[2],
        tournament.standings.iter().map(row),
    )
}

fn crosstable(tournament: &Tournament, sides: [&str; 2]) -> String {
    let mut cells = HashMap::new();
    for pairing in tournament.pairings.iter().filter(|pairing| pairing.counts) {
        let numbers = sides.map(|side| pairing.seats.get(side).copied());
        for side in Side::BOTH {
            let (own, opponent) = (numbers[side as usize], numbers[side.opponent() as usize]);
            let cell = match opponent {
                Some(opponent) => {
                    let letter = sides[side as usize].get(..1).unwrap_or_default();
                    format!("{opponent}{letter}{}", mark(pairing, side))
                }
                None => format!("bye {}", figure(pairing.points.unwrap_or_default())),
            };
            cells.insert((own, pairing.round), cell);
        }
    }
    let rounds = 1..=tournament.round;
    let row = |one: &Standing| {
        let mut row = lead(one);
        let cell = |round| cells.get(&(one.number, round)).cloned();
        row.extend(
            rounds
                .clone()
                .map(|round| cell(round).unwrap_or("-".into())),
        );
        row.push(figure(one.points));
        row
    };
    let mut titles = titles(["Rank", "No.", "Name"]);
    titles.extend(rounds.clone().map(|round| round.to_string()));
    titles.push("Points".into());
    table(
        "Crosstable",
        titles,
        &[2],
        tournament.standings.iter().map(row),
    ) + "A cell has the opponent's number, the side and the result. + and - are forfeits.\n"
}

fn mark(pairing: &Pairing, side: Side) -> char {
    let Some(result) = pairing.result.as_deref().and_then(BoardResult::read) else {
        return '*';
    };
    match (result.score(side), result.is_played()) {
        (WIN, true) => '1',
        (WIN, false) => '+',
        (DRAW, _) => '=',
        (_, true) => '0',
        (_, false) => '-',
    }
}

fn byes(tournament: &Tournament) -> String {
    let rows = (tournament.byes.iter())
        .map(|bye| vec![bye.round.to_string(), bye.name.clone(), figure(bye.points)]);
    table(
        "Requested byes",
        titles(["Round", "Name", "Points"]),
        &[1],
        rows,
    )
}

fn corrections(tournament: &Tournament) -> String {
    let result = |result: &Option<String>| result.clone().unwrap_or("*".into());
    let rows = tournament.corrections.iter().map(|one| {
        vec![
            one.round.to_string(),
            one.board.to_string(),
            result(&one.from),
            result(&one.to),
            one.by.clone().unwrap_or("the admin key".into()),
            one.at.clone(),
        ]
    });
    let titles = titles(["Round", "Board", "From", "To", "By", "At"]);
    table("Corrections", titles, &[4, 5], rows)
}

/// The rank, the number and the name.
fn lead(standing: &Standing) -> Row {
    let note = if standing.withdrawn {
        " (withdrawn)"
    } else {
        ""
    };
    let number = standing.number.unwrap_or_default();
    vec![
        standing.rank.to_string(),
        number.to_string(),
        format!("{}{note}", standing.name),
    ]
}

fn rating(standing: &Standing) -> String {
    let rating = standing.rating.map(|rating| format!("{rating:.0}"));
    rating.unwrap_or_default()
}

fn figure(value: f64) -> String {
    ((value * 100.0).round() / 100.0).to_string()
}

fn titles<const COUNT: usize>(titles: [&str; COUNT]) -> Row {
    titles.map(String::from).into()
}

/// Empty if there are no rows. The columns in `words` are aligned left, and the others right.
fn table(title: &str, titles: Row, words: &[usize], rows: impl Iterator<Item = Row>) -> String {
    let rows = Vec::from_iter([titles].into_iter().chain(rows));
    if rows.len() == 1 {
        return String::new();
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..rows[0].len()).filter_map(width));
    let mut text = format!("{title}\n");
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate();
        let padded = cells.map(|(column, (cell, &width))| {
            if words.contains(&column) {
                format!("{cell:width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        text += Vec::from_iter(padded).join("  ").trim_end();
        text.push('\n');
    }
    text
}
