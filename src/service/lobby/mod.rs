//! How accounts come to play each other: challenges, seeks and rematches.

mod rematches;
mod seeks;

use std::sync::Arc;
use std::time::Duration;

use super::challenges::{after_opening, expiry};
use super::games::create::{PlayedStart, new_id};
use super::hub::Topic;
use super::jobs::{self, ExpireChallenge};
use super::{
    ChangeLog, Core, Games, Identity, Result, Right, ServiceError, StoredGame, Transaction,
    Transactions, idempotency, open_account, ratings,
};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeRequest, ChallengeStatus};
use crate::domain::game::{ChallengeId, Game, Invalid, Moment, Seat, Setup};
use crate::domain::rules::{PerSide, Side};
use crate::store::challenges::{self, ChallengeFilter, MOST_LISTED};
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::requester::Requester;
use crate::store::{self, Db, Lock, Source};
use seeks::{already_paired, nearest_seek};

const MOST_OPEN: u32 = 100;

pub struct Lobby {
    db: Arc<Db>,
    games: Arc<Games>,
    transactions: Arc<Transactions>,
    log: Arc<ChangeLog>,
    pub has_messages: bool,
}

impl Lobby {
    pub(super) fn start(core: &Core) -> Arc<Lobby> {
        let lobby = Arc::new(Lobby {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
            log: core.log.clone(),
            has_messages: core.has_messages,
        });
        jobs::register(&core.runtime, &lobby, Lobby::expire);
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
            bars_giving_time,
            lasts_ms,
        } = request;
        PlayedStart::playable(terms.as_request()).await?;
        terms.check_if_rated()?;
        self.log.caught_up().await;
        let (mut tx, now) = self.begin().await?;
        if let Some(earlier) = idempotency::earlier(&mut tx, key.as_ref()).await? {
            let earlier = load(&mut tx, earlier, now).await?;
            return Ok(earlier.for_reader(self.has_messages));
        }
        let to = match to {
            Some(name) => Some(open_account(&mut tx, &name).await?),
            None => None,
        };
        if to == Some(from) {
            return Err(Invalid::Request("An account cannot challenge itself.".into()).into());
        }
        let mut challenge = Challenge {
            id: ChallengeId(new_id()),
            status: ChallengeStatus::Open,
            from,
            to,
            is_seek: to.is_none(),
            side,
            terms,
            rating_range,
            bars_giving_time,
            seed: rand::random(),
            reason: None,
            created_at: now,
            expires_at: now.plus_ms(lasts_ms),
        };
        if let Some(paired) = already_paired(&mut tx, &challenge).await? {
            challenge = paired;
        } else if let Some(mut waiting) = nearest_seek(&mut tx, &challenge, now).await? {
            waiting.bars_giving_time |= bars_giving_time;
            waiting.side = waiting.side.or(side.map(Side::opponent));
            accept(&mut tx, &mut waiting, from, now).await?;
            challenge = waiting;
        } else {
            check_room(&mut tx, &challenge, now).await?;
            challenges::put(&mut tx, &challenge, now).await?;
            tx.log(now, [Entry::of_challenge(&challenge)]);
            tx.schedule(expiry(&challenge));
        }
        idempotency::claim(&mut tx, key.as_ref(), challenge.id).await?;
        tx.commit().await?;
        Ok(challenge)
    }

    /// Once it is settled, or as it stands after `wait`. Without a `reader`, it has no reason that a player wrote.
    pub async fn get(
        &self,
        id: ChallengeId,
        reader: Option<Identity>,
        wait: Duration,
    ) -> Result<Challenge> {
        let look = async || load(&*self.db, id, self.games.clock.now()).await;
        let is_settled = |challenge: &Challenge| !challenge.is_open();
        let topic = Topic::Challenge(id);
        let found = self.poll(topic, wait, look, is_settled).await?;
        let may_read = reader.is_some_and(|by| by.has(Right::ReadReason(&found)));
        Ok(found.for_reader(may_read && self.has_messages))
    }

    /// A read that does not wait takes no place among the watchers.
    async fn poll<T>(
        &self,
        topic: Topic,
        wait: Duration,
        look: impl AsyncFn() -> Result<T>,
        is_ready: impl Fn(&T) -> bool,
    ) -> Result<T> {
        if wait.is_zero() {
            return look().await;
        }
        let mut watch = self.games.hub().spectate(topic)?;
        watch
            .long_poll(wait, async |_| look().await, is_ready)
            .await
    }

    /// The open challenges of and to `account`, the oldest first.
    pub async fn of_account(&self, account: AccountName) -> Result<Vec<Challenge>> {
        Ok(challenges::of_account(&self.db, account, self.games.clock.now()).await?)
    }

    /// A page of those that anyone may accept, the oldest first, and how many to skip for the next.
    /// The first page also has all those of and to `account`.
    pub async fn list(
        &self,
        account: Option<AccountName>,
        skipped: u32,
    ) -> Result<(Vec<Challenge>, Option<u32>)> {
        let mut page = challenges::open(
            &*self.db,
            ChallengeFilter::Public(skipped),
            self.games.clock.now(),
        )
        .await?;
        let next =
            (page.len() == MOST_LISTED as usize).then(|| skipped.saturating_add(MOST_LISTED));
        page.retain(|challenge| Some(challenge.from) != account);
        if let Some(account) = account.filter(|_| skipped == 0) {
            page.extend(self.of_account(account).await?);
            page.sort_by_key(|challenge| challenge.created_at);
        }
        Ok((page, next))
    }

    pub async fn accept(&self, id: ChallengeId, by: AccountName) -> Result<Arc<StoredGame>> {
        self.log.caught_up().await;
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
            if !challenge.admits(known.value(by, challenge.terms.kind)) {
                return Err(ServiceError::Forbidden(
                    "Your rating is outside the range that this challenge asks for.",
                ));
            }
        }
        let game = accept(&mut tx, &mut challenge, by, now).await?;
        tx.commit().await?;
        Ok(game)
    }

    /// `status` is `Declined` or `Cancelled`.
    pub async fn call_off(
        &self,
        id: ChallengeId,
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
            _ if reason.is_some() && !self.has_messages => {
                return Err(ServiceError::Forbidden(
                    "Messages are turned off on this server, and a reason is one. Send the request without it.",
                ));
            }
            _ => challenge.reason = reason,
        }
        tx.settle(&mut challenge, status, now).await?;
        tx.commit().await?;
        Ok(challenge)
    }

    async fn expire(self: Arc<Self>, ExpireChallenge(id): ExpireChallenge) -> Result<()> {
        let (mut tx, now) = self.begin().await?;
        if let Some(mut challenge) = challenges::with_id(&mut tx, id).await?
            && challenges::lock_if_open(&mut tx, id).await?
        {
            tx.settle(&mut challenge, ChallengeStatus::Expired, now)
                .await?;
        }
        Ok(tx.commit().await?)
    }

    async fn begin(&self) -> Result<(Transaction<'_>, Moment)> {
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        Ok((tx, self.games.clock.now()))
    }
}

/// An account's own list has no pages, so it must have room for every challenge of and to it.
async fn check_room(tx: &mut Transaction<'_>, new: &Challenge, now: Moment) -> Result<()> {
    if challenges::count_open(tx, ChallengeFilter::From(new.from), now).await? >= MOST_OPEN {
        return Err(ServiceError::LimitReached(format!(
            "An account may have {MOST_OPEN} open challenges. Cancel one first."
        )));
    }
    if let Some(to) = new.to
        && challenges::count_open(tx, ChallengeFilter::To(to), now).await? >= MOST_LISTED
    {
        return Err(ServiceError::LimitReached(format!(
            "{to} has {MOST_LISTED} challenges to answer, which is the most that an account can have. Try again later."
        )));
    }
    Ok(())
}

async fn load(from: impl Source, id: ChallengeId, now: Moment) -> Result<Challenge> {
    let found = challenges::with_id(from, id).await?;
    found
        .map(|challenge| challenge.at(now))
        .ok_or_else(ServiceError::no_such_challenge)
}

/// Gives its game.
async fn accept(
    tx: &mut Transaction<'_>,
    challenge: &mut Challenge,
    by: AccountName,
    now: Moment,
) -> Result<Arc<StoredGame>> {
    let now = after_opening(challenge, now);
    challenge.to = Some(open_account(&mut *tx, by.as_str()).await?);
    tx.settle(challenge, ChallengeStatus::Accepted, now).await?;
    let seats = PerSide(
        challenge
            .players(by)
            .0
            .map(|account| Seat::of_account(account, None)),
    );
    let mut setup = Setup::new(challenge.terms.header(challenge.seed, now)?, seats, []);
    setup.header.bars_giving_time = challenge.bars_giving_time;
    ratings::fill_in(&mut *tx, [&mut setup]).await?;
    let game = (challenge.id.game(), Game::new(setup)?);
    let owner = Requester::Account(challenge.from);
    Ok(tx.create(vec![game], owner).await?.remove(0))
}
