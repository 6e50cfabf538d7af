//! Making, listing and revoking an account's tokens.

use super::admins::still_admin;
use super::sessions::new_account_token;
use super::{Accounts, Session, TRUSTED_FOR};
use crate::domain::account::{AccountName, TokenRecord, TokenTerms, has_expired};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Moment, TokenHash};
use crate::domain::scope::Scopes;
use crate::service::games::create::new_id;
use crate::service::{Identity, Result, ServiceError, Transaction, unclosed_account};
use crate::store::Source;
use crate::store::log::Entry;
use crate::store::tokens::{self, Token};

const MOST_TOKENS: usize = 100;

pub struct NewToken {
    pub record: TokenRecord,
    /// Nothing else ever holds it: only its hash is stored.
    pub secret: String,
}

/// What a new token is made with. It can have no right that this lacks.
#[derive(Clone, Copy)]
pub(super) enum Maker {
    Password,
    /// The admin key, or the opening of the account.
    Unlimited,
    Token(Scopes, Option<Moment>),
}

impl Accounts {
    /// `session` is the caller's, unless that is the admin key.
    pub async fn add_token(
        &self,
        name: &str,
        by: Identity,
        session: Option<&Session>,
        terms: TokenTerms,
    ) -> Result<NewToken> {
        let mut tx = self.begin().await?;
        let name = unclosed_account(&mut tx, name).await?.name;
        self.still_valid(&mut tx, session).await?;
        if by.account() != Some(name) {
            still_admin(&mut tx, by).await?;
            tx.audit(by, AdminAction::TokenCreated, Subject::Account(name))
                .await?;
        }
        let maker = session.map_or(Maker::Unlimited, |session| {
            Maker::Token(session.scopes, session.expires_at)
        });
        self.commit_token(tx, name, terms, maker).await
    }

    /// Those that have not expired, the oldest first.
    pub async fn tokens(&self, account: AccountName) -> Result<Vec<TokenRecord>> {
        let held = self.unexpired(&*self.db, account).await?;
        Ok(held.into_iter().map(|token| self.record(token)).collect())
    }

    pub async fn relabel(
        &self,
        account: AccountName,
        id: &str,
        label: Option<String>,
    ) -> Result<TokenRecord> {
        let mut tx = self.begin().await?;
        let token = self.token_with_id(&mut tx, account, id).await?;
        tokens::set_label(&mut tx, token.token_hash, label.clone()).await?;
        tx.commit().await?;
        Ok(self.record(Token { label, ..token }))
    }

    pub async fn revoke(&self, account: AccountName, id: &str) -> Result<()> {
        let mut tx = self.begin().await?;
        self.token_with_id(&mut tx, account, id).await?;
        self.commit_revoking(tx, account, |token| token.id == id)
            .await
    }

    fn record(&self, token: Token) -> TokenRecord {
        let unstored = self.sessions.uses.unstored(token.token_hash);
        TokenRecord {
            last_used_at: token.last_used_at.max(unstored),
            ..token.into()
        }
    }

    async fn unexpired(&self, from: impl Source, account: AccountName) -> Result<Vec<Token>> {
        let mut held = tokens::of(from, account).await?;
        let now = self.games.clock.now();
        held.retain(|token| !has_expired(token.expires_at, now));
        Ok(held)
    }

    async fn token_with_id(
        &self,
        tx: &mut Transaction<'_>,
        account: AccountName,
        id: &str,
    ) -> Result<Token> {
        let held = self.unexpired(tx, account).await?;
        let found = held.into_iter().find(|token| token.id == id);
        found
            .ok_or_else(|| ServiceError::NotFound("This account has no token with this id.".into()))
    }

    /// Fails unless the account can have one more token.
    pub(super) async fn check_room(
        &self,
        tx: &mut Transaction<'_>,
        account: AccountName,
    ) -> Result<()> {
        if self.unexpired(tx, account).await?.len() >= MOST_TOKENS {
            return Err(ServiceError::LimitReached(format!(
                "An account may have {MOST_TOKENS} tokens. Revoke one first."
            )));
        }
        Ok(())
    }

    /// Stores a token, and leaves it to the caller to check that there is room for it.
    pub(super) async fn insert_token(
        &self,
        tx: &mut Transaction<'_>,
        account: AccountName,
        terms: TokenTerms,
        maker: Maker,
    ) -> Result<NewToken> {
        let (secret, now) = (new_account_token(), self.games.clock.now());
        let (most, latest) = match maker {
            Maker::Token(scopes, expires_at) => (scopes, expires_at),
            Maker::Password | Maker::Unlimited => (Scopes::ALL, None),
        };
        let scopes = terms.scopes.unwrap_or(most);
        if let Some(scope) = scopes.first_missing_from(most) {
            return Err(ServiceError::MissingScope(scope));
        }
        let expires_at = terms.expires_in_ms.map(|ms| now.plus_ms(ms)).or(latest);
        if latest.is_some() && expires_at > latest {
            return Err(ServiceError::Forbidden(
                "No token makes one that outlives it. Leave out expires_in_ms, and the two expire together.",
            ));
        }
        let token = Token {
            token_hash: TokenHash::of(&secret),
            id: new_id().to_string(),
            account,
            label: terms.label,
            is_sign_in: matches!(maker, Maker::Password),
            scopes,
            created_at: now,
            expires_at,
            last_used_at: None,
        };
        tokens::add(tx, &token).await?;
        let record = token.into();
        Ok(NewToken { record, secret })
    }

    pub(super) async fn commit_token(
        &self,
        mut tx: Transaction<'_>,
        account: AccountName,
        terms: TokenTerms,
        maker: Maker,
    ) -> Result<NewToken> {
        // Browsers that were never signed out must not keep the owner from signing in.
        let mut replaced = None;
        if let Err(full) = self.check_room(&mut tx, account).await {
            if !matches!(
                (&full, maker),
                (ServiceError::LimitReached(_), Maker::Password)
            ) {
                return Err(full);
            }
            let held = self.unexpired(&mut tx, account).await?;
            replaced = Some(held.into_iter().find(|old| old.is_sign_in).ok_or(full)?);
        }
        let made = self.insert_token(&mut tx, account, terms, maker).await?;
        match replaced {
            Some(oldest) => {
                self.commit_revoking(tx, account, |token| token.id == oldest.id)
                    .await?
            }
            None => tx.commit().await?,
        }
        Ok(made)
    }

    pub(in crate::service) async fn commit_revoking(
        &self,
        mut tx: Transaction<'_>,
        account: AccountName,
        goes: impl Fn(&Token) -> bool,
    ) -> Result<()> {
        let mut revoked = tokens::of(&mut tx, account).await?;
        revoked.retain(goes);
        tokens::remove(&mut tx, &revoked).await?;
        tx.log(self.games.clock.now(), [Entry::TokensRevoked(account)]);
        tx.commit().await?;
        tokio::time::sleep(TRUSTED_FOR).await;
        Ok(())
    }

    /// A token that is being revoked must not get a successor in its last moments.
    pub(super) async fn still_valid(
        &self,
        tx: &mut Transaction<'_>,
        session: Option<&Session>,
    ) -> Result<()> {
        let Some(session) = session else {
            return Ok(());
        };
        let held = self.unexpired(tx, session.account).await?;
        if !held.iter().any(|token| token.id == *session.token_id) {
            return Err(ServiceError::InvalidToken);
        }
        Ok(())
    }
}
