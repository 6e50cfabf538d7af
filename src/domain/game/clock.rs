use std::ops::RangeInclusive;

use super::{Invalid, Moment};
use crate::domain::rules::PerSide;

/// The longest time that a request may name.
pub const THIRTY_DAYS_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const DURATIONS_MS: RangeInclusive<i64> = 100..=THIRTY_DAYS_MS;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const USUAL_FIRST_MOVE_MS: i64 = 5 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub pace: Pace,
    /// What each side has for its first move, before the clocks run.
    pub first_move_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Increment { initial_ms: i64, increment_ms: i64 },
    PerMove { per_move_ms: i64 },
}

impl TimeControl {
    pub fn new(
        initial_ms: Option<i64>,
        increment_ms: Option<i64>,
        per_move_ms: Option<i64>,
        first_move_ms: Option<i64>,
    ) -> Result<TimeControl, Invalid> {
        let pace = match (initial_ms, increment_ms, per_move_ms) {
            (Some(initial), increment, None) => Pace::Increment {
                initial_ms: within("initial_ms", initial, DURATIONS_MS)?,
                increment_ms: within("increment_ms", increment.unwrap_or(0), 0..=THIRTY_DAYS_MS)?,
            },
            (None, None, Some(per_move)) => Pace::PerMove {
                per_move_ms: within("per_move_ms", per_move, DURATIONS_MS)?,
            },
            _ => {
                return Err(Invalid::Options(
                    "A clock has either initial_ms and increment_ms, or per_move_ms.".into(),
                ));
            }
        };
        let usual = USUAL_FIRST_MOVE_MS.max(per_move_ms.unwrap_or(0));
        Ok(TimeControl {
            pace,
            first_move_ms: within(
                "first_move_ms",
                first_move_ms.unwrap_or(usual),
                DURATIONS_MS,
            )?,
        })
    }

    pub fn starting_ms(self) -> i64 {
        match self.pace {
            Pace::Increment { initial_ms, .. } => initial_ms,
            Pace::PerMove { per_move_ms } => per_move_ms,
        }
    }

    /// Whether its players must stay at the board, as opposed to playing by correspondence.
    pub fn is_live(self) -> bool {
        self.starting_ms() < DAY_MS
    }

    /// A player's time for the next turn, after moving with `left_ms` to spare.
    pub(super) fn after_move(self, left_ms: i64) -> i64 {
        match self.pace {
            Pace::Increment { increment_ms, .. } => left_ms + increment_ms,
            Pace::PerMove { per_move_ms } => per_move_ms,
        }
    }
}

fn within(name: &str, ms: i64, range: RangeInclusive<i64>) -> Result<i64, Invalid> {
    super::within(&format!("clock.{name}"), ms, range).map_err(Invalid::Options)
}

/// A stretch of time in which a player may have been unable to move. It may end in the future.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outage {
    pub from: Moment,
    pub until: Moment,
}

/// Outages in order, with those that overlap made one, so that no time is given back twice.
#[derive(Clone, Debug, Default)]
pub struct Outages(Vec<Outage>);

impl Outages {
    pub fn add(&mut self, mut new: Outage) {
        let first = self.0.partition_point(|known| known.until < new.from);
        let end = first + self.0[first..].partition_point(|known| known.from <= new.until);
        for known in &self.0[first..end] {
            new.from = new.from.min(known.from);
            new.until = new.until.max(known.until);
        }
        self.0.splice(first..end, [new]);
    }

    /// When clocks run again: `now`, unless that is inside an outage.
    pub fn resume_at(&self, now: Moment) -> Moment {
        let current = self.after(now).next().filter(|part| part.from == now);
        current.map_or(now, |part| part.until)
    }

    /// The parts that lie after this moment.
    fn after(&self, from: Moment) -> impl Iterator<Item = Outage> {
        let recent = self.0[self.0.partition_point(|known| known.until <= from)..].iter();
        recent.map(move |known| Outage {
            from: known.from.max(from),
            until: known.until,
        })
    }
}

/// The time that outages take from a turn, and that it has not yet got back. One that has begun counts whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Owed {
    pub ms: i64,
    /// The end of the last of them.
    pub until: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    /// As of the start of this turn.
    pub remaining_ms: PerSide<i64>,
    /// When the side to move runs out; none unless the game is active.
    pub deadline: Option<Moment>,
    /// Outages before this moment are not this turn's, or have been given back already.
    pub credited_until: Moment,
}

impl Clock {
    pub(super) fn start_turn(&mut self, at: Moment, allowed_ms: i64) {
        self.deadline = Some(at.plus_ms(allowed_ms));
        self.credited_until = at;
    }

    pub(super) fn credit(&mut self, credit_ms: i64, at: Moment) {
        self.deadline = self.deadline.map(|deadline| deadline.plus_ms(credit_ms));
        self.credited_until = at;
    }

    pub(super) fn owed(&self, outages: &Outages, now: Moment) -> Owed {
        let mut owed = Owed::default();
        for Outage { from, until } in outages.after(self.credited_until) {
            let was_running = |deadline: Moment| from < deadline.plus_ms(owed.ms);
            if from >= now || !self.deadline.is_some_and(was_running) {
                break;
            }
            owed.ms += until.ms_since(from);
            owed.until = Some(until);
        }
        owed
    }
}
