//! Changes stored games. A game's version is its lock.

use std::collections::HashSet;

use super::{EventRow, Facets, GameKey, Key, StoredEvent, in_play, seat_terms};
use crate::domain::account::AccountName;
use crate::domain::game::{Change, Game, GameId, Moment};
use crate::store::Result;
use crate::store::db::{Db, FromRow, Statement, Transaction};
use crate::store::shapes::{EventColumns, write_state};

records! {
    /// When a server must next look at a game's clock, unless the game has left this version.
    pub struct Due {
        /// Text, so that a game whose id is damaged can still be put off.
        pub id: String,
        pub game_key: GameKey,
        pub version: u32,
        pub due_at: Option<Moment>,
    }

    struct StateRow {
        state: String,
        changed_at: Moment,
        was_changed_at: Moment,
    }

    struct PlayerRow {
        game_key: GameKey,
        term: i64,
    }
}

/// One more event for a game, to be stored only if the game has not moved on.
#[derive(Clone, Debug)]
pub struct Append {
    due: Due,
    state: StateRow,
    event: EventRow,
    /// Set only when they change, which spares most moves the indexes.
    facets: Option<Facets>,
    /// After a join: the terms of the seats, and their accounts.
    joined: (Vec<i64>, Vec<AccountName>),
    /// After the end: the accounts that played.
    left: Vec<AccountName>,
    /// Whether a search would now judge the game differently.
    pub changes_search: bool,
}

impl Append {
    pub fn new(
        id: GameId,
        game_key: GameKey,
        stored: &StoredEvent,
        [before, after]: [&Game; 2],
    ) -> Append {
        let (state, version) = (after.state(), after.version());
        let (event, receipt) = (EventColumns::new(&stored.event), stored.receipt.as_ref());
        let joined = matches!(stored.event.change, Change::Joined { .. });
        let is_rating = matches!(stored.event.change, Change::Rated { .. });
        let is_edit = matches!(stored.event.change, Change::Edited { .. });
        let has_new_facets = joined || is_edit || (state.outcome.is_some() && !is_rating);
        let due_at = state.clock.as_ref().and_then(|clock| clock.deadline);
        Append {
            due: Due {
                id: id.to_string(),
                game_key,
                version,
                due_at,
            },
            state: StateRow {
                state: write_state(state),
                changed_at: state.updated_at,
                was_changed_at: before.state().updated_at,
            },
            event: EventRow {
                game_key,
                version,
                at: event.at,
                r#type: event.kind.into(),
                side: event.side,
                r#move: event.mv.map(String::from),
                details: event.details,
                idempotency_key: receipt.map(|receipt| receipt.key.clone()),
                request_hash: receipt.map(|receipt| receipt.request_hash),
            },
            facets: has_new_facets.then(|| Facets::new(after.kind(), state)),
            joined: if joined {
                (seat_terms(state).collect(), in_play::accounts_in(state))
            } else {
                Default::default()
            },
            left: match (before.state().outcome, state.outcome) {
                (None, Some(_)) => in_play::accounts_in(state),
                _ => Vec::new(),
            },
            changes_search: has_new_facets || before.opening() != after.opening(),
        }
    }
}

/// Tells which appends won. Of several to one game only the first can, and none whose row is locked.
pub async fn append(tx: &mut Transaction<'_>, appends: &[&Append]) -> Result<Vec<bool>> {
    let mut firsts = appends.to_vec();
    firsts.sort_by_key(|append| append.due.game_key);
    firsts.dedup_by_key(|append| append.due.game_key);
    // After a restore, keys and versions come round again, so the id and the last change must match too.
    let update = Statement::new("UPDATE games SET version = new.version, due_at = new.due_at, state = new.state, changed_at = new.changed_at FROM ")
        .append(&unlocked(tx))
        .sql(" AND games.version = new.version - 1 AND coalesce(games.changed_at, new.was_changed_at) = new.was_changed_at");
    let rows: Vec<_> = firsts
        .iter()
        .map(|append| (&append.due, &append.state))
        .collect();
    let changed = tx.run_on(update.by_index(), &rows).await?.changed;
    let mut won = if changed == firsts.len() {
        firsts.iter().map(|append| append.due.game_key).collect()
    } else {
        winners(tx, &firsts).await?
    };
    firsts.retain(|append| won.contains(&append.due.game_key));

    let events: Vec<_> = firsts.iter().map(|append| &append.event).collect();
    tx.insert("events", &events).await?;
    update_facets(tx, &firsts).await?;
    let ids: Vec<_> = firsts.iter().map(|append| append.due.id.as_str()).collect();
    tx.announce(&ids).await?;
    Ok(appends
        .iter()
        .map(|append| won.remove(&append.due.game_key))
        .collect())
}

/// The games that the update changed: they are at the new version, and its event is yet to come.
async fn winners(tx: &mut Transaction<'_>, tried: &[&Append]) -> Result<HashSet<GameKey>> {
    let select = Statement::new(
        "SELECT g.game_key FROM ? AS new CROSS JOIN games g WHERE g.game_key = new.game_key AND g.id = new.id \
         AND g.version = new.version AND NOT EXISTS (SELECT 1 FROM events e WHERE e.game_key = g.game_key AND e.version = g.version)",
    );
    let tried = Vec::from_iter(tried.iter().map(|append| &append.due));
    let rows = tx.run_on(select.by_index(), &tried).await?.rows;
    rows.iter().map(|row| row.get("game_key")).collect()
}

/// Joins a bound table, as `new`, to those of its games that no other transaction has locked.
fn unlocked(tx: &Transaction<'_>) -> Statement {
    let new = tx.dialect(
        "?",
        "(SELECT bound.* FROM ? AS bound JOIN games g ON g.game_key = bound.game_key FOR NO KEY UPDATE OF g SKIP LOCKED)",
    );
    Statement::new(new).sql(" AS new WHERE games.game_key = new.game_key AND games.id = new.id")
}

async fn update_facets(tx: &mut Transaction<'_>, appends: &[&Append]) -> Result<()> {
    let (mut rows, mut players, mut came, mut left) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for append in appends {
        let (game_key, Some(facets)) = (append.due.game_key, &append.facets) else {
            continue;
        };
        rows.push((Key { game_key }, facets));
        let (terms, accounts) = &append.joined;
        players.extend(terms.iter().map(|&term| PlayerRow { game_key, term }));
        came.extend(in_play::seats(game_key, accounts));
        left.extend(in_play::seats(game_key, &append.left));
    }
    in_play::add(tx, &came).await?;
    in_play::remove(tx, &left).await?;
    let update = Statement::new(
        "UPDATE games SET status = new.status, result = new.result, winner = new.winner, reason = new.reason, \
         first_player = new.first_player, second_player = new.second_player \
         FROM ? AS new WHERE games.game_key = new.game_key",
    );
    tx.run_on(update.by_index(), &rows).await?;
    let insert = Statement::new(
        "INSERT INTO terms (block, term, played_on, game_key) \
         SELECT g.block, new.term, coalesce(g.played_on, -1), g.game_key \
         FROM ? AS new CROSS JOIN games g WHERE g.game_key = new.game_key ON CONFLICT DO NOTHING",
    );
    tx.run_on(insert.by_index(), &players).await.map(drop)
}

/// The games whose clocks are due by `until`, the earliest first.
pub async fn due(db: &Db, until: Moment, most: u32) -> Result<Vec<Due>> {
    let select = Statement::new("SELECT ").columns::<Due>();
    let select = select.sql(" FROM games WHERE due_at <= ? ORDER BY due_at LIMIT ?");
    let rows = db.rows(select.bind(until).bind(most)).await?;
    Ok(rows.iter().filter_map(|row| Due::read(row).ok()).collect())
}

pub async fn reschedule(tx: &mut Transaction<'_>, games: &[Due]) -> Result<()> {
    let update = Statement::new("UPDATE games SET due_at = new.due_at FROM ")
        .append(&unlocked(tx))
        .sql(" AND games.version = new.version");
    tx.run_on(update.by_index(), games).await.map(drop)
}
