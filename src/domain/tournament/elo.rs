//! Estimates the Elo difference between two players from the score of their match.

use super::Tournament;
use super::sheet::{Entry, WIN};

/// Of the normal distribution, for 95%.
const STANDARD_DEVIATIONS: f64 = 1.959_964;

/// The games that were played, as number 1 had them. Each array counts by score, in half points from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MatchScore {
    pub games: [u32; 3],
    /// The two games of one opening, with the sides swapped.
    pub pairs: [u32; 5],
    /// The games whose partner has no result, or none yet.
    singles: [u32; 3],
}

impl Tournament {
    pub fn match_score(&self) -> Option<MatchScore> {
        let sheets = (self.is_match() && self.started_at.is_some()).then(|| self.sheets())?;
        // A game that both lost says nothing of who is stronger.
        let score = |(own, other): (&Entry, &Entry)| {
            (own.is_played() && own.score() + other.score() == WIN).then_some(own.score())
        };
        let rounds = Vec::from_iter(sheets[0].iter().zip(&sheets[1]).map(score));
        Some(MatchScore::of(&rounds))
    }
}

impl MatchScore {
    /// From each round's score, if it was played. Rounds 1 and 2 share an opening, as do 3 and 4.
    pub(super) fn of(rounds: &[Option<u32>]) -> MatchScore {
        let mut score = MatchScore::default();
        for &game in rounds.iter().flatten() {
            score.games[game as usize] += 1;
        }
        for opening in rounds.chunks(2) {
            match *opening {
                [Some(one), Some(other)] => score.pairs[(one + other) as usize] += 1,
                [Some(alone), ..] | [_, Some(alone)] => score.singles[alone as usize] += 1,
                _ => {}
            }
        }
        score
    }

    /// The lower end of the 95% interval, the Elo difference, and the upper end. None stands for no bound.
    ///
    /// The two games of an opening are not independent, since it may favour one side. So the spread is that of the openings' totals.
    pub fn elo(self) -> [Option<f64>; 3] {
        let [losses, draws, wins] = self.games.map(f64::from);
        let games = wins + draws + losses;
        let mean = (wins + draws / 2.0) / games;
        let squares = |counts: &[u32], expected: f64| -> f64 {
            let square = |(halves, &count): (u32, &u32)| {
                f64::from(count) * (f64::from(halves) / 2.0 - expected).powi(2)
            };
            (0..).zip(counts).map(square).sum()
        };
        let spread = squares(&self.pairs, 2.0 * mean) + squares(&self.singles, mean);
        let margin = STANDARD_DEVIATIONS * spread.sqrt() / games;
        let elo = |share: f64| {
            Some(400.0 * (share / (1.0 - share)).log10()).filter(|elo| elo.is_finite())
        };
        // Openings that all ended alike show no spread, which is not the same as having none.
        let bound = |share| elo(share).filter(|_| margin > 0.0);
        [bound(mean - margin), elo(mean), bound(mean + margin)]
    }
}
