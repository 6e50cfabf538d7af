use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::by_kind::{self, Details};
use super::lists;
use crate::domain::game::{Line, Ply};
use crate::domain::rules::{self, Kind, MoveText, Reason, Side};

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
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    /// The number of moves made.
    pub ply: u32,
    #[schema(schema_with = by_kind::position)]
    pub position: String,
    /// A string for each row from the top, with `.` for an empty square.
    pub board: Vec<String>,
    /// The side to move; null unless play is going on.
    #[schema(required, value_type = Option<lists::KnownSide>)]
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
            details: Details::new(position.details(claimable_draw)),
            outcome: outcome.map(|outcome| Outcome::new(kind, outcome)),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LastMove {
    /// Counts from 1.
    pub ply: u32,
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    #[serde(rename = "move")]
    #[schema(schema_with = by_kind::a_move)]
    pub text: MoveText,
    /// As a score sheet shows it. It is the same as `move` unless the kind has a notation.
    #[schema(value_type = String)]
    pub notation: MoveText,
}

impl LastMove {
    pub(super) fn new(kind: Kind, ply: Ply) -> LastMove {
        LastMove {
            ply: ply.number,
            side: kind.side_name(ply.side).into(),
            text: ply.text,
            notation: ply.notation,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outcome {
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    #[schema(required, value_type = Option<lists::KnownSide>)]
    pub winner: Option<String>,
    #[schema(value_type = lists::KnownReason)]
    pub reason: String,
}

impl Outcome {
    pub(super) fn new(kind: Kind, outcome: rules::Outcome) -> Outcome {
        Outcome {
            result: outcome.result().into(),
            winner: outcome.winner().map(|side| kind.side_name(side).into()),
            reason: outcome.reason().name().into(),
        }
    }
}
