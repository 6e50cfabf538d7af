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

/// How far the reviews of a set of games have got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReviewCounts {
    /// How many finished games match the filters. Any that are not counted in `done`, `queued` or `failed`
    /// have no review.
    pub games: u64,
    /// How many have a finished review.
    pub done: u64,
    /// How many have a review that is queued or running, whoever asked for it.
    pub queued: u64,
    /// How many have a review that failed.
    pub failed: u64,
    /// How many of `done` have no explanations, because an earlier release stored them.
    pub outdated: u64,
    /// How many games were left out because the search index is still being built. It is normally 0.
    pub indexing: u64,
}

/// A page of mistakes.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MistakeList {
    /// The mistakes. The game that was stored last comes first, and each game's moves are in order.
    pub mistakes: Vec<Mistake>,
    /// Pass this as `cursor` to get the next page. Go on until it is null, even after a short or empty
    /// page.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    pub indexing: u64,
}

/// A move that a review labelled as an inaccuracy, a mistake or a blunder.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Mistake {
    /// The id of the game.
    pub game: String,
    /// The kind of game.
    #[schema(value_type = lists::KnownKind)]
    pub kind: String,
    /// The game's options.
    pub options: Options,
    /// The players' names. The keys are sides, such as `white`.
    pub players: IndexMap<String, Option<String>>,
    /// The day on which the game was played, or null if that is not known.
    #[schema(required, format = Date)]
    pub played_on: Option<String>,
    /// The position before the move.
    pub position: String,
    #[serde(flatten)]
    pub played: LastMove,
    /// How bad the move is.
    #[schema(value_type = lists::Label)]
    pub label: String,
    /// The move that the engine would have played.
    #[schema(value_type = String)]
    pub best_move: MoveText,
    /// `best_move` as a score sheet shows it.
    #[schema(value_type = String)]
    pub best_notation: MoveText,
    /// What the move lets the opponent do, as themes such as `fork`.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    pub allowed: Vec<String>,
    /// What the player could have done with `best_move`, as themes.
    #[schema(value_type = Vec<lists::KnownTheme>)]
    pub missed: Vec<String>,
    /// Why the move is bad, in a sentence or two. It is null if an earlier release stored the review.
    #[schema(required)]
    pub explanation: Option<String>,
    /// The phase of the game in which the move was made.
    #[schema(value_type = lists::Phase)]
    pub phase: String,
    /// How much time the player had left after the move. It is null if the game has no clock times.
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

/// Where one player goes wrong. The figures count only that player's own moves, in reviewed games. A row
/// that would have no games is left out.
#[derive(Debug, Serialize, ToSchema)]
pub struct Insights {
    /// How many finished games match the filters, whether or not they are reviewed.
    pub games: u64,
    /// How many of those games have a review.
    pub reviewed: u64,
    #[serde(flatten)]
    pub total: MoveCounts,
    /// A row for each phase of the game: `opening`, `middlegame` and `endgame`.
    pub phases: Vec<InsightRow>,
    /// A row for each family of openings and each side that the player had in it, the most played first.
    pub openings: Vec<OpeningRow>,
    /// A row for each theme of the player's mistakes, such as `fork`, the most common first.
    pub themes: Vec<ThemeRow>,
    /// A row for each month of play, with a name such as `2026-03`, the earliest first.
    pub months: Vec<InsightRow>,
    /// A row for each range of time that the player had left after a move, starting with `under_10s`.
    pub time_left: Vec<InsightRow>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    pub indexing: u64,
}

/// How well a player played in a set of moves.
#[derive(Debug, Serialize, ToSchema)]
pub struct MoveCounts {
    /// The player's accuracy from 0 to 100, as the mean over the games. In a row of `phases` or
    /// `time_left`, each game is weighted by the number of moves that it has there. It is null if the
    /// player made no move.
    #[schema(required)]
    pub accuracy: Option<f64>,
    /// How many of the player's moves are counted.
    pub moves: u64,
    /// How many of those moves are inaccuracies.
    pub inaccuracies: u64,
    /// How many of those moves are mistakes.
    pub mistakes: u64,
    /// How many of those moves are blunders.
    pub blunders: u64,
}

/// A player's figures for one phase, month or range of time left.
#[derive(Debug, Serialize, ToSchema)]
pub struct InsightRow {
    /// What the row is about, such as a phase, a month, a theme or a family of openings.
    pub name: String,
    /// How many games the row covers.
    pub games: u64,
    #[serde(flatten)]
    pub counts: MoveCounts,
}

/// A player's figures for one family of openings, with one side.
#[derive(Debug, Serialize, ToSchema)]
pub struct OpeningRow {
    #[serde(flatten)]
    pub row: InsightRow,
    /// The side that the player had.
    #[schema(value_type = lists::KnownSide)]
    pub side: &'static str,
    /// How many of the games the player won.
    pub wins: u64,
    /// How many of the games were drawn.
    pub draws: u64,
    /// How many of the games the player lost.
    pub losses: u64,
}

/// A player's figures for one theme. Here `moves` counts only the labelled moves that have the theme, and
/// `accuracy` is that of the games in which they were made.
#[derive(Debug, Serialize, ToSchema)]
pub struct ThemeRow {
    #[serde(flatten)]
    pub row: InsightRow,
    /// How many of the player's moves let the opponent use this theme.
    pub allowed: u64,
    /// How many of the player's moves missed a chance to use it.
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
