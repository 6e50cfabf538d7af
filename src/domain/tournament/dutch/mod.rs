//! FIDE's Dutch system (C.04.3, as of February 2026). Comments name its criteria, C1 to C21.
//!
//! Players are paired bracket by bracket, from the highest score down. Whoever is left over in one floats to the next.

mod bracket;
mod card;
mod matching;
mod wide;

use std::cmp::Reverse;

use super::Board;
use super::sheet::Sheet;
use bracket::Bracket;
use card::PairingCard;

/// The next round of those who are `present`, with the bye last. None if there is no legal pairing.
pub fn pair(sheets: &[Sheet], present: &[bool], is_last_round: bool) -> Option<Vec<Board>> {
    let field = Field::new(PairingCard::all(sheets, present, is_last_round))?;
    let (mut pairs, mut floaters, mut next) = (Vec::new(), Vec::new(), 0);
    while next < field.cards.len() {
        let residents = next..field.end_of_group(next);
        next = residents.end;
        let (paired, left) = Bracket::new(&field, &floaters, residents).pair();
        pairs.extend(
            paired
                .into_iter()
                .map(|(upper, lower)| (&field.cards[upper], &field.cards[lower])),
        );
        floaters = left;
    }
    pairs.sort_by_key(|(upper, lower)| {
        (
            Reverse((upper.score, lower.score)),
            upper.entrant.min(lower.entrant),
        )
    });
    let games = pairs
        .into_iter()
        .map(|(upper, lower)| card::seat(upper, lower));
    let byes = floaters
        .into_iter()
        .map(|rank| (field.cards[rank].entrant, None));
    Some(games.chain(byes).collect())
}

/// The players of a round by rank. If their number is odd, the rank after the last is the bye.
struct Field {
    cards: Vec<PairingCard>,
    /// C5: the lowest score that can have the bye.
    bye_score: Option<u32>,
}

impl Field {
    /// None if they cannot all be paired.
    fn new(cards: Vec<PairingCard>) -> Option<Field> {
        let mut scores = Vec::from_iter(cards.iter().rev().map(|card| Some(card.score)));
        scores.dedup();
        if cards.len().is_multiple_of(2) {
            scores = vec![None];
        }
        let mut field = Field {
            cards,
            bye_score: None,
        };
        let all = Vec::from_iter(0..field.end());
        for score in scores {
            field.bye_score = score;
            if field.can_pair_off(&all) {
                return Some(field);
            }
        }
        None
    }

    /// With the bye.
    fn end(&self) -> usize {
        self.cards.len().next_multiple_of(2)
    }

    /// The first rank with a lower score than this one.
    fn end_of_group(&self, rank: usize) -> usize {
        let score = self.cards.get(rank).map_or(0, |card| card.score);
        self.cards.partition_point(|card| card.score >= score)
    }

    /// C1 to C3. `upper` has the better rank.
    fn may_meet(&self, upper: usize, lower: usize) -> bool {
        let upper = &self.cards[upper];
        match self.cards.get(lower) {
            Some(lower) => upper.may_meet(lower),
            None => upper.may_have_bye && Some(upper.score) == self.bye_score,
        }
    }

    /// C4. The ranks are in order.
    fn can_pair_off(&self, ranks: &[usize]) -> bool {
        matching::is_perfect(ranks.len(), |upper, lower| {
            self.may_meet(ranks[upper], ranks[lower])
        })
    }
}
