//! Finds stored games that a record may be another copy of.

use std::collections::BTreeSet;

use super::{GameKey, Listed};
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};
use crate::store::shapes::{likeness, stored_likeness};

/// More copies of one game than this are not looked at.
const MOST_COPIES: u32 = 4;

records! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Likeness {
        pub likeness: i64,
        pub game_key: GameKey,
        /// Of the game, when this was worked out.
        pub version: u32,
    }
}

impl Listed {
    /// False for a listed record that is as it was imported, whose likeness was stored with it.
    pub fn has_late_likeness(&self) -> bool {
        self.header.import.is_none() || self.header.unlisted || self.state.version > 0
    }

    /// It must have been read with all of its moves.
    pub fn likeness(&self) -> Likeness {
        Likeness {
            likeness: stored_likeness(
                likeness(&self.header, &self.state, &self.moves),
                &self.header,
            ),
            game_key: self.key,
            version: self.state.version,
        }
    }
}

/// For games that are new in this transaction.
pub(super) async fn add(tx: &mut Transaction<'_>, mut rows: Vec<Likeness>) -> Result<()> {
    rows.sort_unstable();
    let insert =
        tx.insert_into("likenesses (likeness, game_key) SELECT likeness, game_key FROM ? AS new");
    tx.run_on(insert, &rows).await.map(drop)
}

/// Replaces these games' likenesses. A game may have been edited or deleted since its own was worked out.
pub async fn remember(tx: &mut Transaction<'_>, mut rows: Vec<Likeness>) -> Result<()> {
    rows.sort_unstable();
    let delete = Statement::new(
        "DELETE FROM likenesses WHERE (likeness, game_key) IN (SELECT old.likeness, old.game_key \
         FROM ? AS new CROSS JOIN likenesses old CROSS JOIN games g WHERE old.game_key = new.game_key \
         AND old.likeness <> new.likeness AND g.game_key = new.game_key AND g.version = new.version)",
    );
    tx.run_on(delete.by_index(), &rows).await?;
    let insert = Statement::new(
        "INSERT INTO likenesses (likeness, game_key) SELECT new.likeness, new.game_key \
         FROM ? AS new CROSS JOIN games g WHERE g.game_key = new.game_key ON CONFLICT DO NOTHING",
    );
    tx.run_on(insert.by_index(), &rows).await.map(drop)
}

/// Removes the likenesses of a block's deleted games. Release 0.2.0 left them, and they would hide a stored copy.
pub async fn forget_deleted(tx: &mut Transaction<'_>, block: i64) -> Result<()> {
    let (first, end) = (GameKey::new(block, 0), GameKey::new(block + 1, 0));
    let delete = Statement::new(
        "DELETE FROM likenesses WHERE game_key >= ? AND game_key < ? \
         AND game_key NOT IN (SELECT game_key FROM games WHERE game_key >= ? AND game_key < ?)",
    );
    let delete = delete.bind(first).bind(end).bind(first).bind(end);
    tx.run(delete.by_index()).await.map(drop)
}

/// The games that have one of these likenesses. It is a hint, to be checked against each game.
pub async fn alike(db: &Db, likenesses: &[i64]) -> Result<Vec<GameKey>> {
    let mut keys = BTreeSet::new();
    let distinct = Vec::from_iter(BTreeSet::from_iter(likenesses.iter().copied()));
    for some in distinct.chunks(Statement::MAX_ROWS) {
        // Only the first copies are read, so that the cost does not grow with the number stored.
        let select = Statement::new(
            "SELECT (SELECT string_agg(CAST(game_key AS TEXT), ' ') FROM \
             (SELECT game_key FROM likenesses WHERE likeness = wanted.item ORDER BY game_key LIMIT ?) AS firsts) AS found \
             FROM ? AS wanted WHERE EXISTS (SELECT 1 FROM likenesses WHERE likeness = wanted.item)",
        );
        let select = select.bind(MOST_COPIES).list(some.iter().copied());
        for row in db.rows(select.by_index()).await? {
            let found: String = row.get("found")?;
            keys.extend(found.split(' ').flat_map(str::parse).map(GameKey));
        }
    }
    Ok(Vec::from_iter(keys))
}
