//! Plays the seats that bots hold.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::pool::Urgency;
use super::{Result, Service, ServiceError};
use crate::domain::game::{Action, Command, Game, GameId, Level, Line, Moment, OfferKind, Pace};
use crate::domain::review::{Evaluation, Proof};
use crate::domain::rules::{Position, Side};
use crate::engine::{Analysis, Budget, Engines};
use crate::store::StoredGame;

/// How long the server that stored a move has a bot's turn to itself.
pub const GRACE_MS: i64 = 3000;
/// Games past these counts wait for a later sweep. The larger is kept for games with a person.
const MAX_GAMES_BETWEEN_BOTS: usize = 2000;
const MAX_GAMES: usize = 10_000;
/// A bot that is this far behind stands worse; a smaller gap may be only the first player's edge.
const WORSE_BELOW_PERCENT: f64 = 35.0;
const TIME_TO_WEIGH_A_DRAW: Duration = Duration::from_millis(150);
/// What a bot searches for when its time went on waiting for a thread.
const HURRIED_SEARCH: Duration = Duration::from_millis(4);

/// The games that this server's bots are busy with, and whether each has changed since it was read.
#[derive(Default)]
pub struct Roster(Mutex<HashMap<GameId, bool>>);

/// What a bot has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duty {
    side: Side,
    level: Level,
    /// The offer to answer; otherwise it is the bot's move.
    offer: Option<OfferKind>,
}

pub fn duty(game: &Game) -> Option<Duty> {
    let state = game.state();
    let for_bot = |side, offer| {
        Some(Duty {
            side,
            level: state.seats[side].bot()?,
            offer,
        })
    };
    let answer = state
        .offer
        .and_then(|offer| for_bot(offer.by.opponent(), Some(offer.kind)));
    answer.or_else(|| for_bot(state.turn()?, None))
}

impl Service {
    pub(super) fn wake_bot(self: &Arc<Self>, stored: &StoredGame) {
        if duty(&stored.game).is_none() {
            return;
        }
        let most = if urgency(&stored.game) == Urgency::BotFacingBot {
            MAX_GAMES_BETWEEN_BOTS
        } else {
            MAX_GAMES
        };
        let mut roster = self.bots.0.lock();
        if let Some(changed) = roster.get_mut(&stored.id) {
            *changed = true;
        } else if roster.len() < most {
            roster.insert(stored.id, false);
            self.runtime.spawn(self.clone().attend(stored.id));
        }
    }

    async fn attend(self: Arc<Self>, id: GameId) {
        loop {
            // After a failure the game stays due, and a later sweep comes back to it.
            if let Err(ServiceError::Internal(error)) = self.do_duties(id).await {
                tracing::error!(game = %id, error, "a bot could not play");
            }
            let mut roster = self.bots.0.lock();
            if roster.insert(id, false) != Some(true) {
                roster.remove(&id);
                return;
            }
        }
    }

    async fn do_duties(&self, id: GameId) -> Result<()> {
        let mut watch = self.hub.watch(id)?;
        // Kept across offers, so that making them does not eat the bot's clock.
        let mut plan: Option<(Line, Action)> = None;
        let mut stored = self.game(id).await?;
        while let Some(duty) = duty(&stored.game) {
            let line = &stored.game.state().line;
            let action = match (duty.offer, &plan) {
                (Some(OfferKind::Takeback), _) => Action::Accept(OfferKind::Takeback),
                (Some(OfferKind::Draw), _) => self.weigh_draw(&stored.game, duty).await?,
                (None, Some((planned_for, action))) if planned_for == line => action.clone(),
                (None, _) => {
                    let overtaken = watch.until(|latest| {
                        latest.version() > stored.version() && overtakes(latest, line)
                    });
                    tokio::select! {
                        action = self.choose_move(&stored.game, duty) => plan = Some((line.clone(), action?)),
                        latest = overtaken => drop(latest.ok_or_else(ServiceError::stopping)?),
                    }
                    stored = self.game(id).await?;
                    continue;
                }
            };
            stored = self.play_for_bot(&stored, duty.side, action).await?;
        }
        Ok(())
    }

    /// Acts on exactly this version or not at all, and gives the game as it then stands.
    async fn play_for_bot(
        &self,
        stored: &StoredGame,
        side: Side,
        action: Action,
    ) -> Result<Arc<StoredGame>> {
        self.learn_outages(&stored.game).await?;
        let (now, overdue) = self.overdue(&stored.game).await?;
        let event = match overdue {
            Some(event) => event,
            None => (stored.game.decide(
                &Command::Act {
                    side,
                    action,
                    expected_version: None,
                },
                now,
            ))
            .map_err(|error| ServiceError::Internal(format!("its choice was refused: {error}")))?,
        };
        self.append_or_reload(stored, event).await
    }

    async fn choose_move(&self, game: &Game, Duty { side, level, .. }: Duty) -> Result<Action> {
        let can_claim = game.state().claimable_draw.is_some();
        let play = move |engines: &mut Engines, position: &Position, budget: &Budget| {
            engines.play(position, level, budget, rand::random())
        };
        let found = self
            .search_in_time(game, Engines::budget(game.kind(), level), play)
            .await?;
        if can_claim && found.evaluation.win_percent_of(side) <= 50.0 {
            return Ok(Action::ClaimDraw(None));
        }
        let chosen = found
            .line
            .first()
            .ok_or_else(|| ServiceError::Internal("its search found no move".into()))?;
        Ok(Action::Move(chosen.to_string()))
    }

    async fn weigh_draw(&self, game: &Game, Duty { side, .. }: Duty) -> Result<Action> {
        let found = self
            .search_in_time(game, Budget::time(TIME_TO_WEIGH_A_DRAW), Engines::analyse)
            .await?;
        Ok(match takes_draw(found.evaluation, side) {
            true => Action::Accept(OfferKind::Draw),
            false => Action::Decline(OfferKind::Draw),
        })
    }

    /// Searches within `usual` and within what the clock affords, the wait for a thread included.
    async fn search_in_time(
        &self,
        game: &Game,
        usual: Budget,
        search: impl Fn(&mut Engines, &Position, &Budget) -> Analysis + Copy + Send + 'static,
    ) -> Result<Analysis> {
        let (asked, allowed) = (Instant::now(), affordable(game, self.now()));
        let run = |urgency| {
            let (position, usual) = (game.state().line.position.clone(), usual.clone());
            self.pool.run(urgency, move |engines, stop| {
                let time = allowed
                    .saturating_sub(asked.elapsed())
                    .max(HURRIED_SEARCH)
                    .min(usual.time);
                search(
                    engines,
                    &position,
                    &Budget {
                        time,
                        stop,
                        ..usual
                    },
                )
            })
        };
        let patience = allowed.saturating_add(allowed / 4 + 2 * HURRIED_SEARCH);
        match tokio::time::timeout(patience, run(urgency(game))).await {
            Ok(found) => found,
            Err(_) => run(Urgency::BotShortOfTime).await,
        }
    }
}

fn takes_draw(evaluation: Evaluation, side: Side) -> bool {
    evaluation.proven == Some(Proof::Draw) || evaluation.win_percent_of(side) < WORSE_BELOW_PERCENT
}

/// Whether a search of `line` has become pointless.
fn overtakes(latest: &StoredGame, line: &Line) -> bool {
    let state = latest.game.state();
    state.outcome.is_some()
        || state.line != *line
        || state
            .offer
            .is_some_and(|offer| offer.kind == OfferKind::Takeback)
}

fn urgency(game: &Game) -> Urgency {
    match game.state().seats.0.iter().all(|seat| seat.bot().is_some()) {
        true => Urgency::BotFacingBot,
        false => Urgency::BotFacingPerson,
    }
}

/// What the side to move can spend on this move and still finish the game.
fn affordable(game: &Game, now: Moment) -> Duration {
    /// For storing the move.
    const MARGIN_MS: i64 = 50;
    let Some((deadline, control)) = game.deadline().zip(game.header().time_control) else {
        return Duration::MAX;
    };
    let left_ms = deadline.ms_since(now) - MARGIN_MS;
    let share_ms = match control.pace {
        Pace::Increment { increment_ms, .. } => left_ms / 40 + increment_ms / 2,
        Pace::PerMove { .. } => left_ms,
    };
    Duration::from_millis(share_ms.min(left_ms / 2).max(1).unsigned_abs())
}
