//! Accounts. None is ever removed, so a name stays with its record.

use super::Result;
use super::db::{Column, FromRow, Source, Statement, Transaction, Value};
use crate::domain::account::{Account, AccountName};
use crate::domain::game::Moment;

stored_as!(AccountName as Text, AccountName::to_string, |name| {
    AccountName::parse(&name)
});

records! {
    pub(super) struct AccountRow {
        name: AccountName,
        is_bot: bool,
        is_closed: bool,
        created_at: Moment,
    }
}

impl From<AccountRow> for Account {
    fn from(
        AccountRow {
            name,
            is_bot,
            is_closed,
            created_at,
        }: AccountRow,
    ) -> Account {
        Account {
            name,
            is_bot,
            is_closed,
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
        "INSERT INTO accounts (folded_name, name, password_hash, is_bot, is_closed, created_at) \
         VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING RETURNING name",
    );
    let insert = insert
        .bind(account.name.folded().as_str())
        .bind(account.name)
        .bind(password_hash);
    Ok(!tx
        .run(insert.bind(account.is_bot).bind(account.created_at))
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
        Statement::new("is_closed = 1, password_hash = NULL"),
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
