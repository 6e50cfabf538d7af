//! A move's variations, replayed.

use serde::Serialize;
use utoipa::ToSchema;

use super::LastMove;
use crate::domain::rules::Position;
use crate::formats::pgn::Branch;

#[derive(Debug, Serialize, ToSchema)]
pub struct Variations {
    /// Each is played in the move's place.
    variations: Vec<Variation>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Variation {
    /// Before its first move.
    #[schema(required)]
    comment: Option<String>,
    /// From where a stored variation is illegal, the rest of it is in the last comment.
    moves: Vec<VariationMove>,
}

/// A move that is passed is `--`.
#[derive(Debug, Serialize, ToSchema)]
struct VariationMove {
    #[serde(flatten)]
    played: LastMove,
    /// After the move.
    position: String,
    #[schema(required)]
    comment: Option<String>,
    #[schema(value_type = Vec<u32>)]
    nags: Vec<u8>,
    /// Each is played in this move's place.
    #[schema(no_recursion)]
    variations: Vec<Variation>,
}

impl Variations {
    /// `before` is the position in which move number `ply` was made.
    pub fn new(before: &Position, ply: u32, stored: &[String]) -> Variations {
        let read = |text: &String| Variation::new(before, ply, Branch::read(before, text));
        Variations {
            variations: stored.iter().map(read).collect(),
        }
    }
}

impl Variation {
    fn new(start: &Position, first_ply: u32, branch: Branch) -> Variation {
        let said = |comment: String| Some(comment).filter(|text| !text.is_empty());
        let (mut before, mut moves) = (start.clone(), Vec::new());
        for (step, ply) in branch.moves.into_iter().zip(first_ply..) {
            let Some(after) = step.after(&before) else {
                break;
            };
            moves.push(VariationMove {
                played: LastMove {
                    ply,
                    side: start.kind().side_name(step.side).into(),
                    text: step.text,
                    notation: step.notation,
                },
                position: after.text(),
                comment: said(step.comment),
                nags: step.nags,
                variations: step
                    .variations
                    .into_iter()
                    .map(|inner| Variation::new(&before, ply, inner))
                    .collect(),
            });
            before = after;
        }
        Variation {
            comment: said(branch.comment),
            moves,
        }
    }
}
