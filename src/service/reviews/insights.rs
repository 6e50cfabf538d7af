//! Adds up the reviews of many games, from each review's stored performances. The search index finds the games, so
//! deleted, unlisted and corrected games are treated as in any list.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Reviews;
use super::summary::summarise;
use crate::domain::insights::{Insights, LabelledMove, MistakeFilter, Performance};
use crate::domain::review::{Review, ReviewedMove};
use crate::domain::rules::{PerSide, Position, Side};
use crate::service::jobs::{Everything, FillInPerformances};
use crate::service::search::{Match, Matches, SearchResult};
use crate::service::{FairPlay, Result, StoredGame, spawn_blocking};
use crate::store::games::{self, Filter, GameKey};
use crate::store::reviews;
use crate::store::reviews::performances::{self, StoredPerformances};

const PERFORMANCES_AT_ONCE: usize = 500;
const REPLAYED_AT_ONCE: usize = 16;
/// A page of mistakes ends early when it has looked at this many games, or would replay this many moves.
const MOST_GAMES_SEARCHED: usize = 20_000;
const MOST_MOVES_REPLAYED: u32 = 40_000;
/// Filling in performances rests this many times as long as it worked.
const REST_FACTOR: u32 = 3;

pub struct PlayerInsights {
    /// The finished games that pass the filter, reviewed or not.
    pub games: u64,
    pub insights: Insights,
    pub indexing: u64,
}

/// Where a page of mistakes ended. Games come newest first, and a game's moves in order.
#[derive(Clone, Copy)]
pub struct MistakeCursor {
    pub key: GameKey,
    pub ply: u32,
}

pub struct Mistake {
    pub game: Arc<StoredGame>,
    /// Before the move.
    pub position: Position,
    pub reviewed: ReviewedMove,
    pub labelled: LabelledMove,
}

#[derive(Default)]
pub struct MistakePage {
    pub mistakes: Vec<Mistake>,
    pub next: Option<MistakeCursor>,
    pub indexing: u64,
}

/// A page of mistakes, before their games are read.
#[derive(Default)]
struct Selection {
    games: Vec<(GameKey, Vec<LabelledMove>)>,
    mistakes: usize,
    moves: u32,
    has_more: bool,
    not_covered: u64,
}

impl Reviews {
    /// The filter must have a player.
    pub async fn insights(&self, filter: &Filter) -> Result<PlayerInsights> {
        let _turn = self.turn_to_read().await?;
        let SearchResult { found, indexing } = self.reviewed(filter, None).await?;
        let mut sum = PlayerInsights {
            games: found.finished,
            insights: Insights::default(),
            indexing,
        };
        // While one chunk is parsed, the next is read.
        let chunks = stream::iter(found.games.chunks(PERFORMANCES_AT_ONCE));
        let mut chunks = chunks.map(|games| self.performances(games)).buffered(2);
        while let Some(games) = chunks.try_next().await? {
            for (game, plays) in games {
                match (game.side, plays.as_deref()) {
                    (Some(side), Some([play])) => sum.insights.add(&game.facts, side, play),
                    _ => sum.indexing += 1,
                }
            }
        }
        Ok(sum)
    }

    /// With a player in the filter, only that player's.
    pub async fn mistakes(
        &self,
        (filter, wanted): (&Filter, MistakeFilter),
        (after, limit): (Option<MistakeCursor>, usize),
        fair_play: FairPlay,
    ) -> Result<MistakePage> {
        let _turn = self.turn_to_read().await?;
        let SearchResult { found, indexing } = self.reviewed(filter, after).await?;
        let searched = &found.games[..found.games.len().min(MOST_GAMES_SEARCHED)];
        let mut selection = Selection::default();
        'search: for games in searched.chunks(PERFORMANCES_AT_ONCE) {
            for (game, plays) in self.performances(games).await? {
                let is_new = |ply| after.is_none_or(|at| game.key != at.key || ply > at.ply);
                let takes = |mv: &LabelledMove| wanted.takes(mv) && is_new(mv.ply);
                selection.add(game.key, plays, takes, limit);
                if selection.has_more {
                    break 'search;
                }
            }
        }
        let mut page = MistakePage {
            indexing: indexing + selection.not_covered,
            ..MistakePage::default()
        };
        if selection.has_more {
            page.next = selection.end();
        } else if searched.len() < found.games.len() {
            let (last, ply) = (searched.last(), u32::MAX);
            page.next = last.map(|game| MistakeCursor { key: game.key, ply });
        }
        let fair_play = Arc::new(fair_play);
        for games in selection.games.chunks(REPLAYED_AT_ONCE) {
            let mistakes = self.explain(games.to_vec(), fair_play.clone()).await?;
            page.mistakes.extend(mistakes);
        }
        Ok(page)
    }

    /// Works out the performances of reviews that an earlier release stored, or whose games' clock times were corrected.
    pub(super) async fn fill_in_performances(
        self: Arc<Self>,
        FillInPerformances(Everything): FillInPerformances,
    ) -> Result<()> {
        loop {
            let began = Instant::now();
            let keys = performances::missing(&self.reader, REPLAYED_AT_ONCE as u32).await?;
            if keys.is_empty() {
                return Ok(());
            }
            let mut sides = self
                .replay(keys.clone(), |stored, review| {
                    Performance::of_both_sides(&stored.game, &review)
                })
                .await?;
            // A damaged game gets an empty one, so that it is not tried for ever.
            let filled = |key| (key, sides.remove(&key).unwrap_or_default());
            let games = Vec::from_iter(keys.into_iter().map(filled));
            let mut tx = self.transactions.begin().await?;
            performances::fill_in(&mut tx, &games).await?;
            tx.commit().await?;
            tokio::time::sleep(began.elapsed() * REST_FACTOR).await;
        }
    }

    /// The reviewed games that pass the filter, from the cursor's on.
    async fn reviewed(
        &self,
        filter: &Filter,
        from: Option<MistakeCursor>,
    ) -> Result<SearchResult<Matches>> {
        let reviewed = performances::reviewed(&self.reader).await?;
        let is_wanted =
            move |key| from.is_none_or(|at| key <= at.key) && reviewed.contains_key(&key);
        self.search.finished(filter, is_wanted, usize::MAX).await
    }

    /// Each game with the performances that count: the player's, or else both. None if they are not known yet.
    async fn performances<'a>(
        &self,
        games: &'a [Match],
    ) -> Result<Vec<(&'a Match, Option<Vec<Performance>>)>> {
        let counts = |game: &Match, side| game.side.is_none_or(|own| own == side);
        let load = |side| {
            let games = games.iter().filter(|game| counts(game, side));
            performances::load(&self.reader, games.map(|game| game.key).collect(), side)
        };
        let stored = [load(Side::One).await?, load(Side::Two).await?];
        let mut read = PerSide(spawn_blocking(|| stored.map(StoredPerformances::read)).await?);
        let with_plays = |game: &'a Match| {
            let sides = Side::BOTH.into_iter().filter(|&side| counts(game, side));
            (
                game,
                sides.map(|side| read[side].remove(&game.key)).collect(),
            )
        };
        Ok(games.iter().map(with_plays).collect())
    }

    async fn explain(
        &self,
        games: Vec<(GameKey, Vec<LabelledMove>)>,
        fair_play: Arc<FairPlay>,
    ) -> Result<Vec<Mistake>> {
        let keys = Vec::from_iter(games.iter().map(|&(key, _)| key));
        let by_key = HashMap::<_, _>::from_iter(games);
        let explain = move |stored: StoredGame, review| {
            fair_play.check_game(&stored.game)?;
            let labelled = by_key.get(&stored.key).cloned().unwrap_or_default();
            Result::<_>::Ok(mistakes_in(Arc::new(stored), review, labelled))
        };
        let mut mistakes = Vec::new();
        for of_game in self.replay(keys, explain).await?.into_values().rev() {
            mistakes.extend(of_game?);
        }
        Ok(mistakes)
    }

    /// What `read` makes of each game and its finished review. One that is gone or damaged is left out.
    async fn replay<T: Send + 'static>(
        &self,
        keys: Vec<GameKey>,
        read: impl Fn(StoredGame, Review) -> T + Send + 'static,
    ) -> Result<BTreeMap<GameKey, T>> {
        // The games first: if moves are changed between the two reads, the review is then missing.
        let games = games::with_keys(&self.reader, keys.clone()).await?;
        let mut reviews = reviews::finished(&self.reader, &keys).await?;
        spawn_blocking(move || {
            let replay = |rows| {
                let stored = StoredGame::replay(rows, u32::MAX).ok()?;
                let review = summarise(&stored.game, reviews.remove(&stored.key)?);
                Some((stored.key, read(stored, review)))
            };
            games.into_iter().filter_map(replay).collect()
        })
        .await
    }
}

impl Selection {
    /// `plays` are those of the sides that count; none if they are not known yet.
    fn add(
        &mut self,
        key: GameKey,
        plays: Option<Vec<Performance>>,
        takes: impl Fn(&LabelledMove) -> bool,
        limit: usize,
    ) {
        let Some(plays) = plays else {
            self.not_covered += 1;
            return;
        };
        let moves = 2 * plays.first().map_or(0, Performance::moves);
        let labelled = plays.into_iter().flat_map(|play| play.labelled);
        let mut labelled = Vec::from_iter(labelled.filter(takes));
        labelled.sort_by_key(|mv| mv.ply);
        let room = match self.moves {
            ..MOST_MOVES_REPLAYED => limit - self.mistakes,
            _ => 0,
        };
        self.has_more = labelled.len() > room;
        labelled.truncate(room);
        if !labelled.is_empty() {
            self.mistakes += labelled.len();
            self.moves += moves;
            self.games.push((key, labelled));
        }
    }

    fn end(&self) -> Option<MistakeCursor> {
        let (key, labelled) = self.games.last()?;
        Some(MistakeCursor {
            key: *key,
            ply: labelled.last()?.ply,
        })
    }
}

/// `labelled` is in the order of play.
fn mistakes_in(game: Arc<StoredGame>, review: Review, labelled: Vec<LabelledMove>) -> Vec<Mistake> {
    let (mut labelled, mut mistakes) = (labelled.into_iter().peekable(), Vec::new());
    let mut before = game.game.header().start.clone();
    for (played, reviewed) in game.game.history().zip(review.moves) {
        let position = std::mem::replace(&mut before, played.position);
        if let Some(labelled) = labelled.next_if(|mv| mv.ply == played.ply.number) {
            mistakes.push(Mistake {
                game: game.clone(),
                position,
                reviewed,
                labelled,
            });
        }
    }
    mistakes
}
