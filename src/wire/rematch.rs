//! A rematch, with how its offer stands.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Game, by_side, lists};
use crate::domain::game::{self, GameId};
use crate::domain::rules::PerSide;

/// The next game between the same two players, with the state of the offer to play it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rematch {
    #[serde(flatten)]
    pub game: Game,
    /// Who offered this game, and what became of the offer.
    pub rematch: RematchOffer,
}

/// The offer of a rematch. The sides that it names are those of the new game, in which the players have
/// swapped.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RematchOffer {
    /// The id of the finished game that the rematch follows.
    pub of: String,
    /// Whether the offer is still open, and if not, how it ended.
    #[schema(value_type = lists::RematchStatus)]
    pub status: String,
    /// The side that made the offer. It is null against the server's bot, which needs no offer.
    #[schema(required, value_type = Option<lists::KnownSide>)]
    pub by: Option<String>,
    /// A number that rises with each offer and each answer. Pass it as `after` to wait for the next.
    pub revision: u32,
    /// How many more times each side may offer this rematch. The keys are sides, such as `white`.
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
