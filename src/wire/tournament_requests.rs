//! Requests that create or change a tournament, or give a result.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::requests::{read_start, short_text};
use super::{ClockRequest, Options, lists};
use crate::domain::excerpt;
use crate::domain::game::{self, Invalid, Moment, THIRTY_DAYS_MS, within};
use crate::domain::tournament::sheet::{DRAW, WIN, points};
use crate::domain::tournament::{BoardResult, Format, MAX_SWISS_ROUNDS, Plan, PlanEdit, Tiebreak};
use crate::formats::json::strict;

const MOST_AT_ONCE: i64 = 250;

/// The tournament to create.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Club night", "format": "swiss", "rounds": 5, "kind": "chess", "clock": {"initial_ms": 300000, "increment_ms": 3000}})))]
pub struct TournamentRequest {
    /// The tournament's name. Its games have it as their `Event` tag.
    #[schema(min_length = 1, max_length = 100)]
    pub name: String,
    /// How the entrants are paired.
    #[schema(value_type = lists::TournamentFormat)]
    pub format: String,
    /// The kind of game.
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// The games' time control, which is required unless the tournament is `over_the_board`. A player who
    /// does not come forfeits once its `first_move_ms` has passed.
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    /// The number of rounds in a Swiss. There must be enough entrants for each to have a new opponent in
    /// every round.
    #[schema(minimum = 1, maximum = 40)]
    pub rounds: Option<i64>,
    /// How many times each pair of entrants meets in a round robin. The default is 1.
    #[schema(minimum = 1, maximum = 20000)]
    pub cycles: Option<i64>,
    /// The options for that kind of game, such as the size of the board.
    pub options: Option<Options>,
    /// Up to 10,000 starting positions, which the games use in turn. When two entrants meet again with the
    /// sides swapped, they get the same position. You can send the lines of a FEN or EPD file as they are,
    /// because blank lines and comments are skipped.
    pub positions: Option<Vec<String>>,
    /// If true, games between accounts change their ratings. Games against the server's bots are never
    /// rated. Only an admin can create a rated tournament over the board.
    pub rated: Option<bool>,
    /// If true, the tournament and its games are left out of public lists.
    pub unlisted: Option<bool>,
    /// When the tournament starts by itself. If it has fewer than 2 entrants then, it is cancelled. Without
    /// this field, the organiser starts it.
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// The pause after each round. The default is 0.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    pub round_gap_ms: Option<i64>,
    /// If true, each round after the first waits until the organiser calls `next-round`.
    pub manual_rounds: Option<bool>,
    /// The most games that may be in play at one time. In a round robin of two entrants, this many rounds
    /// are played at once, and any pause comes after each such set.
    #[schema(minimum = 1, maximum = 250)]
    pub games_at_once: Option<i64>,
    /// If true, people play on real boards and the organiser enters the results. There is then no clock,
    /// and there are no games on the server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_the_board: Option<bool>,
    /// The points for the entrant who is left without an opponent in a round: 1, 0.5 or 0. The default is 1
    /// in a Swiss, and 0 in a round robin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1, multiple_of = 0.5)]
    pub bye_points: Option<f64>,
    /// The tie-breaks, in the order that they are applied. The default in a Swiss is `buchholz_cut_1`,
    /// `buchholz`, `sonneborn_berger` and `wins`. In a round robin it is `sonneborn_berger` and `wins`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<lists::TiebreakName>>, max_items = 5)]
    pub tiebreaks: Option<Vec<String>>,
}

impl TournamentRequest {
    pub fn read(self) -> Result<Plan, Invalid> {
        let over_the_board = self.over_the_board == Some(true);
        self.check_venue(over_the_board)?;
        let start = read_start(&self.kind, self.options, None, None)?;
        let format = Format::new(&self.format, self.rounds, self.cycles)?;
        let positions = self.positions.unwrap_or_default();
        let at_once = self.games_at_once.map(|given| {
            within("games_at_once", given, 1..=MOST_AT_ONCE).map_err(Invalid::Options)
        });
        Ok(Plan {
            name: read_name(&self.name)?,
            format,
            terms: game::Terms {
                kind: start.kind,
                options: start.options,
                position: None,
                time_control: self.clock.map(ClockRequest::read).transpose()?,
                rated: self.rated == Some(true),
                unlisted: self.unlisted == Some(true),
            },
            positions: positions.into(),
            starts_at: self.starts_at.map(read_start_time).transpose()?,
            round_gap_ms: read_gap(self.round_gap_ms.unwrap_or(0))?,
            manual_rounds: self.manual_rounds == Some(true),
            games_at_once: at_once.transpose()?.map(|most| most as u32),
            over_the_board,
            bye_score: match self.bye_points {
                Some(given) => read_score(
                    given,
                    &[WIN, DRAW, 0],
                    "The field bye_points is 1, 0.5 or 0",
                )?,
                None => format.usual_bye_score(),
            },
            tiebreaks: match self.tiebreaks {
                Some(names) => read_tiebreaks(&names)?,
                None => format.usual_tiebreaks(),
            },
        })
    }

    /// Games that are played here need a clock. Over the board, nothing could heed the fields that are about them.
    fn check_venue(&self, over_the_board: bool) -> Result<(), Invalid> {
        let for_games = [
            ("clock", self.clock.is_some()),
            (
                "positions",
                self.positions.as_ref().is_some_and(|list| !list.is_empty()),
            ),
            ("games_at_once", self.games_at_once.is_some()),
        ];
        match for_games.into_iter().find(|&(_, is_given)| is_given) {
            Some((field, _)) if over_the_board => Err(Invalid::Options(format!(
                "A tournament over the board has no games on the server, so it takes no {field}."
            ))),
            _ if !over_the_board && self.clock.is_none() => Err(Invalid::Request(
                "A tournament needs a clock, so that every game ends, unless it is over_the_board."
                    .into(),
            )),
            _ => Ok(()),
        }
    }
}

/// The changes to make to a tournament. A field that you leave out stays as it is, and games that already
/// exist are not changed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Spring open", "round_gap_ms": 60000})))]
pub struct TournamentChangeRequest {
    /// The tournament's new name.
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// The number of rounds in a Swiss. It cannot be fewer than have been paired already.
    #[schema(minimum = 1, maximum = 40)]
    rounds: Option<i64>,
    /// When the tournament starts by itself. It can be changed only before the start. Null clears it, so
    /// that the organiser starts the tournament.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>, format = DateTime)]
    starts_at: Option<Option<String>>,
    /// The time control for the games that are still to come.
    #[serde(default, deserialize_with = "strict::object")]
    clock: Option<ClockRequest>,
    /// The pause after each round. It also applies to a pause that has already begun.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    round_gap_ms: Option<i64>,
    /// Whether each further round waits until the organiser calls `next-round`.
    manual_rounds: Option<bool>,
    /// Whether the tournament, and the games that are still to come, are left out of public lists.
    unlisted: Option<bool>,
}

impl TournamentChangeRequest {
    pub fn read(self) -> Result<PlanEdit, Invalid> {
        let rounds = |given| within("rounds", given, 1..=MAX_SWISS_ROUNDS.into());
        let rounds = self.rounds.map(rounds).transpose();
        let start = |given: Option<String>| given.map(read_start_time).transpose();
        Ok(PlanEdit {
            name: self.name.as_deref().map(read_name).transpose()?,
            rounds: rounds.map_err(Invalid::Options)?.map(|count| count as u32),
            starts_at: self.starts_at.map(start).transpose()?,
            time_control: self.clock.map(ClockRequest::read).transpose()?,
            round_gap_ms: self.round_gap_ms.map(read_gap).transpose()?,
            manual_rounds: self.manual_rounds,
            unlisted: self.unlisted,
        })
    }
}

/// The result of one board.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"result": "1/2-1/2"})))]
pub struct ResultRequest {
    /// The result. In a tournament over the board, null takes back a result of the current round.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, value_type = Option<lists::BoardResult>)]
    result: Option<String>,
}

impl ResultRequest {
    pub fn read(self) -> Result<Option<BoardResult>, Invalid> {
        let read = |typed: String| {
            BoardResult::read(&typed).ok_or_else(|| {
                Invalid::Request(format!(
                    "A result is 1-0, 0-1, 1/2-1/2 or 0-0, or for a game that was not played +/-, -/+ or -/-. It is not \"{}\".",
                    excerpt(&typed)
                ))
            })
        };
        self.result.map(read).transpose()
    }
}

/// The ruling that ends a game.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"result": "draw"})))]
pub struct AdjudicationRequest {
    /// `win`, `draw` or `none`. In a tournament, `none` gives neither side a point, and `win` or `none`
    /// counts as a forfeit unless both sides have moved.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    /// The side that wins. Give it only with the result `win`.
    #[schema(value_type = Option<lists::SideName>)]
    pub winner: Option<String>,
}

/// Tells a null from a field that was left out.
pub(super) fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(from).map(Some)
}

fn read_name(typed: &str) -> Result<String, Invalid> {
    let name = short_text("name", Some(typed), 100)?;
    name.ok_or_else(|| Invalid::Request("A tournament needs a name.".into()))
}

fn read_start_time(typed: String) -> Result<Moment, Invalid> {
    Moment::parse(typed.trim()).ok_or_else(|| {
        Invalid::Request(format!(
            "The field starts_at takes a time such as 2030-01-31T19:30:00Z, not \"{}\".",
            excerpt(&typed)
        ))
    })
}

fn read_gap(ms: i64) -> Result<i64, Invalid> {
    within("round_gap_ms", ms, 0..=THIRTY_DAYS_MS).map_err(Invalid::Options)
}

/// `rule` begins the refusal.
pub(super) fn read_score(given: f64, allowed: &[u32], rule: &str) -> Result<u32, Invalid> {
    let score = allowed.iter().find(|&&score| points(score) == given);
    (score.copied()).ok_or_else(|| Invalid::Options(format!("{rule}, not {given:?}.")))
}

fn read_tiebreaks(names: &[String]) -> Result<Vec<Tiebreak>, Invalid> {
    let mut tiebreaks = Vec::new();
    for name in names {
        let plain = name.trim().to_lowercase().replace(['-', ' '], "_");
        let Ok(tiebreak) = plain.parse() else {
            return Err(Invalid::Request(format!(
                "A tie-break is buchholz_cut_1, buchholz, sonneborn_berger, wins or direct_encounter, not \"{}\".",
                excerpt(name)
            )));
        };
        if tiebreaks.contains(&tiebreak) {
            let why = format!("The field tiebreaks has {plain} twice.");
            return Err(Invalid::Options(why));
        }
        tiebreaks.push(tiebreak);
    }
    Ok(tiebreaks)
}
