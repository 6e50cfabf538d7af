//! Undoes an import. A game that another owner has imported too is handed over instead of deleted.

use std::sync::Arc;

use super::Imports;
use crate::domain::game::{Change, Edit, Event};
use crate::service::{Result, ServiceError};
use crate::store::games::{self, Append, Filter, GameKey, HandOver, Order, Page, StoredEvent};
use crate::store::imports::{self, Heir, Import};
use crate::store::{Lane, Lock};

/// Live games wait for one such transaction at most.
const GAMES_AT_ONCE: u32 = 256;
const DUPLICATES_AT_ONCE: u32 = 4096;
/// Each loses only to an import or an edit of the same games.
const ATTEMPTS: usize = 10;

#[derive(Clone, Copy, Default)]
pub struct Undone {
    pub deleted: usize,
    pub kept: usize,
}

impl Imports {
    /// If it is cut short, it can be asked for again.
    pub async fn undo(self: Arc<Self>, import: Import) -> Result<Undone> {
        // A task of its own goes on even if the request is dropped.
        tokio::spawn(async move { self.undo_all(&import).await }).await?
    }

    async fn undo_all(&self, import: &Import) -> Result<Undone> {
        let mut tx = self.db.begin(Lane::General).await?;
        imports::begin_undo(&mut tx, import.id).await?;
        tx.commit().await?;
        let filter = Filter {
            import: Some(import.id),
            with_unlisted: true,
            ..Filter::default()
        };
        let mut page = Page {
            order: Order::NewestFirst,
            after: None,
            size: GAMES_AT_ONCE,
        };
        let mut undone = Undone::default();
        while let keys @ [.., last] = &games::search(&self.db, &filter, page).await?[..] {
            let kept = self.undo_some(import, keys).await?;
            undone.kept += kept;
            undone.deleted += keys.len() - kept;
            page.after = Some(*last);
        }
        loop {
            let mut tx = self.db.begin(Lane::General).await?;
            let is_gone = imports::delete_some(&mut tx, import.id, DUPLICATES_AT_ONCE).await?;
            tx.commit().await?;
            if is_gone {
                return Ok(undone);
            }
        }
    }

    /// Gives the number of games that were kept.
    async fn undo_some(&self, import: &Import, keys: &[GameKey]) -> Result<usize> {
        for _ in 0..ATTEMPTS {
            let heirs = imports::heirs(&*self.db, keys, import.account).await?;
            let (kept, handed_over) = self.hand_overs(&heirs).await?;
            let mut tx = self.db.begin(Lane::General).await?;
            tx.lock(Lock::Imports).await?;
            if imports::heirs(&mut tx, keys, import.account).await? == heirs
                && games::hand_over(&mut tx, &handed_over).await?
            {
                let rest = Vec::from_iter(keys.iter().copied().filter(|key| !kept.contains(key)));
                self.games.commit_deleting(tx, &rest).await?;
                return Ok(kept.len());
            }
        }
        Err(ServiceError::busy("other changes to this import's games"))
    }

    /// A damaged game is left out, because it is of no use to its heir.
    async fn hand_overs(&self, heirs: &[Heir]) -> Result<(Vec<GameKey>, Vec<HandOver>)> {
        let stored = self
            .games
            .load_all(heirs.iter().map(|heir| heir.game).collect())
            .await?;
        let (mut keys, mut hand_overs) = (Vec::new(), Vec::new());
        for heir in heirs {
            let Some(before) = stored.get(&heir.game) else {
                continue;
            };
            let at = self.games.clock.now().max(before.game.state().updated_at);
            let event = StoredEvent {
                event: Event::new(at, Change::Edited { side: None }),
                receipt: None,
            };
            let mut after = before.clone();
            after.game = before
                .game
                .edited(&Edit::HandOver(heir.import_id, heir.account))?;
            after.apply(event.clone())?;
            let both = [&before.game, &after.game];
            let append = Append::new(before.id, before.key, &event, both);
            keys.push(before.key);
            hand_overs.push(HandOver::new(before.key, append, both));
        }
        Ok((keys, hand_overs))
    }
}
