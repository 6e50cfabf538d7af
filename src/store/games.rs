//! Reads games back.

use std::collections::HashMap;

use super::shapes::{EventColumns, SetupColumns, read_header, read_state};
use super::{GameKey, Row, Statement, Store, StoreError};
use crate::domain::game::{Chain, Damaged, Event, Game, GameId, Header, Moment, State};
use crate::domain::rules::Side;

/// Proof that a request with an idempotency key was carried out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub key: String,
    pub request_hash: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredEvent {
    pub event: Event,
    pub receipt: Option<Receipt>,
}

/// A game as of one stored version. Cloning costs the same however long it is.
#[derive(Clone, Debug)]
pub struct StoredGame {
    pub id: GameId,
    pub key: GameKey,
    pub game: Game,
    /// None at version 0.
    pub last_event: Option<Event>,
    receipts: Chain<(Option<Side>, Receipt, u32)>,
}

impl StoredGame {
    /// `game` must be at version 0.
    pub fn new(id: GameId, key: GameKey, game: Game) -> StoredGame {
        StoredGame {
            id,
            key,
            game,
            last_event: None,
            receipts: Chain::default(),
        }
    }

    pub fn version(&self) -> u32 {
        self.game.version()
    }

    pub fn apply(&mut self, StoredEvent { event, receipt }: StoredEvent) -> Result<(), Damaged> {
        self.game.apply(&event)?;
        if let Some(receipt) = receipt {
            self.receipts = self
                .receipts
                .push((event.change.side(), receipt, self.version()));
        }
        self.last_event = Some(event);
        Ok(())
    }

    /// The receipt that `side` has under `key`, and the version that its request made.
    pub fn receipt(&self, side: Side, key: &str) -> Option<(&Receipt, u32)> {
        let found = self
            .receipts
            .newest_first()
            .find(|(by, receipt, _)| *by == Some(side) && receipt.key == key);
        found.map(|(_, receipt, version)| (receipt, *version))
    }
}

/// A game as a list shows it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub id: GameId,
    pub header: Header,
    pub state: State,
}

/// A game's rows, not yet replayed. Replaying is left to the caller because it can take a while.
pub struct GameRows {
    pub id: GameId,
    key: GameKey,
    row: Row,
    events: Vec<Row>,
}

impl GameRows {
    /// The work of [`GameRows::replay`], as a number of moves.
    pub fn size(&self) -> usize {
        let bytes = |column| self.row.get::<&str>(column).map_or(0, str::len);
        self.events.len() + bytes(4) / 5 + bytes(5) / 200
    }

    /// The game as of version `until`, or as it stands if that is earlier.
    pub fn replay(self, until: u32) -> Result<StoredGame, StoreError> {
        let row = &self.row;
        let setup = SetupColumns {
            header: row.get(3)?,
            opening: row.get(4)?,
            annotations: row.get(5)?,
        }
        .read()?;
        let mut stored = StoredGame::new(self.id, self.key, Game::new(setup)?);
        for event in read_events(&self.events, 0, version_in(row, 2)?.min(until))? {
            stored.apply(event)?;
        }
        Ok(stored)
    }
}

const SELECT_GAMES: &str = "SELECT g.game_key, g.id, g.version, s.header, s.opening, s.annotations \
    FROM games g LEFT JOIN setups s ON s.game_key = g.game_key WHERE ";
const SELECT_EVENTS: &str = "SELECT game_key, version, at, type, side, move, details, idempotency_key, request_hash \
    FROM events WHERE ";

impl Store {
    pub async fn game(&self, id: GameId) -> Result<Option<GameRows>, StoreError> {
        Ok(self
            .games_where(
                Statement::new(SELECT_GAMES)
                    .sql("g.id = ?")
                    .bind(id.as_str()),
            )
            .await?
            .pop())
    }

    /// Without their annotations, which can be large.
    pub async fn games_with_ids(&self, ids: &[GameId]) -> Result<Vec<GameRows>, StoreError> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let select = Statement::new(
            "SELECT g.game_key, g.id, g.version, s.header, s.opening, CAST(NULL AS TEXT) \
             FROM games g LEFT JOIN setups s ON s.game_key = g.game_key WHERE g.id IN ?",
        );
        self.games_where(select.list(ids.iter().map(GameId::as_str)))
            .await
    }

    /// About how many bytes each game takes when written out with its moves, oldest first.
    pub async fn written_sizes(
        &self,
        keys: &[GameKey],
    ) -> Result<Vec<(GameKey, usize)>, StoreError> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        // A move is 5 bytes in an opening and some 200 when written out.
        let select = Statement::new(
            "SELECT g.game_key, g.version * 200 + octet_length(s.header) + 40 * octet_length(s.opening) \
             + coalesce(octet_length(s.annotations), 0) FROM games g LEFT JOIN setups s ON s.game_key = g.game_key \
             WHERE g.game_key IN ? ORDER BY g.game_key + 0",
        );
        let rows = self.fetch(select.list(keys.iter().copied())).await?;
        let size = |row: &Row| {
            row.get::<i64>(1)
                .ok()
                .and_then(|bytes| bytes.try_into().ok())
        };
        rows.iter()
            .map(|row| Ok((GameKey(row.get(0)?), size(row).unwrap_or(0))))
            .collect()
    }

    /// Oldest first.
    pub async fn games_with_keys(&self, keys: &[GameKey]) -> Result<Vec<GameRows>, StoreError> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let select = Statement::new(SELECT_GAMES).sql("g.game_key IN ? ORDER BY g.game_key + 0");
        self.games_where(select.list(keys.iter().copied())).await
    }

    async fn games_where(&self, select: Statement) -> Result<Vec<GameRows>, StoreError> {
        let mut games = Vec::new();
        let mut played = HashMap::new();
        for row in self.fetch(select).await? {
            let key = GameKey(row.get(0)?);
            if row.get::<i64>(2) != Ok(0) {
                played.insert(key, games.len());
            }
            games.push(GameRows {
                id: id_in(&row, 1)?,
                key,
                row,
                events: Vec::new(),
            });
        }
        if played.is_empty() {
            return Ok(games);
        }
        let select = Statement::new(SELECT_EVENTS).sql("game_key IN ? ORDER BY game_key, version");
        for row in self.fetch(select.list(played.keys().copied())).await? {
            if let Some(&index) = played.get(&GameKey(row.get(0)?)) {
                games[index].events.push(row);
            }
        }
        // A game with no log was deleted between the two reads, or else is damaged.
        let emptied: Vec<GameKey> = played
            .into_iter()
            .filter(|&(_, index)| games[index].events.is_empty())
            .map(|(key, _)| key)
            .collect();
        let remaining = self.versions(&emptied).await?;
        games.retain(|game| !emptied.contains(&game.key) || remaining.contains_key(&game.key));
        Ok(games)
    }

    /// The events that lead from version `after` to version `until`; none if the game was deleted.
    pub async fn events(
        &self,
        key: GameKey,
        after: u32,
        until: u32,
    ) -> Result<Option<Vec<StoredEvent>>, StoreError> {
        let select = Statement::new(SELECT_EVENTS)
            .sql("game_key = ? AND version > ? AND version <= ? ORDER BY version");
        let rows = self.fetch(select.bind(key).bind(after).bind(until)).await?;
        if rows.is_empty() && self.version(key).await?.is_none() {
            return Ok(None);
        }
        read_events(&rows, after, until).map(Some)
    }

    pub async fn version(&self, key: GameKey) -> Result<Option<u32>, StoreError> {
        let rows = self
            .fetch(Statement::new("SELECT version FROM games WHERE game_key = ?").bind(key))
            .await?;
        rows.first().map(|row| version_in(row, 0)).transpose()
    }

    /// The version of each of these games that still exists.
    pub async fn versions(&self, keys: &[GameKey]) -> Result<HashMap<GameKey, i64>, StoreError> {
        let mut versions = HashMap::new();
        for keys in keys.chunks(Statement::MAX_ROWS) {
            let select = Statement::new("SELECT game_key, version FROM games WHERE game_key IN ?");
            for row in self.fetch(select.list(keys.iter().copied())).await? {
                versions.insert(GameKey(row.get(0)?), row.get(1).unwrap_or(i64::MAX));
            }
        }
        Ok(versions)
    }

    pub async fn key_of(&self, id: GameId) -> Result<Option<GameKey>, StoreError> {
        let rows = self
            .fetch(Statement::new("SELECT game_key FROM games WHERE id = ?").bind(id.as_str()))
            .await?;
        rows.first().map(|row| row.get(0).map(GameKey)).transpose()
    }

    /// The games that have been due the longest, each with its key and version.
    pub async fn due_games(
        &self,
        now: Moment,
        most: u32,
    ) -> Result<Vec<(GameId, GameKey, u32)>, StoreError> {
        let select = Statement::new(
            "SELECT id, game_key, version FROM games WHERE due_at <= ? ORDER BY due_at LIMIT ?",
        );
        let rows = self.fetch(select.bind(now.0).bind(most)).await?;
        let read = |row: &Row| {
            Some((
                id_in(row, 0).ok()?,
                GameKey(row.get(1).ok()?),
                version_in(row, 2).ok()?,
            ))
        };
        Ok(rows.iter().filter_map(read).collect())
    }

    /// Newest first. A damaged game is left out, so that it fails alone.
    pub async fn listed(&self, keys: &[GameKey]) -> Result<Vec<Listed>, StoreError> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let select = Statement::new(
            "SELECT g.id, g.version, g.state, s.header FROM games g LEFT JOIN setups s ON s.game_key = g.game_key \
             WHERE g.game_key IN ? ORDER BY g.game_key + 0 DESC",
        );
        let read = |row: &Row| -> Result<Listed, StoreError> {
            let header = read_header(row.get(3)?)?;
            Ok(Listed {
                id: id_in(row, 0)?,
                state: read_state(row.get(2)?, version_in(row, 1)?, &header)?,
                header,
            })
        };
        let rows = self.fetch(select.list(keys.iter().copied())).await?;
        let sound = |row: &Row| {
            let game = row.get::<&str>(0).unwrap_or_default();
            read(row)
                .inspect_err(|error| tracing::error!(game, %error, "left out of a list"))
                .ok()
        };
        Ok(rows.iter().filter_map(sound).collect())
    }
}

fn read_events(rows: &[Row], after: u32, until: u32) -> Result<Vec<StoredEvent>, StoreError> {
    let mut rows = rows.iter();
    let read = |version: u32| {
        let row = rows.next().filter(|row| version_in(row, 1) == Ok(version));
        let row = row.ok_or_else(|| Damaged(format!("event {version} is missing")))?;
        let columns = EventColumns {
            at: row.get(2)?,
            kind: row.get(3)?,
            side: row.get(4)?,
            mv: row.get(5)?,
            details: row.get(6)?,
        };
        let receipt = row.get::<Option<String>>(7)?.zip(row.get(8)?);
        let receipt = receipt.map(|(key, request_hash)| Receipt { key, request_hash });
        Ok(StoredEvent {
            event: columns.read()?,
            receipt,
        })
    };
    (after + 1..=until).map(read).collect()
}

pub(super) fn id_in(row: &Row, column: usize) -> Result<GameId, StoreError> {
    Ok(GameId::parse(row.get(column)?).ok_or_else(|| Damaged("its id is malformed".into()))?)
}

fn version_in(row: &Row, column: usize) -> Result<u32, StoreError> {
    Ok(row
        .get::<i64>(column)?
        .try_into()
        .map_err(|_| Damaged("its version is out of range".into()))?)
}
