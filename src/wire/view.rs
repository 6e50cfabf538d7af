use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::game::{Line, Ply};
use crate::domain::rules::{self, Choices, Kind, MoveText, Reason, Side};

/// A position with all that is needed to draw it and to move in it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct View {
    #[serde(flatten)]
    pub summary: ViewSummary,
    /// In the form of `move`. Empty unless there is a side to move.
    #[schema(value_type = Vec<String>)]
    pub legal_moves: Vec<MoveText>,
}

/// A view without its legal moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ViewSummary {
    /// `tic_tac_toe`, `ultimate` or `chess`; more may come.
    pub kind: String,
    /// The number of moves made.
    pub ply: u32,
    /// FEN in chess. In the grid games, rows from the top joined by `/`, then the side to move and,
    /// in Ultimate, the board to play in or `-`.
    pub position: String,
    /// A string for each row from the top, with `.` for an empty square.
    pub board: Vec<String>,
    /// The side to move; null unless play is going on.
    #[schema(required)]
    pub turn: Option<String>,
    #[schema(required)]
    pub last_move: Option<LastMove>,
    pub details: Details,
    #[schema(required)]
    pub outcome: Option<Outcome>,
}

impl View {
    /// A position by itself. It has a side to move unless `outcome` is given.
    pub fn new(line: &Line, outcome: Option<rules::Outcome>) -> View {
        let turn = outcome.is_none().then(|| line.position.side_to_move());
        View {
            summary: ViewSummary::new(line, turn, line.position.claimable_draw(), outcome),
            legal_moves: turn.map_or_else(Vec::new, |_| line.position.legal_moves()),
        }
    }
}

impl ViewSummary {
    pub(super) fn new(
        line: &Line,
        turn: Option<Side>,
        claimable_draw: Option<Reason>,
        outcome: Option<rules::Outcome>,
    ) -> ViewSummary {
        let (position, kind) = (&line.position, line.position.kind());
        ViewSummary {
            kind: kind.name().into(),
            ply: line.ply(),
            position: position.text(),
            board: position.board_rows(),
            turn: turn.map(|side| kind.side_name(side).into()),
            last_move: line.last_move.map(|ply| LastMove::new(kind, ply)),
            details: Details::new(position.details(), claimable_draw),
            outcome: outcome.map(|outcome| Outcome::new(kind, outcome)),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LastMove {
    /// Counts from 1.
    pub ply: u32,
    pub side: String,
    /// UCI in chess; the square in the grid games.
    #[serde(rename = "move")]
    #[schema(value_type = String)]
    pub text: MoveText,
    /// SAN in chess; the square in the grid games.
    #[schema(value_type = String)]
    pub notation: MoveText,
}

impl LastMove {
    pub(super) fn new(
        kind: Kind,
        Ply {
            number,
            side,
            text,
            notation,
        }: Ply,
    ) -> LastMove {
        LastMove {
            ply: number,
            side: kind.side_name(side).into(),
            text,
            notation,
        }
    }
}

/// Only the fields of the game's own kind are present.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Details {
    /// Tic-tac-toe: the squares of one straight line.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub winning_line: Option<Option<Vec<String>>>,
    /// Ultimate: the small board that must be played, from `nw` to `se`; null for a free choice.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub active_board: Option<Option<String>>,
    /// Ultimate: three rows of small boards, each `x`, `o`, `d` for drawn or `.` for open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boards: Option<Vec<String>>,
    /// Ultimate: the three small boards that won the game.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub winning_boards: Option<Option<Vec<String>>>,
    /// Chess: whether the side to move is in check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<bool>,
    /// Chess: `threefold_repetition` or `fifty_moves`, for the position as it stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub claimable_draw: Option<Option<String>>,
}

impl Details {
    fn new(details: rules::Details, claimable_draw: Option<Reason>) -> Details {
        fn names(items: &[impl ToString]) -> Vec<String> {
            items.iter().map(ToString::to_string).collect()
        }
        let none = Details::default();
        match details {
            rules::Details::TicTacToe { winning_line } => Details {
                winning_line: Some(winning_line.map(|squares| names(&squares))),
                ..none
            },
            rules::Details::Ultimate {
                active_board,
                boards,
                winning_boards,
            } => Details {
                active_board: Some(active_board.map(|board| board.name().into())),
                boards: Some(boards.chunks(3).map(String::from_iter).collect()),
                winning_boards: Some(winning_boards.map(|boards| names(&boards))),
                ..none
            },
            rules::Details::Chess { check } => {
                let claimable_draw = Some(claimable_draw.map(|reason| reason.name().into()));
                Details {
                    check: Some(check),
                    claimable_draw,
                    ..none
                }
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outcome {
    /// `win`, `draw` or `none`.
    pub result: String,
    #[schema(required)]
    pub winner: Option<String>,
    /// `line`, `board_full`, `most_boards`, `checkmate`, `stalemate`, `insufficient_material`,
    /// `threefold_repetition`, `fivefold_repetition`, `fifty_moves`, `seventy_five_moves`, `resignation`,
    /// `agreement`, `timeout`, `timeout_vs_insufficient_material`, `aborted` or `recorded`; more may come.
    pub reason: String,
}

impl Outcome {
    fn new(kind: Kind, outcome: rules::Outcome) -> Outcome {
        Outcome {
            result: outcome.result().into(),
            winner: outcome.winner().map(|side| kind.side_name(side).into()),
            reason: outcome.reason().name().into(),
        }
    }
}

/// Each kind takes only its own options, and an answer fills in all of those.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Options {
    /// Tic-tac-toe: the board's side, from 3 (the default) to 19.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<i64>,
    /// Tic-tac-toe: from 3 to `size` (the default). A longer line wins too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win_length: Option<i64>,
    /// Ultimate: what decides when all boards close without a line, `draw` (the default) or `most_boards`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiebreak: Option<String>,
    /// The grid games: `x` (the default), `o` or, in a request, `random`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<String>,
    /// Chess: without a `position`, one of the 960 starts is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chess960: Option<bool>,
    /// Chess: ends the game at threefold repetition or fifty moves with no claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auto_claim: Option<bool>,
    /// Kept so that a request can be refused by name, while an answer may gain options.
    #[serde(flatten, skip_serializing)]
    #[schema(ignore)]
    pub unknown: std::collections::BTreeMap<String, serde::de::IgnoredAny>,
}

impl From<rules::Options> for Options {
    fn from(options: rules::Options) -> Options {
        let Choices {
            size,
            win_length,
            first,
            tiebreak,
            chess960,
            auto_claim,
        } = options.into();
        Options {
            size,
            win_length,
            first,
            tiebreak,
            chess960,
            auto_claim,
            unknown: Default::default(),
        }
    }
}

impl From<Options> for Choices {
    fn from(
        Options {
            size,
            win_length,
            first,
            tiebreak,
            chess960,
            auto_claim,
            ..
        }: Options,
    ) -> Choices {
        Choices {
            size,
            win_length,
            first,
            tiebreak,
            chess960,
            auto_claim,
        }
    }
}
