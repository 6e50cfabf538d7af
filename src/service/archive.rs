//! Lists, exports and deletes stored games.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Result, Service, ServiceError};
use crate::domain::game::GameId;
use crate::store::{Filter, GameKey, GameRows, Listed, Order, Page, StoredGame};

/// Keys are found in larger pages than games are read in, because finding costs the same for either.
const KEYS_PER_SEARCH: u32 = 1000;
/// A page has games up to about this size, and at least one.
const PAGE_BYTES: usize = 768 * 1024;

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
            found: VecDeque::new(),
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
    /// The next games, each with its size.
    found: VecDeque<(GameKey, usize)>,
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
        while self.found.is_empty() {
            let page = Page {
                order: Order::OldestFirst,
                after: self.after,
                size: KEYS_PER_SEARCH,
            };
            let keys = service.store.search(&self.filter, page).await?;
            let Some(&last) = keys.last() else {
                return Ok(None);
            };
            self.after = Some(last);
            self.found = service.store.written_sizes(&keys).await?.into();
        }
        let (mut keys, mut bytes) = (Vec::new(), 0);
        while bytes < PAGE_BYTES
            && let Some((key, size)) = self.found.pop_front()
        {
            keys.push(key);
            bytes = size.saturating_add(bytes);
        }
        let games = service.store.games_with_keys(&keys).await?;
        Ok(Some(
            tokio::task::spawn_blocking(move || write_page(games, write)).await?,
        ))
    }
}

fn write_page(games: Vec<GameRows>, write: fn(&mut String, &StoredGame)) -> ExportPage {
    let mut page = ExportPage::default();
    for rows in games {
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
