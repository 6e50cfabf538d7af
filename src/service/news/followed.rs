//! Watches an account's games for its stream, and reports when the account must move or answer an offer.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;

use crate::domain::account::AccountName;
use crate::domain::game::{Change, GameId, Offer};
use crate::domain::rules::Side;
use crate::service::hub::{Topic, Watch};
use crate::service::{Games, Result, StoredGame};

/// What has become of a followed game.
pub enum Followed {
    YourTurn(Arc<StoredGame>),
    /// Its watch has ended, as it does when a player is renamed. It must be followed again.
    Lost(GameId),
}

struct Progress {
    id: GameId,
    side: Side,
    watch: Watch,
    seen: Option<u32>,
}

enum Step {
    YourTurn(Arc<StoredGame>),
    Lost,
    Over,
}

#[derive(Default)]
pub struct FollowedGames {
    followed: HashSet<GameId>,
    /// The last version that was seen of each game that is to be followed again.
    lost: HashMap<GameId, u32>,
    /// These wait on the hub alone. A query left half done by a slow reader would hold its connection.
    steps: FuturesUnordered<BoxFuture<'static, (Progress, Step)>>,
}

impl FollowedGames {
    /// Gives the game as it stands, unless it is being followed already.
    pub async fn follow(
        &mut self,
        games: &Games,
        id: GameId,
        account: AccountName,
    ) -> Result<Option<Arc<StoredGame>>> {
        if self.followed.contains(&id) {
            return Ok(None);
        }
        let (watch, seen) = (games.hub().watch(Topic::Game(id)), self.lost.remove(&id));
        let stored = games.get(id).await?;
        if let Some(side) = stored.game.state().seat_of(account.into()) {
            self.followed.insert(id);
            let progress = Progress {
                id,
                side,
                watch,
                seen,
            };
            self.steps.push(Box::pin(next_step(progress)));
        }
        Ok(Some(stored))
    }

    /// It waits for ever while no game is followed.
    pub async fn next(&mut self) -> Followed {
        loop {
            let Some((progress, step)) = self.steps.next().await else {
                return std::future::pending().await;
            };
            let id = progress.id;
            match step {
                Step::YourTurn(stored) => {
                    self.steps.push(Box::pin(next_step(progress)));
                    return Followed::YourTurn(stored);
                }
                Step::Lost => {
                    self.followed.remove(&id);
                    self.lost.extend(progress.seen.map(|seen| (id, seen)));
                    return Followed::Lost(id);
                }
                Step::Over => drop(self.followed.remove(&id)),
            }
        }
    }
}

async fn next_step(mut progress: Progress) -> (Progress, Step) {
    loop {
        let (side, seen) = (progress.side, progress.seen);
        let newer = (progress.watch).until_game(|stored| Some(stored.version()) > seen);
        let Some(latest) = newer.await else {
            return (progress, Step::Lost);
        };
        if latest.is_over() {
            return (progress, Step::Over);
        }
        progress.seen = Some(latest.version());
        // After a gap, one of the versions in it may have begun the turn.
        let has_gap = seen.is_none_or(|seen| seen + 1 < latest.version());
        if is_turn(&latest, side) || (has_gap && latest.game.state().calls_for(side)) {
            return (progress, Step::YourTurn(latest));
        }
    }
}

/// Whether this very version calls on `side` to move or to answer an offer.
pub fn is_turn(stored: &StoredGame, side: Side) -> bool {
    let last = stored.last_event.as_ref();
    !stored.is_over()
        && stored.game.state().calls_for(side)
        && !last.is_some_and(|event| begins_no_turn(&event.change, side))
}

/// Whether `side`, if the game calls for it after `change`, was called for the same reason before.
pub fn begins_no_turn(change: &Change, side: Side) -> bool {
    match change {
        Change::ClockAdjusted { .. } | Change::TimeAdded(_) | Change::Edited { .. } => true,
        Change::Offered(Offer { by, .. }) => *by == side,
        _ => false,
    }
}
