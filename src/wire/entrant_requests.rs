//! Requests about one entrant of a tournament.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::tournament_requests::{nullable, read_score};
use crate::domain::display_name::DisplayName;
use crate::domain::game::Invalid;
use crate::domain::tournament::sheet::DRAW;
use crate::domain::tournament::{GuestEdit, Who};

const HIGHEST_RATING: f64 = 4000.0;

/// Who joins or withdraws. Give just one of `account`, `bot`, `number` and `name`, or none of them for your
/// own account.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"bot": 3})))]
pub struct EntrantRequest {
    /// An account's name. An admin can enter any account. The organiser can remove any account, and let it
    /// back in.
    pub account: Option<String>,
    /// A level of the server's bot, which the organiser can enter. The same level can be entered several
    /// times.
    #[schema(minimum = 1, maximum = 8)]
    pub bot: Option<i64>,
    /// The number of the entrant that the organiser removes or lets back in. Entrants get their numbers at
    /// the start.
    #[schema(minimum = 1)]
    pub number: Option<u32>,
    /// To join, the name of someone without an account, whom the organiser enters to play over the board.
    /// To withdraw, the name of any entrant that the organiser removes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(min_length = 1, max_length = 100)]
    pub name: Option<String>,
    /// The rating of someone who is entered by `name`, which decides their number at the start. 0 means
    /// that they have no rating.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 4000)]
    pub rating: Option<f64>,
}

/// A correction to an entrant who was entered by name. A field that you leave out stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"entrant": "Grace Hoper", "name": "Grace Hopper", "rating": 1850})))]
pub struct EntrantChangeRequest {
    /// The entrant's current name.
    #[schema(min_length = 1, max_length = 100)]
    entrant: String,
    /// The entrant's new name.
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// The entrant's new rating. Null or 0 clears it.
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

/// A bye for one entrant in one round. Give either `number` or `name`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"number": 3, "round": 2, "points": 0.5})))]
pub struct ByeRequest {
    /// The entrant's number. Entrants get their numbers at the start.
    #[schema(minimum = 1)]
    number: Option<u32>,
    /// The entrant's name. Unlike `number`, it also works before the start.
    #[schema(min_length = 1, max_length = 100)]
    name: Option<String>,
    /// The round that the entrant will miss. It must not be paired yet.
    #[schema(minimum = 1, maximum = 40)]
    round: u32,
    /// The points that the entrant gets for that round: 0.5 or 0.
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

pub fn read_who(number: Option<u32>, name: Option<String>) -> Result<Who, Invalid> {
    match (number, name) {
        (Some(number), None) => Ok(Who::Number(number)),
        (None, Some(name)) => read_entrant_name(&name).map(Who::Name),
        _ => Err(Invalid::Request(
            "Give the entrant's number or their name, but not both.".into(),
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
