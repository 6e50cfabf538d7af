use std::io;
use std::path::PathBuf;

use crate::domain::rules::MoveText;

#[derive(Debug, thiserror::Error)]
pub enum UciError {
    #[error("The UCI engine {} could not be started: {source}.", path.display())]
    Start { path: PathBuf, source: io::Error },
    #[error("The UCI engine did not send \"{awaited}\" in time.")]
    Hung { awaited: &'static str },
    #[error("The UCI engine ended before it sent \"{awaited}\".")]
    Died { awaited: &'static str },
    #[error("The UCI engine chose {0:?}, which is not a legal move.")]
    IllegalAnswer(String),
    #[error("The UCI engine chose a move without giving a score.")]
    NoScore,
    #[error("The UCI engine has no option {0}.")]
    MissingOption(String),
    #[error("The move {0} in the game to analyse is not legal.")]
    IllegalGame(MoveText),
}
