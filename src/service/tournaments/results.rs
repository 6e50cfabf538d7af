//! What the organiser's result means outside the tournament: for the game's record, and for the ratings.
//!
//! All of it is stored in the transaction that changes the tournament, so it happens once or not at all.

use std::sync::Arc;

use super::Tournaments;
use crate::domain::account::AccountName;
use crate::domain::game::{Change, Command, Event, Moment};
use crate::domain::rating::{Origin, RatedResult};
use crate::domain::rules::{Outcome, PerSide, Reason};
use crate::domain::tournament::{Pairing, Player, ResultEntry, Tournament};
use crate::service::games::NewEvent;
use crate::service::{Identity, Result, ServiceError, StoredGame};
use crate::store::games::StoredEvent;
use crate::store::log::{Entry, ResultChange};
use crate::store::{accounts, ratings};

#[derive(Default)]
pub(super) struct Consequences {
    /// It ends the board's game, or corrects its outcome.
    pub event: Option<NewEvent>,
    /// For the ratings, with its time in the change log.
    pub entry: Option<(Moment, Entry)>,
}

impl Tournaments {
    /// Enters the result in `tournament`. None if the game's flag has just fallen, which must be stored first.
    pub(super) async fn enter_result(
        &self,
        tournament: &mut Tournament,
        entry: ResultEntry,
        by: Identity,
    ) -> Result<Option<Consequences>> {
        let place = tournament.find_board(entry.round, entry.board)?;
        let stored = match tournament.pairings[place].game {
            Some(id) => match self.games.get(id).await {
                Err(ServiceError::NoSuchGame) => None,
                stored => Some(stored?),
            },
            None => None,
        };
        // The game may have ended a moment ago. The correction must then name that result as the old one.
        if let Some(stored) = &stored {
            let outcome = stored.game.state().outcome;
            let ending = outcome.map(|outcome| (outcome, stored.game.both_have_moved()));
            tournament.record_results(|id| ending.filter(|_| id == stored.id));
        }
        let now = self.games.clock.now();
        let mut consequences = Consequences::default();
        if !tournament.enter_result(entry, by.account().map(Player::Account), now)? {
            return Ok(Some(consequences));
        }
        let (pairing, mut at) = (tournament.pairings[place], now);
        if let (Some(stored), Some(outcome)) = (&stored, pairing.outcome) {
            consequences.event = self.ruling_on(stored, outcome, by, now)?;
            // The end of a game is rated like any other.
            if !stored.is_over() {
                return Ok(consequences.event.is_some().then_some(consequences));
            }
            at = at.max(stored.game.state().updated_at.plus_ms(1));
        }
        let change = self.rated_change(tournament, pairing, stored.as_deref(), by);
        consequences.entry = change.await?.map(|one| (at, Entry::ResultChanged(one)));
        Ok(Some(consequences))
    }

    fn ruling_on(
        &self,
        stored: &Arc<StoredGame>,
        outcome: Outcome,
        by: Identity,
        now: Moment,
    ) -> Result<Option<NewEvent>> {
        let game = &stored.game;
        let side = game.state().seat_of(by.credentials());
        let event = if stored.is_over() {
            let at = now.max(game.state().updated_at);
            Some(Event::new(at, Change::Corrected { side, outcome }))
        } else {
            let rule = Command::Rule { outcome, by: side };
            game.decide(&rule, now, &self.games.clock.outages()).ok()
        };
        let stored_event = event.map(|event| StoredEvent {
            event,
            receipt: None,
        });
        Ok((stored_event.map(|event| NewEvent::new(stored, event))).transpose()?)
    }

    /// None where the ratings are to stay as they are. So a player who enters their own result
    /// neither gains by it nor escapes a loss.
    async fn rated_change(
        &self,
        tournament: &Tournament,
        pairing: Pairing,
        stored: Option<&StoredGame>,
        by: Identity,
    ) -> Result<Option<ResultChange>> {
        let terms = &tournament.plan.terms;
        let account = |place: usize| tournament.entrants[place].player.account();
        let (Some(first), Some(second)) =
            (account(pairing.first), pairing.second.and_then(account))
        else {
            return Ok(None);
        };
        if !terms.rated || [Some(first), Some(second)].contains(&by.account()) {
            return Ok(None);
        }
        let origin =
            (pairing.game).map_or(Origin::Round(tournament.id, pairing.round), Origin::Game);
        let is_rated = match stored {
            Some(stored) => stored.game.header().rated && stored.game.both_have_moved(),
            None if tournament.plan.over_the_board => {
                by.is_admin() || self.is_admin(tournament.organiser).await?
            }
            // The game has been deleted, or was never begun.
            None => {
                self.log.caught_up().await;
                let effect = ratings::effect(&*self.db, &[first], terms.kind, origin).await?;
                effect.is_some()
            }
        };
        let outcome = pairing
            .outcome
            .unwrap_or(Outcome::NoResult(Reason::Recorded));
        Ok(is_rated.then(|| ResultChange {
            origin,
            kind: terms.kind,
            players: PerSide([Some(first), Some(second)]),
            result: RatedResult::of_outcome(terms.kind, outcome),
            is_listed: !stored.map_or(terms.unlisted, |stored| stored.game.header().unlisted),
        }))
    }

    async fn is_admin(&self, organiser: Option<AccountName>) -> Result<bool> {
        let found = accounts::named(&*self.db, organiser.as_slice()).await?;
        Ok(found.iter().any(|account| account.is_admin))
    }
}
