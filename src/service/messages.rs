//! Messages between a game's two seats. They are stored beside the game, so its version stays as it is.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use super::hub::{Topic, Watch};
use super::{
    Core, Games, Identity, Result, Right, ServiceError, StoredGame, Transaction, Transactions,
    idempotency,
};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{GameError, GameId, Moment};
use crate::domain::message::{
    Conversation, MOST_IN_A_GAME, MOST_IN_A_MINUTE, Message, MessageText,
};
use crate::domain::rules::Side;
use crate::runtime::Versioned;
use crate::store::Db;
use crate::store::games::GameKey;
use crate::store::log::Entry;
use crate::store::messages::{self, Counts};
use crate::store::receipts::RequestKey;

const MINUTE_MS: i64 = 60_000;
const TURNED_OFF: ServiceError = ServiceError::Forbidden("Messages are turned off on this server.");

pub struct Messages {
    db: Arc<Db>,
    games: Arc<Games>,
    transactions: Arc<Transactions>,
    /// When they are off, an admin can still read and remove the earlier ones.
    pub is_on: bool,
}

impl Messages {
    pub(super) fn new(core: &Core) -> Messages {
        Messages {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
            is_on: core.has_messages,
        }
    }

    /// A repeat with the same `key` gives the first one's message, and counts against no limit.
    pub async fn send(
        &self,
        stored: &StoredGame,
        by: Identity,
        text: MessageText,
        key: Option<RequestKey>,
    ) -> Result<Message> {
        let side = self.own_side(stored, by)?;
        let seats = &stored.game.state().seats;
        // Nobody is written to before they have agreed to the game, and nobody who joins finds older messages.
        if (seats.0.iter()).any(|seat| seat.is_open() || seat.is_reserved) {
            let (error, version) = (GameError::NotStarted, stored.version());
            return Err(ServiceError::Refused { error, version });
        }
        let mut tx = self.begin(stored.key).await?;
        let now = self.games.clock.now();
        let counts = messages::counts(&mut tx, stored.key, side, now.plus_ms(-MINUTE_MS)).await?;
        let mut message = Message {
            number: counts.last_number + 1,
            side,
            text: text.into(),
            at: now,
        };
        let earlier = idempotency::claim(&mut tx, key.as_ref(), message.number.to_string()).await?;
        if let Some(number) = earlier.and_then(|number| number.parse().ok()) {
            let first = messages::get(&mut tx, stored.key, number).await?;
            (message.number, message.at) = (number, first.map_or(now, |first| first.at));
            return Ok(message);
        }
        seats[side.opponent()].check_not_erased()?;
        check_limits(&counts, now)?;
        messages::add(&mut tx, stored.key, seats[side].account(), &message).await?;
        let is_muted = messages::is_muted(&mut tx, stored.key, side.opponent()).await?;
        let entry = Entry::Message {
            game: stored.id,
            number: message.number,
            to: seats[side.opponent()].account().filter(|_| !is_muted),
        };
        tx.log(now, [entry]);
        tx.commit().await?;
        Ok(message)
    }

    /// Those after number `after`. If there are none, it waits for one, or for a removal or a change of the mute.
    pub async fn list(
        &self,
        stored: &StoredGame,
        by: Identity,
        after: i64,
        wait: Duration,
    ) -> Result<Conversation> {
        by.check(Right::ReadMessages(&stored.game))?;
        self.check_on_for(by)?;
        let reader = stored.game.state().seat_of(by.credentials());
        let look = async |_| -> Result<Conversation> {
            Ok(messages::conversation(&self.db, stored.key, reader, after).await?)
        };
        if wait.is_zero() {
            return look(None).await;
        }
        let at_first = OnceCell::new();
        let has_news = |found: &Conversation| {
            let now = (found.removed.len(), found.is_muted);
            !found.messages.is_empty() || *at_first.get_or_init(|| now) != now
        };
        let mut watch = self.games.hub().watch(Topic::Messages(stored.id));
        let found = watch.long_poll(wait, look, has_news).await?;
        // A game that was deleted meanwhile must not read as one in which nobody has written.
        self.games.get(stored.id).await?;
        Ok(found)
    }

    /// The second time, it changes nothing.
    pub async fn remove(&self, stored: &StoredGame, by: Identity, number: &str) -> Result<()> {
        // First, so that a stranger cannot learn how many there are.
        by.check(Right::ReadMessages(&stored.game))?;
        self.check_on_for(by)?;
        let missing = || ServiceError::NotFound("This game has no message of this number.".into());
        let number = number.parse().map_err(|_| missing())?;
        let mut tx = self.begin(stored.key).await?;
        let found = messages::get(&mut tx, stored.key, number).await?;
        let message = found.ok_or_else(missing)?;
        let right = Right::RemoveMessage(&stored.game, message.side);
        by.check(right)?;
        if message.text.is_none() {
            return Ok(());
        }
        messages::remove(&mut tx, stored.key, number).await?;
        if by.acts_as_admin(right) {
            let subject = Subject::Game(stored.id);
            tx.audit(by, AdminAction::GameMessageRemoved, subject)
                .await?;
        }
        self.commit_change(tx, stored.id).await
    }

    /// The other side can still write, and is not told.
    pub async fn set_muted(&self, stored: &StoredGame, by: Identity, is_muted: bool) -> Result<()> {
        let side = self.own_side(stored, by)?;
        let mut tx = self.begin(stored.key).await?;
        if messages::set_muted(&mut tx, stored.key, side, is_muted).await? {
            self.commit_change(tx, stored.id).await?;
        }
        Ok(())
    }

    /// What `side` is shown from now on. None if messages are off.
    pub async fn follow(&self, stored: &StoredGame, side: Side) -> Result<Option<MessageFeed>> {
        if !self.is_on {
            return Ok(None);
        }
        let watch = self.games.hub().watch(Topic::Messages(stored.id));
        Ok(Some(MessageFeed {
            db: self.db.clone(),
            key: stored.key,
            side,
            last_number: messages::last_number(&self.db, stored.key).await?,
            last_entry: -1,
            watch,
        }))
    }

    fn own_side(&self, stored: &StoredGame, by: Identity) -> Result<Side> {
        by.check(Right::WriteMessages(&stored.game))?;
        if !self.is_on {
            return Err(TURNED_OFF);
        }
        let side = stored.game.state().seat_of(by.credentials());
        side.ok_or(ServiceError::WrongToken)
    }

    fn check_on_for(&self, by: Identity) -> Result<()> {
        (self.is_on || by.is_admin())
            .then_some(())
            .ok_or(TURNED_OFF)
    }

    async fn begin(&self, key: GameKey) -> Result<Transaction<'_>> {
        let mut tx = self.transactions.begin().await?;
        if !messages::lock(&mut tx, key).await? {
            return Err(ServiceError::NoSuchGame);
        }
        Ok(tx)
    }

    async fn commit_change(&self, mut tx: Transaction<'_>, id: GameId) -> Result<()> {
        tx.log(self.games.clock.now(), [Entry::MessagesChanged(id)]);
        Ok(tx.commit().await?)
    }
}

fn check_limits(counts: &Counts, now: Moment) -> Result<()> {
    if counts.sent >= MOST_IN_A_GAME {
        return Err(ServiceError::LimitReached(format!(
            "A player may send {MOST_IN_A_GAME} messages in one game."
        )));
    }
    match counts.first_recent_at {
        Some(first) if counts.recent >= MOST_IN_A_MINUTE => Err(ServiceError::RateLimited {
            why: format!("A player may send {MOST_IN_A_MINUTE} messages a minute in one game."),
            wait_s: (first.plus_ms(MINUTE_MS).ms_since(now) / 1000 + 1) as u32,
        }),
        _ => Ok(()),
    }
}

/// The message that an account's event is about, unless it has been removed or its reader has muted the game since.
pub(super) async fn for_event(db: &Db, key: GameKey, number: u32) -> Result<Option<Message>> {
    let Some(stored) = messages::get(db, key, number).await? else {
        return Ok(None);
    };
    let is_muted = messages::is_muted(db, key, stored.side.opponent()).await?;
    Ok(stored.unless_removed().filter(|_| !is_muted))
}

/// A game's new messages for one of its seats, each once and in order.
pub struct MessageFeed {
    db: Arc<Db>,
    key: GameKey,
    side: Side,
    last_number: u32,
    /// The number in the change log up to which all has been taken.
    last_entry: i64,
    watch: Watch,
}

impl MessageFeed {
    /// Returns when there may be more to take. Once the server is stopping, it never does.
    pub async fn changed(&mut self) {
        if self.watch.after(self.last_entry).await.is_none() {
            std::future::pending::<()>().await;
        }
    }

    /// If it fails, it can be tried again.
    pub async fn take(&mut self) -> Result<Vec<Message>> {
        let entry = self.watch.latest().map_or(-1, |latest| latest.version());
        let after = self.last_number.into();
        let new = messages::conversation(&self.db, self.key, Some(self.side), after).await?;
        self.last_entry = entry;
        if let Some(last) = new.messages.last() {
            self.last_number = last.number;
        }
        Ok(new.messages)
    }
}
