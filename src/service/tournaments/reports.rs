//! Loads tournaments, and caches each version so that it is read only once.

use std::sync::{Arc, OnceLock};

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::domain::game::TournamentId;
use crate::domain::tournament::{Standing, Tournament};
use crate::service::fresh::FreshReads;
use crate::service::{Result, ServiceError};
use crate::store::{Db, tournaments};

/// In pairings, entrants and positions.
const KEPT: u64 = 400_000;

/// One version of a tournament, with what is worked out from it.
pub struct Report {
    pub tournament: Tournament,
    standings: OnceLock<Vec<Standing>>,
    /// The event that tells of it, which hundreds of streams may send.
    pub event: OnceLock<Arc<[u8]>>,
}

impl Report {
    pub fn standings(&self) -> &[Standing] {
        self.standings.get_or_init(|| self.tournament.standings())
    }

    pub fn size(&self) -> usize {
        let Tournament {
            pairings,
            entrants,
            plan,
            corrections,
            ..
        } = &self.tournament;
        pairings.len() + corrections.len() + 8 * entrants.len() + plan.positions.len() + 16
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<TournamentId, Arc<Report>> for BySize {
    fn weight(&self, _: &TournamentId, report: &Arc<Report>) -> u64 {
        report.size() as u64
    }
}

pub struct Reports {
    db: Arc<Db>,
    latest: Cache<TournamentId, Arc<Report>, BySize>,
    reads: FreshReads<TournamentId, Arc<Report>>,
}

impl Reports {
    pub fn new(db: Arc<Db>) -> Reports {
        Reports {
            db,
            // So few items that the cache is one shard, which the largest tournament fits in.
            latest: Cache::with_weighter(32, KEPT, BySize),
            reads: FreshReads::new(),
        }
    }

    /// As it stands in the database.
    pub async fn get(&self, id: TournamentId) -> Result<Arc<Report>> {
        self.reads.get(id, self.read(id)).await
    }

    async fn read(&self, id: TournamentId) -> Result<Arc<Report>> {
        let known = self.latest.get(&id);
        let version = tournaments::version(&self.db, id)
            .await?
            .ok_or_else(ServiceError::no_such_tournament)?;
        // After a restore, the database is behind.
        let earlier = known.filter(|known| known.tournament.version <= version);
        if let Some(same) = earlier
            .as_ref()
            .filter(|earlier| earlier.tournament.version == version)
        {
            return Ok(same.clone());
        }
        let loaded = tournaments::load(
            &self.db,
            id,
            earlier.as_ref().map(|earlier| &earlier.tournament),
        )
        .await?;
        Ok(self.keep(loaded.ok_or_else(ServiceError::no_such_tournament)?))
    }

    pub(super) fn keep(&self, tournament: Tournament) -> Arc<Report> {
        let report = Arc::new(Report {
            tournament,
            standings: OnceLock::new(),
            event: OnceLock::new(),
        });
        self.latest.insert(report.tournament.id, report.clone());
        report
    }
}
