//! Accounts' tokens, kept only as hashes.

use super::Result;
use super::accounts::OwnerName;
use super::db::{Db, FromRow, Source, Statement, Transaction};
use crate::domain::account::{AccountName, TokenRecord};
use crate::domain::game::{Moment, TokenHash};

records! {
    pub struct Token {
        pub id: String,
        pub account: AccountName,
        pub label: Option<String>,
        /// Whether it was made with the password.
        pub is_sign_in: bool,
        pub created_at: Moment,
    }

    /// A token, with what its account may do.
    pub struct Holder {
        pub id: String,
        pub account: AccountName,
        pub alias: Option<AccountName>,
        pub owner_name: OwnerName,
        pub is_admin: bool,
        pub is_suspended: bool,
    }

    struct Secret {
        token_hash: String,
    }
}

impl From<Token> for TokenRecord {
    fn from(
        Token {
            id,
            label,
            created_at,
            ..
        }: Token,
    ) -> TokenRecord {
        TokenRecord {
            id,
            label,
            created_at,
        }
    }
}

pub async fn add(tx: &mut Transaction<'_>, hash: TokenHash, token: &Token) -> Result<()> {
    let token_hash = hex::encode(hash.0);
    tx.insert("tokens", &[(Secret { token_hash }, token)]).await
}

fn select() -> Statement {
    Statement::new("SELECT ")
        .columns::<Token>()
        .sql(" FROM tokens WHERE ")
}

pub async fn with_hash(db: &Db, hash: TokenHash) -> Result<Option<Holder>> {
    let select = Statement::new(
        "SELECT t.id AS id, t.account AS account, a.is_admin AS is_admin, a.is_suspended AS is_suspended, \
         coalesce(a.owner_name, a.name) AS owner_name, (SELECT CASE WHEN r.old_name = a.name THEN r.new_name ELSE r.old_name END \
         FROM renamings r WHERE a.name IN (r.old_name, r.new_name)) AS alias \
         FROM tokens t JOIN accounts a ON a.name = t.account WHERE t.token_hash = ?",
    );
    let rows = db.rows(select.bind(hex::encode(hash.0))).await?;
    rows.first().map(Holder::read).transpose()
}

/// The oldest first.
pub async fn of(mut from: impl Source, account: AccountName) -> Result<Vec<Token>> {
    let select = select()
        .sql("account = ? ORDER BY created_at, id")
        .bind(account);
    from.select(select).await?.iter().map(Token::read).collect()
}

pub async fn remove(tx: &mut Transaction<'_>, tokens: &[Token]) -> Result<()> {
    let delete = Statement::new(
        "DELETE FROM tokens WHERE (account, id) IN (SELECT account, id FROM ? AS old)",
    );
    tx.run_on(delete.by_index(), tokens).await.map(drop)
}
