//! Who imports, into what, and with which options.

use crate::domain::account::AccountName;
use crate::domain::game::{Header, ImportId};
use crate::service::{Identity, Right};

/// How a request's records are to be taken.
#[derive(Clone, Copy)]
pub struct ImportOptions {
    pub by: Identity,
    /// Counts a record as a stored game that it is like.
    pub merge: bool,
    /// Replaces a stored game with its changed copy, if the caller owns it or is an admin.
    pub replace: bool,
}

/// Who imports, and into what.
#[derive(Clone, Copy)]
pub(super) struct ImportContext {
    pub import: ImportId,
    pub owner: Option<AccountName>,
    pub terms: ImportOptions,
}

impl ImportContext {
    /// Whether the caller could list the game. A report names no other.
    pub fn may_see(self, game: &Header) -> bool {
        !game.unlisted
            || game.import == Some(self.import)
            || self.terms.by.has(Right::ManageGame(game))
    }
}
