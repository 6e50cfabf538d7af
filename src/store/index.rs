//! The search index: for each block of games, their cards and the positions that they reached.
//!
//! A block is always rebuilt whole, from its games. Until then it is out of date for the games after its last key,
//! and for those that the change log names after its cursor.
//!
//! Everything that is read here is checked against the block's checksums before it is used.

use std::collections::BTreeMap;

use super::db::{Db, FromRow, Row, Statement, Transaction};
use super::games::{self, GameKey, Likeness, Listed};
use super::log::Entry;
use super::shapes::postings::{self, PAGES, Pages};
use super::shapes::{read_cards, read_entry, write_cards};
use super::{Result, StoreError};
use crate::domain::card::Card;

pub use super::shapes::Checksums;

/// The condition on a row of `index_blocks` that counts as built. One that fails it is damaged.
fn is_built() -> Statement {
    let condition = Statement::new(
        " last_key / ? = index_blocks.block AND revision BETWEEN 0 AND ? AND log_cursor BETWEEN 0 AND ?",
    );
    condition
        .bind(GameKey::BLOCK_SIZE)
        .bind(u32::MAX)
        .bind(i64::MAX)
}

records! {
    /// It changes whenever anything that a search depends on does.
    #[derive(PartialEq)]
    pub struct IndexVersion {
        last_key: GameKey,
        last_entry: i64,
        pending_entries: i64,
        revisions: i64,
        pub erasures: i64,
    }

    #[derive(Copy, PartialEq)]
    pub struct Snapshot {
        pub block: i64,
        revision: i64,
        /// It covers no later game.
        pub last_key: GameKey,
        /// It covers no later entry of the change log.
        pub log_cursor: i64,
    }

    struct PageRow {
        page: i64,
        postings: Vec<u8>,
    }
}

pub async fn version(db: &Db) -> Result<IndexVersion> {
    let select = Statement::new(
        "SELECT last_key, erasures, coalesce((SELECT max(number) FROM change_log), 0) AS last_entry, \
         (SELECT count(block) FROM pending_changes) AS pending_entries, \
         (SELECT CAST(coalesce(sum(revision), 0) AS BIGINT) FROM index_blocks WHERE",
    );
    let select = select
        .append(&is_built())
        .sql(") AS revisions FROM game_counter");
    IndexVersion::read(Row::only(&db.rows(select).await?)?)
}

/// One block's stored snapshot, and what has changed since it was built.
#[derive(Default)]
pub struct BlockState {
    pub block: i64,
    pub snapshot: Option<Snapshot>,
    /// What is stored in place of a usable snapshot, if that was found damaged.
    pub damaged: Option<Snapshot>,
    /// The latest version of each game that has changed since.
    pub changes: BTreeMap<GameKey, u32>,
    /// The last game that there is, in this block or a later one.
    newest: i64,
}

impl BlockState {
    /// The games that came after the snapshot.
    pub fn newcomers(&self) -> impl ExactSizeIterator<Item = GameKey> + use<> {
        let first = self
            .snapshot
            .map_or(GameKey::new(self.block, 0).0.max(1), |snapshot| {
                snapshot.last_key.0 + 1
            });
        (first as usize..self.last_key().0 as usize + 1).map(|key| GameKey(key as i64))
    }

    pub fn behind(&self) -> usize {
        let covered = self
            .snapshot
            .map_or(GameKey(0), |snapshot| snapshot.last_key);
        self.newcomers().len() + self.changes.range(..=covered).count()
    }

    /// Every key that the block has by now.
    pub fn keys(&self) -> Vec<GameKey> {
        (GameKey::new(self.block, 0).0..=self.last_key().0)
            .map(GameKey)
            .collect()
    }

    pub fn last_key(&self) -> GameKey {
        GameKey(self.newest.min(GameKey::new(self.block + 1, 0).0 - 1))
    }
}

/// Of every block, in order. Games that are read after this are at least as new as it says.
pub async fn block_states(db: &Db) -> Result<Vec<BlockState>> {
    // Changes come first: a block that is built in between then shows both, and never neither.
    // Pending entries count too, so that a search shows an edit as soon as that is answered.
    let changes = Statement::new(
        "WITH RECURSIVE walk (block) AS (SELECT last_key / ? FROM game_counter UNION ALL SELECT block - 1 FROM walk WHERE block > 0) \
         SELECT entry FROM pending_changes WHERE block IS NOT NULL UNION ALL \
         SELECT entry FROM walk CROSS JOIN change_log l WHERE l.block = walk.block AND l.number > \
         coalesce((SELECT log_cursor FROM index_blocks WHERE index_blocks.block = walk.block AND",
    );
    let changes = changes
        .bind(GameKey::BLOCK_SIZE)
        .append(&is_built())
        .sql("), 0)");
    let changes = db.rows(changes.by_index()).await?;
    let snapshots = Statement::new("SELECT ").columns::<Snapshot>();
    let snapshots = db
        .rows(
            snapshots
                .sql(" FROM index_blocks WHERE")
                .append(&is_built()),
        )
        .await?;
    let last = games::last_key(db).await?;
    let state = |block| BlockState {
        block,
        newest: last.0,
        ..BlockState::default()
    };
    let mut all = Vec::from_iter((0..=last.block()).map(state));
    for row in snapshots {
        let snapshot = Snapshot::read(&row)?;
        if let Some(state) = all.get_mut(snapshot.block as usize) {
            state.snapshot = Some(snapshot);
        }
    }
    for row in changes {
        let Some(Entry::GamesChanged(games)) = read_entry(&row.get::<String>("entry")?) else {
            continue;
        };
        for (key, version) in games {
            if let Some(state) = all.get_mut(key.block() as usize) {
                let latest = state.changes.entry(key).or_default();
                *latest = u32::max(*latest, version);
            }
        }
    }
    Ok(all)
}

/// None if the database itself finds the rows damaged.
async fn readable_rows(db: &Db, select: Statement) -> Result<Option<Vec<Row>>> {
    match db.rows(select).await {
        Err(error @ StoreError::Failed(_)) => {
            tracing::warn!(%error, "a part of the search index cannot be read");
            Ok(None)
        }
        rows => rows.map(Some),
    }
}

/// A block's cards, not yet read.
pub struct StoredCards {
    snapshot: Snapshot,
    row: Option<Row>,
}

impl StoredCards {
    /// Each with its game's offset in the block. None if the snapshot is damaged or has been replaced.
    pub fn read(self) -> Option<(Vec<(usize, Card)>, Checksums)> {
        let (snapshot, row) = (self.snapshot, self.row?);
        let cards: String = row.get("cards").ok()?;
        let checksums = Checksums(row.get("checksums").ok()?);
        if !checksums.match_cards(
            [snapshot.block, snapshot.last_key.0, snapshot.log_cursor],
            &cards,
        ) {
            return None;
        }
        Some((read_cards(&cards).ok()?, checksums))
    }
}

pub async fn cards(db: &Db, snapshot: Snapshot) -> Result<StoredCards> {
    let select = Statement::new(
        "SELECT cards, checksums FROM index_blocks WHERE block = ? AND revision = ?",
    );
    let rows = readable_rows(db, select.bind(snapshot.block).bind(snapshot.revision)).await?;
    Ok(StoredCards {
        snapshot,
        row: rows.and_then(|mut rows| rows.pop()),
    })
}

/// What each block has on one position, not yet read.
pub struct Postings {
    key: u64,
    pages: BTreeMap<i64, Vec<u8>>,
}

impl Postings {
    /// Whether the block's page is the one that was stored together with `checksums`.
    pub fn is_intact(&self, block: i64, checksums: &Checksums) -> bool {
        checksums.match_page(postings::page_of(self.key), self.page(block))
    }

    /// The offset of each game that reached it, with the number of its next move.
    pub fn in_block(&self, block: i64) -> impl Iterator<Item = (usize, Option<u16>)> {
        postings::find(self.page(block), self.key)
    }

    fn page(&self, block: i64) -> &[u8] {
        self.pages.get(&block).map_or(&[], Vec::as_slice)
    }
}

/// A page that cannot be read is left out, which [`Postings::is_intact`] then notices.
pub async fn postings(db: &Db, key: u64, blocks: &[usize]) -> Result<Postings> {
    let wanted = Vec::from_iter(
        blocks
            .iter()
            .map(|block| (block * PAGES + postings::page_of(key)) as i64),
    );
    let mut batches = Vec::from_iter(wanted.chunks(Statement::MAX_ROWS));
    let mut pages = BTreeMap::new();
    while let Some(batch) = batches.pop() {
        let select = Statement::new("SELECT page, postings FROM index_pages WHERE page IN ?");
        match readable_rows(db, select.list(batch.to_vec()).by_index()).await? {
            Some(rows) => {
                let rows = rows.iter().flat_map(PageRow::read);
                pages.extend(rows.map(|row| (row.page / PAGES as i64, row.postings)));
            }
            // One bad page fails the whole query, and must not have every block built again.
            None if batch.len() > 1 => batches.extend(batch.chunks(1)),
            None => {}
        }
    }
    Ok(Postings { key, pages })
}

/// A block, as it is built.
#[derive(Default)]
pub struct Draft {
    cards: Vec<(usize, Card)>,
    pages: Pages,
    likenesses: Vec<Likeness>,
}

/// A block in its stored form.
pub struct Built {
    log_cursor: i64,
    cards: String,
    pages: Vec<PageRow>,
    checksums: Checksums,
    likenesses: Vec<Likeness>,
}

impl Draft {
    /// `game` has all of its moves.
    pub fn add(&mut self, game: &Listed) {
        self.cards.push((
            game.key.offset(),
            Card::new(&game.header, &game.state, game.opening),
        ));
        if game.state.outcome.is_some() {
            self.pages.add(game.key.offset(), &game.visits());
            // An import has stored its own.
            self.likenesses
                .extend(game.has_late_likeness().then(|| game.likeness()));
        }
    }

    /// Its games were read after the log had reached `log_cursor`.
    pub fn finish(self, block: i64, last_key: GameKey, log_cursor: i64) -> Built {
        let (cards, pages) = (write_cards(self.cards), Vec::from_iter(self.pages.write()));
        let row = |(number, postings)| PageRow {
            page: block * PAGES as i64 + number as i64,
            postings,
        };
        Built {
            log_cursor,
            checksums: Checksums::new([block, last_key.0, log_cursor], &cards, &pages),
            cards,
            pages: pages.into_iter().map(row).collect(),
            likenesses: self.likenesses,
        }
    }
}

/// Stores what was built from `state`, unless another server has been quicker.
pub async fn replace(tx: &mut Transaction<'_>, state: &BlockState, built: Built) -> Result<()> {
    let (block, last_key) = (state.block, state.last_key());
    let (replaced, revision) = (state.snapshot.or(state.damaged), rand::random::<u32>());
    if replaced.is_none() {
        // A row that does not count as built would pass for the work of a quicker server.
        let damaged = Statement::new("DELETE FROM index_blocks WHERE block = ? AND NOT (");
        tx.run(damaged.bind(block).append(&is_built()).sql(")"))
            .await?;
    }
    // After a restore, the games and the entries that were read may not be there.
    let upsert = Statement::new(
        "INSERT INTO index_blocks (block, revision, last_key, log_cursor, checksums, cards) SELECT ?, ?, ?, ?, ?, ? FROM game_counter \
         WHERE last_key >= ? AND coalesce((SELECT max(number) FROM change_log), 0) >= ? \
         ON CONFLICT (block) DO UPDATE SET revision = excluded.revision, last_key = excluded.last_key, \
         log_cursor = excluded.log_cursor, checksums = excluded.checksums, cards = excluded.cards \
         WHERE index_blocks.revision = ? RETURNING block",
    );
    let upsert = upsert
        .bind(block)
        .bind(revision)
        .bind(last_key)
        .bind(built.log_cursor)
        .bind(built.checksums.0)
        .bind(built.cards)
        .bind(last_key)
        .bind(built.log_cursor);
    if tx
        .run(upsert.bind(replaced.map(|snapshot| snapshot.revision)))
        .await?
        .is_empty()
    {
        return Ok(());
    }
    let old = Statement::new("DELETE FROM index_pages WHERE page >= ? AND page < ?");
    tx.run(
        old.bind(block * PAGES as i64)
            .bind((block + 1) * PAGES as i64)
            .by_index(),
    )
    .await?;
    tx.insert("index_pages", &built.pages).await?;
    if replaced.is_none() {
        games::forget_deleted(tx, block).await?;
    }
    games::remember(tx, built.likenesses).await
}
