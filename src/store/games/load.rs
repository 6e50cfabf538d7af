//! Reads games back.

use std::collections::HashMap;

use super::{EventRow, GameKey, Receipt, StoredEvent};
use crate::domain::game::{Damaged, GameId, Moment, Setup};
use crate::store::Result;
use crate::store::db::{Db, FromRow, Row, Statement};
use crate::store::shapes::{EventColumns, SetupColumns};

/// A move in an opening, with its space.
const STORED_MOVE_BYTES: usize = 5;
/// A move in an export. Reading this much of an annotation also costs about what a move does.
pub const WRITTEN_MOVE_BYTES: usize = 200;

pub(super) const FROM_GAMES: &str =
    " FROM games g LEFT JOIN setups s ON s.game_key = g.game_key WHERE ";

records! {
    struct LogRow {
        version: u32,
        header: String,
        opening: String,
        annotations: Option<String>,
        annotation_bytes: Option<u32>,
    }

    /// What tells one stored version of a game from every other.
    pub struct StoredVersion {
        pub game_key: GameKey,
        pub version: u32,
        /// None until the game has an event that recorded it.
        pub changed_at: Option<Moment>,
    }
}

/// A game's rows, not yet read. That is left to the caller because it can take a while, and so that
/// a damaged game fails alone.
pub struct GameRows {
    /// Text, because it may be damaged too.
    pub id: String,
    pub key: GameKey,
    log: Result<LogRow>,
    events: Vec<Row>,
}

impl GameRows {
    /// The work of reading and replaying them, as a number of moves.
    pub fn size(&self) -> usize {
        self.log.as_ref().map_or(0, |log| {
            let annotations = log.annotations.as_ref().map_or(0, String::len);
            log.opening.len() / STORED_MOVE_BYTES
                + annotations / WRITTEN_MOVE_BYTES
                + log.version as usize
        })
    }

    /// Of the annotations that are stored, whether or not they were fetched.
    pub fn annotation_bytes(&self) -> usize {
        let bytes = self.log.as_ref().ok().and_then(|log| log.annotation_bytes);
        bytes.unwrap_or(0) as usize
    }

    /// The setup, and the events up to version `until` or the last.
    pub fn read(self, until: u32) -> Result<(Setup, Vec<StoredEvent>)> {
        let log = self.log?;
        let setup = SetupColumns {
            header: log.header,
            opening: log.opening,
            annotations: log.annotations,
        };
        Ok((
            setup.read()?,
            read_events(&self.events, 0, log.version.min(until))?,
        ))
    }
}

fn select_games(with_annotations: bool) -> Statement {
    let annotations = if with_annotations {
        "s.annotations"
    } else {
        "CAST(NULL AS TEXT) AS annotations"
    };
    let select = Statement::new(
        "SELECT g.game_key, g.id, g.version, s.header, s.opening, \
         CAST(octet_length(s.annotations) AS BIGINT) AS annotation_bytes, ",
    );
    select.sql(annotations).sql(FROM_GAMES)
}

fn select_events() -> Statement {
    Statement::new("SELECT ")
        .columns::<EventRow>()
        .sql(" FROM events WHERE ")
}

/// Its events are left to [`with_events`], so that the caller can first see how many there are.
pub async fn with_id(db: &Db, id: GameId, with_annotations: bool) -> Result<Option<GameRows>> {
    let select = select_games(with_annotations).sql("g.id = ?").bind(id);
    Ok(without_events(db, select).await?.pop())
}

/// Without their annotations, which can be large. `ids` is not empty.
pub async fn with_ids(db: &Db, ids: Vec<GameId>) -> Result<Vec<GameRows>> {
    let select = select_games(false).sql("g.id IN ?").list(ids).by_index();
    with_events(db, without_events(db, select).await?).await
}

/// `keys` is not empty.
pub async fn with_keys(db: &Db, keys: Vec<GameKey>) -> Result<Vec<GameRows>> {
    let select = select_games(true).sql("g.game_key IN ?");
    with_events(db, without_events(db, select.list(keys).by_index()).await?).await
}

async fn without_events(db: &Db, select: Statement) -> Result<Vec<GameRows>> {
    let read = |row: &Row| {
        Ok(GameRows {
            id: row.get("id")?,
            key: row.get("game_key")?,
            log: LogRow::read(row),
            events: Vec::new(),
        })
    };
    db.rows(select).await?.iter().map(read).collect()
}

/// Leaves out a game that has been deleted since.
pub async fn with_events(db: &Db, mut games: Vec<GameRows>) -> Result<Vec<GameRows>> {
    let mut played = HashMap::new();
    for (index, game) in games.iter().enumerate() {
        if game.log.as_ref().is_ok_and(|log| log.version > 0) {
            played.insert(game.key, index);
        }
    }
    let select = match played.keys().copied().collect::<Vec<GameKey>>()[..] {
        [] => return Ok(games),
        [key] => select_events().sql("game_key = ?").bind(key),
        ref keys => select_events()
            .sql("game_key IN ?")
            .list(keys.to_vec())
            .by_index(),
    };
    for row in db.rows(select.sql(" ORDER BY game_key, version")).await? {
        if let Some(&index) = played.get(&row.get("game_key")?) {
            games[index].events.push(row);
        }
    }
    // A game with no log was deleted between the two reads, or else is damaged.
    played.retain(|_, &mut index| games[index].events.is_empty());
    for (key, _) in played {
        if !exists(db, key).await? {
            games.retain(|game| game.key != key);
        }
    }
    Ok(games)
}

/// About how many bytes each game takes when written out. `keys` is not empty.
pub async fn written_sizes(db: &Db, keys: Vec<GameKey>) -> Result<Vec<(GameKey, usize)>> {
    let select = Statement::new(
        "SELECT g.game_key, (g.version + octet_length(s.opening) / ?) * ? + octet_length(s.header) \
         + coalesce(octet_length(s.annotations), 0) AS bytes",
    );
    let select = select
        .bind(STORED_MOVE_BYTES as i64)
        .bind(WRITTEN_MOVE_BYTES as i64);
    let select = select.sql(FROM_GAMES).sql("g.game_key IN ?");
    let rows = db.rows(select.list(keys).by_index()).await?;
    let size = |row: &Row| {
        Ok((
            row.get("game_key")?,
            row.get("bytes").unwrap_or(0_u32) as usize,
        ))
    };
    rows.iter().map(size).collect()
}

/// The events that lead from version `after` to version `until`; none if the game was deleted.
pub async fn events(
    db: &Db,
    key: GameKey,
    after: u32,
    until: u32,
) -> Result<Option<Vec<StoredEvent>>> {
    let select =
        select_events().sql("game_key = ? AND version > ? AND version <= ? ORDER BY version");
    let rows = db.rows(select.bind(key).bind(after).bind(until)).await?;
    if rows.is_empty() && !exists(db, key).await? {
        return Ok(None);
    }
    read_events(&rows, after, until).map(Some)
}

fn read_events(rows: &[Row], after: u32, until: u32) -> Result<Vec<StoredEvent>> {
    let mut rows = rows.iter().map(EventRow::read);
    let read = |version: u32| {
        let row = rows
            .next()
            .transpose()?
            .filter(|row| row.version == version);
        let row = row.ok_or_else(|| Damaged(format!("event {version} is missing")))?;
        let columns = EventColumns {
            at: row.at,
            kind: &row.r#type,
            side: row.side,
            mv: row.r#move.as_deref(),
            details: row.details,
        };
        let receipt = row.idempotency_key.zip(row.request_hash);
        Ok(StoredEvent {
            event: columns.read()?,
            receipt: receipt.map(|(key, request_hash)| Receipt { key, request_hash }),
        })
    };
    (after + 1..=until).map(read).collect()
}

async fn exists(db: &Db, key: GameKey) -> Result<bool> {
    let select = Statement::new("SELECT version FROM games WHERE game_key = ?");
    Ok(!db.rows(select.bind(key)).await?.is_empty())
}

/// None unless this key is still this game's.
pub async fn stored_version(db: &Db, id: GameId, key: GameKey) -> Result<Option<StoredVersion>> {
    let select = Statement::new("SELECT ")
        .columns::<StoredVersion>()
        .sql(" FROM games WHERE game_key = ? AND id = ?");
    let rows = db.rows(select.bind(key).bind(id)).await?;
    rows.first().map(StoredVersion::read).transpose()
}

/// Of each of these games that still exists and can be read.
pub async fn stored_versions(db: &Db, ids: &[GameId]) -> Result<HashMap<GameId, StoredVersion>> {
    let mut versions = HashMap::new();
    for ids in ids.chunks(Statement::MAX_ROWS) {
        let select = Statement::new("SELECT id, ")
            .columns::<StoredVersion>()
            .sql(" FROM games WHERE id IN ?");
        for row in db.rows(select.list(ids.to_vec()).by_index()).await? {
            if let Ok(latest) = StoredVersion::read(&row) {
                versions.insert(row.get("id")?, latest);
            }
        }
    }
    Ok(versions)
}

pub async fn key_of(db: &Db, id: GameId) -> Result<Option<GameKey>> {
    let select = Statement::new("SELECT game_key FROM games WHERE id = ?");
    let rows = db.rows(select.bind(id)).await?;
    rows.first().map(|row| row.get("game_key")).transpose()
}
