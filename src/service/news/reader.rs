//! Reads the change log for one account, for the public or for a tournament.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::Arc;

use tokio::time::{Instant, sleep_until};

use super::boards::Viewer;
use super::followed::{Followed, FollowedGames};
use super::pacing::Pacing;
use super::streams::unless_lost;
use super::{Audience, Extras, Item, SharedItem, Streams};
use crate::domain::game::{GameId, TournamentId};
use crate::domain::scope::Scope;
use crate::domain::tournament::Pairing;
use crate::runtime::Versioned;
use crate::service::hub::{Next, Reader, Topic, Watch};
use crate::service::log::topics;
use crate::service::presence::OnlineGuard;
use crate::service::{Result, Session};
use crate::store::log::Entry;
use crate::store::{challenges, games};

/// What a stream has yet to go through, in order.
enum Task {
    Tell(i64, Entry),
    Send(Item),
    /// Sends a tournament as it then stands, under the number of an entry that was held back.
    Refresh(Option<i64>, TournamentId),
    /// With whether the game is to be told of too.
    Follow(GameId, bool),
}

/// With its number, if it can be resumed from.
type Numbered = (Option<i64>, Arc<SharedItem>);

pub struct NewsReader {
    streams: Arc<Streams>,
    audience: Audience,
    /// All up to this number is sent, held back or in the backlog.
    pub cursor: i64,
    /// The log's head at the start. Once that is reached, the stream tells how things stand.
    replay_until: Option<i64>,
    watch: Watch,
    revocations: Option<(Watch, Session)>,
    /// The number of the revocation after which the token was last found valid.
    checked: i64,
    backlog: VecDeque<Task>,
    pacing: Pacing,
    followed: FollowedGames,
    boards: Option<Viewer>,
    /// Its tournament has been deleted.
    is_orphaned: bool,
    _online: Option<OnlineGuard>,
}

impl Reader for NewsReader {
    type Item = Numbered;

    async fn step(&mut self, quiet_at: Instant) -> Result<Option<Next<Numbered>>> {
        if let Some((watch, opened_as)) = &self.revocations {
            if self.streams.sessions.has_expired(opened_as) {
                return Ok(Some(Next::Revoked));
            }
            let latest = watch.latest().map_or(0, |latest| latest.version());
            if self.checked < latest {
                match self.streams.sessions.read(opened_as.token).await? {
                    None => return Ok(Some(Next::Revoked)),
                    // Its client comes back, and is then followed under the new name.
                    Some(now) if now.account.as_str() != opened_as.account.as_str() => {
                        return Ok(Some(Next::End));
                    }
                    Some(_) => {}
                }
            }
            self.checked = latest;
        }
        if self.is_orphaned {
            return Ok(Some(Next::End));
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
                Some((watch, session)) => tokio::select! {
                    latest = watch.after(self.checked) => latest.is_none().then_some(Next::End),
                    () = self.streams.sessions.expiry(session) => Some(Next::Revoked),
                },
                None => pending().await,
            }
        };
        let board = async {
            match &mut self.boards {
                Some(viewer) => viewer.next().await,
                None => pending().await,
            }
        };
        let held_until = self.pacing.due_at();
        // In this order, so that a game's start is told before its board.
        tokio::select! {
            biased;
            end = revoked => return Ok(end),
            latest = self.watch.after(self.cursor) => match latest {
                Some(_) => self.read_page().await?,
                None => return Ok(Some(Next::End)),
            },
            () = sleep_until(held_until.unwrap_or(quiet_at)), if held_until.is_some() => self.release_held(),
            followed = self.followed.next() => match followed {
                Followed::YourTurn(stored) => return Ok(Some(Next::Item((None, Item::YourTurn(stored).shared())))),
                Followed::Lost(id) => self.backlog.push_back(Task::Follow(id, false)),
            },
            board = board => return Ok(Some(Next::Item((None, board)))),
            () = sleep_until(quiet_at) => return Ok(Some(Next::Quiet)),
        }
        Ok(None)
    }
}

impl NewsReader {
    /// It has yet to be given its cursor.
    pub(super) fn new(
        streams: Arc<Streams>,
        audience: Audience,
        session: Option<Session>,
    ) -> Result<NewsReader> {
        let online = session
            .as_ref()
            .map(|session| streams.presence.arrive(session.account));
        let hub = streams.games.hub();
        let revocations =
            |session: Session| (hub.watch(Topic::Revocations(session.account)), session);
        Ok(NewsReader {
            _online: online.transpose()?,
            watch: match audience {
                Audience::Account(_) => hub.watch(audience.topic()),
                _ => hub.spectate(audience.topic())?,
            },
            revocations: session.map(revocations),
            boards: match audience {
                Audience::Tournament(id, Extras { boards: true, .. }) => {
                    Some(Viewer::new(streams.boards.get(id)))
                }
                _ => None,
            },
            audience,
            cursor: 0,
            replay_until: Some(streams.log.head()),
            checked: -1,
            is_orphaned: false,
            backlog: VecDeque::new(),
            pacing: Pacing::default(),
            followed: FollowedGames::default(),
            streams,
        })
    }

    async fn read_page(&mut self) -> Result<()> {
        let (rows, until) = self
            .streams
            .log
            .page(self.cursor, self.audience.filter())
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

    /// An account is told of its open challenges, and a stream with extras of its tournament. The games of either are followed.
    async fn take_stock(&mut self) -> Result<()> {
        let Streams { db, games, .. } = &*self.streams;
        match self.audience {
            Audience::Account(account) => {
                let open = challenges::of_account(db, account, games.clock.now()).await?;
                let in_play = games::in_play(db, account).await?;
                for challenge in open {
                    self.backlog
                        .push_back(Task::Send(Item::Challenge(challenge.into())));
                }
                for (_, id) in in_play {
                    self.backlog.push_back(Task::Follow(id, true));
                }
            }
            Audience::Tournament(id, extras) if extras != Extras::default() => {
                let item = self.streams.tournament(id).await?;
                if let (Some(Item::Tournament(report)), Some(viewer)) = (&item, &self.boards) {
                    for id in report
                        .tournament
                        .pairings
                        .iter()
                        .filter_map(Pairing::game_in_play)
                    {
                        viewer.follow(games, id);
                    }
                }
                self.backlog.extend(item.map(Task::Send));
            }
            Audience::Tournament(..) | Audience::Public => {}
        }
        Ok(())
    }

    fn release_held(&mut self) {
        for held in self.pacing.release().into_iter().rev() {
            self.backlog
                .push_front(Task::Refresh(held.number, held.tournament));
        }
    }

    /// A task leaves the backlog only once it is done, so an outage loses none.
    async fn work_off(&mut self) -> Result<Option<Numbered>> {
        let (number, item) = match &self.backlog[0] {
            Task::Send(item) => (None, Some(item.clone().shared())),
            &Task::Refresh(number, id) => {
                (number, self.streams.tournament(id).await?.map(Item::shared))
            }
            &Task::Follow(id, is_told) => {
                let stored = self.follow(id).await?.filter(|_| is_told);
                (None, stored.map(Item::shared))
            }
            Task::Tell(number, entry) => {
                let mut item = self.streams.item(*number, entry).await?;
                self.is_orphaned = item.is_none()
                    && matches!(entry, Entry::TournamentChanged { .. })
                    && matches!(self.audience, Audience::Tournament(..));
                item.take_if(|shared| match &shared.item {
                    Item::Tournament(report) => self.pacing.holds_back(*number, &report.tournament),
                    Item::Message(..) => (self.revocations.as_ref())
                        .is_some_and(|(_, session)| !session.scopes.has(Scope::Play)),
                    _ => false,
                });
                if item.is_some() && self.pacing.holds_an_entry() {
                    self.release_held();
                    return Ok(None);
                }
                (Some(*number), item)
            }
        };
        if let Some(Task::Tell(_, entry)) = self.backlog.pop_front() {
            self.follow_up(&entry);
        }
        if let Some(Item::Tournament(report)) = item.as_ref().map(|shared| &shared.item) {
            self.pacing.note_sent(&report.tournament);
        }
        Ok(item.map(|item| (number, item)))
    }

    fn follow_up(&mut self, entry: &Entry) {
        // Not sooner, so that a game's start is told before its first turn.
        if let Entry::GameStarted { game, .. } = entry {
            self.backlog.push_front(Task::Follow(game.id, false));
        }
        if let Audience::Tournament(
            id,
            Extras {
                standings: true, ..
            },
        ) = self.audience
            && matches!(
                entry,
                Entry::GameStarted { .. } | Entry::GameFinished { .. }
            )
        {
            self.pacing.outdate(id);
        }
    }

    /// Gives an account's game, if it is in play and was not followed yet.
    async fn follow(&mut self, id: GameId) -> Result<Option<Item>> {
        let games = &self.streams.games;
        if let Some(viewer) = &self.boards {
            viewer.follow(games, id);
        }
        let Audience::Account(account) = self.audience else {
            return Ok(None);
        };
        let stored = unless_lost(self.followed.follow(games, id, account).await)?;
        Ok(stored.filter(|stored| !stored.is_over()).map(Item::InPlay))
    }
}
