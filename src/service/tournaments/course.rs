//! Applies a change to a tournament, and then whatever that makes due, such as the next round. A round's pairings
//! and its games are stored in one transaction.
//!
//! Pairing a large Swiss can take seconds, so after the start only the job `AdvanceTournament` does it. A caller
//! therefore cannot lose a round by hanging up, or have it paired twice by retrying.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::{Report, Step, Tournaments};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Command, Game, Moment, Setup, TournamentId};
use crate::domain::rules::{Outcome, Reason};
use crate::domain::tournament::{Pairing, Tournament, TournamentStatus};
use crate::service::games::create::new_id;
use crate::service::games::play::{Intent, change};
use crate::service::hub::Topic;
use crate::service::jobs::{AdvanceTournament, Job, NoRoom, PlayBotGame, Room, owner_key};
use crate::service::threads::PAIRINGS;
use crate::service::{
    Identity, Result, Right, ServiceError, Transaction, idempotency, ratings, spawn_blocking,
    spawn_blocking_if_long,
};
use crate::store::log::Entry;
use crate::store::receipts::RequestKey;
use crate::store::requester::Requester;
use crate::store::tournaments;

/// Each loses only to a change that was stored meanwhile.
const MOST_TRIES: usize = 50;
/// Up to this, at random, so that two servers take turns.
const RETRY_AFTER_MS: u64 = 10;
const LONGEST_WAIT_FOR_ROUND: Duration = Duration::from_secs(60);
/// A Swiss of up to this many is paired in a moment, so it does not queue behind the large ones.
const QUICKLY_PAIRED: usize = 64;
/// How soon games between levels that found no room are tried again.
const LOOK_FOR_ROOM_MS: i64 = 5000;

pub(super) struct Request {
    pub step: Step,
    /// With one, a repeat changes nothing.
    pub key: Option<RequestKey>,
    /// For the admin log, if the step changes anything.
    pub audit: Option<(Identity, AdminAction)>,
}

impl From<Step> for Request {
    fn from(step: Step) -> Request {
        Request {
            step,
            key: None,
            audit: None,
        }
    }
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

    pub(super) async fn change(
        &self,
        id: TournamentId,
        request: impl Into<Request>,
    ) -> Result<Arc<Report>> {
        let request = request.into();
        let _turn = self.turns.get(id).lock_owned().await;
        for _ in 0..MOST_TRIES {
            if let Some(earlier) = idempotency::earlier(&*self.db, request.key.as_ref()).await? {
                return self.reports.get(earlier).await;
            }
            if let Some(report) = self.try_change(id, &request).await? {
                self.abort_leftovers(&report.tournament).await?;
                return Ok(report);
            }
            let pause = Duration::from_millis(rand::random_range(0..RETRY_AFTER_MS));
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::busy("other changes to this tournament"))
    }

    /// None if another change came first.
    async fn try_change(
        &self,
        id: TournamentId,
        Request { step, key, audit }: &Request,
    ) -> Result<Option<Arc<Report>>> {
        let report = self.reports.get(id).await?;
        let (before, now) = (&report.tournament, self.games.clock.now());
        let mut after = before.clone();
        let Some(consequences) = self.take(step, &mut after, now).await? else {
            return Ok(None);
        };
        // A result or a new plan can itself make the next round, or the end, fall due.
        let is_revised = after.revision != before.revision;
        let is_left_to_job = match step {
            Step::Start | Step::Advance => false,
            _ if is_revised => after.may_pair(now) && is_slow_to_pair(&after),
            _ => before.may_pair(now),
        };
        // With `games_at_once`, games also start while others are in play.
        let staggers =
            after.status == TournamentStatus::Running && after.plan.games_at_once.is_some();
        if !is_left_to_job && !matches!(step, Step::Start) && (after.may_pair(now) || staggers) {
            self.look_up_entrants(&mut after).await?;
        }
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
        let due_at = (is_left_to_job && is_revised)
            .then_some(now)
            .or(after.due_at())
            .or(lacks_room.then(|| now.plus_ms(LOOK_FOR_ROOM_MS)));
        if !after.is_unchanged_from(before) {
            after.version += 1;
        } else if !matches!(step, Step::Advance) || due_at.is_none() {
            // Otherwise the job came too early, and is put again.
            return Ok(Some(report));
        }
        let mut tx = self.transactions.begin().await?;
        if !tournaments::update(&mut tx, before, &after).await?
            || idempotency::claim(&mut tx, key.as_ref(), id)
                .await?
                .is_some()
            || !tx.append_all(consequences.event.as_slice()).await?
        {
            return Ok(None);
        }
        if let Some((at, entry)) = consequences.entry {
            tx.log(at, [entry]);
        }
        // The call for a round is no news, since the round itself follows at once.
        if !matches!(step, Step::NextRound) {
            tx.log(
                self.games.clock.now(),
                Entry::of_tournament(Some(before), &after),
            );
        }
        // A tournament that was ended early has a job in case the server dies before its games are aborted.
        let has_leftovers = after.is_over() && !after.pairings.iter().all(Pairing::is_settled);
        let due_at = due_at.or(has_leftovers.then_some(now));
        self.add_games(&mut tx, &after, &launched, due_at).await?;
        if let &Some((by, action)) = audit {
            tx.audit(by, action, Subject::Tournament(id)).await?;
        }
        tx.commit().await?;
        Ok(Some(self.reports.keep(after)))
    }

    async fn do_what_is_due(&self, mut progress: Progress, now: Moment) -> Result<Progress> {
        let tournament = &progress.tournament;
        let mut room = None;
        if tournament
            .entrants
            .iter()
            .any(|entrant| entrant.player.bot().is_some())
        {
            room = Room::of(
                &*self.db,
                PlayBotGame::KIND.name,
                owner_key(owner(tournament)),
            )
            .await?;
        }
        let is_slow = is_slow_to_pair(tournament);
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

    /// Adds the job and the `launched` games to a transaction that has the tournament itself.
    pub(super) async fn add_games(
        &self,
        tx: &mut Transaction<'_>,
        after: &Tournament,
        launched: &[Pairing],
        due_at: Option<Moment>,
    ) -> Result<()> {
        let now = self.games.clock.now();
        if let Some(at) = due_at {
            tx.schedule(AdvanceTournament(after.id).due_at(at));
        }
        let mut setups = launched
            .iter()
            .map(|pairing| after.setup(pairing, now))
            .collect::<Result<Vec<Setup>, _>>()?;
        ratings::fill_in(&mut *tx, &mut setups).await?;
        let games = launched
            .iter()
            .filter_map(|pairing| pairing.game)
            .zip(setups);
        let games = games
            .map(|(id, setup)| Ok((id, Game::new(setup)?)))
            .collect::<Result<_>>()?;
        // Room that another request has taken since it was counted is no fault of this one.
        tx.create(games, owner(after))
            .await
            .map_err(|error| match error {
                ServiceError::LimitReached(_) => NoRoom::OnServer.into(),
                error => error,
            })?;
        Ok(())
    }

    /// The games that a tournament which was ended early still has in play.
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

fn is_slow_to_pair(tournament: &Tournament) -> bool {
    tournament.plan.format.is_swiss() && tournament.entrants.len() > QUICKLY_PAIRED
}

fn owner(tournament: &Tournament) -> Requester {
    Requester::new(tournament.organiser, None)
}
