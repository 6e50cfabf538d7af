use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::ReviewedMove;
use super::{Game, GameSummary, LastMove, Problem, Review, lists};
use crate::domain::game;
use crate::formats::{self, Rejection};

/// In characters, for one rejected game.
const LONGEST_CAUSE: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MoveList {
    pub moves: Vec<PlayedMove>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlayedMove {
    #[serde(flatten)]
    pub played: LastMove,
    /// After the move.
    pub position: String,
    /// Null in an opening and in an imported PGN.
    #[schema(required, format = DateTime)]
    pub played_at: Option<String>,
    /// On the mover's clock after the move.
    #[schema(required)]
    pub remaining_ms: Option<i64>,
    #[schema(required)]
    pub comment: Option<String>,
    /// PGN's numeric annotation glyphs.
    #[schema(value_type = Vec<u32>)]
    pub nags: Vec<u8>,
    /// Each as PGN text. The move's `variations` route replays them.
    pub variations: Vec<String>,
    /// Present with `review=true`: the move's entry in the game's review, or null if it has none.
    #[schema(value_type = Option<ReviewedMove>)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Option<ReviewedMove>>,
}

impl MoveList {
    pub fn with_review(mut self, review: Option<Review>) -> MoveList {
        let mut entries = review.into_iter().flat_map(|review| review.moves);
        for mv in &mut self.moves {
            mv.review = Some(entries.next());
        }
        self
    }
}

impl From<&game::Game> for MoveList {
    fn from(game: &game::Game) -> MoveList {
        let played_move = |mv: game::PlayedMove| {
            let note = mv.note.cloned().unwrap_or_default();
            PlayedMove {
                played: LastMove::new(game.kind(), mv.ply),
                position: mv.position.text(),
                played_at: mv.played_at.map(|at| at.to_string()),
                remaining_ms: mv.remaining_ms,
                comment: note.comment,
                nags: note.nags,
                variations: note.variations,
                review: None,
            }
        };
        MoveList {
            moves: game.history().map(played_move).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GameList {
    pub games: Vec<ListedGame>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// The games that a search by words, opening, rating or position, or a sort, does not yet cover.
    #[serde(default)]
    #[schema(required)]
    pub indexing: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedGame {
    #[serde(flatten)]
    pub game: GameSummary,
    /// Present with the filter `position`: the ply at which the game first reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched_ply: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Related {
    /// The id of the import that stored the game.
    #[schema(required)]
    pub import: Option<String>,
    /// The account that made that import.
    #[schema(required)]
    pub importer: Option<String>,
    /// The account that created or imported the game, challenged to it or organised it. Null unless an admin asks.
    #[schema(required)]
    pub creator: Option<String>,
    /// The account that organises the game's tournament, and so may rule on the game.
    #[schema(required)]
    pub organiser: Option<String>,
    /// Whether the caller's token or key may correct the game.
    pub editable: bool,
    /// The id of its rematch.
    #[schema(required)]
    pub rematch: Option<String>,
    /// The status of its review.
    #[schema(required, value_type = Option<lists::ReviewStatus>)]
    pub review: Option<String>,
}

/// One line of an NDJSON export.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExportedGame {
    #[serde(flatten)]
    pub game: Game,
    pub moves: Vec<PlayedMove>,
    /// Present if reviews were asked for, and the game has a finished one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
}

impl ExportedGame {
    pub fn new(id: game::GameId, game: &game::Game, review: Option<Review>) -> ExportedGame {
        ExportedGame {
            game: Game::new(id, game),
            moves: MoveList::from(game).moves,
            review,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    /// Up to 20 MiB of entries, which is about 130,000 ordinary ones.
    pub imported: Vec<Imported>,
    /// Up to 4 MiB of entries, which is about 15,000.
    pub rejected: Vec<Rejected>,
    #[serde(default)]
    #[schema(required)]
    pub omitted: Omitted,
    /// The files of a zip archive from which nothing was read.
    #[serde(default)]
    #[schema(required)]
    pub passed_over: Vec<PassedOver>,
    #[schema(required, value_type = Import)]
    pub import: Option<Import>,
}

/// The games at the end of a body that its report counts, but has no room to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Omitted {
    /// Stored, now or earlier.
    pub imported: u64,
    /// Those of `imported` that were stored already.
    pub duplicates: u64,
    /// Those of `imported` that have a warning.
    pub warned: u64,
    pub rejected: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PassedOver {
    #[schema(example = "README.txt")]
    pub name: String,
    #[schema(example = "README.txt is passed over: it holds no game.")]
    pub detail: String,
}

impl From<formats::PassedOver> for PassedOver {
    fn from(formats::PassedOver { name, cause }: formats::PassedOver) -> PassedOver {
        let detail = format!("{name} is passed over: {cause}.");
        PassedOver { name, detail }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Import {
    pub id: String,
    /// It adds to this import, corrects its games and undoes it. Null where the caller did not
    /// start the import or show its token.
    #[schema(required)]
    pub token: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// The game's place in the body, from 1.
    pub index: u64,
    /// The line on which the game begins, from 1.
    #[serde(default)]
    #[schema(required)]
    pub line: u64,
    pub id: String,
    /// Whether the game was stored already, under this id.
    pub duplicate: bool,
    /// Whether the stored game took this record's changes.
    #[serde(default)]
    #[schema(required)]
    pub replaced: bool,
    /// Null if the record names neither.
    #[schema(required, example = "Ada – Bob")]
    pub players: Option<String>,
    /// Whatever was repaired, doubted or ignored: the first case of each code.
    #[serde(default)]
    #[schema(required)]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    #[schema(value_type = lists::KnownWarning)]
    pub code: String,
    pub detail: String,
}

impl From<formats::Warning> for Warning {
    fn from(formats::Warning { code, detail }: formats::Warning) -> Warning {
        let code = <&str>::from(code).into();
        Warning { code, detail }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rejected {
    /// The game's place in the body, from 1.
    pub index: u64,
    /// The line on which the game begins, from 1.
    pub line: u64,
    /// The move at which it goes wrong.
    #[schema(required)]
    pub ply: Option<u32>,
    /// That move's number on a score sheet.
    #[schema(required)]
    pub move_number: Option<u32>,
    /// The line on which it goes wrong.
    #[serde(default)]
    #[schema(required)]
    pub fault_line: u64,
    /// Null if the record names neither.
    #[schema(required, example = "Ada – Bob")]
    pub players: Option<String>,
    #[schema(value_type = lists::KnownCode)]
    pub code: String,
    /// The cause, and then in brackets the players, the move number and the line.
    pub detail: String,
}

impl Rejected {
    /// How `detail` ends.
    pub fn location(&self) -> String {
        let number = self.move_number.map(|number| format!("move {number}"));
        let line = Some(format!("line {}", self.fault_line));
        let parts = Vec::from_iter([self.players.clone(), number, line].into_iter().flatten());
        format!(" ({})", parts.join(", "))
    }
}

pub fn players(names: [Option<String>; 2]) -> Option<String> {
    let is_named = names.iter().any(Option::is_some);
    is_named.then(|| {
        names
            .map(|name| name.unwrap_or_else(|| "?".into()))
            .join(" – ")
    })
}

/// Its index is left at 0.
impl From<Rejection> for Rejected {
    fn from(rejection: Rejection) -> Rejected {
        let (line, location) = (rejection.line, rejection.location.clone());
        let problem = Problem::from(rejection);
        let mut rejected = Rejected {
            index: 0,
            line,
            ply: problem.ply,
            move_number: location.move_number,
            fault_line: location.line,
            players: players(location.names),
            code: problem.code.into(),
            detail: problem.detail.into(),
        };
        // A JSON parser's message may quote a whole field.
        if let Some((end, _)) = rejected.detail.char_indices().nth(LONGEST_CAUSE) {
            rejected.detail = format!("{}…", &rejected.detail[..end]);
        }
        rejected.detail += &rejected.location();
        rejected
    }
}
