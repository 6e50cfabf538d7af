//! Problem documents, and the code of each refusal.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Code, lists};
use crate::domain::game::{GameError, Invalid, RefusedPly};
use crate::domain::rules::{MoveError, MoveText, Position, StartError};
use crate::domain::scope::Scope;
use crate::domain::tournament::TournamentError;
use crate::formats::{Cause, Rejection};

/// Why a request was refused. Every error has this form, which is a problem document as in RFC 9457.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// The path of a page that explains the code, such as `/problems/path_blocked`.
    #[serde(rename = "type")]
    pub explained_at: Box<str>,
    /// A short name for the code, such as `Path blocked`.
    pub title: Box<str>,
    /// The answer's HTTP status.
    pub status: u16,
    /// The cause, for a program to branch on. Later releases may add codes.
    #[schema(value_type = lists::KnownCode, example = "path_blocked")]
    pub code: Box<str>,
    /// What went wrong, as a sentence to show to a person.
    pub detail: Box<str>,
    /// The moves that could have been made. The field is present only when a move is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub legal_moves: Option<Box<[MoveText]>>,
    /// The game's current version. The field is present only when the state of a stored game is the cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// Which move of a list was refused, counted from 1. The field is present only in that case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ply: Option<u32>,
    /// Where a move was refused.
    #[serde(skip)]
    pub position: Option<Box<Position>>,
    /// For the header of that name.
    #[serde(skip)]
    pub retry_after_s: u32,
    /// For the header `WWW-Authenticate`.
    #[serde(skip)]
    pub token_fault: Option<TokenFault>,
}

/// What is wrong with an account's token, as RFC 6750 sorts that.
#[derive(Clone, Copy, Debug)]
pub enum TokenFault {
    Invalid,
    Lacks(Scope),
}

impl Problem {
    pub fn new(code: Code, detail: impl Display) -> Problem {
        let (name, status, title, _) = code.facts();
        Problem {
            explained_at: format!("/problems/{name}").into(),
            title: title.into(),
            status,
            code: name.into(),
            detail: detail.to_string().into(),
            legal_moves: None,
            version: None,
            ply: None,
            position: None,
            retry_after_s: 0,
            token_fault: None,
        }
    }

    fn of_move(error: &MoveError, position: Option<Box<Position>>) -> Problem {
        let legal_moves = position.as_ref().map(|at| at.legal_moves());
        Problem {
            legal_moves: Some(legal_moves.unwrap_or_default().into()),
            position,
            ..Problem::new(move_code(error), error)
        }
    }
}

/// What a problem code means.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ProblemType {
    /// The code.
    #[schema(value_type = lists::KnownCode)]
    code: &'static str,
    /// A short name for the code.
    title: &'static str,
    /// The HTTP status that comes with the code.
    status: u16,
    /// When the server gives this code, and what to do about it.
    description: &'static str,
}

impl From<Code> for ProblemType {
    fn from(code: Code) -> ProblemType {
        let (code, status, title, description) = code.facts();
        ProblemType {
            code,
            title,
            status,
            description,
        }
    }
}

/// The answer to a health check that passed.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Health {
    /// Always `ok`. A check that fails is answered with a problem document instead.
    pub status: &'static str,
}

impl From<GameError> for Problem {
    fn from(error: GameError) -> Problem {
        let code = match error {
            GameError::StaleVersion { .. } => Code::StaleVersion,
            GameError::GameOver(_) => Code::GameOver,
            GameError::NotStarted => Code::GameNotStarted,
            GameError::NotFinished => Code::GameNotFinished,
            GameError::NotYourTurn { .. } => Code::NotYourTurn,
            GameError::SeatTaken { .. } | GameError::NoOpenSeat => Code::SeatTaken,
            GameError::OfferPending { .. } => Code::OfferPending,
            GameError::NoOffer(_) | GameError::OwnOffer(_) => Code::NoOffer,
            GameError::TooManyOffers(_) => Code::TooManyOffers,
            GameError::TooManyGifts(_) | GameError::TooMuchTimeGiven { .. } => Code::LimitReached,
            GameError::DrawNotClaimable { .. } => Code::DrawNotClaimable,
            GameError::NothingToTakeBack => Code::NothingToTakeBack,
            GameError::TooLateToAbort => Code::TooLateToAbort,
            GameError::Barred(_) => Code::Forbidden,
            GameError::Move { error, position } => return Problem::of_move(&error, Some(position)),
        };
        Problem::new(code, error)
    }
}

impl From<TournamentError> for Problem {
    fn from(error: TournamentError) -> Problem {
        let code = match error {
            TournamentError::Closed(_)
            | TournamentError::Started
            | TournamentError::RoundPaired(_) => Code::TournamentClosed,
            TournamentError::NotStarted | TournamentError::NoNumbersYet => {
                Code::TournamentNotStarted
            }
            TournamentError::RoundInPlay { .. } => Code::RoundNotOver,
            TournamentError::TooFewEntrants(_)
            | TournamentError::TooManyRounds { .. }
            | TournamentError::TooManyByes(_) => Code::TooFewEntrants,
            TournamentError::Full
            | TournamentError::TooManyCorrections
            | TournamentError::TooManyGames { .. } => Code::LimitReached,
            TournamentError::NoSuchEntrant | TournamentError::NoSuchBoard { .. } => Code::NotFound,
            TournamentError::Removed => Code::Forbidden,
            TournamentError::NameTaken(_) => Code::NameTaken,
            TournamentError::Misfit(_) => Code::InvalidOptions,
        };
        Problem::new(code, error)
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Problem {
        let code = match invalid {
            Invalid::Request(_) => Code::InvalidRequest,
            Invalid::Options(_) => Code::InvalidOptions,
            Invalid::TooLarge(_) => Code::TooLarge,
        };
        Problem::new(code, invalid)
    }
}

impl From<StartError> for Problem {
    fn from(error: StartError) -> Problem {
        let code = match error {
            StartError::Options(_) => Code::InvalidOptions,
            StartError::Position(_) => Code::InvalidPosition,
        };
        Problem::new(code, error)
    }
}

impl From<RefusedPly> for Problem {
    fn from(refused: RefusedPly) -> Problem {
        Problem {
            ply: Some(refused.ply),
            ..Problem::of_move(&refused.error, refused.position)
        }
    }
}

impl From<Rejection> for Problem {
    fn from(Rejection { ply, cause, .. }: Rejection) -> Problem {
        let problem = match cause {
            Cause::InvalidPgn(_) => Problem::new(Code::InvalidPgn, cause),
            Cause::UnsupportedVariant(_) => Problem::new(Code::UnsupportedVariant, cause),
            Cause::Position(_) => Problem::new(Code::InvalidPosition, cause),
            Cause::Move(error) => Problem::new(move_code(&error), error),
            Cause::Invalid(invalid) => invalid.into(),
            Cause::Start(error) => error.into(),
            Cause::NotFinished => Problem::new(Code::GameNotFinished, cause),
        };
        Problem { ply, ..problem }
    }
}

fn move_code(error: &MoveError) -> Code {
    match error {
        MoveError::Unreadable { .. } => Code::UnreadableMove,
        MoveError::GameOver => Code::GameOver,
        MoveError::Illegal(refusal, _) => Code::Illegal(refusal),
    }
}
