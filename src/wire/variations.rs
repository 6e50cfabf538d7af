//! A move's variations, replayed.

use serde::Serialize;
use utoipa::ToSchema;

use super::LastMove;
use crate::domain::rules::Position;
use crate::formats::pgn::Branch;

/// A move's variations, as a tree.
#[derive(Debug, Serialize, ToSchema)]
pub struct Variations {
    /// The lines that could have been played in place of the move.
    variations: Vec<Variation>,
}

/// A line of play that branches off from a game, or from another variation.
#[derive(Debug, Serialize, ToSchema)]
struct Variation {
    /// The comment before the line's first move, or null.
    #[schema(required)]
    comment: Option<String>,
    /// The line's moves. If a stored variation has an illegal move, the list stops before it, and the rest
    /// of the text is in the last comment.
    moves: Vec<VariationMove>,
}

/// One move of a variation. A null move, which passes the turn, is written `--`.
#[derive(Debug, Serialize, ToSchema)]
struct VariationMove {
    #[serde(flatten)]
    played: LastMove,
    /// The position after the move.
    position: String,
    /// The comment on the move, or null.
    #[schema(required)]
    comment: Option<String>,
    /// The move's numeric annotation glyphs, as in PGN. For example, 1 is `!` and 2 is `?`.
    #[schema(value_type = Vec<u32>)]
    nags: Vec<u8>,
    /// The lines that could have been played in place of this move.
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
