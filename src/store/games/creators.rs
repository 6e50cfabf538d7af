//! Which account made each game that was played here.

use super::GameKey;
use crate::domain::account::AccountName;
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};

records! {
    pub struct Creator {
        pub game_key: GameKey,
        pub account: AccountName,
    }
}

pub async fn add_creators(tx: &mut Transaction<'_>, creators: &[Creator]) -> Result<()> {
    tx.insert("game_creators", creators).await
}

pub async fn creator(db: &Db, key: GameKey) -> Result<Option<AccountName>> {
    let select = Statement::new("SELECT account FROM game_creators WHERE game_key = ?");
    let rows = db.rows(select.bind(key)).await?;
    rows.first().map(|row| row.get("account")).transpose()
}
