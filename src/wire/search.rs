//! Counts over the archive.

use indexmap::IndexMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Opening, by_side, lists};
use crate::domain::opening;
use crate::domain::rules::{Kind, MoveText, PerSide, Side};
use crate::domain::score::{Exploration, Score, Statistics, Tally};

#[derive(Debug, Serialize, ToSchema)]
pub struct Stats {
    #[serde(flatten)]
    total: Counts,
    /// The commonest first.
    openings: Vec<OpeningStats>,
    /// The openings by family, and with a player in the filter, by that player's side too. The commonest first.
    families: Vec<FamilyStats>,
    /// The earliest first.
    years: Vec<YearStats>,
    /// The games that are not yet covered.
    indexing: u64,
}

#[derive(Debug, Default, Serialize, ToSchema)]
struct Counts {
    /// Also those that are not finished.
    games: u64,
    /// By side, for the kinds that have games here or were asked for.
    wins: IndexMap<String, u64>,
    draws: u64,
    no_result: u64,
    /// By the side that the player had. Null unless the filter has a player.
    #[schema(required)]
    player: Option<IndexMap<String, PlayerScore>>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
struct PlayerScore {
    wins: u64,
    draws: u64,
    losses: u64,
}

#[derive(Debug, Serialize, ToSchema)]
struct OpeningStats {
    eco: String,
    name: String,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Debug, Serialize, ToSchema)]
struct FamilyStats {
    #[schema(example = "Sicilian Defense")]
    name: String,
    /// The side that the player had. Null unless the filter has a player.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    side: Option<&'static str>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Debug, Serialize, ToSchema)]
struct YearStats {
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

#[derive(Debug, Serialize, ToSchema)]
pub struct Explorer {
    position: String,
    /// The last named position on the way here.
    #[schema(required)]
    opening: Option<Opening>,
    #[serde(flatten)]
    results: Results,
    /// The commonest first. A game that ended here has none.
    moves: Vec<ExploredMove>,
    /// The games that are not yet covered.
    indexing: u64,
}

#[derive(Debug, Serialize, ToSchema)]
struct ExploredMove {
    #[serde(rename = "move")]
    #[schema(value_type = String)]
    text: MoveText,
    #[schema(value_type = String)]
    notation: MoveText,
    #[serde(flatten)]
    results: Results,
}

#[derive(Debug, Serialize, ToSchema)]
struct Results {
    games: u64,
    /// By side.
    wins: IndexMap<String, u64>,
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

#[derive(Debug, Serialize, ToSchema)]
pub struct NameList {
    /// Those with the most games first.
    names: Vec<NamedPlayer>,
    /// The games that are not yet covered.
    indexing: u64,
}

#[derive(Debug, Serialize, ToSchema)]
struct NamedPlayer {
    name: String,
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
