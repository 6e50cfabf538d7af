//! Following a game: one wait for a condition, or every event in order.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::{Games, StoredGame};
use crate::domain::game::{GameId, Invalid};
use crate::runtime::Watch;
use crate::service::{Result, ServiceError};
use crate::store::Db;
use crate::store::games::{self, StoredEvent};

const EVENTS_PER_PAGE: u32 = 64;

/// What a read waits for. The end of the game ends any wait, since nothing can follow it.
#[derive(Clone, Debug)]
pub enum Until {
    /// The named side is to move or has an offer to answer.
    Turn(String),
    AfterVersion(i64),
}

/// The game once `until` holds, or as it stands after `longest`.
pub async fn wait(
    games: &Games,
    id: GameId,
    until: Until,
    longest: Duration,
) -> Result<Arc<StoredGame>> {
    let mut watch = games.hub().spectate(id)?;
    let kind = games.get(id).await?.game.kind();
    let reached = match until {
        Until::Turn(name) => {
            let [first, second] = kind.side_names();
            let unknown = || {
                Invalid::Request(format!(
                    "The parameter turn is {first} or {second} in this game."
                ))
            };
            let side = kind.side_named(&name).ok_or_else(unknown)?;
            timeout(
                longest,
                watch.until(|stored| stored.game.state().calls_for(side)),
            )
            .await
        }
        Until::AfterVersion(seen) => {
            let is_news =
                |stored: &StoredGame| i64::from(stored.version()) > seen || stored.is_over();
            timeout(longest, watch.until(is_news)).await
        }
    };
    match reached {
        Ok(Some(stored)) => Ok(stored),
        _ => games.get(id).await,
    }
}

/// Every event after version `seen`, or from the latest one. None if the last has been seen.
pub async fn follow(games: &Games, id: GameId, seen: Option<i64>) -> Result<Option<Feed>> {
    let watch = games.hub().spectate(id)?;
    let latest = games.get(id).await?;
    let version = latest.version();
    let (from, unsent) = match seen.map(u32::try_from) {
        None => (version, true),
        Some(Ok(seen)) if seen == version && latest.is_over() => return Ok(None),
        Some(Ok(seen)) if seen <= version => (seen, false),
        Some(_) if seen == Some(-1) => (0, true),
        Some(_) => {
            let detail = format!(
                "A stream resumes after a version from -1 to the game's own, which is {version}."
            );
            return Err(Invalid::Request(detail).into());
        }
    };
    let stored = games.as_of(latest, from).await?;
    Ok(Some(Feed {
        db: games.db.clone(),
        watch,
        stored,
        known_until: version,
        unsent,
        backlog: Vec::new().into_iter(),
    }))
}

pub enum Next {
    /// The game as the next event left it.
    Event(Arc<StoredGame>),
    /// Nothing has happened for a while.
    Quiet,
    End,
}

/// A game's events in order, with no gap or repeat. It holds no connection between pages.
pub struct Feed {
    db: Arc<Db>,
    watch: Watch<StoredGame>,
    stored: Arc<StoredGame>,
    /// The game's version when the stream began. Edits may follow the end of a game.
    known_until: u32,
    unsent: bool,
    backlog: std::vec::IntoIter<StoredEvent>,
}

impl Feed {
    pub async fn next(&mut self, quiet_for: Duration) -> Next {
        if std::mem::take(&mut self.unsent) {
            return Next::Event(self.stored.clone());
        }
        match self.advance(quiet_for).await {
            Ok(next) => next,
            // The stream outlasts an outage, and picks up where it was.
            Err(ServiceError::Unavailable(_)) => {
                sleep(Duration::from_secs(1)).await;
                Next::Quiet
            }
            Err(error) => {
                tracing::error!(game = %self.stored.id, %error, "a stream failed");
                Next::End
            }
        }
    }

    async fn advance(&mut self, quiet_for: Duration) -> Result<Next> {
        let sent = self.stored.version();
        if self.stored.is_over() && sent >= self.known_until {
            return Ok(Next::End);
        }
        if self.backlog.len() == 0 {
            let latest = match timeout(
                quiet_for,
                self.watch.until(|latest| latest.version() > sent),
            )
            .await
            {
                Ok(Some(latest)) => latest,
                Ok(None) => return Ok(Next::End),
                Err(_) => return Ok(Next::Quiet),
            };
            if latest.version() == sent + 1 {
                self.stored = latest.clone();
                return Ok(Next::Event(latest));
            }
            let until = latest.version().min(sent + EVENTS_PER_PAGE);
            // A deleted game has none, which ends the stream.
            let page = games::events(&self.db, self.stored.key, sent, until).await?;
            self.backlog = page.unwrap_or_default().into_iter();
        }
        let Some(event) = self.backlog.next() else {
            return Ok(Next::End);
        };
        Arc::make_mut(&mut self.stored).apply(event)?;
        Ok(Next::Event(self.stored.clone()))
    }
}
