//! Joins and actions: judged on the game as it stands, and again if another change wins the race.

use std::sync::Arc;
use std::time::Duration;

use super::create::new_token;
use super::{Games, StoredGame};
use crate::domain::excerpt;
use crate::domain::game::{Action, Command, GameId, Invalid, Name, TokenHash};
use crate::domain::rules::Side;
use crate::service::{Result, ServiceError};
use crate::store::games::Receipt;
use crate::store::hash64;

/// Each lost race means that someone else's change went in, so more than a few is a flood.
const ATTEMPTS: usize = 32;

#[derive(Clone, Debug)]
pub struct ActRequest {
    pub token: Option<TokenHash>,
    pub action: Action,
    pub expected_version: Option<u64>,
    pub idempotency_key: Option<String>,
    /// How long to hold the answer until the game calls for this seat again.
    pub wait: Option<Duration>,
}

pub struct Joined {
    pub stored: Arc<StoredGame>,
    pub side: Side,
    pub token: String,
}

/// What a request amounts to, given the game as it stands.
enum Intent {
    Do(Command, Option<Receipt>),
    /// It was carried out before, and made this version.
    Done(u32),
}

pub async fn join(
    games: &Games,
    id: GameId,
    side: Option<&str>,
    name: Option<Name>,
    token: Option<String>,
) -> Result<Joined> {
    let token = token.unwrap_or_else(new_token);
    let hash = TokenHash::of(&token);
    let stored = change(games, id, |stored| {
        let kind = stored.game.kind();
        let named = |name| {
            let unknown = || {
                Invalid::Options(format!(
                    "{} has no side \"{}\".",
                    kind.name(),
                    excerpt(name)
                ))
            };
            kind.side_named(name).ok_or_else(unknown)
        };
        let side = side.map(named).transpose()?;
        match stored.game.state().seat_of(hash) {
            None => Ok(Intent::Do(
                Command::Join {
                    side,
                    name: name.clone(),
                    token: hash,
                },
                None,
            )),
            Some(held) if side.is_none_or(|side| side == held) => {
                Ok(Intent::Done(stored.version()))
            }
            Some(_) => {
                Err(Invalid::Request("This token already holds the other seat.".into()).into())
            }
        }
    });
    let stored = stored.await?;
    let side = stored
        .game
        .state()
        .seat_of(hash)
        .ok_or(ServiceError::WrongToken)?;
    Ok(Joined {
        stored,
        side,
        token,
    })
}

pub async fn act(games: &Games, id: GameId, request: ActRequest) -> Result<Arc<StoredGame>> {
    let ActRequest {
        token,
        action,
        expected_version,
        idempotency_key,
        wait,
    } = request;
    let watch = wait.map(|_| games.hub().watch(id)).transpose()?;
    let receipt = idempotency_key.map(|key| Receipt {
        key,
        request_hash: request_hash(&action),
    });
    let seat = |stored: &StoredGame| {
        stored
            .game
            .state()
            .seat_of(token.ok_or(ServiceError::MissingToken)?)
            .ok_or(ServiceError::WrongToken)
    };
    let stored = change(games, id, |stored| {
        let side = seat(stored)?;
        match receipt
            .as_ref()
            .and_then(|receipt| stored.receipt(side, &receipt.key))
        {
            Some((earlier, version)) if Some(earlier) == receipt.as_ref() => {
                Ok(Intent::Done(version))
            }
            Some(_) => Err(ServiceError::KeyReused),
            None => Ok(Intent::Do(
                Command::Act {
                    side,
                    action: action.clone(),
                    expected_version,
                },
                receipt.clone(),
            )),
        }
    });
    let stored = stored.await?;
    let side = seat(&stored)?;
    let (Some(mut watch), Some(wait)) = (watch, wait) else {
        return Ok(stored);
    };
    if stored.game.state().calls_for(side) {
        return Ok(stored);
    }
    let called = tokio::time::timeout(
        wait,
        watch.until(|latest| latest.game.state().calls_for(side)),
    )
    .await;
    Ok(match called {
        Ok(Some(latest)) => latest,
        // The move is stored, so whatever goes wrong now, the answer is a success.
        _ => games
            .get(id)
            .await
            .ok()
            .or_else(|| watch.latest())
            .unwrap_or(stored),
    })
}

async fn change(
    games: &Games,
    id: GameId,
    intend: impl Fn(&StoredGame) -> Result<Intent>,
) -> Result<Arc<StoredGame>> {
    // A cached copy is good for trying a write, which the version lock then checks.
    let cached = games.cache.get(id).filter(|cached| !cached.outdated);
    let mut unchecked = cached.map(|cached| cached.game);
    for _ in 0..ATTEMPTS {
        let is_checked = unchecked.is_none();
        let stored = match unchecked.take() {
            Some(cached) => cached,
            None => games.load(id).await?,
        };
        let (now, overdue) = games.overdue_for_move(&stored.game).await?;
        if let Some(event) = overdue {
            unchecked = games.append(&stored, event, None).await?;
            continue;
        }
        let refused = |error| ServiceError::Refused {
            error,
            version: stored.version(),
        };
        let decided = match intend(&stored) {
            Ok(Intent::Done(version)) if is_checked => {
                return games.as_of(stored, version).await;
            }
            Ok(Intent::Done(_)) => continue,
            Ok(Intent::Do(command, receipt)) => stored
                .game
                .decide(&command, now)
                .map(|event| (event, receipt))
                .map_err(refused),
            Err(error) => Err(error),
        };
        match decided {
            Ok((event, receipt)) => {
                if let Some(after) = games.append(&stored, event, receipt).await? {
                    return Ok(after);
                }
            }
            Err(error) if is_checked => return Err(error),
            // A cached copy may be behind, so it is no ground for a refusal.
            Err(_) => {}
        }
    }
    Err(ServiceError::busy("other changes to this game"))
}

/// Stands for the route and the body. It is stored, so these words never change.
fn request_hash(action: &Action) -> i64 {
    match action {
        Action::Move(text) => hash64(&["move", text]),
        Action::Resign => hash64(&["resign"]),
        Action::Abort => hash64(&["abort"]),
        Action::Offer(kind) => hash64(&["offer", kind.name()]),
        Action::Accept(kind) => hash64(&["accept", kind.name()]),
        Action::Decline(kind) => hash64(&["decline", kind.name()]),
        Action::ClaimDraw(None) => hash64(&["claim"]),
        Action::ClaimDraw(Some(text)) => hash64(&["claim", text]),
    }
}
