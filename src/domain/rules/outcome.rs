use strum::{EnumString, IntoStaticStr, VariantArray};

use super::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    ToMove(Side),
    Over(Outcome),
}

impl Status {
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Status::ToMove(_) => None,
            Status::Over(outcome) => Some(outcome),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Win(Side, Reason),
    Draw(Reason),
    /// Aborted, or recorded without a result.
    NoResult(Reason),
}

impl Outcome {
    pub const RESULTS: [&str; 3] = ["win", "draw", "none"];

    /// The outcome that `result`, one of [`Outcome::RESULTS`], describes. Only a win has a winner.
    pub fn from_parts(result: &str, winner: Option<Side>, reason: Reason) -> Option<Outcome> {
        match (result, winner) {
            ("win", Some(side)) => Some(Outcome::Win(side, reason)),
            ("draw", None) => Some(Outcome::Draw(reason)),
            ("none", None) => Some(Outcome::NoResult(reason)),
            _ => None,
        }
    }

    pub fn result(self) -> &'static str {
        match self {
            Outcome::Win(..) => "win",
            Outcome::Draw(_) => "draw",
            Outcome::NoResult(_) => "none",
        }
    }

    /// As a score sheet gives it.
    pub fn score(self) -> &'static str {
        match self {
            Outcome::Win(Side::One, _) => "1-0",
            Outcome::Win(Side::Two, _) => "0-1",
            Outcome::Draw(_) => "1/2-1/2",
            Outcome::NoResult(_) => "*",
        }
    }

    pub fn winner(self) -> Option<Side> {
        match self {
            Outcome::Win(side, _) => Some(side),
            Outcome::Draw(_) | Outcome::NoResult(_) => None,
        }
    }

    pub fn reason(self) -> Reason {
        match self {
            Outcome::Win(_, reason) | Outcome::Draw(reason) | Outcome::NoResult(reason) => reason,
        }
    }
}

/// Whether any series of legal moves leads to a win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// It is proved that none does.
    Hopeless,
    /// A longer search might prove that.
    NeedsSearch,
    Open,
}

/// Why a game ended. The names are sent and stored, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Line,
    BoardFull,
    MostBoards,
    Checkmate,
    Stalemate,
    InsufficientMaterial,
    ThreefoldRepetition,
    FivefoldRepetition,
    FiftyMoves,
    SeventyFiveMoves,
    Resignation,
    Agreement,
    Timeout,
    TimeoutVsInsufficientMaterial,
    Aborted,
    Recorded,
    DeadPosition,
    ResignationVsInsufficientMaterial,
    Adjudication,
    Forfeit,
}

impl Reason {
    pub const ALL: &[Reason] = Reason::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}
