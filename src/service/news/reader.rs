//! Reads the change log for one account, for the public or for a tournament.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::Arc;

use tokio::time::{Instant, sleep_until};

use super::followed::FollowedGames;
use super::fresh::FreshReads;
use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::{GameId, Invalid, TokenHash, TournamentId};
use crate::domain::tournament::Pairing;
use crate::runtime::Versioned;
use crate::service::hub::{Next, Reader, Topic, Watch};
use crate::service::log::topics;
use crate::service::presence::{OnlineGuard, Presence};
use crate::service::tournaments::{Report, Reports};
use crate::service::{ChangeLog, Core, Games, Result, ServiceError, Session, Sessions, StoredGame};
use crate::store::log::{self, Entry};
use crate::store::{Db, challenges, games};

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Account(AccountName),
    Public,
    Tournament(TournamentId),
    /// A tournament's, with every change of its games in play.
    Boards(TournamentId),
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
            Audience::Tournament(id) | Audience::Boards(id) => Topic::Tournament(id),
        }
    }
}

#[derive(Clone)]
pub enum Item {
    /// With the name of what happened to it.
    Game(&'static str, Arc<StoredGame>),
    Challenge(Arc<Challenge>),
    Tournament(Arc<Report>),
    YourTurn(Arc<StoredGame>),
    /// A board as it now stands.
    Changed(Arc<StoredGame>),
    /// A game that was unfinished when the stream was opened.
    InPlay(Arc<StoredGame>),
}

/// The events that share one read. A tournament is sent as it stands, so all of its events do.
#[derive(Clone, PartialEq, Eq, Hash)]
enum ReadKey {
    Entry(i64),
    Tournament(TournamentId),
}

pub struct Streams {
    db: Arc<Db>,
    games: Arc<Games>,
    log: Arc<ChangeLog>,
    presence: Arc<Presence>,
    sessions: Arc<Sessions>,
    reports: Arc<Reports>,
    /// An item is read when it is sent, because any server may have deleted it since.
    items: FreshReads<ReadKey, Option<Item>>,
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
    ) -> Result<NewsReader> {
        if let Topic::Tournament(id) = audience.topic() {
            self.reports.get(id).await?;
        }
        let visit = session
            .as_ref()
            .map(|session| self.presence.arrive(session.account))
            .transpose()?;
        self.log.caught_up().await;
        let hub = self.games.hub();
        let watch = match audience {
            Audience::Account(_) => hub.attend(audience.topic())?,
            _ => hub.spectate(audience.topic())?,
        };
        let revocations = session.map(|session| {
            (
                hub.watch(Topic::Revocations(session.account)),
                session.token,
            )
        });
        let head = self.log.head();
        let kept = log::span(&*self.db).await?;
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
        Ok(NewsReader {
            streams: self,
            audience,
            cursor,
            replay_until: Some(head),
            watch,
            revocations,
            checked: -1,
            backlog: VecDeque::new(),
            followed: FollowedGames::default(),
            _online: visit,
        })
    }

    /// None if its subject has been deleted or is damaged.
    async fn item(&self, number: i64, entry: &Entry) -> Result<Option<Item>> {
        let key = match *entry {
            Entry::TournamentChanged { id, .. } | Entry::TournamentNotice { id, .. } => {
                ReadKey::Tournament(id)
            }
            _ => ReadKey::Entry(number),
        };
        self.items
            .get(key, async { unless_lost(self.read(entry).await) })
            .await
    }

    async fn read(&self, entry: &Entry) -> Result<Option<Item>> {
        let (name, id, version) = match *entry {
            Entry::GameCreated { game, .. } => ("game_created", game.id, Some(game.version)),
            Entry::RematchOffered { game, .. } => ("rematch_offered", game.id, Some(game.version)),
            Entry::GameStarted { game, .. } => ("game_started", game.id, Some(game.version)),
            // As it stands, which has what the game did to the ratings.
            Entry::GameFinished { game, .. } => ("game_finished", game.id, None),
            Entry::Challenge { id, is_open, .. } => {
                let now = challenges::with_id(&*self.db, id).await?;
                let then = now.map(|now| if is_open { now.reopened() } else { now });
                return Ok(then.map(|then| Item::Challenge(then.into())));
            }
            Entry::TournamentChanged { id, .. } | Entry::TournamentNotice { id, .. } => {
                return Ok(Some(Item::Tournament(self.reports.get(id).await?)));
            }
            Entry::GameAbandoned(_) | Entry::GamesChanged(_) | Entry::TokensRevoked(_) => {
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
fn unless_lost<T>(loaded: Result<Option<T>>) -> Result<Option<T>> {
    loaded.or_else(|error| match error {
        ServiceError::Unavailable(_) => Err(error),
        _ => Ok(None),
    })
}

/// What a stream has yet to go through, in order.
enum Task {
    Tell(i64, Entry),
    Send(Item),
    /// With whether the game is to be told of too.
    Follow(GameId, bool),
}

pub struct NewsReader {
    streams: Arc<Streams>,
    audience: Audience,
    /// All up to this number is sent, or in the backlog.
    pub cursor: i64,
    /// The log's head at the start. Once that is reached, the stream tells how things stand.
    replay_until: Option<i64>,
    watch: Watch,
    revocations: Option<(Watch, TokenHash)>,
    /// The number of the revocation after which the token was last found valid.
    checked: i64,
    backlog: VecDeque<Task>,
    followed: FollowedGames,
    _online: Option<OnlineGuard>,
}

impl Reader for NewsReader {
    /// With its number, if it can be resumed from.
    type Item = (Option<i64>, Item);

    async fn step(&mut self, quiet_at: Instant) -> Result<Option<Next<Self::Item>>> {
        if let Some((watch, token)) = &self.revocations {
            let latest = watch.latest().map_or(0, |latest| latest.version());
            if self.checked < latest && self.streams.sessions.read(*token).await?.is_none() {
                return Ok(Some(Next::Revoked));
            }
            self.checked = latest;
        }
        if !self.backlog.is_empty() {
            return Ok(self.work_off().await?.map(Next::Item));
        }
        if let Some(until) = self.replay_until {
            // After a restore the head goes back, and the watch is about to end.
            if self.cursor < until.min(self.streams.log.head()) {
                self.read_page().await?;
            } else {
                self.take_stock().await?;
                self.replay_until = None;
            }
            return Ok(None);
        }
        let revoked = async {
            match &mut self.revocations {
                Some((watch, _)) => watch.after(self.checked).await,
                None => pending().await,
            }
        };
        let latest = tokio::select! {
            item = self.followed.next() => return Ok(Some(Next::Item((None, item)))),
            latest = revoked => return Ok(latest.is_none().then_some(Next::End)),
            latest = self.watch.after(self.cursor) => latest,
            () = sleep_until(quiet_at) => return Ok(Some(Next::Quiet)),
        };
        match latest {
            Some(_) => self.read_page().await.map(|()| None),
            None => Ok(Some(Next::End)),
        }
    }
}

impl NewsReader {
    async fn read_page(&mut self) -> Result<()> {
        let (rows, until) = self
            .streams
            .log
            .page(self.cursor, self.audience.account())
            .await?;
        self.cursor = until;
        for row in rows {
            if let Some(entry) = row
                .entry
                .filter(|entry| topics(entry).contains(&self.audience.topic()))
            {
                self.backlog.push_back(Task::Tell(row.number, entry));
            }
        }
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
    async fn work_off(&mut self) -> Result<Option<(Option<i64>, Item)>> {
        let (mut sent, mut follow_up) = (None, None);
        match (&self.backlog[0], self.audience) {
            (Task::Send(item), _) => sent = Some((None, item.clone())),
            (Task::Tell(number, entry), _) => {
                sent = self
                    .streams
                    .item(*number, entry)
                    .await?
                    .map(|item| (Some(*number), item));
                // Not sooner, so that a game's start is told before its first turn.
                if let Entry::GameStarted { game, .. } = entry {
                    follow_up = Some(game.id);
                }
            }
            (&Task::Follow(id, is_told), Audience::Account(_) | Audience::Boards(_)) => {
                let account = self.audience.account();
                let stored =
                    unless_lost(self.followed.follow(&self.streams.games, id, account).await)?;
                sent = stored
                    .filter(|stored| is_told && !stored.is_over())
                    .map(|stored| (None, Item::InPlay(stored)));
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
