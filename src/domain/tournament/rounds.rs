//! The course of a tournament: its start, each round's pairing and games, and its end.

use super::plan::rounds_to_meet_all;
use super::{
    BoardResult, Entrant, Format, Pairing, Player, Result, Tournament, TournamentError,
    TournamentStatus, berger, dutch,
};
use crate::domain::game::{GameId, Header, Moment, Name, Occupant, Seat, Setup, Tags};
use crate::domain::rating::Rating;
use crate::domain::rules::{Outcome, PerSide, Reason, StartError};

impl Tournament {
    pub fn rounds(&self) -> u32 {
        self.plan.format.rounds(self.entrants.len())
    }

    /// Gives the numbers, and has the first round paired at the next [`Tournament::advance`].
    pub fn start(&mut self, now: Moment) -> Result {
        self.check_not_over()?;
        let entrants = self.entrants.len();
        let most = rounds_to_meet_all(entrants);
        match self.plan.format {
            _ if self.started_at.is_some() => Err(TournamentError::Started),
            _ if entrants < 2 => Err(TournamentError::TooFewEntrants(entrants)),
            Format::Swiss { rounds } if rounds as usize > most => {
                Err(TournamentError::TooManyRounds {
                    rounds,
                    entrants,
                    most,
                })
            }
            _ => {
                self.begin(now);
                Ok(())
            }
        }
    }

    fn begin(&mut self, now: Moment) {
        // An unrated guest comes last, as on any arbiter's list.
        let rating = |entrant: &Entrant| match (entrant.rating, entrant.player) {
            (Some(rating), _) => rating,
            (None, Player::Guest) => f64::NEG_INFINITY,
            (None, _) => Rating::default().glicko.rating,
        };
        self.entrants
            .sort_by(|one, other| rating(other).total_cmp(&rating(one)));
        self.status = TournamentStatus::Running;
        self.swaps_last_rounds = true;
        (self.started_at, self.next_round_at) = (Some(now), Some(now));
    }

    /// Has the next round paired at the next [`Tournament::advance`].
    pub fn call_next_round(&mut self, now: Moment) -> Result {
        self.check_not_over()?;
        match self.unsettled().count() {
            _ if self.started_at.is_none() => Err(TournamentError::NotStarted),
            0 => {
                self.check_byes_leave_a_pairing()?;
                self.next_round_at = Some(now);
                Ok(())
            }
            games => Err(TournamentError::RoundInPlay {
                round: self.round,
                games,
            }),
        }
    }

    /// Whether the next round is due, and only waits to be paired.
    pub fn is_round_called(&self, now: Moment) -> bool {
        self.next_round_at.is_some_and(|at| at <= now)
    }

    /// When time alone will change something.
    pub fn due_at(&self) -> Option<Moment> {
        match self.status {
            TournamentStatus::Open => self.plan.starts_at,
            _ => self.next_round_at,
        }
    }

    /// Whether [`Tournament::advance`] may start the tournament, or follow a round that is over.
    pub fn may_pair(&self, now: Moment) -> bool {
        match self.status {
            TournamentStatus::Open => self.due_at().is_some_and(|at| at <= now),
            TournamentStatus::Running => self.unsettled().next().is_none(),
            TournamentStatus::Finished | TournamentStatus::Cancelled => false,
        }
    }

    fn unsettled(&self) -> impl Iterator<Item = &Pairing> {
        self.pairings.iter().filter(|pairing| !pairing.is_settled())
    }

    /// Does all that is due at `now`. Gives the pairings whose games are to be created.
    ///
    /// `new_game` gives an id for a game between these players, or none if it has to wait for room.
    pub fn advance(
        &mut self,
        now: Moment,
        mut new_game: impl FnMut([Player; 2]) -> Option<GameId>,
    ) -> Vec<Pairing> {
        if self.status == TournamentStatus::Open && self.may_pair(now) {
            match self.start(now) {
                Ok(()) => {}
                // Nobody is there to be refused, so it lasts for as long as it can be paired.
                Err(TournamentError::TooManyRounds { .. }) => self.begin(now),
                Err(error) => self.end(TournamentStatus::Cancelled, Some(error.to_string()), now),
            }
        }
        let mut launched = Vec::new();
        let mut from = self
            .pairings
            .iter()
            .position(|pairing| !pairing.is_settled())
            .unwrap_or(self.pairings.len());
        let (mut in_play, last_round) = (0, self.round);
        loop {
            let is_waiting = self.launch(from, &mut in_play, &mut launched, &mut new_game);
            if is_waiting || !self.is_round_due(in_play, self.round > last_round, now) {
                return launched;
            }
            from = self.pairings.len();
            self.pair_round(now);
            if self.plan.over_the_board {
                self.forfeit_absent(from);
            }
        }
    }

    /// Goes through the pairings from index `from`. Tells whether one has to wait for room.
    fn launch(
        &mut self,
        from: usize,
        in_play: &mut u32,
        launched: &mut Vec<Pairing>,
        new_game: &mut impl FnMut([Player; 2]) -> Option<GameId>,
    ) -> bool {
        if self.plan.over_the_board && !self.is_over() {
            *in_play = self.unsettled().count() as u32;
            return false;
        }
        self.forfeit_absent(from);
        *in_play += self.pairings[from..]
            .iter()
            .filter_map(Pairing::game_in_play)
            .count() as u32;
        let mut is_waiting = false;
        for pairing in &mut self.pairings[from..] {
            let (Some(second), None, None) = (pairing.second, pairing.game, pairing.outcome) else {
                continue;
            };
            if self.plan.games_at_once.is_none_or(|most| *in_play < most) {
                pairing.game =
                    new_game([pairing.first, second].map(|place| self.entrants[place].player));
            }
            if pairing.game.is_none() {
                is_waiting = true;
                continue;
            }
            launched.push(*pairing);
            *in_play += 1;
        }
        is_waiting
    }

    /// From index `from`, settles the boards that have not begun and never will: an entrant has left, or the tournament is over.
    fn forfeit_absent(&mut self, from: usize) {
        for pairing in &mut self.pairings[from..] {
            let (Some(second), None, None) = (pairing.second, pairing.game, pairing.outcome) else {
                continue;
            };
            if self.finished_at.is_some() {
                pairing.outcome = Some(Outcome::NoResult(Reason::Aborted));
                continue;
            }
            let absent = [pairing.first, second].map(|place| self.entrants[place].has_withdrawn());
            pairing.result = match absent {
                [true, true] => Some(BoardResult::BothForfeited),
                [true, false] => Some(BoardResult::FirstForfeited),
                [false, true] => Some(BoardResult::SecondForfeited),
                [false, false] => None,
            };
            pairing.outcome = pairing.result.map(|result| result.outcome(Reason::Forfeit));
        }
    }

    /// Once a round is over, this also ends the tournament or sets the time of the next.
    fn is_round_due(&mut self, in_play: u32, has_just_paired: bool, now: Moment) -> bool {
        let (plan, is_last) = (&self.plan, self.round >= self.rounds());
        if self.status != TournamentStatus::Running {
            return false;
        }
        if in_play > 0 {
            // A match has one game in a round, so it can have several at once only if rounds overlap.
            // Where there are pauses, its games start in sets, and the pause follows the set.
            let has_pauses = plan.manual_rounds || plan.round_gap_ms > 0;
            let overlaps = self.is_match() && (has_just_paired || !has_pauses);
            // After a withdrawal it ends, but not before its games in play have.
            let goes_on = !is_last && self.entrants.iter().all(|entrant| !entrant.has_withdrawn());
            return overlaps && goes_on && plan.games_at_once.is_some_and(|most| in_play < most);
        }
        if is_last {
            self.end(TournamentStatus::Finished, None, now);
            return false;
        }
        if !plan.manual_rounds {
            self.next_round_at
                .get_or_insert(now.plus_ms(plan.round_gap_ms));
        }
        self.is_round_called(now)
    }

    pub(super) fn is_match(&self) -> bool {
        !self.plan.format.is_swiss() && self.entrants.len() == 2
    }

    fn pair_round(&mut self, now: Moment) {
        let round = self.round + 1;
        let present = Vec::from_iter(self.entrants.iter().map(|entrant| !entrant.has_withdrawn()));
        let paired = match self.plan.format {
            _ if present.iter().filter(|&&is_present| is_present).count() < 2 && (self.plan.format.is_swiss() || self.is_match()) => {
                Err(format!("Fewer than 2 entrants were left for round {round}."))
            }
            Format::RoundRobin { cycles } => {
                let entrants = present.len();
                let swaps = |cycle| self.swaps_last_rounds && berger::needs_swap(entrants, cycles, cycle);
                let mut pairings = berger::pair(entrants, round, swaps);
                // A bye may be worth points, so one who has left gets none.
                pairings.retain(|pairing| pairing.second.is_some() || present[pairing.first]);
                Ok(pairings)
            }
            Format::Swiss { rounds } => self.pair_swiss(round, rounds).ok_or_else(|| {
                format!("No legal pairing was left for round {round}: nobody may meet twice, have a second bye or have one side too often.")
            }),
        };
        match paired {
            Ok(pairings) => {
                self.pairings.extend(pairings);
                self.grant_byes(round);
                (self.round, self.next_round_at) = (round, None);
            }
            Err(reason) => self.end(TournamentStatus::Finished, Some(reason), now),
        }
    }

    fn pair_swiss(&self, round: u32, rounds: u32) -> Option<Vec<Pairing>> {
        let boards = dutch::pair(&self.sheets(), &self.playing_in(round), round == rounds)?;
        let games_before = self
            .pairings
            .iter()
            .filter(|pairing| pairing.second.is_some())
            .count();
        Some(Pairing::of_round(round, boards, games_before))
    }

    /// The game of a pairing, still without its players' ratings.
    pub fn setup(&self, pairing: &Pairing, now: Moment) -> std::result::Result<Setup, StartError> {
        let entrants = [pairing.first, pairing.second.unwrap_or(pairing.first)]
            .map(|place| &self.entrants[place]);
        let seats = PerSide(entrants.map(|entrant| match entrant.player {
            Player::Account(account) => Seat::of_account(account, None),
            Player::Bot(level) => Seat::new(
                Some(Name::restore(entrant.name.clone())),
                Occupant::Bot(level),
            ),
            Player::Guest | Player::Anonymous => {
                Seat::new(Some(Name::restore(entrant.name.clone())), Occupant::ERASED)
            }
        }));
        // A large odd step, so that openings in a row get unlike seeds.
        let seed = self
            .seed
            .wrapping_add(pairing.opening.wrapping_mul(0x9e37_79b9));
        let header = self.plan.terms_of(pairing.opening).header(seed, now)?;
        let header = Header {
            tags: Tags::restore(vec![
                ("Event".into(), self.plan.name.clone()),
                ("Round".into(), pairing.round.to_string()),
            ]),
            rated: header.rated && seats.0.iter().all(|seat| seat.account().is_some()),
            tournament: Some(self.id),
            ..header
        };
        Ok(Setup::new(header, seats, []))
    }
}
