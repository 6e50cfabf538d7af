//! Lists and exports stored games.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::reviews::summarise;
use super::search::{Search, SearchResult, Sort, SortKey};
use super::threads::cores;
use super::{
    FairPlay, Result, ServiceError, StoredGame, permit, spawn_blocking, spawn_blocking_if_long,
};
use crate::domain::account::AccountName;
use crate::domain::review::Review;
use crate::store::games::{self, Filter, GameKey, GameRows, Listed, Moves, Order, Page};
use crate::store::reviews::{self, StoredReview};
use crate::store::{Db, accounts};

/// Keys are found in larger pages than games are read in, because finding costs the same for either.
const KEYS_PER_SEARCH: u32 = 1000;
/// A page has games up to about this size, and at least one.
const PAGE_BYTES: usize = 768 * 1024;
/// As many as the store has connections for them.
const LISTS_AT_ONCE: usize = 3;
const EXPORT_PAGES_AT_ONCE: usize = 2;
const LONGEST_WAIT_FOR_PAGE: Duration = Duration::from_secs(30);
/// Naming a game's opening costs about what this many moves do.
const MOVES_PER_LISTED_GAME: usize = 20;

pub struct Archive {
    db: Arc<Db>,
    search: Arc<Search>,
    /// These three queue apart, so that a crowd of searches or exports holds up no plain list.
    lists: Semaphore,
    searches: Semaphore,
    exports: Semaphore,
}

pub struct Listing {
    /// Each with the ply at which it first reached the filter's position.
    pub games: Vec<(Listed, Option<u32>)>,
    /// Where to go on from, if there are more.
    pub next: Option<SortKey>,
    pub indexing: u64,
}

impl Archive {
    pub(super) fn new(db: Arc<Db>, search: Arc<Search>) -> Archive {
        Archive {
            db,
            search,
            lists: Semaphore::new(LISTS_AT_ONCE),
            searches: Semaphore::new(cores()),
            exports: Semaphore::new(EXPORT_PAGES_AT_ONCE),
        }
    }

    pub async fn list(
        &self,
        filter: &Filter,
        sort: Sort,
        after: Option<SortKey>,
        limit: u32,
    ) -> Result<Listing> {
        let _permit = match plain_order(filter, sort) {
            Some(_) => permit(&self.lists, Duration::from_secs(5), "other lists").await?,
            None => permit(&self.searches, Duration::from_secs(10), "other searches").await?,
        };
        let (mut sort_keys, indexing) = match self.find(filter, sort, after, limit + 1).await? {
            (sort_keys, Some(indexing)) => (sort_keys, indexing),
            (sort_keys, None) => (sort_keys, self.search.indexing().await?),
        };
        let has_more = sort_keys.len() > limit as usize;
        sort_keys.truncate(limit as usize);
        let next = sort_keys.last().copied().filter(|_| has_more);
        let keys = Vec::from_iter(sort_keys.iter().map(|sort_key| sort_key.key));
        let position = filter
            .refinement
            .position
            .as_ref()
            .map(|position| position.key());
        let moves = position.map_or(Moves::First, |_| Moves::All);
        let rows = games::listed(&self.db, &keys, moves).await?;
        // The index keeps only part of a position's key, so the replay has the last word.
        let matched = move |game: Listed| {
            let first_at = |key| game.visits().iter().position(|visit| visit.key == key);
            let ply =
                position.map_or(Some(None), |key| first_at(key).map(|ply| Some(ply as u32)))?;
            Some((game.key, (game, ply)))
        };
        let read = move || HashMap::<_, _>::from_iter(rows.read().filter_map(matched));
        let mut by_key = match position {
            Some(_) => spawn_blocking(read).await?,
            None => spawn_blocking_if_long(keys.len() * MOVES_PER_LISTED_GAME, read).await?,
        };
        let games = keys.iter().filter_map(|key| by_key.remove(key)).collect();
        Ok(Listing {
            games,
            next,
            indexing,
        })
    }

    /// Narrows `filter` to the games in which this account is to move, or else to those in which its opponent is.
    /// It takes the oldest, if there are more than a filter holds.
    pub async fn narrow_by_turn(
        &self,
        account: AccountName,
        is_to_move: bool,
        filter: &mut Filter,
    ) -> Result<()> {
        let mut ids = Vec::new();
        for account in accounts::named(&*self.db, &[account]).await? {
            let keys = Vec::from_iter(
                games::in_play(&self.db, account.name)
                    .await?
                    .into_iter()
                    .map(|(key, _)| key),
            );
            for keys in keys.chunks(Filter::MAX_IDS) {
                let rows = games::listed(&self.db, keys, Moves::First).await?;
                let is_wanted = move |Listed { state, .. }: &Listed| {
                    let mover = state.turn().map(|side| state.seats[side].account());
                    mover.map(|mover| mover == Some(account.name)) == Some(is_to_move)
                };
                let read =
                    move || Vec::from_iter(rows.read().filter(is_wanted).map(|game| game.id));
                ids.extend(spawn_blocking_if_long(keys.len() * MOVES_PER_LISTED_GAME, read).await?);
            }
        }
        ids.retain(|id| filter.ids.as_ref().is_none_or(|wanted| wanted.contains(id)));
        ids.truncate(Filter::MAX_IDS);
        filter.ids = Some(ids);
        Ok(())
    }

    /// Also gives the number of games that the search index leaves out, if it was used.
    async fn find(
        &self,
        filter: &Filter,
        sort: Sort,
        after: Option<SortKey>,
        size: u32,
    ) -> Result<(Vec<SortKey>, Option<u64>)> {
        let Some(order) = plain_order(filter, sort) else {
            let SearchResult { found, indexing } =
                self.search.page(filter, sort, after, size as usize).await?;
            return Ok((found, Some(indexing)));
        };
        let page = Page {
            order,
            after: after.map(|sort_key| sort_key.key),
            size,
        };
        let keys = games::search(&self.db, filter, page).await?;
        Ok((
            keys.into_iter()
                .map(|key| SortKey {
                    key,
                    played_on: None,
                })
                .collect(),
            None,
        ))
    }

    pub fn export(self: Arc<Self>, filter: Filter, sort: Sort, with_reviews: bool) -> Export {
        Export {
            archive: self,
            filter,
            sort,
            with_reviews,
            fair_play: Arc::default(),
            after: None,
            found: VecDeque::new(),
        }
    }
}

/// The order of a list that needs no search of the index.
fn plain_order(filter: &Filter, sort: Sort) -> Option<Order> {
    match sort {
        Sort::Stored(order) if !filter.needs_index() => Some(order),
        _ => None,
    }
}

/// Appends a game to an export, with its finished review if that was asked for. It may end the export.
pub type Writer =
    Arc<dyn Fn(&mut String, &StoredGame, Option<Review>) -> ControlFlow<()> + Send + Sync>;

/// Every game that passes a filter. It holds no connection between pages.
pub struct Export {
    archive: Arc<Archive>,
    filter: Filter,
    sort: Sort,
    with_reviews: bool,
    /// The export fails at the first review that this rules out.
    pub fair_play: Arc<FairPlay>,
    after: Option<SortKey>,
    /// The next games, each with its size.
    found: VecDeque<(GameKey, usize)>,
}

#[derive(Default)]
pub struct ExportPage {
    pub text: String,
    /// The games that had to be left out.
    pub damaged: Vec<String>,
    /// The writer wants no more.
    pub is_last: bool,
}

impl Export {
    /// About how many bytes the next page takes; none after the last.
    pub async fn next_size(&mut self) -> Result<Option<usize>> {
        let Archive { db, exports, .. } = &*self.archive;
        while self.found.is_empty() {
            let _permit = permit(exports, LONGEST_WAIT_FOR_PAGE, "other exports").await?;
            let (sort_keys, indexing) = self
                .archive
                .find(&self.filter, self.sort, self.after, KEYS_PER_SEARCH)
                .await?;
            if let Some(games @ 1..) = indexing {
                return Err(ServiceError::Unavailable(format!(
                    "The search index has yet to cover {games} games, which this export would miss. Try again shortly."
                )));
            }
            let Some(&last) = sort_keys.last() else {
                return Ok(None);
            };
            self.after = Some(last);
            let keys = Vec::from_iter(sort_keys.iter().map(|sort_key| sort_key.key));
            let sizes: HashMap<_, _> = games::written_sizes(db, keys.clone())
                .await?
                .into_iter()
                .collect();
            self.found = keys
                .into_iter()
                .filter_map(|key| Some((key, *sizes.get(&key)?)))
                .collect();
        }
        Ok(Some(self.page().1))
    }

    /// The number of games on the next page, and their size.
    fn page(&self) -> (usize, usize) {
        let (mut count, mut bytes) = (0, 0);
        while bytes < PAGE_BYTES
            && let Some(&(_, size)) = self.found.get(count)
        {
            (count, bytes) = (count + 1, size.saturating_add(bytes));
        }
        (count, bytes)
    }

    /// The page that [`Export::next_size`] found, as `write` puts its games.
    pub async fn next_page(&mut self, write: Writer) -> Result<ExportPage> {
        let (count, _) = self.page();
        let keys: Vec<_> = self.found.drain(..count).map(|(key, _)| key).collect();
        let _permit = permit(
            &self.archive.exports,
            LONGEST_WAIT_FOR_PAGE,
            "other exports",
        )
        .await?;
        let reviews = if self.with_reviews {
            reviews::finished(&self.archive.db, &keys).await?
        } else {
            HashMap::new()
        };
        let mut games = games::with_keys(&self.archive.db, keys.clone()).await?;
        games.sort_by_cached_key(|game| keys.iter().position(|&key| key == game.key));
        let fair_play = self.fair_play.clone();
        let write = move || write_page(games, reviews, &fair_play, write);
        spawn_blocking(write).await?
    }
}

fn write_page(
    games: Vec<GameRows>,
    mut reviews: HashMap<GameKey, StoredReview>,
    fair_play: &FairPlay,
    write: Writer,
) -> Result<ExportPage> {
    let mut page = ExportPage::default();
    for rows in games {
        let id = rows.id.clone();
        match StoredGame::replay(rows, u32::MAX) {
            Ok(stored) => {
                let review = reviews
                    .remove(&stored.key)
                    .map(|review| summarise(&stored.game, review));
                if review.is_some() {
                    fair_play.check_game(&stored.game)?;
                }
                page.is_last = write(&mut page.text, &stored, review).is_break();
                if page.is_last {
                    break;
                }
            }
            Err(error) => {
                tracing::error!(game = id, %error, "left out of an export");
                page.damaged.push(id);
            }
        }
    }
    Ok(page)
}
