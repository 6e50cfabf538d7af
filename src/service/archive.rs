//! Lists, exports and deletes stored games.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Result, Service, ServiceError};
use crate::domain::game::GameId;
use crate::store::{Filter, GameKey, GameRows, Listed, Order, Page, StoredGame};

/// Keys are found in larger pages than games are read in, because finding costs the same for either.
const KEYS_PER_SEARCH: u32 = 1000;
const GAMES_PER_READ: usize = 50;
/// A page ends early once it is this long, since one game can take megabytes.
const PAGE_BYTES: usize = 512 * 1024;

impl Service {
    /// A page of games, newest first, and the key to go on from if there are more.
    pub async fn list(
        &self,
        filter: &Filter,
        after: Option<GameKey>,
        limit: u32,
    ) -> Result<(Vec<Listed>, Option<GameKey>)> {
        let _turn = take_turn(
            &self.archive_reads,
            Duration::from_secs(5),
            "other lists and exports",
        )
        .await?;
        let mut keys = self
            .store
            .search(
                filter,
                Page {
                    order: Order::NewestFirst,
                    after,
                    size: limit + 1,
                },
            )
            .await?;
        let has_more = keys.len() > limit as usize;
        keys.truncate(limit as usize);
        Ok((
            self.store.listed(&keys).await?,
            keys.last().copied().filter(|_| has_more),
        ))
    }

    pub fn export(self: &Arc<Self>, filter: Filter) -> Export {
        Export {
            service: self.clone(),
            filter,
            after: None,
            keys: Vec::new(),
            unwritten: Default::default(),
        }
    }

    /// Fails unless the game exists, whether or not it can be loaded.
    pub async fn key_of(&self, id: GameId) -> Result<GameKey> {
        self.store.key_of(id).await?.ok_or(ServiceError::NoSuchGame)
    }

    pub async fn delete(self: &Arc<Self>, id: GameId, key: GameKey) -> Result<()> {
        let service = self.clone();
        self.write(|mut writer| async move {
            writer.delete(id, key).await?;
            service.forget(id);
            Ok(())
        })
        .await
    }
}

pub(super) async fn take_turn<'a>(
    turns: &'a Semaphore,
    patience: Duration,
    rivals: &str,
) -> Result<SemaphorePermit<'a>> {
    let turn = tokio::time::timeout(patience, turns.acquire()).await;
    turn.ok()
        .and_then(Result::ok)
        .ok_or_else(|| ServiceError::busy(rivals))
}

/// Every game that passes a filter, oldest first. It holds no connection between pages.
pub struct Export {
    service: Arc<Service>,
    filter: Filter,
    after: Option<GameKey>,
    keys: Vec<GameKey>,
    unwritten: std::vec::IntoIter<GameRows>,
}

#[derive(Default)]
pub struct ExportPage {
    pub text: String,
    /// The games that had to be left out.
    pub damaged: Vec<GameId>,
}

impl Export {
    /// The next few games as `write` puts them; none after the last.
    pub async fn next_page(
        &mut self,
        write: fn(&mut String, &StoredGame),
    ) -> Result<Option<ExportPage>> {
        let service = self.service.clone();
        let patience = Duration::from_secs(30);
        let _turn = take_turn(&service.archive_reads, patience, "other lists and exports").await?;
        if self.unwritten.len() == 0 && !self.read_more().await? {
            return Ok(None);
        }
        let mut games = std::mem::take(&mut self.unwritten);
        let written = tokio::task::spawn_blocking(move || (write_page(&mut games, write), games));
        let (page, unwritten) = written.await?;
        self.unwritten = unwritten;
        Ok(Some(page))
    }

    /// Tells whether there were more.
    async fn read_more(&mut self) -> Result<bool> {
        let store = &self.service.store;
        if self.keys.is_empty() {
            let page = Page {
                order: Order::OldestFirst,
                after: self.after,
                size: KEYS_PER_SEARCH,
            };
            self.keys = store.search(&self.filter, page).await?;
            self.after = self.keys.last().copied().or(self.after);
        }
        let keys: Vec<GameKey> = self
            .keys
            .drain(..self.keys.len().min(GAMES_PER_READ))
            .collect();
        self.unwritten = store.games_with_keys(&keys).await?.into_iter();
        Ok(!keys.is_empty())
    }
}

fn write_page(
    games: &mut impl Iterator<Item = GameRows>,
    write: fn(&mut String, &StoredGame),
) -> ExportPage {
    let mut page = ExportPage::default();
    while page.text.len() < PAGE_BYTES
        && let Some(rows) = games.next()
    {
        let id = rows.id;
        match rows.replay(u32::MAX) {
            Ok(stored) => write(&mut page.text, &stored),
            Err(error) => {
                tracing::error!(game = %id, %error, "left out of an export");
                page.damaged.push(id);
            }
        }
    }
    page
}
