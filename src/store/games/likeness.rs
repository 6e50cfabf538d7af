//! Finds stored games that a record may be another copy of.

use std::collections::BTreeSet;

use super::{GameKey, Listed};
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};
use crate::store::shapes::likeness;

/// More copies of one game than this are not looked at.
const MOST_COPIES: u32 = 4;

records! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Likeness {
        pub likeness: i64,
        pub game_key: GameKey,
    }
}

impl Listed {
    /// It must have been read with all of its moves.
    pub fn likeness(&self) -> Likeness {
        Likeness {
            likeness: likeness(&self.header, &self.state, &self.moves),
            game_key: self.key,
        }
    }
}

pub async fn remember(tx: &mut Transaction<'_>, mut rows: Vec<Likeness>) -> Result<()> {
    rows.sort_unstable();
    // Without a WHERE, SQLite would read ON as the start of a join.
    let insert = Statement::new(
        "INSERT INTO likenesses (likeness, game_key) SELECT * FROM ? AS new WHERE true ON CONFLICT DO NOTHING",
    );
    tx.run_on(insert, &rows).await.map(drop)
}

/// The games that have had one of these likenesses. They may have been edited since.
pub async fn alike(db: &Db, likenesses: &[i64]) -> Result<Vec<GameKey>> {
    let mut keys = BTreeSet::new();
    let distinct = Vec::from_iter(BTreeSet::from_iter(likenesses.iter().copied()));
    for some in distinct.chunks(Statement::MAX_ROWS) {
        // Only the first copies are read, so that the cost does not grow with the number stored.
        // SQLite compiles a statement again at each run if its limit is a bare argument.
        let select = Statement::new(
            "SELECT (SELECT string_agg(CAST(game_key AS TEXT), ' ') FROM \
             (SELECT game_key FROM likenesses WHERE likeness = wanted.item ORDER BY game_key LIMIT ? + 0) AS firsts) AS found \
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
