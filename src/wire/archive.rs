use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::analysis::ReviewedMove;
use super::{Game, GameSummary, LastMove, Problem, Review, lists};
use crate::domain::game;
use crate::formats::{self, Rejection};

/// In characters, for one rejected game.
const LONGEST_CAUSE: usize = 500;

/// A game's moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MoveList {
    /// The moves of both sides, in the order that they were played.
    pub moves: Vec<PlayedMove>,
}

/// One move of a game, with its times and annotations.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PlayedMove {
    #[serde(flatten)]
    pub played: LastMove,
    /// The position after the move.
    pub position: String,
    /// When the move was made. It is null for the `moves` that a game was created with, and in a game that
    /// was imported from PGN.
    #[schema(required, format = DateTime)]
    pub played_at: Option<String>,
    /// The time on the player's clock after the move, or null if none was recorded.
    #[schema(required)]
    pub remaining_ms: Option<i64>,
    /// The comment on the move, or null.
    #[schema(required)]
    pub comment: Option<String>,
    /// The move's numeric annotation glyphs, as in PGN. For example, 1 is `!` and 2 is `?`.
    #[schema(value_type = Vec<u32>)]
    pub nags: Vec<u8>,
    /// Lines that could have been played in place of this move, each as PGN text. To get them with their
    /// positions, use `GET /v1/games/{id}/moves/{ply}/variations`.
    pub variations: Vec<String>,
    /// What the game's review says of the move, or null if the move has not been reviewed. The field is
    /// present only with `review=true`.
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

/// A page of games.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GameList {
    /// The games that match the filters.
    pub games: Vec<ListedGame>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
    /// How many games were left out because the search index is still being built. It is normally 0.
    #[serde(default)]
    #[schema(required)]
    pub indexing: u64,
}

/// A game in a list. It has no `legal_moves`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ListedGame {
    #[serde(flatten)]
    pub game: GameSummary,
    /// The ply at which the game first reached the position that you searched for. The field is present
    /// only with the filter `position`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matched_ply: Option<u32>,
}

/// The import, people, rematch and review that are connected with a game.
#[derive(Debug, Serialize, ToSchema)]
pub struct Related {
    /// The id of the import that stored the game. It is null for a game that was played here.
    #[schema(required)]
    pub import: Option<String>,
    /// The account that made that import, or null.
    #[schema(required)]
    pub importer: Option<String>,
    /// The account that created or imported the game, sent its challenge or organised its tournament. Only
    /// admins get it. It is null for everyone else, and for a guest's game.
    #[schema(required)]
    pub creator: Option<String>,
    /// The account that organises the game's tournament, and so can adjudicate the game, or null.
    #[schema(required)]
    pub organiser: Option<String>,
    /// Whether the token or key that you sent can correct the game.
    pub editable: bool,
    /// The id of the game's rematch, or null if none was offered.
    #[schema(required)]
    pub rematch: Option<String>,
    /// The status of the game's review, or null if it has none.
    #[schema(required, value_type = Option<lists::ReviewStatus>)]
    pub review: Option<String>,
}

/// One line of an NDJSON export: a game with all of its moves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExportedGame {
    #[serde(flatten)]
    pub game: Game,
    /// The moves of both sides, in the order that they were played.
    pub moves: Vec<PlayedMove>,
    /// The game's finished review. The field is present only with `review=true`, and only if the game has
    /// one.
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

/// What became of each game in the body of an import.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    /// The games that were stored, or were found to be stored already. The list has room for about 130,000
    /// (20 MiB), and `omitted` counts the rest.
    pub imported: Vec<Imported>,
    /// The games that could not be stored. The list has room for about 15,000 (4 MiB), and `omitted` counts
    /// the rest.
    pub rejected: Vec<Rejected>,
    /// The counts of the games that did not fit in those two lists.
    #[serde(default)]
    #[schema(required)]
    pub omitted: Omitted,
    /// The files of a zip archive from which no game was read.
    #[serde(default)]
    #[schema(required)]
    pub passed_over: Vec<PassedOver>,
    /// The import that the games belong to.
    #[schema(required, value_type = Import)]
    pub import: Option<Import>,
}

/// The games that an import handled as usual, but that its report had no room to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Omitted {
    /// How many were stored, or were found to be stored already.
    pub imported: u64,
    /// How many of `imported` were stored already.
    pub duplicates: u64,
    /// How many of `imported` have a warning.
    pub warned: u64,
    /// How many were rejected.
    pub rejected: u64,
}

/// A file in a zip archive from which no game was read.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PassedOver {
    /// The file's name in the archive.
    #[schema(example = "README.txt")]
    pub name: String,
    /// Why it was skipped, as a sentence for a person.
    #[schema(example = "README.txt is passed over: it holds no game.")]
    pub detail: String,
}

impl From<formats::PassedOver> for PassedOver {
    fn from(formats::PassedOver { name, cause }: formats::PassedOver) -> PassedOver {
        let detail = format!("{name} is passed over: {cause}.");
        PassedOver { name, detail }
    }
}

/// The import that a request added its games to.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Import {
    /// The import's id. Pass it as `import` to add more games, or to find these.
    pub id: String,
    /// The import token, which lets you add to the import, correct its games and undo it. Keep it. It is
    /// null if you added to an earlier import without sending its token.
    #[schema(required)]
    pub token: Option<String>,
}

/// A game that an import stored, or found to be stored already.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// The game's place in the body. The first game is 1.
    pub index: u64,
    /// The line on which the game begins. The first line is 1.
    #[serde(default)]
    #[schema(required)]
    pub line: u64,
    /// The id of the stored game.
    pub id: String,
    /// True if the game was stored already. `id` is then the id of that earlier copy.
    pub duplicate: bool,
    /// True if `replace=true` changed the stored game's names, tags or annotations to these.
    #[serde(default)]
    #[schema(required)]
    pub replaced: bool,
    /// The two players' names. It is null if the game names neither.
    #[schema(required, example = "Ada – Bob")]
    pub players: Option<String>,
    /// What the server repaired, doubted or ignored in the game. Each code is listed once, for its first
    /// case.
    #[serde(default)]
    #[schema(required)]
    pub warnings: Vec<Warning>,
}

/// Something that was repaired, doubted or ignored in an imported game.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    /// The sort of warning, for a program to branch on.
    #[schema(value_type = lists::KnownWarning)]
    pub code: String,
    /// What was found, as a sentence for a person.
    pub detail: String,
}

impl From<formats::Warning> for Warning {
    fn from(formats::Warning { code, detail }: formats::Warning) -> Warning {
        let code = <&str>::from(code).into();
        Warning { code, detail }
    }
}

/// A game that an import could not store.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rejected {
    /// The game's place in the body. The first game is 1.
    pub index: u64,
    /// The line on which the game begins. The first line is 1.
    pub line: u64,
    /// The ply of the faulty move, counted from 1. It is null if the fault is not in a move.
    #[schema(required)]
    pub ply: Option<u32>,
    /// The number of the faulty move as a score sheet shows it, or null.
    #[schema(required)]
    pub move_number: Option<u32>,
    /// The line on which the fault is.
    #[serde(default)]
    #[schema(required)]
    pub fault_line: u64,
    /// The two players' names. It is null if the game names neither.
    #[schema(required, example = "Ada – Bob")]
    pub players: Option<String>,
    /// Why the game was rejected, as a problem code.
    #[schema(value_type = lists::KnownCode)]
    pub code: String,
    /// The cause as a sentence for a person. It ends with the players, the move number and the line, in
    /// brackets.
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
