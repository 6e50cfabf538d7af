//! Joining and leaving, and who may do that for whom.

use std::sync::Arc;

use super::{Report, Request, Step, Tournaments};
use crate::domain::account::AccountName;
use crate::domain::game::{Level, TournamentId};
use crate::domain::tournament::{Player, Who, Withdrawal};
use crate::service::{Identity, Result, Right, ServiceError, named, open_account};
use crate::store::receipts::RequestKey;

/// Whom a request to join or withdraw is about.
pub enum EntrantRef {
    Caller,
    /// As it was typed.
    Account(String),
    Bot(Level),
    Number(u32),
    /// With a guest's rating, for an entry.
    Name(String, Option<f64>),
}

impl Tournaments {
    pub async fn join(
        &self,
        id: TournamentId,
        by: Identity,
        entrant: EntrantRef,
        key: Option<RequestKey>,
    ) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        let rating = match entrant {
            EntrantRef::Name(_, rating) => rating,
            _ => None,
        };
        let who = self.who(by, entrant).await?;
        let (step, account) = match who {
            Who::Player(player) => {
                by.check(Right::Enter(tournament, player))?;
                let is_own = by.account().is_some() && player.account() == by.account();
                let step = if is_own && !by.has(Right::Direct(tournament)) {
                    Step::Join(player)
                } else {
                    Step::Admit(player, by)
                };
                (step, player.account())
            }
            Who::Name(name) => {
                by.check(Right::Direct(tournament))?;
                (Step::AdmitGuest(name, rating), None)
            }
            Who::Number(_) => {
                by.check(Right::Direct(tournament))?;
                let entrant = &tournament.entrants[tournament.find(&who)?];
                (Step::Readmit(who, by), entrant.player.account())
            }
        };
        if let Some(account) = account.filter(|&account| by.account() != Some(account)) {
            open_account(&*self.db, account.as_str()).await?;
        }
        self.change(id, Request { key, ..step.into() }).await
    }

    /// Anyone but the entrant themselves removes them.
    pub async fn withdraw(
        &self,
        id: TournamentId,
        by: Identity,
        entrant: EntrantRef,
    ) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        let who = self.who(by, entrant).await?;
        let player = if let Who::Player(player) = who {
            by.check(Right::Withdraw(tournament, player))?;
            player
        } else {
            by.check(Right::Direct(tournament))?;
            tournament.entrants[tournament.find(&who)?].player
        };
        let why = if by.account().map(Player::Account) == Some(player) {
            Withdrawal::Own
        } else {
            Withdrawal::Removed
        };
        self.change(id, Step::Leave(who, why)).await
    }

    /// Nothing is done unless the account is an entrant, and the tournament can be read and is not over.
    pub(in crate::service) async fn withdraw_erased(
        &self,
        id: TournamentId,
        account: AccountName,
    ) -> Result<()> {
        let who = Who::Player(Player::Account(account));
        match self.change(id, Step::Leave(who, Withdrawal::Own)).await {
            Err(error @ ServiceError::Unavailable(_)) => Err(error),
            _ => Ok(()),
        }
    }

    async fn who(&self, by: Identity, entrant: EntrantRef) -> Result<Who> {
        Ok(match entrant {
            EntrantRef::Caller => {
                by.check(Right::BeEntrant)?;
                Who::Player(Player::Account(by.own_account()?))
            }
            EntrantRef::Account(name) => {
                by.check(Right::NameEntrant)?;
                Who::Player(Player::Account(named(&*self.db, &name).await?.name))
            }
            EntrantRef::Bot(level) => Who::Player(Player::Bot(level)),
            EntrantRef::Number(number) => Who::Number(number),
            EntrantRef::Name(name, _) => Who::Name(name),
        })
    }
}
