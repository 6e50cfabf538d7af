//! Tells who a caller is. What that allows is in `rights/mod.rs`.

use std::sync::Arc;

use super::accounts::looks_like_account_token;
use super::{Result, Right, ServiceError, Services, Session, Sessions, Sightings};
use crate::domain::account::AccountName;
use crate::domain::game::{Credentials, ImportId, TokenHash};
use crate::domain::scope::{Scope, Scopes};
use crate::runtime::Clock;
use crate::store::accounts::OwnerName;
use crate::store::{Db, imports};

/// What a caller's token has turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bearer {
    Nobody,
    /// Perhaps a seat's token, which only its game can tell.
    Unknown,
    /// It has the form of an account's token, and is none.
    Revoked,
    ApiKey,
    AdminKey,
    Import(ImportId),
    Account(AccountName),
}

#[derive(Clone, Copy, Debug)]
pub struct Identity {
    pub(super) bearer: Bearer,
    token: Option<TokenHash>,
    has_admin_role: bool,
    /// Only an account's token can lack any.
    pub(super) scopes: Scopes,
    /// These two are an account's, as its session has them.
    alias: Option<AccountName>,
    owner_name: OwnerName,
    /// Which keys the operator has set decides what a guest may do.
    pub(super) server_has_api_key: bool,
    pub(super) server_has_admin_key: bool,
    pub(super) server_is_members_only: bool,
}

impl Identity {
    pub fn account(self) -> Option<AccountName> {
        match self.bearer {
            Bearer::Account(account) => Some(account),
            _ => None,
        }
    }

    pub fn import(self) -> Option<ImportId> {
        match self.bearer {
            Bearer::Import(import) => Some(import),
            _ => None,
        }
    }

    /// The admin key, or an admin's token that has the scope `admin`.
    pub fn is_admin(self) -> bool {
        self.bearer == Bearer::AdminKey || (self.has_admin_role && self.scopes.has(Scope::Admin))
    }

    /// An account or a key.
    pub fn is_member(self) -> bool {
        matches!(
            self.bearer,
            Bearer::Account(_) | Bearer::ApiKey | Bearer::AdminKey
        )
    }

    /// Whether the caller has `right` only by being an admin. Such a use goes in the admin log.
    pub(super) fn acts_as_admin(self, right: Right) -> bool {
        self.bearer == Bearer::AdminKey || (self.is_admin() && !self.without_role().has(right))
    }

    pub(super) fn with_all_scopes(self) -> Identity {
        Identity {
            scopes: Scopes::ALL,
            ..self
        }
    }

    fn without_role(self) -> Identity {
        Identity {
            has_admin_role: false,
            ..self
        }
    }

    /// The caller, whom `member` has let through the gate of a members-only server, and who can do no more than that token could.
    pub fn let_in_by(self, member: Identity) -> Identity {
        Identity {
            scopes: member.scopes,
            ..self
        }
    }

    /// Fails for a token that has expired or been revoked.
    pub fn check_token(self) -> Result<()> {
        match self.bearer {
            Bearer::Revoked => Err(ServiceError::InvalidToken),
            _ => Ok(()),
        }
    }

    /// The caller, as the account that it has just opened.
    pub(super) fn as_new(self, account: AccountName) -> Identity {
        Identity {
            bearer: Bearer::Account(account),
            token: None,
            has_admin_role: false,
            ..self
        }
    }

    /// What the caller can show for a seat.
    pub fn credentials(self) -> Credentials {
        Credentials {
            token: self.token,
            account: self.account(),
            alias: self.alias,
            is_revoked: self.bearer == Bearer::Revoked,
            is_key: matches!(self.bearer, Bearer::ApiKey | Bearer::AdminKey),
        }
    }

    /// Whose idempotency keys and imports the caller's are. It is stored, so it never changes. None for a guest.
    pub fn owner_name(self) -> Option<String> {
        match self.bearer {
            Bearer::Account(_) => Some(self.owner_name.to_string()),
            // No account's is empty, or begins as an import's does.
            Bearer::AdminKey => Some(String::new()),
            Bearer::Import(id) => Some(token_holder(id)),
            Bearer::Nobody | Bearer::Unknown | Bearer::Revoked | Bearer::ApiKey => None,
        }
    }
}

/// The owner's name of whoever has this import's token.
pub(super) fn token_holder(import: ImportId) -> String {
    format!("import {import}")
}

pub struct Identities {
    db: Arc<Db>,
    clock: Arc<Clock>,
    sessions: Arc<Sessions>,
    sightings: Arc<Sightings>,
    admin_key: Option<TokenHash>,
    api_key: Option<TokenHash>,
    is_members_only: bool,
}

impl Identities {
    pub fn new(
        services: &Services,
        admin_key: Option<TokenHash>,
        api_key: Option<TokenHash>,
        is_members_only: bool,
    ) -> Identities {
        Identities {
            db: services.runtime.db.clone(),
            clock: services.runtime.clock.clone(),
            sessions: services.sessions.clone(),
            sightings: services.games.presence.sightings.clone(),
            admin_key,
            api_key,
            is_members_only,
        }
    }

    /// Only a token that has the form of an account's is looked up, so a guest's move costs no read.
    /// Fails for a suspended account, which thus has no right at all.
    pub async fn of(&self, secret: Option<&str>) -> Result<Identity> {
        let token = secret.map(TokenHash::of);
        let (mut has_admin_role, mut alias, mut owner_name) = (false, None, OwnerName::new());
        let mut scopes = Scopes::ALL;
        let bearer = match token {
            None => Bearer::Nobody,
            key if key == self.admin_key => Bearer::AdminKey,
            key if key == self.api_key => Bearer::ApiKey,
            Some(token) if secret.is_some_and(looks_like_account_token) => {
                match self.sessions.holder(token).await? {
                    Some(session) if session.is_suspended => return Err(ServiceError::Suspended),
                    Some(session) => {
                        (has_admin_role, scopes) = (session.is_admin, session.scopes);
                        (alias, owner_name) = (session.alias, session.owner_name);
                        self.sightings.note(session.account);
                        Bearer::Account(session.account)
                    }
                    None => Bearer::Revoked,
                }
            }
            Some(_) => Bearer::Unknown,
        };
        Ok(Identity {
            bearer,
            token,
            has_admin_role,
            scopes,
            alias,
            owner_name,
            server_is_members_only: self.is_members_only,
            server_has_api_key: self.api_key.is_some(),
            server_has_admin_key: self.admin_key.is_some(),
        })
    }

    /// An import's token looks like a seat's, so it is looked up only for the rights that it can have.
    pub async fn with_import(&self, mut by: Identity) -> Result<Identity> {
        if let (Bearer::Unknown, Some(token)) = (by.bearer, by.token)
            && let Some(import) = imports::with_token(&self.db, token, self.clock.now()).await?
        {
            by.bearer = Bearer::Import(import);
        }
        Ok(by)
    }

    /// None unless the caller is an account. Fails if its token has ended since it was identified.
    pub async fn session(&self, by: Identity) -> Result<Option<Session>> {
        match by.account().and(by.token) {
            Some(token) => self
                .sessions
                .of(token)
                .await?
                .ok_or(ServiceError::InvalidToken)
                .map(Some),
            None => Ok(None),
        }
    }
}
