//! Glicko-2, with each game a rating period of its own.

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, decay_deviation, glicko2_rating_period};

use super::game::{Change, Game, GameId, Moment};
use super::rules::{Kind, Outcome, PerSide, Reason, Side};

const CONFIG: Glicko2Config = Glicko2Config::new();
const IDLE_PERIOD_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const PROVISIONAL_ABOVE: f64 = 110.0;

/// One account's, in one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    pub glicko: Glicko2Rating,
    pub games: u32,
    /// When the last of them finished.
    pub rated_at: Option<Moment>,
}

impl Rating {
    /// With its deviation grown by each idle period since the last game.
    pub fn as_of(self, now: Moment) -> Rating {
        let idle = self
            .rated_at
            .map_or(0, |at| now.ms_since(at) / IDLE_PERIOD_MS);
        Rating {
            glicko: (0..idle).fold(self.glicko, |glicko, _| decay_deviation(&glicko)),
            ..self
        }
    }

    pub fn is_provisional(&self) -> bool {
        self.glicko.deviation > PROVISIONAL_ABOVE
    }
}

/// How a game that counts for the ratings ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatedResult {
    pub kind: Kind,
    pub winner: Option<Side>,
}

impl RatedResult {
    /// None unless both sides played, and the result is not one player's own ruling.
    pub fn of(game: &Game, ending: &Change) -> Option<RatedResult> {
        let outcome = game.state().outcome?;
        let is_own_ruling = outcome.reason() == Reason::Adjudication && ending.side().is_some();
        let has_result = !matches!(outcome, Outcome::NoResult(_));
        let counts = game.header().rated && has_result && game.both_have_moved() && !is_own_ruling;
        counts.then(|| RatedResult {
            kind: game.kind(),
            winner: outcome.winner(),
        })
    }
}

/// Both ratings after a game that finished `at`, and was drawn if it has no `winner`.
pub fn rate(before: PerSide<Rating>, winner: Option<Side>, at: Moment) -> PerSide<Rating> {
    let before = PerSide(before.0.map(|rating| rating.as_of(at)));
    PerSide::from_fn(|side| {
        let result = match winner {
            None => Outcomes::DRAW,
            Some(winner) if winner == side => Outcomes::WIN,
            Some(_) => Outcomes::LOSS,
        };
        Rating {
            glicko: period(
                before[side].glicko,
                &[(before[side.opponent()].glicko, result)],
            ),
            games: before[side].games + 1,
            rated_at: Some(at),
        }
    })
}

fn period(own: Glicko2Rating, games: &[(Glicko2Rating, Outcomes)]) -> Glicko2Rating {
    glicko2_rating_period(&own, games, &CONFIG)
}

/// What one game did to a rating.
#[derive(Clone, Copy, Debug)]
pub struct RatingChange {
    pub game: GameId,
    pub is_unlisted: bool,
    pub after: Rating,
    pub change: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glicko(rating: f64, deviation: f64) -> Glicko2Rating {
        Glicko2Rating {
            rating,
            deviation,
            volatility: 0.06,
        }
    }

    fn shown(glicko: Glicko2Rating) -> String {
        format!("{:.2} {:.2}", glicko.rating, glicko.deviation)
    }

    #[test]
    fn glickmans_example_comes_out() {
        let games = [
            (glicko(1400.0, 30.0), Outcomes::WIN),
            (glicko(1550.0, 100.0), Outcomes::LOSS),
            (glicko(1700.0, 300.0), Outcomes::LOSS),
        ];
        assert_eq!(
            shown(period(glicko(1500.0, 200.0), &games)),
            "1464.05 151.52"
        );
    }

    #[test]
    fn a_first_game_moves_both_far_and_each_idle_month_adds_doubt() {
        let after = rate(PerSide::default(), Some(Side::Two), Moment(5));
        assert_eq!(
            after.0.map(|rating| shown(rating.glicko)),
            ["1337.69 290.32", "1662.31 290.32"]
        );
        let later = |ms| shown(after[Side::Two].as_of(Moment(5 + ms)).glicko);
        assert_eq!(later(IDLE_PERIOD_MS - 1), "1662.31 290.32");
        assert_eq!(later(2 * IDLE_PERIOD_MS), "1662.31 290.69");
    }
}
