//! What a command, or the passing of time, does to a game.

use super::clock::Owed;
use super::{
    Change, Event, Game, GameError, GameStatus, Gift, Moment, Name, Occupant, Offer, OfferKind,
    Outages,
};
use crate::domain::rules::{MoveText, Outcome, Position, Reason, Side};

const MAX_OFFERS: u32 = 200;
/// A turn that has lost this much gets it back by an event. Less is allowed for without one, so a quick
/// restart and its grace leave a slow game as it was.
const ANNOUNCED_CREDIT_MS: i64 = 6000;
/// Near its deadline a client needs to know of less.
const ANNOUNCED_NEAR_DEADLINE_MS: i64 = 3000;
const NEAR_DEADLINE_MS: i64 = 60_000;
/// No clock feels a delay of under a hundredth of its time, unless it is as long as this.
const NOTICEABLE_DELAY_MS: i64 = 250;
const WAITING_LIMIT_MS: i64 = 7 * 24 * 60 * 60 * 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Takes `side` if it is open or reserved for this occupant, or else the first open seat.
    Join {
        side: Option<Side>,
        name: Option<Name>,
        occupant: Occupant,
    },
    Act {
        side: Side,
        action: Action,
        expected_version: Option<u64>,
    },
    GiveTime(Gift),
    /// An arbiter ends the game.
    Rule {
        outcome: Outcome,
        /// The arbiter's own seat, if they play in this game.
        by: Option<Side>,
    },
}

/// What a seated player can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Move(String),
    /// The move of a client that never claims a draw, so that the server does from here on.
    MoveAndAutoClaim(String),
    Resign,
    Abort,
    Offer(OfferKind),
    Accept(OfferKind),
    Decline(OfferKind),
    /// On the position as it stands, or after the given move.
    ClaimDraw(Option<String>),
}

impl Game {
    /// Judges `command` at `now`. Whatever [`Game::overdue`] gives must be applied first.
    pub fn decide(
        &self,
        command: &Command,
        now: Moment,
        outages: &Outages,
    ) -> Result<Event, GameError> {
        // Servers' clocks differ a little, and a game's time must not run backwards.
        let at = now.max(self.state.updated_at);
        if let Command::Act {
            action,
            expected_version: Some(expected),
            ..
        } = command
        {
            self.check_version(action, *expected)?;
        }
        let deadline = self.true_deadline(at, outages);
        if let Some(outcome) = self
            .state
            .outcome
            .or_else(|| self.outcome_of_delay(deadline, at))
        {
            return Err(GameError::GameOver(outcome.reason()));
        }
        let change = match command {
            Command::Join {
                side,
                name,
                occupant,
            } => Change::Joined {
                side: self.open_seat(*side, *occupant)?,
                name: name.clone(),
                occupant: *occupant,
            },
            Command::Act { side, action, .. } => {
                let left_ms =
                    deadline.map(|deadline| deadline.ms_since(self.runs_from(at, outages)));
                self.act(*side, action, left_ms)?
            }
            Command::GiveTime(gift) => self.judge_gift(*gift)?,
            Command::Rule { .. } if self.state.status() == GameStatus::Waiting => {
                return Err(GameError::NotStarted);
            }
            &Command::Rule { outcome, by } => Change::Ended { side: by, outcome },
        };
        Ok(Event::new(at, change))
    }

    /// The event that time alone has brought about by `now`. Lost time comes back before a deadline is judged.
    pub fn overdue(&self, now: Moment, outages: &Outages) -> Option<Event> {
        let (changed_at, at) = (self.state.updated_at, now.max(self.state.updated_at));
        let Owed { ms, until } = self.owed(at, outages);
        let is_near = || self.deadline() <= Some(at.plus_ms(NEAR_DEADLINE_MS));
        if ms >= ANNOUNCED_CREDIT_MS || (ms >= ANNOUNCED_NEAR_DEADLINE_MS && is_near()) {
            // Dated at the outage's end, so that one that another server reports later still counts.
            // If that end is still to come, the clock is held until then.
            let dated = until?.clamp(changed_at, at);
            let held_ms = until?.ms_since(dated).max(0);
            let credit_ms = ms - held_ms;
            let credit = Event::new(dated, Change::ClockAdjusted { credit_ms });
            return Some(Event { held_ms, ..credit });
        }
        let outcome = self.outcome_of_delay(self.true_deadline(at, outages), at)?;
        Some(Event::new(
            at,
            Change::Ended {
                side: None,
                outcome,
            },
        ))
    }

    /// When the game ends if nobody does anything.
    pub fn deadline(&self) -> Option<Moment> {
        match self.state.status() {
            GameStatus::Waiting => Some(self.header().created_at.plus_ms(WAITING_LIMIT_MS)),
            GameStatus::Active => self.state.clock.as_ref()?.deadline,
            GameStatus::Finished => None,
        }
    }

    /// The deadline, put off by what the outages before `now` have taken.
    pub fn true_deadline(&self, now: Moment, outages: &Outages) -> Option<Moment> {
        Some(self.deadline()?.plus_ms(self.owed(now, outages).ms))
    }

    /// The time from the last change until `stored_at`, if the clock that it started would feel that.
    pub fn noticeable_delay(&self, stored_at: Moment) -> Option<i64> {
        let began = self.state.updated_at;
        let allowed_ms = self.state.clock.as_ref()?.deadline?.ms_since(began);
        let delay_ms = stored_at.ms_since(began);
        (delay_ms > NOTICEABLE_DELAY_MS.min(allowed_ms / 100)).then_some(delay_ms)
    }

    /// `now`, or the later moment up to which [`Game::true_deadline`] has given time back.
    fn runs_from(&self, now: Moment, outages: &Outages) -> Moment {
        let credited = self.state.clock.as_ref().map(|clock| clock.credited_until);
        let until = self.owed(now, outages).until.or(credited);
        until.map_or(now, |until| until.max(now))
    }

    fn owed(&self, now: Moment, outages: &Outages) -> Owed {
        let clock = self.state.clock.as_ref();
        clock.map_or_else(Owed::default, |clock| clock.owed(outages, now))
    }

    fn outcome_of_delay(&self, deadline: Option<Moment>, now: Moment) -> Option<Outcome> {
        deadline.filter(|&deadline| now >= deadline)?;
        let opponent = self.state.line.position.side_to_move().opponent();
        Some(if self.both_have_moved() {
            Outcome::Win(opponent, Reason::Timeout)
        } else if self.is_in_tournament() {
            Outcome::Win(opponent, Reason::Forfeit)
        } else {
            Outcome::NoResult(Reason::Aborted)
        })
    }

    pub fn is_in_tournament(&self) -> bool {
        self.header().tournament.is_some()
    }

    /// A move survives an offer or a change to a clock made since; nothing else does.
    fn check_version(&self, action: &Action, expected: u64) -> Result<(), GameError> {
        let version = self.state.version;
        let oldest = if matches!(action, Action::Move(_) | Action::MoveAndAutoClaim(_)) {
            self.position_version
        } else {
            version
        };
        if (oldest.into()..=version.into()).contains(&expected) {
            return Ok(());
        }
        Err(GameError::StaleVersion { expected, version })
    }

    fn open_seat(&self, wanted: Option<Side>, occupant: Occupant) -> Result<Side, GameError> {
        let is_open = |side: &Side| {
            let seat = &self.state.seats[*side];
            seat.is_open() || (seat.is_reserved && seat.occupant == occupant)
        };
        match wanted {
            Some(side) if is_open(&side) => Ok(side),
            Some(side) => Err(GameError::SeatTaken {
                side: self.kind().side_name(side),
            }),
            None => Side::BOTH
                .into_iter()
                .find(is_open)
                .ok_or(GameError::NoOpenSeat),
        }
    }

    fn act(&self, side: Side, action: &Action, left_ms: Option<i64>) -> Result<Change, GameError> {
        let end = |outcome| {
            Ok(Change::Ended {
                side: Some(side),
                outcome,
            })
        };
        match action {
            Action::Abort if self.is_in_tournament() => Err(GameError::Barred(
                "A tournament game cannot be aborted. Resign instead.",
            )),
            Action::Abort if self.both_have_moved() => Err(GameError::TooLateToAbort),
            Action::Abort => end(Outcome::NoResult(Reason::Aborted)),
            _ if self.state.status() == GameStatus::Waiting => Err(GameError::NotStarted),
            Action::Move(typed) | Action::MoveAndAutoClaim(typed) => {
                let (text, after) = self.judge_move(side, typed)?;
                let claims = self.claims_draws || matches!(action, Action::MoveAndAutoClaim(_));
                let claimed = || claims.then(|| after.grounds_for_draw())?.map(Outcome::Draw);
                Ok(self.moved(
                    side,
                    text,
                    after.status().outcome().or_else(claimed),
                    left_ms,
                    claims,
                ))
            }
            Action::Resign => end(Outcome::Win(side.opponent(), Reason::Resignation)),
            Action::Offer(kind) => self.offer(Offer {
                kind: *kind,
                by: side,
            }),
            Action::Accept(kind) => match (self.open_offer(*kind)?.by, kind) {
                (by, _) if by == side => Err(GameError::OwnOffer(*kind)),
                (_, OfferKind::Draw) => end(Outcome::Draw(Reason::Agreement)),
                (by, OfferKind::Takeback) => Ok(Change::TookBack {
                    side,
                    plies: self.plies_to_undo(by)?,
                }),
            },
            Action::Decline(kind) => self.open_offer(*kind).map(|_| Change::Declined { side }),
            Action::ClaimDraw(None) => {
                self.check_turn(side)?;
                end(Outcome::Draw(
                    self.state
                        .claimable_draw
                        .ok_or(GameError::DrawNotClaimable { after_move: false })?,
                ))
            }
            Action::ClaimDraw(Some(typed)) => {
                let (text, after) = self.judge_move(side, typed)?;
                let reason = after
                    .grounds_for_draw()
                    .ok_or(GameError::DrawNotClaimable { after_move: true })?;
                Ok(self.moved(
                    side,
                    text,
                    after.status().outcome().or(Some(Outcome::Draw(reason))),
                    left_ms,
                    false,
                ))
            }
        }
    }

    fn check_turn(&self, side: Side) -> Result<(), GameError> {
        if self.state.turn() == Some(side) {
            return Ok(());
        }
        Err(GameError::NotYourTurn {
            turn: self.kind().side_name(side.opponent()),
        })
    }

    fn judge_move(&self, side: Side, typed: &str) -> Result<(MoveText, Position), GameError> {
        self.check_turn(side)?;
        let position = &self.state.line.position;
        position.play(typed).map_err(|error| GameError::Move {
            error,
            position: Box::new(position.clone()),
        })
    }

    fn moved(
        &self,
        side: Side,
        text: MoveText,
        outcome: Option<Outcome>,
        left_ms: Option<i64>,
        claims: bool,
    ) -> Change {
        let timed = self.header().time_control.zip(self.state.clock.as_ref());
        let remaining_ms = timed.map(|(control, clock)| match left_ms {
            Some(left_ms) if self.both_have_moved() => {
                control.after_move(left_ms.min(clock.remaining_ms[side]))
            }
            _ => clock.remaining_ms[side],
        });
        Change::Moved {
            side,
            text,
            remaining_ms,
            outcome,
            starts_claiming: claims && !self.claims_draws,
        }
    }

    fn offer(&self, offer: Offer) -> Result<Change, GameError> {
        let barred = match offer.kind {
            OfferKind::Takeback if self.is_in_tournament() => {
                Some("A tournament game has no takebacks.")
            }
            _ if !self.header().rated => None,
            OfferKind::Takeback => Some("A rated game has no takebacks."),
            OfferKind::Draw if self.both_have_moved() => None,
            OfferKind::Draw => {
                Some("A rated game cannot be agreed drawn until both sides have moved.")
            }
        };
        if let Some(why) = barred {
            return Err(GameError::Barred(why));
        }
        if let Some(open) = self.state.offer {
            return Err(GameError::OfferPending {
                kind: open.kind,
                by: self.kind().side_name(open.by),
            });
        }
        if offer.kind == OfferKind::Takeback {
            self.plies_to_undo(offer.by)?;
        }
        if self.offers_made[offer.by] >= MAX_OFFERS {
            return Err(GameError::TooManyOffers(MAX_OFFERS));
        }
        Ok(Change::Offered(offer))
    }

    fn open_offer(&self, kind: OfferKind) -> Result<Offer, GameError> {
        self.state
            .offer
            .filter(|offer| offer.kind == kind)
            .ok_or(GameError::NoOffer(kind))
    }

    /// The asker's last move and any reply to it.
    fn plies_to_undo(&self, asker: Side) -> Result<u8, GameError> {
        let mut recent = self.played.iter().zip(1..=2);
        recent
            .find(|(played, _)| played.ply.side == asker)
            .map(|(_, plies)| plies)
            .ok_or(GameError::NothingToTakeBack)
    }
}
