//! Copies the results of finished games into their tournaments, where they outlast the games.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::Reports;
use crate::domain::game::GameId;
use crate::domain::rules::{Outcome, Reason};
use crate::service::jobs::{AdvanceTournament, Job};
use crate::service::log::Follower;
use crate::service::{Result, ServiceError, Transactions};
use crate::store::log::{self, Entry, Numbered, Step};
use crate::store::tournaments;

/// Follows the change log. Pairing the next round can take long, so that is left to a job.
pub struct Standings {
    pub transactions: Arc<Transactions>,
    pub reports: Arc<Reports>,
}

/// A game's outcome, and whether both sides had moved.
fn result(entry: &Entry) -> Option<(GameId, (Outcome, bool))> {
    match *entry {
        Entry::GameFinished {
            game,
            outcome,
            is_unplayed,
            ..
        } => Some((game.id, (outcome?, !is_unplayed))),
        Entry::GameAbandoned(id) => Some((id, (Outcome::NoResult(Reason::Aborted), false))),
        _ => None,
    }
}

impl Follower for Standings {
    fn name(&self) -> &'static str {
        "standings"
    }

    fn wants(&self, entry: &Entry) -> bool {
        result(entry).is_some()
    }

    fn apply<'a>(&'a self, entries: &'a [Numbered], step: Step) -> BoxFuture<'a, Result<bool>> {
        self.record_all(entries, step).boxed()
    }
}

impl Standings {
    async fn record_all(&self, entries: &[Numbered], step: Step) -> Result<bool> {
        let results: HashMap<_, _> = entries
            .iter()
            .filter_map(|row| result(row.entry.as_ref()?))
            .collect();
        let db = &self.transactions.db;
        let mut reports = Vec::new();
        for id in tournaments::waiting_for(db, results.keys().copied().collect()).await? {
            match self.reports.get(id).await {
                Ok(report) => reports.push(report),
                Err(error @ ServiceError::Unavailable(_)) => return Err(error),
                // One that is damaged must not hold up the log.
                Err(error) => {
                    tracing::error!(tournament = %id, %error, "a result could not be recorded")
                }
            }
        }
        let mut tx = self.transactions.begin().await?;
        if !log::advance(&mut tx, step).await? {
            return Ok(false);
        }
        for report in &reports {
            let mut after = report.tournament.clone();
            after.record_results(|game| results.get(&game).copied());
            after.version += 1;
            if !tournaments::update(&mut tx, &report.tournament, &after).await? {
                return Ok(false);
            }
            let now = self.transactions.clock.now();
            tx.log(now, Entry::of_tournament(Some(&report.tournament), &after));
            tx.schedule(AdvanceTournament(after.id).due_at(now).held_by(db));
        }
        tx.commit().await?;
        Ok(true)
    }
}
