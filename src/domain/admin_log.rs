//! The record of who changed which account, result or game.
//!
//! The only typed text in it is accounts' names, so erasing a person only has to replace those.

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::account::AccountName;
use super::game::{GameId, ImportId, Moment, TournamentId};

/// The names are stored, so they never change. One that is about a game, a tournament or an import begins with that word.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum AdminAction {
    AccountOpened,
    AccountClosed,
    AccountReopened,
    AccountRenamed,
    AccountErased,
    AccountSuspended,
    AccountReinstated,
    AdminGranted,
    AdminRevoked,
    DisplayNameSet,
    PasswordReset,
    TokenCreated,
    WebhookRemoved,
    GameAdjudicated,
    GameTimeAdded,
    GameEdited,
    GameDeleted,
    GameMessageRemoved,
    ImportUndone,
    TournamentCancelled,
    TournamentDeleted,
    TournamentFinished,
    TournamentResultEntered,
}

impl AdminAction {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What was changed.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Account(AccountName),
    Game(GameId),
    Tournament(TournamentId),
    Import(ImportId),
}

#[derive(Clone, Copy, Debug)]
pub struct AdminEntry {
    pub number: i64,
    pub at: Moment,
    /// None for the admin key.
    pub by: Option<AccountName>,
    pub action: AdminAction,
    pub subject: Subject,
}
