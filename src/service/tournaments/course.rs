//! Carries out a step, with all that then falls due. A round's pairings and its games are one commit.
//!
//! Pairing can take seconds, so after the start only the job `AdvanceTournament` does it. No caller can
//! then lose a round by hanging up, or have one paired twice by asking again.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Report, Tournaments};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Command, Game, Moment, Setup, TournamentId};
use crate::domain::rules::{Outcome, Reason};
use crate::domain::tournament::{Pairing, Player, Tournament, TournamentStatus};
use crate::service::games::create::new_id;
use crate::service::games::play::{Intent, change};
use crate::service::hub::Topic;
use crate::service::jobs::{AdvanceTournament, Job, NoRoom, PlayBotGame, Room};
use crate::service::threads::PAIRINGS;
use crate::service::{
    Identity, Owner, Result, Right, ServiceError, Transaction, idempotency, ratings,
    spawn_blocking, spawn_blocking_if_long,
};
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::{self, accounts, tournaments};

/// Each loses only to a change that was stored meanwhile.
const MOST_TRIES: usize = 50;
const LONGEST_WAIT_FOR_ROUND: Duration = Duration::from_secs(60);
/// A Swiss of up to this many is paired in a moment, so it does not queue behind the large ones.
const QUICKLY_PAIRED: usize = 64;
/// How soon games between levels that found no room are tried again.
const LOOK_FOR_ROOM_MS: i64 = 5000;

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

/// A tournament on its way to its next version.
struct Progress {
    tournament: Tournament,
    /// The pairings whose games are to be created.
    launched: Vec<Pairing>,
    /// Games between levels wait, because the server or the organiser's share of it is full.
    lacks_room: bool,
}

impl Tournaments {
    pub(super) async fn advance(
        self: Arc<Self>,
        AdvanceTournament(id): AdvanceTournament,
    ) -> Result<()> {
        match self.change(id, Step::Advance).await {
            // It has been deleted.
            Err(ServiceError::NotFound(_)) => Ok(()),
            advanced => advanced.map(drop),
        }
    }

    /// Its games stay, and those in play go on.
    pub async fn delete(&self, id: TournamentId, by: Identity) -> Result<()> {
        let _turn = self.turns.get(id).lock_owned().await;
        for _ in 0..MOST_TRIES {
            let report = self.reports.get(id).await?;
            by.check(Right::DeleteTournament(&report.tournament))?;
            let (mut tx, now) = (self.transactions.begin().await?, self.games.clock.now());
            if tournaments::delete(&mut tx, &report.tournament).await? {
                tx.cancel(AdvanceTournament(id).due_at(now));
                // Its streams find it gone, and end.
                tx.log(
                    now,
                    [Entry::TournamentChanged {
                        id,
                        is_listed: false,
                    }],
                );
                tx.audit(by, AdminAction::TournamentDeleted, Subject::Tournament(id))
                    .await?;
                return Ok(tx.commit().await?);
            }
        }
        Err(ServiceError::busy("other changes to this tournament"))
    }

    /// Calls for the next round, and gives the tournament once the job has paired that.
    pub(super) async fn next_round(&self, mut report: Arc<Report>) -> Result<Arc<Report>> {
        let id = report.tournament.id;
        let mut watch = self.games.hub().watch(Topic::Tournament(id));
        if !report.tournament.is_round_called(self.games.clock.now()) {
            report = self.change(id, Step::NextRound).await?;
        }
        let is_paired =
            |latest: &Arc<Report>| latest.tournament.stage() != report.tournament.stage();
        let look = async |_| self.reports.get(id).await;
        watch
            .long_poll(LONGEST_WAIT_FOR_ROUND, look, is_paired)
            .await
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
        let _turn = self.turns.get(id).lock_owned().await;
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
        let is_left_to_job = before.may_pair(now) && !matches!(step, Step::Start | Step::Advance);
        // With `games_at_once`, games also start while others are in play.
        let staggers =
            before.status == TournamentStatus::Running && before.plan.games_at_once.is_some();
        if step == Step::Start || (!is_left_to_job && (before.may_pair(now) || staggers)) {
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
        let mut progress = Progress {
            tournament: after,
            launched: Vec::new(),
            lacks_room: false,
        };
        if !is_left_to_job {
            progress = self.do_what_is_due(progress, now).await?;
        }
        let Progress {
            tournament: mut after,
            launched,
            lacks_room,
        } = progress;
        let due_at = after
            .due_at()
            .or(lacks_room.then(|| now.plus_ms(LOOK_FOR_ROOM_MS)));
        if !after.is_as_far_as(before) {
            after.version += 1;
        } else if step != Step::Advance || due_at.is_none() {
            // Otherwise the job came too early, and is put again.
            return Ok(Some(report));
        }
        let mut tx = self.transactions.begin().await?;
        if !tournaments::update(&mut tx, before, &after).await?
            || idempotency::claim(&mut tx, key, id).await?.is_some()
        {
            return Ok(None);
        }
        // The call for a round is no news, since the round itself follows at once.
        if step != Step::NextRound {
            tx.log(
                self.games.clock.now(),
                Entry::of_tournament(Some(before), &after),
            );
        }
        // A cancelled tournament has a job in case the server dies before its games are aborted.
        let has_leftovers = after.is_over() && !after.pairings.iter().all(Pairing::is_settled);
        let due_at = due_at.or(has_leftovers.then_some(now));
        self.commit(tx, after, launched, due_at).await.map(Some)
    }

    async fn do_what_is_due(&self, mut progress: Progress, now: Moment) -> Result<Progress> {
        let tournament = &progress.tournament;
        let mut room = None;
        if tournament
            .entrants
            .iter()
            .any(|entrant| entrant.player.bot().is_some())
        {
            room = Room::of(&*self.db, PlayBotGame::KIND.name, owner(tournament).share).await?;
        }
        let is_slow =
            tournament.plan.format.is_swiss() && tournament.entrants.len() > QUICKLY_PAIRED;
        let (may_pair, round, pairings) = (
            tournament.may_pair(now),
            tournament.round,
            tournament.pairings.len(),
        );
        let advance = move || {
            let mut taken = 0;
            progress.launched = progress.tournament.advance(now, |players| {
                if players.iter().all(|player| player.bot().is_some()) {
                    progress.lacks_room = room
                        .as_ref()
                        .is_some_and(|room| room.check(taken, taken).is_err());
                    if progress.lacks_room {
                        return None;
                    }
                    taken += 1;
                }
                Some(new_id())
            });
            progress
        };
        match may_pair {
            true if is_slow && round > 0 => PAIRINGS.run(advance).await,
            true => spawn_blocking(advance).await,
            false => spawn_blocking_if_long(pairings, advance).await,
        }
    }

    /// Withdraws closed and suspended accounts, and brings the ratings up to date until the numbers are given.
    async fn look_up_entrants(&self, tournament: &mut Tournament) -> Result<()> {
        let names = Vec::from_iter(tournament.accounts());
        for account in accounts::named(&*self.db, &names).await? {
            if account.is_closed || account.is_suspended {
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

    /// Adds the job and the `launched` games to a transaction that has the tournament itself.
    pub(super) async fn commit(
        &self,
        mut tx: Transaction<'_>,
        after: Tournament,
        launched: Vec<Pairing>,
        due_at: Option<Moment>,
    ) -> Result<Arc<Report>> {
        let now = self.games.clock.now();
        if let Some(at) = due_at {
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
        // Room that another request has taken since it was counted is no fault of this one.
        tx.create(games, owner(&after))
            .await
            .map_err(|error| match error {
                ServiceError::LimitReached(_) => NoRoom::OnServer.into(),
                error => error,
            })?;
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

fn owner(tournament: &Tournament) -> Owner {
    Owner::new(tournament.organiser, None)
}
