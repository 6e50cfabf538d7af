use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::by_kind::{self, Details};
use super::lists;
use crate::domain::game::{Line, Ply};
use crate::domain::rules::{self, Kind, MoveText, Reason, Side};

/// A position, with all that a client needs to draw it and to move in it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct View {
    #[serde(flatten)]
    pub summary: ViewSummary,
    /// The moves that the side to move can make. The list is empty if the game is over.
    #[schema(value_type = Vec<String>)]
    pub legal_moves: Vec<MoveText>,
}

/// A position without its legal moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ViewSummary {
    /// The kind of game.
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    /// The number of moves made so far, counting both sides'.
    pub ply: u32,
    #[schema(schema_with = by_kind::position)]
    pub position: String,
    /// The board as one string for each row, from the top. An empty square is `.`. In chess, White's pieces
    /// are capital letters, as in FEN.
    pub board: Vec<String>,
    /// The side to move. It is null while a game is waiting for a player, and once it is over.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    pub turn: Option<String>,
    /// The move that led to this position, or null at the start.
    #[schema(required)]
    pub last_move: Option<LastMove>,
    /// Facts that depend on the kind of game, such as whether a king is in check.
    pub details: Details,
    /// How the game ended. It is null until it is over.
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

/// A move that was made.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LastMove {
    /// The move's place in the game, counting both sides' moves. The first is 1.
    pub ply: u32,
    /// The side that made the move.
    #[schema(value_type = lists::KnownSide)]
    pub side: String,
    #[serde(rename = "move")]
    #[schema(schema_with = by_kind::a_move)]
    pub text: MoveText,
    /// The move as a score sheet shows it. In chess this is SAN, such as `Nf3`. In the grid games it is the
    /// same as `move`.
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

/// How a game ended.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outcome {
    /// `win`, `draw`, or `none` for a game that was aborted or recorded without a result.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    /// The side that won. It is null unless `result` is `win`.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    pub winner: Option<String>,
    /// Why the game ended, such as `checkmate`. An imported game has `recorded` if only its result is
    /// known.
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
