//! A game between two seats, the same for every kind: a setup plus an append-only list of events.
//!
//! [`Game::decide`] judges a command and gives the event that it causes; [`Game::apply`] folds an
//! event in without judging it again.

mod clock;
mod decide;
mod edit;
mod error;
mod event;
mod gift;
mod history;
mod id;
mod rematch;
mod renaming;
mod request;
mod ruling;
mod seat;
mod setup;
mod state;
mod tags;
mod terms;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rpds::ListSync;

pub use clock::{Clock, Outage, Outages, Pace, THIRTY_DAYS_MS, TimeControl};
pub use decide::{Action, Command};
pub use edit::{Correction, Edit};
pub use error::{Damaged, GameError};
pub use event::{Change, Event, Offer, OfferKind};
pub use gift::Gift;
pub use history::{Line, PlayedMove, RefusedPly};
pub use id::{ChallengeId, GameId, ImportId, RenamingId, TournamentId, WebhookId};
pub use rematch::RematchStatus;
pub use renaming::Renaming;
pub use request::{GameRequest, SeatRequest, Start, read_kind, read_outcome, read_side};
pub use ruling::Ruling;
pub use seat::{Credentials, Level, Name, Occupant, Seat, TokenHash};
pub use setup::{DrawnStart, Ending, Header, MAX_NOTE_BYTES, MAX_PLIES, Note, RecordedMove, Setup};
pub use state::{GameStatus, Ply, State};
pub use tags::{ID_TAG, Tags, UNLISTED_TAG};
pub use terms::Terms;

pub use super::invalid::{Invalid, within};
pub use super::moment::Moment;
use super::opening::{LAST_NAMED_PLY, Namer, Opening};
use super::rules::{Kind, Outcome, PerSide, Reason, Side};

/// A takeback replays at most this many moves.
const PLIES_BETWEEN_SNAPSHOTS: u32 = 16;

/// A move made by a seat, as opposed to one in the opening.
#[derive(Clone, Debug)]
struct Played {
    ply: Ply,
    at: Moment,
    /// Both clocks after the move, which is what a takeback goes back to.
    remaining_ms: Option<PerSide<i64>>,
    /// What each side had been given by then.
    received_ms: PerSide<i64>,
    /// The line after the move, now and then.
    snapshot: Option<Box<Line>>,
}

/// Cloning costs the same however long the game is.
#[derive(Clone, Debug)]
pub struct Game {
    setup: Arc<Setup>,
    /// The game as it was created, which is as far back as a takeback goes.
    created: Arc<State>,
    state: State,
    /// The newest first.
    played: ListSync<Played>,
    offers_made: PerSide<u32>,
    /// The version at which the position last changed.
    position_version: u32,
    namer: Namer,
    claims_draws: bool,
    gifts: gift::Totals,
    /// The seat that ended the game without a move.
    ended_by: Option<Side>,
}

impl Game {
    pub fn new(setup: Setup) -> Result<Game, Damaged> {
        let opening = setup.opening.iter().map(|recorded| &recorded.text);
        let line = Line::new(setup.header.start.clone()).extended(opening)?;
        Ok(Game::opened(setup, line))
    }

    fn opened(setup: Setup, line: Line) -> Game {
        let state = State::at_creation(&setup, line);
        Game {
            namer: Namer::after(
                &setup.header.start,
                setup.opening.iter().map(|mv| mv.text.as_str()),
            ),
            setup: Arc::new(setup),
            created: Arc::new(state.clone()),
            state,
            played: ListSync::default(),
            offers_made: PerSide::default(),
            position_version: 0,
            claims_draws: false,
            gifts: gift::Totals::default(),
            ended_by: None,
        }
    }

    /// This game, which is at version 0, as if it had been created at another moment.
    pub fn created_at(&self, moment: Moment) -> Game {
        let mut setup = Setup::clone(&self.setup);
        setup.header.created_at = moment;
        Game::opened(setup, self.state.line.clone())
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn header(&self) -> &Header {
        &self.setup.header
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn kind(&self) -> Kind {
        self.header().start.kind()
    }

    pub fn opening(&self) -> Option<Opening> {
        self.namer.opening
    }

    pub fn version(&self) -> u32 {
        self.state.version
    }

    /// Folds in the next event. It fails only on a log that no version of `decide` could have written.
    pub fn apply(&mut self, event: &Event) -> Result<(), Damaged> {
        self.state.version += 1;
        self.state.updated_at = event.at;
        match &event.change {
            Change::Joined {
                side,
                name,
                occupant,
            } => {
                let seat = &mut Arc::make_mut(&mut self.state.seats)[*side];
                *seat = Seat {
                    rating: seat.rating,
                    ..Seat::new(name.clone(), *occupant)
                };
                self.start_turn(event.at);
            }
            Change::Moved {
                side,
                text,
                remaining_ms,
                outcome,
                starts_claiming,
            } => {
                self.claims_draws |= starts_claiming;
                self.record_move(*side, text, *remaining_ms, event.at)?;
                if let Some(outcome) = *outcome {
                    self.finish(outcome, event.at);
                }
            }
            Change::Offered(offer) => {
                self.state.offer = Some(*offer);
                self.offers_made[offer.by] += 1;
            }
            Change::Declined { .. } => self.state.offer = None,
            Change::TookBack { plies, .. } => self.take_back(*plies, event.at)?,
            Change::ClockAdjusted { credit_ms } => {
                if let Some(clock) = &mut self.state.clock {
                    clock.credit(*credit_ms, event.at);
                }
            }
            Change::TimeAdded(gift) => self.add_time(*gift),
            Change::Ended { outcome, side } => {
                self.ended_by = *side;
                self.finish(*outcome, event.at);
            }
            Change::Edited { .. } => {}
            Change::Corrected { outcome, .. } => self.state.outcome = Some(*outcome),
            Change::Rated { changes } => {
                for (side, &change) in changes.iter() {
                    Arc::make_mut(&mut self.state.seats)[side].rating_change = Some(change);
                }
            }
        }
        if let (Some(clock), 1..) = (&mut self.state.clock, event.held_ms) {
            clock.credit(event.held_ms, event.at.plus_ms(event.held_ms));
        }
        Ok(())
    }

    fn record_move(
        &mut self,
        side: Side,
        text: &str,
        remaining_ms: Option<i64>,
        at: Moment,
    ) -> Result<(), Damaged> {
        let ply = self.state.line.replay(text)?;
        self.namer.play(text);
        if let (Some(clock), Some(remaining_ms)) = (&mut self.state.clock, remaining_ms) {
            clock.remaining_ms[side] = remaining_ms;
        }
        let remaining_ms = self.state.clock.as_ref().map(|clock| clock.remaining_ms);
        let is_kept = ply.number.is_multiple_of(PLIES_BETWEEN_SNAPSHOTS);
        self.played.push_front_mut(Played {
            ply,
            at,
            remaining_ms,
            received_ms: self.gifts.received_ms,
            snapshot: is_kept.then(|| Box::new(self.state.line.clone())),
        });
        self.state.offer = self
            .state
            .offer
            .filter(|offer| offer.kind == OfferKind::Draw && offer.by == side);
        self.position_changed(at);
        Ok(())
    }

    fn take_back(&mut self, plies: u8, at: Moment) -> Result<(), Damaged> {
        for _ in 0..plies {
            if !self.played.drop_first_mut() {
                return Err(Damaged("a takeback reaches into the opening".into()));
            }
        }
        let (mut base, mut since) = (&self.created.line, Vec::new());
        for played in &self.played {
            if let Some(snapshot) = &played.snapshot {
                base = snapshot;
                break;
            }
            since.push(&played.ply.text);
        }
        self.state.line = base.extended(since.into_iter().rev())?;
        if self.state.line.ply() <= LAST_NAMED_PLY {
            self.namer = Namer::after(&self.header().start, self.moves().map(|mv| mv.as_str()));
        }
        self.state.clock.clone_from(&self.created.clock);
        if let Some(clock) = &mut self.state.clock {
            let last = self.played.first();
            let then = last.and_then(|last| last.remaining_ms);
            let then = then.unwrap_or(clock.remaining_ms);
            // Time that was given since is kept.
            clock.remaining_ms = PerSide::from_fn(|side| {
                let had_ms = last.map_or(0, |last| last.received_ms[side]);
                then[side] + self.gifts.received_ms[side] - had_ms
            });
        }
        self.state.offer = None;
        self.position_changed(at);
        Ok(())
    }

    fn position_changed(&mut self, at: Moment) {
        self.position_version = self.state.version;
        self.state.claimable_draw = self.state.line.position.claimable_draw();
        self.start_turn(at);
    }

    fn start_turn(&mut self, at: Moment) {
        let (turn, running) = (self.state.turn(), self.both_have_moved());
        if let (Some(clock), Some(side), Some(control)) =
            (&mut self.state.clock, turn, self.setup.header.time_control)
        {
            clock.start_turn(
                at,
                if running {
                    clock.remaining_ms[side]
                } else {
                    control.first_move_ms
                },
            );
        }
    }

    fn finish(&mut self, outcome: Outcome, at: Moment) {
        self.state.outcome = Some(outcome);
        self.state.finished_at = Some(at);
        self.state.offer = None;
        if let Some(clock) = &mut self.state.clock {
            clock.deadline = None;
            if matches!(
                outcome.reason(),
                Reason::Timeout | Reason::TimeoutVsInsufficientMaterial
            ) {
                clock.remaining_ms[self.state.line.position.side_to_move()] = 0;
            }
        }
    }

    /// The same game, with each player under the name that `name` gives.
    pub fn renamed(&self, name: impl Fn(&Seat) -> Option<Name>) -> Game {
        let mut game = self.clone();
        for seat in &mut Arc::make_mut(&mut game.state.seats).0 {
            seat.name = name(seat);
        }
        game
    }

    /// The opening does not count: nobody at the board made those moves.
    pub fn both_have_moved(&self) -> bool {
        self.played.len() >= 2
    }
}
