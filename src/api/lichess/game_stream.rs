//! One game's states and messages, for one of its players.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use actix_web::get;
use actix_web::web::{Data, Path};
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::games::own_game;
use super::{KEEP_ALIVE, Piece, QUIET_FOR, break_off, line, players, token_end};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::observe::is_not_head;
use crate::api::{Result, sse};
use crate::domain::game::{GameError, GameStatus, TokenHash};
use crate::service::games::feed::{self, Feed};
use crate::service::hub::{Next, Reader};
use crate::service::{self, MessageFeed, ServiceError, Services, StoredGame};
use crate::wire::lichess;

struct States {
    services: Data<Services>,
    token: TokenHash,
    /// As it was when the stream began.
    stored: Arc<StoredGame>,
    feed: Feed,
    chat: Option<MessageFeed>,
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
    let (stored, side) = own_game(games, &caller, &path.1).await?;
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
    let chat = services.messages.follow(&stored, side).await?;
    let players = players(&services.profiles, [&stored.game]).await?;
    let full = lichess::game_full(stored.id, &stored.game, &players, games.clock.now());
    let token_ended = token_end(services.clone(), caller.session().await?);
    let states = feed.filter(|_| !stored.is_over()).map(|feed| States {
        services,
        token: TokenHash::of(caller.secret().unwrap_or_default()),
        stored: stored.clone(),
        feed,
        chat,
        last_sent: full["state"].clone(),
    });
    let rest = stream::unfold(states, async |states| states?.next().await);
    let lines = stream::iter([Ok(line(&full))]).chain(rest.take_until(token_ended));
    Ok(sse::breakable(NDJSON, lines))
}

impl States {
    async fn next(mut self) -> Option<(Piece, Option<States>)> {
        let chat_changed = async {
            match &mut self.chat {
                Some(chat) => chat.changed().await,
                None => pending().await,
            }
        };
        let next = tokio::select! {
            biased;
            next = self.feed.next(QUIET_FOR) => Some(next),
            () = chat_changed => None,
        };
        if let Ok(None) = self.services.sessions.of(self.token).await {
            return None;
        }
        let Some(next) = next else {
            let lines = match self.chat_lines().await {
                Ok(lines) if !lines.is_empty() => lines.into(),
                Ok(_) => KEEP_ALIVE,
                Err(_) => {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                    KEEP_ALIVE
                }
            };
            return Some((Ok(lines), Some(self)));
        };
        let games = &self.services.games;
        let stored = match next {
            Next::Item(stored) => stored,
            Next::Quiet => return Some((Ok(KEEP_ALIVE), Some(self))),
            Next::Revoked | Next::End => match games.get(self.stored.id).await {
                Ok(stored) if stored.is_over() => stored,
                // A client waits for a last state, also from a game that was deleted.
                Err(ServiceError::NoSuchGame) => {
                    return Some((Ok(line(&lichess::aborted(self.last_sent))), None));
                }
                _ => return break_off(),
            },
        };
        self.last_sent = lichess::game_state(&stored.game, games.clock.now());
        let mut sent = Vec::new();
        if stored.is_over() {
            // The stream ends with this state, so what was said just before must go first.
            sent = self.chat_lines().await.unwrap_or_default();
        }
        sent.extend(line(&self.last_sent));
        Some((Ok(sent.into()), (!stored.is_over()).then_some(self)))
    }

    async fn chat_lines(&mut self) -> service::Result<Vec<u8>> {
        let Some(chat) = &mut self.chat else {
            return Ok(Vec::new());
        };
        let new = chat.take().await?;
        let written = |message| line(&lichess::chat_line(&self.stored.game, message));
        Ok(new.iter().flat_map(written).collect())
    }
}
