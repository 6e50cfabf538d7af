//! Stores new games.

use super::{Facets, GameKey, Likeness, in_play, likeness, terms};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Moment, Setup, State};
use crate::store::db::{Row, Statement, Transaction};
use crate::store::shapes::{SetupColumns, date_number, write_state};
use crate::store::{Constraint, Result};

pub const ID: Constraint = Constraint {
    sqlite: "games.id",
    postgres: "games_id_key",
};
pub const FINGERPRINT: Constraint = Constraint {
    sqlite: "setups.fingerprint",
    postgres: "setups_by_fingerprint",
};

records! {
    struct KeyColumns {
        game_key: GameKey,
        block: i64,
        id: GameId,
    }

    struct GameRow {
        kind: String,
        unlisted: i64,
        played_on: Option<i64>,
        version: u32,
        due_at: Option<Moment>,
        state: String,
    }

    struct SetupKey {
        game_key: GameKey,
        fingerprint: Option<String>,
    }

    struct SetupRow {
        header: String,
        opening: String,
        annotations: Option<String>,
    }

    /// The fields are in the order of the table's key.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct TermRow {
        term: i64,
        played_on: i64,
        game_key: GameKey,
    }
}

/// A game in its stored form, made ahead of time so that the writer has little left to do.
#[derive(Clone, Debug)]
pub struct NewGame {
    pub id: GameId,
    game: (GameRow, Facets),
    setup: SetupRow,
    /// Of a record, to know it again.
    pub(super) fingerprint: Option<String>,
    terms: Vec<i64>,
    accounts: Vec<AccountName>,
    /// Of a record, as it is stored. A game that is played here gets one when it is indexed.
    pub(super) likeness: Option<i64>,
}

impl NewGame {
    pub fn created(id: GameId, setup: &Setup, state: &State) -> NewGame {
        NewGame::new(id, setup, state, SetupColumns::new(setup))
    }

    pub(super) fn new(id: GameId, setup: &Setup, state: &State, columns: SetupColumns) -> NewGame {
        let (header, kind) = (&setup.header, setup.header.start.kind());
        let game = GameRow {
            kind: kind.name().into(),
            unlisted: header.unlisted.into(),
            played_on: header.played_on.map(date_number),
            version: 0,
            due_at: state.clock.as_ref().and_then(|clock| clock.deadline),
            state: write_state(state),
        };
        NewGame {
            id,
            terms: terms(header, state),
            accounts: in_play::accounts_in(state),
            likeness: None,
            fingerprint: None,
            game: (game, Facets::new(kind, state)),
            setup: SetupRow {
                header: columns.header,
                opening: columns.opening,
                annotations: columns.annotations,
            },
        }
    }
}

/// From here until the transaction ends, no other server can store a game.
pub async fn take_keys(tx: &mut Transaction<'_>, count: usize) -> Result<Vec<GameKey>> {
    if count == 0 {
        return Ok(Vec::new());
    }
    let count = count as i64;
    let take_keys =
        Statement::new("UPDATE game_counter SET last_key = last_key + ? RETURNING last_key");
    let last: i64 = Row::only(&tx.run(take_keys.bind(count)).await?)?.get("last_key")?;
    Ok((last - count + 1..=last).map(GameKey).collect())
}

pub async fn insert(tx: &mut Transaction<'_>, games: &[&NewGame], keys: &[GameKey]) -> Result<()> {
    let (mut rows, mut setups, mut terms) = (Vec::new(), Vec::new(), Vec::new());
    for (new, &game_key) in games.iter().zip(keys) {
        let (block, id) = (game_key.block(), new.id);
        rows.push((
            KeyColumns {
                game_key,
                block,
                id,
            },
            &new.game,
        ));
        let fingerprint = new.fingerprint.clone();
        setups.push((
            SetupKey {
                game_key,
                fingerprint,
            },
            &new.setup,
        ));
        let played_on = new.game.0.played_on.unwrap_or(-1);
        terms.extend(new.terms.iter().map(|&term| TermRow {
            term,
            played_on,
            game_key,
        }));
    }
    tx.insert("games", &rows).await?;
    tx.insert("setups", &setups).await?;
    let seats = games
        .iter()
        .zip(keys)
        .flat_map(|(new, &key)| in_play::seats(key, &new.accounts));
    in_play::add(tx, &Vec::from_iter(seats)).await?;
    let likeness = |(new, &game_key): (&&NewGame, _)| {
        Some(Likeness {
            likeness: new.likeness?,
            game_key,
            version: 0,
        })
    };
    likeness::add(tx, games.iter().zip(keys).filter_map(likeness).collect()).await?;
    // In index order, each page is visited once. Both players may have the same name.
    terms.sort_unstable();
    terms.dedup();
    let insert = tx.insert_into(
        "terms (block, term, played_on, game_key) SELECT game_key / ?, term, played_on, game_key FROM ? AS new",
    );
    tx.run_on(insert.bind(GameKey::BLOCK_SIZE), &terms)
        .await
        .map(drop)
}
