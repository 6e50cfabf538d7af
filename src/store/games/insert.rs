//! Stores new games.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Facets, GameKey, Key, Likeness, in_play, remember, terms};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Moment, Setup, State};
use crate::store::db::{Row, Statement, Transaction};
use crate::store::shapes::{SetupColumns, date_number, likeness, write_state};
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
    struct Place {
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

    struct SetupRow {
        fingerprint: Option<String>,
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
    terms: Vec<i64>,
    accounts: Vec<AccountName>,
    /// Of a record. A game that is played here gets one when it is indexed.
    pub likeness: Option<i64>,
    /// The fingerprint under which an earlier release would have stored the record.
    former: Option<String>,
}

impl NewGame {
    pub fn created(id: GameId, setup: &Setup, state: &State) -> NewGame {
        NewGame::new(id, setup, state, |_| None)
    }

    /// A record that will be known again if it is imported twice.
    pub fn imported(
        id: GameId,
        carried_id: Option<GameId>,
        setup: &Setup,
        former: Option<&Setup>,
        state: &State,
    ) -> NewGame {
        let fingerprint = |columns: &SetupColumns| Some(columns.fingerprint(setup, carried_id));
        NewGame {
            former: former.map(|former| SetupColumns::new(former).fingerprint(former, carried_id)),
            ..NewGame::new(id, setup, state, fingerprint)
        }
    }

    fn new(
        id: GameId,
        setup: &Setup,
        state: &State,
        fingerprint: impl Fn(&SetupColumns) -> Option<String>,
    ) -> NewGame {
        let (header, kind) = (&setup.header, setup.header.start.kind());
        let (facets, columns) = (Facets::new(kind, state), SetupColumns::new(setup));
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
            likeness: setup
                .ending
                .map(|_| likeness(header, state, &columns.opening)),
            game: (game, facets),
            former: None,
            setup: SetupRow {
                fingerprint: fingerprint(&columns),
                header: columns.header,
                opening: columns.opening,
                annotations: columns.annotations,
            },
        }
    }
}

/// What became of an imported record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imported {
    pub id: GameId,
    pub duplicate: bool,
    /// Whether the stored copy is an earlier release's reading of it.
    pub differs: bool,
    /// A game that it is like, and was stored beside or merged with.
    pub twin: Option<GameId>,
}

/// Stored games that a record may be another copy of, by likeness and by whether they are unlisted.
pub type Twins = HashMap<(i64, bool), GameId>;

/// Stores each record that no earlier one equals, nor with `merge` is like. `games` is not empty.
pub async fn import(
    tx: &mut Transaction<'_>,
    games: &[Arc<NewGame>],
    mut twins: Twins,
    merge: bool,
) -> Result<Vec<Imported>> {
    let select = Statement::new(
        "SELECT s.fingerprint, g.id FROM setups s JOIN games g ON g.game_key = s.game_key \
         WHERE s.fingerprint IS NOT NULL AND s.fingerprint IN ?",
    );
    let fingerprints = games
        .iter()
        .flat_map(|game| game.setup.fingerprint.iter().chain(&game.former));
    let mut known = HashMap::<Option<String>, GameId>::new();
    for row in tx
        .run(select.list(fingerprints.cloned()).by_index())
        .await?
    {
        known.insert(row.get("fingerprint")?, row.get("id")?);
    }
    let (mut unknown, mut imported) = (Vec::new(), Vec::new());
    for game in games {
        let same = known.get(&game.setup.fingerprint).copied();
        let equal = same.or_else(|| known.get(&game.former).copied());
        let (likeness, is_unlisted) = (game.likeness.unwrap_or(0), game.game.0.unlisted == 1);
        // A listed record must not bring an unlisted game's id to light.
        let twin = twins
            .get(&(likeness, false))
            .or(twins.get(&(likeness, is_unlisted)));
        let twin = twin.copied().filter(|_| equal.is_none());
        let earlier = equal.or(twin.filter(|_| merge));
        if earlier.is_none() {
            known.insert(game.setup.fingerprint.clone(), game.id);
            twins.entry((likeness, is_unlisted)).or_insert(game.id);
            unknown.push(game.as_ref());
        }
        imported.push(Imported {
            id: earlier.unwrap_or(game.id),
            duplicate: earlier.is_some(),
            differs: equal != same,
            twin,
        });
    }
    let keys = take_keys(tx, unknown.len()).await?;
    insert(tx, &unknown, &keys).await?;
    Ok(imported)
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
            Place {
                game_key,
                block,
                id,
            },
            &new.game,
        ));
        setups.push((Key { game_key }, &new.setup));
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
        })
    };
    remember(tx, games.iter().zip(keys).filter_map(likeness).collect()).await?;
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
