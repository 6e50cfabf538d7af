//! Creating, reading and entering tournaments. How a change is carried out is in `course.rs`.

mod adjudication;
mod course;
mod reports;
mod standings;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};

pub use course::Step;
pub use reports::{Report, Reports};
pub(super) use standings::Standings;

use super::games::create::{PlayedStart, new_id};
use super::{
    ChangeLog, Core, Games, Identity, Result, Right, ServiceError, Transactions, idempotency, jobs,
    named, open_account, permit, spawn_blocking_if_long,
};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Invalid, Level, TournamentId};
use crate::domain::rules::{PositionError, StartError};
use crate::domain::tournament::{Plan, Player, Tournament, TournamentStatus};
use crate::runtime::InUse;
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::tournaments::{self, TournamentFilter};
use crate::store::{Db, Lock};

const MOST_UNFINISHED: u32 = 100;
const LISTS_AT_ONCE: usize = 3;

/// Whom a request to join or withdraw is about.
pub enum EntrantRef {
    Caller,
    /// As it was typed.
    Account(String),
    Bot(Level),
    Number(u32),
}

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
        organiser: Option<AccountName>,
        plan: Plan,
        key: Option<RequestKey>,
    ) -> Result<Arc<Report>> {
        check_starts(&plan).await?;
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        let now = self.games.clock.now();
        let tournament =
            Tournament::new(TournamentId(new_id()), plan, organiser, rand::random(), now);
        if let Some(earlier) = idempotency::claim(&mut tx, key.as_ref(), tournament.id).await? {
            drop(tx);
            return self.get(earlier).await;
        }
        if let Some(at) = tournament.plan.starts_at.filter(|&at| at <= now) {
            return Err(Invalid::Options(format!(
                "The start, {at}, has passed, so nobody could join. It is now {now}."
            ))
            .into());
        }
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
        self.commit(tx, tournament, Vec::new(), due_at).await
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
        by: Identity,
        skipped: u32,
        most: u32,
    ) -> Result<Vec<TournamentId>> {
        let filter = TournamentFilter {
            status,
            organiser: by.account(),
            with_unlisted: by.has(Right::SeeUnlisted(None)),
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

    pub async fn join(
        &self,
        id: TournamentId,
        by: Identity,
        who: EntrantRef,
        key: Option<RequestKey>,
    ) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        let player = self.player(by, who).await?;
        by.check(Right::Enter(tournament, player))?;
        if let Player::Account(account) = player
            && by.account() != Some(account)
        {
            open_account(&*self.db, account.as_str()).await?;
        }
        self.change_once(id, Step::Join(player), key.as_ref()).await
    }

    pub async fn withdraw(
        &self,
        id: TournamentId,
        by: Identity,
        who: EntrantRef,
    ) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        if let EntrantRef::Number(number) = who {
            by.check(Right::Direct(tournament))?;
            return self.change(id, Step::WithdrawNumber(number)).await;
        }
        let player = self.player(by, who).await?;
        by.check(Right::Withdraw(tournament, player))?;
        self.change(id, Step::Withdraw(player)).await
    }

    /// Nothing is done unless the account is an entrant, and the tournament can be read and is not over.
    pub(super) async fn withdraw_erased(
        &self,
        id: TournamentId,
        account: AccountName,
    ) -> Result<()> {
        match self
            .change(id, Step::Withdraw(Player::Account(account)))
            .await
        {
            Err(error @ ServiceError::Unavailable(_)) => Err(error),
            _ => Ok(()),
        }
    }

    async fn player(&self, by: Identity, who: EntrantRef) -> Result<Player> {
        match who {
            EntrantRef::Caller => {
                by.check(Right::BeEntrant)?;
                by.own_account().map(Player::Account)
            }
            EntrantRef::Account(name) => {
                by.check(Right::NameEntrant)?;
                Ok(Player::Account(named(&*self.db, &name).await?.name))
            }
            EntrantRef::Bot(level) => Ok(Player::Bot(level)),
            EntrantRef::Number(_) => Err(Invalid::Request(
                "One joins by account or bot, and is then given a number.".into(),
            )
            .into()),
        }
    }

    /// A step that only the organiser may take.
    pub async fn direct(&self, id: TournamentId, by: Identity, step: Step) -> Result<Arc<Report>> {
        let report = self.get(id).await?;
        by.check(Right::Direct(&report.tournament))?;
        match step {
            Step::NextRound => self.next_round(report).await,
            Step::Cancel if by.acts_as_admin(Right::Direct(&report.tournament)) => {
                let cancelled = self.change(id, step).await?;
                let subject = Subject::Tournament(id);
                self.transactions
                    .audit(by, AdminAction::TournamentCancelled, subject)
                    .await?;
                Ok(cancelled)
            }
            _ => self.change(id, step).await,
        }
    }
}

/// A refusal names the position that it is about.
async fn check_starts(plan: &Plan) -> Result<()> {
    if plan.positions.is_empty() {
        PlayedStart::playable(plan.terms.as_request()).await?;
        return Ok(plan.terms.check_if_rated()?);
    }
    for opening in 0..plan.positions.len() as u32 {
        match PlayedStart::playable(plan.terms_of(opening).as_request()).await {
            Err(ServiceError::Start(StartError::Position(PositionError(why)))) => {
                let number = opening + 1;
                return Err(StartError::from(PositionError(format!(
                    "Position {number} of the list: {why}"
                )))
                .into());
            }
            checked => checked?,
        };
        tokio::task::coop::consume_budget().await;
    }
    Ok(())
}
