//! Joins and actions: judged on the game as it stands, and again if another change wins the race.

use std::sync::Arc;
use std::time::Duration;

use super::create::new_token;
use super::{Games, StoredGame};
use crate::domain::excerpt;
use crate::domain::game::{Action, Command, GameId, Invalid, Moment, Name, TokenHash};
use crate::domain::rules::Side;
use crate::service::{Result, ServiceError};
use crate::store::games::Receipt;
use crate::store::{StoreError, hash64};

/// Whatever the database does, a change is answered within this time.
const LONGEST_CHANGE: Duration = Duration::from_millis(4500);
/// For a game whose row another transaction has locked.
const RETRY_AFTER: Duration = Duration::from_millis(20);

/// The `ETag`s of which the game must have one, if the caller named any.
#[derive(Clone, Debug, Default)]
pub struct Precondition(pub Option<Vec<String>>);

impl Precondition {
    pub fn check(&self, stored: &StoredGame) -> Result<()> {
        match &self.0 {
            Some(etags) if !etags.contains(&stored.etag()) => Err(ServiceError::Changed),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ActRequest {
    pub token: Option<TokenHash>,
    pub action: Action,
    pub expected_version: Option<u64>,
    pub precondition: Precondition,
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
pub(in crate::service) enum Intent {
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
    precondition: Precondition,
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
            None => {
                precondition.check(stored)?;
                let (name, token) = (name.clone(), hash);
                Ok(Intent::Do(Command::Join { side, name, token }, None))
            }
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
        precondition,
        idempotency_key,
        wait,
    } = request;
    let watch = wait.map(|_| games.hub().watch(id));
    let receipt = idempotency_key.map(|key| Receipt {
        key,
        request_hash: request_hash(&action),
    });
    let seat = |stored: &StoredGame| {
        stored
            .game
            .state()
            .seat_of(token.ok_or(ServiceError::MissingToken)?)
            .ok_or_else(|| match token == Some(TokenHash::of(id.as_str())) {
                true => ServiceError::IdAsToken,
                false => ServiceError::WrongToken,
            })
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
            None => {
                precondition.check(stored)?;
                let command = Command::Act {
                    side,
                    action: action.clone(),
                    expected_version,
                };
                Ok(Intent::Do(command, receipt.clone()))
            }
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

/// Carries out what `intend` makes of the game, as of this moment, however long that then takes.
pub(in crate::service) async fn change(
    games: &Games,
    id: GameId,
    intend: impl Fn(&StoredGame) -> Result<Intent>,
) -> Result<Arc<StoredGame>> {
    let hold = games.clock.hold();
    let changed = tokio::time::timeout(LONGEST_CHANGE, change_at(games, id, hold.arrived, intend));
    let changed = changed.await.unwrap_or(Err(StoreError::TIMED_OUT.into()));
    if let Err(ServiceError::Unavailable(_)) = changed {
        hold.turn_away();
    }
    changed
}

async fn change_at(
    games: &Games,
    id: GameId,
    now: Moment,
    intend: impl Fn(&StoredGame) -> Result<Intent>,
) -> Result<Arc<StoredGame>> {
    // A cached copy is good for trying a write, which the version lock then checks.
    let cached = games.cache.get(id).filter(|cached| !cached.outdated);
    let (mut unchecked, mut last_read) = (cached.map(|cached| cached.game), None);
    loop {
        let is_checked = unchecked.is_none();
        let stored = match unchecked.take() {
            Some(cached) => cached,
            None => games.load(id).await?,
        };
        if is_checked && last_read.replace(stored.version()) == Some(stored.version()) {
            tokio::time::sleep(RETRY_AFTER).await;
        }
        if stored
            .game
            .state()
            .clock
            .as_ref()
            .is_some_and(|clock| clock.deadline.is_some())
        {
            games.clock.learn_outages().await?;
        }
        if let Some(event) = games.overdue(&stored.game, now).await? {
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
                .decide(&command, now, &games.clock.outages())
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
