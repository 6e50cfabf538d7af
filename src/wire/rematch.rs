//! A rematch, with how its offer stands.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Game, by_side, lists};
use crate::domain::game::{self, GameId};
use crate::domain::rules::PerSide;

/// The next game of the same two players.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rematch {
    #[serde(flatten)]
    pub game: Game,
    pub rematch: RematchOffer,
}

/// Its sides are those of the next game.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RematchOffer {
    /// The id of the game that it follows.
    pub of: String,
    #[schema(value_type = lists::RematchStatus)]
    pub status: String,
    /// The side that offered it. Null against a bot, which needs no offer.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    pub by: Option<String>,
    /// It rises with each offer and with each answer.
    pub revision: u32,
    /// By side, how many more offers it may make.
    pub offers_left: IndexMap<String, u32>,
}

impl RematchOffer {
    pub fn new(
        of: GameId,
        next: &game::Game,
        revision: u32,
        offers_left: PerSide<u32>,
    ) -> RematchOffer {
        let kind = next.kind();
        RematchOffer {
            of: of.to_string(),
            status: next.rematch_status().name().into(),
            by: next.offered_by().map(|side| kind.side_name(side).into()),
            revision,
            offers_left: by_side(kind, PerSide(offers_left.0.map(Some))),
        }
    }
}
