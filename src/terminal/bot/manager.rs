//! Follows the account's stream, and decides which games are played.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::arguments::{Accepted, Policy};
use super::processes::ProcessPool;
use super::schedule::Schedule;
use super::warn;
use crate::client::{self, Client, StreamEvent};
use crate::domain::account::names_account;
use crate::domain::rules::Kind;
use crate::terminal::terms::TermFlags;
use crate::terminal::{Error, say};
use crate::wire::{
    Challenge, ChallengeRequest, CreateRequest, Game, GameSummary, News, Options, SeatRequest,
    words,
};

/// Its own challenges are renewed, so that one left behind by Ctrl-C soon goes.
const ASKS_FOR_MS: i64 = 30_000;
const PAUSE_AFTER_A_NO: Duration = Duration::from_secs(10);

/// What waits for the bot to have room.
enum Invitation {
    Challenge,
    Rematch,
}

pub struct Manager {
    client: Client,
    processes: Arc<ProcessPool>,
    policy: Policy,
    playing: Schedule,
    invited: IndexMap<String, Invitation>,
    /// Its own open challenge.
    asked: Option<String>,
    asks_made: usize,
    asks_again_at: Instant,
    finished: usize,
    is_connected: bool,
}

impl Manager {
    pub fn new(
        client: Client,
        processes: Arc<ProcessPool>,
        policy: Policy,
    ) -> Result<Manager, Error> {
        if policy
            .kinds
            .iter()
            .any(|kind| !processes.can_play(kind.name(), &Options::default()))
        {
            return Err(Error::Other(
                "a UCI engine plays only chess; use --command for other kinds".into(),
            ));
        }
        if !policy.starts_games() && policy.terms != TermFlags::default() {
            return Err(Error::Other(
                "a clock, position or option is for the games of --challenge, --seek or --bot"
                    .into(),
            ));
        }
        Ok(Manager {
            playing: Schedule::new(client.clone(), processes.clone(), policy.games),
            client,
            processes,
            policy,
            invited: IndexMap::new(),
            asked: None,
            asks_made: 0,
            asks_again_at: Instant::now(),
            finished: 0,
            is_connected: true,
        })
    }

    pub fn run(mut self) -> Result<(), Error> {
        let mut ended = Ok(());
        self.client.clone().follow_account(|event| {
            match self.handle_event(event).and_then(|()| self.fill_seats()) {
                // The stream breaks too, and on its return tells how things stand.
                Err(Error::Client(error)) if error.is_passing() => {}
                result => ended = result,
            }
            let is_done = self.left() == 0 && self.playing.count() == 0;
            if is_done || ended.is_err() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        ended
    }

    fn handle_event(&mut self, event: StreamEvent) -> Result<(), Error> {
        match event {
            StreamEvent::Connected { afresh } => {
                if !std::mem::replace(&mut self.is_connected, true) {
                    warn("Connected again.");
                }
                if afresh {
                    self.take_stock()?;
                    self.asked = None;
                }
            }
            StreamEvent::Lost(error) if std::mem::replace(&mut self.is_connected, false) => {
                warn(&format!("Reconnecting: {error}."))
            }
            StreamEvent::News(news) => match *news {
                News {
                    challenge: Some(challenge),
                    ..
                } => self.handle_challenge(challenge)?,
                News {
                    game: Some(game),
                    kind,
                    ..
                } => self.handle_game(&kind, game)?,
                _ => {}
            },
            StreamEvent::Lost(_) | StreamEvent::Quiet => {}
        }
        Ok(self.playing.remove_deleted()?)
    }

    /// For a stream that does not go on from an earlier one, and so has missed starts and ends.
    fn take_stock(&mut self) -> Result<(), Error> {
        let active = self.client.own_games("status=active&limit=200")?;
        for id in self.playing.ids() {
            if active.iter().any(|game| game.id == id) {
                continue;
            }
            match unless_gone(self.client.game(&id))? {
                Some(game) => self.finish(game)?,
                None => drop(self.playing.remove(&id, None)?),
            }
        }
        for game in active.into_iter().rev() {
            self.playing.add(game.id, None)?;
        }
        Ok(())
    }

    /// Does nothing unless the game is over.
    fn finish(&mut self, game: Game) -> Result<(), Error> {
        let Some(outcome) = &game.summary.view.outcome else {
            return Ok(());
        };
        let (id, heading) = (game.summary.id.clone(), words::heading(&game.summary));
        let line = format!("{id}  {heading} {}", words::result(outcome));
        if self.playing.remove(&id, Some(game))? {
            self.finished += 1;
            say([line])?;
        }
        Ok(())
    }

    fn handle_game(&mut self, news: &str, game: Game) -> Result<(), Error> {
        let summary = &game.summary;
        let id = summary.id.clone();
        match news {
            "game_started" => self.playing.add(id, None)?,
            "your_turn" => self.playing.add(id, Some(game))?,
            "game_finished" => {
                self.invited.shift_remove(&id);
                self.finish(game)?;
            }
            "rematch_offered" => match self.objection(
                self.rival(summary),
                &summary.view.kind,
                &summary.options,
                summary.rated,
            ) {
                None => drop(self.invited.insert(id, Invitation::Rematch)),
                Some(_) => drop(unless_gone(self.client.act(
                    &id,
                    summary.version,
                    "",
                    client::Action::Abort,
                ))?),
            },
            _ => {}
        }
        Ok(())
    }

    fn rival<'a>(&self, game: &'a GameSummary) -> Option<&'a str> {
        let own = self.client.own_side(game);
        game.seats
            .iter()
            .find(|(side, _)| Some(*side) != own)?
            .1
            .account
            .as_deref()
    }

    fn handle_challenge(
        &mut self,
        Challenge {
            id,
            status,
            from,
            to,
            terms,
            reason,
            ..
        }: Challenge,
    ) -> Result<(), Error> {
        if status == "accepted" {
            self.playing.expect(id.clone());
        }
        if status != "open" {
            self.invited.shift_remove(&id);
            if self.asked.take_if(|asked| *asked == id).is_some() && status == "declined" {
                warn(&format!(
                    "{} declined. {}",
                    to.unwrap_or_default(),
                    reason.unwrap_or_default()
                ));
                self.asks_again_at = Instant::now() + PAUSE_AFTER_A_NO;
            }
        } else if self.client.own_name()?.is_some_and(|name| name != from) && !self.playing.has(&id)
        {
            match self.objection(Some(&from), &terms.kind, &terms.options, terms.rated) {
                None => drop(self.invited.insert(id, Invitation::Challenge)),
                why => drop(unless_gone(self.client.call_off(&id, "decline", why))?),
            }
        }
        Ok(())
    }

    fn objection(
        &self,
        from: Option<&str>,
        kind: &str,
        options: &Options,
        is_rated: bool,
    ) -> Option<&'static str> {
        let Policy {
            accept,
            from: friends,
            kinds,
            ..
        } = &self.policy;
        let is_friend = friends.is_empty()
            || friends
                .iter()
                .any(|friend| from.is_some_and(|from| names_account(friend, from)));
        let is_wanted = kinds.is_empty() || kinds.iter().any(|wanted| wanted.name() == kind);
        match accept {
            _ if *accept == Accepted::None || !is_friend => {
                Some("This bot does not take your challenges.")
            }
            _ if !is_wanted || !self.processes.can_play(kind, options) => {
                Some("This bot does not play that kind of game.")
            }
            Accepted::Rated if !is_rated => Some("This bot plays only rated games."),
            Accepted::Casual if is_rated => Some("This bot plays only casual games."),
            _ => None,
        }
    }

    /// The games that have yet to finish before it stops.
    fn left(&self) -> usize {
        self.policy.count.map_or(usize::MAX, |count| {
            count.get().saturating_sub(self.finished)
        })
    }

    fn has_room(&self, usual: usize) -> bool {
        self.playing.count()
            < self
                .policy
                .games
                .map_or(usual, usize::from)
                .min(self.left())
    }

    fn fill_seats(&mut self) -> Result<(), Error> {
        while self.is_connected
            && self.has_room(usize::MAX)
            && let Some((id, invitation)) = self.invited.first()
        {
            let accepted = match invitation {
                Invitation::Challenge => self.client.accept(id),
                Invitation::Rematch => self.client.join(id, None, None).map(|seated| seated.game),
            };
            if let Some(game) = unless_gone(accepted)? {
                self.playing.expect(game.summary.id);
            }
            self.invited.shift_remove_index(0);
        }
        if !self.is_connected {
            return Ok(());
        }
        while self.policy.starts_games()
            && self.has_room(1)
            && self.asked.is_none()
            && Instant::now() >= self.asks_again_at
        {
            self.ask()?;
        }
        if !self.has_room(1)
            && let Some(asked) = self.asked.take()
        {
            unless_gone(self.client.call_off(&asked, "cancel", None))?;
        }
        Ok(())
    }

    /// Makes a challenge or a seek, or starts a game against the server's bot.
    fn ask(&mut self) -> Result<(), Error> {
        let (policy, turn) = (&self.policy, self.asks_made);
        let kind = policy.kinds.first().copied().unwrap_or(Kind::Chess);
        let terms = policy.terms.challenge(kind);
        self.asks_made += 1;
        if let Some(level) = policy.bot {
            let account = self.client.own_name()?;
            let mut seats = [
                SeatRequest {
                    account,
                    ..SeatRequest::default()
                },
                SeatRequest {
                    bot: Some(level),
                    ..SeatRequest::default()
                },
            ];
            seats.rotate_left(turn % 2);
            let seats = Some(
                kind.side_names()
                    .map(String::from)
                    .into_iter()
                    .zip(seats.map(Some))
                    .collect(),
            );
            let ChallengeRequest {
                kind,
                options,
                position,
                clock,
                ..
            } = terms;
            let made = self.client.create(&CreateRequest {
                kind,
                options,
                position,
                clock,
                seats,
                ..CreateRequest::default()
            })?;
            self.playing.expect(made.game.summary.id);
            return Ok(());
        }
        let to = policy
            .challenge
            .get(turn % policy.challenge.len().max(1))
            .cloned();
        let made = self.client.challenge(&ChallengeRequest {
            to,
            rated: Some(policy.rated),
            expires_in_ms: Some(ASKS_FOR_MS),
            ..terms
        });
        match made {
            Ok(made) if made.status != "accepted" => self.asked = Some(made.id),
            Ok(made) if !self.playing.has(&made.id) => self.playing.expect(made.id),
            Err(error) if !(policy.seek && error.has_code("limit_reached")) => {
                return Err(error.into());
            }
            _ => {
                warn(
                    "The server takes no further seek for now. Unless its account is a bot's, it gives one live game from seeks at a time.",
                );
                self.asks_again_at = Instant::now() + PAUSE_AFTER_A_NO;
            }
        }
        Ok(())
    }
}

/// None if the other side was quicker to settle it.
fn unless_gone<T>(answer: Result<T, client::Error>) -> Result<Option<T>, client::Error> {
    match answer {
        Err(error)
            if error
                .problem()
                .is_some_and(|problem| matches!(problem.status, 404 | 409 | 422)) =>
        {
            Ok(None)
        }
        answer => answer.map(Some),
    }
}
