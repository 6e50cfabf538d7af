use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LastMove, by_side, lists};
use crate::domain::review::{self, Evaluation, Explanation, Judged, Proof, Theme};
use crate::domain::rules::{Kind, MoveText, PerSide, Position};
use crate::engine;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Analysis {
    #[serde(flatten)]
    pub best: AnalysedLine,
    /// As many as were asked for and there are legal moves, the best first. Each begins with another move.
    #[schema(required)]
    #[serde(default)]
    pub lines: Vec<AnalysedLine>,
    pub nodes: u64,
    pub engine: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct AnalysedLine {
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
    /// `found` has the best line first.
    pub fn new(position: &Position, found: Vec<engine::Analysis>, engine: String) -> Analysis {
        let nodes = (found.iter()).fold(0, |sum, line| line.nodes.saturating_add(sum));
        let mut lines = Vec::from_iter(
            found
                .into_iter()
                .map(|line| AnalysedLine::new(position, line)),
        );
        let best = lines.first().cloned().unwrap_or_default();
        lines.retain(|line| line.best_move.is_some());
        Analysis {
            best,
            lines,
            nodes,
            engine,
        }
    }
}

impl AnalysedLine {
    fn new(position: &Position, analysis: engine::Analysis) -> AnalysedLine {
        let (kind, evaluation) = (position.kind(), analysis.evaluation);
        let line_notation =
            Vec::from_iter(analysis.line.iter().scan(position.clone(), |at, mv| {
                let (notation, after) = at.replay(mv)?;
                *at = after;
                Some(notation)
            }));
        AnalysedLine {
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
    /// False for a review that an earlier release made, whose moves have no lines, themes or
    /// explanations. Starting it again adds them.
    #[schema(required)]
    #[serde(default)]
    pub explained: bool,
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
    /// With a label: the better play, from `best_move` to where its point is made.
    #[schema(required)]
    #[serde(default)]
    pub best_line: Vec<LineMove>,
    /// With a label: the opponent's best play after this move.
    #[schema(required)]
    #[serde(default)]
    pub refutation: Vec<LineMove>,
    /// The themes of `refutation`.
    #[schema(required, value_type = Vec<lists::KnownTheme>)]
    #[serde(default)]
    pub allowed: Vec<String>,
    /// The themes of `best_line`.
    #[schema(required, value_type = Vec<lists::KnownTheme>)]
    #[serde(default)]
    pub missed: Vec<String>,
    /// With a label: why the move is bad, in a sentence or two.
    #[schema(required)]
    pub explanation: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LineMove {
    #[schema(value_type = String)]
    #[serde(rename = "move")]
    pub text: MoveText,
    #[schema(value_type = String)]
    pub notation: MoveText,
}

/// What the engine makes of another move in place of one that was played.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Verdict {
    /// Whether the move is about as good as the best, so that a review would give it no label.
    good: bool,
    #[serde(flatten)]
    tried: LineMove,
    #[schema(required, value_type = Option<lists::Label>)]
    label: Option<String>,
    /// After the move, by side, from 0 to 100.
    win_percent: IndexMap<String, f64>,
    /// The opponent's best play after a move that is not good.
    refutation: Vec<LineMove>,
    /// The themes of `refutation`.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    allowed: Vec<String>,
    /// It does not give the best move away.
    explanation: String,
}

impl Verdict {
    /// A good move has no `explanation`.
    pub fn new(
        kind: Kind,
        tried: review::LineMove,
        judged: Judged,
        explanation: Option<Explanation>,
    ) -> Verdict {
        let explanation = explanation.unwrap_or_else(|| Explanation {
            text_without_best: format!("{} is a good move.", tried.notation),
            ..Explanation::default()
        });
        Verdict {
            good: judged.label().is_none(),
            tried: tried.into(),
            label: judged.label().map(|label| label.to_string()),
            win_percent: win_percent(kind, judged.after),
            refutation: line(explanation.refutation),
            allowed: names(&explanation.allowed),
            explanation: explanation.text_without_best,
        }
    }
}

impl From<review::LineMove> for LineMove {
    fn from(review::LineMove { text, notation }: review::LineMove) -> LineMove {
        LineMove { text, notation }
    }
}

fn line(moves: Vec<review::LineMove>) -> Vec<LineMove> {
    moves.into_iter().map(LineMove::from).collect()
}

fn names(themes: &[Theme]) -> Vec<String> {
    themes.iter().map(Theme::to_string).collect()
}

impl ReviewedMove {
    fn new(kind: Kind, mv: review::ReviewedMove) -> ReviewedMove {
        let (after, explanation) = (mv.judged.after, mv.explanation.unwrap_or_default());
        ReviewedMove {
            played: LastMove::new(kind, mv.ply),
            win_percent: win_percent(kind, after),
            centipawns: after.centipawns,
            mate_in: after.mate_in,
            best_move: mv.best.0,
            best_notation: mv.best.1,
            label: mv.judged.label().map(|label| label.to_string()),
            best_line: line(explanation.best_line),
            refutation: line(explanation.refutation),
            allowed: names(&explanation.allowed),
            missed: names(&explanation.missed),
            explanation: Some(explanation.text).filter(|text| !text.is_empty()),
        }
    }
}

impl Review {
    pub fn is_under_way(&self) -> bool {
        matches!(&*self.status, "queued" | "running")
    }
}

impl From<review::Review> for Review {
    fn from(review: review::Review) -> Review {
        let kind = review.kind;
        let reviewed = |mv| ReviewedMove::new(kind, mv);
        let accuracy = PerSide::from_fn(|side| Some(review.accuracy[side].map(to_hundredths)));
        Review {
            status: review.status.to_string(),
            detail: review.detail,
            analysed_plies: review.moves.len() as u32,
            total_plies: review.total_plies,
            engine: review.engine,
            explained: review.is_explained,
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

pub(super) fn to_hundredths(figure: f64) -> f64 {
    (figure * 100.0).round() / 100.0
}
