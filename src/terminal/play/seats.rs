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
pub struct Kept {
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
    pub fn all(&self) -> Result<Vec<Kept>, Error> {
        self.0.list(LIST)
    }

    pub fn remember(&self, table: &Table) -> Result<(), Error> {
        if table.tokens.is_empty() {
            return Ok(());
        }
        let game = &table.game.summary;
        self.change(|all| {
            let earlier = take(all, &game.id, table.server.as_ref());
            let mut tokens = earlier.map(|kept| kept.tokens).unwrap_or_default();
            tokens.extend(table.tokens.clone());
            let day = game.created_at.get(..10).unwrap_or_default();
            let kept = Kept {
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
            all.insert(0, kept);
            let mut finished = 0;
            all.retain(|kept| {
                finished += usize::from(kept.result.is_some());
                kept.result.is_none() || finished <= FINISHED_KEPT
            });
        })
    }

    /// Keeps a game from being the next to resume. Its tokens stay, in case it comes back.
    pub fn note_missing(&self, id: &str, server: Option<&ServerUrl>) -> Result<(), Error> {
        self.change(|all| {
            for kept in all.iter_mut().filter(|kept| kept.is(id, server)) {
                kept.result = Some("Not found on its server.".into());
            }
        })
    }

    pub fn forget_server(&self, server: &ServerUrl) -> Result<(), Error> {
        self.change(|all| all.retain(|kept| kept.server.as_ref() != Some(server)))
    }

    pub fn listing(&self, is_wanted: impl Fn(&Kept) -> bool) -> Result<Vec<String>, Error> {
        let line = |kept: &Kept| {
            let state = kept.result.as_deref().unwrap_or("Unfinished.");
            format!("{}  {}. {state}", kept.name(), kept.title)
        };
        Ok(self
            .all()?
            .iter()
            .rev()
            .filter(|kept| is_wanted(kept))
            .map(line)
            .collect())
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Kept>)) -> Result<(), Error> {
        self.0.change_list(LIST, change)
    }
}

impl Kept {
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

fn take(all: &mut Vec<Kept>, id: &str, server: Option<&ServerUrl>) -> Option<Kept> {
    let place = all.iter().position(|kept| kept.is(id, server))?;
    Some(all.remove(place))
}
