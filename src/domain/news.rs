//! What others may need to hear of: a game's start and finish, a challenge, a tournament, a revoked token.

use strum::{EnumString, IntoStaticStr};

use super::account::AccountName;
use super::challenge::Challenge;
use super::game::{Change, Game, GameId, GameStatus, Moment};
use super::rules::{Kind, Outcome, PerSide, Reason, Side};
use super::tournament::Tournament;

/// The names are stored and sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Happening {
    GameCreated,
    GameStarted,
    GameFinished,
    RematchOffered,
    Challenge,
    Tournament,
    /// Never sent: the account's streams check their tokens.
    TokensRevoked,
}

#[derive(Clone, Debug)]
pub struct News {
    pub at: Moment,
    pub happening: Happening,
    /// The game, the challenge or the tournament.
    pub subject: Option<GameId>,
    /// The game's or the tournament's, or 0 for a challenge that is open and 1 for one that is settled.
    pub version: u32,
    /// The finished game that this one is the rematch of.
    pub follows: Option<GameId>,
    /// Those who hear of it. For a game they are in the order of its sides.
    pub accounts: [Option<AccountName>; 2],
    pub is_public: bool,
    /// Of a rated game. It is here so that deleting the game cannot undo it.
    pub result: Option<RatedResult>,
    /// The tournament whose followers hear of it.
    pub tournament: Option<GameId>,
    /// Of that tournament's game, and here for the same reason.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatedResult {
    pub kind: Kind,
    pub winner: Option<Side>,
}

impl RatedResult {
    /// None unless both sides played, and the result is not one player's own ruling.
    fn of(game: &Game, ending: &Change) -> Option<RatedResult> {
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

impl News {
    pub fn new(happening: Happening, at: Moment) -> News {
        News {
            at,
            happening,
            subject: None,
            version: 0,
            follows: None,
            accounts: [None; 2],
            is_public: false,
            result: None,
            tournament: None,
            outcome: None,
        }
    }

    pub fn of_challenge(challenge: &Challenge, now: Moment) -> News {
        let version = u32::from(!challenge.is_open());
        // Servers' clocks differ a little, and its end must not sort before its beginning.
        let at = now.max(challenge.created_at.plus_ms(version.into()));
        News {
            subject: Some(challenge.id),
            version,
            accounts: [Some(challenge.from), challenge.to],
            is_public: challenge.is_public(),
            ..News::new(Happening::Challenge, at)
        }
    }

    /// Every entrant hears of a new stage, but of an entry or a withdrawal only the one that it concerns.
    pub fn of_tournament(
        before: Option<&Tournament>,
        after: &Tournament,
        now: Moment,
    ) -> Vec<News> {
        let [were, are] = [before, Some(after)]
            .map(|then| Vec::from_iter(then.into_iter().flat_map(Tournament::accounts)));
        let mut accounts = match before {
            Some(before)
                if before.stage() == after.stage() && before.entrants == after.entrants =>
            {
                return Vec::new();
            }
            Some(before) if before.stage() == after.stage() => {
                let has_moved =
                    |account: &AccountName| were.contains(account) != are.contains(account);
                were.iter().chain(&are).copied().filter(has_moved).collect()
            }
            _ => are,
        };
        accounts.extend(
            after
                .organiser
                .filter(|organiser| !accounts.contains(organiser)),
        );
        let news = |accounts: &[AccountName]| News {
            subject: Some(after.id),
            version: after.version,
            accounts: [0, 1].map(|place| accounts.get(place).copied()),
            ..News::new(Happening::Tournament, now)
        };
        let for_followers = News {
            is_public: !after.plan.terms.unlisted,
            tournament: Some(after.id),
            ..news(&[])
        };
        accounts
            .chunks(2)
            .map(news)
            .chain([for_followers])
            .collect()
    }

    /// What there is to tell of a game that is new, or else had a status before its `last` change.
    pub fn of_game(id: GameId, last: Option<(GameStatus, &Change)>, game: &Game) -> Vec<News> {
        let (before, change) = last.unzip();
        let (header, state) = (game.header(), game.state());
        if before == Some(state.status()) {
            return Vec::new();
        }
        let news = |happening, PerSide(accounts)| News {
            subject: Some(id),
            version: state.version,
            follows: header.rematch_of.filter(|_| before.is_none()),
            accounts,
            is_public: !header.unlisted,
            tournament: header.tournament,
            ..News::new(happening, state.updated_at)
        };
        let players = PerSide::from_fn(|side| state.seats[side].account());
        let mut all = Vec::from_iter(
            before
                .is_none()
                .then(|| news(Happening::GameCreated, PerSide::default())),
        );
        match state.status() {
            GameStatus::Waiting if header.rematch_of.is_some() => {
                let asked = PerSide::from_fn(|side| {
                    players[side].filter(|_| state.seats[side].is_reserved)
                });
                all.push(News {
                    is_public: false,
                    ..news(Happening::RematchOffered, asked)
                });
            }
            GameStatus::Waiting => {}
            GameStatus::Active => all.push(news(Happening::GameStarted, players)),
            GameStatus::Finished => {
                all.push(News {
                    result: change.and_then(|ending| RatedResult::of(game, ending)),
                    outcome: header.tournament.and(state.outcome),
                    ..news(Happening::GameFinished, players)
                });
            }
        }
        all.retain(|news| {
            news.is_public
                || news.accounts != [None; 2]
                || news.follows.or(news.tournament).is_some()
        });
        all
    }
}
