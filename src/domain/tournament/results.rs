//! What a board scores: taken from its game, or entered and corrected by the organiser.

use std::collections::BTreeSet;

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::sheet::{DRAW, WIN};
use super::{Pairing, Player, Result, Tournament, TournamentError, Withdrawal};
use crate::domain::game::{GameId, Moment};
use crate::domain::rules::{Outcome, Reason, Side};

pub const MAX_CORRECTIONS: usize = 5000;

/// The names are stored and sent, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
pub enum BoardResult {
    #[strum(serialize = "1-0")]
    FirstWon,
    #[strum(serialize = "0-1")]
    SecondWon,
    #[strum(serialize = "1/2-1/2")]
    Drawn,
    #[strum(serialize = "0-0")]
    BothLost,
    #[strum(serialize = "+/-")]
    SecondForfeited,
    #[strum(serialize = "-/+")]
    FirstForfeited,
    #[strum(serialize = "-/-")]
    BothForfeited,
}

impl BoardResult {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Also as it is written on a slip: `½ – ½`, `1:0`, `0,5-0,5` or `+ -`.
    pub fn read(typed: &str) -> Option<BoardResult> {
        let plain = String::from_iter(typed.chars().filter_map(|c| match c {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
            '\u{feff}' | '\u{200b}' => None,
            c => Some(c).filter(|c| !c.is_whitespace()),
        }));
        let halves = ["½", "0.5", "0,5"].into_iter();
        let plain = halves.fold(plain, |text, half| text.replace(half, "1/2"));
        match plain.as_str() {
            "1/2" | "=" => Some(BoardResult::Drawn),
            "+-" | "+:-" => Some(BoardResult::SecondForfeited),
            "-+" | "-:+" => Some(BoardResult::FirstForfeited),
            "--" | "-:-" => Some(BoardResult::BothForfeited),
            _ => plain.replace(':', "-").parse().ok(),
        }
    }

    /// What a game's `outcome` scores. A ruling on a game in which a side never moved is a forfeit.
    pub fn of(outcome: Outcome, both_have_moved: bool) -> BoardResult {
        let is_played = match outcome.reason() {
            Reason::Forfeit | Reason::Aborted => false,
            Reason::Adjudication => both_have_moved,
            _ => true,
        };
        match (outcome, is_played) {
            (Outcome::Win(Side::One, _), true) => BoardResult::FirstWon,
            (Outcome::Win(Side::One, _), false) => BoardResult::SecondForfeited,
            (Outcome::Win(Side::Two, _), true) => BoardResult::SecondWon,
            (Outcome::Win(Side::Two, _), false) => BoardResult::FirstForfeited,
            (Outcome::Draw(_), _) => BoardResult::Drawn,
            (Outcome::NoResult(_), true) => BoardResult::BothLost,
            (Outcome::NoResult(_), false) => BoardResult::BothForfeited,
        }
    }

    /// `reason` is for a game that was played.
    pub fn outcome(self, reason: Reason) -> Outcome {
        match self {
            BoardResult::FirstWon => Outcome::Win(Side::One, reason),
            BoardResult::SecondWon => Outcome::Win(Side::Two, reason),
            BoardResult::Drawn => Outcome::Draw(reason),
            BoardResult::BothLost => Outcome::NoResult(reason),
            BoardResult::SecondForfeited => Outcome::Win(Side::One, Reason::Forfeit),
            BoardResult::FirstForfeited => Outcome::Win(Side::Two, Reason::Forfeit),
            BoardResult::BothForfeited => Outcome::NoResult(Reason::Forfeit),
        }
    }

    pub fn is_played(self) -> bool {
        self.outcome(Reason::Recorded).reason() != Reason::Forfeit
    }

    pub fn score(self, side: Side) -> u32 {
        match self.outcome(Reason::Recorded) {
            Outcome::Win(winner, _) if winner == side => WIN,
            Outcome::Draw(_) => DRAW,
            Outcome::Win(..) | Outcome::NoResult(_) => 0,
        }
    }
}

/// A result that the organiser changed, or gave to a game in play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub round: u32,
    pub board: u32,
    pub from: Option<BoardResult>,
    pub to: Option<BoardResult>,
    /// None for the admin key.
    pub by: Option<Player>,
    pub at: Moment,
}

/// The organiser's word on a board. With no result, it takes the board's back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResultEntry {
    pub round: u32,
    /// From 1.
    pub board: u32,
    pub result: Option<BoardResult>,
}

impl Tournament {
    /// The index of a board's pairing.
    pub fn find_board(&self, round: u32, board: u32) -> Result<usize> {
        let first = (self.pairings).partition_point(|pairing| pairing.round < round);
        let place = board.checked_sub(1).map(|skipped| first + skipped as usize);
        let is_in_round = |&place: &usize| {
            (self.pairings.get(place)).is_some_and(|pairing| pairing.round == round)
        };
        (place.filter(is_in_round)).ok_or(TournamentError::NoSuchBoard { round, board })
    }

    /// Gives each pairing that is in play the outcome of its game, if that has one.
    /// `ending_of` also tells whether both sides had moved.
    pub fn record_results(&mut self, ending_of: impl Fn(GameId) -> Option<(Outcome, bool)>) {
        for place in 0..self.pairings.len() {
            let game = self.pairings[place].game_in_play();
            if let Some((outcome, both_have_moved)) = game.and_then(&ending_of) {
                let is_called_off = self.is_over() && outcome.reason() == Reason::Aborted;
                let result = (!is_called_off).then(|| BoardResult::of(outcome, both_have_moved));
                self.settle(place, Some(outcome), result);
            }
        }
    }

    /// Tells whether that changed anything. The rounds that are already paired stay as they are.
    pub fn enter_result(
        &mut self,
        ResultEntry {
            round,
            board,
            result,
        }: ResultEntry,
        by: Option<Player>,
        at: Moment,
    ) -> Result<bool> {
        let place = self.find_board(round, board)?;
        let before = self.pairings[place];
        if before.second.is_none() {
            return TournamentError::misfit(format!(
                "Board {board} of round {round} is a bye, which has no result."
            ));
        }
        let is_over_the_board = self.plan.over_the_board;
        if result.is_none() && (!is_over_the_board || round < self.round || self.is_over()) {
            return TournamentError::misfit(
                "A result can be taken back only over the board, in the round that is being played. Give the right result instead.",
            );
        }
        if result == before.result {
            return Ok(false);
        }
        if !is_over_the_board || before.is_settled() {
            if self.corrections.len() >= MAX_CORRECTIONS {
                return Err(TournamentError::TooManyCorrections);
            }
            self.corrections.push(Correction {
                round,
                board,
                from: before.result,
                to: result,
                by,
                at,
            });
        }
        let reason = if is_over_the_board {
            Reason::Recorded
        } else {
            Reason::Adjudication
        };
        self.settle(place, result.map(|result| result.outcome(reason)), result);
        if result.is_none() {
            self.next_round_at = None;
        }
        self.revision += 1;
        Ok(true)
    }

    /// In a Swiss, a second forfeit in a row withdraws an entrant, and correcting either brings them back.
    fn settle(&mut self, place: usize, outcome: Option<Outcome>, result: Option<BoardResult>) {
        let Pairing { first, second, .. } = self.pairings[place];
        let watched = second.filter(|_| self.plan.format.is_swiss() && !self.is_over());
        let before = watched
            .map(|second| [first, second].map(|entrant| (entrant, self.forfeited_twice(entrant))));
        (self.pairings[place].outcome, self.pairings[place].result) = (outcome, result);
        for (entrant, had) in before.into_iter().flatten() {
            let has = self.forfeited_twice(entrant);
            let withdrawal = &mut self.entrants[entrant].withdrawal;
            match (had, has, *withdrawal) {
                (false, true, None) => *withdrawal = Some(Withdrawal::Forfeits),
                (true, false, Some(Withdrawal::Forfeits)) => *withdrawal = None,
                _ => {}
            }
        }
    }

    /// In the last two rounds that the entrant was paired for. A game that was deleted is nobody's fault.
    fn forfeited_twice(&self, entrant: usize) -> bool {
        let is_forfeit = |pairing: &Pairing| {
            let side = pairing.side_of(entrant)?;
            let is_lost = |result: BoardResult| !result.is_played() && result.score(side) == 0;
            let reason = pairing.outcome.map(Outcome::reason);
            Some(pairing.result.is_some_and(is_lost) && reason != Some(Reason::Aborted))
        };
        let latest = self.pairings.iter().rev().filter_map(is_forfeit);
        latest.take(2).eq([true, true])
    }

    /// The rounds that an early end left unfinished. They count for nobody.
    pub fn void_rounds(&self) -> BTreeSet<u32> {
        if !self.is_over() {
            return BTreeSet::new();
        }
        let games = self.pairings.iter().filter(|game| game.second.is_some());
        let unfinished = games.filter(|game| game.result.is_none());
        unfinished.map(|game| game.round).collect()
    }
}
