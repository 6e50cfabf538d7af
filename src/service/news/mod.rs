//! Streams across games. They follow the change log, each from the point that its client names.

mod boards;
mod cursor;
mod followed;
mod pacing;
mod poll;
mod reader;
mod streams;

use std::sync::{Arc, OnceLock};

pub use followed::is_turn;
pub use reader::NewsReader;
pub use streams::{Streams, unless_lost};

use super::StoredGame;
use super::hub::Topic;
use super::tournaments::Report;
use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::TournamentId;
use crate::domain::message::Message;
use crate::store::log::LogFilter;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Account(AccountName),
    Public,
    Tournament(TournamentId, Extras),
}

/// What a tournament's stream has besides its entries in the change log.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extras {
    /// Every change of its games in play.
    pub boards: bool,
    /// The tournament again, after its games start or end.
    pub standings: bool,
}

impl Audience {
    fn topic(self) -> Topic {
        match self {
            Audience::Account(account) => Topic::Account(account),
            Audience::Public => Topic::Public,
            Audience::Tournament(id, _) => Topic::Tournament(id),
        }
    }

    fn filter(self) -> LogFilter {
        match self {
            Audience::Account(account) => LogFilter::Account(account),
            Audience::Public => LogFilter::Public,
            Audience::Tournament(id, _) => LogFilter::Tournament(id),
        }
    }
}

#[derive(Clone)]
pub enum Item {
    /// With the name of what happened to it.
    Game(&'static str, Arc<StoredGame>),
    Challenge(Arc<Challenge>),
    Tournament(Arc<Report>),
    /// With its game as it stands.
    Message(Arc<StoredGame>, Message),
    YourTurn(Arc<StoredGame>),
    /// A board as it now stands.
    Changed(Arc<StoredGame>),
    /// A game that was unfinished when the stream was opened.
    InPlay(Arc<StoredGame>),
}

/// An item that many streams may send. The first to do so writes its JSON for all.
pub struct SharedItem {
    pub item: Item,
    json: OnceLock<Arc<[u8]>>,
}

impl Item {
    fn shared(self) -> Arc<SharedItem> {
        Arc::new(SharedItem {
            item: self,
            json: OnceLock::new(),
        })
    }
}

impl SharedItem {
    pub fn json(&self, write: impl FnOnce(&Item) -> Vec<u8>) -> Arc<[u8]> {
        let json = match &self.item {
            // It is large, so it is kept for as long as that version is the latest.
            Item::Tournament(report) => &report.event,
            _ => &self.json,
        };
        json.get_or_init(|| write(&self.item).into()).clone()
    }
}
