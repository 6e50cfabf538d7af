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
        self.begin().await?;
        let beat = self.advance_heartbeat(known_until).await;
        self.finish(beat).await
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
