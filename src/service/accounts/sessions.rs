//! Finds the account that a token belongs to.
//!
//! A server caches what it has read of a token for [`TRUSTED_FOR`], so that a stream of moves does not ask the
//! database each time. A revocation, a suspension or a change of role waits that long before it is answered, so by
//! then every server has seen it. Expiry is checked at each use.

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quick_cache::sync::Cache;

use super::uses::Uses;
use crate::domain::account::{AccountName, has_expired};
use crate::domain::game::{Moment, TokenHash};
use crate::domain::scope::Scopes;
use crate::runtime::Clock;
use crate::service::games::create::new_token;
use crate::service::{Core, Result};
use crate::store::accounts::OwnerName;
use crate::store::{Db, tokens};

pub(in crate::service) const TRUSTED_FOR: Duration = Duration::from_millis(250);
const PREFIX: &str = "plyboard_";
const REMEMBERED: usize = 4096;

pub(super) fn new_account_token() -> String {
    format!("{PREFIX}{}", new_token())
}

/// Seats' tokens are far more common, and this spares them a look in the database.
pub fn looks_like_account_token(secret: &str) -> bool {
    secret
        .strip_prefix(PREFIX)
        .is_some_and(|rest| rest.len() == 32)
}

/// An account, by one of its tokens.
#[derive(Clone, Debug)]
pub struct Session {
    pub account: AccountName,
    /// Its other name, while it is being renamed.
    pub alias: Option<AccountName>,
    pub owner_name: OwnerName,
    pub token_id: Arc<str>,
    pub token: TokenHash,
    pub is_admin: bool,
    pub is_suspended: bool,
    pub scopes: Scopes,
    pub expires_at: Option<Moment>,
}

pub struct Sessions {
    db: Arc<Db>,
    clock: Arc<Clock>,
    pub(super) uses: Arc<Uses>,
    /// Each with when its read began.
    known: Cache<[u8; 32], (Session, Instant)>,
}

impl Sessions {
    pub(in crate::service) fn start(core: &Core) -> Sessions {
        Sessions {
            db: core.runtime.db.clone(),
            clock: core.runtime.clock.clone(),
            uses: Uses::start(core),
            known: Cache::new(REMEMBERED),
        }
    }

    /// None if the token does not work, because it is no account's, it has expired or its account is suspended.
    pub async fn of(&self, token: TokenHash) -> Result<Option<Session>> {
        Ok(self.holder(token).await?.filter(|held| !held.is_suspended))
    }

    /// The same by the database alone.
    pub async fn read(&self, token: TokenHash) -> Result<Option<Session>> {
        Ok(self
            .read_holder(token)
            .await?
            .filter(|held| !held.is_suspended))
    }

    pub fn has_expired(&self, session: &Session) -> bool {
        session.expires_at.is_some() && has_expired(session.expires_at, self.clock.now())
    }

    /// Returns once the session's token has expired, which may be never.
    pub async fn expiry(&self, session: &Session) {
        let Some(end) = session.expires_at else {
            return pending().await;
        };
        // The database's time can drift from a timer's.
        while let Ok(ms @ 1..) = u64::try_from(end.ms_since(self.clock.now())) {
            tokio::time::sleep(Duration::from_millis(ms.min(60_000))).await;
        }
    }

    /// A suspended account too.
    pub(in crate::service) async fn holder(&self, token: TokenHash) -> Result<Option<Session>> {
        match self.known.get(&token.0) {
            Some((session, read_at)) if read_at.elapsed() < TRUSTED_FOR => {
                Ok((!self.has_expired(&session)).then_some(session))
            }
            // Boxed, or every move would carry it.
            _ => Box::pin(self.read_holder(token)).await,
        }
    }

    async fn read_holder(&self, token: TokenHash) -> Result<Option<Session>> {
        let read_at = Instant::now();
        let Some(stored) = tokens::with_hash(&*self.db, token).await? else {
            return Ok(None);
        };
        let session = Session {
            account: stored.account,
            alias: stored.alias,
            owner_name: stored.owner_name,
            token_id: stored.id.into(),
            token,
            is_admin: stored.is_admin,
            is_suspended: stored.is_suspended,
            scopes: stored.scopes,
            expires_at: stored.expires_at,
        };
        if self.has_expired(&session) {
            return Ok(None);
        }
        self.uses.note(token, stored.last_used_at, self.clock.now());
        self.known.insert(token.0, (session.clone(), read_at));
        Ok(Some(session))
    }
}
