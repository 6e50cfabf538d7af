//! Finds stored games that a record may be another copy of.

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
    let mut keys = Vec::new();
    for some in likenesses.chunks(Statement::MAX_ROWS) {
        let select = Statement::new(
            "SELECT DISTINCT l.game_key FROM ? AS wanted CROSS JOIN likenesses l WHERE l.likeness = wanted.item AND l.game_key IN \
             (SELECT game_key FROM likenesses WHERE likeness = wanted.item ORDER BY game_key LIMIT ?)",
        );
        for row in db
            .rows(
                select
                    .list(some.iter().copied())
                    .bind(MOST_COPIES)
                    .by_index(),
            )
            .await?
        {
            keys.push(row.get("game_key")?);
        }
    }
    Ok(keys)
}
