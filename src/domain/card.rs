//! A game's card: its players, date, opening and the other facts that a search can filter by.

use chrono::NaiveDate;

use super::game::{GameStatus, Header, State};
use super::opening::Opening;
use super::rules::{Kind, Outcome};

/// `Text` is a string, or whatever stands for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Card<Text = String> {
    pub kind: Kind,
    pub variant: u8,
    pub unlisted: bool,
    pub status: GameStatus,
    pub outcome: Option<Outcome>,
    pub played_on: Option<NaiveDate>,
    /// The lower and the higher of the players' ratings, if both are known.
    pub ratings: Option<(u16, u16)>,
    pub names: [Option<Text>; 2],
    /// Which of the names are accounts'.
    pub are_accounts: [bool; 2],
    pub event: Option<Text>,
    /// Its code, a space and its name.
    pub opening: Option<Text>,
}

impl Card {
    pub fn new(header: &Header, state: &State, opening: Option<Opening>) -> Card {
        let seats = state.seats.0.each_ref();
        let [first, second] = if header.rated {
            seats.map(|seat| seat.rating.map(|rating| rating.round() as u16))
        } else {
            header.tags.ratings()
        };
        Card {
            kind: header.start.kind(),
            variant: header.start.variant(),
            unlisted: header.unlisted,
            status: state.status(),
            outcome: state.outcome,
            played_on: header.played_on,
            ratings: first
                .zip(second)
                .map(|(one, other)| (one.min(other), one.max(other))),
            names: seats.map(|seat| Some(seat.name.as_ref()?.as_str().into())),
            are_accounts: seats.map(|seat| seat.account().is_some()),
            event: header.tags.get_in_any_case("Event").map(String::from),
            opening: opening.map(|Opening { eco, name, .. }| format!("{eco} {name}")),
        }
    }

    pub fn map<Text>(self, mut change: impl FnMut(String) -> Text) -> Card<Text> {
        Card {
            kind: self.kind,
            variant: self.variant,
            unlisted: self.unlisted,
            status: self.status,
            outcome: self.outcome,
            played_on: self.played_on,
            ratings: self.ratings,
            names: self.names.map(|name| name.map(&mut change)),
            are_accounts: self.are_accounts,
            event: self.event.map(&mut change),
            opening: self.opening.map(change),
        }
    }
}

/// The family of a card's `opening`.
pub fn family(opening: &str) -> &str {
    super::opening::family(opening.split_once(' ').map_or(opening, |(_, name)| name))
}
