//! Tournaments: who may ask for what. How a change is carried out is in the file beside.

mod course;
mod reports;
mod standings;

use std::sync::Arc;

use tokio::sync::Mutex;

pub use course::Step;
pub use reports::{Report, Reports};
pub(super) use standings::Standings;

use super::games::create::{PlayedStart, new_id};
use super::games::play::{Intent, change};
use super::{
    Bearer, ChangeLog, Core, Games, Result, ServiceError, StoredGame, Transactions, idempotency,
    jobs, named, open_account,
};
use crate::domain::account::AccountName;
use crate::domain::game::{Command, GameId, Invalid, Level, TournamentId, read_outcome};
use crate::domain::rules::{PositionError, Reason, StartError};
use crate::domain::tournament::{Plan, Player, Tournament, TournamentStatus};
use crate::store::receipts::RequestKey;
use crate::store::tournaments::{self, Listing};
use crate::store::{Db, Lock};

const MOST_UNFINISHED: u32 = 100;

/// Whom a request to join or withdraw is about.
pub enum Who {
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
    turns: [Mutex<()>; 64],
}

impl Tournaments {
    pub(super) fn start(core: &Core, reports: Arc<Reports>) -> Arc<Tournaments> {
        let tournaments = Arc::new(Tournaments {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
            log: core.log.clone(),
            reports,
            turns: std::array::from_fn(|_| Mutex::default()),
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
        self.commit(tx, None, tournament, Vec::new()).await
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

    /// One that is damaged is left out.
    pub async fn list(
        &self,
        status: Option<TournamentStatus>,
        by: Bearer,
        skipped: u32,
        most: u32,
    ) -> Result<Vec<Arc<Report>>> {
        let listing = Listing {
            status,
            organiser: by.account(),
            with_unlisted: by == Bearer::AdminKey,
        };
        let mut reports = Vec::new();
        for id in tournaments::list(&self.db, listing, skipped, most).await? {
            match self.reports.get(id).await {
                Err(ServiceError::Internal(_)) => {}
                report => reports.push(report?),
            }
        }
        Ok(reports)
    }

    pub async fn join(
        &self,
        id: TournamentId,
        by: Bearer,
        who: Who,
        key: Option<RequestKey>,
    ) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        let player = match (self.player(by, who).await?, by) {
            (Player::Account(account), Bearer::Account(own)) if account == own => {
                Player::Account(own)
            }
            (Player::Account(account), Bearer::AdminKey) => {
                Player::Account(open_account(&*self.db, account.as_str()).await?)
            }
            (Player::Account(_), _) => {
                return Err(by.refusal("Only the admin key can enter another account."));
            }
            (bot, _) => check_organiser(tournament, by).map(|()| bot)?,
        };
        self.change_once(id, Step::Join(player), key.as_ref()).await
    }

    pub async fn withdraw(&self, id: TournamentId, by: Bearer, who: Who) -> Result<Arc<Report>> {
        let tournament = &self.reports.get(id).await?.tournament;
        if let Who::Number(number) = who {
            check_organiser(tournament, by)?;
            return self.change(id, Step::WithdrawNumber(number)).await;
        }
        let player = self.player(by, who).await?;
        if by.account().map(Player::Account) != Some(player) {
            check_organiser(tournament, by)?;
        }
        self.change(id, Step::Withdraw(player)).await
    }

    async fn player(&self, by: Bearer, who: Who) -> Result<Player> {
        let need = "This call needs an account's token, or else the organiser's with an account or a bot in the body.";
        Ok(match (who, by) {
            (Who::Caller, Bearer::Account(own)) => Player::Account(own),
            (Who::Account(name), Bearer::Account(_) | Bearer::AdminKey) => {
                Player::Account(named(&*self.db, &name).await?.name)
            }
            (Who::Bot(level), _) => Player::Bot(level),
            (Who::Number(_), _) => {
                return Err(Invalid::Request(
                    "One joins by account or bot, and is then given a number.".into(),
                )
                .into());
            }
            _ => return Err(by.refusal(need)),
        })
    }

    /// A step that only the organiser may take.
    pub async fn direct(&self, id: TournamentId, by: Bearer, step: Step) -> Result<Arc<Report>> {
        check_organiser(&self.get(id).await?.tournament, by)?;
        self.change(id, step).await
    }

    /// Any game for the admin key, and a tournament's for its organiser.
    pub async fn adjudicate(
        &self,
        id: GameId,
        by: Bearer,
        result: &str,
        winner: Option<&str>,
    ) -> Result<Arc<StoredGame>> {
        let game = &self.games.get(id).await?.game;
        let organiser = match game.header().tournament {
            Some(tournament) => self.reports.get(tournament).await?.tournament.organiser,
            None => None,
        };
        let seat = game.state().seat_of(by.credentials());
        if !directs(by, organiser) {
            let need =
                "Only the admin key, or the organiser of its tournament, can adjudicate a game.";
            return Err(if seat.is_some() {
                ServiceError::Forbidden(need)
            } else {
                by.refusal(need)
            });
        }
        let outcome = read_outcome(game.kind(), result, winner, Reason::Adjudication.name())?;
        change(&self.games, id, |_| {
            Ok(Intent::Do(Command::Rule { outcome, by: seat }, None))
        })
        .await
    }
}

fn directs(by: Bearer, organiser: Option<AccountName>) -> bool {
    by == Bearer::AdminKey || Some(by) == organiser.map(Bearer::Account)
}

fn check_organiser(tournament: &Tournament, by: Bearer) -> Result<()> {
    match directs(by, tournament.organiser) {
        true => Ok(()),
        false => {
            Err(by.refusal("Only this tournament's organiser, or the admin key, can do that."))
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
