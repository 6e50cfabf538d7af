//! What a caller's token is, and which games it keeps.

use super::ServiceError;
use crate::domain::account::AccountName;
use crate::domain::game::{Credentials, Header, ImportId, TokenHash};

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

    pub(super) fn keeps_import(self, id: Option<ImportId>, owner: Option<AccountName>) -> bool {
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

    /// Whose idempotency keys the caller's are. None for a guest.
    pub fn owner_name(self) -> Option<String> {
        match self {
            Bearer::Account(account) => Some(account.to_string()),
            // No account's name is empty, or has a space.
            Bearer::AdminKey => Some(String::new()),
            Bearer::Import(id) => Some(format!("import {}", id.as_str())),
            Bearer::Nothing | Bearer::ApiKey | Bearer::Other(_) => None,
        }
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
