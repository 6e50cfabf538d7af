//! Spaces out one stream's events about a large tournament. Each event has all the standings, so without this, n
//! entries in a row would send every follower about n² rows.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::domain::game::TournamentId;
use crate::domain::tournament::{Stage, Tournament};

/// The events of a tournament this small are never held back.
pub const FREE_ENTRANTS: usize = 20;
const PAUSE_PER_ENTRANT: Duration = Duration::from_millis(10);
/// The games of a round start together, and often end so.
const RESULTS_GATHER_FOR: Duration = Duration::from_millis(300);

/// An event that is held back.
pub struct Held {
    pub tournament: TournamentId,
    /// Of its last entry in the change log. Results have none.
    pub number: Option<i64>,
    due_at: Instant,
}

#[derive(Default)]
pub struct Pacing {
    /// What each tournament's last event told, and when the pause after it ends.
    sent: HashMap<TournamentId, (Stage, Instant)>,
    /// At most one for each tournament.
    held: Vec<Held>,
}

impl Pacing {
    /// Tells whether entry `number` has to wait. A new stage never does.
    pub fn holds_back(&mut self, number: i64, tournament: &Tournament) -> bool {
        self.held.retain(|held| held.tournament != tournament.id);
        let Some(&(stage, due_at)) = self.sent.get(&tournament.id) else {
            return false;
        };
        let is_held = stage == tournament.stage() && due_at > Instant::now();
        self.held.extend(is_held.then_some(Held {
            tournament: tournament.id,
            number: Some(number),
            due_at,
        }));
        is_held
    }

    /// Has the tournament sent again soon, because one of its games has started or ended.
    pub fn outdate(&mut self, tournament: TournamentId) {
        if self.held.iter().all(|held| held.tournament != tournament) {
            let soon = Instant::now() + RESULTS_GATHER_FOR;
            let pause_ends = self.sent.get(&tournament).map(|&(_, until)| until);
            self.held.push(Held {
                tournament,
                number: None,
                due_at: pause_ends.map_or(soon, |until| until.max(soon)),
            });
        }
    }

    pub fn note_sent(&mut self, tournament: &Tournament) {
        let (now, paid) = (
            Instant::now(),
            tournament.entrants.len().saturating_sub(FREE_ENTRANTS),
        );
        self.sent.retain(|_, &mut (_, until)| until > now);
        let until = now + PAUSE_PER_ENTRANT * paid as u32;
        self.sent.insert(tournament.id, (tournament.stage(), until));
    }

    pub fn due_at(&self) -> Option<Instant> {
        self.held.iter().map(|held| held.due_at).min()
    }

    /// Whether a client would miss something if it resumed after a later entry.
    pub fn holds_an_entry(&self) -> bool {
        self.held.iter().any(|held| held.number.is_some())
    }

    /// All that is held, in the order of the change log.
    pub fn release(&mut self) -> Vec<Held> {
        std::mem::take(&mut self.held)
    }
}
