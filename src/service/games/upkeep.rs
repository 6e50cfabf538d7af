//! Background work on games: losses on time, expired invitations, and moves that were made on other servers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::sleep;

use super::Games;
use crate::domain::game::{GameId, GameStatus, Moment};
use crate::runtime::Runtime;
use crate::service::hub::{Topic, Update};
use crate::service::jobs::{self, ExpireGame};
use crate::service::{Result, ServiceError};
use crate::store::games::{self, Due};
use crate::store::{Lane, log};

const SWEEP_EVERY_MS: i64 = 40;
const SWEPT_AT_ONCE: u32 = 64;
const RECHECK_EVERY: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(200);
/// A damaged game is put off for this long, so that it cannot hold up the games behind it.
const DAMAGED_PAUSE_MS: i64 = 60_000;
const REFRESHED_AT_ONCE: usize = 4;

pub fn start(runtime: &Runtime, games: &Arc<Games>, flags: &Arc<Games>) {
    runtime.supervisor.spawn("flags", flags, sweep_loop);
    runtime.supervisor.spawn("notices", games, listen_loop);
    runtime.supervisor.spawn("recheck", games, recheck_loop);
    jobs::register(runtime, games, expire);
}

async fn expire(games: Arc<Games>, ExpireGame(id): ExpireGame) -> Result<()> {
    let stored = games.up_to_date(games.load(id).await?).await?;
    match stored.game.state().status() {
        GameStatus::Waiting => Err(ServiceError::Internal("the game is not yet due".into())),
        GameStatus::Active | GameStatus::Finished => Ok(()),
    }
}

/// Clocks are not jobs: a deadline changes with every move, so it is kept in the game's own row.
async fn sweep_loop(games: Arc<Games>) {
    loop {
        match sweep(&games).await {
            Ok(next) => {
                let ms = next.ms_since(games.clock.now()).clamp(0, SWEEP_EVERY_MS);
                sleep(Duration::from_millis(ms.unsigned_abs())).await;
            }
            Err(_) => sleep(RETRY_AFTER).await,
        }
    }
}

/// Deals with the clocks that are due, and tells when to look again.
async fn sweep(games: &Games) -> Result<Moment> {
    let now = games.clock.now();
    let soon = now.plus_ms(SWEEP_EVERY_MS);
    let mut due = games::due(&games.db, soon, SWEPT_AT_ONCE).await?;
    let is_full = due.len() == SWEPT_AT_ONCE as usize;
    let later = due.split_off(due.partition_point(|game| game.due_at <= Some(now)));
    let visits = join_all(due.into_iter().map(|due| visit(games, due))).await;
    let is_stuck = visits.iter().all(Result::is_err);
    let unchanged: Vec<_> = visits.into_iter().flatten().flatten().collect();
    if !unchanged.is_empty() {
        let mut tx = games.transactions.wrap(games.db.begin(Lane::Clocks).await?);
        games::reschedule(&mut tx, &unchanged).await?;
        tx.commit().await?;
    }
    let next = later.first().and_then(|game| game.due_at);
    Ok(next.unwrap_or(if is_full && !is_stuck { now } else { soon }))
}

/// Gives when the game is next due, unless an event has set that already.
async fn visit(games: &Games, due: Due) -> Result<Option<Due>> {
    let judged = async {
        let malformed = || ServiceError::Internal("its id is malformed".into());
        let id = GameId::parse(&due.id).ok_or_else(malformed)?;
        games.clock.learn_outages().await?;
        games.up_to_date(games.load(id).await?).await
    };
    let due_at = match judged.await {
        Ok(stored) if stored.version() == due.version => stored
            .game
            .true_deadline(games.clock.now(), &games.clock.outages()),
        Ok(_) | Err(ServiceError::NoSuchGame) => return Ok(None),
        Err(ServiceError::Internal(error)) => {
            tracing::error!(game = due.id, error, "a due game cannot be loaded");
            Some(games.clock.now().plus_ms(DAMAGED_PAUSE_MS))
        }
        Err(error) => return Err(error),
    };
    Ok(Some(Due { due_at, ..due }))
}

async fn listen_loop(games: Arc<Games>) {
    let mut last_heard = None;
    loop {
        let mut notices = match games.db.notices().await {
            Ok(Some(notices)) => notices,
            Ok(None) => std::future::pending().await,
            Err(_) => {
                sleep(RETRY_AFTER).await;
                continue;
            }
        };
        // Meanwhile, whoever waited here was not told of their turn.
        recheck(&games).await;
        if let Some(deaf_since) = last_heard.take() {
            games.clock.note_stall(deaf_since);
        }
        while let Some(topics) = notices.next().await {
            if topics.iter().any(|topic| topic == log::TOPIC) {
                games.transactions.has_entries.notify_one();
            }
            let mut ids: Vec<_> = topics.iter().filter_map(|id| GameId::parse(id)).collect();
            for &id in &ids {
                games.cache().mark_outdated(id);
            }
            ids.retain(|&id| games.hub().is_watched(Topic::Game(id)));
            refresh(&games, ids).await;
            last_heard = Some(games.clock.now());
        }
    }
}

async fn recheck_loop(games: Arc<Games>) {
    loop {
        sleep(RECHECK_EVERY).await;
        recheck(&games).await;
    }
}

/// Catches what a lost notice, or a commit whose answer was lost, would leave unheard. It also gives
/// watched games their time back after an outage; the others get theirs when next read, or due.
async fn recheck(games: &Games) {
    let watched = Vec::from_iter(games.hub().watched().into_iter().filter_map(Update::game));
    let ids: Vec<_> = watched.iter().map(|stored| stored.id).collect();
    let Ok(versions) = games::stored_versions(&games.db, &ids).await else {
        return;
    };
    let behind = watched.iter().filter(|stored| {
        !versions
            .get(&stored.id)
            .is_some_and(|latest| stored.is_at(latest))
            || games.is_overdue(&stored.game)
    });
    let ids: Vec<_> = behind.map(|stored| stored.id).collect();
    let get = |id| async move { drop(games.get(id).await) };
    stream::iter(ids)
        .for_each_concurrent(SWEPT_AT_ONCE as usize, get)
        .await;
}

/// Loading publishes. A game that fails to load is tried again at the next recheck.
async fn refresh(games: &Games, ids: Vec<GameId>) {
    let load = |id| async move { drop(games.load(id).await) };
    stream::iter(ids)
        .for_each_concurrent(REFRESHED_AT_ONCE, load)
        .await;
}
