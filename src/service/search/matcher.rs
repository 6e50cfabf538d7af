//! Applies a filter to the catalog's cards.

use super::catalog::{Catalog, Text, Texts};
use crate::domain::card::Card;
use crate::domain::opening;
use crate::domain::rules::{Outcome, Side};
use crate::domain::words::{Phrase, Words};
use crate::store::folded;
use crate::store::games::{Filter, GameKey, NameTest, Player, PlayerResult, Refinement};
use crate::store::index::Postings;

/// A game that passes.
pub struct Hit<'a> {
    pub key: GameKey,
    pub card: &'a Card<Text>,
    /// The seat of the filter's player.
    pub side: Option<Side>,
    /// The number of the move that was played on first reaching the filter's position.
    pub next: Option<u16>,
}

/// For each of the catalog's texts, whether it passes. Without a test, even a missing text does.
struct TextFilter(Option<Vec<bool>>);

impl TextFilter {
    fn new<T>(
        texts: &Texts,
        wanted: Option<T>,
        test: impl Fn(&T, &str, &Words) -> bool,
    ) -> TextFilter {
        TextFilter(wanted.map(|wanted| {
            texts
                .iter()
                .map(|(text, words)| test(&wanted, text, words))
                .collect()
        }))
    }

    fn with_words(texts: &Texts, phrase: &Option<Phrase>) -> TextFilter {
        TextFilter::new(texts, phrase.as_ref(), |phrase, _, words| {
            phrase.is_in(words)
        })
    }

    fn has(&self, text: Option<Text>) -> bool {
        (self.0.as_ref()).is_none_or(|passing| text.is_some_and(|text| passing[text.index()]))
    }
}

pub struct Matcher<'a> {
    pub catalog: &'a Catalog,
    filter: &'a Filter,
    /// The key of the filter's position, and what the stored blocks have on it.
    position: Option<(u64, Postings)>,
    variant: Option<u8>,
    /// By key, how many of the sets have the game; it must be in all of them.
    in_sets: (Vec<u8>, usize),
    player: TextFilter,
    opponent: TextFilter,
    event: TextFilter,
    eco: TextFilter,
    opening: TextFilter,
    family: TextFilter,
}

impl<'a> Matcher<'a> {
    /// `sets` have the games that pass each of the conditions that only SQL can test.
    pub fn new(
        catalog: &'a Catalog,
        filter: &'a Filter,
        sets: &[Vec<GameKey>],
        postings: Option<Postings>,
    ) -> Matcher<'a> {
        let Refinement {
            opponent,
            event,
            eco,
            opening,
            family,
            position,
            is_variant_exact,
            ratings: _, // In `passes`.
        } = &filter.refinement;
        let (texts, position) = (&catalog.texts, position.as_ref());
        let mut counts =
            vec![0; sets.len().min(1) * catalog.blocks.len() * GameKey::BLOCK_SIZE as usize];
        for key in sets.iter().flatten() {
            if let Some(count) = counts.get_mut(key.0 as usize) {
                *count += 1;
            }
        }
        Matcher {
            catalog,
            filter,
            position: position.map(|position| position.key()).zip(postings),
            variant: position
                .filter(|_| *is_variant_exact)
                .map(|position| position.variant()),
            in_sets: (counts, sets.len()),
            player: TextFilter::new(texts, filter.player.as_ref(), |player, name, words| {
                match &player.name {
                    NameTest::Whole(whole) => folded(name) == *whole,
                    NameTest::Part(part) => folded(name).contains(part),
                    NameTest::Words(phrase) => phrase.is_in(words),
                    NameTest::Account(account) => name.eq_ignore_ascii_case(account.as_str()),
                }
            }),
            opponent: TextFilter::with_words(texts, opponent),
            event: TextFilter::with_words(texts, event),
            eco: TextFilter::new(texts, eco.as_ref(), |range, opening, _| {
                opening.get(..3).is_some_and(|code| {
                    (range.start().as_str()..=range.end().as_str()).contains(&code)
                })
            }),
            opening: TextFilter::with_words(texts, opening),
            family: TextFilter::new(texts, family.as_ref(), |family, text, _| {
                let name = text.split_once(' ').map_or("", |(_eco, name)| name);
                folded(opening::family(name)) == **family
            }),
        }
    }

    pub fn blocks(&self) -> usize {
        self.catalog.blocks.len()
    }

    pub fn each(&self, mut visit: impl FnMut(Hit)) {
        for block in 0..self.blocks() {
            self.each_in(block, &mut visit);
        }
    }

    /// In no order.
    pub fn each_in(&self, number: usize, mut visit: impl FnMut(Hit)) {
        let block = &self.catalog.blocks[number];
        let (since, until) = (self.filter.since, self.filter.until);
        let overlaps =
            |(first, last)| since <= Some(last) && until.is_none_or(|until| first <= until);
        if since.or(until).is_some() && !block.days.is_some_and(overlaps) {
            return;
        }
        let mut consider = |offset: usize, next| {
            let key = GameKey::new(number as i64, offset);
            if let Some(Some(card)) = block.cards.get(offset)
                && self.passes(key, card)
                && let Some(side) = self.seat(card)
            {
                visit(Hit {
                    key,
                    card,
                    side,
                    next,
                });
            }
        };
        let Some((key, postings)) = &self.position else {
            for offset in 0..block.cards.len() {
                consider(offset, None);
            }
            return;
        };
        for (offset, next) in postings.in_block(number as i64) {
            if block.fresh.is_empty()
                || !block
                    .fresh
                    .contains_key(&GameKey::new(number as i64, offset))
            {
                consider(offset, next);
            }
        }
        for (game, fresh) in &block.fresh {
            if let Some(first) = fresh.visits.iter().find(|visit| visit.key == *key) {
                consider(game.offset(), first.next);
            }
        }
    }

    #[inline]
    fn passes(&self, key: GameKey, card: &Card<Text>) -> bool {
        let Filter {
            kind,
            status,
            result,
            winner,
            reason,
            since,
            until,
            with_unlisted,
            refinement,
            // In `in_sets`.
            ids: _,
            tags: _,
            import: _,
            account: _,
            tournament: _,
            reviewed: _,
            // In `seat`.
            player: _,
        } = self.filter;
        let (outcome, (counts, sets)) = (card.outcome, &self.in_sets);
        let won_by = || Some(card.kind.side_name(outcome?.winner()?));
        self.event.has(card.event)
            && self.eco.has(card.opening)
            && self.opening.has(card.opening)
            && self.family.has(card.opening)
            && (!card.unlisted || *with_unlisted)
            && (*sets == 0 || usize::from(counts[key.0 as usize]) == *sets)
            && kind.is_none_or(|kind| kind == card.kind)
            && self.variant.is_none_or(|variant| variant == card.variant)
            && status.is_none_or(|status| status == card.status)
            && (result.is_none() || *result == outcome.map(Outcome::result))
            && (reason.is_none() || *reason == outcome.map(Outcome::reason))
            && (winner.is_none() || *winner == won_by())
            && since.is_none_or(|first| card.played_on >= Some(first))
            && until.is_none_or(|last| card.played_on.is_some_and(|day| day <= last))
            && (refinement.ratings.as_ref()).is_none_or(|range| {
                card.ratings
                    .is_some_and(|(low, high)| range.contains(&low) && range.contains(&high))
            })
    }

    /// None if the filter has a player who has no seat here.
    #[inline]
    fn seat(&self, card: &Card<Text>) -> Option<Option<Side>> {
        let Some(Player {
            name,
            side: side_name,
            result,
        }) = &self.filter.player
        else {
            return Some(None);
        };
        let sits = |&side: &Side| {
            self.player.has(card.names[side as usize])
                && (card.are_accounts[side as usize] || !matches!(name, NameTest::Account(_)))
                && self.opponent.has(card.names[side.opponent() as usize])
                && side_name.is_none_or(|name| name == card.kind.side_name(side))
                && (result.is_none() || *result == result_for(side, card.outcome))
        };
        Side::BOTH.into_iter().find(sits).map(Some)
    }
}

fn result_for(side: Side, outcome: Option<Outcome>) -> Option<PlayerResult> {
    match outcome? {
        Outcome::Win(winner, _) if winner == side => Some(PlayerResult::Win),
        Outcome::Win(..) => Some(PlayerResult::Loss),
        Outcome::Draw(_) => Some(PlayerResult::Draw),
        Outcome::NoResult(_) => None,
    }
}
