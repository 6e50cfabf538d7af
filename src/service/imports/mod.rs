//! Opens, lists, renames and undoes imports.

mod candidate;
mod chunks;
mod copies;
mod importer;
mod options;
mod undo;

use std::sync::Arc;

pub use candidate::Accepted;
pub use importer::Importer;
pub use options::ImportOptions;
pub use undo::Undone;

use super::games::create::{new_id, new_token};
use super::identity::token_holder;
use super::{Core, Games, Identity, Result, ServiceError, Session, Transactions, idempotency};
use crate::domain::account::AccountName;
use crate::domain::game::{ImportId, TokenHash};
use crate::store::games::{self, GameKey};
use crate::store::imports::{self, FirstAttempt, Import};
use crate::store::receipts::RequestKey;
use crate::store::{Db, Source, accounts};

/// The import that a request sends its games to.
pub struct Target {
    pub import: Import,
    is_new: bool,
    /// Of the account that makes a new one.
    session: Option<Session>,
    key: Option<RequestKey>,
}

impl Target {
    pub fn existing(import: Import, key: Option<RequestKey>) -> Target {
        Target {
            import,
            is_new: false,
            session: None,
            key,
        }
    }
}

pub struct Opened {
    /// Of a new import. Only its hash is stored.
    pub token: Option<String>,
    /// Set if the request is a repeat: the games that it stored before come after this one.
    stored_after: Option<GameKey>,
}

/// An import, with the number of games that it has.
pub struct Summary {
    pub import: Import,
    pub games: u32,
}

pub struct Imports {
    db: Arc<Db>,
    games: Arc<Games>,
    transactions: Arc<Transactions>,
}

impl Imports {
    pub(super) fn new(core: &Core) -> Imports {
        Imports {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
        }
    }

    pub async fn find(&self, id: ImportId) -> Result<Option<Import>> {
        Ok(imports::get(&*self.db, id).await?)
    }

    pub async fn get(&self, id: ImportId) -> Result<Import> {
        self.find(id).await?.ok_or(ServiceError::NoSuchImport)
    }

    /// Those of `owner`, or with none, everyone's.
    pub async fn list(
        &self,
        owner: Option<AccountName>,
        skipped: u32,
        most: u32,
    ) -> Result<Vec<Summary>> {
        let mut summaries = Vec::new();
        for import in imports::list(&self.db, owner, skipped, most).await? {
            summaries.push(self.summary(import).await?);
        }
        Ok(summaries)
    }

    pub async fn summary(&self, import: Import) -> Result<Summary> {
        let games = imports::count_games(&self.db, import.id).await?;
        Ok(Summary { import, games })
    }

    pub async fn rename(&self, import: Import, name: Option<String>) -> Result<Summary> {
        let mut tx = self.transactions.begin().await?;
        imports::rename(&mut tx, import.id, name.clone()).await?;
        tx.commit().await?;
        self.summary(Import { name, ..import }).await
    }

    /// An import that is not yet stored. A request's repeat gets the same id.
    pub fn draft(
        &self,
        name: Option<String>,
        by: Identity,
        session: Option<Session>,
        key: Option<RequestKey>,
    ) -> Target {
        let id = ImportId(key.as_ref().map_or_else(new_id, RequestKey::id));
        let import = Import {
            id,
            owner: by.owner_name().unwrap_or_else(|| token_holder(id)),
            name,
            account: session.as_ref().map(|session| session.account),
            created_at: self.games.clock.now(),
        };
        Target {
            import,
            is_new: true,
            session,
            key,
        }
    }

    /// Stores a new import, and the request's key if it has one.
    pub async fn open(&self, target: &Target) -> Result<Opened> {
        let (import, key) = (&target.import, target.key.as_ref());
        let attempt = FirstAttempt {
            after: games::last_key(&self.db).await?,
            salt: new_token(),
        };
        let mut tx = self.transactions.begin().await?;
        check_owner(&mut tx, import.account).await?;
        let earlier = idempotency::claim(&mut tx, key, attempt.clone()).await?;
        let salt = &earlier.as_ref().unwrap_or(&attempt).salt;
        let mut token = target
            .is_new
            .then(|| key.map_or_else(new_token, |key| key.token(salt)));
        let account_token = target.session.as_ref().map(|session| &*session.token_id);
        if let (Some(token), None) = (&token, &earlier) {
            imports::create(&mut tx, import, TokenHash::of(token), account_token).await?;
        } else if !imports::is_open(&mut tx, import.id).await? {
            return Err(ServiceError::NoSuchImport);
        } else if account_token.is_some()
            && imports::opened_with(&mut tx, import.id).await?.as_deref() != account_token
        {
            // An import's token lasts as long as the token that opened it, which may outlive this one.
            token = None;
        }
        tx.commit().await?;
        let stored_after = earlier.map(|first| first.after);
        Ok(Opened {
            token,
            stored_after,
        })
    }
}

/// An import can outlast its account's name, and must not go on storing that.
async fn check_owner(from: impl Source, owner: Option<AccountName>) -> Result<()> {
    let found = accounts::named(from, owner.as_slice()).await?.pop();
    if found.map(|account| account.name.to_string()) != owner.map(|name| name.to_string()) {
        return Err(ServiceError::Unavailable(
            "The account was renamed or erased during the import. Send the file again for the games that are missing.".into(),
        ));
    }
    Ok(())
}
