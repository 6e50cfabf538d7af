//! Requested byes: an entrant of a Swiss sits out a round that is not yet paired.

use super::{Pairing, Result, Tournament, TournamentError, Who, dutch};

/// A larger field takes too long to pair on trial, and all but always has a pairing.
const MOST_PAIRED_ON_TRIAL: usize = 64;

impl Tournament {
    /// It replaces an earlier request for the same round.
    pub fn request_bye(&mut self, who: &Who, round: u32, score: u32) -> Result {
        let place = self.check_bye(who, round)?;
        if self.entrants[place].has_withdrawn() {
            return TournamentError::misfit(
                "This entrant has withdrawn, and must come back before they can have a bye.",
            );
        }
        let mut playing = self.playing_in(round);
        playing[place] = false;
        if self.started_at.is_some() && playing.iter().filter(|&&plays| plays).count() < 2 {
            return TournamentError::misfit(format!(
                "This bye would leave fewer than 2 entrants to play round {round}."
            ));
        }
        self.entrants[place].byes.insert(round, score);
        Ok(())
    }

    pub fn cancel_bye(&mut self, who: &Who, round: u32) -> Result {
        let place = self.check_bye(who, round)?;
        self.entrants[place].byes.remove(&round);
        Ok(())
    }

    fn check_bye(&self, who: &Who, round: u32) -> Result<usize> {
        self.check_not_over()?;
        if !self.plan.format.is_swiss() {
            return TournamentError::misfit(
                "Only a Swiss has requested byes. In a round robin, enter a forfeit.",
            );
        }
        if !(1..=self.rounds()).contains(&round) {
            return TournamentError::misfit(format!(
                "This tournament has rounds 1 to {}, and no round {round}.",
                self.rounds()
            ));
        }
        if round <= self.round {
            return Err(TournamentError::RoundPaired(round));
        }
        self.find(who)
    }

    /// A round with no legal pairing ends the tournament for good. The organiser can still avert that by taking a bye back.
    pub(super) fn check_byes_leave_a_pairing(&self) -> Result {
        let round = self.round + 1;
        let mut present = self.entrants.iter().filter(|one| !one.has_withdrawn());
        let playing = self.playing_in(round);
        if present.any(|entrant| entrant.byes.contains_key(&round))
            && playing.iter().filter(|&&plays| plays).count() <= MOST_PAIRED_ON_TRIAL
            && dutch::pair(&self.sheets(), &playing, round == self.rounds()).is_none()
        {
            return Err(TournamentError::TooManyByes(round));
        }
        Ok(())
    }

    /// Whether each entrant is to be paired.
    pub(super) fn playing_in(&self, round: u32) -> Vec<bool> {
        let entrants = self.entrants.iter();
        Vec::from_iter(
            entrants.map(|entrant| !entrant.has_withdrawn() && !entrant.byes.contains_key(&round)),
        )
    }

    /// Turns the requests for a round that has just been paired into its last boards.
    pub(super) fn grant_byes(&mut self, round: u32) {
        for (place, entrant) in self.entrants.iter_mut().enumerate() {
            let requested = entrant.byes.remove(&round);
            if requested.is_some() && !entrant.has_withdrawn() {
                self.pairings.push(Pairing {
                    requested,
                    ..Pairing::new(round, (place, None), 0)
                });
            }
        }
    }
}
