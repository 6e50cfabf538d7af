//! The arbiter's ruling on a game in play.

use std::sync::Arc;

use super::Tournaments;
use crate::domain::game::{Command, GameId, read_outcome};
use crate::domain::rules::Reason;
use crate::service::games::play::{Intent, change};
use crate::service::{Identity, Result, Right, StoredGame};

impl Tournaments {
    pub async fn adjudicate(
        &self,
        id: GameId,
        by: Identity,
        result: &str,
        winner: Option<&str>,
    ) -> Result<Arc<StoredGame>> {
        let game = &self.games.get(id).await?.game;
        let report = match game.header().tournament {
            Some(tournament) => Some(self.reports.get(tournament).await?),
            None => None,
        };
        let tournament = report.as_ref().map(|report| &report.tournament);
        by.check(Right::Adjudicate(game, tournament))?;
        let outcome = read_outcome(game.kind(), result, winner, Reason::Adjudication.name())?;
        let seat = game.state().seat_of(by.credentials());
        change(&self.games, id, |_| {
            Ok(Intent::Do(Command::Rule { outcome, by: seat }, None))
        })
        .await
    }
}
