//! The row that servers advance each second. It gives them one time, and its gaps are the outages.

use super::{Row, Statement, StoreError, Writer};
use crate::domain::game::{Moment, Outage};

/// A longer gap between heartbeats is an outage.
pub const OUTAGE_AFTER_MS: i64 = 3000;
/// Running clocks are credited as soon as an outage ends, so old ones are of no use.
const OUTAGES_KEPT_MS: i64 = 90 * 24 * 60 * 60 * 1000;

pub fn system_time() -> Moment {
    Moment(chrono::Utc::now().timestamp_millis())
}

#[derive(Clone, Debug)]
pub struct Beat {
    /// The database's time.
    pub at: Moment,
    /// This machine's time just before and just after the database read its own.
    pub local: (Moment, Moment),
    /// Oldest first.
    pub new_outages: Vec<Outage>,
}

impl Writer {
    /// Advances the heartbeat, and gives the outages that ended after `known_until`.
    pub async fn beat(&mut self, known_until: Moment) -> Result<Beat, StoreError> {
        if self.disk_was_full {
            self.check_for_room().await?;
        }
        self.begin().await?;
        let beat = self.advance_heartbeat(known_until).await;
        self.finish(beat).await
    }

    /// The heartbeat rewrites one row in place, which can work on a disk that has no room for a move.
    /// That time must count as an outage, so the beat waits until a few pages of events fit.
    async fn check_for_room(&mut self) -> Result<(), StoreError> {
        let fill = Statement::new(
            "INSERT INTO events (game_key, version, at, type) SELECT 0, column1, 0, 'probe' FROM ? AS new",
        );
        self.begin().await?;
        let probed = async {
            self.run(fill.list(0..Statement::MAX_ROWS as u32)).await?;
            self.run(Statement::new("DELETE FROM events WHERE game_key = 0"))
                .await
        }
        .await;
        self.finish(probed).await?;
        self.disk_was_full = false;
        Ok(())
    }

    async fn advance_heartbeat(&mut self, known_until: Moment) -> Result<Beat, StoreError> {
        let lock = Statement::new("UPDATE heartbeat SET beat_at = beat_at RETURNING beat_at");
        let previous = Row::only(&self.run(lock).await?)?
            .get::<Option<i64>>(0)?
            .map(Moment);
        let asked = system_time();
        let at = self.database_time().await?;
        let local = (asked, system_time());
        self.run(Statement::new("UPDATE heartbeat SET beat_at = ?").bind(at.0))
            .await?;
        if let Some(from) = previous.filter(|&previous| at.ms_since(previous) > OUTAGE_AFTER_MS) {
            self.record(Outage { from, until: at }).await?;
        }
        let select = Statement::new(
            "SELECT began_at, ended_at FROM outages WHERE ended_at > ? ORDER BY ended_at",
        );
        let read = |row: &Row| {
            Ok(Outage {
                from: Moment(row.get(0)?),
                until: Moment(row.get(1)?),
            })
        };
        let new_outages = self
            .run(select.bind(known_until.0))
            .await?
            .iter()
            .map(read)
            .collect::<Result<_, StoreError>>()?;
        Ok(Beat {
            at,
            local,
            new_outages,
        })
    }

    async fn database_time(&mut self) -> Result<Moment, StoreError> {
        if !self.is_postgres() {
            return Ok(system_time());
        }
        let select =
            Statement::new("SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint");
        Ok(Moment(Row::only(&self.run(select).await?)?.get(0)?))
    }

    /// Also makes every running clock due, so that it is credited with nobody asking.
    async fn record(&mut self, Outage { from, until }: Outage) -> Result<(), StoreError> {
        let statements = [
            Statement::new(
                "INSERT INTO outages (began_at, ended_at) VALUES (?, ?) ON CONFLICT DO NOTHING",
            )
            .bind(from.0)
            .bind(until.0),
            Statement::new("DELETE FROM outages WHERE ended_at < ?")
                .bind(until.plus_ms(-OUTAGES_KEPT_MS).0),
            Statement::new(
                "UPDATE games SET due_at = ? WHERE due_at > ? AND status || '' = 'active'",
            )
            .bind(until.0)
            .bind(until.0),
        ];
        for statement in statements {
            self.run(statement).await?;
        }
        Ok(())
    }
}
