//! Carries out a step, with all that then falls due. A round's pairings and its games are one commit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use futures_util::future::join_all;

use super::{Report, Tournaments};
use crate::domain::game::{Command, Game, Moment, Setup, TournamentId};
use crate::domain::rules::{Outcome, Reason};
use crate::domain::tournament::{Pairing, Player, Tournament};
use crate::service::games::create::new_id;
use crate::service::games::play::{Intent, change};
use crate::service::jobs::{AdvanceTournament, Job};
use crate::service::{
    Result, ServiceError, Transaction, idempotency, ratings, spawn_blocking, spawn_blocking_if_long,
};
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::{self, accounts, tournaments};

/// Each loses only to a change that was stored meanwhile.
const MOST_TRIES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Join(Player),
    Withdraw(Player),
    WithdrawNumber(u32),
    Start,
    NextRound,
    Cancel,
    /// Nothing but what is due.
    Advance,
}

impl Tournaments {
    pub(super) async fn advance(
        self: Arc<Self>,
        AdvanceTournament(id): AdvanceTournament,
    ) -> Result<()> {
        self.change(id, Step::Advance).await.map(drop)
    }

    pub(super) async fn change(&self, id: TournamentId, step: Step) -> Result<Arc<Report>> {
        self.change_once(id, step, None).await
    }

    /// With a `key`, a repeat changes nothing.
    pub(super) async fn change_once(
        &self,
        id: TournamentId,
        step: Step,
        key: Option<&RequestKey>,
    ) -> Result<Arc<Report>> {
        let stripe =
            BuildHasherDefault::<DefaultHasher>::new().hash_one(id) as usize % self.turns.len();
        let _turn = self.turns[stripe].lock().await;
        for _ in 0..MOST_TRIES {
            if let Some(earlier) = idempotency::earlier(&*self.db, key).await? {
                return self.reports.get(earlier).await;
            }
            if let Some(report) = self.try_change(id, step, key).await? {
                self.abort_leftovers(&report.tournament).await?;
                return Ok(report);
            }
        }
        Err(ServiceError::busy("other changes to this tournament"))
    }

    /// None if another change came first.
    async fn try_change(
        &self,
        id: TournamentId,
        step: Step,
        key: Option<&RequestKey>,
    ) -> Result<Option<Arc<Report>>> {
        let report = self.reports.get(id).await?;
        let (before, now) = (&report.tournament, self.games.clock.now());
        let mut after = before.clone();
        if step == Step::Start || before.may_pair(now) {
            self.look_up_entrants(&mut after).await?;
        }
        match step {
            Step::Join(player) => {
                let rating = self.ratings_of(&after, [player]).await?[0];
                after.join(player, rating)
            }
            Step::Withdraw(player) => after.withdraw(player),
            Step::WithdrawNumber(number) => after.withdraw_number(number),
            Step::Start => after.start(now),
            Step::NextRound => after.call_next_round(now),
            Step::Cancel => after.cancel(now),
            Step::Advance => Ok(()),
        }?;
        let (may_pair, pairings) = (after.may_pair(now), after.pairings.len());
        let advance = move || (after.advance(now, new_id), after);
        let (launched, mut after) = if may_pair {
            spawn_blocking(advance).await?
        } else {
            spawn_blocking_if_long(pairings, advance).await?
        };
        // A job that came a moment early is put again.
        let is_early = step == Step::Advance && after.due_at().is_some();
        if after.is_as_far_as(before) && !is_early {
            return Ok(Some(report));
        }
        after.version += 1;
        let mut tx = self.transactions.begin().await?;
        if !tournaments::update(&mut tx, before, &after).await?
            || idempotency::claim(&mut tx, key, id).await?.is_some()
        {
            return Ok(None);
        }
        self.commit(tx, Some(before), after, launched)
            .await
            .map(Some)
    }

    /// Withdraws closed accounts, and brings the ratings up to date until the numbers are given.
    async fn look_up_entrants(&self, tournament: &mut Tournament) -> Result<()> {
        let names = Vec::from_iter(tournament.accounts());
        for account in accounts::named(&*self.db, &names).await? {
            if account.is_closed {
                tournament.withdraw(Player::Account(account.name))?;
            }
        }
        if tournament.started_at.is_none() {
            self.log.caught_up().await;
            let players = Vec::from_iter(tournament.entrants.iter().map(|entrant| entrant.player));
            let ratings = self.ratings_of(tournament, players).await?;
            for (entrant, rating) in tournament.entrants.iter_mut().zip(ratings) {
                entrant.rating = rating;
            }
        }
        Ok(())
    }

    async fn ratings_of(
        &self,
        tournament: &Tournament,
        players: impl AsRef<[Player]>,
    ) -> Result<Vec<Option<f64>>> {
        let accounts = players.as_ref().iter().map(|player| player.account());
        let known =
            store::ratings::of(&*self.db, &Vec::from_iter(accounts.clone().flatten())).await?;
        let rating = |account| known.value(account, tournament.plan.terms.kind);
        Ok(accounts.map(|account| account.map(rating)).collect())
    }

    /// Adds the log's entries, the job and the `launched` games to a transaction that has the tournament itself.
    pub(super) async fn commit(
        &self,
        mut tx: Transaction<'_>,
        before: Option<&Tournament>,
        after: Tournament,
        launched: Vec<Pairing>,
    ) -> Result<Arc<Report>> {
        let now = self.games.clock.now();
        tx.log(now, Entry::of_tournament(before, &after));
        if let Some(at) = next_due_at(&after, now) {
            tx.schedule(AdvanceTournament(after.id).due_at(at));
        }
        let mut setups = launched
            .iter()
            .map(|pairing| after.setup(pairing, now))
            .collect::<Result<Vec<Setup>, _>>()?;
        ratings::fill_in(&mut tx, &mut setups).await?;
        let games = launched
            .iter()
            .filter_map(|pairing| pairing.game)
            .zip(setups);
        let games = games
            .map(|(id, setup)| Ok((id, Game::new(setup)?)))
            .collect::<Result<_>>()?;
        tx.create(games).await?;
        tx.commit().await?;
        Ok(self.reports.keep(after))
    }

    /// The games that a cancelled tournament still has in play.
    async fn abort_leftovers(&self, tournament: &Tournament) -> Result<()> {
        if !tournament.is_over() {
            return Ok(());
        }
        let abort = |_: &_| {
            Ok(Intent::Do(
                Command::Rule {
                    outcome: Outcome::NoResult(Reason::Aborted),
                    by: None,
                },
                None,
            ))
        };
        let in_play = tournament.pairings.iter().filter_map(Pairing::game_in_play);
        for aborted in join_all(in_play.map(|id| change(&self.games, id, abort))).await {
            // One that is over, deleted or damaged needs nothing more.
            if let Err(error @ ServiceError::Unavailable(_)) = aborted {
                return Err(error);
            }
        }
        Ok(())
    }
}

/// Of its job. A cancelled tournament has one in case the server dies before its games are aborted.
fn next_due_at(tournament: &Tournament, now: Moment) -> Option<Moment> {
    let has_leftovers =
        tournament.is_over() && !tournament.pairings.iter().all(Pairing::is_settled);
    tournament.due_at().or(has_leftovers.then_some(now))
}
