//! An account's stream of challenges and games.

use std::collections::HashSet;
use std::time::Duration;

use actix_web::web::Data;
use actix_web::{HttpRequest, get};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{KEEP_ALIVE, Piece, QUIET_FOR, break_off, line, origin, players, profiles_of};
use crate::api::caller::Caller;
use crate::api::download::NDJSON;
use crate::api::observe::is_not_head;
use crate::api::{Result, sse};
use crate::domain::account::AccountName;
use crate::domain::challenge::{Challenge, ChallengeStatus};
use crate::domain::game::{GameId, GameStatus};
use crate::domain::profile::Profile;
use crate::domain::rules::Kind;
use crate::service::hub::{Next, Reader};
use crate::service::news::{Audience, Item, NewsReader};
use crate::service::{self, Right, ServiceError, Services, StoredGame};
use crate::wire::lichess;

struct Events {
    news: NewsReader,
    account: AccountName,
    services: Data<Services>,
    origin: String,
    /// An item that could not be told during an outage.
    untold: Option<Item>,
    /// What has been told and is not over. A client that hears twice of a game plays it twice.
    offered: HashSet<GameId>,
    started: HashSet<GameId>,
}

#[get("/stream/event", guard = "is_not_head")]
pub async fn lichess_events(
    services: Data<Services>,
    caller: Caller,
    request: HttpRequest,
) -> Result {
    services.check_not_stopping()?;
    let account = caller.require_account(Right::ReadOwnAccount).await?;
    let streams = services.streams.clone();
    let events = Events {
        news: streams
            .open(Audience::Account(account), caller.session().await?, None)
            .await?,
        account,
        services,
        origin: origin(&request),
        untold: None,
        offered: HashSet::new(),
        started: HashSet::new(),
    };
    let rest = stream::unfold(Some(events), async |events| events?.next().await);
    let lines = stream::iter([Ok(KEEP_ALIVE)]).chain(rest);
    Ok(sse::breakable(NDJSON, lines))
}

impl Events {
    async fn next(mut self) -> Option<(Piece, Option<Events>)> {
        // From the last line, and not from the last news: most news makes no line.
        let quiet_at = Instant::now() + QUIET_FOR;
        while Instant::now() < quiet_at {
            let item = match self.untold.take() {
                Some(item) => item,
                None => match self.news.next(quiet_at - Instant::now()).await {
                    Next::Item((_, shared)) => shared.item.clone(),
                    Next::Quiet => break,
                    Next::Revoked => return None,
                    Next::End => return break_off(),
                },
            };
            match self.of_item(&item).await {
                Ok(Some(event)) => return Some((Ok(line(&event)), Some(self))),
                Ok(None) => {}
                // On a new stream, the client would hear again of the games that it is playing.
                Err(ServiceError::Unavailable(_)) => {
                    self.untold = Some(item);
                    sleep(Duration::from_secs(1)).await;
                    break;
                }
                Err(_) => return break_off(),
            }
        }
        Some((Ok(KEEP_ALIVE), Some(self)))
    }

    /// A failure changes nothing, so the item can be tried again.
    async fn of_item(&mut self, item: &Item) -> service::Result<Option<Value>> {
        let profiles = &self.services.profiles;
        Ok(match item {
            Item::Challenge(challenge)
                if !challenge.is_seek && challenge.terms.kind == Kind::Chess =>
            {
                let accounts = challenge.to.into_iter().chain([challenge.from]);
                let players = profiles_of(profiles, accounts).await?;
                self.of_challenge(challenge, &players)
            }
            // Lichess's clients expect a game to finish once.
            Item::Game("game_corrected", _) => None,
            Item::Game(_, stored) | Item::InPlay(stored) if stored.game.kind() == Kind::Chess => {
                let players = players(profiles, [&stored.game]).await?;
                self.of_game(stored, &players)
            }
            _ => None,
        })
    }

    fn of_challenge(&mut self, challenge: &Challenge, players: &[Profile]) -> Option<Value> {
        let is_news = if challenge.is_open() {
            self.offered.insert(challenge.id.game())
        } else {
            self.offered.remove(&challenge.id.game())
        };
        let kind = match challenge.status {
            ChallengeStatus::Open if is_news => "challenge",
            ChallengeStatus::Declined => "challengeDeclined",
            ChallengeStatus::Cancelled | ChallengeStatus::Expired => "challengeCanceled",
            _ => return None,
        };
        let challenge = lichess::challenge(challenge, self.account, players, &self.origin);
        Some(json!({"type": kind, "challenge": challenge, "compat": lichess::compat()}))
    }

    /// The other side's offer of a rematch is a challenge, as it is on Lichess.
    fn of_game(
        &mut self,
        StoredGame { id, game, .. }: &StoredGame,
        players: &[Profile],
    ) -> Option<Value> {
        let state = game.state();
        let side = state.seat_of(self.account.into())?;
        let kind = match state.status() {
            GameStatus::Waiting if state.seats[side].is_reserved && self.offered.insert(*id) => {
                "challenge"
            }
            GameStatus::Active if self.started.insert(*id) => "gameStart",
            GameStatus::Finished if self.started.remove(id) => "gameFinish",
            GameStatus::Finished if self.offered.remove(id) => "challengeCanceled",
            _ => return None,
        };
        if kind.starts_with("challenge") {
            let challenge = lichess::rematch(*id, game, side, players, &self.origin);
            return Some(
                json!({"type": kind, "challenge": challenge, "compat": lichess::compat()}),
            );
        }
        self.offered.remove(id);
        let now = self.services.games.clock.now();
        let game = lichess::own_game(*id, game, self.account, players, now);
        Some(json!({"type": kind, "game": game}))
    }
}
