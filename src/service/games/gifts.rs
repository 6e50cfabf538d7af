//! Gives a player time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::play::{Intent, Precondition, change, once};
use super::{Games, StoredGame};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Command, Gift, Invalid, read_side, within};
use crate::service::{Identity, Result};
use crate::store::games::Receipt;
use crate::store::hash64;

pub struct GiftRequest {
    /// The name of the side that gets the time.
    pub side: String,
    pub add_ms: i64,
    pub precondition: Precondition,
    pub idempotency_key: Option<String>,
}

/// `by` must hold a seat, or have been found to be an arbiter. An arbiter with a seat gives as that seat.
pub async fn give(
    games: Arc<Games>,
    stored: &StoredGame,
    by: Identity,
    request: GiftRequest,
) -> Result<Arc<StoredGame>> {
    let GiftRequest {
        side,
        add_ms,
        precondition,
        idempotency_key,
    } = request;
    let (id, game) = (stored.id, &stored.game);
    let gift = Gift {
        by: game.state().seat_of(by.credentials()),
        to: read_side(game.kind(), &side)?,
        ms: within("add_ms", add_ms, 1..=Gift::MAX_MS).map_err(Invalid::Request)?,
    };
    let side = game.kind().side_name(gift.to);
    let receipt = idempotency_key.map(|key| Receipt {
        key,
        request_hash: hash64(&["clock", side, &gift.ms.to_string()]),
    });
    // A task of its own, so that an arbiter cannot keep a gift out of the log by hanging up.
    let give = async move {
        let is_first = AtomicBool::new(false);
        let intend = |stored: &StoredGame| {
            let command = Command::GiveTime(gift);
            let intent = once(stored, gift.by, receipt.as_ref(), &precondition, command)?;
            is_first.store(matches!(intent, Intent::Do(..)), Ordering::Relaxed);
            Ok(intent)
        };
        let given = change(&games, id, intend).await?;
        if gift.by.is_none() && is_first.into_inner() {
            let (action, subject) = (AdminAction::GameTimeAdded, Subject::Game(id));
            games.transactions.audit(by, action, subject).await?;
        }
        Ok(given)
    };
    tokio::spawn(give).await?
}
