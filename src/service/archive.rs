//! Lists and exports stored games.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Result, StoredGame, off_thread, permit};
use crate::store::Db;
use crate::store::games::{self, Filter, GameKey, GameRows, Listed, Order, Page};

/// Keys are found in larger pages than games are read in, because finding costs the same for either.
const KEYS_PER_SEARCH: u32 = 1000;
/// A page has games up to about this size, and at least one.
const PAGE_BYTES: usize = 768 * 1024;
/// As many as the store has connections for them.
const READS_AT_ONCE: usize = 3;
const RIVALS: &str = "other lists and exports";

pub struct Archive {
    db: Arc<Db>,
    reads: Semaphore,
}

impl Archive {
    pub(super) fn new(db: Arc<Db>) -> Archive {
        Archive {
            db,
            reads: Semaphore::new(READS_AT_ONCE),
        }
    }

    /// A page of games, newest first, and the key to go on from if there are more.
    pub async fn list(
        &self,
        filter: &Filter,
        after: Option<GameKey>,
        limit: u32,
    ) -> Result<(Vec<Listed>, Option<GameKey>)> {
        let _permit = permit(&self.reads, Duration::from_secs(5), RIVALS).await?;
        let page = Page {
            order: Order::NewestFirst,
            after,
            size: limit + 1,
        };
        let mut keys = games::search(&self.db, filter, page).await?;
        let has_more = keys.len() > limit as usize;
        keys.truncate(limit as usize);
        let next = keys.last().copied().filter(|_| has_more);
        Ok((games::listed(&self.db, keys).await?, next))
    }

    pub fn export(self: Arc<Self>, filter: Filter) -> Export {
        Export {
            archive: self,
            filter,
            after: None,
            found: VecDeque::new(),
        }
    }
}

/// Every game that passes a filter, oldest first. It holds no connection between pages.
pub struct Export {
    archive: Arc<Archive>,
    filter: Filter,
    after: Option<GameKey>,
    /// The next games, each with its size.
    found: VecDeque<(GameKey, usize)>,
}

#[derive(Default)]
pub struct ExportPage {
    pub text: String,
    /// The games that had to be left out.
    pub damaged: Vec<String>,
}

impl Export {
    /// About how many bytes the next page takes; none after the last.
    pub async fn next_size(&mut self) -> Result<Option<usize>> {
        let Archive { db, reads } = &*self.archive;
        while self.found.is_empty() {
            let _permit = permit(reads, Duration::from_secs(30), RIVALS).await?;
            let page = Page {
                order: Order::OldestFirst,
                after: self.after,
                size: KEYS_PER_SEARCH,
            };
            let keys = games::search(db, &self.filter, page).await?;
            let Some(&last) = keys.last() else {
                return Ok(None);
            };
            self.after = Some(last);
            self.found = games::written_sizes(db, keys).await?.into();
        }
        Ok(Some(self.page().1))
    }

    /// The number of games on the next page, and their size.
    fn page(&self) -> (usize, usize) {
        let (mut count, mut bytes) = (0, 0);
        while bytes < PAGE_BYTES
            && let Some(&(_, size)) = self.found.get(count)
        {
            (count, bytes) = (count + 1, size.saturating_add(bytes));
        }
        (count, bytes)
    }

    /// The page that [`Export::next_size`] found, as `write` puts its games.
    pub async fn next_page(&mut self, write: fn(&mut String, &StoredGame)) -> Result<ExportPage> {
        let (count, _) = self.page();
        let keys = self.found.drain(..count).map(|(key, _)| key).collect();
        let _permit = permit(&self.archive.reads, Duration::from_secs(30), RIVALS).await?;
        let games = games::with_keys(&self.archive.db, keys).await?;
        off_thread(usize::MAX, move || write_page(games, write)).await
    }
}

fn write_page(games: Vec<GameRows>, write: fn(&mut String, &StoredGame)) -> ExportPage {
    let mut page = ExportPage::default();
    for rows in games {
        let id = rows.id.clone();
        match StoredGame::replay(rows, u32::MAX) {
            Ok(stored) => write(&mut page.text, &stored),
            Err(error) => {
                tracing::error!(game = id, %error, "left out of an export");
                page.damaged.push(id);
            }
        }
    }
    page
}
