//! The rulings on how a game ends that need a search, or need to know whether a player was online.

use crate::domain::game::{Game, Ruling};
use crate::domain::rules::{Outcome, Side};
use crate::service::threads::RULINGS;
use crate::service::{Presence, Result};

/// The ruling's draw, if it is proved.
pub async fn proved(ruling: Ruling) -> Result<Option<Outcome>> {
    match ruling.at_a_glance() {
        Ok(plain) => Ok(plain),
        Err(ruling) => RULINGS.run(move || ruling.by_search()).await,
    }
}

/// Whether a player who has had no turn yet came to the game. A built-in level is always there.
pub async fn has_come(presence: &Presence, game: &Game, side: Side) -> Result<bool> {
    let seat = &game.state().seats[side];
    match seat.account() {
        Some(account) => presence.has_come(account, game.header().created_at).await,
        None => Ok(seat.bot().is_some()),
    }
}
