//! Glicko-2, with each game a rating period of its own.

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, decay_deviation, glicko2_rating_period};

use super::game::{Change, Game, GameId, Moment, TournamentId};
use super::rules::{Kind, Outcome, PerSide, Reason, Side};

const CONFIG: Glicko2Config = Glicko2Config::new();
const IDLE_PERIOD_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const PROVISIONAL_ABOVE: f64 = 110.0;

/// One account's, in one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    pub glicko: Glicko2Rating,
    pub games: u32,
    /// The length of its history, which has an entry for each game and each correction.
    pub changes: u32,
    /// When it last changed.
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
        let counts = game.header().rated && game.both_have_moved() && !is_own_ruling;
        RatedResult::of_outcome(game.kind(), outcome).filter(|_| counts)
    }

    /// None for a forfeit, and where nobody scored.
    pub fn of_outcome(kind: Kind, outcome: Outcome) -> Option<RatedResult> {
        let counts = !matches!(
            outcome,
            Outcome::NoResult(_) | Outcome::Win(_, Reason::Forfeit)
        );
        counts.then(|| RatedResult {
            kind,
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
            changes: before[side].changes + 1,
            rated_at: Some(at),
        }
    })
}

fn period(own: Glicko2Rating, games: &[(Glicko2Rating, Outcomes)]) -> Glicko2Rating {
    glicko2_rating_period(&own, games, &CONFIG)
}

/// Where a rated result comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Game(GameId),
    /// A round that was played over the board, in which an account has one game at most.
    Round(TournamentId, u32),
}

impl Origin {
    pub fn game(self) -> Option<GameId> {
        match self {
            Origin::Game(id) => Some(id),
            Origin::Round(..) => None,
        }
    }

    pub fn round(self) -> Option<(TournamentId, u32)> {
        match self {
            Origin::Game(_) => None,
            Origin::Round(id, round) => Some((id, round)),
        }
    }
}

/// What one result, or its correction, did to a rating.
#[derive(Clone, Copy, Debug)]
pub struct RatingChange {
    pub origin: Origin,
    pub is_unlisted: bool,
    pub is_correction: bool,
    /// Whether the result is among the rating's games from here on. One that became a forfeit is not.
    pub is_counted: bool,
    pub after: Rating,
    pub change: f64,
}

/// What a result has done to one player's rating so far.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// The rating just before the result was first rated, and when that was.
    pub before: Rating,
    pub rated_at: Moment,
    pub change: f64,
    pub is_counted: bool,
}

/// Both `present` ratings, moved by the difference between the `effects` that a result had and those
/// that `result` would have had in its place. Later games are not rated again.
pub fn correct(
    present: PerSide<Rating>,
    effects: PerSide<Effect>,
    result: Option<RatedResult>,
    at: Moment,
) -> PerSide<Rating> {
    let before = PerSide(effects.0.map(|effect| effect.before));
    let due = result.map_or(before, |result| {
        rate(before, result.winner, effects[Side::One].rated_at)
    });
    PerSide::from_fn(|side| {
        let (mut rating, effect) = (present[side].as_of(at), effects[side]);
        rating.glicko.rating +=
            due[side].glicko.rating - before[side].glicko.rating - effect.change;
        let games = rating.games + u32::from(result.is_some());
        Rating {
            games: games.saturating_sub(effect.is_counted.into()),
            changes: rating.changes + 1,
            rated_at: Some(at),
            ..rating
        }
    })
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
