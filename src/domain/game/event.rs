use super::{Gift, Moment, Name, Occupant};
use crate::domain::rules::{MoveText, Outcome, PerSide, Side};

/// Something that was decided. It carries its consequences, so folding it in needs no judgement.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at: Moment,
    pub change: Change,
    /// How long it waited to be stored. The turn that it starts runs from the end of that wait.
    pub held_ms: i64,
}

impl Event {
    pub fn new(at: Moment, change: Change) -> Event {
        Event {
            at,
            change,
            held_ms: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Joined {
        side: Side,
        name: Option<Name>,
        occupant: Occupant,
    },
    Moved {
        side: Side,
        text: MoveText,
        remaining_ms: Option<i64>,
        outcome: Option<Outcome>,
        /// From this move on, the server claims every draw that can be claimed.
        starts_claiming: bool,
    },
    Offered(Offer),
    Declined {
        side: Side,
    },
    /// `side` accepted.
    TookBack {
        side: Side,
        plies: u8,
    },
    ClockAdjusted {
        credit_ms: i64,
    },
    TimeAdded(Gift),
    /// An ending without a move. It has no side when the server, or an arbiter who is no player, brought it about.
    Ended {
        side: Option<Side>,
        outcome: Outcome,
    },
    /// A finished game's record or notes were changed. The change itself is made in the setup, so
    /// that a name that was taken out is gone.
    Edited {
        side: Option<Side>,
    },
    /// An arbiter gave a finished game of a tournament another outcome. `side` is the arbiter's own seat.
    Corrected {
        side: Option<Side>,
        outcome: Outcome,
    },
    /// What a rated game, once finished, did to its players' ratings.
    Rated {
        changes: PerSide<f64>,
    },
}

impl Change {
    pub fn starts_turn(&self) -> bool {
        matches!(
            self,
            Change::Joined { .. } | Change::Moved { .. } | Change::TookBack { .. }
        )
    }

    /// The seat that caused this.
    pub fn side(&self) -> Option<Side> {
        match *self {
            Change::Joined { side, .. }
            | Change::Moved { side, .. }
            | Change::Declined { side }
            | Change::TookBack { side, .. }
            | Change::Offered(Offer { by: side, .. }) => Some(side),
            Change::ClockAdjusted { .. } | Change::Rated { .. } => None,
            Change::TimeAdded(gift) => gift.by,
            Change::Ended { side, .. }
            | Change::Corrected { side, .. }
            | Change::Edited { side } => side,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    pub kind: OfferKind,
    pub by: Side,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum OfferKind {
    Draw,
    Takeback,
}

impl OfferKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
