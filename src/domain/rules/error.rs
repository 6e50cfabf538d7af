use thiserror::Error;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum MoveError {
    #[error("\"{text}\" is not a move. {advice}")]
    Unreadable { text: String, advice: &'static str },
    #[error("The game is already over, so no move can follow.")]
    GameOver,
    #[error("{1}")]
    Illegal(&'static Refusal, String),
}

/// A rule that a move can break. Clients switch on the code, so it never changes.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
}

/// Declares a constant for each refusal, and `REFUSALS`, the list of them for a kind's facts.
macro_rules! refusals {
    ($($name:ident $code:literal $title:literal $explanation:literal,)*) => {
        $(pub(super) const $name: Refusal = Refusal { code: $code, title: $title, explanation: $explanation };)*
        pub(super) const REFUSALS: &[Refusal] = &[$($name),*];
    };
}

/// A position's text is malformed or contradicts itself.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{0}")]
pub struct PositionError(pub String);

/// Why a game cannot be set up as asked.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum StartError {
    #[error("{0}")]
    Options(String),
    #[error(transparent)]
    Position(#[from] PositionError),
}
