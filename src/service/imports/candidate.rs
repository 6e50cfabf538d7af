//! An imported game that has been read but not yet stored.

use std::sync::Arc;

use crate::domain::account::AccountName;
use crate::domain::game::{GameId, ImportId, Setup, State};
use crate::formats::{Record, Warning, WarningCode};
use crate::store::games::{Imported, NewRecord};

pub struct Candidate {
    pub record: Arc<NewRecord>,
    /// Set when the game's id is one that the record carried.
    pub carried: Option<Arc<Setup>>,
    /// What is to be said of it, so far.
    pub accepted: Accepted,
}

/// A record that is now stored.
pub struct Accepted {
    pub line: u64,
    pub id: GameId,
    pub duplicate: bool,
    pub replaced: bool,
    pub names: [Option<String>; 2],
    pub warnings: Vec<Warning>,
}

impl Candidate {
    pub fn new(
        record: Record,
        import: ImportId,
        owner: Option<AccountName>,
        batch: u32,
    ) -> Candidate {
        let Record {
            id,
            line,
            mut setup,
            end,
            warnings,
        } = record;
        setup.header.import = Some(import);
        setup.header.importer = owner;
        let own_id = id.unwrap_or_else(|| GameId::in_batch(batch, rand::random()));
        let state = State::at_creation(&setup, end);
        Candidate {
            record: Arc::new(NewRecord::new(own_id, id, &setup, &state)),
            accepted: Accepted {
                line,
                id: own_id,
                duplicate: false,
                replaced: false,
                names: setup
                    .seats
                    .0
                    .each_ref()
                    .map(|seat| Some(seat.name.as_ref()?.as_str().into())),
                warnings,
            },
            carried: id.map(|_| Arc::new(setup)),
        }
    }
}

impl Accepted {
    pub(super) fn take_in(
        &mut self,
        Imported {
            id,
            duplicate,
            twin,
        }: Imported,
    ) {
        (self.id, self.duplicate) = (id, duplicate);
        if let Some(twin) = twin {
            let fate = if duplicate {
                "is counted as that game"
            } else {
                "is stored beside it"
            };
            self.warn(
                WarningCode::LikelyDuplicate,
                format!("It has the moves, result, players and year of game {twin}, and {fate}."),
            );
        }
    }

    pub(super) fn warn(&mut self, code: WarningCode, detail: impl Into<String>) {
        self.warnings.push(Warning {
            code,
            detail: detail.into(),
        });
    }
}
