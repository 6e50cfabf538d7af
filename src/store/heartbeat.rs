//! The row that servers advance each second. It gives them one time, and its gaps are the outages.

use std::sync::atomic::Ordering;

use super::Result;
use super::db::{Db, Lane, Row, Statement, Transaction};
use crate::domain::game::{Moment, Outage};

/// A longer gap between heartbeats is an outage.
pub const OUTAGE_AFTER_MS: i64 = 3000;
/// Running clocks are credited as soon as an outage ends, so old ones are of no use.
const OUTAGES_KEPT_MS: i64 = 90 * 24 * 60 * 60 * 1000;
/// Longer than any lease on a job.
const SERVERS_KEPT_MS: i64 = 60_000;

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

/// Advances the heartbeat, and gives the outages that ended after `known_until`.
pub async fn beat(db: &Db, known_until: Moment) -> Result<Beat> {
    if db.disk_was_full.load(Ordering::Relaxed) {
        check_for_room(db).await?;
    }
    let mut tx = db.begin(Lane::Heartbeat).await?;
    let lock = Statement::new("UPDATE heartbeat SET beat_at = beat_at RETURNING beat_at");
    let previous: Option<Moment> = Row::only(&tx.run(lock).await?)?.get("beat_at")?;
    let asked = system_time();
    let at = database_time(&mut tx).await?;
    let local = (asked, system_time());
    tx.run(Statement::new("UPDATE heartbeat SET beat_at = ?").bind(at))
        .await?;
    let forget = Statement::new("DELETE FROM servers WHERE server = ? OR seen_at < ?");
    tx.run(forget.bind(db.server).bind(at.plus_ms(-SERVERS_KEPT_MS)))
        .await?;
    let renew = Statement::new("INSERT INTO servers (server, seen_at) VALUES (?, ?)");
    tx.run(renew.bind(db.server).bind(at)).await?;
    if let Some(from) = previous
        && at.ms_since(from) > OUTAGE_AFTER_MS
    {
        record(&mut tx, Outage { from, until: at }).await?;
    }
    let select = Statement::new(
        "SELECT began_at, ended_at FROM outages WHERE ended_at > ? ORDER BY ended_at",
    );
    let mut new_outages = Vec::new();
    for row in tx.run(select.bind(known_until)).await? {
        let (from, until) = (row.get("began_at")?, row.get("ended_at")?);
        new_outages.push(Outage { from, until });
    }
    tx.commit().await?;
    Ok(Beat {
        at,
        local,
        new_outages,
    })
}

/// The heartbeat rewrites rows in place, which can work on a disk that has no room for a move.
/// That time must count as an outage, so the beat waits until a few pages of events fit.
async fn check_for_room(db: &Db) -> Result<()> {
    let fill = Statement::new(
        "INSERT INTO events (game_key, version, at, type) SELECT 0, item, 0, 'probe' FROM ? AS new",
    );
    let mut tx = db.begin(Lane::Heartbeat).await?;
    tx.run(fill.list(0..Statement::MAX_ROWS as u32)).await?;
    tx.run(Statement::new("DELETE FROM events WHERE game_key = 0"))
        .await?;
    tx.commit().await?;
    db.disk_was_full.store(false, Ordering::Relaxed);
    Ok(())
}

async fn database_time(tx: &mut Transaction<'_>) -> Result<Moment> {
    if !tx.db.is_postgres() {
        return Ok(system_time());
    }
    let select =
        Statement::new("SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now");
    Row::only(&tx.run(select).await?)?.get("now")
}

/// Also makes every running clock due, so that it is credited with nobody asking.
async fn record(tx: &mut Transaction<'_>, Outage { from, until }: Outage) -> Result<()> {
    let insert = Statement::new(
        "INSERT INTO outages (began_at, ended_at) VALUES (?, ?) ON CONFLICT DO NOTHING",
    );
    tx.run(insert.bind(from).bind(until)).await?;
    let forget = Statement::new("DELETE FROM outages WHERE ended_at < ?");
    tx.run(forget.bind(until.plus_ms(-OUTAGES_KEPT_MS))).await?;
    let credit = Statement::new("UPDATE games SET due_at = ? WHERE due_at > ?");
    tx.run(credit.bind(until).bind(until).by_index())
        .await
        .map(drop)
}
