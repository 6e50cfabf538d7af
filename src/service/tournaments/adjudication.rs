//! What an arbiter does to a game in play: a ruling, or more time.

use std::sync::Arc;

use super::{Report, Tournaments};
use crate::domain::account::AccountName;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::{Command, Game, GameId, read_outcome};
use crate::domain::rules::Reason;
use crate::service::games::gifts::{self, GiftRequest};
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
        let report = self.report_on(game).await?;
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

    /// By an arbiter, or by a seat to its opponent.
    pub async fn give_time(
        &self,
        id: GameId,
        by: Identity,
        request: GiftRequest,
    ) -> Result<Arc<StoredGame>> {
        let stored = self.games.get(id).await?;
        if stored.game.state().seat_of(by.credentials()).is_some() {
            by.check(Right::Play)?;
        } else {
            let report = self.report_on(&stored.game).await?;
            let tournament = report.as_ref().map(|report| &report.tournament);
            by.check(Right::GiveTime(tournament))?;
        }
        gifts::give(self.games.clone(), &stored, by, request).await
    }

    /// Of the game's tournament, if it has one that can be read.
    pub async fn organiser_of(&self, game: &Game) -> Result<Option<AccountName>> {
        match self.report_on(game).await {
            Err(ServiceError::Internal(_)) => Ok(None),
            report => Ok(report?.and_then(|report| report.tournament.organiser)),
        }
    }

    /// On the game's tournament, if it has one.
    async fn report_on(&self, game: &Game) -> Result<Option<Arc<Report>>> {
        let Some(tournament) = game.header().tournament else {
            return Ok(None);
        };
        match self.reports.get(tournament).await {
            // The games of a deleted tournament go on.
            Err(ServiceError::NotFound(_)) => Ok(None),
            report => report.map(Some),
        }
    }
}
