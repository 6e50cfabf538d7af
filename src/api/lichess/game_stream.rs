//! One game's states, for one of its players.

use actix_web::get;
use actix_web::web::{Data, Path};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::games::own_game;
use super::{KEEP_ALIVE, Piece, QUIET_FOR, break_off, line, players};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::observe::is_not_head;
use crate::api::{Result, sse};
use crate::domain::game::{GameError, GameId, GameStatus, TokenHash};
use crate::service::games::feed::{self, Feed};
use crate::service::hub::{Next, Reader};
use crate::service::{ServiceError, Services};
use crate::wire::lichess;

struct States {
    services: Data<Services>,
    token: TokenHash,
    id: GameId,
    feed: Feed,
    last_sent: Value,
}

#[get("/{api:bot|board}/game/stream/{id}", guard = "is_not_head")]
pub async fn lichess_game_stream(
    services: Data<Services>,
    caller: Caller,
    path: Path<(String, String)>,
) -> Result {
    services.check_not_stopping()?;
    let games = &services.games;
    let (stored, _) = own_game(games, &caller, &path.1).await?;
    if stored.game.state().status() == GameStatus::Waiting {
        return Err(GameError::NotStarted.into());
    }
    let feed = feed::follow(
        games,
        stored.id,
        caller.credentials(),
        Some(stored.version().into()),
    )
    .await?;
    let players = players(&services.profiles, [&stored.game]).await?;
    let full = lichess::game_full(stored.id, &stored.game, &players, games.clock.now());
    let states = feed.filter(|_| !stored.is_over()).map(|feed| States {
        services,
        token: TokenHash::of(caller.secret().unwrap_or_default()),
        id: stored.id,
        feed,
        last_sent: full["state"].clone(),
    });
    let rest = stream::unfold(states, async |states| states?.next().await);
    let lines = stream::iter([Ok(line(&full))]).chain(rest);
    Ok(sse::breakable(NDJSON, lines))
}

impl States {
    async fn next(mut self) -> Option<(Piece, Option<States>)> {
        let next = self.feed.next(QUIET_FOR).await;
        if let Ok(None) = self.services.sessions.of(self.token).await {
            return None;
        }
        let games = &self.services.games;
        let stored = match next {
            Next::Item(stored) => stored,
            Next::Quiet => return Some((Ok(KEEP_ALIVE), Some(self))),
            Next::Revoked | Next::End => match games.get(self.id).await {
                Ok(stored) if stored.is_over() => stored,
                // A client waits for a last state, also from a game that was deleted.
                Err(ServiceError::NoSuchGame) => {
                    return Some((Ok(line(&lichess::aborted(self.last_sent))), None));
                }
                _ => return break_off(),
            },
        };
        self.last_sent = lichess::game_state(&stored.game, games.clock.now());
        let sent = line(&self.last_sent);
        Some((Ok(sent), (!stored.is_over()).then_some(self)))
    }
}
