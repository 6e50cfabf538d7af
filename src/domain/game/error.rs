use thiserror::Error;

use super::OfferKind;
use crate::domain::rules::{MoveError, Position, Reason};

/// Why a command is refused. Sides appear under their names in the game's kind.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum GameError {
    #[error(
        "This request was made for version {expected}, but the game is at version {version}. Read it again."
    )]
    StaleVersion { expected: u64, version: u32 },
    #[error("The game is over ({}).", .0.name().replace('_', " "))]
    GameOver(Reason),
    #[error("The game has not started: a seat is still open.")]
    NotStarted,
    #[error("The game is not finished yet.")]
    NotFinished,
    #[error("It is {turn}'s turn.")]
    NotYourTurn { turn: &'static str },
    #[error("The {side} seat is already taken.")]
    SeatTaken { side: &'static str },
    #[error("Both seats are already taken.")]
    NoOpenSeat,
    #[error("A {kind} offer from {by} is already open. It must be accepted or declined first.")]
    OfferPending { kind: OfferKind, by: &'static str },
    #[error("There is no open {0} offer.")]
    NoOffer(OfferKind),
    #[error("The open {0} offer is your own, and only the other seat can accept it.")]
    OwnOffer(OfferKind),
    #[error("This seat has already made {0} offers, the most allowed in one game.")]
    TooManyOffers(u32),
    #[error("Time has already been given {0} times, the most allowed to one giver in a game.")]
    TooManyGifts(u32),
    #[error(
        "In this tournament game a player may give {} s in all, and you have given {} s. The organiser can give more.",
        most_ms / 1000, given_ms / 1000
    )]
    TooMuchTimeGiven { most_ms: i64, given_ms: i64 },
    #[error("No draw can be claimed {}: that takes a threefold repetition or fifty moves in chess.",
        if *after_move { "after that move, so it was not played" } else { "in this position" })]
    DrawNotClaimable { after_move: bool },
    #[error("You have made no move that could be taken back.")]
    NothingToTakeBack,
    #[error(
        "Both sides have moved, so the game can no longer be aborted. Resign or offer a draw instead."
    )]
    TooLateToAbort,
    /// By the terms of this game.
    #[error("{0}")]
    Barred(&'static str),
    #[error("{error}")]
    Move {
        error: MoveError,
        position: Box<Position>,
    },
}

/// A stored game that cannot be put back together.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("the stored game is damaged: {0}")]
pub struct Damaged(pub String);
