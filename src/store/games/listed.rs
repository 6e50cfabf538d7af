//! Reads games as lists and the search index need them, without replaying their logs.

use super::GameKey;
use super::load::FROM_GAMES;
use crate::domain::game::{GameId, Header, State};
use crate::domain::opening::{LAST_NAMED_PLY, Namer, Opening};
use crate::domain::rules::Visit;
use crate::store::Result;
use crate::store::db::{Db, FromRow, Row, Statement};
use crate::store::shapes::{main_line, read_header, read_state};

/// Enough of a game to name its opening: the longest move of chess with its space, and an offer or two for each move.
const FIRST_BYTES: u32 = LAST_NAMED_PLY * 6;
const FIRST_EVENTS: u32 = LAST_NAMED_PLY * 3;

records! {
    struct ListedRow {
        game_key: GameKey,
        id: GameId,
        version: u32,
        state: String,
        header: String,
        opening: String,
        log: Option<String>,
    }
}

/// How many of a game's moves are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    /// Those that name its opening.
    First,
    All,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub key: GameKey,
    pub id: GameId,
    pub header: Header,
    pub state: State,
    pub opening: Option<Opening>,
    /// With spaces between.
    pub(super) moves: String,
}

impl Listed {
    /// It must have been read with [`Moves::All`]. A game whose moves are damaged has none.
    pub fn visits(&self) -> Vec<Visit> {
        let visits = self
            .header
            .start
            .visits(self.moves.split_ascii_whitespace());
        visits.unwrap_or_default()
    }
}

/// Reading them is left to the caller, because it can take a while.
#[derive(Default)]
pub struct UnreadRows(Vec<Row>);

impl UnreadRows {
    /// A damaged game is left out, so that it fails alone.
    pub fn read(self) -> impl Iterator<Item = Listed> {
        self.0.into_iter().filter_map(|row| {
            let report = |error: &_| {
                let game: String = row.get("id").unwrap_or_default();
                tracing::error!(game, %error, "left out of a list");
            };
            read(&row).inspect_err(report).ok()
        })
    }
}

fn read(row: &Row) -> Result<Listed> {
    let row = ListedRow::read(row)?;
    let header = read_header(&row.header)?;
    let moves = main_line(row.opening, row.log.as_deref().unwrap_or_default())?;
    Ok(Listed {
        key: row.game_key,
        id: row.id,
        state: read_state(&row.state, row.version, &header)?,
        opening: Namer::after(&header.start, moves.split_ascii_whitespace()).opening,
        header,
        moves,
    })
}

/// In no order.
pub async fn listed(db: &Db, keys: &[GameKey], moves: Moves) -> Result<UnreadRows> {
    if keys.is_empty() {
        return Ok(UnreadRows::default());
    }
    let (bytes, events) = match moves {
        Moves::First => (FIRST_BYTES, FIRST_EVENTS),
        Moves::All => (i32::MAX as u32 / 2, u32::MAX),
    };
    let select = Statement::new(
        "SELECT g.game_key, g.id, g.version, g.state, s.header, substr(s.opening, 1, CAST(? AS INTEGER)) AS opening, \
         CASE WHEN g.version > 0 THEN (SELECT string_agg(coalesce(e.move, e.details), ' ' ORDER BY e.version) FROM events e \
         WHERE e.game_key = g.game_key AND e.version <= ? AND e.type IN ('moved', 'took_back')) END AS log",
    );
    let select = select
        .bind(bytes)
        .bind(events)
        .sql(FROM_GAMES)
        .sql("g.game_key IN ?");
    Ok(UnreadRows(
        db.rows(select.list(keys.iter().copied()).by_index())
            .await?,
    ))
}
