//! How a transaction settles challenges: one at a time, all of an account's, or the seeks of those whose games have started.

use super::jobs::{ExpireChallenge, Job};
use super::{Result, ServiceError, Transaction};
use crate::domain::account::AccountName;
use crate::domain::challenge::{ANOTHER_GAME_STARTED, Challenge, ChallengeStatus};
use crate::domain::game::{Game, GameStatus, Moment, Seat, TimeControl};
use crate::store::StoreError;
use crate::store::challenges::{self, ChallengeFilter};
use crate::store::jobs::StoredJob;
use crate::store::log::Entry;

pub(super) fn expiry(challenge: &Challenge) -> StoredJob {
    ExpireChallenge(challenge.id).due_at(challenge.expires_at)
}

/// Servers' clocks differ a little, and what follows from a challenge must not sort before it in the log.
pub(super) fn after_opening(challenge: &Challenge, now: Moment) -> Moment {
    now.max(challenge.created_at.plus_ms(1))
}

impl Transaction<'_> {
    /// Under the lobby's lock.
    pub(super) async fn settle(
        &mut self,
        challenge: &mut Challenge,
        status: ChallengeStatus,
        now: Moment,
    ) -> Result<()> {
        if !challenge.is_open() {
            return Err(ServiceError::ChallengeClosed(challenge.status));
        }
        if !challenges::lock_if_open(self, challenge.id).await? {
            return Err(ServiceError::ChallengeClosed(ChallengeStatus::Cancelled));
        }
        Ok(self.store_settled(challenge, status, now).await?)
    }

    /// Cancels an account's open challenges, and declines those to it.
    pub(super) async fn withdraw_challenges(
        &mut self,
        account: AccountName,
        now: Moment,
    ) -> Result<()> {
        for (filter, status) in [
            (ChallengeFilter::From(account), ChallengeStatus::Cancelled),
            (ChallengeFilter::To(account), ChallengeStatus::Declined),
        ] {
            while let open @ [_, ..] = &mut challenges::open(&mut *self, filter, now).await?[..] {
                for challenge in open {
                    if challenges::lock_if_open(self, challenge.id).await? {
                        self.settle(challenge, status, now).await?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Cancels the live seeks of the people who play in those of `games` that are live and have started.
    ///
    /// Games start on every lane, where the lobby's lock could deadlock or hold up moves. So this locks only the seeks' rows.
    pub(super) async fn end_seeks(&mut self, games: &[&Game]) -> Result<(), StoreError> {
        let started = games.iter().filter(|game| {
            game.state().status() == GameStatus::Active
                && game.header().time_control.is_some_and(TimeControl::is_live)
        });
        let seats = started.flat_map(|game| &game.state().seats.0);
        let players = Vec::from_iter(seats.filter_map(Seat::account));
        let now = self.shared.clock.now();
        for mut seek in challenges::lock_seeks_of_people(self, &players, now).await? {
            if seek.is_live_seek() {
                seek.reason = Some(ANOTHER_GAME_STARTED.into());
                self.store_settled(&mut seek, ChallengeStatus::Cancelled, now)
                    .await?;
            }
        }
        Ok(())
    }

    async fn store_settled(
        &mut self,
        challenge: &mut Challenge,
        status: ChallengeStatus,
        now: Moment,
    ) -> Result<(), StoreError> {
        challenge.status = status;
        self.cancel(expiry(challenge));
        self.log(
            after_opening(challenge, now),
            [Entry::of_challenge(challenge)],
        );
        challenges::put(self, challenge, now).await
    }
}
