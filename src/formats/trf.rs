//! FIDE's tournament report file (TRF). Its fields stand in fixed columns.

use std::fmt::Write;

use crate::domain::game::{Invalid, Moment};
use crate::domain::rules::Side;
use crate::domain::tournament::sheet::{DRAW, Entry, WIN};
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
    let (kind, system, tiebreaks) = match tournament.plan.format {
        Format::Swiss { .. } => (
            "Individual: Swiss-System",
            "FIDE_DUTCH_2026",
            "PTS,BH/C1,BH,SB,WIN",
        ),
        Format::RoundRobin { cycles: 1 } => {
            ("Individual: Round Robin", "BERGER_ROUNDROBIN", "PTS,SB,WIN")
        }
        // FIDE's own double round robin reverses two rounds of its first cycle, which ours does not.
        Format::RoundRobin { .. } => ("Individual: Round Robin", "CUSTOM_ROUNDROBIN", "PTS,SB,WIN"),
    };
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
        ("192", Some(system.into())),
        ("212", Some(tiebreaks.into())),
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
        let rounds = String::from_iter(sheet.into_iter().map(cell));
        let _ = write!(
            text,
            "001 {number:4}{:6}{name:33} {rating:>4}{:28}{points:4.1} {rank:4}{rounds}\r\n",
            "", ""
        );
    }
    Ok(text)
}

fn cell(entry: Entry) -> String {
    let colour = |side| if side == Side::One { 'w' } else { 'b' };
    let (colour, result) = match entry {
        Entry::Absent | Entry::Bye { score: 0 } => ('-', 'Z'),
        Entry::Bye { .. } => ('-', 'U'),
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
