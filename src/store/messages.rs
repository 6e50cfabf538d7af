//! Messages between a game's seats, and which seats have muted them.

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use super::games::GameKey;
use super::shapes::{numbered_side, side_number};
use crate::domain::account::AccountName;
use crate::domain::game::Moment;
use crate::domain::message::{Conversation, Message};
use crate::domain::rules::Side;

stored_as!(Side as Int, |&side| side_number(side), |number| {
    numbered_side(number).ok()
});

records! {
    pub struct StoredMessage {
        pub number: u32,
        pub side: Side,
        /// None once it has been removed.
        pub text: Option<String>,
        pub at: Moment,
    }

    /// What the next message of a seat is judged by.
    pub struct Counts {
        pub last_number: u32,
        /// The seat's own, in the whole game and since a moment.
        pub sent: u32,
        pub recent: u32,
        pub first_recent_at: Option<Moment>,
    }
}

impl StoredMessage {
    pub fn unless_removed(self) -> Option<Message> {
        Some(Message {
            number: self.number,
            side: self.side,
            text: self.text?,
            at: self.at,
        })
    }
}

/// Until `tx` ends, the game is not deleted and nobody else changes its messages. False if it is gone.
/// It locks the setup's row, because a move would lose to a lock on the game's.
pub async fn lock(tx: &mut Transaction<'_>, key: GameKey) -> Result<bool> {
    let select = Statement::new("SELECT 1 FROM setups WHERE game_key = ?");
    let select = select.sql(tx.dialect("", " FOR UPDATE")).bind(key);
    Ok(!tx.run(select).await?.is_empty())
}

pub async fn counts(
    tx: &mut Transaction<'_>,
    key: GameKey,
    side: Side,
    since: Moment,
) -> Result<Counts> {
    let select = Statement::new(
        "SELECT coalesce(max(number), 0) AS last_number, count(own_at) AS sent, \
         count(CASE WHEN own_at > ? THEN 1 END) AS recent, min(CASE WHEN own_at > ? THEN own_at END) AS first_recent_at \
         FROM (SELECT number, CASE WHEN side = ? THEN at END AS own_at FROM messages WHERE game_key = ?) AS written",
    );
    let select = select.bind(since).bind(since).bind(side).bind(key);
    Counts::read(Row::only(&tx.run(select).await?)?)
}

pub async fn last_number(db: &Db, key: GameKey) -> Result<u32> {
    let select = Statement::new(
        "SELECT coalesce(max(number), 0) AS number FROM messages WHERE game_key = ?",
    );
    Row::only(&db.rows(select.bind(key)).await?)?.get("number")
}

pub async fn add(
    tx: &mut Transaction<'_>,
    key: GameKey,
    account: Option<AccountName>,
    message: &Message,
) -> Result<()> {
    let insert = Statement::new(
        "INSERT INTO messages (game_key, number, side, account, text, at) VALUES (?, ?, ?, ?, ?, ?)",
    );
    let insert = insert.bind(key).bind(message.number).bind(message.side);
    let insert = insert.bind(account).bind(message.text.as_str());
    tx.run(insert.bind(message.at)).await.map(drop)
}

fn of_game(key: GameKey) -> Statement {
    Statement::new("SELECT ")
        .columns::<StoredMessage>()
        .sql(" FROM messages WHERE game_key = ?")
        .bind(key)
}

pub async fn get(
    mut from: impl Source,
    key: GameKey,
    number: u32,
) -> Result<Option<StoredMessage>> {
    let select = of_game(key).sql(" AND number = ?").bind(number);
    let rows = from.select(select).await?;
    rows.first().map(StoredMessage::read).transpose()
}

/// What follows number `after`. A `reader` who has no seat is shown everything.
pub async fn conversation(
    db: &Db,
    key: GameKey,
    reader: Option<Side>,
    after: i64,
) -> Result<Conversation> {
    let select = of_game(key).sql(" AND (number > ? OR text IS NULL) ORDER BY number");
    let rows = db.rows(select.bind(after)).await?;
    // Read second, so that a message which was sent after a mute is never shown.
    let mut conversation = Conversation::default();
    if let Some(side) = reader {
        conversation.is_muted = is_muted(db, key, side).await?;
    }
    for row in &rows {
        let stored = StoredMessage::read(row)?;
        if conversation.is_muted && Some(stored.side) != reader {
            continue;
        }
        let number = stored.number;
        match stored.unless_removed() {
            Some(message) => conversation.messages.push(message),
            None => conversation.removed.push(number),
        }
    }
    Ok(conversation)
}

pub async fn remove(tx: &mut Transaction<'_>, key: GameKey, number: u32) -> Result<()> {
    let update = Statement::new(
        "UPDATE messages SET account = NULL, text = NULL WHERE game_key = ? AND number = ?",
    );
    tx.run(update.bind(key).bind(number)).await.map(drop)
}

pub async fn is_muted(mut from: impl Source, key: GameKey, side: Side) -> Result<bool> {
    let select = Statement::new("SELECT 1 FROM mutes WHERE game_key = ? AND side = ?");
    Ok(!from.select(select.bind(key).bind(side)).await?.is_empty())
}

/// Tells whether that changed anything.
pub async fn set_muted(
    tx: &mut Transaction<'_>,
    key: GameKey,
    side: Side,
    is_muted: bool,
) -> Result<bool> {
    let change = Statement::new(if is_muted {
        "INSERT INTO mutes (game_key, side) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING side"
    } else {
        "DELETE FROM mutes WHERE game_key = ? AND side = ? RETURNING side"
    });
    Ok(!tx.run(change.bind(key).bind(side)).await?.is_empty())
}
