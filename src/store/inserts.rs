//! Stores new games.

use std::collections::HashMap;
use std::sync::Arc;

use super::games::id_in;
use super::shapes::{SetupColumns, date_number, folded, player_term, tag_term, write_state};
use super::statement::Value;
use super::{GameKey, Row, Statement, StoreError, Writer};
use crate::domain::game::{GameId, Moment, Setup, State};
use crate::domain::rules::{Kind, Outcome};

/// The columns that lists filter on and that change when someone joins or the game ends.
#[derive(Clone, Debug)]
pub(super) struct Facets {
    status: &'static str,
    outcome: Option<Outcome>,
    winner: Option<&'static str>,
    pub players: [Option<String>; 2],
}

impl Facets {
    pub fn new(kind: Kind, state: &State) -> Facets {
        Facets {
            status: state.status().name(),
            outcome: state.outcome,
            winner: state
                .outcome
                .and_then(Outcome::winner)
                .map(|side| kind.side_name(side)),
            players: state
                .seats
                .0
                .each_ref()
                .map(|seat| seat.name.as_ref().map(|name| folded(name.as_str()))),
        }
    }

    /// Status, result, winner, reason, and the two players.
    pub fn values(&self) -> [Value; 6] {
        let [first, second] = self.players.each_ref().map(Option::as_deref);
        let (result, reason) = self
            .outcome
            .map(|outcome| (outcome.result(), outcome.reason().name()))
            .unzip();
        [
            Some(self.status),
            result,
            self.winner,
            reason,
            first,
            second,
        ]
        .map(Value::from)
    }
}

/// A game in its stored form, made ahead of time so that the writer has little left to do.
#[derive(Clone, Debug)]
pub struct NewGame {
    pub id: GameId,
    kind: Kind,
    unlisted: bool,
    played_on: Option<i64>,
    facets: Facets,
    due_at: Option<Moment>,
    state: String,
    setup: SetupColumns,
    fingerprint: Option<String>,
    terms: Vec<i64>,
}

impl NewGame {
    pub fn created(id: GameId, setup: &Setup, state: &State, due_at: Option<Moment>) -> NewGame {
        let (header, kind) = (&setup.header, setup.header.start.kind());
        let facets = Facets::new(kind, state);
        let players = facets
            .players
            .iter()
            .flatten()
            .map(|name| player_term(name));
        NewGame {
            id,
            kind,
            unlisted: header.unlisted,
            played_on: header.played_on.map(date_number),
            terms: players
                .chain(
                    header
                        .tags
                        .iter()
                        .map(|(name, value)| tag_term(name, value)),
                )
                .collect(),
            facets,
            due_at,
            state: write_state(state),
            setup: SetupColumns::new(setup),
            fingerprint: None,
        }
    }

    /// A record that will be known again if it is imported twice.
    pub fn imported(
        id: GameId,
        carried_id: Option<GameId>,
        setup: &Setup,
        state: &State,
    ) -> NewGame {
        let game = NewGame::created(id, setup, state, None);
        NewGame {
            fingerprint: Some(game.setup.fingerprint(setup, carried_id)),
            ..game
        }
    }

    fn game_row(&self, key: GameKey) -> [Value; 14] {
        let [status, result, winner, reason, first, second] = self.facets.values();
        [
            key.into(),
            self.id.as_str().into(),
            key.block().into(),
            self.kind.name().into(),
            i64::from(self.unlisted).into(),
            self.played_on.into(),
            status,
            result,
            winner,
            reason,
            first,
            second,
            self.due_at.map(|at| at.0).into(),
            self.state.as_str().into(),
        ]
    }

    fn setup_row(&self, key: GameKey) -> [Value; 5] {
        let SetupColumns {
            header,
            opening,
            annotations,
        } = self.setup.clone();
        [
            key.into(),
            self.fingerprint.clone().into(),
            header.into(),
            opening.into(),
            annotations.into(),
        ]
    }
}

/// What became of an imported record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stored {
    pub id: GameId,
    pub duplicate: bool,
}

impl Writer {
    /// Stores, in one transaction, each record that no earlier one equals.
    pub async fn import(&mut self, games: &[Arc<NewGame>]) -> Result<Vec<Stored>, StoreError> {
        if games.is_empty() {
            return Ok(Vec::new());
        }
        self.begin().await?;
        let stored = self.insert_unknown(games).await;
        let stored = self.finish(stored).await?;
        self.note_import(stored.iter().filter(|game| !game.duplicate).count());
        Ok(stored)
    }

    async fn insert_unknown(&mut self, games: &[Arc<NewGame>]) -> Result<Vec<Stored>, StoreError> {
        let select = Statement::new(
            "SELECT s.fingerprint, g.id FROM setups s JOIN games g ON g.game_key = s.game_key \
             WHERE s.fingerprint IS NOT NULL AND s.fingerprint IN ?",
        );
        let mut known = HashMap::new();
        for row in self
            .run(select.list(games.iter().map(|game| game.fingerprint.clone())))
            .await?
        {
            known.insert(row.get::<Option<String>>(0)?, id_in(&row, 1)?);
        }
        let mut unknown = Vec::new();
        let mut stored = Vec::new();
        for game in games {
            let earlier = known.get(&game.fingerprint).copied();
            if earlier.is_none() {
                known.insert(game.fingerprint.clone(), game.id);
                unknown.push(game.as_ref());
            }
            stored.push(Stored {
                id: earlier.unwrap_or(game.id),
                duplicate: earlier.is_some(),
            });
        }
        self.insert(&unknown).await?;
        Ok(stored)
    }

    pub(super) async fn insert(&mut self, games: &[&NewGame]) -> Result<Vec<GameKey>, StoreError> {
        if games.is_empty() {
            return Ok(Vec::new());
        }
        let count = games.len() as i64;
        let take_keys =
            Statement::new("UPDATE game_counter SET last_key = last_key + ? RETURNING last_key");
        let last: i64 = Row::only(&self.run(take_keys.bind(count)).await?)?.get(0)?;
        let keys: Vec<GameKey> = (last - count + 1..=last).map(GameKey).collect();
        let keyed: Vec<_> = games.iter().copied().zip(keys.iter().copied()).collect();
        for rows in keyed.chunks(self.rows_at_once(1)) {
            let insert_games = self.insert_into(
                "games (game_key, id, block, kind, unlisted, played_on, status, result, winner, reason, \
                 first_player, second_player, due_at, state, version) SELECT *, 0 FROM ? AS new",
            );
            self.run(insert_games.table(rows.iter().map(|&(game, key)| game.game_row(key))))
                .await?;
            let insert_setups = self.insert_into(
                "setups (game_key, fingerprint, header, opening, annotations) SELECT * FROM ? AS new",
            );
            self.run(insert_setups.table(rows.iter().map(|&(game, key)| game.setup_row(key))))
                .await?;
        }
        self.insert_terms(&keyed).await?;
        Ok(keys)
    }

    async fn insert_terms(&mut self, games: &[(&NewGame, GameKey)]) -> Result<(), StoreError> {
        let mut terms = Vec::new();
        for &(game, key) in games {
            let played_on = game.played_on.unwrap_or(-1);
            terms.extend(game.terms.iter().map(|&term| [term, played_on, key.0]));
        }
        // In index order, each page is visited once. Both players may have the same name.
        terms.sort_unstable();
        terms.dedup();
        for rows in terms.chunks(self.rows_at_once(9)) {
            let insert = self.insert_into(
                "terms (block, term, played_on, game_key) SELECT column3 / ?, * FROM ? AS new",
            );
            let rows = rows.iter().map(|row| row.map(Value::from));
            self.run(insert.bind(GameKey::BLOCK_SIZE).table(rows))
                .await?;
        }
        Ok(())
    }

    /// An error undoes the whole transaction, so SQLite need not keep the means to undo one statement.
    fn insert_into(&self, rest: &'static str) -> Statement {
        let opening = if self.is_postgres() {
            "INSERT INTO "
        } else {
            "INSERT OR FAIL INTO "
        };
        Statement::new(opening).sql(rest)
    }

    fn rows_at_once(&self, rounds_on_sqlite: usize) -> usize {
        if self.is_postgres() {
            Statement::MAX_ROWS
        } else {
            rounds_on_sqlite * Statement::ROUND_ROWS
        }
    }
}
