//! Reviews under way, stored as they progress so that any server can carry one on.

use super::queue::Queue;
use super::{Finding, ReviewRow, StoredReview, performances};
use crate::domain::game::GameId;
use crate::domain::insights::Performance;
use crate::domain::rules::{Kind, PerSide};
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};
use crate::store::games::GameKey;

/// One server's go at a review. A later one shuts it out, and so does cancelling the review.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub id: GameId,
    key: GameKey,
    number: i64,
}

impl Run {
    fn is_latest(self) -> Statement {
        Statement::new(" WHERE game_key = ? AND run = ?")
            .bind(self.key)
            .bind(self.number)
    }
}

/// Takes on the queue's next review. It passes over one that another queue is running, except that a
/// single review takes over from a batch. Findings by another engine are dropped, because their
/// figures would not compare. It needs the lock on the queues.
pub async fn begin(
    tx: &mut Transaction<'_>,
    queue: &Queue,
    engine_for: impl Fn(Option<Kind>) -> String + Send,
) -> Result<Option<Run>> {
    let select = Statement::new(
        "SELECT g.game_key, g.id, g.kind FROM review_requests q CROSS JOIN review_runs r CROSS JOIN games g \
         WHERE r.game_key = q.game_key AND g.game_key = q.game_key AND",
    )
    .append(&queue.requests())
    .sql(
        " AND (r.status = 'queued' OR r.is_batch > q.is_batch OR r.requester = q.requester) \
         ORDER BY q.queued_at, q.game_key DESC LIMIT 1",
    );
    let Some(row) = tx.run(select.by_index()).await?.pop() else {
        return Ok(None);
    };
    let run = Run {
        id: row.get("id")?,
        key: row.get("game_key")?,
        number: rand::random_range(1..i64::MAX),
    };
    let engine = engine_for(Kind::from_name(&row.get::<String>("kind")?));
    let update = Statement::new(
        "UPDATE review_runs SET run = ?, status = 'running', requester = ?, is_batch = ?, engine = ?, \
         findings = CASE WHEN engine = ? THEN findings ELSE '' END WHERE game_key = ?",
    );
    let update = update.bind(run.number).bind(queue.requester);
    let update = update.bind(queue.is_batch).bind(engine.as_str());
    tx.run(update.bind(engine).bind(run.key)).await?;
    Ok(Some(run))
}

/// None if `run` is no longer the latest.
pub async fn so_far(db: &Db, run: Run) -> Result<Option<StoredReview>> {
    let select = Statement::new("SELECT ").columns::<ReviewRow>();
    let select = select.sql(" FROM review_runs").append(&run.is_latest());
    db.rows(select).await?.first().map(super::read).transpose()
}

/// Tells whether `run` is still the latest, as the next two do.
pub async fn advance(tx: &mut Transaction<'_>, run: Run, more: &[Finding]) -> Result<bool> {
    let update = Statement::new("UPDATE review_runs SET findings = findings || ?");
    let update = update.bind(lines(more)).append(&run.is_latest());
    Ok(!tx.run(update.sql(" RETURNING run")).await?.is_empty())
}

/// It needs the lock on the queues.
pub async fn fail(tx: &mut Transaction<'_>, run: Run, detail: &str) -> Result<bool> {
    let update = Statement::new("UPDATE review_runs SET status = 'failed', run = 0, detail = ?");
    let update = update.bind(detail.replace('\0', ""));
    let update = update.append(&run.is_latest()).sql(" RETURNING run");
    if tx.run(update).await?.is_empty() {
        return Ok(false);
    }
    remove_requests(tx, run).await.map(|()| true)
}

/// Stores the review, in place of any earlier one. It needs the lock on the queues.
pub async fn finish(
    tx: &mut Transaction<'_>,
    run: Run,
    review: &StoredReview,
    sides: &PerSide<Performance>,
) -> Result<bool> {
    let delete = Statement::new("DELETE FROM review_runs").append(&run.is_latest());
    if tx.run(delete.sql(" RETURNING run")).await?.is_empty() {
        return Ok(false);
    }
    let upsert = Statement::new(
        "INSERT INTO reviews (game_key, run, status, engine, findings) VALUES (?, 0, 'done', ?, ?) \
         ON CONFLICT (game_key) DO UPDATE SET engine = excluded.engine, findings = excluded.findings",
    );
    let upsert = upsert.bind(run.key).bind(review.engine.as_str());
    tx.run(upsert.bind(lines(&review.findings))).await?;
    performances::put(tx, run.key, sides).await?;
    remove_requests(tx, run).await.map(|()| true)
}

async fn remove_requests(tx: &mut Transaction<'_>, run: Run) -> Result<()> {
    let delete = Statement::new("DELETE FROM review_requests WHERE game_key = ?");
    tx.run(delete.bind(run.key)).await.map(drop)
}

fn lines(findings: &[Finding]) -> String {
    let line = |finding| serde_json::to_string(finding).unwrap_or_default() + "\n";
    findings.iter().map(line).collect()
}
