//! The names by which mistakes are grouped: what happens in a line, and when in the game.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::line::Explained;
use crate::domain::rules::chess::Chess;
use crate::domain::rules::tic_tac_toe::TicTacToe;
use crate::domain::rules::ultimate::Ultimate;
use crate::domain::rules::{Kind, Position};

/// How a line of play gains something. Names and numbers are stored, so a new one goes last.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Theme {
    Mate,
    BackRankMate,
    HangingPiece,
    Fork,
    Pin,
    Skewer,
    DiscoveredAttack,
    TrappedPiece,
    Promotion,
    Line,
    DoubleThreat,
    ForcingSequence,
    Board,
    FreeChoice,
}

impl Theme {
    pub fn of_kind(kind: Kind) -> &'static [Theme] {
        match kind {
            Kind::TicTacToe => TicTacToe::THEMES,
            Kind::Ultimate => Ultimate::THEMES,
            Kind::Chess => Chess::THEMES,
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Opening,
    Middlegame,
    Endgame,
}

impl Phase {
    pub fn of(position: &Position) -> Phase {
        match position {
            Position::TicTacToe(position) => position.phase(),
            Position::Ultimate(position) => position.phase(),
            Position::Chess(position) => position.phase(),
        }
    }
}
