use thiserror::Error;

use crate::domain::account::AccountName;
use crate::domain::challenge::ChallengeStatus;
use crate::domain::game::{Damaged, GameError, GameId, Invalid, RefusedPly};
use crate::domain::rules::StartError;
use crate::domain::scope::Scope;
use crate::domain::tournament::TournamentError;
use crate::runtime::RuntimeError;
use crate::store::StoreError;

#[derive(Clone, Debug, Error)]
pub enum ServiceError {
    #[error("There is no game with this id.")]
    NoSuchGame,
    #[error("No review of this game has been started. POST to this address to start one.")]
    NoReview,
    #[error("This call needs a seat's token, sent as \"Authorization: Bearer TOKEN\".")]
    MissingToken,
    #[error("This token belongs to neither seat of this game.")]
    WrongToken,
    /// Not a 401, which would make a client throw away a token that works.
    #[error("This account or key has no seat in this game.")]
    NoSeat,
    #[error(
        "This is the game's id. A seat's token is in `tokens`, in the answer to create or join."
    )]
    IdAsToken,
    #[error("There is no import with this id. It may have been undone.")]
    NoSuchImport,
    #[error("This game has plies 0 to {last}, and no move at ply {ply}.")]
    NoSuchMove { ply: u64, last: u32 },
    /// Holds the whole sentence.
    #[error("{0}")]
    NotFound(String),
    #[error("The name {0} is taken, in this or another letter case.")]
    NameTaken(AccountName),
    #[error("This account is suspended. An admin of this server can lift that.")]
    Suspended,
    #[error("{0} is the only admin. Make another account an admin first.")]
    LastAdmin(AccountName),
    #[error("This challenge is no longer open: it is {}.", .0.name())]
    ChallengeClosed(ChallengeStatus),
    #[error(transparent)]
    Tournament(#[from] TournamentError),
    /// An account has as many of something as it may.
    #[error("{0}")]
    LimitReached(String),
    #[error("{why} Try again in {wait_s} s.")]
    RateLimited { why: String, wait_s: u32 },
    #[error(
        "The events after this one are no longer kept. Read what you need again, and open a new stream or poll without a cursor."
    )]
    ResumeTooOld,
    /// The caller is not known.
    #[error("{0}")]
    Unauthorized(&'static str),
    #[error("This token is no account's. It may have expired or been revoked.")]
    InvalidToken,
    #[error("This call needs the scope \"{0}\", which this token does not have.")]
    MissingScope(Scope),
    /// The caller is known, and lacks the right.
    #[error("{0}")]
    Forbidden(&'static str),
    #[error(
        "This would help with your rated or tournament game {0}, which is still in play. \
         The engine, its bots and the explorer answer about that game's position once it is over."
    )]
    GameInPlay(GameId),
    #[error("This Idempotency-Key has already been used for a different request.")]
    KeyReused,
    #[error("The game has changed, and If-Match does not name its present ETag.")]
    Changed,
    #[error("{error}")]
    Refused { error: GameError, version: u32 },
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Ply(#[from] RefusedPly),
    /// Trying again later may work.
    #[error("{0}")]
    Unavailable(String),
    /// For the log only.
    #[error("{0}")]
    Internal(String),
}

impl ServiceError {
    pub fn busy(with: &str) -> ServiceError {
        ServiceError::Unavailable(format!(
            "The server is too busy with {with}. Try again shortly."
        ))
    }

    pub fn no_such_challenge() -> ServiceError {
        ServiceError::NotFound("There is no challenge with this id.".into())
    }

    pub fn no_such_tournament() -> ServiceError {
        ServiceError::NotFound("There is no tournament with this id.".into())
    }

    pub fn stopping() -> ServiceError {
        ServiceError::Unavailable("The server is stopping. Try again shortly.".into())
    }
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> ServiceError {
        match error {
            StoreError::Unavailable(cause) => ServiceError::Unavailable(format!(
                "The database is unavailable: {cause}. Try again shortly."
            )),
            StoreError::Clash => ServiceError::busy("other changes to the same games"),
            StoreError::Unencodable => Invalid::Request(error.to_string()).into(),
            StoreError::Duplicate(_) | StoreError::Damaged(_) | StoreError::Failed(_) => {
                ServiceError::Internal(error.to_string())
            }
        }
    }
}

impl From<RuntimeError> for ServiceError {
    fn from(error: RuntimeError) -> ServiceError {
        match error {
            RuntimeError::Busy(with) => ServiceError::busy(with),
            RuntimeError::Stopping => ServiceError::stopping(),
            RuntimeError::Panicked => ServiceError::Internal(error.to_string()),
            RuntimeError::Failing(_) => {
                ServiceError::Unavailable(format!("The server is not ready: {error}."))
            }
            RuntimeError::Store(error) => error.into(),
        }
    }
}

impl From<Damaged> for ServiceError {
    fn from(damaged: Damaged) -> ServiceError {
        ServiceError::Internal(damaged.to_string())
    }
}

impl From<tokio::task::JoinError> for ServiceError {
    fn from(error: tokio::task::JoinError) -> ServiceError {
        if error.is_cancelled() {
            ServiceError::stopping()
        } else {
            ServiceError::Internal(error.to_string())
        }
    }
}
