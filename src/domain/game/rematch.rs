//! Sets up a rematch, and tells whether its offer was accepted, declined or withdrawn.

use strum::{IntoStaticStr, VariantArray};

use super::{DrawnStart, Game, GameId, Header, Moment, Seat, Setup, Tags};
use crate::domain::rules::{PerSide, Position, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum RematchStatus {
    Offered,
    Accepted,
    Declined,
    Withdrawn,
    Expired,
}

impl RematchStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_called_off(self) -> bool {
        !matches!(self, RematchStatus::Offered | RematchStatus::Accepted)
    }
}

impl Game {
    /// The next game of the same two, with the sides swapped. It waits for the other of `asker`, unless that is a bot.
    /// `seed` settles a start that is drawn again.
    pub fn rematch(&self, id: GameId, asker: Side, seed: u32, now: Moment) -> Setup {
        let (old, seats) = (self.header(), &self.state.seats);
        let (start, drawn_start) = match old.drawn_start {
            None => (old.start.clone(), None),
            Some(DrawnStart::New) => (old.start.clone(), Some(DrawnStart::Repeated)),
            Some(DrawnStart::Repeated) => (draw_again(&old.start, seed), Some(DrawnStart::New)),
        };
        let header = Header {
            time_control: old.time_control,
            unlisted: old.unlisted,
            // It is no part of a tournament, so it must not say so.
            tags: old
                .tournament
                .map_or_else(|| old.tags.clone(), |_| Tags::default()),
            rated: old.rated,
            rematch_of: Some(id),
            drawn_start,
            bars_giving_time: old.bars_giving_time,
            ..Header::new(start, now)
        };
        let swapped = PerSide::from_fn(|side: Side| {
            let seat = &seats[side.opponent()];
            Seat {
                is_reserved: side == asker && seat.bot().is_none(),
                ..Seat::new(seat.name.clone(), seat.occupant)
            }
        });
        Setup::new(header, swapped, self.setup.opening.iter().map(|mv| mv.text))
    }

    /// The side that offered this game as a rematch. None if it never waited for an answer.
    pub fn offered_by(&self) -> Option<Side> {
        let mut seats = self.setup.seats.iter();
        let (asked, _) = seats.find(|(_, seat)| seat.is_reserved)?;
        Some(asked.opponent())
    }

    /// A game that waits for nobody's agreement counts as accepted.
    pub fn rematch_status(&self) -> RematchStatus {
        let is_unanswered = self.state.seats.0.iter().any(|seat| seat.is_reserved);
        match self.ended_by {
            _ if !is_unanswered => RematchStatus::Accepted,
            _ if self.state.outcome.is_none() => RematchStatus::Offered,
            None => RematchStatus::Expired,
            side if side == self.offered_by() => RematchStatus::Withdrawn,
            Some(_) => RematchStatus::Declined,
        }
    }
}

/// Another start with the same options. Of two seeds in a row, at most one gives `old` again.
fn draw_again(old: &Position, seed: u32) -> Position {
    let draw = |seed| old.options().start(old.kind(), None, seed).ok();
    let mut drawn = [seed, seed.wrapping_add(1)].into_iter().filter_map(draw);
    drawn
        .find(|start| start != old)
        .unwrap_or_else(|| old.clone())
}
