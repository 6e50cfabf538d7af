//! Games: their setups, their events, and the columns that lists search by.

mod creators;
mod delete;
mod edit;
mod filter;
mod import;
mod in_play;
mod insert;
mod likeness;
mod listed;
mod load;
mod renaming;
mod search;
mod update;

pub use creators::{Creator, add_creators, creator};
pub use delete::{Deleted, delete, delete_all};
pub use edit::{hand_over, rewrite};
pub use filter::{Filter, NameTest, Player, PlayerResult, Refinement};
pub use import::{Imported, NewRecord, Twins, import};
pub use in_play::{competitive_in_play, in_play};
pub use insert::{FINGERPRINT, ID, NewGame, insert, take_keys};
pub use likeness::{Likeness, alike, forget_deleted, remember};
pub use listed::{Listed, Moves, listed};
pub use load::*;
pub use renaming::rename_in;
pub use search::{Order, Page, count_with_term, search, with_name, with_term};
pub use update::{Append, Due, append, due, reschedule};

use super::Result;
use super::db::{Column, Db, Row, Statement, Value};
use super::shapes::{account_term, folded, import_term, player_term, tag_term, tournament_term};
use crate::domain::game::{Event, GameId, Header, Seat, State};
use crate::domain::rules::{Kind, Outcome, Side};

/// A game's number in the order of storage. Unlike its id, it can be guessed, so it opens nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameKey(pub i64);

impl GameKey {
    /// Part of the stored format.
    pub const BLOCK_SIZE: i64 = 2048;

    pub fn new(block: i64, offset: usize) -> GameKey {
        GameKey(block * GameKey::BLOCK_SIZE + offset as i64)
    }

    pub fn block(self) -> i64 {
        self.0 / GameKey::BLOCK_SIZE
    }

    /// In its block.
    pub fn offset(self) -> usize {
        (self.0 % GameKey::BLOCK_SIZE) as usize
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

#[derive(Clone, Debug, PartialEq)]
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
}

/// All that a game is found by.
fn terms(header: &Header, state: &State) -> Vec<i64> {
    let tags = header
        .tags
        .iter()
        .map(|(name, value)| tag_term(name, value));
    seat_terms(state)
        .chain(tags)
        .chain(header.import.map(import_term))
        .chain(header.tournament.map(tournament_term))
        .collect()
}

fn seat_terms(state: &State) -> impl Iterator<Item = i64> {
    state.seats.iter().flat_map(|(side, seat)| {
        let name = seat
            .name
            .as_ref()
            .map(|name| player_term(&folded(name.as_str())));
        let account = seat
            .account()
            .map(|account| [None, Some(side)].map(|side| account_term(account, side)));
        name.into_iter().chain(account.into_iter().flatten())
    })
}

pub async fn last_key(db: &Db) -> Result<GameKey> {
    let select = Statement::new("SELECT last_key FROM game_counter");
    Row::only(&db.rows(select).await?)?.get("last_key")
}
