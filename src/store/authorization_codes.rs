//! The codes that OAuth clients exchange for tokens, kept only as hashes.

use super::Result;
use super::db::{FromRow, Statement, Transaction};
use crate::domain::game::{Moment, TokenHash};

records! {
    pub struct AuthorizationCode {
        pub code_hash: TokenHash,
        /// The user's own token. It names the account, and the code ends with it.
        pub approved_with: TokenHash,
        pub client_id: String,
        pub redirect_uri: String,
        pub code_challenge: String,
        /// The client's names for the scopes that it got, with spaces between.
        pub scope: String,
        pub label: String,
        pub expires_at: Moment,
        pub is_used: bool,
        pub exchanged_for: Option<TokenHash>,
    }
}

pub async fn add(tx: &mut Transaction<'_>, code: &AuthorizationCode) -> Result<()> {
    tx.insert("authorization_codes", &[code]).await
}

pub async fn find(tx: &mut Transaction<'_>, hash: TokenHash) -> Result<Option<AuthorizationCode>> {
    let select = Statement::new("SELECT ")
        .columns::<AuthorizationCode>()
        .sql(" FROM authorization_codes WHERE code_hash = ?");
    let rows = tx.run(select.bind(hash)).await?;
    rows.first().map(AuthorizationCode::read).transpose()
}

pub async fn use_up(
    tx: &mut Transaction<'_>,
    hash: TokenHash,
    exchanged_for: Option<TokenHash>,
) -> Result<()> {
    let update = Statement::new(
        "UPDATE authorization_codes SET is_used = 1, exchanged_for = ? WHERE code_hash = ?",
    );
    tx.run(update.bind(exchanged_for).bind(hash))
        .await
        .map(drop)
}

/// Up to `most` that expired before `limit`. Tells how many.
pub async fn delete_old(tx: &mut Transaction<'_>, limit: Moment, most: u32) -> Result<usize> {
    let delete = Statement::new(
        "DELETE FROM authorization_codes WHERE code_hash IN \
         (SELECT code_hash FROM authorization_codes WHERE expires_at < ? LIMIT ?) RETURNING code_hash",
    );
    Ok(tx.run(delete.bind(limit).bind(most)).await?.len())
}
