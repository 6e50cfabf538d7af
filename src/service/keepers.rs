//! Who may change or remove imported games.

use std::sync::Arc;

use super::games::create::{new_id, new_token};
use super::{Games, Result, ServiceError};
use crate::domain::account::AccountName;
use crate::domain::game::{Credentials, Header, ImportId, TokenHash};
use crate::store::games::{self, Filter, Order, Page};
use crate::store::{Db, Lane, imports};

/// Live games wait for one such transaction at most.
const DELETED_AT_ONCE: u32 = 256;

/// What a caller has shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bearer {
    Nothing,
    AdminKey,
    ApiKey,
    Import(ImportId),
    Account(AccountName),
    /// A seat's, or no token at all.
    Other(TokenHash),
}

impl Bearer {
    pub fn keeps(self, game: &Header) -> bool {
        self.keeps_import(game.import, game.importer)
    }

    fn keeps_import(self, id: Option<ImportId>, owner: Option<AccountName>) -> bool {
        [
            Some(Bearer::AdminKey),
            id.map(Bearer::Import),
            owner.map(Bearer::Account),
        ]
        .contains(&Some(self))
    }

    pub fn account(self) -> Option<AccountName> {
        self.credentials().account
    }

    pub fn credentials(self) -> Credentials {
        match self {
            Bearer::Account(account) => account.into(),
            Bearer::Other(token) => Credentials {
                token: Some(token),
                account: None,
            },
            _ => Credentials::default(),
        }
    }

    /// `need` is a sentence on what the call takes.
    pub fn refusal(self, need: &'static str) -> ServiceError {
        match self {
            Bearer::Nothing | Bearer::Other(_) => ServiceError::Unauthorized(need),
            Bearer::AdminKey | Bearer::ApiKey | Bearer::Import(_) | Bearer::Account(_) => {
                ServiceError::Forbidden(need)
            }
        }
    }
}

/// An import that is not yet stored.
pub struct NewImport {
    pub id: ImportId,
    /// Nothing else ever holds it: only its hash is stored.
    pub token: String,
}

impl NewImport {
    pub fn random() -> NewImport {
        NewImport {
            id: ImportId(new_id()),
            token: new_token(),
        }
    }
}

pub struct Keepers {
    db: Arc<Db>,
    games: Arc<Games>,
}

impl Keepers {
    pub(super) fn new(db: Arc<Db>, games: Arc<Games>) -> Keepers {
        Keepers { db, games }
    }

    /// Finds out whether an unknown token is an import's.
    pub async fn identify(&self, bearer: Bearer) -> Result<Bearer> {
        let Bearer::Other(token) = bearer else {
            return Ok(bearer);
        };
        Ok(imports::with_token(&self.db, token)
            .await?
            .map_or(bearer, Bearer::Import))
    }

    /// Fails unless `bearer` keeps the import. Gives the account that made it, if one did.
    pub async fn check(&self, id: ImportId, bearer: Bearer) -> Result<Option<AccountName>> {
        let owner = imports::owner(&self.db, id)
            .await?
            .ok_or(ServiceError::NoSuchImport)?;
        match bearer.keeps_import(Some(id), owner) {
            true => Ok(owner),
            false => Err(bearer.refusal(
                "This takes the import's own token, the account that made it, or the admin key.",
            )),
        }
    }

    /// Deletes the games that the import stored. If it is cut short, it can be asked for again.
    pub async fn undo(self: Arc<Self>, id: ImportId) -> Result<()> {
        // A task of its own goes on even if the request is dropped.
        tokio::spawn(async move {
            let filter = Filter {
                import: Some(id),
                with_unlisted: true,
                ..Filter::default()
            };
            let mut page = Page {
                order: Order::NewestFirst,
                after: None,
                size: DELETED_AT_ONCE,
            };
            while let keys @ [.., last] = &games::search(&self.db, &filter, page).await?[..] {
                self.games.delete_all(keys).await?;
                page.after = Some(*last);
            }
            let mut tx = self.db.begin(Lane::General).await?;
            imports::delete(&mut tx, id).await?;
            Ok(tx.commit().await?)
        })
        .await?
    }
}
