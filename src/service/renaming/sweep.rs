//! Rewrites an account's name wherever it is stored, in transactions that are too small to delay a move.
//!
//! Each step searches for the old name, so it can be interrupted and run again.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Renamer;
use crate::domain::game::{Renaming, RenamingId};
use crate::service::jobs::{Job, LeaveGames, ReviewBatch, ReviewSingles, owner_key};
use crate::service::{Result, ServiceError, Transaction};
use crate::store::games::GameKey;
use crate::store::log::Entry;
use crate::store::renamings::places::{self, NameColumn};
use crate::store::requester::Requester;
use crate::store::reviews::queue;
use crate::store::{Lock, imports, renamings};

const REQUESTS_AT_ONCE: usize = 256;
const FINGERPRINTS_AT_ONCE: usize = 32;
const DUPLICATES_AT_ONCE: u32 = 1024;
/// Beside live games, it rests this many times as long as it held the database.
const REST_FACTOR: u32 = 2;
const LONGEST_REST: Duration = Duration::from_millis(500);

pub struct Sweep<'a> {
    pub renamer: &'a Renamer,
    id: RenamingId,
    pub renaming: Arc<Renaming>,
    /// The games that need not be read again.
    pub seen: HashSet<GameKey>,
    /// Whether the present pass has found the old name.
    pub has_found: bool,
    /// When the latest transaction began, and the count of live games' batches at the end of the one before.
    began_at: Instant,
    live_batches: u64,
}

impl<'a> Sweep<'a> {
    pub fn new(renamer: &'a Renamer, id: RenamingId, renaming: Renaming) -> Sweep<'a> {
        Sweep {
            renamer,
            id,
            renaming: Arc::new(renaming),
            seen: HashSet::new(),
            has_found: false,
            began_at: Instant::now(),
            live_batches: renamer.games.batches(),
        }
    }

    /// From this commit on, the account goes by its new name.
    pub async fn switch(&mut self) -> Result<()> {
        let (old, Some(new)) = (self.renaming.old, self.renaming.new) else {
            return Ok(());
        };
        let unfinished = places::tournaments(&self.renamer.reader, old, true).await?;
        let mut tx = self.begin().await?;
        tx.lock(Lock::Lobby).await?;
        tx.lock(Lock::Log).await?;
        renamings::switch(&mut tx, old, new).await?;
        for id in unfinished {
            places::rewrite_tournament(&mut tx, id, &self.renaming).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Does first what a player would notice. The account's streams then end, and resume under the new name.
    pub async fn what_is_live(&mut self) -> Result<()> {
        if !self.renaming.is_erasure() {
            self.games_in_play().await?;
            self.renamer.log.applied().await?;
        }
        let mut tx = self.begin().await?;
        if !self.renaming.is_erasure() {
            for place in places::IN_CHANGE_LOG {
                place.rewrite_some(&mut tx, &self.renaming).await?;
            }
        }
        tx.log(self.renamer.games.clock.now(), [Entry::NamesChanged]);
        Ok(tx.commit().await?)
    }

    /// One pass. Tells whether it found the old name anywhere.
    pub async fn everything(&mut self) -> Result<bool> {
        self.has_found = false;
        if self.renaming.is_erasure() {
            self.leave().await?;
        }
        self.tournaments().await?;
        self.games_in_play().await?;
        self.reviews_and_jobs().await?;
        self.other_games().await?;
        self.fingerprints().await?;
        // A result that waits in the log needs the account's rating, and its name.
        self.renamer.log.applied().await?;
        for place in places::IN_CHANGE_LOG.into_iter().chain(places::ELSEWHERE) {
            self.place(place).await?;
        }
        Ok(self.has_found)
    }

    pub async fn finish(mut self) -> Result<()> {
        if self.renaming.is_erasure() {
            self.remove_empty_imports().await?;
            self.renamer.indexer.take_in_changes().await?;
        }
        let mut tx = self.begin().await?;
        renamings::finish(&mut tx, self.id, &self.renaming).await?;
        tx.log(self.renamer.games.clock.now(), [Entry::NamesChanged]);
        Ok(tx.commit().await?)
    }

    /// Fails if another server has finished the work, since the name may then be someone else's.
    pub async fn begin(&mut self) -> Result<Transaction<'a>> {
        let mut tx = self.renamer.transactions.begin().await?;
        self.began_at = Instant::now();
        if !renamings::hold(&mut tx, self.id).await? {
            return Err(ServiceError::busy("the same renaming"));
        }
        Ok(tx)
    }

    pub async fn commit_and_rest(&mut self, tx: Transaction<'_>) -> Result<()> {
        tx.commit().await?;
        let live_batches = self.renamer.games.batches();
        if std::mem::replace(&mut self.live_batches, live_batches) != live_batches {
            sleep(LONGEST_REST.min(self.began_at.elapsed() * REST_FACTOR)).await;
        }
        Ok(())
    }

    /// Tournaments come first, so that they start no new game.
    async fn leave(&mut self) -> Result<()> {
        let (renamer, account) = (self.renamer, self.renaming.old);
        drop(self.begin().await?);
        for id in places::tournaments(&renamer.reader, account, true).await? {
            renamer.tournaments.withdraw_erased(id, account).await?;
        }
        let accounts = renamer.accounts.clone();
        accounts.leave_games(LeaveGames(account)).await?;
        // The games' ratings are then stored, and do not race their renaming.
        renamer.log.applied().await
    }

    async fn tournaments(&mut self) -> Result<()> {
        for id in places::tournaments(&self.renamer.reader, self.renaming.old, false).await? {
            self.has_found = true;
            let mut tx = self.begin().await?;
            places::rewrite_tournament(&mut tx, id, &self.renaming).await?;
            self.commit_and_rest(tx).await?;
        }
        Ok(())
    }

    /// An erased account's reviews are cancelled, unless someone else wants them too.
    async fn reviews_and_jobs(&mut self) -> Result<()> {
        let Renaming { old, new, .. } = *self.renaming;
        let (from, to) = (Requester::Account(old), new.map(Requester::Account));
        let keys = Vec::from_iter(queue::requested(&*self.renamer.reader, Some(&from)).await?);
        let now = self.renamer.games.clock.now();
        let jobs_of = |requester: &Requester| {
            [
                ReviewSingles(*requester).due_at(now),
                ReviewBatch(*requester).due_at(now),
            ]
        };
        for keys in keys.chunks(REQUESTS_AT_ONCE) {
            self.has_found = true;
            let mut tx = self.begin().await?;
            tx.lock(Lock::Queues).await?;
            if let Some(to) = &to {
                places::hand_over_requests(&mut tx, [&from, to], keys).await?;
                places::rewrite_runs(&mut tx, &from, Some(to)).await?;
                for job in jobs_of(to) {
                    tx.schedule(job);
                }
            } else {
                let ended = queue::cancel(&mut tx, Some(&from), keys).await?;
                tx.log(now, [Entry::ReviewsEnded(ended)]);
            }
            self.commit_and_rest(tx).await?;
        }
        let is_closed = match new {
            Some(new) => self.renamer.accounts.find(new.as_str()).await?.is_closed,
            None => false,
        };
        let mut tx = self.begin().await?;
        tx.lock(Lock::Queues).await?;
        places::rewrite_runs(&mut tx, &from, to.as_ref()).await?;
        places::rewrite_job_owner(&mut tx, owner_key(from), to.and_then(owner_key)).await?;
        for job in jobs_of(&from)
            .into_iter()
            .chain([LeaveGames(old).due_at(now)])
        {
            tx.cancel(job);
        }
        if let Some(new) = new.filter(|_| is_closed) {
            tx.schedule(LeaveGames(new).due_at(now));
        }
        self.commit_and_rest(tx).await
    }

    async fn fingerprints(&mut self) -> Result<()> {
        let found = places::fingerprints(&self.renamer.reader, &self.renaming).await?;
        for some in found.chunks(FINGERPRINTS_AT_ONCE) {
            self.has_found = true;
            let mut tx = self.begin().await?;
            places::rewrite_fingerprints(&mut tx, some, &self.renaming).await?;
            self.commit_and_rest(tx).await?;
        }
        Ok(())
    }

    async fn place(&mut self, place: NameColumn) -> Result<()> {
        while place
            .has_old_name(&self.renamer.reader, &self.renaming)
            .await?
        {
            self.has_found = true;
            let mut tx = self.begin().await?;
            place.rewrite_some(&mut tx, &self.renaming).await?;
            self.commit_and_rest(tx).await?;
        }
        Ok(())
    }

    /// Such as those that had only unlisted games.
    async fn remove_empty_imports(&mut self) -> Result<()> {
        let db = &self.renamer.reader;
        for import in imports::list(db, Some(self.renaming.old), 0, u32::MAX).await? {
            let mut is_left = imports::count_games(db, import.id).await? == 0;
            while is_left {
                let mut tx = self.begin().await?;
                is_left = !imports::delete_some(&mut tx, import.id, DUPLICATES_AT_ONCE).await?;
                self.commit_and_rest(tx).await?;
            }
        }
        Ok(())
    }
}
