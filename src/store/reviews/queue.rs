//! Who has asked for which reviews. Every change here needs [`Lock::Queues`](crate::store::Lock).
//!
//! A review that is queued or running has a request from each caller who wants it, and goes when the last is cancelled.

use std::collections::{HashMap, HashSet};

use super::key_list;
use crate::domain::game::{GameId, Moment};
use crate::store::Result;
use crate::store::db::{Db, Row, Source, Statement, Transaction};
use crate::store::games::GameKey;
use crate::store::requester::Requester;

/// Each requester has one queue for single reviews, and one for batches.
#[derive(Clone, Debug)]
pub struct Queue {
    pub requester: Requester,
    pub is_batch: bool,
}

impl Queue {
    pub(super) fn requests(&self) -> Statement {
        Statement::new(" q.requester = ? AND q.is_batch = ?")
            .bind(self.requester)
            .bind(self.is_batch)
    }

    pub async fn length(&self, tx: &mut Transaction<'_>) -> Result<usize> {
        let select = Statement::new("SELECT count(*) AS reviews FROM review_requests q WHERE");
        let rows = tx.run(select.append(&self.requests())).await?;
        Ok(Row::only(&rows)?.get::<u32>("reviews")? as usize)
    }

    /// Adds those of `keys` whose last review failed, or that have no explained review; with `force`, all of them.
    /// A review that is under way is joined, and keeps its progress. There are 1 to 1,000 keys.
    pub async fn add(
        &self,
        tx: &mut Transaction<'_>,
        keys: &[GameKey],
        request: Request,
    ) -> Result<()> {
        let again = Statement::new(
            "UPDATE review_runs SET status = 'queued', requester = NULL, detail = NULL, findings = '' \
             WHERE status = 'failed' AND game_key IN ?",
        );
        tx.run(again.list(keys.to_vec()).by_index()).await?;
        let runs = Statement::new(
            "INSERT INTO review_runs (game_key, run, status, is_batch, engine, findings) \
             SELECT game_key, 0, 'queued', 0, '', '' FROM games g WHERE game_key IN ? AND (? = 1 OR NOT EXISTS \
             (SELECT 1 FROM performances p WHERE p.game_key = g.game_key AND p.is_outdated = 0)) ON CONFLICT DO NOTHING",
        );
        tx.run(runs.list(keys.to_vec()).bind(request.force)).await?;
        let requests = Statement::new(
            "INSERT INTO review_requests (requester, game_key, is_batch, is_by_id, queued_at) \
             SELECT ?, game_key, ?, ?, ? FROM review_runs WHERE game_key IN ? \
             ON CONFLICT (requester, game_key) DO UPDATE SET is_batch = excluded.is_batch, is_by_id = excluded.is_by_id",
        );
        let requests = requests.bind(self.requester).bind(self.is_batch);
        let requests = requests.bind(request.is_by_id).bind(request.at);
        tx.run(requests.list(keys.to_vec())).await.map(drop)
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    pub at: Moment,
    /// Its requester is then shown the new review's progress, and not the game's earlier review.
    pub is_by_id: bool,
    pub force: bool,
}

/// Whether the requester has asked for this game in its batch, in its other queue, or not at all.
pub async fn is_in_batch(
    tx: &mut Transaction<'_>,
    requester: &Requester,
    key: GameKey,
) -> Result<Option<bool>> {
    let select =
        Statement::new("SELECT is_batch FROM review_requests WHERE requester = ? AND game_key = ?");
    let rows = tx.run(select.bind(*requester).bind(key)).await?;
    rows.first().map(|row| row.get("is_batch")).transpose()
}

/// Whether the game has an explained review, and the requester's last attempt at another has not failed.
pub async fn is_settled(
    tx: &mut Transaction<'_>,
    requester: &Requester,
    key: GameKey,
) -> Result<bool> {
    let select = Statement::new(
        "SELECT game_key FROM performances p WHERE game_key = ? AND is_outdated = 0 AND NOT EXISTS \
         (SELECT 1 FROM review_runs r WHERE r.game_key = p.game_key AND r.status = 'failed' AND r.requester = ?)",
    );
    Ok(!tx.run(select.bind(key).bind(*requester)).await?.is_empty())
}

/// The games that one requester has asked for, or else anyone.
pub async fn requested(
    mut from: impl Source,
    requester: Option<&Requester>,
) -> Result<HashSet<GameKey>> {
    let select = Statement::new(
        "SELECT string_agg(CAST(game_key AS TEXT), ' ') AS game_keys FROM review_requests",
    );
    let rows = from.select(select.append(&whose(" WHERE", requester)));
    Ok(HashSet::from_iter(key_list(
        Row::only(&rows.await?)?,
        "game_keys",
    )?))
}

fn whose(joint: &'static str, requester: Option<&Requester>) -> Statement {
    match requester {
        Some(name) => (Statement::new(joint).sql(" requester = ?")).bind(*name),
        None => Statement::default(),
    }
}

/// The games whose reviews are queued, running or failed, each with whether it has failed.
pub async fn unfinished(db: &Db) -> Result<HashMap<GameKey, bool>> {
    let select = Statement::new(
        "SELECT status, string_agg(CAST(game_key AS TEXT), ' ') AS game_keys FROM review_runs GROUP BY status",
    );
    let mut games = HashMap::new();
    for row in db.rows(select).await? {
        let has_failed = row.get::<String>("status")? == "failed";
        let keys = key_list(&row, "game_keys")?;
        games.extend(keys.into_iter().map(|key| (key, has_failed)));
    }
    Ok(games)
}

pub async fn is_queued(db: &Db, key: GameKey) -> Result<bool> {
    let select = Statement::new("SELECT game_key FROM review_requests WHERE game_key = ? LIMIT 1");
    Ok(!db.rows(select.bind(key)).await?.is_empty())
}

/// Takes back one requester's requests for these games, or else everyone's. Gives the games that
/// nobody now waits for. There are 1 to 1,000 keys.
pub async fn cancel(
    tx: &mut Transaction<'_>,
    requester: Option<&Requester>,
    keys: &[GameKey],
) -> Result<Vec<GameId>> {
    let of_games = |sql| {
        let statement = Statement::new(sql).sql(" WHERE game_key IN ?");
        statement.list(keys.to_vec()).by_index()
    };
    let own = whose(" AND", requester);
    tx.run(of_games("DELETE FROM review_requests").append(&own))
        .await?;
    // One that is running goes back in line, for whoever else has asked.
    let release = of_games("UPDATE review_runs SET status = 'queued', run = 0, requester = NULL");
    tx.run(release.sql(" AND status = 'running'").append(&own))
        .await?;
    let unwanted = of_games("DELETE FROM review_runs").sql(
        " AND status = 'queued' AND NOT EXISTS (SELECT 1 FROM review_requests q WHERE q.game_key = review_runs.game_key) \
         RETURNING (SELECT id FROM games g WHERE g.game_key = review_runs.game_key) AS id",
    );
    let rows = tx.run(unwanted).await?;
    Ok(Vec::from_iter(
        rows.iter().filter_map(|row| row.get("id").ok()),
    ))
}
