//! Renamings and erasures that are under way, and the names that they reserve.

pub mod places;

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use crate::domain::account::AccountName;
use crate::domain::game::{Moment, Renaming, RenamingId};

stored_as!(RenamingId as Text, |id| id.as_str().into(), |id| {
    RenamingId::parse(&id)
});

records! {
    pub struct StoredRenaming {
        pub id: RenamingId,
        pub old_name: AccountName,
        /// None for an erasure.
        pub new_name: Option<AccountName>,
        pub display_name: Option<String>,
        pub opened_at: Moment,
        /// Whether the account itself has lost the old name.
        pub is_switched: bool,
    }
}

impl StoredRenaming {
    pub async fn with_earlier_names(self, db: &Db) -> Result<Renaming> {
        let select =
            Statement::new("SELECT folded_name FROM reserved_names WHERE account IN (?, ?)");
        let rows = db
            .rows(select.bind(self.old_name).bind(self.new_name))
            .await?;
        let names = rows.iter().map(|row| row.get("folded_name"));
        let mut earlier = names.collect::<Result<Vec<AccountName>>>()?;
        earlier.retain(|&name| name != self.old_name && Some(name) != self.new_name);
        Ok(Renaming {
            old: self.old_name,
            new: self.new_name,
            earlier,
            display_name: self.display_name,
            opened_at: self.opened_at,
        })
    }
}

/// Both names are from here on reserved for the account. It needs the lock on the lobby.
pub async fn begin(tx: &mut Transaction<'_>, renaming: &StoredRenaming) -> Result<()> {
    tx.insert("renamings", &[renaming]).await?;
    for name in renaming.new_name.into_iter().chain([renaming.old_name]) {
        let insert = Statement::new(
            "INSERT INTO reserved_names (folded_name, account) VALUES (?, ?) ON CONFLICT DO NOTHING",
        );
        tx.run(insert.bind(name.folded().as_str()).bind(renaming.old_name))
            .await?;
    }
    Ok(())
}

/// The account that `name` is reserved for.
pub async fn reserved_for(mut from: impl Source, name: AccountName) -> Result<Option<AccountName>> {
    let select = Statement::new("SELECT account FROM reserved_names WHERE folded_name = ?");
    let rows = from.select(select.bind(name.folded().as_str())).await?;
    rows.first().map(|row| row.get("account")).transpose()
}

/// They are few, because each lasts only until its job is done.
pub async fn all(mut from: impl Source) -> Result<Vec<StoredRenaming>> {
    let select = Statement::new("SELECT ").columns::<StoredRenaming>();
    let rows = from.select(select.sql(" FROM renamings")).await?;
    rows.iter().map(StoredRenaming::read).collect()
}

pub async fn get(db: &Db, id: RenamingId) -> Result<Option<StoredRenaming>> {
    Ok(all(db)
        .await?
        .into_iter()
        .find(|renaming| renaming.id == id))
}

/// The one that leads from or to this name.
pub async fn of(from: impl Source, name: AccountName) -> Result<Option<StoredRenaming>> {
    let has_name = |one: &StoredRenaming| one.old_name == name || one.new_name == Some(name);
    Ok(all(from).await?.into_iter().find(has_name))
}

/// Tells whether it is still under way. If so, it stays so until `tx` ends.
pub async fn hold(tx: &mut Transaction<'_>, id: RenamingId) -> Result<bool> {
    let select = Statement::new("SELECT id FROM renamings WHERE id = ?").bind(id);
    let select = select.sql(tx.dialect("", " FOR KEY SHARE"));
    Ok(!tx.run(select).await?.is_empty())
}

/// Gives the account its new name, with all that a request reads by that name at once.
/// It needs the locks on the lobby and on the log.
pub async fn switch(tx: &mut Transaction<'_>, old: AccountName, new: AccountName) -> Result<()> {
    let account = Statement::new(
        "UPDATE accounts SET folded_name = ?, name = ?, owner_name = coalesce(owner_name, name) WHERE name = ?",
    );
    tx.run(account.bind(new.folded().as_str()).bind(new).bind(old))
        .await?;
    for update in [
        "UPDATE tokens SET account = ? WHERE account = ?",
        "UPDATE reserved_names SET account = ? WHERE account = ?",
        "UPDATE ratings SET account = ? WHERE account = ?",
        "UPDATE imports SET account = ? WHERE account = ?",
        "UPDATE challenges SET from_account = ? WHERE from_account = ? AND status = 'open'",
        "UPDATE challenges SET to_account = ? WHERE to_account = ? AND status = 'open'",
    ] {
        tx.run(Statement::new(update).bind(new).bind(old)).await?;
    }
    let done = Statement::new("UPDATE renamings SET is_switched = 1 WHERE old_name = ?");
    tx.run(done.bind(old)).await.map(drop)
}

/// Removes an account's row, and gives its display name.
pub async fn remove_account(tx: &mut Transaction<'_>, name: AccountName) -> Result<Option<String>> {
    let delete = Statement::new("DELETE FROM accounts WHERE name = ? RETURNING display_name");
    Row::only(&tx.run(delete.bind(name)).await?)?.get("display_name")
}

/// After an erasure, the account's names are free again.
pub async fn finish(tx: &mut Transaction<'_>, id: RenamingId, renaming: &Renaming) -> Result<()> {
    tx.run(Statement::new("DELETE FROM renamings WHERE id = ?").bind(id))
        .await?;
    if !renaming.is_erasure() {
        return Ok(());
    }
    for statement in [
        "DELETE FROM reserved_names WHERE account = ?",
        // Without an account, the import's own token would work again.
        "UPDATE imports SET account = NULL, account_token = NULL, name = NULL, \
         owner = 'import ' || id, token_hash = 'none ' || id WHERE account = ?",
    ] {
        tx.run(Statement::new(statement).bind(renaming.old)).await?;
    }
    let count = Statement::new("UPDATE game_counter SET erasures = erasures + 1");
    tx.run(count).await.map(drop)
}
