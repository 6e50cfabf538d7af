use chrono::NaiveDate;

use super::{Moment, Seat, Tags, TimeControl};
use crate::domain::rules::{MoveText, Outcome, PerSide, Position};

pub const MAX_PLIES: usize = 20_000;
/// Of one move's comment and variations together, and of a game's own comment.
pub const MAX_NOTE_BYTES: usize = 1024 * 1024;

/// A game at version 0. An imported game is all setup: it has an opening and an ending, and no events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub header: Header,
    pub seats: PerSide<Seat>,
    pub opening: Vec<RecordedMove>,
    pub ending: Option<Ending>,
}

/// What never changes about a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Also fixes the kind and the options.
    pub start: Position,
    pub time_control: Option<TimeControl>,
    pub unlisted: bool,
    pub tags: Tags,
    pub comment: Option<String>,
    pub played_on: Option<NaiveDate>,
    pub created_at: Moment,
}

/// How an imported game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    pub outcome: Outcome,
    pub at: Moment,
    pub remaining_ms: Option<PerSide<i64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordedMove {
    pub text: MoveText,
    pub played_at: Option<Moment>,
    pub remaining_ms: Option<i64>,
    /// Boxed because most moves have none.
    pub note: Option<Box<Note>>,
}

/// An annotator's remarks on a move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    pub comment: Option<String>,
    pub nags: Vec<u8>,
    /// PGN movetext without the outer brackets, not replayed.
    pub variations: Vec<String>,
}

impl Note {
    pub fn bytes(&self) -> usize {
        self.comment
            .iter()
            .chain(&self.variations)
            .map(String::len)
            .sum::<usize>()
            + self.nags.len()
    }
}
