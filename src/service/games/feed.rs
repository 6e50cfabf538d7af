//! Following a game: one wait for a condition, or every event in order.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::{Games, StoredGame};
use crate::domain::game::{Credentials, GameId, Invalid};
use crate::service::Result;
use crate::service::hub::{Next, Reader, Topic, Update, Watch};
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

/// A seated player is never refused. Who the `caller` is matters only once the spectators' room is full.
async fn watch(
    games: &Games,
    id: GameId,
    caller: impl Future<Output = Result<Credentials>>,
) -> Result<Watch> {
    let refusal = match games.hub().spectate(Topic::Game(id)) {
        Ok(watch) => return Ok(watch),
        Err(refusal) => refusal,
    };
    let caller = caller.await?;
    let is_named = caller.token.is_some() || caller.account.is_some();
    if is_named && games.load(id).await?.game.state().seat_of(caller).is_some() {
        return Ok(games.hub().watch(Topic::Game(id)));
    }
    Err(refusal.into())
}

/// The game once `until` holds, or as it stands after `longest`.
pub async fn wait(
    games: &Games,
    id: GameId,
    caller: impl Future<Output = Result<Credentials>>,
    until: Until,
    longest: Duration,
) -> Result<Arc<StoredGame>> {
    let mut watch = watch(games, id, caller).await?;
    let kind = games.get(id).await?.game.kind();
    match until {
        Until::Turn(name) => {
            let [first, second] = kind.side_names();
            let unknown = || {
                Invalid::Request(format!(
                    "The parameter turn is {first} or {second} in this game."
                ))
            };
            let side = kind.side_named(&name).ok_or_else(unknown)?;
            let is_called = |stored: &StoredGame| stored.game.state().calls_for(side);
            poll(games, &mut watch, id, longest, is_called).await
        }
        Until::AfterVersion(seen) => {
            let is_newer =
                |stored: &StoredGame| i64::from(stored.version()) > seen || stored.is_over();
            poll(games, &mut watch, id, longest, is_newer).await
        }
    }
}

/// The watched game once it passes `test`, or as it stands after `longest`.
pub(super) async fn poll(
    games: &Games,
    watch: &mut Watch,
    id: GameId,
    longest: Duration,
    test: impl Fn(&StoredGame) -> bool,
) -> Result<Arc<StoredGame>> {
    let look = async |update: Option<Update>| match update.and_then(Update::game) {
        Some(stored) => Ok(stored),
        // Boxed, or every move would carry it.
        None => Box::pin(games.get(id)).await,
    };
    watch.long_poll(longest, look, |stored| test(stored)).await
}

/// Every event after version `seen`, or from the latest one. None if the last has been seen.
pub async fn follow(
    games: &Games,
    id: GameId,
    caller: impl Future<Output = Result<Credentials>>,
    seen: Option<i64>,
) -> Result<Option<Feed>> {
    let watch = watch(games, id, caller).await?;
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

/// A game's events in order, with no gap or repeat. It holds no connection between pages.
pub struct Feed {
    db: Arc<Db>,
    watch: Watch,
    stored: Arc<StoredGame>,
    /// The game's version when the stream began. Edits may follow the end of a game.
    known_until: u32,
    unsent: bool,
    backlog: std::vec::IntoIter<StoredEvent>,
}

impl Reader for Feed {
    /// The game as the next event left it.
    type Item = Arc<StoredGame>;

    async fn step(&mut self, quiet_at: Instant) -> Result<Option<Next<Self::Item>>> {
        if std::mem::take(&mut self.unsent) {
            return Ok(Some(Next::Item(self.stored.clone())));
        }
        let sent = self.stored.version();
        if self.stored.is_over() && sent >= self.known_until {
            return Ok(Some(Next::End));
        }
        if let Some(event) = self.backlog.next() {
            Arc::make_mut(&mut self.stored).apply(event)?;
            self.unsent = true;
            return Ok(None);
        }
        let newer = self.watch.until_game(|latest| latest.version() > sent);
        let latest = match timeout_at(quiet_at, newer).await {
            Ok(Some(latest)) => latest,
            Ok(None) => return Ok(Some(Next::End)),
            Err(_) => return Ok(Some(Next::Quiet)),
        };
        if latest.version() == sent + 1 {
            (self.stored, self.unsent) = (latest, true);
            return Ok(None);
        }
        let until = latest.version().min(sent + EVENTS_PER_PAGE);
        let page = games::events(&self.db, self.stored.key, sent, until).await?;
        self.backlog = page.unwrap_or_default().into_iter();
        // A deleted game has no events.
        Ok((self.backlog.len() == 0).then_some(Next::End))
    }
}
