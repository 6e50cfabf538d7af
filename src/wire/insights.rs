//! What the reviews of many games say.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::to_hundredths;
use super::{LastMove, Options, by_side, lists};
use crate::domain::game::{Game, GameId};
use crate::domain::insights::{self, LabelledMove, Totals};
use crate::domain::review::ReviewedMove;
use crate::domain::rules::{MoveText, PerSide, Position};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReviewCounts {
    /// The finished games that pass the filters. Those that are not done, queued or failed have no review.
    pub games: u64,
    pub done: u64,
    /// Also those that are running, whoever asked for them.
    pub queued: u64,
    pub failed: u64,
    /// Those of `done` that have no explanations, because an earlier release stored them.
    pub outdated: u64,
    /// The games that are not yet covered.
    pub indexing: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MistakeList {
    pub mistakes: Vec<Mistake>,
    /// Null on the last page. A page that is short, or even empty, need not be the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// The games that are not yet covered.
    pub indexing: u64,
}

/// A move with a label.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Mistake {
    /// Its game's id.
    pub game: String,
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    pub options: Options,
    /// The names, by side.
    pub players: IndexMap<String, Option<String>>,
    #[schema(required, format = Date)]
    pub played_on: Option<String>,
    /// Before the move.
    pub position: String,
    #[serde(flatten)]
    pub played: LastMove,
    #[schema(value_type = lists::Label)]
    pub label: String,
    #[schema(value_type = String)]
    pub best_move: MoveText,
    #[schema(value_type = String)]
    pub best_notation: MoveText,
    /// The themes of the opponent's best reply.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    pub allowed: Vec<String>,
    /// The themes of the better move.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    pub missed: Vec<String>,
    /// Null in a review that an earlier release stored.
    #[schema(required)]
    pub explanation: Option<String>,
    #[schema(value_type = lists::Phase)]
    pub phase: String,
    /// On the mover's clock after the move. Null if the game has no clock times.
    #[schema(required, value_type = Option<lists::TimeLeft>)]
    pub time_left: Option<String>,
}

impl Mistake {
    pub fn new(
        (id, game): (GameId, &Game),
        before: &Position,
        reviewed: ReviewedMove,
        labelled: &LabelledMove,
    ) -> Mistake {
        let (kind, header) = (game.kind(), game.header());
        let name = |side| Some(game.state().seats[side].name.as_ref()?.as_str().to_owned());
        Mistake {
            game: id.to_string(),
            kind: kind.name().into(),
            options: header.start.options().into(),
            players: by_side(kind, PerSide::from_fn(|side| Some(name(side)))),
            played_on: header.played_on.map(|day| day.to_string()),
            position: before.text(),
            played: LastMove::new(kind, reviewed.ply),
            label: labelled.label.to_string(),
            best_move: reviewed.best.0,
            best_notation: reviewed.best.1,
            allowed: labelled.allowed.iter().map(ToString::to_string).collect(),
            missed: labelled.missed.iter().map(ToString::to_string).collect(),
            explanation: reviewed.explanation.map(|why| why.text),
            phase: labelled.phase.to_string(),
            time_left: labelled.time_left.map(|time| time.to_string()),
        }
    }
}

/// Rows count only the player's own moves, in reviewed games. A row with no game is left out.
#[derive(Debug, Serialize, ToSchema)]
pub struct Insights {
    /// The finished games that pass the filters, reviewed or not.
    pub games: u64,
    pub reviewed: u64,
    #[serde(flatten)]
    pub total: MoveCounts,
    /// `opening`, `middlegame` and `endgame`.
    pub phases: Vec<InsightRow>,
    /// By family and side, the most played first.
    pub openings: Vec<OpeningRow>,
    /// The commonest first.
    pub themes: Vec<ThemeRow>,
    /// Named as in `2026-03`, the earliest first.
    pub months: Vec<InsightRow>,
    /// By the player's clock after the move, from `under_10s` up.
    pub time_left: Vec<InsightRow>,
    /// The games that are not yet covered.
    pub indexing: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MoveCounts {
    /// From 0 to 100: the mean over the games. In a phase or a range of time, each game counts by its
    /// moves there. Null if the player made no move.
    #[schema(required)]
    pub accuracy: Option<f64>,
    pub moves: u64,
    pub inaccuracies: u64,
    pub mistakes: u64,
    pub blunders: u64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct InsightRow {
    pub name: String,
    pub games: u64,
    #[serde(flatten)]
    pub counts: MoveCounts,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OpeningRow {
    #[serde(flatten)]
    pub row: InsightRow,
    /// The side that the player had.
    #[schema(value_type = lists::KnownSide)]
    pub side: &'static str,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
}

/// Its `moves` are the labelled ones that have the theme, and its accuracy is that of their games.
#[derive(Debug, Serialize, ToSchema)]
pub struct ThemeRow {
    #[serde(flatten)]
    pub row: InsightRow,
    /// The moves that let the opponent have it.
    pub allowed: u64,
    /// The moves with which the player passed it up.
    pub missed: u64,
}

impl Insights {
    pub fn new(games: u64, found: &insights::Insights, indexing: u64) -> Insights {
        let opening = |(family, side, sum): (&str, _, insights::OpeningTotals)| OpeningRow {
            row: InsightRow::new(family, &sum.totals),
            side,
            wins: sum.score.wins[sum.side],
            draws: sum.score.draws,
            losses: sum.score.wins[sum.side.opponent()],
        };
        let month = |((year, month), totals): (&(i32, u32), _)| {
            InsightRow::new(&format!("{year:04}-{month:02}"), totals)
        };
        let themes = found.themes().into_iter().map(|(theme, sum)| ThemeRow {
            row: InsightRow::new(theme.into(), &sum.totals),
            allowed: sum.allowed,
            missed: sum.missed,
        });
        let (phases, time_left) = (found.phases.iter(), found.time_left.iter());
        Insights {
            games,
            reviewed: found.total.games,
            total: MoveCounts::new(&found.total),
            phases: Vec::from_iter(phases.map(|(name, sum)| InsightRow::new(name.into(), sum))),
            openings: found.openings().into_iter().map(opening).collect(),
            themes: themes.collect(),
            months: found.months.iter().map(month).collect(),
            time_left: Vec::from_iter(
                time_left.map(|(name, sum)| InsightRow::new(name.into(), sum)),
            ),
            indexing,
        }
    }
}

impl InsightRow {
    fn new(name: &str, totals: &Totals) -> InsightRow {
        InsightRow {
            name: name.into(),
            games: totals.games,
            counts: MoveCounts::new(totals),
        }
    }
}

impl MoveCounts {
    fn new(totals: &Totals) -> MoveCounts {
        MoveCounts {
            accuracy: totals.accuracy().map(to_hundredths),
            moves: totals.moves,
            inaccuracies: totals.inaccuracies,
            mistakes: totals.mistakes,
            blunders: totals.blunders,
        }
    }
}
