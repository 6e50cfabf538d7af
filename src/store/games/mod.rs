//! Games: their setups, their logs, and what lists find them by.

mod filter;
mod insert;
mod load;
mod search;
mod update;

pub use filter::{Filter, Player, PlayerResult};
pub use insert::{FINGERPRINT, ID, Imported, NewGame, import, insert, take_keys};
pub use load::*;
pub use search::{Order, Page, search};
pub use update::{Append, Due, append, delete, due, reschedule};

use super::Result;
use super::db::{Column, Db, Row, Statement, Value};
use super::shapes::folded;
use crate::domain::game::{Event, GameId, Seat, State};
use crate::domain::rules::{Kind, Outcome, Side};

/// A game's place in the order of storage. Unlike its id, it can be guessed, so it opens nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameKey(pub i64);

impl GameKey {
    /// Part of the stored format.
    const BLOCK_SIZE: i64 = 2048;

    fn block(self) -> i64 {
        self.0 / GameKey::BLOCK_SIZE
    }
}

stored_as!(GameKey as Int, |key| key.0, |key| Some(GameKey(key)));
stored_as!(GameId as Text, |id| id.as_str().into(), |id| GameId::parse(
    &id
));

/// Proof that a request with an idempotency key was carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub key: String,
    pub request_hash: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredEvent {
    pub event: Event,
    pub receipt: Option<Receipt>,
}

records! {
    struct Key {
        game_key: GameKey,
    }

    struct EventRow {
        game_key: GameKey,
        version: u32,
        at: i64,
        r#type: String,
        side: Option<i64>,
        r#move: Option<String>,
        details: Option<String>,
        idempotency_key: Option<String>,
        request_hash: Option<i64>,
    }

    /// The columns that lists filter on and that change when someone joins or the game ends.
    struct Facets {
        status: String,
        result: Option<String>,
        winner: Option<String>,
        reason: Option<String>,
        first_player: Option<String>,
        second_player: Option<String>,
    }
}

impl Facets {
    fn new(kind: Kind, state: &State) -> Facets {
        let player = |seat: &Seat| seat.name.as_ref().map(|name| folded(name.as_str()));
        let outcome = state.outcome;
        Facets {
            status: state.status().name().into(),
            result: outcome.map(|outcome| outcome.result().into()),
            winner: outcome
                .and_then(Outcome::winner)
                .map(|side| kind.side_name(side).into()),
            reason: outcome.map(|outcome| outcome.reason().name().into()),
            first_player: player(&state.seats[Side::One]),
            second_player: player(&state.seats[Side::Two]),
        }
    }

    fn players(&self) -> impl Iterator<Item = &String> {
        self.first_player.iter().chain(&self.second_player)
    }
}

pub async fn last_key(db: &Db) -> Result<GameKey> {
    let select = Statement::new("SELECT last_key FROM game_counter");
    Row::only(&db.rows(select).await?)?.get("last_key")
}
