//! Undoes an import. A game that another owner has imported too is handed over instead of deleted.

use std::sync::Arc;

use super::Imports;
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::game::Edit;
use crate::service::games::NewEvent;
use crate::service::games::edit::edit_event;
use crate::service::threads::GENERAL;
use crate::service::{Identity, Result, Right, ServiceError};
use crate::store::Lock;
use crate::store::games::{self, Filter, GameKey, Order, Page};
use crate::store::imports::{self, Heir, Import};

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
    pub async fn undo(self: Arc<Self>, import: Import, by: Identity) -> Result<Undone> {
        if by.acts_as_admin(Right::ManageImport(&import)) {
            let subject = Subject::Import(import.id);
            self.transactions
                .audit(by, AdminAction::ImportUndone, subject)
                .await?;
        }
        // A task of its own goes on even if the request is dropped.
        tokio::spawn(async move { self.undo_all(&import).await }).await?
    }

    async fn undo_all(&self, import: &Import) -> Result<Undone> {
        let mut tx = self.transactions.begin().await?;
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
            let mut tx = self.transactions.begin().await?;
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
            let heirs = imports::heirs(&*self.db, keys, &import.owner).await?;
            let events = self.hand_overs(&heirs).await?;
            let mut tx = self.transactions.begin().await?;
            tx.lock(Lock::Imports).await?;
            if imports::heirs(&mut tx, keys, &import.owner).await? != heirs
                || !tx.append_all(&events).await?
            {
                continue;
            }
            let (mut kept, mut rest) = (Vec::new(), keys.to_vec());
            for NewEvent { before, after, .. } in &events {
                kept.push((before.key, [&before.game, &after.game]));
                rest.retain(|&key| key != before.key);
            }
            games::hand_over(&mut tx, &kept).await?;
            tx.delete_all(&rest).await?;
            tx.commit().await?;
            return Ok(kept.len());
        }
        Err(ServiceError::busy("other changes to this import's games"))
    }

    /// A damaged game is left out, because it is of no use to its heir.
    async fn hand_overs(&self, heirs: &[Heir]) -> Result<Vec<NewEvent>> {
        let ids = heirs.iter().map(|heir| heir.game).collect();
        let (mut stored, mut events) = (self.games.load_all(ids, &GENERAL).await?, Vec::new());
        for heir in heirs {
            if let Some(before) = stored.remove(&heir.game) {
                let edit = Edit::HandOver(heir.import_id, heir.account);
                events.push(edit_event(
                    &Arc::new(before),
                    &edit,
                    None,
                    self.games.clock.now(),
                )?);
            }
        }
        Ok(events)
    }
}
