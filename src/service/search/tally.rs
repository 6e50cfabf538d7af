//! Counts the games that pass a filter: by result, opening and year, by next move, and by player.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::Datelike;

use super::catalog::Block;
use super::{Search, SearchResult};
use crate::domain::opening;
use crate::domain::rules::{Kind, Outcome, Position, Side};
use crate::domain::score::{Exploration, Score, Statistics, Tally};
use crate::domain::words::Phrase;
use crate::service::Result;
use crate::store::games::Filter;

/// A block keeps the counts of a position that so many of its games reached. Few positions can be that.
const COMMON_FROM: u64 = 64;

impl Search {
    pub async fn statistics(&self, filter: &Filter) -> Result<SearchResult<Statistics>> {
        let has_player = filter.player.is_some();
        self.run(filter, move |matcher| {
            let texts = &matcher.catalog.texts;
            let (mut total, mut years) = (Tally::default(), BTreeMap::<i32, Tally>::new());
            let mut by_text: Vec<Option<Box<Tally>>> = vec![None; texts.iter().len()];
            matcher.each(|hit| {
                let count =
                    |tally: &mut Tally| tally.add(hit.card.kind, hit.card.outcome, hit.side);
                count(&mut total);
                if let Some(opening) = hit.card.opening {
                    count(by_text[opening.index()].get_or_insert_default());
                }
                if let Some(day) = hit.card.played_on {
                    count(years.entry(day.year()).or_default());
                }
            });
            let named = |((text, _), tally): ((&str, _), Option<Box<Tally>>)| {
                let (tally, (eco, name)) = (*tally?, text.split_once(' ')?);
                Some((eco.to_owned(), name.to_owned(), tally))
            };
            let mut openings = Vec::from_iter(texts.iter().zip(by_text).filter_map(named));
            openings.sort_by_cached_key(|(eco, name, tally)| {
                (Reverse(tally.games()), eco.clone(), name.clone())
            });
            Statistics {
                total,
                families: families(&openings, has_player),
                openings,
                years: years.into_iter().collect(),
            }
        })
        .await
    }

    pub async fn explore(
        &self,
        position: Position,
        mut filter: Filter,
    ) -> Result<SearchResult<Exploration>> {
        let common = filter
            .is_just_a_kind()
            .then(|| (position.key(), position.variant()));
        filter.refinement.position = Some(position.clone());
        filter.refinement.is_variant_exact = true;
        let known = move |block: &Block| block.totals.lock().get(&common?).cloned();
        self.run_on(
            &filter,
            |block| known(block).is_none(),
            move |matcher| {
                let legal = position.numbered_moves();
                let numbers =
                    Vec::from_iter(legal.iter().map(|&(number, ..)| Some(number)).chain([None]));
                // By a move's number, its place among the legal ones. The place after those is for no move.
                let mut places = vec![legal.len() as u16; 1 << 16];
                for (place, &(number, ..)) in (0..).zip(&legal) {
                    places[usize::from(number)] = place;
                }
                let place_of = |next: Option<u16>| {
                    next.map_or(legal.len(), |number| places[usize::from(number)].into())
                };
                let (mut total, mut scores) =
                    (Score::default(), vec![Score::default(); numbers.len()]);
                for (number, block) in matcher.catalog.blocks.iter().enumerate() {
                    let totals = known(block).unwrap_or_else(|| {
                        let mut scores = vec![Score::default(); numbers.len()];
                        matcher.each_in(number, |hit| {
                            if let outcome @ Some(Outcome::Win(..) | Outcome::Draw(_)) =
                                hit.card.outcome
                            {
                                scores[place_of(hit.next)].add(outcome);
                            }
                        });
                        let is_common =
                            scores.iter().map(|score| score.games).sum::<u64>() >= COMMON_FROM;
                        let totals = Vec::from_iter(
                            numbers
                                .iter()
                                .copied()
                                .zip(scores)
                                .filter(|(_, score)| score.games > 0),
                        );
                        block.totals.lock().extend(
                            common
                                .filter(|_| is_common)
                                .map(|key| (key, totals.clone())),
                        );
                        totals
                    });
                    for (next, score) in totals {
                        scores[place_of(next)] += score;
                        total += score;
                    }
                }
                let played = legal
                    .into_iter()
                    .zip(scores)
                    .filter(|(_, score)| score.games > 0);
                let mut moves = Vec::from_iter(
                    played.map(|((_, text, notation), score)| (text, notation, score)),
                );
                moves.sort_by_key(|&(_, notation, score)| (Reverse(score.games), notation));
                Exploration {
                    position,
                    total,
                    moves,
                }
            },
        )
        .await
    }

    /// The players of listed games that `phrase` finds, each with their number of games, the most first.
    pub async fn names(
        &self,
        phrase: Phrase,
        most: usize,
    ) -> Result<SearchResult<Vec<(String, u32)>>> {
        self.run(&Filter::default(), move |matcher| {
            let texts = &matcher.catalog.texts;
            let mut games = vec![0; texts.iter().len()];
            matcher.each(|hit| {
                let [first, second] = hit.card.names;
                for name in first.into_iter().chain(second.filter(|_| second != first)) {
                    games[name.index()] += 1;
                }
            });
            let found = texts
                .iter()
                .zip(games)
                .filter(|&((_, words), games)| games > 0 && phrase.is_in(words));
            let mut found = Vec::from_iter(found.map(|((name, _), games)| (Reverse(games), name)));
            found.sort_unstable();
            found
                .into_iter()
                .take(most)
                .map(|(Reverse(games), name)| (name.into(), games))
                .collect()
        })
        .await
    }
}

/// Adds up the openings of each family, and with a player, of each side that the player had.
fn families(
    openings: &[(String, String, Tally)],
    has_player: bool,
) -> Vec<(String, Option<&'static str>, Tally)> {
    let mut families = BTreeMap::<_, Tally>::new();
    for (_, name, tally) in openings {
        *families.entry(opening::family(name)).or_default() += tally;
    }
    let mut rows = Vec::new();
    for (family, tally) in families {
        if !has_player {
            rows.push((family.to_owned(), None, tally));
            continue;
        }
        for side in Side::BOTH {
            // Only chess has named openings.
            let name = Kind::Chess.side_name(side);
            rows.push((family.to_owned(), Some(name), tally.seated(side)));
        }
    }
    rows.retain(|(.., tally)| tally.games() > 0);
    rows.sort_by_key(|(.., tally)| Reverse(tally.games()));
    rows
}
