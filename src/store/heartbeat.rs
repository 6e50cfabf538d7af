//! Each server's heartbeat. It gives all servers the same time, and tells them when a game may be lost on time.

use std::sync::atomic::Ordering;

use super::Result;
use super::db::{Db, FromRow, Lane, Row, Statement, Transaction};
use crate::domain::game::{Moment, Outage};

/// A longer gap between heartbeats is an outage.
pub const OUTAGE_AFTER_MS: i64 = 3000;
/// How long the others keep their clocks for a server that is connected but silent.
pub const LONGEST_STALL_MS: i64 = 10_000;
/// Clocks stand still for this long after clients were cut off, so that they can connect again.
pub const GRACE_MS: i64 = 3000;
/// Three times the longest that a clock can be set to.
const OUTAGES_KEPT_MS: i64 = 90 * 24 * 60 * 60 * 1000;

pub fn system_time() -> Moment {
    Moment(chrono::Utc::now().timestamp_millis())
}

/// What a server says of itself.
#[derive(Clone, Copy, Debug)]
pub struct ServerStatus {
    /// It holds no move that reached it before this.
    pub clear_until: Moment,
    /// A time in which it could not take moves.
    pub stall: Option<Outage>,
    /// None at its start.
    pub last_beat: Option<Moment>,
}

#[derive(Clone, Debug)]
pub struct Beat {
    /// The database's time.
    pub at: Moment,
    /// This machine's time just before and just after the database read its own.
    pub local: (Moment, Moment),
    /// No server holds a move from before this, and every outage before it is on record.
    pub settled: Moment,
    /// At least all those recorded since the last beat.
    pub outages: Vec<Outage>,
}

records! {
    struct ServerRow {
        server: i64,
        seen_at: Moment,
        clear_until: Moment,
        /// 1 if it has no connection. Its callers were cut off too, and could go to another.
        is_gone: i64,
    }
}

pub async fn beat(db: &Db, status: ServerStatus) -> Result<Beat> {
    if db.disk_was_full.load(Ordering::Relaxed) {
        check_for_room(db).await?;
    }
    let mut tx = db.begin(Lane::Clocks).await?;
    let asked = system_time();
    let at = database_time(&mut tx).await?;
    let local = (asked, system_time());
    let servers = servers(&mut tx).await?;
    let clear_until = status.clear_until.min(at);
    let renew = Statement::new(
        "INSERT INTO servers (server, seen_at, clear_until) VALUES (?, ?, ?) \
         ON CONFLICT (server) DO UPDATE SET seen_at = excluded.seen_at, clear_until = excluded.clear_until",
    );
    tx.run(renew.bind(db.server).bind(at).bind(clear_until))
        .await?;

    let so_far = |Outage { from, until }| Outage {
        from,
        until: until.min(at),
    };
    let mut outages = Vec::from_iter(status.stall.map(so_far));
    let grace_ends = at.plus_ms(GRACE_MS);
    // A restart counts however short it was.
    let is_restart = status.last_beat.is_none() && servers.iter().all(|row| row.is_gone == 1);
    if let Some(from) = servers.iter().map(|row| row.seen_at).max()
        && (is_restart || at.ms_since(from) > OUTAGE_AFTER_MS)
    {
        outages.push(Outage {
            from,
            until: grace_ends,
        });
    }
    let mut settled = clear_until;
    for other in servers.iter().filter(|row| row.server != db.server) {
        let (from, behind_ms) = (other.clear_until, at.ms_since(other.clear_until));
        if other.is_gone == 0 && behind_ms <= LONGEST_STALL_MS {
            settled = settled.min(from);
            continue;
        }
        let until = if behind_ms <= LONGEST_STALL_MS {
            grace_ends
        } else {
            from.plus_ms(LONGEST_STALL_MS)
        };
        outages.push(Outage { from, until });
        forget(&mut tx, other).await?;
    }
    for Outage { from, until } in outages {
        record(&mut tx, from, until).await?;
    }
    // An outage may be recorded a while after it ended.
    let known_until = status
        .last_beat
        .map_or(Moment(0), |last| last.plus_ms(-3 * LONGEST_STALL_MS));
    let outages = outages_since(&mut tx, known_until).await?;
    tx.commit().await?;
    Ok(Beat {
        at,
        local,
        settled,
        outages,
    })
}

/// Whether another server is connected.
pub async fn is_served(db: &Db) -> Result<bool> {
    let servers = servers(&mut db.begin(Lane::Clocks).await?).await?;
    Ok(servers.iter().any(|row| row.is_gone == 0))
}

pub async fn last_beat(db: &Db) -> Result<Option<Moment>> {
    Row::only(
        &db.rows(Statement::new("SELECT max(seen_at) AS at FROM servers"))
            .await?,
    )?
    .get("at")
}

async fn servers(tx: &mut Transaction<'_>) -> Result<Vec<ServerRow>> {
    // Each connection to Postgres holds a share of its server's lock. SQLite has one server at a time.
    let select = Statement::new(
        "SELECT server, seen_at, clear_until, CAST(CASE WHEN server = ? THEN 0 WHEN ",
    )
    .sql(tx.dialect("true", "pg_try_advisory_xact_lock(server)"))
    .sql(" THEN 1 ELSE 0 END AS BIGINT) AS is_gone FROM servers");
    let rows = tx.run(select.bind(tx.db.server)).await?;
    rows.iter().map(ServerRow::read).collect()
}

async fn forget(tx: &mut Transaction<'_>, other: &ServerRow) -> Result<()> {
    let delete = Statement::new("DELETE FROM servers WHERE server IN (SELECT server FROM servers WHERE server = ? AND seen_at = ?")
        .sql(tx.dialect(")", " FOR UPDATE SKIP LOCKED)"));
    tx.run(delete.bind(other.server).bind(other.seen_at))
        .await
        .map(drop)
}

async fn outages_since(tx: &mut Transaction<'_>, since: Moment) -> Result<Vec<Outage>> {
    let select = Statement::new(
        "SELECT began_at, ended_at FROM outages WHERE ended_at > ? ORDER BY ended_at",
    );
    let read = |row: &Row| {
        let (from, until) = (row.get("began_at")?, row.get("ended_at")?);
        Ok(Outage { from, until })
    };
    tx.run(select.bind(since)).await?.iter().map(read).collect()
}

/// The heartbeat rewrites rows in place, which can work on a disk that has no room for a move.
/// That time must count as an outage, so the beat waits until a few pages of events fit.
async fn check_for_room(db: &Db) -> Result<()> {
    let fill = Statement::new(
        "INSERT INTO events (game_key, version, at, type) SELECT 0, item, 0, 'probe' FROM ? AS new",
    );
    let mut tx = db.begin(Lane::Clocks).await?;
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

async fn record(tx: &mut Transaction<'_>, from: Moment, until: Moment) -> Result<()> {
    if from >= until {
        return Ok(());
    }
    let insert = Statement::new(
        "INSERT INTO outages (began_at, ended_at) VALUES (?, ?) ON CONFLICT (ended_at) \
         DO UPDATE SET began_at = excluded.began_at WHERE excluded.began_at < outages.began_at",
    );
    tx.run(insert.bind(from).bind(until)).await?;
    let forget = Statement::new("DELETE FROM outages WHERE ended_at < ?");
    tx.run(forget.bind(until.plus_ms(-OUTAGES_KEPT_MS)))
        .await
        .map(drop)
}
