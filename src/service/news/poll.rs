//! An account's events for a client that keeps no connection open.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::cursor::Cursor;
use super::followed::{Followed, FollowedGames, begins_no_turn};
use super::pacing::FREE_ENTRANTS;
use super::streams::unless_lost;
use super::{Item, SharedItem, Streams};
use crate::domain::game::{GameId, GameStatus, Invalid, TournamentId};
use crate::domain::scope::Scope;
use crate::runtime::Versioned;
use crate::service::hub::Topic;
use crate::service::{Result, ServiceError, Session, StoredGame};
use crate::store::challenges;
use crate::store::games::{self, GameKey};
use crate::store::log::{self, Entry};

const EVENTS_PER_ANSWER: usize = 100;
/// Each takes about seven characters of the cursor, which has to fit in a URL.
const MOST_WAITING_TURNS: usize = 500;

struct Poll<'a> {
    streams: &'a Streams,
    session: Session,
    cursor: Cursor,
    followed: FollowedGames,
    /// The games that may have a turn to report.
    changed: BTreeMap<GameKey, Arc<StoredGame>>,
    events: Vec<Arc<SharedItem>>,
    /// The large tournaments among the events.
    tournaments: HashSet<TournamentId>,
}

impl Streams {
    /// The events after `cursor`, or what a new stream begins with, and the cursor that follows them.
    /// It waits for up to `longest` while there are none.
    pub async fn poll(
        &self,
        session: Session,
        cursor: Option<&str>,
        longest: Duration,
    ) -> Result<(Vec<Arc<SharedItem>>, String)> {
        let (deadline, hub) = (Instant::now() + longest, self.games.hub());
        let (account, owner) = (session.account, session.owner_name.to_string());
        let mut entries = if longest.is_zero() {
            hub.watch(Topic::Account(account))
        } else {
            hub.spectate(Topic::Account(account))?
        };
        let mut revocations = hub.watch(Topic::Revocations(account));
        let mut poll = Poll {
            streams: self,
            session,
            cursor: self.resume(cursor, &owner).await?,
            followed: FollowedGames::default(),
            changed: BTreeMap::new(),
            events: Vec::new(),
            tournaments: HashSet::new(),
        };
        if cursor.is_none() {
            let open = challenges::of_account(&self.db, account, self.games.clock.now()).await?;
            let items = open.into_iter().map(|open| Item::Challenge(open.into()));
            poll.events.extend(items.map(Item::shared));
        }
        poll.follow_games_in_play().await?;
        let mut is_last_look = longest.is_zero();
        loop {
            let revoked = revocations.latest().map_or(0, |latest| latest.version());
            poll.look().await?;
            if is_last_look || !poll.events.is_empty() {
                return Ok((poll.events, poll.cursor.write(&owner)));
            }
            is_last_look = tokio::select! {
                biased;
                latest = entries.after(poll.cursor.log) => latest.is_none(),
                latest = revocations.after(revoked) => latest.is_none(),
                () = self.sessions.expiry(&poll.session) => true,
                () = sleep_until(deadline) => true,
                followed = poll.followed.next() => {
                    match followed {
                        Followed::YourTurn(stored) => drop(poll.changed.insert(stored.key, stored)),
                        Followed::Lost(id) => poll.follow(id).await?,
                    }
                    false
                }
            };
        }
    }

    async fn resume(&self, cursor: Option<&str>, owner: &str) -> Result<Cursor> {
        let Some(text) = cursor else {
            self.log.caught_up().await;
            return Ok(Cursor {
                log: log::span(&*self.db).await?.last,
                turns: BTreeMap::new(),
            });
        };
        let cursor = Cursor::read(text, owner).ok_or_else(|| {
            Invalid::Request(
                "The parameter cursor must be the next_cursor of an earlier answer to this account. Leave it out to start afresh.".into(),
            )
        })?;
        let kept = log::span(&*self.db).await?;
        // A cursor is ahead of the log after a backup has been restored.
        if !(kept.first - 1..=kept.last).contains(&cursor.log) {
            return Err(ServiceError::ResumeTooOld);
        }
        Ok(cursor)
    }
}

impl Poll<'_> {
    /// The cursor forgets every game that no longer waits on the account.
    async fn follow_games_in_play(&mut self) -> Result<()> {
        for (_, id) in games::in_play(&self.streams.db, self.session.account).await? {
            // One that has not started is followed from its entry on, so that its start comes before its first turn.
            let loaded = unless_lost(self.streams.games.load(id).await.map(Some))?;
            if loaded.is_some_and(|stored| stored.game.state().status() == GameStatus::Active) {
                self.follow(id).await?;
            }
        }
        let waiting = &self.changed;
        self.cursor.turns.retain(|key, _| waiting.contains_key(key));
        Ok(())
    }

    async fn follow(&mut self, id: GameId) -> Result<()> {
        let (games, account) = (&self.streams.games, self.session.account);
        if let Some(stored) = unless_lost(self.followed.follow(games, id, account).await)?
            && let Some(side) = stored.game.state().seat_of(account.into())
            && stored.game.state().calls_for(side)
            && !stored.is_over()
        {
            self.changed.insert(stored.key, stored);
        }
        Ok(())
    }

    async fn look(&mut self) -> Result<()> {
        self.streams.log.caught_up().await;
        self.read_log().await?;
        while !self.is_full()
            && let Some((_, stored)) = self.changed.pop_first()
        {
            self.report_turn(stored).await?;
        }
        let now = self.streams.sessions.read(self.session.token).await?;
        let now = now.ok_or(ServiceError::InvalidToken)?;
        // Its entries are under either name until the renaming is done, so some may have been passed over.
        if now.alias.is_some() || now.account.as_str() != self.session.account.as_str() {
            return Err(ServiceError::busy("renaming this account"));
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.events.len() >= EVENTS_PER_ANSWER
    }

    async fn read_log(&mut self) -> Result<()> {
        let (streams, account) = (self.streams, self.session.account);
        let head = streams.log.head();
        while self.cursor.log < head.min(streams.log.head()) {
            let (entries, until) = streams.entries_for(account, self.cursor.log).await?;
            for (number, _, entry) in entries {
                if self.is_full() {
                    return Ok(());
                }
                self.report_entry(number, &entry).await?;
                self.cursor.log = number;
            }
            self.cursor.log = until;
        }
        Ok(())
    }

    async fn report_entry(&mut self, number: i64, entry: &Entry) -> Result<()> {
        if let Some(shared) = self.streams.item(number, entry).await? {
            let is_reported = match &shared.item {
                Item::Message(..) => self.session.scopes.has(Scope::Play),
                // It is sent as it stands, so a second copy of a large one would only cost room.
                Item::Tournament(report) if report.tournament.entrants.len() > FREE_ENTRANTS => {
                    self.tournaments.insert(report.tournament.id)
                }
                _ => true,
            };
            if is_reported {
                self.events.push(shared);
            }
        }
        match entry {
            Entry::GameStarted { game, .. } => self.follow(game.id).await?,
            Entry::GameFinished { game, .. } => {
                self.changed.retain(|_, stored| stored.id != game.id);
            }
            _ => {}
        }
        Ok(())
    }

    async fn report_turn(&mut self, stored: Arc<StoredGame>) -> Result<()> {
        let is_new = match self.cursor.turns.get(&stored.key) {
            Some(&reported) => self.has_new_turn(&stored, reported).await?,
            None if self.cursor.turns.len() >= MOST_WAITING_TURNS => return Ok(()),
            None => true,
        };
        self.cursor.turns.insert(stored.key, stored.version());
        if is_new {
            self.events.push(Item::YourTurn(stored).shared());
        }
        Ok(())
    }

    async fn has_new_turn(&self, stored: &StoredGame, reported: u32) -> Result<bool> {
        let side = stored.game.state().seat_of(self.session.account.into());
        let (Some(side), Some(last)) = (side, &stored.last_event) else {
            return Ok(stored.version() != reported);
        };
        if stored.version() <= reported || !begins_no_turn(&last.change, side) {
            return Ok(stored.version() != reported);
        }
        let since = games::events(&self.streams.db, stored.key, reported, stored.version()).await?;
        let mut since = since.into_iter().flatten();
        Ok(since.any(|stored| !begins_no_turn(&stored.event.change, side)))
    }
}
