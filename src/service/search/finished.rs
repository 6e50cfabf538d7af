//! The finished games that pass a filter, for work on their reviews.

use std::cmp::Reverse;

use super::{Search, SearchResult};
use crate::domain::card;
use crate::domain::insights::GameFacts;

use crate::domain::rules::Side;
use crate::service::Result;
use crate::store::games::{Filter, GameKey};

pub struct Match {
    pub key: GameKey,
    /// The seat of the filter's player.
    pub side: Option<Side>,
    pub facts: GameFacts,
}

#[derive(Default)]
pub struct Matches {
    /// The number of finished games that pass, and of those that are also wanted.
    pub finished: u64,
    pub wanted: usize,
    /// The last to be stored comes first.
    pub games: Vec<Match>,
}

impl Search {
    /// Gives up to `most` of the games that are wanted.
    pub async fn finished(
        &self,
        filter: &Filter,
        is_wanted: impl Fn(GameKey) -> bool + Send + 'static,
        most: usize,
    ) -> Result<SearchResult<Matches>> {
        self.run(filter, move |matcher| {
            let mut found = Matches::default();
            matcher.each(|hit| {
                let Some(outcome) = hit.card.outcome else {
                    return;
                };
                found.finished += 1;
                if !is_wanted(hit.key) {
                    return;
                }
                found.wanted += 1;
                if found.wanted <= most {
                    let opening = hit.card.opening.map(|text| matcher.catalog.texts.get(text));
                    found.games.push(Match {
                        key: hit.key,
                        side: hit.side,
                        facts: GameFacts {
                            kind: hit.card.kind,
                            outcome,
                            played_on: hit.card.played_on,
                            family: opening.map(|opening| card::family(opening).into()),
                        },
                    });
                }
            });
            found.games.sort_unstable_by_key(|game| Reverse(game.key));
            found
        })
        .await
    }

    pub async fn count_finished<Counts: Default + Send + 'static>(
        &self,
        filter: &Filter,
        count: impl Fn(&mut Counts, GameKey) + Send + 'static,
    ) -> Result<SearchResult<Counts>> {
        self.run(filter, move |matcher| {
            let mut counts = Counts::default();
            matcher.each(|hit| {
                if hit.card.outcome.is_some() {
                    count(&mut counts, hit.key);
                }
            });
            counts
        })
        .await
    }
}
