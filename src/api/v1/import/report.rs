//! An import's answer. It lists games while it has room, and counts the rest.

use serde::Serialize;

use crate::api::json::to_json;
use crate::formats::PassedOver;
use crate::service::imports::Accepted;
use crate::wire::{Import, ImportReport, Imported, Rejected, players};

/// Enough for every game in 64 MiB of ordinary PGN.
const IMPORTED_BYTES: usize = 20 << 20;
const REJECTED_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Report {
    listed: ImportReport,
    games: u64,
    imported_bytes: usize,
    rejected_bytes: usize,
}

impl Report {
    pub fn add(&mut self, result: Result<Accepted, Box<Rejected>>) {
        self.games += 1;
        let (index, omitted) = (self.games, &mut self.listed.omitted);
        match result {
            Ok(accepted) if self.imported_bytes >= IMPORTED_BYTES => {
                omitted.imported += 1;
                omitted.duplicates += u64::from(accepted.duplicate);
                omitted.warned += u64::from(!accepted.warnings.is_empty());
            }
            Ok(accepted) => {
                let entry = Imported {
                    index,
                    line: accepted.line,
                    id: accepted.id.to_string(),
                    duplicate: accepted.duplicate,
                    replaced: accepted.replaced,
                    players: players(accepted.names),
                    warnings: accepted.warnings.into_iter().map(Into::into).collect(),
                };
                self.imported_bytes += size(&entry);
                self.listed.imported.push(entry);
            }
            Err(_) if self.rejected_bytes >= REJECTED_BYTES => omitted.rejected += 1,
            Err(rejected) => {
                let entry = Rejected { index, ..*rejected };
                self.rejected_bytes += size(&entry);
                self.listed.rejected.push(entry);
            }
        }
    }

    /// About the size of its JSON.
    pub fn bytes(&self) -> usize {
        self.imported_bytes + self.rejected_bytes
    }

    pub fn into_json(self, import: Import, passed_over: Vec<PassedOver>) -> Vec<u8> {
        to_json(&ImportReport {
            import: Some(import),
            passed_over: passed_over.into_iter().map(Into::into).collect(),
            ..self.listed
        })
    }
}

fn size(entry: &impl Serialize) -> usize {
    to_json(entry).len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::game::GameId;

    #[test]
    fn stored_games_past_the_room_are_counted() {
        let mut report = Report::default();
        for line in 0..30 {
            report.add(Ok(Accepted {
                line,
                id: GameId::parse("7gq2m4xw9kd3t6vb").unwrap(),
                duplicate: line % 2 == 0,
                replaced: false,
                names: [Some("x".repeat(IMPORTED_BYTES / 20)), None],
                warnings: Vec::new(),
            }));
        }
        let (listed, omitted) = (report.listed.imported.len(), report.listed.omitted);
        assert_eq!((listed, omitted.imported, omitted.duplicates), (20, 10, 5));
    }
}
