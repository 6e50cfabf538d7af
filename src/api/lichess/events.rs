//! An account's stream of challenges and games.

use std::collections::HashSet;

use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, get};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{KEEP_ALIVE, QUIET_FOR, line, origin, players, profiles_of};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::observe::is_not_head;
use crate::api::{Result, sse};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeStatus};
use crate::domain::game::{GameId, GameStatus};
use crate::domain::rules::Kind;
use crate::service::news::{Audience, Item, NewsStream, Next, Streams};
use crate::service::{self, Games, Profiles, StoredGame};
use crate::wire::lichess;

struct Events {
    news: NewsStream,
    account: AccountName,
    games: Data<Games>,
    profiles: Data<Profiles>,
    origin: String,
    /// What has been told and is not over. A client that hears twice of a game plays it twice.
    offered: HashSet<GameId>,
    started: HashSet<GameId>,
}

#[get("/stream/event", guard = "is_not_head")]
pub async fn lichess_events(
    (streams, games, profiles): (Data<Streams>, Data<Games>, Data<Profiles>),
    caller: Caller,
    request: HttpRequest,
) -> Result {
    let session = caller.signed_in().await?;
    let account = session.account;
    let events = Events {
        news: streams
            .into_inner()
            .open(Audience::Account(account), Some(session), None)
            .await?,
        account,
        games,
        profiles,
        origin: origin(&request),
        offered: HashSet::new(),
        started: HashSet::new(),
    };
    Ok(sse::streamed(
        NDJSON,
        stream::iter([KEEP_ALIVE]).chain(stream::unfold(events, Events::next)),
    ))
}

impl Events {
    async fn next(mut self) -> Option<(Bytes, Events)> {
        // From the last line, and not from the last news: most news makes no line.
        let quiet_at = Instant::now() + QUIET_FOR;
        while Instant::now() < quiet_at {
            let told = match self.news.next(quiet_at - Instant::now()).await {
                Next::Item(_, Item::Challenge(challenge)) => self.of_challenge(&challenge).await,
                Next::Item(_, Item::Game(_, stored) | Item::InPlay(stored)) => {
                    self.of_game(&stored).await
                }
                Next::Item(..) => continue,
                Next::Quiet => break,
                Next::Revoked | Next::End => return None,
            };
            match told {
                Ok(Some(event)) => return Some((line(&event), self)),
                Ok(None) => {}
                // The client connects again at once, and is then told how things stand.
                Err(_) => return None,
            }
        }
        Some((KEEP_ALIVE, self))
    }

    async fn of_challenge(&mut self, challenge: &Challenge) -> service::Result<Option<Value>> {
        if challenge.is_seek || challenge.terms.kind != Kind::Chess {
            return Ok(None);
        }
        let is_news = match challenge.is_open() {
            true => self.offered.insert(challenge.id),
            false => self.offered.remove(&challenge.id),
        };
        let kind = match challenge.status {
            ChallengeStatus::Open if is_news => "challenge",
            ChallengeStatus::Declined => "challengeDeclined",
            ChallengeStatus::Cancelled | ChallengeStatus::Expired => "challengeCanceled",
            _ => return Ok(None),
        };
        let players = profiles_of(
            &self.profiles,
            challenge.to.into_iter().chain([challenge.from]),
        )
        .await?;
        let challenge = lichess::challenge(challenge, self.account, &players, &self.origin);
        Ok(Some(
            json!({"type": kind, "challenge": challenge, "compat": lichess::compat()}),
        ))
    }

    /// The other side's offer of a rematch is a challenge, as it is on Lichess.
    async fn of_game(
        &mut self,
        StoredGame { id, game, .. }: &StoredGame,
    ) -> service::Result<Option<Value>> {
        let state = game.state();
        let Some(side) = state
            .seat_of(self.account.into())
            .filter(|_| game.kind() == Kind::Chess)
        else {
            return Ok(None);
        };
        let kind = match state.status() {
            GameStatus::Waiting if state.seats[side].is_reserved && self.offered.insert(*id) => {
                "challenge"
            }
            GameStatus::Active if self.started.insert(*id) => "gameStart",
            GameStatus::Finished if self.started.remove(id) => "gameFinish",
            GameStatus::Finished if self.offered.remove(id) => "challengeCanceled",
            _ => return Ok(None),
        };
        let players = players(&self.profiles, [game]).await?;
        if kind.starts_with("challenge") {
            let challenge = lichess::rematch(*id, game, side, &players, &self.origin);
            return Ok(Some(
                json!({"type": kind, "challenge": challenge, "compat": lichess::compat()}),
            ));
        }
        self.offered.remove(id);
        let game = lichess::own_game(*id, game, self.account, &players, self.games.clock.now());
        Ok(Some(json!({"type": kind, "game": game})))
    }
}
