//! What a match of two says about their strength.

use super::Tournament;
use super::sheet::{DRAW, WIN};

/// Of the normal distribution, for 95%.
const STANDARD_DEVIATIONS: f64 = 1.959_964;

/// The games that were played, as number 1 had them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatchScore {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Tournament {
    pub fn match_score(&self) -> Option<MatchScore> {
        let sheet =
            (self.is_match() && self.started_at.is_some()).then(|| self.sheets().swap_remove(0))?;
        let count = |score| {
            sheet
                .iter()
                .filter(|entry| entry.is_played() && entry.score() == score)
                .count() as u32
        };
        Some(MatchScore {
            wins: count(WIN),
            draws: count(DRAW),
            losses: count(0),
        })
    }
}

impl MatchScore {
    /// The lower end of the 95% interval, the Elo difference, and the upper end. None stands for no bound.
    pub fn elo(self) -> [Option<f64>; 3] {
        let [wins, draws, losses] = [self.wins, self.draws, self.losses].map(f64::from);
        let games = wins + draws + losses;
        let mean = (wins + draws / 2.0) / games;
        let variance = (wins + draws / 4.0) / games - mean * mean;
        let margin = STANDARD_DEVIATIONS * (variance.max(0.0) / games).sqrt();
        let elo = |share: f64| {
            Some(400.0 * (share / (1.0 - share)).log10()).filter(|elo| elo.is_finite())
        };
        // Games that all ended alike show no spread, which is not the same as having none.
        let bound = |share| elo(share).filter(|_| margin > 0.0);
        [bound(mean - margin), elo(mean), bound(mean + margin)]
    }
}
