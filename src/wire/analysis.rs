use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LastMove, by_side, lists};
use crate::domain::review::{self, Evaluation, Explanation, Judged, Proof, Theme};
use crate::domain::rules::{Kind, MoveText, PerSide, Position};
use crate::engine;

/// What the engine found in a position. The fields of the best line are repeated at the top level.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Analysis {
    #[serde(flatten)]
    pub best: AnalysedLine,
    /// The best lines, each with a different first move, the best first. There are as many as you asked
    /// for, unless the position has fewer legal moves.
    #[schema(required)]
    #[serde(default)]
    pub lines: Vec<AnalysedLine>,
    /// How many positions the engine searched, for all lines together.
    pub nodes: u64,
    /// The name of the engine that searched.
    pub engine: String,
}

/// One move that the engine suggests, with its score and the play that it expects.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct AnalysedLine {
    /// The suggested move, written as in `legal_moves`. It is null if the game is over.
    #[schema(required, value_type = Option<String>)]
    pub best_move: Option<MoveText>,
    /// The same move as a score sheet shows it, such as `Nf3`.
    #[schema(required, value_type = Option<String>)]
    pub best_notation: Option<MoveText>,
    /// The moves that the engine expects from both sides, starting with `best_move`.
    #[schema(value_type = Vec<String>)]
    pub line: Vec<MoveText>,
    /// The moves of `line` as a score sheet shows them.
    #[schema(required, value_type = Vec<String>)]
    #[serde(default)]
    pub line_notation: Vec<MoveText>,
    /// Each side's chances, from 0 to 100. The keys are sides, such as `white`.
    pub win_percent: IndexMap<String, f64>,
    /// The score in hundredths of a pawn, which is positive when White stands better. It is null in the
    /// grid games, and when `mate_in` is set.
    #[schema(required)]
    pub centipawns: Option<i32>,
    /// The number of moves to a forced mate, which is negative when Black gives it, and 0 if the position
    /// is checkmate. It is null if no mate was found, and in the grid games.
    #[schema(required)]
    pub mate_in: Option<i32>,
    /// The result with best play by both sides. It is null unless the search has proved it.
    #[schema(required)]
    pub proven: Option<Proven>,
}

/// The result that best play by both sides leads to.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Proven {
    /// `win` or `draw`.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    /// The side that wins. It is null for a draw.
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

/// An engine's review of a finished game, as far as it has got.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Review {
    /// Whether the review is waiting, running or over.
    #[schema(value_type = lists::ReviewStatus)]
    pub status: String,
    /// Why the review failed. It is null unless `status` is `failed`.
    #[schema(required)]
    pub detail: Option<String>,
    /// How many of the game's moves have been reviewed so far.
    pub analysed_plies: u32,
    /// How many moves the game has, counting both sides'.
    pub total_plies: u32,
    /// The name of the engine that makes the review.
    pub engine: String,
    /// False for an outdated review, which an earlier release stored without lines, themes or explanations.
    /// Start the review again to add them.
    #[schema(required)]
    #[serde(default)]
    pub explained: bool,
    /// Each side's accuracy, from 0 to 100. The keys are sides. A value is null until the review is done,
    /// and for a side that made no move.
    pub accuracy: IndexMap<String, Option<f64>>,
    /// The moves that have been reviewed so far, in order.
    pub moves: Vec<ReviewedMove>,
}

/// What a review says of one move. The scores are for the position after the move.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewedMove {
    #[serde(flatten)]
    pub played: LastMove,
    /// Each side's chances, from 0 to 100. The keys are sides, such as `white`.
    pub win_percent: IndexMap<String, f64>,
    /// The score in hundredths of a pawn, which is positive when White stands better. It is null in the
    /// grid games, and when there is a forced mate.
    #[schema(required)]
    pub centipawns: Option<i32>,
    /// The number of moves to a forced mate, which is negative when Black gives it, and 0 after the mating
    /// move. It is null if no mate was found, and in the grid games.
    #[schema(required)]
    pub mate_in: Option<i32>,
    /// The move that the engine would have played. In a drawn grid game, it is the move that was played if
    /// that move keeps the draw.
    #[schema(value_type = String)]
    pub best_move: MoveText,
    /// `best_move` as a score sheet shows it.
    #[schema(value_type = String)]
    pub best_notation: MoveText,
    /// How bad the move is, or null for a good move. A move that costs its player 5 points of `win_percent`
    /// is an `inaccuracy`, 10 a `mistake` and 15 a `blunder`. Allowing a forced mate, or losing one, gets a
    /// label too.
    #[schema(required, value_type = Option<lists::Label>)]
    pub label: Option<String>,
    /// The better line of play. It starts with `best_move`, and stops once it has shown what that move
    /// achieves. It is empty unless the move has a `label`.
    #[schema(required)]
    #[serde(default)]
    pub best_line: Vec<LineMove>,
    /// The opponent's best play after this move. It is empty unless the move has a `label`.
    #[schema(required)]
    #[serde(default)]
    pub refutation: Vec<LineMove>,
    /// What the move lets the opponent do: the themes of `refutation`, such as `fork`.
    #[schema(required, value_type = Vec<lists::KnownTheme>)]
    #[serde(default)]
    pub allowed: Vec<String>,
    /// What the player could have done: the themes of `best_line`.
    #[schema(required, value_type = Vec<lists::KnownTheme>)]
    #[serde(default)]
    pub missed: Vec<String>,
    /// Why the move is bad, in a sentence or two. It is null unless the move has a `label`.
    #[schema(required)]
    pub explanation: Option<String>,
}

/// One move in a line of play.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LineMove {
    /// The move, written as in `legal_moves`, such as `g1f3`.
    #[schema(value_type = String)]
    #[serde(rename = "move")]
    pub text: MoveText,
    /// The move as a score sheet shows it, such as `Nf3`.
    #[schema(value_type = String)]
    pub notation: MoveText,
}

/// The engine's verdict on a move that was tried in place of the one played.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Verdict {
    /// True if a review would give the move no label. A position often has several good moves.
    good: bool,
    #[serde(flatten)]
    tried: LineMove,
    /// The label that a review would give the move. It is null for a good move.
    #[schema(required, value_type = Option<lists::Label>)]
    label: Option<String>,
    /// Each side's chances after the move, from 0 to 100. The keys are sides, such as `white`.
    win_percent: IndexMap<String, f64>,
    /// The opponent's best play after the move. It is empty for a good move.
    refutation: Vec<LineMove>,
    /// What the move lets the opponent do: the themes of `refutation`, such as `fork`.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    allowed: Vec<String>,
    /// The verdict in a sentence or two. It does not give the best move away.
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
