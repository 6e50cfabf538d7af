//! Keeps a table in step with the server without ever blocking on it.
//!
//! The table changes only through the game's events, our own moves included, so each is seen once
//! and in order. Calls run on threads of their own and report through one queue, as does input.

use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::command::{Intent, Step};
use super::event::{Input, SessionEvent};
use super::messages::{self, Chat};
use super::seats::Seats;
use super::table::Table;
use super::words;
use crate::client::{self, Client, News};
use crate::domain::game::Moment;
use crate::terminal::Error;
use crate::wire::{Event, RematchOffer, Review, ViewSummary};

enum Message {
    Input(Input),
    News(News),
    Chat(messages::Update),
    GameLost(client::Error),
    Acted(Result<u32, client::Error>),
    Position(Result<Box<ViewSummary>, client::Error>),
    Seated(Result<Box<Table>, Error>),
    /// The review of the game with this id, as far as it has come.
    Review(String, Result<Box<Review>, client::Error>),
    /// After a wait for news of a rematch of the game with this id, past this revision.
    RematchWaited(String, u32, Option<RematchOffer>),
    /// That wait was refused, so nothing more can be known.
    RematchUnknown,
}

#[derive(Clone)]
pub struct Inbox(Sender<Message>);

impl Inbox {
    /// False once the session is over.
    pub fn put(&self, input: Input) -> bool {
        self.0.send(Message::Input(input)).is_ok()
    }
}

pub struct Session {
    pub(super) table: Table,
    /// None where there are no messages.
    pub(super) chat: Option<Chat>,
    pub(super) is_connected: bool,
    /// Those that a later command must repeat to find the game.
    pub(super) flags: String,
    client: Client,
    seats: Seats,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    is_calling: bool,
    /// The version that our last action made.
    awaited_version: u32,
    /// The earlier ply that is being looked at.
    wanted_ply: Option<u32>,
    past: Option<Box<ViewSummary>>,
    is_fetching: bool,
    pub(super) is_reviewing: bool,
}

impl Session {
    pub(super) fn new(
        client: Client,
        seats: Seats,
        table: Table,
        flags: String,
    ) -> Result<Session, Error> {
        let (sender, messages) = channel();
        let mut session = Session {
            table,
            chat: None,
            is_connected: true,
            flags,
            client,
            seats,
            sender,
            messages,
            is_calling: false,
            awaited_version: 0,
            wanted_ply: None,
            past: None,
            is_fetching: false,
            is_reviewing: false,
        };
        session.sit_down()?;
        Ok(session)
    }

    pub(super) fn inbox(&self) -> Inbox {
        Inbox(self.sender.clone())
    }

    pub(super) fn now(&self) -> Moment {
        self.client.now()
    }

    /// Whether something that was asked for has yet to show.
    pub fn is_busy(&self) -> bool {
        self.is_acting() || self.is_fetching || self.is_reviewing
    }

    pub(super) fn is_acting(&self) -> bool {
        self.is_calling || self.table.game.summary.version < self.awaited_version
    }

    /// The earlier position on show, if it is not the present one.
    pub(super) fn past(&self) -> Option<&ViewSummary> {
        self.past.as_deref()
    }

    pub(super) fn shown(&self) -> &ViewSummary {
        self.past().unwrap_or(self.table.view())
    }

    pub(super) fn act(&mut self, intent: Intent) -> Result<(), &'static str> {
        let (action, token) = self.table.action_for(intent)?;
        let game = &self.table.game.summary;
        let (id, version) = (game.id.clone(), game.version);
        self.call(move |client| {
            let acted = client.act(&id, version, &token, action);
            Message::Acted(acted.map(|game| game.summary.version))
        })?;
        self.step(Step::Last);
        Ok(())
    }

    pub(super) fn play_again(&mut self) -> Result<(), &'static str> {
        if !self.table.is_finished() || self.table.tokens.is_empty() {
            return Err("A new game can follow one that you have finished.");
        }
        let (id, tokens) = (
            self.table.game.summary.id.clone(),
            self.table.tokens.clone(),
        );
        self.call(move |client| Message::Seated(Table::rematch(client, &id, tokens).map(Box::new)))
    }

    pub(super) fn review(&mut self) -> Result<(), &'static str> {
        if !self.table.is_finished() {
            return Err("A game can be reviewed once it is over.");
        }
        if !std::mem::replace(&mut self.is_reviewing, true) {
            self.ask_for_review(|client, id| client.start_review(id, false));
        }
        Ok(())
    }

    pub(super) fn step(&mut self, step: Step) {
        let from = self.wanted_ply.unwrap_or(self.table.view().ply);
        self.look_at(match step {
            Step::Back => from.saturating_sub(1),
            Step::Next => from.saturating_add(1),
            Step::First => 0,
            Step::Last => u32::MAX,
            Step::To(ply) => ply,
        });
    }

    pub(super) fn look_at(&mut self, ply: u32) {
        self.wanted_ply = (ply < self.table.view().ply).then_some(ply);
        if self.wanted_ply.is_none() {
            self.past = None;
        } else if !self.is_fetching && self.past().is_none_or(|past| past.ply != ply) {
            self.is_fetching = true;
            let id = self.table.game.summary.id.clone();
            self.in_background(move |client| {
                Message::Position(client.position(&id, ply).map(|view| view.summary.into()))
            });
        }
    }

    pub(super) fn next(&mut self, timeout: Duration) -> Result<SessionEvent, Error> {
        let Ok(message) = self.messages.recv_timeout(timeout) else {
            return Ok(SessionEvent::Nothing);
        };
        Ok(match message {
            Message::Input(input) => SessionEvent::Input(input),
            Message::News(News::Event(event)) => self.advance(*event)?,
            Message::News(News::Connected(is_connected)) => {
                self.is_connected = is_connected;
                SessionEvent::Connected(is_connected)
            }
            Message::Chat(update) => match self.chat.as_mut().map(|chat| chat.take(update)) {
                Some(Ok(lines)) if !lines.is_empty() => SessionEvent::Messages(lines),
                Some(Err(why)) => refusal(&why, false),
                _ => SessionEvent::Nothing,
            },
            Message::GameLost(error) if error.has_code("not_found") => {
                return Err(Error::Other("the game is no longer on the server".into()));
            }
            Message::GameLost(error) => return Err(error.into()),
            Message::Acted(acted) => {
                self.is_calling = false;
                self.await_result(acted)
            }
            Message::RematchWaited(id, seen, offer) if id == self.table.game.summary.id => {
                self.take_rematch(seen, offer)
            }
            Message::RematchWaited(..) | Message::RematchUnknown => SessionEvent::Nothing,
            Message::Review(id, _) if id != self.table.game.summary.id => SessionEvent::Nothing,
            Message::Review(_, review) => self.take_review(review),
            Message::Position(fetched) => self.show_past(fetched),
            Message::Seated(seated) => {
                self.is_calling = false;
                match seated {
                    Ok(table) => self.change_table(*table)?,
                    Err(error) => refusal(&error, false),
                }
            }
        })
    }

    fn sit_down(&mut self) -> Result<(), Error> {
        self.seats.remember(&self.table)?;
        let sender = self.sender.clone();
        let tell = move |update| drop(sender.send(Message::Chat(update)));
        self.chat = Chat::start(&self.client, &mut self.table, tell);
        if self.table.is_finished() {
            return Ok(());
        }
        let game = &self.table.game.summary;
        let (id, version) = (game.id.clone(), game.version);
        let token = self.table.tokens.values().next().cloned();
        let (client, sender) = (self.client.clone(), self.sender.clone());
        thread::spawn(move || {
            let tell = |news| match sender.send(Message::News(news)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            if let Err(error) = client.follow(&id, token.as_deref(), version, tell) {
                drop(sender.send(Message::GameLost(error)));
            }
        });
        Ok(())
    }

    /// `seen` is the revision of the last offer or answer that was told.
    fn await_rematch(&self, seen: u32) {
        let opponent = self
            .table
            .own_side()
            .and_then(|side| self.table.seat(self.table.opponent_of(side)));
        if !self.table.is_finished() || opponent.is_none_or(|seat| seat.bot.is_some() || seat.open)
        {
            return;
        }
        let id = self.table.game.summary.id.clone();
        self.in_background(move |client| {
            let began = Instant::now();
            let offer = client.offered_rematch(&id, seen).ok();
            let news = offer.filter(|offer| offer.revision > seen);
            // A quick answer with no news is not the end of a wait, and asking again would get the same.
            match news.is_some() || began.elapsed() > Duration::from_secs(1) {
                true => Message::RematchWaited(id, seen, news),
                false => Message::RematchUnknown,
            }
        });
    }

    fn take_rematch(&self, seen: u32, news: Option<RematchOffer>) -> SessionEvent {
        if news.as_ref().is_none_or(|offer| offer.status != "accepted") {
            self.await_rematch(news.as_ref().map_or(seen, |offer| offer.revision));
        }
        match news.and_then(|offer| words::rematch(&self.table, &offer)) {
            Some(said) if !self.is_calling => SessionEvent::Changed {
                said: Some(said),
                moved: false,
            },
            _ => SessionEvent::Nothing,
        }
    }

    fn change_table(&mut self, table: Table) -> Result<SessionEvent, Error> {
        (self.table, self.awaited_version, self.is_reviewing) = (table, 0, false);
        self.step(Step::Last);
        self.sit_down().map(|()| SessionEvent::NewGame)
    }

    fn advance(&mut self, event: Event) -> Result<SessionEvent, Error> {
        if event.kind == "joined" {
            self.table.display_names = self.client.display_names(&event.game.summary);
        }
        let said = words::event(&self.table, &event);
        let moved = event.game.summary.view.ply != self.table.view().ply;
        self.table.advance(event.game);
        if moved {
            self.step(Step::Last);
        }
        if self.table.is_finished() || event.kind == "joined" {
            self.seats.remember(&self.table)?;
        }
        self.await_rematch(0);
        Ok(SessionEvent::Changed { said, moved })
    }

    fn await_result(&mut self, acted: Result<u32, client::Error>) -> SessionEvent {
        match acted {
            Ok(version) => {
                self.awaited_version = version;
                SessionEvent::Nothing
            }
            Err(error) => {
                let problem = error.problem();
                self.awaited_version = problem.and_then(|problem| problem.version).unwrap_or(0);
                if error.has_code("stale_version") {
                    return refusal(&"The game changed just then. Look again.", false);
                }
                let was_move = problem.is_some_and(|problem| problem.legal_moves.is_some());
                refusal(&error, was_move)
            }
        }
    }

    fn ask_for_review(&self, ask: fn(&Client, &str) -> Result<Review, client::Error>) {
        let id = self.table.game.summary.id.clone();
        self.in_background(move |client| {
            let review = ask(client, &id);
            Message::Review(id, review.map(Box::new))
        });
    }

    fn take_review(&mut self, review: Result<Box<Review>, client::Error>) -> SessionEvent {
        self.is_reviewing = review.as_ref().is_ok_and(|review| review.is_under_way());
        self.table.review = None;
        match review {
            Ok(review) if review.status == "failed" => {
                let cause = review.detail.unwrap_or_default();
                refusal(&format!("The review failed. {cause}"), false)
            }
            Ok(review) => {
                self.table.review = Some(*review);
                if !self.is_reviewing {
                    return SessionEvent::Reviewed;
                }
                self.ask_for_review(Client::review);
                SessionEvent::Nothing
            }
            Err(error) => refusal(&error, false),
        }
    }

    fn show_past(&mut self, fetched: Result<Box<ViewSummary>, client::Error>) -> SessionEvent {
        self.is_fetching = false;
        match (fetched, self.wanted_ply) {
            (_, None) => {}
            (Ok(view), Some(wanted)) => {
                self.past = Some(view);
                self.look_at(wanted);
            }
            (Err(error), Some(_)) => {
                self.wanted_ply = self.past().map(|past| past.ply);
                return refusal(&error, false);
            }
        }
        SessionEvent::Nothing
    }

    fn call(
        &mut self,
        call: impl FnOnce(&Client) -> Message + Send + 'static,
    ) -> Result<(), &'static str> {
        if self.is_acting() {
            return Err("The server has yet to answer.");
        }
        self.is_calling = true;
        self.in_background(call);
        Ok(())
    }

    fn in_background(&self, call: impl FnOnce(&Client) -> Message + Send + 'static) {
        let (client, sender) = (self.client.clone(), self.sender.clone());
        thread::spawn(move || drop(sender.send(call(&client))));
    }
}

fn refusal(why: &impl ToString, was_move: bool) -> SessionEvent {
    let why = why.to_string();
    SessionEvent::Refused { why, was_move }
}
