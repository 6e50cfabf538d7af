//! How accounts come to play each other: challenges, seeks and rematches.

use std::sync::Arc;
use std::time::Duration;

use super::games::create::{Opening, new_id};
use super::games::rematch;
use super::news::Outbox;
use super::{Games, Result, ServiceError, StoredGame, idempotency, jobs, open_account, ratings};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeRequest, ChallengeStatus};
use crate::domain::game::{Credentials, Game, GameId, Invalid, Moment, Seat, Setup};
use crate::domain::rules::{PerSide, Side};
use crate::runtime::Runtime;
use crate::store::challenges::{self, Which};
use crate::store::jobs::Job;
use crate::store::receipts::RequestKey;
use crate::store::{self, Db, Lane, Lock, Source, Transaction};

const MOST_OPEN: usize = 100;

pub struct Lobby {
    db: Arc<Db>,
    games: Arc<Games>,
    outbox: Arc<Outbox>,
}

impl Lobby {
    pub(super) fn start(runtime: &Runtime, games: Arc<Games>, outbox: Arc<Outbox>) -> Arc<Lobby> {
        let lobby = Arc::new(Lobby {
            db: runtime.db.clone(),
            games,
            outbox,
        });
        jobs::register(runtime, jobs::CHALLENGE_EXPIRY, &lobby, Lobby::expire);
        lobby
    }

    /// A seek that meets a waiting one accepts it, and gives that one.
    pub async fn challenge(
        &self,
        from: AccountName,
        request: ChallengeRequest,
        key: Option<RequestKey>,
    ) -> Result<Challenge> {
        let ChallengeRequest {
            to,
            side,
            terms,
            rating_range,
            lasts_ms,
        } = request;
        Opening::playable(terms.as_request()).await?;
        terms.check_if_rated()?;
        self.outbox.flush().await;
        let (mut tx, now) = self.begin().await?;
        if let Some(earlier) = idempotency::earlier(&mut tx, key.as_ref()).await? {
            return load(&mut tx, earlier, now).await;
        }
        let to = match to {
            Some(name) => Some(open_account(&mut tx, &name).await?),
            None => None,
        };
        if to == Some(from) {
            return Err(Invalid::Request("An account cannot challenge itself.".into()).into());
        }
        let mut challenge = Challenge {
            id: new_id(),
            status: ChallengeStatus::Open,
            from,
            to,
            is_seek: to.is_none(),
            side,
            terms,
            rating_range,
            dice: rand::random(),
            reason: None,
            created_at: now,
            expires_at: now.plus_ms(lasts_ms),
        };
        let mut new_games = Vec::new();
        if let Some(mut waiting) = nearest_seek(&mut tx, &challenge, now).await? {
            waiting.side = waiting.side.or(side.map(Side::opponent));
            new_games.push(accept(&mut tx, &mut waiting, from, now).await?);
            challenge = waiting;
        } else if challenges::open(&mut tx, Which::From(from), now)
            .await?
            .len()
            >= MOST_OPEN
        {
            return Err(ServiceError::LimitReached(format!(
                "An account may have {MOST_OPEN} open challenges. Cancel one first."
            )));
        } else {
            challenges::put(&mut tx, &challenge, now).await?;
            store::jobs::put(&mut tx, &[&expiry(&challenge)]).await?;
        }
        idempotency::claim(&mut tx, key.as_ref(), challenge.id).await?;
        self.games.commit_with(tx, new_games).await?;
        Ok(challenge)
    }

    /// Once it is settled, or as it stands after `wait`.
    pub async fn get(&self, id: GameId, wait: Duration) -> Result<Challenge> {
        let look = async || load(&*self.db, id, self.games.clock.now()).await;
        self.outbox
            .wait_for(id, wait, look, |challenge| !challenge.is_open())
            .await
    }

    /// The open challenges of and to `account`, and with `seeks` those that anyone may accept. The oldest first.
    pub async fn list(&self, account: Option<AccountName>, seeks: bool) -> Result<Vec<Challenge>> {
        challenges::open_for(&self.db, account, seeks, self.games.clock.now())
            .await
            .map_err(Into::into)
    }

    pub async fn accept(&self, id: GameId, by: AccountName) -> Result<Arc<StoredGame>> {
        self.outbox.flush().await;
        let (mut tx, now) = self.begin().await?;
        let mut challenge = load(&mut tx, id, now).await?;
        if challenge.from == by {
            return Err(ServiceError::Forbidden("This challenge is your own."));
        }
        if !challenge.is_seek && challenge.to != Some(by) {
            return Err(ServiceError::Forbidden(
                "This challenge is to another account.",
            ));
        }
        if challenge.rating_range.is_some() {
            let known = store::ratings::of(&mut tx, &[by]).await?;
            if !challenge.admits(known.get(by, challenge.terms.kind).glicko.rating) {
                return Err(ServiceError::Forbidden(
                    "Your rating is outside the range that this challenge asks for.",
                ));
            }
        }
        let game = accept(&mut tx, &mut challenge, by, now).await?;
        Ok(self.games.commit_with(tx, vec![game]).await?.remove(0))
    }

    /// `status` is `Declined` or `Cancelled`.
    pub async fn call_off(
        &self,
        id: GameId,
        by: AccountName,
        status: ChallengeStatus,
        reason: Option<String>,
    ) -> Result<Challenge> {
        let (mut tx, now) = self.begin().await?;
        let mut challenge = load(&mut tx, id, now).await?;
        match status {
            ChallengeStatus::Declined if challenge.to != Some(by) => {
                return Err(ServiceError::Forbidden(
                    "Only the account that was challenged can decline.",
                ));
            }
            ChallengeStatus::Cancelled if challenge.from != by => {
                return Err(ServiceError::Forbidden("Only the challenger can cancel."));
            }
            _ => challenge.reason = reason,
        }
        settle(&mut tx, &mut challenge, status, now).await?;
        self.games.commit_with(tx, Vec::new()).await?;
        Ok(challenge)
    }

    async fn expire(self: Arc<Self>, id: GameId) -> Result<()> {
        let (mut tx, now) = self.begin().await?;
        if let Some(mut challenge) = challenges::with_id(&mut tx, id)
            .await?
            .filter(Challenge::is_open)
        {
            settle(&mut tx, &mut challenge, ChallengeStatus::Expired, now).await?;
        }
        self.games.commit_with(tx, Vec::new()).await.map(drop)
    }

    pub async fn rematch(&self, id: GameId, caller: Credentials) -> Result<Arc<StoredGame>> {
        let prepare = async |setup: &mut Setup| {
            for account in setup.seats.0.iter().filter_map(Seat::account) {
                open_account(&*self.db, account.as_str()).await?;
            }
            if setup.header.rated {
                self.outbox.flush().await;
            }
            ratings::stamp(&*self.db, [setup]).await
        };
        rematch::ask(&self.games, id, caller, prepare).await
    }

    /// The game that follows this one, once there is one within `wait`.
    pub async fn rematch_of(&self, id: GameId, wait: Duration) -> Result<Arc<StoredGame>> {
        self.games.check_exists(id).await?;
        let look = async || rematch::of(&self.games, id).await;
        let next = self
            .outbox
            .wait_for(id, wait, look, Option::is_some)
            .await?;
        next.ok_or_else(|| {
            ServiceError::NotFound("Neither side has asked for a rematch of this game.".into())
        })
    }

    async fn begin(&self) -> Result<(Transaction<'_>, Moment)> {
        let mut tx = self.db.begin(Lane::General).await?;
        tx.lock(Lock::Lobby).await?;
        Ok((tx, self.games.clock.now()))
    }
}

fn expiry(challenge: &Challenge) -> Job {
    Job::new(
        jobs::CHALLENGE_EXPIRY.name,
        challenge.id.as_str(),
        challenge.expires_at,
    )
}

async fn load(from: impl Source, id: GameId, now: Moment) -> Result<Challenge> {
    let found = challenges::with_id(from, id).await?;
    found
        .map(|challenge| challenge.at(now))
        .ok_or_else(ServiceError::no_such_challenge)
}

async fn settle(
    tx: &mut Transaction<'_>,
    challenge: &mut Challenge,
    status: ChallengeStatus,
    now: Moment,
) -> Result<()> {
    if !challenge.is_open() {
        return Err(ServiceError::ChallengeClosed(challenge.status));
    }
    challenge.status = status;
    store::jobs::remove(tx, &[&expiry(challenge)]).await?;
    Ok(challenges::put(tx, challenge, now).await?)
}

/// Gives the game, for the same transaction to store.
async fn accept(
    tx: &mut Transaction<'_>,
    challenge: &mut Challenge,
    by: AccountName,
    now: Moment,
) -> Result<(GameId, Game)> {
    // So that its news comes after the challenge's own.
    let now = now.max(challenge.created_at.plus_ms(1));
    challenge.to = Some(open_account(&mut *tx, by.as_str()).await?);
    settle(tx, challenge, ChallengeStatus::Accepted, now).await?;
    let seats = PerSide(
        challenge
            .players(by)
            .0
            .map(|account| Seat::of_account(account, None)),
    );
    let mut setup = Setup::new(challenge.terms.header(challenge.dice, now)?, seats, []);
    ratings::stamp(tx, [&mut setup]).await?;
    Ok((challenge.id, Game::new(setup)?))
}

/// Of those equally near in rating, the one that has waited longest.
async fn nearest_seek(
    tx: &mut Transaction<'_>,
    seek: &Challenge,
    now: Moment,
) -> Result<Option<Challenge>> {
    if !seek.is_seek {
        return Ok(None);
    }
    let mut waiting = challenges::open(&mut *tx, Which::SeeksOn(&seek.terms), now).await?;
    waiting.retain(|other| {
        other.from != seek.from && (other.side.is_none() || other.side != seek.side)
    });
    let accounts = Vec::from_iter(waiting.iter().chain([seek]).map(|challenge| challenge.from));
    let known = store::ratings::of(tx, &accounts).await?;
    let rating = |of: &Challenge| known.get(of.from, seek.terms.kind).glicko.rating;
    waiting.retain(|other| other.admits(rating(seek)) && seek.admits(rating(other)));
    let gap = |other: &Challenge| (rating(other) - rating(seek)).abs();
    Ok(waiting
        .into_iter()
        .min_by(|one, other| gap(one).total_cmp(&gap(other))))
}

/// Cancels an account's open challenges, and declines those to it.
pub(super) async fn withdraw_all(
    tx: &mut Transaction<'_>,
    account: AccountName,
    now: Moment,
) -> Result<()> {
    for (which, status) in [
        (Which::From(account), ChallengeStatus::Cancelled),
        (Which::To(account), ChallengeStatus::Declined),
    ] {
        while let open @ [_, ..] = &mut challenges::open(&mut *tx, which, now).await?[..] {
            for challenge in open {
                settle(tx, challenge, status, now).await?;
            }
        }
    }
    Ok(())
}
