//! Renames and erases accounts. A request stores what is to be done, and waits for the job that does it.
//!
//! An erasure is a renaming to nobody. Either ends when a [`Sweep`] finds the old name nowhere.

mod games;
mod sweep;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::accounts::{Reauthentication, TRUSTED_FOR};
use super::games::create::new_id;
use super::jobs::{self, EraseAccount, Job, RenameAccount};
use super::search::Indexer;
use super::{
    Accounts, ChangeLog, Core, Games, Identity, Result, ServiceError, Tournaments, Transaction,
    Transactions, named,
};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::RenamingId;
use crate::store::renamings::{self, StoredRenaming};
use crate::store::{Db, Lock, Readers, accounts};
use sweep::Sweep;

/// A request is answered after this long, and the job goes on.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(40);
/// Requests that were identified under the old name have this long to store what they do.
const TIME_FOR_STRAGGLERS: Duration = Duration::from_secs(1);

/// How far an erasure has come when its request is answered.
#[derive(Clone, Copy, PartialEq)]
pub enum Erasure {
    Done,
    UnderWay,
}

pub struct Renamer {
    db: Arc<Db>,
    /// For reads over many rows, which must not take the connections that play needs.
    reader: Arc<Db>,
    transactions: Arc<Transactions>,
    games: Arc<Games>,
    log: Arc<ChangeLog>,
    accounts: Arc<Accounts>,
    tournaments: Arc<Tournaments>,
    indexer: Arc<Indexer>,
}

impl Renamer {
    pub(super) fn start(
        core: &Core,
        accounts: Arc<Accounts>,
        tournaments: Arc<Tournaments>,
        indexer: Arc<Indexer>,
    ) -> Arc<Renamer> {
        let renamer = Arc::new(Renamer {
            db: core.runtime.db.clone(),
            reader: core.runtime.db.through(Readers::Searches),
            transactions: core.transactions.clone(),
            games: core.games.clone(),
            log: core.log.clone(),
            accounts,
            tournaments,
            indexer,
        });
        jobs::register(&core.runtime, &renamer, Renamer::run_renaming);
        jobs::register(&core.runtime, &renamer, Renamer::run_erasure);
        renamer
    }

    /// For a request that makes other changes too, and must not make only those.
    pub async fn check(&self, name: &str, new: AccountName) -> Result<()> {
        let mut tx = self.transactions.begin().await?;
        let account = named(&mut tx, name).await?;
        check_free(&mut tx, account.name, new).await
    }

    /// The account has its new name when this returns. The finished games of a large one may still follow.
    pub async fn rename(&self, name: &str, new: AccountName, by: Identity) -> Result<()> {
        self.wait_for_earlier(name).await?;
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        let account = named(&mut tx, name).await?;
        if account.name.as_str() == new.as_str() {
            return Ok(());
        }
        check_free(&mut tx, account.name, new).await?;
        let renaming = StoredRenaming {
            id: RenamingId(new_id()),
            old_name: account.name,
            new_name: Some(new),
            display_name: None,
            opened_at: account.created_at,
            is_switched: false,
        };
        self.store(&mut tx, &renaming).await?;
        let subject = Subject::Account(account.name);
        tx.audit(by, AdminAction::AccountRenamed, subject).await?;
        tx.commit().await?;
        match self.wait(renaming.id).await? {
            Some(left) if !left.is_switched => Err(ServiceError::Unavailable(
                "The new name is stored, and takes effect when other renamings are done.".into(),
            )),
            _ => Ok(()),
        }
    }

    /// The account is gone when this returns. `owner` is none unless the account itself asks.
    pub async fn erase(
        &self,
        name: &str,
        by: Identity,
        owner: Option<Reauthentication>,
    ) -> Result<Erasure> {
        let id = match self.under_way(name).await? {
            Some(earlier) if earlier.new_name.is_none() => earlier.id,
            _ => self.begin_erasure(name, by, owner).await?,
        };
        if self.wait(id).await?.is_some() {
            return Ok(Erasure::UnderWay);
        }
        // The job does this too, but may not have got so far.
        self.db.empty_log().await;
        Ok(Erasure::Done)
    }

    async fn begin_erasure(
        &self,
        name: &str,
        by: Identity,
        owner: Option<Reauthentication>,
    ) -> Result<RenamingId> {
        self.wait_for_earlier(name).await?;
        let (mut tx, account) = self.accounts.begin_closing(name, by, owner).await?;
        let renaming = StoredRenaming {
            id: RenamingId(new_id()),
            old_name: account.name,
            new_name: None,
            display_name: renamings::remove_account(&mut tx, account.name).await?,
            opened_at: account.created_at,
            is_switched: true,
        };
        self.store(&mut tx, &renaming).await?;
        let subject = Subject::Account(account.name);
        tx.audit(by, AdminAction::AccountErased, subject).await?;
        self.accounts
            .commit_revoking(tx, account.name, |_| true)
            .await?;
        Ok(renaming.id)
    }

    /// It needs the lock on the lobby.
    async fn store(&self, tx: &mut Transaction<'_>, renaming: &StoredRenaming) -> Result<()> {
        if renamings::of(&mut *tx, renaming.old_name).await?.is_some() {
            return Err(ServiceError::busy("an earlier renaming of this account"));
        }
        renamings::begin(tx, renaming).await?;
        let now = self.games.clock.now();
        let job = match renaming.new_name {
            Some(_) => RenameAccount(renaming.id).due_at(now),
            None => EraseAccount(renaming.id).due_at(now),
        };
        tx.schedule(job.held_by(&self.db));
        Ok(())
    }

    async fn under_way(&self, name: &str) -> Result<Option<StoredRenaming>> {
        match AccountName::parse(name) {
            Some(name) => Ok(renamings::of(&*self.db, name).await?),
            None => Ok(None),
        }
    }

    async fn wait_for_earlier(&self, name: &str) -> Result<()> {
        if let Some(earlier) = self.under_way(name).await? {
            self.wait(earlier.id).await?;
        }
        Ok(())
    }

    /// Gives the renaming if it is not done in time. Its job may be on any server.
    async fn wait(&self, id: RenamingId) -> Result<Option<StoredRenaming>> {
        let deadline = Instant::now() + LONGEST_WAIT;
        loop {
            let left = renamings::get(&self.db, id).await?;
            if left.is_none() || Instant::now() >= deadline || self.games.hub().is_closed() {
                return Ok(left);
            }
            sleep(LOOK_EVERY).await;
        }
    }

    async fn run_renaming(self: Arc<Self>, RenameAccount(id): RenameAccount) -> Result<()> {
        self.carry_out(id).await
    }

    async fn run_erasure(self: Arc<Self>, EraseAccount(id): EraseAccount) -> Result<()> {
        self.carry_out(id).await?;
        self.db.empty_log().await;
        Ok(())
    }

    async fn carry_out(&self, id: RenamingId) -> Result<()> {
        let Some(stored) = renamings::get(&self.db, id).await? else {
            return Ok(());
        };
        let is_switched = stored.is_switched;
        let mut sweep = Sweep::new(self, id, stored.with_earlier_names(&self.db).await?);
        // After this, every server takes the account's tokens for both of its names, or for none.
        sleep(TRUSTED_FOR).await;
        if !is_switched {
            sweep.switch().await?;
        }
        let all_stored_at = Instant::now() + TIME_FOR_STRAGGLERS;
        sweep.what_is_live().await?;
        sweep.everything().await?;
        sleep_until(all_stored_at).await;
        while sweep.everything().await? {}
        sweep.finish().await
    }
}

async fn check_free(
    tx: &mut Transaction<'_>,
    account: AccountName,
    new: AccountName,
) -> Result<()> {
    let holder = match accounts::named(&mut *tx, &[new]).await?.pop() {
        Some(holder) => Some(holder.name),
        None => renamings::reserved_for(tx, new).await?,
    };
    if holder.is_some_and(|holder| holder != account) {
        return Err(ServiceError::NameTaken(new));
    }
    Ok(())
}
