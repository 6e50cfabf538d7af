//! Counts over the archive.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Opening, by_side, lists};
use crate::domain::opening;
use crate::domain::rules::{Kind, MoveText, PerSide, Side};
use crate::domain::score::{Exploration, Score, Statistics, Tally};

/// The results of the games that match the filters, in all and in groups.
#[derive(Debug, Serialize, ToSchema)]
pub struct Stats {
    #[serde(flatten)]
    total: Counts,
    /// The results for each chess opening, the most common first.
    openings: Vec<OpeningStats>,
    /// The results for each family of openings, the most common first. If the filters name a player, a
    /// family has a row for each side that the player had.
    families: Vec<FamilyStats>,
    /// The results for each year of play, the earliest first.
    years: Vec<YearStats>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    indexing: u64,
}

/// The results of a set of games.
#[derive(Debug, Default, Serialize, ToSchema)]
struct Counts {
    /// How many games there are, including those that are not finished.
    games: u64,
    /// How many games each side won. The keys are the sides of the kinds that have games here, or of the
    /// `kind` that you asked for.
    wins: IndexMap<String, u64>,
    /// How many games were drawn.
    draws: u64,
    /// How many games finished without a result, such as aborted ones.
    no_result: u64,
    /// The player's own results. The keys are the sides that the player had. It is null unless the filters
    /// name a player.
    #[schema(required)]
    player: Option<IndexMap<String, PlayerScore>>,
}

/// One player's results with one side.
#[derive(Debug, Default, Serialize, ToSchema)]
struct PlayerScore {
    /// How many games the player won.
    wins: u64,
    /// How many games the player drew.
    draws: u64,
    /// How many games the player lost.
    losses: u64,
}

/// The results in one chess opening.
#[derive(Debug, Serialize, ToSchema)]
struct OpeningStats {
    /// The opening's code, such as `B90`.
    eco: String,
    /// The opening's name, such as `Sicilian Defense: Najdorf Variation`.
    name: String,
    #[serde(flatten)]
    counts: Counts,
}

/// The results in one family of chess openings.
#[derive(Debug, Serialize, ToSchema)]
struct FamilyStats {
    /// The family, which is an opening's name up to its colon.
    #[schema(example = "Sicilian Defense")]
    name: String,
    /// The side that the player had. It is null unless the filters name a player.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    side: Option<&'static str>,
    #[serde(flatten)]
    counts: Counts,
}

/// The results in one year.
#[derive(Debug, Serialize, ToSchema)]
struct YearStats {
    /// The year in which the games were played.
    year: i32,
    #[serde(flatten)]
    counts: Counts,
}

impl Stats {
    pub fn new(found: Statistics, asked: Option<Kind>, has_player: bool, indexing: u64) -> Stats {
        let counts = |tally: &Tally| Counts::new(tally, asked, has_player);
        let opening = |(eco, name, tally)| OpeningStats {
            eco,
            name,
            counts: counts(&tally),
        };
        let family = |(name, side, tally)| FamilyStats {
            name,
            side,
            counts: counts(&tally),
        };
        let year = |(year, tally)| YearStats {
            year,
            counts: counts(&tally),
        };
        Stats {
            total: counts(&found.total),
            openings: found.openings.into_iter().map(opening).collect(),
            families: found.families.into_iter().map(family).collect(),
            years: found.years.into_iter().map(year).collect(),
            indexing,
        }
    }
}

impl Counts {
    fn new(tally: &Tally, asked: Option<Kind>, has_player: bool) -> Counts {
        let (mut counts, mut player) = (Counts::default(), IndexMap::<_, PlayerScore>::new());
        for ((kind, score), by_seat) in Kind::ALL.into_iter().zip(&tally.all).zip(&tally.by_seat) {
            counts.games += score.games;
            counts.draws += score.draws;
            counts.no_result += score.no_result;
            for side in Side::BOTH
                .into_iter()
                .filter(|_| score.games > 0 || asked == Some(kind))
            {
                *counts.wins.entry(kind.side_name(side).into()).or_default() += score.wins[side];
                let (sum, seated) = (
                    player.entry(kind.side_name(side).into()).or_default(),
                    by_seat[side],
                );
                sum.wins += seated.wins[side];
                sum.draws += seated.draws;
                sum.losses += seated.wins[side.opponent()];
            }
        }
        Counts {
            player: has_player.then_some(player),
            ..counts
        }
    }
}

/// The moves that were played from a position, and how those games ended.
#[derive(Debug, Serialize, ToSchema)]
pub struct Explorer {
    /// The position that was explored.
    position: String,
    /// The last named chess opening on the way to the position, or null.
    #[schema(required)]
    opening: Option<Opening>,
    #[serde(flatten)]
    results: Results,
    /// The moves that were played next, the most common first. A game that ended in this position is
    /// counted in `games`, but under no move.
    moves: Vec<ExploredMove>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    indexing: u64,
}

/// A move that was played from the explored position, and how those games ended.
#[derive(Debug, Serialize, ToSchema)]
struct ExploredMove {
    /// The move, written as in `legal_moves`, such as `g1f3`.
    #[serde(rename = "move")]
    #[schema(value_type = String)]
    text: MoveText,
    /// The move as a score sheet shows it, such as `Nf3`.
    #[schema(value_type = String)]
    notation: MoveText,
    #[serde(flatten)]
    results: Results,
}

/// The results of games that were won or drawn.
#[derive(Debug, Serialize, ToSchema)]
struct Results {
    /// How many games are counted.
    games: u64,
    /// How many of them each side won. The keys are sides, such as `white`.
    wins: IndexMap<String, u64>,
    /// How many of them were drawn.
    draws: u64,
}

impl Explorer {
    pub fn new(found: Exploration, opening: Option<opening::Opening>, indexing: u64) -> Explorer {
        let kind = found.position.kind();
        let results = |Score {
                           games, wins, draws, ..
                       }| Results {
            games,
            wins: by_side(kind, PerSide(wins.0.map(Some))),
            draws,
        };
        let explored = |(text, notation, score)| ExploredMove {
            text,
            notation,
            results: results(score),
        };
        Explorer {
            position: found.position.text(),
            opening: opening.map(Opening::from),
            results: results(found.total),
            moves: found.moves.into_iter().map(explored).collect(),
            indexing,
        }
    }
}

/// The players' names that match a search.
#[derive(Debug, Serialize, ToSchema)]
pub struct NameList {
    /// The players, those with the most games first.
    names: Vec<NamedPlayer>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    indexing: u64,
}

/// A player's name in the archive.
#[derive(Debug, Serialize, ToSchema)]
struct NamedPlayer {
    /// The name, as the games have it.
    name: String,
    /// How many listed games have a player of this name.
    games: u32,
}

impl NameList {
    pub fn new(found: Vec<(String, u32)>, indexing: u64) -> NameList {
        let names = found
            .into_iter()
            .map(|(name, games)| NamedPlayer { name, games })
            .collect();
        NameList { names, indexing }
    }
}
