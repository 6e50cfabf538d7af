//! What an organiser or an entrant asks of a tournament.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::requests::{read_start, short_text};
use super::{ClockRequest, Options, lists};
use crate::domain::display_name::DisplayName;
use crate::domain::excerpt;
use crate::domain::game::{self, Invalid, Moment, THIRTY_DAYS_MS, within};
use crate::domain::tournament::sheet::{DRAW, WIN, points};
use crate::domain::tournament::{
    BoardResult, Format, GuestEdit, MAX_SWISS_ROUNDS, Plan, PlanEdit, Tiebreak, Who,
};
use crate::formats::json::strict;

const MOST_AT_ONCE: i64 = 250;
const HIGHEST_RATING: f64 = 4000.0;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Club night", "format": "swiss", "rounds": 5, "kind": "chess", "clock": {"initial_ms": 300000, "increment_ms": 3000}})))]
pub struct TournamentRequest {
    /// Its games have this as their `Event` tag.
    #[schema(min_length = 1, max_length = 100)]
    pub name: String,
    #[schema(value_type = lists::TournamentFormat)]
    pub format: String,
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// Needed unless it is played over the board. Its `first_move_ms` is how long a game waits for a player who does not show up.
    #[serde(default, deserialize_with = "strict::object")]
    pub clock: Option<ClockRequest>,
    /// For a Swiss.
    #[schema(minimum = 1, maximum = 40)]
    pub rounds: Option<i64>,
    /// For a round robin: how often each meets each. 1 by default.
    #[schema(minimum = 1, maximum = 20000)]
    pub cycles: Option<i64>,
    pub options: Option<Options>,
    /// Up to 10,000 starting positions, taken in turn. A return game has the same one. Send the lines of a FEN
    /// or EPD file as they are: blank lines and comments are passed over.
    pub positions: Option<Vec<String>>,
    /// A game against a built-in level is never rated. Over the board, only an admin's tournament can be rated.
    pub rated: Option<bool>,
    /// For the tournament and its games.
    pub unlisted: Option<bool>,
    /// Without it, the organiser starts it.
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// The pause after each round.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    pub round_gap_ms: Option<i64>,
    /// Whether each round after the first waits for the organiser.
    pub manual_rounds: Option<bool>,
    /// The most games in play. In a match of two, that many rounds are played at once, and any pause comes after each such set.
    #[schema(minimum = 1, maximum = 250)]
    pub games_at_once: Option<i64>,
    /// It is played on real boards: there is no clock and there are no games, and the organiser enters the results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over_the_board: Option<bool>,
    /// For the entrant who is left over in a round: 1, 0.5 or 0. By default 1 in a Swiss, and 0 in a round robin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1, multiple_of = 0.5)]
    pub bye_points: Option<f64>,
    /// In the order that they are applied. By default a Swiss has `buchholz_cut_1`, `buchholz`, `sonneborn_berger`
    /// and `wins`, and a round robin the last two of those.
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
                "A tournament over the board has no games here, so it takes no {field}."
            ))),
            _ if !over_the_board && self.clock.is_none() => Err(Invalid::Request(
                "A tournament needs a clock, so that every game ends, unless it is over_the_board."
                    .into(),
            )),
            _ => Ok(()),
        }
    }
}

/// A field that is left out stays as it is. Games that already exist are not changed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Spring open", "round_gap_ms": 60000})))]
pub struct TournamentChangeRequest {
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// For a Swiss. It cannot be less than the rounds that are paired.
    #[schema(minimum = 1, maximum = 40)]
    rounds: Option<i64>,
    /// Before the start. Null leaves the start to the organiser.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<String>, format = DateTime)]
    starts_at: Option<Option<String>>,
    #[serde(default, deserialize_with = "strict::object")]
    clock: Option<ClockRequest>,
    /// It also applies to a pause that is under way.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    round_gap_ms: Option<i64>,
    manual_rounds: Option<bool>,
    /// For the tournament, and for its games from now on.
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

/// With no field, it is about the caller's own account.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"bot": 3})))]
pub struct EntrantRequest {
    /// An admin may enter any account. The organiser may remove any, and let it back in.
    pub account: Option<String>,
    /// A built-in level, for the organiser. It may be entered many times.
    #[schema(minimum = 1, maximum = 8)]
    pub bot: Option<i64>,
    /// For the organiser, after the start: the number of the entrant to remove or to let back in.
    #[schema(minimum = 1)]
    pub number: Option<u32>,
    /// For the organiser: someone with no account who is to play over the board, or any entrant who is to be removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// With `name`, when joining. It decides the entrant's number, and 0 stands for no rating.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 4000)]
    pub rating: Option<f64>,
}

/// A field that is left out stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"entrant": "Grace Hoper", "name": "Grace Hopper", "rating": 1850})))]
pub struct EntrantChangeRequest {
    /// The name that they were entered under.
    #[schema(min_length = 1, max_length = 100)]
    entrant: String,
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// Null or 0 clears it.
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<f64>, minimum = 0, maximum = 4000)]
    rating: Option<Option<f64>>,
}

impl EntrantChangeRequest {
    pub fn read(self) -> Result<(Who, GuestEdit), Invalid> {
        let edit = GuestEdit {
            name: self.name.as_deref().map(read_entrant_name).transpose()?,
            rating: self.rating.map(read_entrant_rating).transpose()?,
        };
        Ok((Who::Name(read_entrant_name(&self.entrant)?), edit))
    }
}

/// The entrant is given by `number`, or else by `name`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"number": 3, "round": 2, "points": 0.5})))]
pub struct ByeRequest {
    #[schema(minimum = 1)]
    number: Option<u32>,
    /// This also works before the start, when there are no numbers.
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    #[schema(minimum = 1, maximum = 40)]
    round: u32,
    /// 0.5 or 0.
    #[schema(minimum = 0, maximum = 0.5, multiple_of = 0.5)]
    points: f64,
}

impl ByeRequest {
    /// The entrant, the round and the score.
    pub fn read(self) -> Result<(Who, u32, u32), Invalid> {
        let score = read_score(
            self.points,
            &[DRAW, 0],
            "A requested bye gives 0.5 or 0 points",
        )?;
        Ok((read_who(self.number, self.name)?, self.round, score))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"result": "1/2-1/2"})))]
pub struct ResultRequest {
    /// `+/-`, `-/+` and `-/-` are for a game that was not played. Over the board, null takes back a result of the present round.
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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"result": "draw"})))]
pub struct AdjudicationRequest {
    /// In a tournament, `none` gives neither side a point. There, a win or `none` is a forfeit unless both sides have moved.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    /// For a win.
    #[schema(value_type = Option<lists::SideName>)]
    pub winner: Option<String>,
}

/// Tells a null from a field that was left out.
fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(from).map(Some)
}

pub fn read_who(number: Option<u32>, name: Option<String>) -> Result<Who, Invalid> {
    match (number, name) {
        (Some(number), None) => Ok(Who::Number(number)),
        (None, Some(name)) => read_entrant_name(&name).map(Who::Name),
        _ => Err(Invalid::Request(
            "An entrant is given by just one of number and name.".into(),
        )),
    }
}

/// By the rules of a display name. A cell pasted from a spreadsheet may bring a tab along.
pub fn read_entrant_name(typed: &str) -> Result<String, Invalid> {
    match DisplayName::new(&typed.replace('\t', " ")) {
        Ok(Some(name)) => Ok(name.as_str().into()),
        Ok(None) => Err(Invalid::Request(
            "An entrant's name cannot be blank.".into(),
        )),
        Err(why) => Err(Invalid::Request(
            (why.to_string()).replace("A display name", "An entrant's name"),
        )),
    }
}

/// Rating lists give 0 for someone who has none.
pub fn read_entrant_rating(given: Option<f64>) -> Result<Option<f64>, Invalid> {
    match given {
        Some(rating) if !(0.0..=HIGHEST_RATING).contains(&rating) => Err(Invalid::Options(
            format!("An entrant's rating is 0 to {HIGHEST_RATING}, not {rating:?}."),
        )),
        _ => Ok(given.filter(|&rating| rating > 0.0)),
    }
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
fn read_score(given: f64, allowed: &[u32], rule: &str) -> Result<u32, Invalid> {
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
