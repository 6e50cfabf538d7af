//! Creating, reading and directing tournaments. How a change is carried out is in `course.rs`.

mod adjudication;
mod book;
mod course;
mod entries;
mod reports;
mod results;
mod standings;
mod step;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};

use course::Request;
pub use entries::EntrantRef;
pub use reports::{Report, Reports};
pub(super) use standings::Standings;
pub use step::Step;

use super::games::create::new_id;
use super::{
    ChangeLog, Core, Games, Identity, Result, Right, ServiceError, Transactions, idempotency, jobs,
    named, permit, spawn_blocking_if_long,
};
use crate::domain::admin_log::AdminAction;
use crate::domain::game::TournamentId;
use crate::domain::tournament::{Plan, Tournament, TournamentStatus};
use crate::runtime::InUse;
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::tournaments::{self, TournamentFilter};
use crate::store::{Db, Lock};

const MOST_UNFINISHED: u32 = 100;
const LISTS_AT_ONCE: usize = 3;

pub struct Tournaments {
    db: Arc<Db>,
    games: Arc<Games>,
    transactions: Arc<Transactions>,
    log: Arc<ChangeLog>,
    reports: Arc<Reports>,
    /// Changes to a tournament on this server take turns, so that a rush of entries is not tried over and over.
    turns: InUse<TournamentId, Mutex<()>>,
    lists: Semaphore,
}

impl Tournaments {
    pub(super) fn start(core: &Core, reports: Arc<Reports>) -> Arc<Tournaments> {
        let tournaments = Arc::new(Tournaments {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
            log: core.log.clone(),
            reports,
            turns: InUse::default(),
            lists: Semaphore::new(LISTS_AT_ONCE),
        });
        jobs::register(&core.runtime, &tournaments, Tournaments::advance);
        tournaments
    }

    pub async fn create(
        &self,
        by: Identity,
        plan: Plan,
        key: Option<RequestKey>,
    ) -> Result<Arc<Report>> {
        if plan.over_the_board && plan.terms.rated {
            by.check(Right::RateOverTheBoard)?;
        }
        let plan = book::checked(plan).await?;
        let organiser = by.account();
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        let now = self.games.clock.now();
        let tournament =
            Tournament::new(TournamentId(new_id()), plan, organiser, rand::random(), now);
        if let Some(earlier) = idempotency::claim(&mut tx, key.as_ref(), tournament.id).await? {
            drop(tx);
            return self.get(earlier).await;
        }
        tournament.plan.check_start_is_ahead(now)?;
        if let Some(organiser) = organiser
            && tournaments::count_unfinished(&mut tx, organiser).await? >= MOST_UNFINISHED
        {
            return Err(ServiceError::LimitReached(format!(
                "An account may organise {MOST_UNFINISHED} tournaments at once. Cancel one first."
            )));
        }
        tournaments::insert(&mut tx, &tournament).await?;
        tx.log(now, Entry::of_tournament(None, &tournament));
        let due_at = tournament.due_at();
        self.add_games(&mut tx, &tournament, &[], due_at).await?;
        tx.commit().await?;
        Ok(self.reports.keep(tournament))
    }

    /// With the result of every game that has ended.
    pub async fn get(&self, id: TournamentId) -> Result<Arc<Report>> {
        let report = self.reports.get(id).await?;
        if report
            .tournament
            .pairings
            .iter()
            .rev()
            .all(|pairing| pairing.is_settled())
        {
            return Ok(report);
        }
        self.log.caught_up().await;
        self.reports.get(id).await
    }

    /// The newest first.
    pub async fn list(
        &self,
        status: Option<TournamentStatus>,
        account: Option<&str>,
        by: Identity,
        skipped: u32,
        most: u32,
    ) -> Result<Vec<TournamentId>> {
        let account = match account {
            Some(typed) => Some(named(&*self.db, typed).await?.name),
            None => None,
        };
        let filter = TournamentFilter {
            account,
            status,
            organiser: by.account(),
            with_unlisted: by.has(Right::SeeUnlisted(account)),
        };
        Ok(tournaments::list(&self.db, filter, skipped, most).await?)
    }

    /// Has `write` put together what `brief` makes of each tournament. One that is damaged or just deleted is left out.
    ///
    /// A page of the longest tournaments would take far more memory than its answer, so only one is held at a time.
    pub async fn summarise<T: Send + 'static>(
        &self,
        ids: Vec<TournamentId>,
        brief: fn(&Report) -> T,
        write: impl FnOnce(Vec<T>) -> Vec<u8> + Send + 'static,
    ) -> Result<Vec<u8>> {
        let _turn = permit(
            &self.lists,
            Duration::from_secs(10),
            "other lists of tournaments",
        )
        .await?;
        let (mut briefs, mut entrants) = (Vec::new(), 0);
        for id in ids {
            let report = match self.reports.get(id).await {
                Err(ServiceError::Internal(_) | ServiceError::NotFound(_)) => continue,
                report => report?,
            };
            entrants += report.tournament.entrants.len();
            briefs.push(spawn_blocking_if_long(report.size(), move || brief(&report)).await?);
        }
        spawn_blocking_if_long(entrants, || write(briefs)).await
    }

    /// A step that only the organiser may take.
    pub async fn direct(&self, id: TournamentId, by: Identity, step: Step) -> Result<Arc<Report>> {
        let report = self.get(id).await?;
        by.check(Right::Direct(&report.tournament))?;
        let action = match step {
            Step::NextRound => return self.next_round(report).await,
            Step::Cancel => Some(AdminAction::TournamentCancelled),
            Step::Finish => Some(AdminAction::TournamentFinished),
            Step::EnterResult(..) => Some(AdminAction::TournamentResultEntered),
            _ => None,
        };
        let as_admin = by.acts_as_admin(Right::Direct(&report.tournament));
        let request = Request {
            audit: action.filter(|_| as_admin).map(|action| (by, action)),
            ..step.into()
        };
        self.change(id, request).await
    }
}
