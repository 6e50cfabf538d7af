use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Game, GameSummary, LastMove, Problem};
use crate::domain::game;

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
    /// Each as PGN text, not replayed.
    pub variations: Vec<String>,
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
            }
        };
        MoveList {
            moves: game.history().map(played_move).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GameList {
    pub games: Vec<GameSummary>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

/// One line of an NDJSON export.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ExportedGame {
    #[serde(flatten)]
    pub game: Game,
    pub moves: Vec<PlayedMove>,
}

impl ExportedGame {
    pub fn new(id: game::GameId, game: &game::Game) -> ExportedGame {
        ExportedGame {
            game: Game::new(id, game),
            moves: MoveList::from(game).moves,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    pub imported: Vec<Imported>,
    pub rejected: Vec<Rejected>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// The game's place in the body, from 1.
    pub index: u64,
    pub id: String,
    /// Whether the game was stored already, under this id.
    pub duplicate: bool,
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
    /// As in a problem document.
    pub code: String,
    pub detail: String,
}

impl Rejected {
    /// Its index is left at 0.
    pub fn new(line: u64, problem: Problem) -> Rejected {
        Rejected {
            index: 0,
            line,
            ply: problem.ply,
            code: problem.code.into(),
            detail: problem.detail.into(),
        }
    }
}
