//! Points and tie-breaks, by FIDE's tie-break regulations (C.07).

use std::cmp::Reverse;

use super::Tournament;
use super::sheet::{DRAW, Entry, Sheet, WIN, score};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// Those who are equal in everything share it.
    pub rank: u32,
    /// An index into the list of entrants.
    pub entrant: usize,
    pub points: f64,
    pub tiebreaks: Tiebreaks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiebreaks {
    pub buchholz_cut_1: f64,
    pub buchholz: f64,
    pub sonneborn_berger: f64,
    /// Rounds that brought a whole point, played or not.
    pub wins: u32,
}

impl Tournament {
    /// The best first. Points are up to the moment; tie-breaks are of the rounds that are over.
    pub fn standings(&self) -> Vec<Standing> {
        let (mut sheets, is_swiss) = (self.sheets(), self.plan.format.is_swiss());
        let scores = Vec::from_iter(sheets.iter().map(|sheet| score(sheet)));
        let rounds = self.rounds_over();
        for sheet in &mut sheets {
            sheet.truncate(rounds);
        }
        let worth = Vec::from_iter(sheets.iter().map(|sheet| {
            if is_swiss {
                adjusted_score(sheet)
            } else {
                score(sheet)
            }
        }));
        let standing = |(entrant, sheet): (usize, &Sheet)| Standing {
            rank: 0,
            entrant,
            points: points(scores[entrant]),
            tiebreaks: tiebreaks(sheet, &worth, is_swiss),
        };
        let mut standings = Vec::from_iter(sheets.iter().enumerate().map(standing));
        let merit = |&Standing {
                         points, tiebreaks, ..
                     }: &Standing| {
            // Where all meet all, Buchholz tells nobody apart.
            let buchholz = [tiebreaks.buchholz_cut_1, tiebreaks.buchholz]
                .map(|figure| if is_swiss { figure } else { 0.0 });
            // The bits of figures that are not negative sort as the figures do.
            (
                [points, buchholz[0], buchholz[1], tiebreaks.sonneborn_berger].map(f64::to_bits),
                tiebreaks.wins,
            )
        };
        standings.sort_by_key(|standing| Reverse(merit(standing)));
        let mut rank = 1;
        for equals in standings.chunk_by_mut(|one, next| merit(one) == merit(next)) {
            for standing in &mut *equals {
                standing.rank = rank;
            }
            rank += equals.len() as u32;
        }
        standings
    }
}

fn points(score: u32) -> f64 {
    f64::from(score) / f64::from(WIN)
}

/// What an entrant is worth to opponents: the rounds after they left count as draws (article 16.3).
fn adjusted_score(sheet: &[Entry]) -> u32 {
    let after_leaving = sheet.iter().rev().take_while(|entry| entry.is_missed());
    score(sheet)
        + DRAW
            * after_leaving
                .filter(|&&entry| entry == Entry::Absent)
                .count() as u32
}

fn tiebreaks(sheet: &[Entry], worth: &[u32], is_swiss: bool) -> Tiebreaks {
    let own = score(sheet);
    // In a Swiss, an unplayed round counts as a game against a stand-in with one's own score, within a cap (article 16.4).
    let opposition = |&entry: &Entry| {
        let worth = match (entry, is_swiss) {
            (Entry::Played { opponent, .. }, _) | (Entry::Forfeit { opponent, .. }, false) => {
                worth[opponent]
            }
            (Entry::Forfeit { opponent, .. }, true) => own.min(worth[opponent]),
            (Entry::Absent | Entry::Bye { .. }, true) => own.min(DRAW * sheet.len() as u32),
            (Entry::Absent | Entry::Bye { .. }, false) => return None,
        };
        Some((entry, points(worth)))
    };
    let rounds = Vec::from_iter(sheet.iter().filter_map(opposition));
    let total = |each: fn(&(Entry, f64)) -> f64| {
        rounds
            .iter()
            .map(each)
            .fold(0.0, |sum, figure| sum + figure)
    };
    let buchholz = total(|&(_, worth)| worth);
    // A round that one missed is cut before any other (article 16.5).
    let cut = rounds
        .iter()
        .min_by_key(|(entry, worth)| (!(is_swiss && entry.is_missed()), worth.to_bits()));
    Tiebreaks {
        buchholz_cut_1: buchholz - cut.map_or(0.0, |&(_, worth)| worth),
        buchholz,
        sonneborn_berger: total(|&(entry, worth)| worth * points(entry.score())),
        wins: sheet.iter().filter(|entry| entry.score() == WIN).count() as u32,
    }
}
