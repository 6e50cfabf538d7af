//! This server's copy of every game's card. It has the stored blocks, and newer cards for the games that have
//! changed since their block was built.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use chrono::NaiveDate;
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::damage::DamagedBlocks;
use crate::domain::card::Card;
use crate::domain::rules::Visit;
use crate::domain::score::Score;
use crate::domain::words::Words;
use crate::service::{Result, spawn_blocking};
use crate::store::Db;
use crate::store::games::{self, GameKey, Listed, Moves};
use crate::store::index::{self, BlockState, Checksums, IndexVersion, Postings, Snapshot};

/// A search replays at most this many games itself. With more to do, it leaves them to the indexer.
pub const MOST_BEHIND: usize = 8192;
pub const GAMES_AT_ONCE: usize = 256;

/// Stands for one of the catalog's [`Texts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(NonZeroU32);

impl Text {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Every name, event and opening, each once.
#[derive(Default)]
pub struct Texts(IndexMap<String, Words>);

impl Texts {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Words)> {
        self.0.iter().map(|(text, words)| (text.as_str(), words))
    }

    pub fn get(&self, text: Text) -> &str {
        self.0.get_index(text.index()).map_or("", |(text, _)| text)
    }

    fn shorten(&mut self, card: Card) -> Card<Text> {
        card.map(|text| {
            let entry = self.0.entry(text);
            let index = entry.index();
            entry.or_insert_with_key(|text| Words::of(text));
            Text(NonZeroU32::MIN.saturating_add(index as u32))
        })
    }
}

/// A game that was read from its own rows.
pub struct Fresh {
    /// The change that it was read for; 0 for a new game.
    version: u32,
    /// None unless it is finished.
    pub visits: Vec<Visit>,
}

#[derive(Default)]
pub struct Block {
    snapshot: Option<Snapshot>,
    checksums: Checksums,
    /// By offset.
    pub cards: Vec<Option<Card<Text>>>,
    pub fresh: BTreeMap<GameKey, Fresh>,
    /// None of its games was played outside these days, so a search by date can often pass it over.
    pub days: Option<(NaiveDate, NaiveDate)>,
    /// The explorer's counts for the positions that are common here, by key and variant.
    pub totals: Mutex<HashMap<(u64, u8), Totals>>,
}

/// By the number of the move that was played next.
pub type Totals = Vec<(Option<u16>, Score)>;

impl Block {
    fn set(&mut self, offset: usize, card: Option<Card<Text>>) {
        if self.cards.len() <= offset {
            self.cards.resize(offset + 1, None);
        }
        self.cards[offset] = card;
        self.totals.get_mut().clear();
        if let Some(day) = card.and_then(|card| card.played_on) {
            self.days = Some(
                self.days
                    .map_or((day, day), |(first, last)| (first.min(day), last.max(day))),
            );
        }
    }
}

/// What a catalog was last brought up to.
struct CatchUp {
    began_at: Instant,
    version: IndexVersion,
    left_out: u64,
}

#[derive(Default)]
pub struct Catalog {
    pub blocks: Vec<Block>,
    pub texts: Texts,
    last: Option<CatchUp>,
    /// How many the database had seen when `texts` began.
    erasures: i64,
    damaged: Arc<DamagedBlocks>,
}

impl Catalog {
    pub fn new(damaged: Arc<DamagedBlocks>) -> Catalog {
        Catalog {
            damaged,
            ..Catalog::default()
        }
    }

    /// The number of games that it leaves out, unless it lacks something that was stored before `moment`.
    pub async fn covers(&self, db: &Db, moment: Instant) -> Result<Option<u64>> {
        let Some(last) = &self.last else {
            return Ok(None);
        };
        let covers = last.began_at > moment || last.version == index::version(db).await?;
        Ok(covers.then_some(last.left_out))
    }

    /// Gives the number of games that it leaves out. If it is cut short, the next call goes on.
    pub async fn catch_up(&mut self, db: &Db, moment: Instant) -> Result<u64> {
        // Another search may have done it while this one waited for the lock.
        if let Some(last) = self.last.take().filter(|last| last.began_at > moment) {
            return Ok(self.last.insert(last).left_out);
        }
        loop {
            let (began_at, version) = (Instant::now(), index::version(db).await?);
            // A text stays when its last card goes, and an erased name must not.
            if std::mem::replace(&mut self.erasures, version.erasures) != version.erasures {
                (self.blocks, self.texts) = Default::default();
            }
            if let Some(left_out) = self.take_all(db).await? {
                self.last = Some(CatchUp {
                    began_at,
                    version,
                    left_out,
                });
                return Ok(left_out);
            }
        }
    }

    pub fn outdate(&mut self) {
        self.last = None;
    }

    /// What the `needed` blocks have on a position. None if a page is not the one that goes with the
    /// cards here. After [`Catalog::outdate`], it then takes that block's newer snapshot, or replays its games.
    pub async fn postings(
        &self,
        db: &Db,
        key: u64,
        needed: impl Fn(&Block) -> bool,
    ) -> Result<Option<Postings>> {
        let is_wanted = |block: &Block| block.snapshot.is_some() && needed(block);
        let wanted = Vec::from_iter(
            (0..self.blocks.len()).filter(|&number| is_wanted(&self.blocks[number])),
        );
        let postings = index::postings(db, key, &wanted).await?;
        let mut is_intact = true;
        for block in wanted.into_iter().map(|number| &self.blocks[number]) {
            if let Some(snapshot) = block.snapshot
                && !postings.is_intact(snapshot.block, &block.checksums)
            {
                self.damaged.report(snapshot);
                is_intact = false;
            }
        }
        Ok(is_intact.then_some(postings))
    }

    /// Gives the number of games that it leaves out; none if it met a damaged block and must go again.
    async fn take_all(&mut self, db: &Db) -> Result<Option<u64>> {
        let mut states = index::block_states(db).await?;
        self.damaged.mark(&mut states);
        let is_far_behind = states.iter().map(BlockState::behind).sum::<usize>() > MOST_BEHIND;
        self.blocks.resize_with(states.len(), Block::default);
        let (mut left_out, mut is_intact) = (0, true);
        for (number, state) in states.iter().enumerate() {
            let mut wanted = BTreeMap::new();
            if !is_far_behind {
                let newcomers = state.newcomers().map(|key| (key, 0));
                wanted.extend(newcomers.chain(state.changes.clone()));
            }
            if !self.take_stored(db, number, state, &wanted).await? {
                is_intact = false;
            } else if is_far_behind {
                left_out += state.behind() as u64;
                self.withhold_changed(number, state);
            } else {
                self.take_fresh(db, number, wanted).await?;
            }
        }
        Ok(is_intact.then_some(left_out))
    }

    /// Tells whether the stored block is intact.
    async fn take_stored(
        &mut self,
        db: &Db,
        number: usize,
        state: &BlockState,
        wanted: &BTreeMap<GameKey, u32>,
    ) -> Result<bool> {
        let block = &self.blocks[number];
        // Within one snapshot a game only ceases to be wanted through a restore, or a long backlog.
        if block.snapshot == state.snapshot
            && block.fresh.keys().all(|key| wanted.contains_key(key))
        {
            return Ok(true);
        }
        let mut block = Block::default();
        if let Some(snapshot) = state.snapshot {
            let stored = index::cards(db, snapshot).await?;
            let Some((cards, checksums)) = spawn_blocking(|| stored.read()).await? else {
                self.damaged.report(snapshot);
                return Ok(false);
            };
            (block.snapshot, block.checksums) = (Some(snapshot), checksums);
            for (offset, card) in cards {
                block.set(
                    offset % GameKey::BLOCK_SIZE as usize,
                    Some(self.texts.shorten(card)),
                );
            }
        }
        self.blocks[number] = block;
        Ok(true)
    }

    /// Such a game may now be unlisted or deleted.
    fn withhold_changed(&mut self, number: usize, state: &BlockState) {
        for key in state.changes.keys() {
            self.blocks[number].set(key.offset(), None);
        }
    }

    async fn take_fresh(
        &mut self,
        db: &Db,
        number: usize,
        wanted: BTreeMap<GameKey, u32>,
    ) -> Result<()> {
        let block = &mut self.blocks[number];
        let is_known = |key, version| {
            block
                .fresh
                .get(&key)
                .is_some_and(|fresh| fresh.version == version)
        };
        let unknown = Vec::from_iter(
            wanted
                .into_iter()
                .filter(|&(key, version)| !is_known(key, version)),
        );
        for some in unknown.chunks(GAMES_AT_ONCE) {
            let rows = games::listed(
                db,
                &Vec::from_iter(some.iter().map(|&(key, _)| key)),
                Moves::All,
            )
            .await?;
            let read = |game: Listed| {
                let visits = game.state.outcome.map_or_else(Vec::new, |_| game.visits());
                (
                    game.key,
                    (Card::new(&game.header, &game.state, game.opening), visits),
                )
            };
            let mut games =
                spawn_blocking(move || BTreeMap::from_iter(rows.read().map(read))).await?;
            for &(key, version) in some {
                let (card, visits) = games.remove(&key).unzip();
                block.set(key.offset(), card.map(|card| self.texts.shorten(card)));
                block.fresh.insert(
                    key,
                    Fresh {
                        version,
                        visits: visits.unwrap_or_default(),
                    },
                );
            }
        }
        Ok(())
    }
}
