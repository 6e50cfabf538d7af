//! Finds a page of the games that pass a filter.

use super::filter::AccessPath;
use super::{Filter, GameKey, last_key};
use crate::domain::account::AccountName;
use crate::store::Result;
use crate::store::db::{Db, Row, Statement};
use crate::store::shapes::{player_term, tag_term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    NewestFirst,
    OldestFirst,
}

#[derive(Clone, Copy, Debug)]
pub struct Page {
    pub order: Order,
    /// The last game of the page before. Keys never change, so games added since cause no repeat or gap.
    pub after: Option<GameKey>,
    pub size: u32,
}

pub async fn search(db: &Db, filter: &Filter, page: Page) -> Result<Vec<GameKey>> {
    let (after, beyond, direction) = match page.order {
        Order::NewestFirst => (page.after.unwrap_or(GameKey(i64::MAX)), " < ?", " DESC"),
        Order::OldestFirst => (page.after.unwrap_or(GameKey(0)), " > ?", ""),
    };
    // With `+ 0` the planner cannot choose to read the whole table in key order.
    let conditions = Statement::new(" AND g.game_key + 0")
        .sql(beyond)
        .bind(after)
        .append(&filter.conditions());
    let in_order = " ORDER BY g.game_key + 0";
    let select = match (&filter.ids, filter.access_path()) {
        (Some(ids), _) if ids.is_empty() => return Ok(Vec::new()),
        (Some(ids), _) => Statement::new("SELECT g.game_key FROM games g WHERE g.id IN ?")
            .list(ids.iter().copied())
            .append(&conditions)
            .sql(in_order),
        (None, Some(access_path)) => {
            let last = last_key(db).await?;
            let blocks = match page.order {
                Order::NewestFirst => (after.min(last).block(), -1, 0),
                Order::OldestFirst => (after.min(last).block(), 1, last.block()),
            };
            walk(blocks, &access_path, &conditions, page.size).sql(in_order)
        }
        (None, None) => Statement::new("SELECT g.game_key FROM games g WHERE g.game_key")
            .sql(beyond)
            .bind(after)
            .append(&filter.conditions())
            .sql(" ORDER BY g.game_key"),
    };
    let select = select.sql(direction).sql(" LIMIT ?").bind(page.size);
    let rows = db.rows(select.by_index()).await?;
    rows.iter().map(|row| row.get("game_key")).collect()
}

/// Steps from block to block, counting matches until there are enough, then selects from the blocks
/// that had any. A rare value costs one index probe a block, and a common one ends in the first.
fn walk(
    (first, step, last): (i64, i64, i64),
    access_path: &AccessPath,
    conditions: &Statement,
    size: u32,
) -> Statement {
    let matches_in = |block: &Statement| {
        match access_path {
            AccessPath::Term(condition) => {
                Statement::new("terms t CROSS JOIN games g WHERE g.game_key = t.game_key AND ")
                    .append(condition)
                    .sql(" AND t.block = ")
            }
            AccessPath::Column(condition) => Statement::new("games g WHERE ")
                .append(condition)
                .sql(" AND g.block = "),
            AccessPath::Reviewed => Statement::new(
                "performances p CROSS JOIN games g WHERE g.game_key = p.game_key AND p.block = ",
            ),
        }
        .append(block)
        .append(conditions)
    };
    Statement::new("WITH RECURSIVE walk (block, found_before, found) AS (SELECT ?, ?, ?")
        .bind(first - step)
        .bind(0_i64)
        .bind(0_i64)
        .sql(" UNION ALL SELECT walk.block + ?, walk.found, walk.found + (SELECT count(*) FROM (SELECT 1 FROM ")
        .bind(step)
        .append(&matches_in(&Statement::new("walk.block + ?").bind(step)))
        .sql(" LIMIT ?) AS hits) FROM walk WHERE walk.block <> ? AND walk.found < ?)")
        .bind(size)
        .bind(last)
        .bind(size)
        .sql(" SELECT g.game_key FROM walk CROSS JOIN ")
        .append(&matches_in(&Statement::new("walk.block")))
        .sql(" AND walk.found > walk.found_before")
}

/// Every game that has the term, in no order.
pub async fn with_term(db: &Db, term: i64) -> Result<Vec<GameKey>> {
    // One text for each block, since a row for each game would take several times as long.
    let select = Statement::new(
        "WITH RECURSIVE walk (block) AS (SELECT ? UNION ALL SELECT block - 1 FROM walk WHERE block > 0) \
         SELECT (SELECT string_agg(CAST(game_key AS TEXT), ' ') FROM terms t WHERE t.block = walk.block AND t.term = ?) AS game_keys FROM walk",
    );
    let mut keys = Vec::new();
    for row in db
        .rows(
            select
                .bind(last_key(db).await?.block())
                .bind(term)
                .by_index(),
        )
        .await?
    {
        let text: Option<String> = row.get("game_keys")?;
        keys.extend(
            text.unwrap_or_default()
                .split(' ')
                .filter_map(|key| key.parse().ok())
                .map(GameKey),
        );
    }
    Ok(keys)
}

/// Every game with a player of this name, whether an account, a guest or in a record, and every
/// record that a tag gives to the account. They are in no order, and one may come twice.
pub async fn with_name(db: &Db, name: AccountName) -> Result<Vec<GameKey>> {
    let mut keys = with_term(db, player_term(&name.folded())).await?;
    for tag in ["WhiteAccount", "BlackAccount"] {
        keys.extend(with_term(db, tag_term(tag, name.as_str())).await?);
    }
    Ok(keys)
}

pub async fn count_with_term(db: &Db, term: i64) -> Result<u32> {
    let select = Statement::new(
        "WITH RECURSIVE walk (block) AS (SELECT last_key / ? FROM game_counter UNION ALL SELECT block - 1 FROM walk WHERE block > 0) \
         SELECT count(*) AS games FROM walk CROSS JOIN terms t WHERE t.block = walk.block AND t.term = ?",
    );
    let rows = db
        .rows(select.bind(GameKey::BLOCK_SIZE).bind(term).by_index())
        .await?;
    Row::only(&rows)?.get("games")
}
