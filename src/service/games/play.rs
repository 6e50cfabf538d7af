//! Joins and actions: judged on the game as it stands, and again if another change wins the race.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use super::create::new_token;
use super::{Games, StoredGame, fair_play, feed};
use crate::domain::account::AccountName;
use crate::domain::game::{
    Action, Command, Credentials, GameId, Invalid, Moment, Name, Occupant, TokenHash, read_side,
};
use crate::domain::rules::{Kind, PerSide, Side};
use crate::runtime::Hold;
use crate::service::hub::{Topic, Update};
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
    pub action: Action,
    pub expected_version: Option<u64>,
    pub precondition: Precondition,
    pub idempotency_key: Option<String>,
    /// How long to hold the answer until the game calls for this seat again.
    pub wait: Option<Duration>,
    /// For a caller to whom games of other kinds do not exist.
    pub only: Option<Kind>,
}

impl From<Action> for ActRequest {
    fn from(action: Action) -> ActRequest {
        ActRequest {
            action,
            expected_version: None,
            precondition: Precondition::default(),
            idempotency_key: None,
            wait: None,
            only: None,
        }
    }
}

pub struct JoinRequest<'a> {
    pub side: Option<&'a str>,
    pub name: Option<Name>,
    /// A guest's own.
    pub token: Option<String>,
    pub account: Option<AccountName>,
    pub precondition: Precondition,
}

pub struct Joined {
    pub stored: Arc<StoredGame>,
    /// An account gets none.
    pub tokens: PerSide<Option<String>>,
}

/// What a request amounts to, given the game as it stands.
pub(in crate::service) enum Intent {
    Do(Command, Option<Receipt>),
    /// It was carried out before, and made this version.
    Done(u32),
}

pub async fn join(games: &Games, id: GameId, request: JoinRequest<'_>) -> Result<Joined> {
    let JoinRequest {
        side,
        name,
        token,
        account,
        precondition,
    } = request;
    let token = token.unwrap_or_else(new_token);
    let hash = TokenHash::of(&token);
    let occupant = account.map_or(Occupant::Person(hash), Occupant::Account);
    let join = |side, name| {
        let command = Command::Join {
            side,
            name,
            occupant,
        };
        Intent::Do(command, None)
    };
    let stored = change(games, id, |stored| {
        let (kind, seats) = (stored.game.kind(), &stored.game.state().seats);
        let side = side.map(|name| read_side(kind, name)).transpose()?;
        let Some((held, seat)) = seats.iter().find(|(_, seat)| seat.occupant == occupant) else {
            precondition.check(stored)?;
            return Ok(join(side, name.clone()));
        };
        // An account that has sat here from the start is not repeating a join, but asking for the open seat.
        let wants_other = match side {
            Some(side) => side != held,
            None => {
                stored.game.setup().seats[held].account().is_some()
                    && seats[held.opponent()].is_open()
            }
        };
        let refusal = match seat.account() {
            _ if !wants_other && seat.is_reserved => {
                return Ok(join(Some(held), seat.name.clone()));
            }
            _ if !wants_other => return Ok(Intent::Done(stored.version())),
            Some(_) => "This account already holds the other seat, and no account holds both.",
            None => "This token already holds the other seat.",
        };
        Err(Invalid::Request(refusal.into()).into())
    });
    let stored = stored.await?;
    let seats = &stored.game.state().seats;
    let tokens = PerSide::from_fn(|side| {
        (seats[side].occupant == Occupant::Person(hash)).then(|| token.clone())
    });
    Ok(Joined { stored, tokens })
}

pub fn seat_in(stored: &StoredGame, caller: Credentials) -> Result<Side> {
    stored
        .game
        .state()
        .seat_of(caller)
        .ok_or_else(|| match caller.token {
            None if caller.account.is_none() => ServiceError::MissingToken,
            token if token == Some(TokenHash::of(stored.id.as_str())) => ServiceError::IdAsToken,
            _ if caller.is_revoked => ServiceError::InvalidToken,
            _ if caller.account.is_some() || caller.is_key => ServiceError::NoSeat,
            _ => ServiceError::WrongToken,
        })
}

/// Finding out who the `caller` is may need the database, and no clock is charged for that.
pub async fn act(
    games: &Games,
    id: GameId,
    caller: impl Future<Output = Result<Credentials>>,
    request: ActRequest,
) -> Result<Arc<StoredGame>> {
    let ActRequest {
        action,
        expected_version,
        precondition,
        idempotency_key,
        wait,
        only,
    } = request;
    let watch = wait.map(|_| games.hub().watch(Topic::Game(id)));
    let receipt = idempotency_key.map(|key| Receipt {
        key,
        request_hash: request_hash(&action),
    });
    let intend = |stored: &StoredGame, caller| {
        if only.is_some_and(|kind| kind != stored.game.kind()) {
            return Err(ServiceError::NoSuchGame);
        }
        let side = seat_in(stored, caller)?;
        let command = Command::Act {
            side,
            action: action.clone(),
            expected_version,
        };
        once(stored, Some(side), receipt.as_ref(), &precondition, command)
    };
    let hold = games.clock.hold();
    let arrived = hold.arrived;
    let acted = pin!(async {
        let caller = caller.await?;
        if let (Some(account), Action::Move(typed)) = (caller.account, &action)
            && fair_play::may_be_against_bot(games, id)
        {
            Box::pin(fair_play::check_move(games, id, account, typed)).await?;
        }
        let stored = change_at(games, id, arrived, |stored| intend(stored, caller)).await?;
        Ok((seat_in(&stored, caller)?, stored))
    });
    let (side, stored) = in_time(hold, acted).await?;
    let (Some(mut watch), Some(wait)) = (watch, wait) else {
        return Ok(stored);
    };
    if stored.game.state().calls_for(side) {
        return Ok(stored);
    }
    let is_called = |latest: &StoredGame| latest.game.state().calls_for(side);
    let polled = feed::poll(games, &mut watch, id, wait, is_called).await;
    // The move is stored, so whatever goes wrong now, the answer is a success.
    Ok(polled
        .ok()
        .or_else(|| watch.latest().and_then(Update::game))
        .unwrap_or(stored))
}

/// `command`, unless `side` has already sent the request that `receipt` stands for.
pub(super) fn once(
    stored: &StoredGame,
    side: Option<Side>,
    receipt: Option<&Receipt>,
    precondition: &Precondition,
    command: Command,
) -> Result<Intent> {
    match receipt.and_then(|receipt| stored.receipt(side, &receipt.key)) {
        Some((earlier, version)) if Some(earlier) == receipt => Ok(Intent::Done(version)),
        Some(_) => Err(ServiceError::KeyReused),
        None => {
            precondition.check(stored)?;
            Ok(Intent::Do(command, receipt.cloned()))
        }
    }
}

/// Carries out what `intend` makes of the game, as of this moment, however long that then takes.
pub(in crate::service) async fn change(
    games: &Games,
    id: GameId,
    intend: impl Fn(&StoredGame) -> Result<Intent>,
) -> Result<Arc<StoredGame>> {
    let hold = games.clock.hold();
    let changed = pin!(change_at(games, id, hold.arrived, intend));
    in_time(hold, changed).await
}

/// `change` comes by reference, or the future would hold it three times over.
async fn in_time<T>(
    hold: Hold<'_>,
    change: Pin<&mut impl Future<Output = Result<T>>>,
) -> Result<T> {
    let changed = tokio::time::timeout(LONGEST_CHANGE, change);
    let changed = (changed.await).unwrap_or_else(|_| Err(StoreError::TIMED_OUT.into()));
    if let Err(ServiceError::Unavailable(_)) = changed {
        hold.turn_away();
    }
    changed
}

/// What few moves need is boxed, since the whole future is copied several times for each.
async fn change_at(
    games: &Games,
    id: GameId,
    now: Moment,
    intend: impl Fn(&StoredGame) -> Result<Intent>,
) -> Result<Arc<StoredGame>> {
    // A cached copy is good for trying a write, which the version lock then checks.
    let cached = games.cache().get(id).filter(|cached| !cached.outdated);
    let (mut unchecked, mut last_read) = (cached.map(|cached| cached.game), None);
    loop {
        let is_checked = unchecked.is_none();
        let stored = match unchecked.take() {
            Some(cached) => cached,
            None => Box::pin(games.load(id)).await?,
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
                return Box::pin(games.as_of(stored, version)).await;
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
        Action::Move(text) | Action::MoveAndAutoClaim(text) => hash64(&["move", text]),
        Action::Resign => hash64(&["resign"]),
        Action::Abort => hash64(&["abort"]),
        Action::Offer(kind) => hash64(&["offer", kind.name()]),
        Action::Accept(kind) => hash64(&["accept", kind.name()]),
        Action::Decline(kind) => hash64(&["decline", kind.name()]),
        Action::ClaimDraw(None) => hash64(&["claim"]),
        Action::ClaimDraw(Some(text)) => hash64(&["claim", text]),
    }
}
