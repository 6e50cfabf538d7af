//! Opens streams, and reads what their entries are about. Streams that ask together share one read.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use super::boards::Boards;
use super::{Audience, Item, NewsReader, SharedItem};
use crate::domain::account::AccountName;
use crate::domain::game::{Invalid, Moment, RematchStatus, TokenHash, TournamentId};
use crate::runtime::{InUse, Versioned};
use crate::service::accounts::TRUSTED_FOR;
use crate::service::fresh::FreshReads;
use crate::service::hub::Topic;
use crate::service::log::topics;
use crate::service::presence::Presence;
use crate::service::tournaments::Reports;
use crate::service::{ChangeLog, Core, Games, Result, ServiceError, Session, Sessions, messages};
use crate::store::log::{self, Entry, LogFilter};
use crate::store::{Db, challenges};

pub struct Streams {
    pub(super) db: Arc<Db>,
    pub(super) games: Arc<Games>,
    pub(super) log: Arc<ChangeLog>,
    pub(super) presence: Arc<Presence>,
    pub(super) sessions: Arc<Sessions>,
    pub(super) boards: InUse<TournamentId, Boards>,
    reports: Arc<Reports>,
    has_messages: bool,
    /// By the entry's number. An item is read when it is sent, because any server may have deleted it since.
    items: FreshReads<i64, Option<Arc<SharedItem>>>,
}

impl Streams {
    pub(in crate::service) fn new(
        core: &Core,
        presence: Arc<Presence>,
        sessions: Arc<Sessions>,
        reports: Arc<Reports>,
    ) -> Streams {
        Streams {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            log: core.log.clone(),
            presence,
            sessions,
            boards: InUse::default(),
            reports,
            has_messages: core.has_messages,
            items: FreshReads::new(),
        }
    }

    /// Everything after number `seen`, where -1 is all that is kept, or else from now on. It lasts as long as `session` does.
    pub async fn open(
        self: Arc<Self>,
        audience: Audience,
        session: Option<Session>,
        seen: Option<i64>,
    ) -> Result<NewsReader> {
        if let Audience::Tournament(id, _) = audience {
            self.reports.get(id).await?;
        }
        self.log.caught_up().await;
        // It watches first, so that nothing can fall between its watch and its cursor.
        let mut reader = NewsReader::new(self.clone(), audience, session)?;
        let kept = log::span(&*self.db).await?;
        reader.cursor = match seen {
            None => kept.last,
            Some(-1) => kept.first - 1,
            Some(seen) if !(0..=kept.last).contains(&seen) => {
                let why = format!(
                    "A stream resumes after an id from -1 to the latest, which is {}.",
                    kept.last
                );
                return Err(Invalid::Request(why).into());
            }
            Some(seen) if seen < kept.first - 1 => return Err(ServiceError::ResumeTooOld),
            Some(seen) => seen,
        };
        Ok(reader)
    }

    /// Returns once the session's token has stopped working, or the server stops. With no session, it never does.
    pub async fn end_of(self: Arc<Self>, session: Option<Session>) {
        let Some(session) = session else {
            return pending().await;
        };
        tokio::select! {
            () = self.sessions.expiry(&session) => {}
            () = self.revocation(&session) => {}
        }
    }

    /// The same for a long poll. Most are soon over, and cost no read.
    pub async fn end_of_token(self: Arc<Self>, token: TokenHash) {
        tokio::time::sleep(TRUSTED_FOR).await;
        let sessions = self.sessions.clone();
        // A task of its own, since nothing drives this future between two waits.
        match tokio::spawn(async move { sessions.of(token).await }).await {
            Ok(Ok(None)) => {}
            Ok(Ok(session)) => self.end_of(session).await,
            // A wait outlasts an outage.
            _ => pending().await,
        }
    }

    async fn revocation(&self, &Session { account, token, .. }: &Session) {
        let mut watch = self.games.hub().watch(Topic::Revocations(account));
        let mut checked = -1;
        loop {
            // A task of its own, so that a stream whose client reads nothing holds no connection.
            let sessions = self.sessions.clone();
            match tokio::spawn(async move { sessions.read(token).await }).await {
                Ok(Ok(Some(_))) => match watch.after(checked).await {
                    Some(latest) => checked = latest.version(),
                    None => return,
                },
                Ok(Err(ServiceError::Unavailable(_))) => {
                    tokio::time::sleep(Duration::from_secs(1)).await
                }
                _ => return,
            }
        }
    }

    /// A page of the account's entries after number `after`, with their numbers and times.
    /// Also gives the number up to which the page is complete.
    pub(in crate::service) async fn entries_for(
        &self,
        account: AccountName,
        after: i64,
    ) -> Result<(Vec<(i64, Moment, Entry)>, i64)> {
        let (mut rows, until) = self.log.page(after, LogFilter::Account(account)).await?;
        // An account that has both seats of a game is in its entries twice.
        rows.dedup_by_key(|row| row.number);
        let entries = rows
            .into_iter()
            .filter_map(|row| Some((row.number, row.at, row.entry?)))
            .filter(|(_, _, entry)| topics(entry).contains(&Topic::Account(account)));
        Ok((entries.collect(), until))
    }

    /// None if its subject has been deleted or is damaged.
    pub(in crate::service) async fn item(
        &self,
        number: i64,
        entry: &Entry,
    ) -> Result<Option<Arc<SharedItem>>> {
        let read = async { Ok(unless_lost(self.read(entry).await)?.map(Item::shared)) };
        self.items.get(number, read).await
    }

    /// As it stands. None if it is damaged.
    pub(super) async fn tournament(&self, id: TournamentId) -> Result<Option<Item>> {
        unless_lost(
            self.reports
                .get(id)
                .await
                .map(|report| Some(Item::Tournament(report))),
        )
    }

    async fn read(&self, entry: &Entry) -> Result<Option<Item>> {
        let (name, id, version) = match *entry {
            Entry::GameCreated { game, .. } => ("game_created", game.id, Some(game.version)),
            Entry::RematchOffered { game, .. } => ("rematch_offered", game.id, Some(game.version)),
            Entry::RematchCalledOff { game, .. } => {
                let name = match self.games.load(game.id).await?.game.rematch_status() {
                    RematchStatus::Declined => "rematch_declined",
                    RematchStatus::Withdrawn => "rematch_withdrawn",
                    _ => "rematch_expired",
                };
                (name, game.id, Some(game.version))
            }
            Entry::GameStarted { game, .. } => ("game_started", game.id, Some(game.version)),
            // As it stands, which has what the game did to the ratings.
            Entry::GameFinished { game, .. } => ("game_finished", game.id, None),
            Entry::GameCorrected { game, .. } => ("game_corrected", game.id, None),
            Entry::Challenge { id, is_open, .. } => {
                let now = challenges::with_id(&*self.db, id).await?;
                let then = now.map(|now| if is_open { now.reopened() } else { now });
                let shown = then.map(|then| then.for_reader(self.has_messages));
                return Ok(shown.map(|shown| Item::Challenge(shown.into())));
            }
            Entry::Message { game, number, .. } if self.has_messages => {
                let stored = self.games.load(game).await?;
                let message = messages::for_event(&self.db, stored.key, number).await?;
                return Ok(message.map(|message| Item::Message(stored, message)));
            }
            Entry::TournamentChanged { id, .. } | Entry::TournamentNotice { id, .. } => {
                return self.tournament(id).await;
            }
            Entry::GameAbandoned(_)
            | Entry::GamesChanged(_)
            | Entry::ResultChanged(_)
            | Entry::TokensRevoked(_)
            | Entry::Message { .. }
            | Entry::MessagesChanged(_)
            | Entry::NamesChanged
            | Entry::WebhookChanged(_)
            | Entry::ReviewsEnded(_) => {
                return Ok(None);
            }
        };
        let mut stored = self.games.load(id).await?;
        if let Some(version) = version {
            stored = self.games.as_of(stored, version).await?;
        }
        // An import makes no such entry. This one has taken the id of a deleted game, and may be unlisted.
        Ok((!stored.game.is_imported()).then_some(Item::Game(name, stored)))
    }
}

/// Only an outage is worth waiting out.
pub fn unless_lost<T>(loaded: Result<Option<T>>) -> Result<Option<T>> {
    loaded.or_else(|error| match error {
        ServiceError::Unavailable(_) => Err(error),
        _ => Ok(None),
    })
}
