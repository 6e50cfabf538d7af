//! The games in which the user has had a seat, with their tokens.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::table::Table;
use super::words;
use crate::client::ServerUrl;
use crate::terminal::Error;
use crate::terminal::data_folder::DataFolder;

const LIST: &str = "seats";
/// Unfinished games are all kept.
const FINISHED_KEPT: usize = 200;

/// Not `Debug`, because of the tokens.
#[derive(Serialize, Deserialize)]
pub struct SavedGame {
    pub id: String,
    /// None is the local server.
    pub server: Option<ServerUrl>,
    /// By side. An account's seat has an empty one.
    pub tokens: IndexMap<String, String>,
    title: String,
    /// As last seen from here.
    pub result: Option<String>,
}

#[derive(Clone)]
pub struct Seats(DataFolder);

impl Seats {
    pub fn new(folder: DataFolder) -> Seats {
        Seats(folder)
    }

    /// The one last played comes first.
    pub fn all(&self) -> Result<Vec<SavedGame>, Error> {
        self.0.list(LIST)
    }

    pub fn remember(&self, table: &Table) -> Result<(), Error> {
        if table.tokens.is_empty() {
            return Ok(());
        }
        let game = &table.game.summary;
        self.change(|all| {
            let earlier = take(all, &game.id, table.server.as_ref());
            let mut tokens = earlier.map(|saved| saved.tokens).unwrap_or_default();
            tokens.extend(table.tokens.clone());
            let day = game.created_at.get(..10).unwrap_or_default();
            let saved = SavedGame {
                id: game.id.clone(),
                server: table.server.clone(),
                tokens,
                title: format!(
                    "{day}  {}: {}",
                    words::title(&table.game.summary),
                    words::players(table)
                ),
                result: game.view.outcome.as_ref().map(words::result),
            };
            all.insert(0, saved);
            let mut finished = 0;
            all.retain(|saved| {
                finished += usize::from(saved.result.is_some());
                saved.result.is_none() || finished <= FINISHED_KEPT
            });
        })
    }

    /// Keeps a game from being the next to resume. Its tokens stay, in case it comes back.
    pub fn note_missing(&self, id: &str, server: Option<&ServerUrl>) -> Result<(), Error> {
        self.change(|all| {
            for saved in all.iter_mut().filter(|saved| saved.is(id, server)) {
                saved.result = Some("Not found on its server.".into());
            }
        })
    }

    pub fn forget_server(&self, server: &ServerUrl) -> Result<(), Error> {
        self.change(|all| all.retain(|saved| saved.server.as_ref() != Some(server)))
    }

    pub fn listing(&self, is_wanted: impl Fn(&SavedGame) -> bool) -> Result<Vec<String>, Error> {
        let line = |saved: &SavedGame| {
            let state = saved.result.as_deref().unwrap_or("Unfinished.");
            format!("{}  {}. {state}", saved.name(), saved.title)
        };
        Ok(self
            .all()?
            .iter()
            .rev()
            .filter(|saved| is_wanted(saved))
            .map(line)
            .collect())
    }

    fn change(&self, change: impl FnOnce(&mut Vec<SavedGame>)) -> Result<(), Error> {
        self.0.change_list(LIST, change)
    }
}

impl SavedGame {
    pub fn is(&self, id: &str, server: Option<&ServerUrl>) -> bool {
        self.id == id && self.server.as_ref() == server
    }

    pub fn has_guest_seat(&self) -> bool {
        self.tokens.values().any(|token| !token.is_empty())
    }

    fn name(&self) -> String {
        words::link_or_id(self.server.as_ref(), &self.id)
    }
}

fn take(all: &mut Vec<SavedGame>, id: &str, server: Option<&ServerUrl>) -> Option<SavedGame> {
    let place = all.iter().position(|saved| saved.is(id, server))?;
    Some(all.remove(place))
}
