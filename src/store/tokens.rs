//! Accounts' tokens, kept only as hashes.

use super::Result;
use super::accounts::OwnerName;
use super::db::{Column, FromRow, Source, Statement, Transaction, Value};
use crate::domain::account::{AccountName, TokenRecord};
use crate::domain::game::{Moment, TokenHash};
use crate::domain::scope::Scopes;

stored_as!(TokenHash as Text, |hash| hex::encode(hash.0), |text| {
    hex::decode(text).ok()?.try_into().ok().map(TokenHash)
});

/// Null stands for every scope, so a token that has all rights also has those of a later version.
impl Column for Scopes {
    const NULL: Value = Value::Text(None);

    fn write(&self) -> Value {
        Value::Text((*self != Scopes::ALL).then(|| self.to_string()))
    }

    fn read(value: Value) -> Option<Scopes> {
        match Option::<String>::read(value)? {
            Some(names) => Scopes::named(names.split(' ')).ok(),
            None => Some(Scopes::ALL),
        }
    }
}

records! {
    pub struct Token {
        pub token_hash: TokenHash,
        pub id: String,
        pub account: AccountName,
        pub label: Option<String>,
        /// Whether it was made with the password.
        pub is_sign_in: bool,
        pub scopes: Scopes,
        pub created_at: Moment,
        pub expires_at: Option<Moment>,
        pub last_used_at: Option<Moment>,
    }

    /// A token, with what its account may do.
    pub struct Holder {
        pub id: String,
        pub account: AccountName,
        pub alias: Option<AccountName>,
        pub owner_name: OwnerName,
        pub is_admin: bool,
        pub is_suspended: bool,
        pub scopes: Scopes,
        pub expires_at: Option<Moment>,
        pub last_used_at: Option<Moment>,
    }

    pub struct Use {
        pub token_hash: TokenHash,
        pub last_used_at: Moment,
    }
}

impl From<Token> for TokenRecord {
    fn from(token: Token) -> TokenRecord {
        TokenRecord {
            id: token.id,
            label: token.label,
            scopes: token.scopes,
            created_at: token.created_at,
            expires_at: token.expires_at,
            last_used_at: token.last_used_at,
        }
    }
}

pub async fn add(tx: &mut Transaction<'_>, token: &Token) -> Result<()> {
    tx.insert("tokens", &[token]).await
}

fn select() -> Statement {
    Statement::new("SELECT ")
        .columns::<Token>()
        .sql(" FROM tokens WHERE ")
}

/// An expired one too.
pub async fn with_hash(mut from: impl Source, hash: TokenHash) -> Result<Option<Holder>> {
    let select = Statement::new(
        "SELECT t.id AS id, t.account AS account, a.is_admin AS is_admin, a.is_suspended AS is_suspended, \
         t.scopes AS scopes, t.expires_at AS expires_at, t.last_used_at AS last_used_at, \
         coalesce(a.owner_name, a.name) AS owner_name, (SELECT CASE WHEN r.old_name = a.name THEN r.new_name ELSE r.old_name END \
         FROM renamings r WHERE a.name IN (r.old_name, r.new_name)) AS alias \
         FROM tokens t JOIN accounts a ON a.name = t.account WHERE t.token_hash = ?",
    );
    let rows = from.select(select.bind(hash)).await?;
    rows.first().map(Holder::read).transpose()
}

/// The oldest first, and expired ones too.
pub async fn of(mut from: impl Source, account: AccountName) -> Result<Vec<Token>> {
    let select = select()
        .sql("account = ? ORDER BY created_at, id")
        .bind(account);
    from.select(select).await?.iter().map(Token::read).collect()
}

/// Up to `most`, of any account.
pub async fn expired(mut from: impl Source, now: Moment, most: u32) -> Result<Vec<Token>> {
    let select = select().sql("expires_at <= ? LIMIT ?").bind(now).bind(most);
    from.select(select).await?.iter().map(Token::read).collect()
}

pub async fn set_label(
    tx: &mut Transaction<'_>,
    hash: TokenHash,
    label: Option<String>,
) -> Result<()> {
    let update = Statement::new("UPDATE tokens SET label = ? WHERE token_hash = ?");
    tx.run(update.bind(label).bind(hash)).await.map(drop)
}

pub async fn note_uses(tx: &mut Transaction<'_>, uses: &[Use]) -> Result<()> {
    let update = Statement::new(
        "UPDATE tokens SET last_used_at = new.last_used_at FROM ? AS new \
         WHERE tokens.token_hash = new.token_hash AND coalesce(tokens.last_used_at, 0) < new.last_used_at",
    );
    tx.run_on(update.by_index(), uses).await.map(drop)
}

/// The one way in which a token is deleted.
/// With their webhooks.
pub async fn remove(tx: &mut Transaction<'_>, tokens: &[Token]) -> Result<()> {
    let webhooks = "DELETE FROM webhooks WHERE token_hash IN (SELECT token_hash FROM ? AS old)";
    tx.run_on(Statement::new(webhooks).by_index(), tokens)
        .await?;
    let delete = Statement::new(
        "DELETE FROM tokens WHERE (account, id) IN (SELECT account, id FROM ? AS old)",
    );
    tx.run_on(delete.by_index(), tokens).await.map(drop)
}
