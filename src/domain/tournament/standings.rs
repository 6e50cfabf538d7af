//! Points and tie-breaks, by FIDE's tie-break regulations (C.07).

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::Tournament;
use super::encounter::Encounters;
use super::sheet::{DRAW, Entry, Sheet, WIN, points, score};

/// The names are stored and sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Tiebreak {
    #[strum(serialize = "buchholz_cut_1")]
    BuchholzCut1,
    Buchholz,
    SonnebornBerger,
    Wins,
    DirectEncounter,
}

impl Tiebreak {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// FIDE's abbreviation.
    pub fn code(self) -> &'static str {
        match self {
            Tiebreak::BuchholzCut1 => "BH/C1",
            Tiebreak::Buchholz => "BH",
            Tiebreak::SonnebornBerger => "SB",
            Tiebreak::Wins => "WIN",
            Tiebreak::DirectEncounter => "DE",
        }
    }
}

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
    /// Points against the others who were tied when this was applied. It is 0 where it set nobody apart.
    pub direct_encounter: f64,
}

impl Tiebreaks {
    pub fn get(self, tiebreak: Tiebreak) -> f64 {
        match tiebreak {
            Tiebreak::BuchholzCut1 => self.buchholz_cut_1,
            Tiebreak::Buchholz => self.buchholz,
            Tiebreak::SonnebornBerger => self.sonneborn_berger,
            Tiebreak::Wins => self.wins.into(),
            Tiebreak::DirectEncounter => self.direct_encounter,
        }
    }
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
        let encounters = Encounters {
            sheets: &sheets,
            is_swiss,
        };
        let everyone = Vec::from_iter(0..standings.len());
        let mut groups = split_by(everyone, |entrant| standings[entrant].points);
        for &tiebreak in &self.plan.tiebreaks {
            for tied in std::mem::take(&mut groups) {
                if tiebreak == Tiebreak::DirectEncounter {
                    for (entrant, points) in encounters.deciding_points(&tied) {
                        standings[entrant].tiebreaks.direct_encounter = points;
                    }
                    groups.extend(encounters.split(&tied));
                } else {
                    groups.extend(split_by(tied, |entrant| {
                        standings[entrant].tiebreaks.get(tiebreak)
                    }));
                }
            }
        }
        let mut ranked = Vec::new();
        for mut equals in groups {
            equals.sort_unstable();
            let rank = ranked.len() as u32 + 1;
            ranked.extend(equals.into_iter().map(|entrant| Standing {
                rank,
                ..standings[entrant]
            }));
        }
        ranked
    }
}

/// Groups of entrants who have the same figure, the highest first.
fn split_by(mut entrants: Vec<usize>, figure: impl Fn(usize) -> f64) -> Vec<Vec<usize>> {
    entrants.sort_by(|&one, &other| figure(other).total_cmp(&figure(one)));
    let equals = entrants.chunk_by(|&one, &next| figure(one) == figure(next));
    equals.map(Vec::from).collect()
}

/// What an entrant is worth to opponents: the rounds that they sat out after they last came count as draws (article 16.3).
fn adjusted_score(sheet: &[Entry]) -> u32 {
    let last_came = sheet.iter().rposition(|entry| !entry.is_missed());
    let (before, after) = sheet.split_at(last_came.map_or(0, |round| round + 1));
    let sat_out = after.iter().filter(|entry| entry.opponent().is_none());
    score(before) + DRAW * sat_out.count() as u32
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
            (Entry::Absent | Entry::Bye { .. } | Entry::RequestedBye { .. }, true) => {
                own.min(DRAW * sheet.len() as u32)
            }
            (Entry::Absent | Entry::Bye { .. } | Entry::RequestedBye { .. }, false) => return None,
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
        direct_encounter: 0.0,
    }
}
