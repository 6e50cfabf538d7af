use super::chess::Chess;
use super::tic_tac_toe::{SIZES, TicTacToe};
use super::ultimate::{Tiebreak, Ultimate};
use super::{Kind, Position, Rules, Side, StartError};
use crate::domain::excerpt;

/// A game's options with every default and random choice resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Options {
    TicTacToe {
        size: u8,
        win_length: u8,
        first: Side,
    },
    Ultimate {
        tiebreak: Tiebreak,
        first: Side,
    },
    Chess {
        chess960: bool,
        auto_claim: bool,
    },
}

/// Options as they were asked for, not yet checked against a kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub size: Option<i64>,
    pub win_length: Option<i64>,
    pub first: Option<String>,
    pub tiebreak: Option<String>,
    pub chess960: Option<bool>,
    pub auto_claim: Option<bool>,
}

impl From<Options> for Choices {
    fn from(options: Options) -> Choices {
        let mark = |side| Some(Kind::TicTacToe.side_name(side).to_owned());
        let none = Choices::default();
        match options {
            Options::TicTacToe {
                size,
                win_length,
                first,
            } => Choices {
                size: Some(size.into()),
                win_length: Some(win_length.into()),
                first: mark(first),
                ..none
            },
            Options::Ultimate { tiebreak, first } => Choices {
                tiebreak: Some(tiebreak.name().into()),
                first: mark(first),
                ..none
            },
            Options::Chess {
                chess960,
                auto_claim,
            } => Choices {
                chess960: Some(chess960),
                auto_claim: Some(auto_claim),
                ..none
            },
        }
    }
}

impl Choices {
    /// The position that a game of `kind` starts from. `dice` settles whatever is left to chance.
    pub fn start(
        &self,
        kind: Kind,
        position: Option<&str>,
        dice: u32,
    ) -> Result<Position, StartError> {
        self.refuse_foreign_options(kind)?;
        let start = match kind {
            Kind::TicTacToe => Position::TicTacToe(self.tic_tac_toe(position, dice)?),
            Kind::Ultimate => Position::Ultimate(self.ultimate(position, dice)?),
            Kind::Chess => Position::Chess(self.chess(position, dice)?),
        };
        if let Some(asked) = self.first.as_deref().and_then(|name| kind.side_named(name))
            && asked != start.side_to_move()
        {
            let (asked, actual) = (kind.side_name(asked), kind.side_name(asked.opponent()));
            return refuse(format!(
                "The option first is {asked}, but the position has {actual} to move."
            ));
        }
        Ok(start)
    }

    fn refuse_foreign_options(&self, kind: Kind) -> Result<(), StartError> {
        let own: &[&str] = match kind {
            Kind::TicTacToe => &["size", "win_length", "first"],
            Kind::Ultimate => &["tiebreak", "first"],
            Kind::Chess => &["chess960", "auto_claim"],
        };
        let given = [
            ("size", self.size.is_some()),
            ("win_length", self.win_length.is_some()),
            ("first", self.first.is_some()),
            ("tiebreak", self.tiebreak.is_some()),
            ("chess960", self.chess960.is_some()),
            ("auto_claim", self.auto_claim.is_some()),
        ];
        match given.iter().find(|(name, set)| *set && !own.contains(name)) {
            Some((name, _)) => refuse(format!(
                "{} has no option {name}; its options are {}.",
                kind.name(),
                own.join(", ")
            )),
            None => Ok(()),
        }
    }

    fn tic_tac_toe(&self, position: Option<&str>, dice: u32) -> Result<TicTacToe, StartError> {
        let asked = self
            .size
            .map(|size| within("size", size, *SIZES.end()))
            .transpose()?;
        let first = self.first_side(dice)?;
        let drawn = position.map(TicTacToe::size_of).transpose()?;
        if let (Some(asked), Some(drawn)) = (asked, drawn)
            && asked != drawn
        {
            return refuse(format!(
                "The option size is {asked}, but the position is {drawn} by {drawn}."
            ));
        }
        let size = asked.or(drawn).unwrap_or(*SIZES.start());
        let win_length = within("win_length", self.win_length.unwrap_or(size.into()), size)?;
        Ok(match position {
            Some(text) => TicTacToe::from_text(text, win_length)?.checked()?,
            None => TicTacToe::empty(size, win_length, first),
        })
    }

    fn ultimate(&self, position: Option<&str>, dice: u32) -> Result<Ultimate, StartError> {
        let name = self.tiebreak.as_deref().unwrap_or(Tiebreak::Draw.name());
        let Some(tiebreak) = Tiebreak::from_name(name) else {
            return refuse(format!(
                "The option tiebreak is draw or most_boards, not \"{}\".",
                excerpt(name)
            ));
        };
        let first = self.first_side(dice)?;
        Ok(match position {
            Some(text) => Ultimate::from_text(text, tiebreak)?.checked()?,
            None => Ultimate::empty(tiebreak, first),
        })
    }

    fn chess(&self, position: Option<&str>, dice: u32) -> Result<Chess, StartError> {
        let chess960 = self.chess960.unwrap_or(false);
        let start = match position {
            Some(text) => Chess::from_fen(text, chess960)?.checked()?,
            None if chess960 => Chess::chess960(dice),
            None => Chess::standard(),
        };
        Ok(start.with_auto_claim(self.auto_claim.unwrap_or(false)))
    }

    fn first_side(&self, dice: u32) -> Result<Side, StartError> {
        match self.first.as_deref() {
            None | Some("x") => Ok(Side::One),
            Some("o") => Ok(Side::Two),
            Some("random") => Ok(Side::BOTH[dice as usize % 2]),
            Some(other) => refuse(format!(
                "The option first is x, o or random, not \"{}\".",
                excerpt(other)
            )),
        }
    }
}

impl Position {
    /// The options of a game that starts here.
    pub fn options(&self) -> Options {
        match self {
            Position::TicTacToe(grid) => Options::TicTacToe {
                size: grid.size(),
                win_length: grid.win_length(),
                first: grid.side_to_move(),
            },
            Position::Ultimate(grid) => Options::Ultimate {
                tiebreak: grid.tiebreak(),
                first: grid.side_to_move(),
            },
            Position::Chess(chess) => Options::Chess {
                chess960: chess.is_chess960(),
                auto_claim: chess.auto_claims(),
            },
        }
    }

    /// Reads a position that was accepted earlier, without judging it again.
    pub fn restore(options: Options, text: &str) -> Option<Position> {
        Some(match options {
            Options::TicTacToe { win_length, .. } => {
                Position::TicTacToe(TicTacToe::from_text(text, win_length).ok()?)
            }
            Options::Ultimate { tiebreak, .. } => {
                Position::Ultimate(Ultimate::from_text(text, tiebreak).ok()?)
            }
            Options::Chess {
                chess960,
                auto_claim,
            } => Position::Chess(
                Chess::from_fen(text, chess960)
                    .ok()?
                    .with_auto_claim(auto_claim),
            ),
        })
    }
}

fn within(name: &str, value: i64, most: u8) -> Result<u8, StartError> {
    let least = *SIZES.start();
    match u8::try_from(value) {
        Ok(value) if (least..=most).contains(&value) => Ok(value),
        _ => refuse(format!(
            "The option {name} must be from {least} to {most}, not {value}."
        )),
    }
}

fn refuse<T>(detail: String) -> Result<T, StartError> {
    Err(StartError::Options(detail))
}
