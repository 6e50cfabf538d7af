use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{GameId, ImportId, Invalid, Moment, Seat, Tags, TimeControl, TournamentId};
use crate::domain::account::AccountName;
use crate::domain::rules::{MoveText, Outcome, PerSide, Position};

pub const MAX_PLIES: usize = 20_000;
/// Of one move's comment and variations together, and of a game's own comment.
pub const MAX_NOTE_BYTES: usize = 1024 * 1024;

/// Of all of a game's notes together.
const MAX_NOTES_BYTES: usize = 4 * 1024 * 1024;

/// A game at version 0, with any later corrections. An imported game is all setup: it has an opening and an ending, and no events.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub header: Header,
    pub seats: PerSide<Seat>,
    pub opening: Vec<RecordedMove>,
    pub ending: Option<Ending>,
    /// By ply, on the moves that were played after the opening.
    pub later_notes: BTreeMap<u32, Note>,
}

impl Setup {
    /// Of a game that is to be played.
    pub fn new(
        header: Header,
        seats: PerSide<Seat>,
        opening: impl IntoIterator<Item = MoveText>,
    ) -> Setup {
        let recorded = |text| RecordedMove {
            text,
            ..RecordedMove::default()
        };
        Setup {
            header,
            seats,
            opening: opening.into_iter().map(recorded).collect(),
            ending: None,
            later_notes: BTreeMap::new(),
        }
    }

    /// Each with its ply.
    pub fn notes(&self) -> impl Iterator<Item = (u32, &Note)> {
        let early = (1..)
            .zip(&self.opening)
            .filter_map(|(ply, mv)| Some((ply, mv.note.as_deref()?)));
        early.chain(self.later_notes.iter().map(|(&ply, note)| (ply, note)))
    }

    /// `ply` counts from 1.
    pub fn set_note(&mut self, ply: u32, note: Option<Note>) {
        match (self.opening.get_mut(ply as usize - 1), note) {
            (Some(mv), note) => mv.note = note.map(Box::new),
            (None, Some(note)) => drop(self.later_notes.insert(ply, note)),
            (None, None) => drop(self.later_notes.remove(&ply)),
        }
    }

    pub fn check_notes(&self) -> Result<(), Invalid> {
        // As in PGN, where each variation has its brackets, so that empty ones are not free.
        let bytes = self
            .notes()
            .map(|(_, note)| note.bytes() + 2 * note.variations.len());
        if bytes.sum::<usize>() > MAX_NOTES_BYTES {
            return Err(Invalid::TooLarge(format!(
                "One game's comments and variations may take {MAX_NOTES_BYTES} bytes."
            )));
        }
        Ok(())
    }
}

/// What no move changes about a game.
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
    /// The import that stored it, and the account that made that.
    pub import: Option<ImportId>,
    pub importer: Option<AccountName>,
    pub rated: bool,
    pub rematch_of: Option<GameId>,
    pub tournament: Option<TournamentId>,
    /// None if the start was chosen.
    pub drawn_start: Option<DrawnStart>,
    /// It binds the seats, and no arbiter.
    pub bars_giving_time: bool,
}

/// A start that was left to chance serves for two games, so that each player has each side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawnStart {
    New,
    Repeated,
}

impl Header {
    pub fn new(start: Position, created_at: Moment) -> Header {
        Header {
            start,
            time_control: None,
            unlisted: false,
            tags: Tags::default(),
            comment: None,
            played_on: Some(created_at.date()),
            created_at,
            import: None,
            importer: None,
            rated: false,
            rematch_of: None,
            tournament: None,
            drawn_start: None,
            bars_giving_time: false,
        }
    }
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
    /// None if it says nothing.
    pub fn checked(self) -> Result<Option<Note>, Invalid> {
        if self.bytes() > MAX_NOTE_BYTES {
            return Err(Invalid::TooLarge(format!(
                "A comment and its variations may take {MAX_NOTE_BYTES} bytes."
            )));
        }
        Ok((self != Note::default()).then_some(self))
    }

    pub fn bytes(&self) -> usize {
        self.comment
            .iter()
            .chain(&self.variations)
            .map(String::len)
            .sum::<usize>()
            + self.nags.len()
    }
}
