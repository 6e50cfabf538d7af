//! What happens to games with no request: flags fall, invitations expire, other servers' moves arrive.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::sleep;

use super::Games;
use crate::domain::game::{GameId, GameStatus};
use crate::runtime::Runtime;
use crate::service::{Result, ServiceError, jobs};
use crate::store::Lane;
use crate::store::games::{self, Due};

const SWEEP_EVERY: Duration = Duration::from_millis(40);
const SWEPT_AT_ONCE: u32 = 64;
const RECHECK_EVERY: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// A damaged game is put off for this long, so that it cannot hold up the games behind it.
const DAMAGED_PAUSE_MS: i64 = 60_000;
const REFRESHED_AT_ONCE: usize = 4;

pub fn start(runtime: &Runtime, games: &Arc<Games>) {
    runtime.supervisor.spawn("flags", games, keep_sweeping);
    runtime.supervisor.spawn("notices", games, keep_listening);
    runtime.supervisor.spawn("recheck", games, keep_rechecking);
    jobs::register(runtime, jobs::EXPIRY, games, expire);
}

/// Reading the game aborts it.
async fn expire(games: Arc<Games>, id: GameId) -> Result<()> {
    match games.get(id).await?.game.state().status() {
        GameStatus::Waiting => Err(ServiceError::Internal("the game is not yet due".into())),
        GameStatus::Active | GameStatus::Finished => Ok(()),
    }
}

/// Clocks are not jobs: a deadline changes with every move, so it is kept in the game's own row.
async fn keep_sweeping(games: Arc<Games>) {
    loop {
        match sweep(&games).await {
            Ok(SWEPT_AT_ONCE) => {}
            Ok(_) => sleep(SWEEP_EVERY).await,
            Err(_) => sleep(RETRY_AFTER).await,
        }
    }
}

/// Deals with the clocks that are due, and tells how many there were.
async fn sweep(games: &Games) -> Result<u32> {
    let due = games::due(&games.db, games.clock.now(), SWEPT_AT_ONCE).await?;
    let count = due.len() as u32;
    let visits = join_all(due.into_iter().map(|due| visit(games, due))).await;
    let unchanged = visits.into_iter().filter_map(Result::transpose);
    let unchanged = unchanged.collect::<Result<Vec<_>>>()?;
    if !unchanged.is_empty() {
        let mut tx = games.db.begin(Lane::Moves).await?;
        games::reschedule(&mut tx, &unchanged).await?;
        tx.commit().await?;
    }
    Ok(count)
}

/// Gives when the game is next due, unless an event has set that already.
async fn visit(games: &Games, due: Due) -> Result<Option<Due>> {
    let due_at = match games.get(due.id).await {
        Ok(stored) if stored.version() == due.version => stored.game.deadline(),
        Ok(_) | Err(ServiceError::NoSuchGame) => return Ok(None),
        Err(ServiceError::Internal(error)) => {
            tracing::error!(game = %due.id, error, "a due game cannot be loaded");
            Some(games.clock.now().plus_ms(DAMAGED_PAUSE_MS))
        }
        Err(error) => return Err(error),
    };
    Ok(Some(Due { due_at, ..due }))
}

async fn keep_listening(games: Arc<Games>) {
    loop {
        match games.db.notices().await {
            Ok(None) => std::future::pending().await,
            Ok(Some(mut notices)) => {
                while let Some(topics) = notices.next().await {
                    let mut ids: Vec<_> =
                        topics.iter().filter_map(|id| GameId::parse(id)).collect();
                    for &id in &ids {
                        games.cache.mark_outdated(id);
                    }
                    ids.retain(|&id| games.hub().is_watched(id));
                    refresh(&games, ids).await;
                }
            }
            Err(_) => {}
        }
        sleep(RETRY_AFTER).await;
    }
}

/// Catches what a lost notice, or a commit whose answer was lost, would leave unheard.
async fn keep_rechecking(games: Arc<Games>) {
    loop {
        sleep(RECHECK_EVERY).await;
        let mut watched = games.hub().watched();
        let keys: Vec<_> = watched.iter().map(|stored| stored.key).collect();
        if let Ok(versions) = games::versions(&games.db, &keys).await {
            watched.retain(|stored| versions.get(&stored.key) != Some(&stored.version()));
            refresh(&games, watched.iter().map(|stored| stored.id).collect()).await;
        }
    }
}

/// Loading publishes. A game that fails to load is tried again at the next recheck.
async fn refresh(games: &Games, ids: Vec<GameId>) {
    let load = |id| async move { drop(games.load(id).await) };
    stream::iter(ids)
        .for_each_concurrent(REFRESHED_AT_ONCE, load)
        .await;
}
