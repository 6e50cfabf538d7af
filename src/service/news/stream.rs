//! A stream of the outbox for one account, for the public or for a tournament, with no gap or repeat.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::calls::Calls;
use super::fresh::FreshReads;
use super::outbox::{Latest, Outbox, PAGE, Topic};
use super::presence::{Presence, Visit};
use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::{GameId, Invalid, TokenHash};
use crate::domain::news::{Happening, News};
use crate::domain::tournament::Pairing;
use crate::runtime::Watch;
use crate::service::tournaments::{Report, Reports};
use crate::service::{Games, Result, ServiceError, Session, Sessions, StoredGame};
use crate::store::{Db, challenges, games, outbox};

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Account(AccountName),
    Public,
    Tournament(GameId),
    /// A tournament's, with every change of its games in play.
    Boards(GameId),
}

impl Audience {
    fn account(self) -> Option<AccountName> {
        match self {
            Audience::Account(account) => Some(account),
            _ => None,
        }
    }

    fn topic(self) -> Topic {
        match self {
            Audience::Account(account) => Topic::Account(account),
            Audience::Public => Topic::Public,
            Audience::Tournament(id) | Audience::Boards(id) => Topic::Subject(id),
        }
    }

    fn hears(self, news: &News) -> bool {
        match self {
            Audience::Account(account) => news.accounts.contains(&Some(account)),
            Audience::Public => news.is_public,
            Audience::Tournament(id) | Audience::Boards(id) => news.tournament == Some(id),
        }
    }
}

#[derive(Clone)]
pub enum Item {
    Game(Happening, Arc<StoredGame>),
    Challenge(Arc<Challenge>),
    Tournament(Arc<Report>),
    YourTurn(Arc<StoredGame>),
    /// A board as it now stands.
    Changed(Arc<StoredGame>),
    /// A game that was unfinished when the stream was opened.
    InPlay(Arc<StoredGame>),
}

pub enum Next {
    /// With its number, if it can be resumed from.
    Item(Option<i64>, Item),
    Quiet,
    /// The token that opened the stream is no longer valid.
    Revoked,
    /// The server is stopping, or cannot go on with this stream.
    End,
}

pub struct Streams {
    db: Arc<Db>,
    games: Arc<Games>,
    outbox: Arc<Outbox>,
    presence: Arc<Presence>,
    sessions: Arc<Sessions>,
    reports: Arc<Reports>,
    /// By number and subject. An item is read when it is sent, because any server may have deleted it since.
    items: FreshReads<(i64, GameId), Option<Item>>,
}

impl Streams {
    pub(in crate::service) fn new(
        db: Arc<Db>,
        games: Arc<Games>,
        outbox: Arc<Outbox>,
        presence: Arc<Presence>,
        sessions: Arc<Sessions>,
        reports: Arc<Reports>,
    ) -> Streams {
        Streams {
            db,
            games,
            outbox,
            presence,
            sessions,
            reports,
            items: FreshReads::new(),
        }
    }

    /// Everything after number `seen`, where -1 is all that is kept, or else from now on. It lasts as long as `session` does.
    pub async fn open(
        self: Arc<Self>,
        audience: Audience,
        session: Option<Session>,
        seen: Option<i64>,
    ) -> Result<NewsStream> {
        if let Topic::Subject(id) = audience.topic() {
            self.reports.get(id).await?;
        }
        let visit = session
            .as_ref()
            .map(|session| self.presence.arrive(session.account))
            .transpose()?;
        let hub = &self.outbox.hub;
        let watch = hub.spectate(audience.topic())?;
        let revocations = session.map(|session| {
            (
                hub.watch(Topic::Revocations(session.account)),
                session.token,
            )
        });
        self.outbox.flush().await;
        let kept = outbox::span(&*self.db).await?;
        let cursor = match seen {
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
        Ok(NewsStream {
            streams: self,
            audience,
            cursor,
            stored_until: kept.last,
            watch,
            revocations,
            checked: None,
            backlog: VecDeque::new(),
            calls: Calls::default(),
            _visit: visit,
        })
    }

    /// None if its subject has been deleted or is damaged.
    async fn item(&self, number: i64, news: &News) -> Result<Option<Item>> {
        let Some(id) = news.subject else {
            return Ok(None);
        };
        let load = async {
            Ok(match news.happening {
                Happening::TokensRevoked => None,
                Happening::Tournament => Some(Item::Tournament(self.reports.get(id).await?)),
                Happening::Challenge => {
                    let then = |now: Challenge| {
                        if news.version == 0 {
                            now.reopened()
                        } else {
                            now
                        }
                    };
                    challenges::with_id(&*self.db, id)
                        .await?
                        .map(|now| Item::Challenge(then(now).into()))
                }
                Happening::GameCreated
                | Happening::GameStarted
                | Happening::GameFinished
                | Happening::RematchOffered => self.game_item(id, news).await?,
            })
        };
        // A tournament is sent as it stands, so all of its events share a read.
        let number = match news.happening {
            Happening::Tournament => 0,
            _ => number,
        };
        self.items
            .get((number, id), async { unless_lost(load.await) })
            .await
    }

    async fn game_item(&self, id: GameId, news: &News) -> Result<Option<Item>> {
        let latest = self.games.load(id).await?;
        let stored = match news.happening {
            // As it stands, which has what the game did to the ratings.
            Happening::GameFinished => latest,
            _ => self.games.as_of(latest, news.version).await?,
        };
        // Imports make no news. This one has taken the id of a deleted game, and may be unlisted.
        Ok((!stored.game.is_imported()).then_some(Item::Game(news.happening, stored)))
    }
}

/// Only an outage is worth waiting out.
fn unless_lost<T>(loaded: Result<Option<T>>) -> Result<Option<T>> {
    loaded.or_else(|error| match error {
        ServiceError::Unavailable(_) => Err(error),
        _ => Ok(None),
    })
}

/// What a stream has yet to go through, in order.
enum Task {
    Tell(i64, News),
    Send(Item),
    /// With whether the game is to be told of too.
    Follow(GameId, bool),
}

pub struct NewsStream {
    streams: Arc<Streams>,
    audience: Audience,
    /// All up to this number is sent, or in the backlog.
    pub cursor: i64,
    /// The last number there was at the start. It is -1 once that is reached, and how things stand is told.
    stored_until: i64,
    watch: Watch<Latest>,
    revocations: Option<(Watch<Latest>, TokenHash)>,
    /// The number of the revocation after which the token was last found valid.
    checked: Option<i64>,
    backlog: VecDeque<Task>,
    calls: Calls,
    _visit: Option<Visit>,
}

impl NewsStream {
    pub async fn next(&mut self, quiet_for: Duration) -> Next {
        let quiet_at = Instant::now() + quiet_for;
        loop {
            match self.step(quiet_at).await {
                Ok(Some(next)) => return next,
                Ok(None) => {}
                // The stream outlasts an outage, and picks up where it was.
                Err(ServiceError::Unavailable(_)) => {
                    sleep(Duration::from_secs(1)).await;
                    return Next::Quiet;
                }
                Err(error) => {
                    tracing::error!(%error, "a stream failed");
                    return Next::End;
                }
            }
        }
    }

    async fn step(&mut self, quiet_at: Instant) -> Result<Option<Next>> {
        if let Some((watch, token)) = &self.revocations {
            let latest = Some(watch.latest().map_or(0, |latest| latest.number));
            if self.checked < latest && self.streams.sessions.read(*token).await?.is_none() {
                return Ok(Some(Next::Revoked));
            }
            self.checked = latest;
        }
        if !self.backlog.is_empty() {
            return self.work_off().await;
        }
        if self.cursor < self.stored_until {
            return self.read_on(self.stored_until).await.map(|()| None);
        }
        if self.stored_until >= 0 {
            self.take_stock().await?;
            self.stored_until = -1;
            return Ok(None);
        }
        let (cursor, checked) = (self.cursor, self.checked);
        let revoked = async {
            match &mut self.revocations {
                Some((watch, _)) => watch.until(|latest| Some(latest.number) > checked).await,
                None => pending().await,
            }
        };
        let latest = tokio::select! {
            item = self.calls.next() => return Ok(Some(Next::Item(None, item))),
            latest = revoked => return Ok(latest.is_none().then_some(Next::End)),
            latest = self.watch.until(|latest| latest.number > cursor) => latest,
            () = sleep_until(quiet_at) => return Ok(Some(Next::Quiet)),
        };
        match latest {
            Some(latest) => self.read_on(latest.number).await.map(|()| None),
            None => Ok(Some(Next::End)),
        }
    }

    /// Reads a page. Numbers up to `known` are known to be stored.
    async fn read_on(&mut self, known: i64) -> Result<()> {
        let rows = self
            .streams
            .outbox
            .after(self.cursor, known, self.audience.account())
            .await?;
        let last = rows.last().map_or(self.cursor, |(number, _)| *number);
        self.cursor = if rows.len() < PAGE as usize {
            last.max(known)
        } else {
            last
        };
        let tell = |(number, news): (i64, Option<News>)| {
            Some(Task::Tell(
                number,
                news.filter(|news| self.audience.hears(news))?,
            ))
        };
        self.backlog.extend(rows.into_iter().filter_map(tell));
        Ok(())
    }

    /// An account is told of its open challenges, and the boards of their tournament. The games of either are followed.
    async fn take_stock(&mut self) -> Result<()> {
        if let Audience::Boards(id) = self.audience {
            let report = self.streams.reports.get(id).await?;
            let in_play = report
                .tournament
                .pairings
                .iter()
                .filter_map(Pairing::game_in_play);
            self.backlog
                .push_back(Task::Send(Item::Tournament(report.clone())));
            self.backlog
                .extend(in_play.map(|id| Task::Follow(id, false)));
        }
        let (Some(account), Streams { db, games, .. }) = (self.audience.account(), &*self.streams)
        else {
            return Ok(());
        };
        let open = challenges::open_for(db, Some(account), false, games.clock.now()).await?;
        let in_play = games::in_play(db, account).await?;
        self.backlog.extend(
            open.into_iter()
                .map(|challenge| Task::Send(Item::Challenge(challenge.into()))),
        );
        self.backlog
            .extend(in_play.into_iter().map(|(_, id)| Task::Follow(id, true)));
        Ok(())
    }

    /// A task leaves the backlog only once it is done, so an outage loses none.
    async fn work_off(&mut self) -> Result<Option<Next>> {
        let (mut sent, mut follow_up) = (None, None);
        match (&self.backlog[0], self.audience) {
            (Task::Send(item), _) => sent = Some(Next::Item(None, item.clone())),
            (Task::Tell(number, news), _) => {
                sent = self
                    .streams
                    .item(*number, news)
                    .await?
                    .map(|item| Next::Item(Some(*number), item));
                // Not sooner, so that a game's start is told before its first turn.
                follow_up = news
                    .subject
                    .filter(|_| news.happening == Happening::GameStarted);
            }
            (&Task::Follow(id, is_told), Audience::Account(_) | Audience::Boards(_)) => {
                let account = self.audience.account();
                let stored =
                    unless_lost(self.calls.follow(&self.streams.games, id, account).await)?;
                sent = stored
                    .filter(|stored| is_told && !stored.is_over())
                    .map(|stored| Next::Item(None, Item::InPlay(stored)));
            }
            (Task::Follow(..), _) => {}
        }
        self.backlog.pop_front();
        if let Some(id) = follow_up {
            self.backlog.push_front(Task::Follow(id, false));
        }
        Ok(sent)
    }
}
