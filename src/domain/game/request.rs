//! A request for a new game, before its random choices are made and its tokens are issued.

use super::{DrawnStart, Invalid, Level, Name, Tags, TimeControl};
use crate::domain::account::AccountName;
use crate::domain::excerpt;
use crate::domain::rules::{Choices, Kind, Outcome, PerSide, Side};

/// A position as a request describes it.
#[derive(Clone, Debug)]
pub struct Start {
    pub kind: Kind,
    pub options: Choices,
    pub position: Option<String>,
    pub moves: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum SeatRequest {
    /// With a token of the creator's own choosing, if one was brought.
    Person(Option<Name>, Option<String>),
    Account(AccountName),
    Open,
    Bot(Level, Option<Name>),
}

#[derive(Clone, Debug)]
pub struct GameRequest {
    pub start: Start,
    pub seats: PerSide<SeatRequest>,
    pub time_control: Option<TimeControl>,
    pub unlisted: bool,
    pub tags: Tags,
}

pub fn read_kind(name: &str) -> Result<Kind, Invalid> {
    Kind::from_name(name).ok_or_else(|| {
        let known = Kind::ALL.map(Kind::name).join(", ");
        Invalid::Request(format!(
            "There is no kind \"{}\"; the kinds are {known}.",
            excerpt(name)
        ))
    })
}

pub fn read_side(kind: Kind, name: &str) -> Result<Side, Invalid> {
    kind.side_named(name).ok_or_else(|| {
        let [first, second] = kind.side_names();
        Invalid::Options(format!(
            "The sides of {} are {first} and {second}, not \"{}\".",
            kind.name(),
            excerpt(name)
        ))
    })
}

pub fn read_outcome(
    kind: Kind,
    result: &str,
    winner: Option<&str>,
    reason: &str,
) -> Result<Outcome, Invalid> {
    let winner = winner.map(|name| read_side(kind, name)).transpose()?;
    let unknown = |_| Invalid::Request(format!("There is no reason \"{}\".", excerpt(reason)));
    Outcome::from_parts(result, winner, reason.parse().map_err(unknown)?).ok_or_else(|| {
        Invalid::Request("A result is win, with a winner, or draw or none, without one.".into())
    })
}

impl Start {
    /// Moves that were chosen fit only the start that they were played from, so that one stays.
    pub fn drawn(&self) -> Option<DrawnStart> {
        let is_chosen = self.position.is_some() || !self.moves.is_empty();
        (!is_chosen && self.options.leave_start_to_chance()).then_some(DrawnStart::New)
    }
}
