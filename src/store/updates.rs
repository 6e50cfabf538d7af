//! Changes stored games. A game's version is its lock.

use std::collections::HashSet;

use super::inserts::Facets;
use super::shapes::{EventColumns, player_term, write_state};
use super::statement::Value;
use super::{GameKey, NewGame, Statement, StoreError, StoredEvent, StoredGame, Writer};
use crate::domain::game::{Change, Damaged, GameId, Moment};

/// One more event for a game, to be stored only if the game has not moved on.
#[derive(Clone, Debug)]
pub struct Append {
    id: GameId,
    key: GameKey,
    game_row: [Value; 4],
    event_row: [Value; 9],
    /// Set only when they change, which spares most moves the indexes.
    facets: Option<Facets>,
    joined: bool,
}

impl Append {
    /// Also gives the game as it will be. `due_at` says when that game next needs looking at.
    pub fn new(
        before: &StoredGame,
        stored_event: StoredEvent,
        due_at: impl FnOnce(&StoredGame) -> Option<Moment>,
    ) -> Result<(Append, StoredGame), Damaged> {
        let (key, version) = (before.key, before.version() + 1);
        let event = EventColumns::new(&stored_event.event);
        let receipt = stored_event.receipt.as_ref();
        let event_row = [
            key.into(),
            version.into(),
            event.at.into(),
            event.kind.into(),
            event.side.into(),
            event.mv.into(),
            event.details.into(),
            receipt.map(|receipt| receipt.key.as_str()).into(),
            receipt.map(|receipt| receipt.request_hash).into(),
        ];
        let joined = matches!(stored_event.event.change, Change::Joined { .. });
        let mut after = before.clone();
        after.apply(stored_event)?;
        let state = after.game.state();
        let game_row = [
            key.into(),
            version.into(),
            due_at(&after).map(|at| at.0).into(),
            write_state(state).into(),
        ];
        let facets =
            (joined || state.outcome.is_some()).then(|| Facets::new(after.game.kind(), state));
        Ok((
            Append {
                id: after.id,
                key,
                game_row,
                event_row,
                facets,
                joined,
            },
            after,
        ))
    }
}

impl Writer {
    /// Stores a batch in one transaction. Tells which appends won, and gives the new games' keys.
    /// Of several appends to one game, only the first can win.
    pub async fn commit(
        &mut self,
        appends: &[&Append],
        games: &[&NewGame],
    ) -> Result<(Vec<bool>, Vec<GameKey>), StoreError> {
        self.begin().await?;
        let written = async { Ok((self.append(appends).await?, self.insert(games).await?)) }.await;
        self.finish(written).await
    }

    async fn append(&mut self, appends: &[&Append]) -> Result<Vec<bool>, StoreError> {
        if appends.is_empty() {
            return Ok(Vec::new());
        }
        // In key order, two servers take their locks the same way round and cannot deadlock.
        let mut firsts = appends.to_vec();
        firsts.sort_by_key(|append| append.key);
        firsts.dedup_by_key(|append| append.key);
        let update = Statement::new(
            "UPDATE games SET version = new.column2, due_at = new.column3, state = new.column4 FROM ? AS new \
             WHERE game_key = new.column1 AND version = new.column2 - 1 RETURNING game_key",
        );
        let updated = self
            .run(update.table(firsts.iter().map(|append| append.game_row.clone())))
            .await?;
        let mut won = updated
            .iter()
            .map(|row| row.get(0).map(GameKey))
            .collect::<Result<HashSet<_>, _>>()?;
        firsts.retain(|append| won.contains(&append.key));
        if !firsts.is_empty() {
            let insert = Statement::new(
                "INSERT INTO events (game_key, version, at, type, side, move, details, idempotency_key, request_hash) \
                 SELECT * FROM ? AS new",
            );
            self.run(insert.table(firsts.iter().map(|append| append.event_row.clone())))
                .await?;
            self.update_facets(&firsts).await?;
            self.announce(firsts.iter().map(|append| append.id)).await?;
        }
        Ok(appends
            .iter()
            .map(|append| won.remove(&append.key))
            .collect())
    }

    async fn update_facets(&mut self, appends: &[&Append]) -> Result<(), StoreError> {
        let (mut rows, mut terms) = (Vec::new(), Vec::new());
        for append in appends {
            let Some(facets) = &append.facets else {
                continue;
            };
            let [status, result, winner, reason, first, second] = facets.values();
            rows.push([
                append.key.into(),
                status,
                result,
                winner,
                reason,
                first,
                second,
            ]);
            let names = facets.players.iter().flatten().filter(|_| append.joined);
            terms.extend(names.map(|name| (player_term(name), append.key)));
        }
        if !rows.is_empty() {
            let update = Statement::new(
                "UPDATE games SET status = new.column2, result = new.column3, winner = new.column4, \
                 reason = new.column5, first_player = new.column6, second_player = new.column7 \
                 FROM ? AS new WHERE game_key = new.column1",
            );
            self.run(update.table(rows)).await?;
        }
        for terms in terms.chunks(Statement::MAX_ROWS) {
            let insert = Statement::new(
                "INSERT INTO terms (block, term, played_on, game_key) \
                 SELECT g.block, new.column1, coalesce(g.played_on, -1), g.game_key \
                 FROM ? AS new CROSS JOIN games g WHERE g.game_key = new.column2 ON CONFLICT DO NOTHING",
            );
            let rows = terms.iter().map(|&(term, key)| [term.into(), key.into()]);
            self.run(insert.table(rows)).await?;
        }
        Ok(())
    }

    /// Sets when each game is next due, unless it has left the given version.
    pub async fn reschedule(
        &mut self,
        games: &[(GameKey, u32, Option<Moment>)],
    ) -> Result<(), StoreError> {
        let update = Statement::new(
            "UPDATE games SET due_at = new.column3 FROM ? AS new WHERE game_key = new.column1 AND version = new.column2",
        );
        let rows = games.iter().map(|&(key, version, due_at)| {
            [key.into(), version.into(), due_at.map(|at| at.0).into()]
        });
        self.run_alone(update.table(rows)).await.map(drop)
    }

    /// Removes every trace of a game, a damaged one too.
    pub async fn delete(&mut self, id: GameId, key: GameKey) -> Result<(), StoreError> {
        self.begin().await?;
        let deleted = async {
            for table in ["games", "setups", "events", "reviews"] {
                self.run(
                    Statement::new("DELETE FROM ")
                        .sql(table)
                        .sql(" WHERE game_key = ?")
                        .bind(key),
                )
                .await?;
            }
            self.run(
                Statement::new("DELETE FROM terms WHERE block = ? AND game_key = ?")
                    .bind(key.block())
                    .bind(key),
            )
            .await?;
            self.announce([id].into_iter()).await
        };
        let deleted = deleted.await;
        self.finish(deleted).await
    }
}
