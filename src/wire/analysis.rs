use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LastMove, by_side, lists};
use crate::domain::review::{self, Evaluation, Proof};
use crate::domain::rules::{Kind, MoveText, PerSide, Position};
use crate::engine;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Analysis {
    /// Null when the game is over.
    #[schema(required, value_type = Option<String>)]
    pub best_move: Option<MoveText>,
    #[schema(required, value_type = Option<String>)]
    pub best_notation: Option<MoveText>,
    /// The expected play, from the best move on.
    #[schema(value_type = Vec<String>)]
    pub line: Vec<MoveText>,
    /// The same moves, as a score sheet shows them.
    #[schema(required, value_type = Vec<String>)]
    #[serde(default)]
    pub line_notation: Vec<MoveText>,
    /// By side, from 0 to 100.
    pub win_percent: IndexMap<String, f64>,
    /// From the first side's point of view. Null in a kind without centipawns, and when there is a mate.
    #[schema(required)]
    pub centipawns: Option<i32>,
    /// In moves, negative when the second side mates. Null in a kind without mates.
    #[schema(required)]
    pub mate_in: Option<i32>,
    /// The result that best play forces, where the search has proved it.
    #[schema(required)]
    pub proven: Option<Proven>,
    pub nodes: u64,
    pub engine: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Proven {
    /// Never `none`.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    #[schema(required)]
    pub winner: Option<String>,
}

impl Analysis {
    pub fn new(position: &Position, analysis: engine::Analysis, engine: String) -> Analysis {
        let (kind, evaluation) = (position.kind(), analysis.evaluation);
        let line_notation =
            Vec::from_iter(analysis.line.iter().scan(position.clone(), |at, mv| {
                let (notation, after) = at.replay(mv)?;
                *at = after;
                Some(notation)
            }));
        Analysis {
            best_move: analysis.line.first().copied(),
            best_notation: line_notation.first().copied(),
            line_notation,
            line: analysis.line,
            win_percent: win_percent(kind, evaluation),
            centipawns: evaluation.centipawns,
            mate_in: evaluation.mate_in,
            proven: evaluation.proven.map(|proof| match proof {
                Proof::Win(side) => Proven {
                    result: "win".into(),
                    winner: Some(kind.side_name(side).into()),
                },
                Proof::Draw => Proven {
                    result: "draw".into(),
                    winner: None,
                },
            }),
            nodes: analysis.nodes,
            engine,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Review {
    #[schema(value_type = lists::ReviewStatus)]
    pub status: String,
    /// Why it failed.
    #[schema(required)]
    pub detail: Option<String>,
    pub analysed_plies: u32,
    pub total_plies: u32,
    pub engine: String,
    /// By side, from 0 to 100. Null until the review is done, and for a side that made no move.
    pub accuracy: IndexMap<String, Option<f64>>,
    /// The moves analysed so far.
    pub moves: Vec<ReviewedMove>,
}

/// The figures are for the position after the move.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewedMove {
    #[serde(flatten)]
    pub played: LastMove,
    /// By side, from 0 to 100.
    pub win_percent: IndexMap<String, f64>,
    /// From the first side's point of view. Null in a kind without centipawns, and when there is a mate.
    #[schema(required)]
    pub centipawns: Option<i32>,
    /// In moves, negative when the second side mates, 0 after the mate. Null in a kind without mates.
    #[schema(required)]
    pub mate_in: Option<i32>,
    /// The engine's choice in this move's place; the move itself if it keeps a grid game drawn.
    #[schema(value_type = String)]
    pub best_move: MoveText,
    #[schema(value_type = String)]
    pub best_notation: MoveText,
    /// `inaccuracy`, `mistake` or `blunder`, for a loss of 5, 10 or 15 points of win percent,
    /// or for allowing or losing a forced mate.
    #[schema(required, value_type = Option<lists::Label>)]
    pub label: Option<String>,
}

impl From<review::Review> for Review {
    fn from(review: review::Review) -> Review {
        let kind = review.kind;
        let reviewed = |review::ReviewedMove { ply, judged, best }| ReviewedMove {
            played: LastMove::new(kind, ply),
            win_percent: win_percent(kind, judged.after),
            centipawns: judged.after.centipawns,
            mate_in: judged.after.mate_in,
            best_move: best.0,
            best_notation: best.1,
            label: judged.label().map(|label| label.to_string()),
        };
        let accuracy = PerSide::from_fn(|side| Some(review.accuracy[side].map(to_hundredths)));
        Review {
            status: review.status.to_string(),
            detail: review.detail,
            analysed_plies: review.moves.len() as u32,
            total_plies: review.total_plies,
            engine: review.engine,
            accuracy: by_side(kind, accuracy),
            moves: review.moves.into_iter().map(reviewed).collect(),
        }
    }
}

fn win_percent(kind: Kind, evaluation: Evaluation) -> IndexMap<String, f64> {
    let first = to_hundredths(evaluation.win_percent);
    let second = to_hundredths(100.0 - first);
    by_side(kind, PerSide([Some(first), Some(second)]))
}

fn to_hundredths(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}
