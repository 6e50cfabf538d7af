//! Checks a rematch's accounts, fills in their ratings, and waits for offers. `games/rematch.rs` makes the game.

use std::time::Duration;

use super::Lobby;
use crate::domain::game::{Credentials, GameId, Seat, Setup};
use crate::service::games::feed::{self, Until};
use crate::service::games::rematch::{self, Rematch};
use crate::service::hub::Topic;
use crate::service::{Result, ServiceError, open_account, ratings};

impl Lobby {
    pub async fn rematch(
        &self,
        id: GameId,
        caller: Credentials,
        key: Option<&str>,
    ) -> Result<Rematch> {
        let prepare = async |setup: &mut Setup| {
            for seat in &setup.seats.0 {
                seat.check_not_erased()?;
            }
            for account in setup.seats.0.iter().filter_map(Seat::account) {
                open_account(&*self.db, account.as_str()).await?;
            }
            if setup.header.rated {
                self.log.caught_up().await;
            }
            ratings::fill_in(&*self.db, [setup]).await
        };
        rematch::ask(&self.games, id, caller, key, prepare).await
    }

    /// The latest offer of a rematch, once its revision is past `seen`, or as it stands after `wait`.
    pub async fn rematch_of(&self, id: GameId, seen: u32, wait: Duration) -> Result<Rematch> {
        let id = rematch::origin(&self.games, id).await?.id;
        let look = async || rematch::latest(&self.games, id).await;
        let is_new =
            |found: &Option<Rematch>| found.as_ref().is_some_and(|offer| offer.revision() > seen);
        let next = match look().await? {
            found if is_new(&found) || wait.is_zero() => found,
            // The answer to an offer is an event of the game that was offered.
            Some(offer) if offer.is_open() => {
                let answered = Until::AfterVersion(offer.next.version().into());
                let nobody = async { Ok(Credentials::default()) };
                feed::wait(&self.games, offer.next.id, nobody, answered, wait).await?;
                look().await?
            }
            _ => self.poll(Topic::RematchOf(id), wait, look, is_new).await?,
        };
        next.ok_or_else(|| {
            ServiceError::NotFound("Neither side has asked for a rematch of this game.".into())
        })
    }
}
