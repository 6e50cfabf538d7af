//! Follows an account's games for its stream, and tells when one calls for it.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream, SelectAll};

use super::Item;
use crate::domain::account::AccountName;
use crate::domain::game::{Change, GameId, Offer};
use crate::domain::rules::Side;
use crate::service::hub::{Topic, Watch};
use crate::service::{Games, Result, StoredGame};

enum Step {
    Send(Item),
    End(GameId),
}

#[derive(Default)]
pub struct FollowedGames {
    followed: HashSet<GameId>,
    /// These wait on the hub alone. A query left half done by a slow reader would hold its connection.
    steps: SelectAll<BoxStream<'static, Step>>,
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
        let watch = games.hub().watch(Topic::Game(id));
        let stored = games.get(id).await?;
        if let Some(side) = stored.game.state().seat_of(account.into()) {
            self.followed.insert(id);
            let versions = stream::unfold((watch, None), move |(watch, seen)| {
                next_to_send(watch, seen, side)
            });
            self.steps.push(
                versions
                    .map(|stored| Step::Send(Item::YourTurn(stored)))
                    .chain(stream::iter([Step::End(id)]))
                    .boxed(),
            );
        }
        Ok(Some(stored))
    }

    /// It waits for ever while no game is followed.
    pub async fn next(&mut self) -> Item {
        loop {
            match self.steps.next().await {
                Some(Step::Send(item)) => return item,
                Some(Step::End(id)) => drop(self.followed.remove(&id)),
                None => std::future::pending().await,
            }
        }
    }
}

type Progress = (Watch, Option<u32>);

async fn next_to_send(
    mut watch: Watch,
    mut seen: Option<u32>,
    side: Side,
) -> Option<(Arc<StoredGame>, Progress)> {
    loop {
        let latest = watch
            .until_game(|stored| Some(stored.version()) > seen)
            .await?;
        if latest.is_over() {
            return None;
        }
        let last = latest.last_event.as_ref();
        let changes_nothing = last.is_some_and(|event| begins_no_turn(&event.change, side));
        let is_repeat = changes_nothing && seen == Some(latest.version() - 1);
        seen = Some(latest.version());
        if latest.game.state().calls_for(side) && !is_repeat {
            return Some((latest, (watch, seen)));
        }
    }
}

/// Whether `side`, if the game calls for it after `change`, was called for the same reason before.
pub fn begins_no_turn(change: &Change, side: Side) -> bool {
    match change {
        Change::ClockAdjusted { .. } | Change::TimeAdded(_) | Change::Edited { .. } => true,
        Change::Offered(Offer { by, .. }) => *by == side,
        _ => false,
    }
}
