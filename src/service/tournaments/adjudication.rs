//! The arbiter's ruling on a game in play.

use std::sync::Arc;

use super::Tournaments;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Command, GameId, read_outcome};
use crate::domain::rules::Reason;
use crate::service::games::play::{Intent, change};
use crate::service::{Identity, Result, Right, ServiceError, StoredGame};

impl Tournaments {
    pub async fn adjudicate(
        self: Arc<Self>,
        id: GameId,
        by: Identity,
        result: &str,
        winner: Option<&str>,
    ) -> Result<Arc<StoredGame>> {
        let game = &self.games.get(id).await?.game;
        let report = match game.header().tournament {
            Some(tournament) => match self.reports.get(tournament).await {
                // The games of a deleted tournament go on.
                Err(ServiceError::NotFound(_)) => None,
                report => Some(report?),
            },
            None => None,
        };
        let tournament = report.as_ref().map(|report| &report.tournament);
        by.check(Right::Adjudicate(game, tournament))?;
        let outcome = read_outcome(game.kind(), result, winner, Reason::Adjudication.name())?;
        let seat = game.state().seat_of(by.credentials());
        // A task of its own, so that a caller cannot keep a ruling out of the log by hanging up.
        let rule = async move {
            let ruled = change(&self.games, id, |_| {
                Ok(Intent::Do(Command::Rule { outcome, by: seat }, None))
            })
            .await?;
            self.transactions
                .audit(by, AdminAction::GameAdjudicated, Subject::Game(id))
                .await?;
            Ok(ruled)
        };
        tokio::spawn(rule).await?
    }
}
