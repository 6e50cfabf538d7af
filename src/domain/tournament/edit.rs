//! Edits a tournament's plan. An edit applies to later rounds, and games that already exist stay as they are.

use super::plan::rounds_to_meet_all;
use super::{Format, Plan, Result, Tournament, TournamentError};
use crate::domain::game::{Moment, TimeControl};

/// A field that is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanEdit {
    pub name: Option<String>,
    pub rounds: Option<u32>,
    pub starts_at: Option<Option<Moment>>,
    pub time_control: Option<TimeControl>,
    pub round_gap_ms: Option<i64>,
    pub manual_rounds: Option<bool>,
    pub unlisted: Option<bool>,
}

impl PlanEdit {
    /// All that an edit can change.
    fn of(plan: &Plan) -> PlanEdit {
        PlanEdit {
            name: Some(plan.name.clone()),
            rounds: Some(plan.format.rounds(0)),
            starts_at: Some(plan.starts_at),
            time_control: plan.terms.time_control,
            round_gap_ms: Some(plan.round_gap_ms),
            manual_rounds: Some(plan.manual_rounds),
            unlisted: Some(plan.terms.unlisted),
        }
    }
}

impl Plan {
    /// `earlier` is a plan of the same tournament.
    pub fn differs_from(&self, earlier: &Plan) -> bool {
        PlanEdit::of(self) != PlanEdit::of(earlier)
    }
}

impl Tournament {
    pub fn edit(&mut self, edit: &PlanEdit, now: Moment) -> Result {
        self.check_not_over()?;
        let mut plan = self.plan.clone();
        if let Some(rounds) = edit.rounds {
            self.check_rounds(rounds)?;
            plan.format = Format::Swiss { rounds };
        }
        if let Some(starts_at) = edit.starts_at.filter(|&at| at != plan.starts_at) {
            if self.started_at.is_some() {
                return Err(TournamentError::Started);
            }
            plan.starts_at = starts_at;
            plan.check_start_is_ahead(now)?;
        }
        if edit.time_control.is_some() && plan.over_the_board {
            return TournamentError::misfit("A tournament over the board has no clock here.");
        }
        plan.name = edit.name.clone().unwrap_or(plan.name);
        plan.terms.time_control = edit.time_control.or(plan.terms.time_control);
        plan.terms.unlisted = edit.unlisted.unwrap_or(plan.terms.unlisted);
        plan.round_gap_ms = edit.round_gap_ms.unwrap_or(plan.round_gap_ms);
        plan.manual_rounds = edit.manual_rounds.unwrap_or(plan.manual_rounds);
        if !plan.differs_from(&self.plan) {
            return Ok(());
        }
        // A pause that is under way follows the new plan.
        if let Some(at) = self.next_round_at.filter(|&at| at > now) {
            let longer_ms = plan.round_gap_ms - self.plan.round_gap_ms;
            self.next_round_at = (!plan.manual_rounds).then(|| at.plus_ms(longer_ms));
        }
        self.plan = plan;
        let last = self.rounds();
        for entrant in &mut self.entrants {
            entrant.byes.retain(|&round, _| round <= last);
        }
        self.revision += 1;
        Ok(())
    }

    fn check_rounds(&self, rounds: u32) -> Result {
        let entrants = self.entrants.len();
        let most = rounds_to_meet_all(entrants);
        if !self.plan.format.is_swiss() {
            TournamentError::misfit("A round robin's rounds follow from its entrants and cycles.")
        } else if rounds < self.round {
            TournamentError::misfit(format!(
                "Round {} has already been paired, so there cannot be fewer rounds. Finish the tournament to end it now.",
                self.round
            ))
        } else if self.started_at.is_some() && rounds > self.rounds() && rounds as usize > most {
            Err(TournamentError::TooManyRounds {
                rounds,
                entrants,
                most,
            })
        } else {
            Ok(())
        }
    }
}
