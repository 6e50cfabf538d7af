//! Accounts. Renaming and erasing them is in `renamings/`.

use std::collections::HashMap;

use arrayvec::ArrayString;

use super::db::{Column, FromRow, Source, Statement, Transaction, Value};
use super::{Result, folded};
use crate::domain::account::{Account, AccountName};
use crate::domain::display_name::DisplayName;
use crate::domain::game::Moment;

stored_as!(AccountName as Text, AccountName::to_string, |name| {
    AccountName::parse(&name)
});

/// Whose idempotency keys and imports an account's are. It outlasts a renaming, and the next holder of a name has another.
pub type OwnerName = ArrayString<30>;

stored_as!(OwnerName as Text, OwnerName::to_string, |name| {
    OwnerName::from(&name).ok()
});

records! {
    pub(super) struct AccountRow {
        name: AccountName,
        is_bot: bool,
        is_closed: bool,
        is_admin: bool,
        is_suspended: bool,
        created_at: Moment,
    }
}

impl From<AccountRow> for Account {
    fn from(
        AccountRow {
            name,
            is_bot,
            is_closed,
            is_admin,
            is_suspended,
            created_at,
        }: AccountRow,
    ) -> Account {
        Account {
            name,
            is_bot,
            is_closed,
            is_admin,
            is_suspended,
            created_at,
        }
    }
}

/// Tells whether the name was free.
pub async fn create(
    tx: &mut Transaction<'_>,
    account: Account,
    password_hash: Option<String>,
) -> Result<bool> {
    let insert = Statement::new(
        "INSERT INTO accounts (owner_name, folded_name, name, password_hash, is_bot, is_admin, is_closed, created_at) \
         VALUES (?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING RETURNING name",
    );
    let insert = insert
        .bind(format!("account {:016x}", rand::random::<u64>()))
        .bind(account.name.folded().as_str())
        .bind(account.name)
        .bind(password_hash);
    Ok(!tx
        .run(
            insert
                .bind(account.is_bot)
                .bind(account.is_admin)
                .bind(account.created_at),
        )
        .await?
        .is_empty())
}

/// Those of these names that exist, in no order. There are at most [`Statement::MAX_ROWS`].
pub async fn named(mut from: impl Source, names: &[AccountName]) -> Result<Vec<Account>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let select = Statement::new("SELECT ")
        .columns::<AccountRow>()
        .sql(" FROM accounts WHERE folded_name IN ?");
    let rows = from
        .select(select.list(names.iter().map(|name| name.folded().to_string())))
        .await?;
    rows.iter()
        .map(|row| AccountRow::read(row).map(Account::from))
        .collect()
}

/// Those whose name or display name holds `part`, in the order of their names.
pub async fn search(
    mut from: impl Source,
    part: &str,
    skipped: u32,
    most: u32,
) -> Result<Vec<Account>> {
    let mut select = Statement::new("SELECT ")
        .columns::<AccountRow>()
        .sql(" FROM accounts");
    if !part.is_empty() {
        // Not LIKE, to which an underscore is any letter.
        select = select.sql(
            " WHERE (replace(folded_name, ?, '') <> folded_name OR replace(folded_display_name, ?, '') <> folded_display_name)",
        );
        select = select.bind(folded(part)).bind(folded(part));
    }
    let select = select.sql(" ORDER BY folded_name LIMIT ? OFFSET ?");
    let rows = from.select(select.bind(most).bind(skipped)).await?;
    rows.iter()
        .map(|row| AccountRow::read(row).map(Account::from))
        .collect()
}

/// The admins who can act, in no order.
pub async fn admins(mut from: impl Source) -> Result<Vec<AccountName>> {
    let select =
        Statement::new("SELECT name FROM accounts WHERE is_admin = 1 AND is_suspended = 0");
    let rows = from.select(select).await?;
    rows.iter().map(|row| row.get("name")).collect()
}

/// Of those of these accounts that have one. There are at most [`Statement::MAX_ROWS`].
pub async fn display_names(
    mut from: impl Source,
    names: &[AccountName],
) -> Result<HashMap<AccountName, String>> {
    if names.is_empty() {
        return Ok(HashMap::new());
    }
    let select = Statement::new(
        "SELECT name, display_name FROM accounts WHERE display_name IS NOT NULL AND folded_name IN ?",
    );
    let select = select.list(names.iter().map(|name| name.folded().to_string()));
    let rows = from.select(select).await?;
    rows.iter()
        .map(|row| Ok((row.get("name")?, row.get("display_name")?)))
        .collect()
}

/// Tells whether that changed it.
pub async fn set_display_name(
    tx: &mut Transaction<'_>,
    name: AccountName,
    display_name: Option<&DisplayName>,
) -> Result<bool> {
    let text = display_name.map(DisplayName::as_str);
    let update = Statement::new(
        "UPDATE accounts SET display_name = ?, folded_display_name = ? \
         WHERE folded_name = ? AND coalesce(display_name, '') <> ? RETURNING name",
    );
    let update = update
        .bind(text.map(String::from))
        .bind(text.map(folded))
        .bind(name.folded().as_str())
        .bind(text.unwrap_or_default());
    Ok(!tx.run(update).await?.is_empty())
}

/// Stores whether it is an admin, suspended and closed.
pub async fn set_standing(tx: &mut Transaction<'_>, account: Account) -> Result<()> {
    let columns = Statement::new("is_admin = ?, is_suspended = ?, is_closed = ?")
        .bind(account.is_admin)
        .bind(account.is_suspended)
        .bind(account.is_closed);
    change(tx, columns, account.name).await
}

pub async fn password_hash(mut from: impl Source, name: AccountName) -> Result<Option<String>> {
    let select = Statement::new("SELECT password_hash FROM accounts WHERE folded_name = ?");
    let rows = from.select(select.bind(name.folded().as_str())).await?;
    rows.first()
        .map_or(Ok(None), |row| row.get("password_hash"))
}

pub async fn set_password(tx: &mut Transaction<'_>, name: AccountName, hash: String) -> Result<()> {
    change(tx, Statement::new("password_hash = ?").bind(hash), name).await
}

pub async fn make_bot(tx: &mut Transaction<'_>, name: AccountName) -> Result<()> {
    change(tx, Statement::new("is_bot = 1"), name).await
}

pub async fn close(tx: &mut Transaction<'_>, name: AccountName) -> Result<()> {
    change(
        tx,
        Statement::new("is_closed = 1, is_admin = 0, password_hash = NULL"),
        name,
    )
    .await
}

async fn change(tx: &mut Transaction<'_>, columns: Statement, name: AccountName) -> Result<()> {
    let update = Statement::new("UPDATE accounts SET ")
        .append(&columns)
        .sql(" WHERE folded_name = ?");
    tx.run(update.bind(name.folded().as_str())).await.map(drop)
}
