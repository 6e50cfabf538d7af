//! FIDE's tournament report file (TRF). Its fields stand in fixed columns.

use std::fmt::Write;

use crate::domain::game::{Invalid, Moment};
use crate::domain::rules::Side;
use crate::domain::tournament::sheet::{DRAW, Entry, WIN, points};
use crate::domain::tournament::{Format, Tournament};

/// The column of points has room for no more.
const MOST_ROUNDS: u32 = 99;

/// The rounds that are over, and the standings after them.
pub fn write(whole: &Tournament) -> Result<String, Invalid> {
    let mut tournament = whole.clone();
    tournament.round = whole.rounds_over() as u32;
    tournament
        .pairings
        .retain(|pairing| pairing.round <= tournament.round);
    if tournament.round > MOST_ROUNDS {
        return Err(Invalid::Options(format!(
            "A report file holds {MOST_ROUNDS} rounds, and this tournament has had {}.",
            tournament.round
        )));
    }
    let (plan, is_swiss) = (&tournament.plan, tournament.plan.format.is_swiss());
    let kind = if is_swiss {
        "Individual: Swiss-System"
    } else {
        "Individual: Round Robin"
    };
    let system = match plan.format {
        Format::Swiss { .. } => "FIDE_DUTCH",
        Format::RoundRobin { cycles: 1 } => "BERGER_ROUNDROBIN",
        Format::RoundRobin { cycles: 2 } if tournament.swaps_last_rounds => "FIDE_DOUBLEROUNDROBIN",
        Format::RoundRobin { .. } => "CUSTOM_ROUNDROBIN",
    };
    let tiebreaks = Vec::from_iter(
        ["PTS"]
            .into_iter()
            .chain(plan.tiebreaks.iter().map(|one| one.code())),
    );
    // Without this record, a reader gives the pairing's bye a whole point.
    let scoring = (is_swiss && plan.bye_score != WIN).then(|| {
        let bye = points(plan.bye_score);
        format!(" W 1.0    D 0.5    L 0.0    A 0.0    P {bye:.1}")
    });
    // A reader would score the rounds that were never held as unplayed ones.
    let rounds = if tournament.is_over() {
        tournament.round
    } else {
        tournament.rounds()
    };
    let day = |at: Option<Moment>| at.map(|at| at.date().to_string().replace('-', "/"));
    let facts = [
        ("012", Some(tournament.plan.name.clone())),
        ("042", day(tournament.started_at)),
        ("052", day(tournament.finished_at)),
        ("062", Some(tournament.entrants.len().to_string())),
        ("092", Some(kind.into())),
        (
            "102",
            tournament.organiser.map(|account| account.to_string()),
        ),
        ("142", Some(rounds.to_string())),
        ("152", Some("W".into())),
        ("162", scoring),
        ("192", Some(system.into())),
        ("212", Some(tiebreaks.join(","))),
    ];
    let mut text = String::from_iter(
        facts
            .into_iter()
            .filter_map(|(code, value)| Some(format!("{code} {}\r\n", value?))),
    );
    let mut standings = tournament.standings();
    standings.sort_by_key(|standing| standing.entrant);
    for (standing, sheet) in standings.iter().zip(tournament.sheets()) {
        let entrant = &tournament.entrants[standing.entrant];
        let (number, name, points, rank) = (
            standing.entrant + 1,
            &entrant.name,
            standing.points,
            standing.rank,
        );
        let rating = entrant
            .rating
            .map(|rating| format!("{:.0}", rating.clamp(0.0, 9999.0)))
            .unwrap_or_default();
        let rounds = String::from_iter(sheet.into_iter().map(|entry| cell(entry, is_swiss)));
        let _ = write!(
            text,
            "001 {number:4}{:6}{name:33.33} {rating:>4}{:28}{points:4.1} {rank:4}{rounds}\r\n",
            "", ""
        );
    }
    Ok(text)
}

fn cell(entry: Entry, is_swiss: bool) -> String {
    let colour = |side| if side == Side::One { 'w' } else { 'b' };
    let (colour, result) = match entry {
        Entry::Bye { .. } if is_swiss => ('-', 'U'),
        Entry::Absent | Entry::Bye { .. } | Entry::RequestedBye { .. } => match entry.score() {
            WIN => ('-', 'F'),
            DRAW => ('-', 'H'),
            _ => ('-', 'Z'),
        },
        Entry::Forfeit {
            side, score: WIN, ..
        } => (colour(side), '+'),
        Entry::Forfeit { side, .. } => (colour(side), '-'),
        Entry::Played {
            side, score: WIN, ..
        } => (colour(side), '1'),
        Entry::Played {
            side, score: DRAW, ..
        } => (colour(side), '='),
        Entry::Played { side, .. } => (colour(side), '0'),
    };
    let opponent = entry
        .opponent()
        .map_or("0000".into(), |place| (place + 1).to_string());
    format!("  {opponent:>4} {colour} {result}")
}
