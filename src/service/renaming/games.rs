//! Finds the games that may hold an account's name, and rewrites them. Each gets an `edited` event, which
//! tells every server that its copy is out of date.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::sweep::Sweep;
use crate::domain::game::{Change, Event, Moment, Renaming};
use crate::service::games::NewEvent;
use crate::service::{Result, StoredGame, spawn_blocking};
use crate::store::games::{self, GameKey, GameRows, StoredEvent};
use crate::store::imports;
use crate::store::renamings::places;

/// Live games wait for one such transaction at most.
const GAMES_AT_ONCE: usize = 32;
const RETRY_AFTER: Duration = Duration::from_millis(20);

/// What is to be done to some games.
#[derive(Default)]
struct Rewrites {
    events: Vec<NewEvent>,
    deleted: Vec<GameKey>,
}

impl Sweep<'_> {
    pub async fn games_in_play(&mut self) -> Result<()> {
        let in_play = games::in_play(&self.renamer.db, self.renaming.old).await?;
        for some in in_play.chunks(GAMES_AT_ONCE) {
            let keys = some.iter().map(|&(key, _)| key).collect();
            self.rewrite(keys, &HashSet::new()).await?;
            // Loading a game passes it on to its watchers. One that cannot be loaded has none.
            for &(_, id) in some {
                let _ = self.renamer.games.load(id).await;
            }
        }
        Ok(())
    }

    /// The newest come first.
    pub async fn other_games(&mut self) -> Result<()> {
        let (db, renaming) = (&self.renamer.reader, self.renaming.clone());
        let mut keys = BTreeSet::new();
        for &name in renaming.names() {
            keys.extend(games::with_name(db, name).await?);
        }
        let importer = renaming.new.unwrap_or(renaming.old);
        for import in imports::list(db, Some(importer), 0, u32::MAX).await? {
            keys.extend(imports::games_of(db, import.id).await?);
        }
        let created = HashSet::from_iter(places::created_games(db, renaming.old).await?);
        keys.extend(created.iter().copied());
        let keys = Vec::from_iter(
            keys.into_iter()
                .rev()
                .filter(|key| !self.seen.contains(key)),
        );
        for some in keys.chunks(GAMES_AT_ONCE) {
            self.rewrite(some.to_vec(), &created).await?;
            self.seen.extend(some);
        }
        Ok(())
    }

    /// A game that changes meanwhile is read again.
    async fn rewrite(&mut self, mut keys: Vec<GameKey>, created: &HashSet<GameKey>) -> Result<()> {
        loop {
            let is_created =
                Vec::from_iter(keys.iter().copied().filter(|key| created.contains(key)));
            let rows = games::with_keys(&self.renamer.reader, keys).await?;
            let (renaming, now) = (self.renaming.clone(), self.renamer.games.clock.now());
            let Rewrites { events, deleted } =
                spawn_blocking(move || rewrites(rows, &renaming, &is_created, now)).await?;
            if events.is_empty() && deleted.is_empty() {
                return Ok(());
            }
            self.has_found = true;
            let mut tx = self.begin().await?;
            let written = tx.append(&Vec::from_iter(&events)).await?;
            let (mut won, mut lost) = (Vec::new(), Vec::new());
            for (NewEvent { before, after, .. }, written) in events.iter().zip(written) {
                match written {
                    Some(_) => won.push((before.key, [&before.game, &after.game])),
                    None => lost.push(before.key),
                }
            }
            games::rename_in(&mut tx, &won).await?;
            tx.delete_all(&deleted).await?;
            self.commit_and_rest(tx).await?;
            if lost.is_empty() {
                return Ok(());
            }
            keys = lost;
            sleep(RETRY_AFTER).await;
        }
    }
}

/// A damaged game is left as it is, so that it holds up no other.
fn rewrites(
    games: Vec<GameRows>,
    renaming: &Renaming,
    created: &[GameKey],
    now: Moment,
) -> Rewrites {
    let mut all = Rewrites::default();
    for rows in games {
        let (id, is_creator) = (rows.id.clone(), created.contains(&rows.key));
        if let Err(error) = add(&mut all, rows, renaming, is_creator, now) {
            tracing::error!(game = id, %error, "a damaged game may still hold a name that was changed or erased");
        }
    }
    all
}

fn add(
    all: &mut Rewrites,
    rows: GameRows,
    renaming: &Renaming,
    is_creator: bool,
    now: Moment,
) -> Result<()> {
    let before = StoredGame::replay(rows, u32::MAX)?;
    let game = &before.game;
    if renaming.is_erasure() && game.header().unlisted && renaming.is_importer_of(game) {
        all.deleted.push(before.key);
    } else if let Some(renamed) = renaming.apply(game, is_creator) {
        let event = Event::new(
            now.max(game.state().updated_at),
            Change::Edited { side: None },
        );
        let event = StoredEvent {
            event,
            receipt: None,
        };
        let mut after = before.clone();
        after.game = renamed;
        all.events
            .push(NewEvent::with_setup(&Arc::new(before), after, event)?);
    }
    Ok(())
}
