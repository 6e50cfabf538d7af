//! What a player's earlier rounds mean for the next, and who gets which side.

use std::cmp::{Ordering, Reverse};

use super::Board;
use crate::domain::rules::Side;
use crate::domain::tournament::sheet::{DRAW, Entry, Sheet, WIN, score};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Mild,
    Strong,
    Absolute,
}

pub struct PairingCard {
    pub entrant: usize,
    /// From 1, among those who have been paired or are now.
    number: usize,
    pub score: u32,
    /// In the games that were played, in order.
    sides: Vec<Side>,
    opponents: Vec<usize>,
    /// Games on the first side less those on the second.
    pub balance: i32,
    pub preference: Option<(Side, Strength)>,
    /// In the last round, and in the one before.
    pub floats: [Option<Float>; 2],
    pub unplayed: usize,
    pub may_have_bye: bool,
    /// With more than half the points before the last round.
    pub is_top_scorer: bool,
}

impl PairingCard {
    /// Of those who are present, by rank.
    pub fn all(sheets: &[Sheet], present: &[bool], is_last_round: bool) -> Vec<PairingCard> {
        let takes_part = |&entrant: &usize| {
            let was_paired =
                |entry: &Entry| !matches!(entry, Entry::Absent | Entry::RequestedBye { .. });
            present[entrant] || sheets[entrant].iter().any(was_paired)
        };
        let numbered = (0..sheets.len())
            .filter(takes_part)
            .zip(1..)
            .filter(|&(entrant, _)| present[entrant]);
        let mut cards = Vec::from_iter(
            numbered
                .map(|(entrant, number)| PairingCard::new(sheets, entrant, number, is_last_round)),
        );
        cards.sort_by_key(|card| Reverse(card.score));
        cards
    }

    fn new(sheets: &[Sheet], entrant: usize, number: usize, is_last_round: bool) -> PairingCard {
        let sheet = &sheets[entrant];
        let played = sheet.iter().filter_map(|&entry| match entry {
            Entry::Played { opponent, side, .. } => Some((side, opponent)),
            _ => None,
        });
        let (sides, opponents): (Vec<_>, Vec<_>) = played.unzip();
        let balance = sides
            .iter()
            .map(|&side| if side == Side::One { 1 } else { -1 })
            .sum();
        PairingCard {
            entrant,
            number,
            score: score(sheet),
            preference: preference(&sides, balance),
            floats: [1, 2].map(|ago| float(sheets, entrant, sheet.len().checked_sub(ago)?)),
            unplayed: sheet.len() - sides.len(),
            may_have_bye: sheet.iter().all(|entry| {
                !matches!(entry, Entry::Bye { .. } | Entry::Forfeit { score: WIN, .. })
            }),
            is_top_scorer: is_last_round && score(sheet) > DRAW * sheet.len() as u32,
            sides,
            opponents,
            balance,
        }
    }

    /// The weaker of two preferences for the same side, one of which must go unmet.
    pub fn clash(&self, other: &PairingCard) -> Option<Strength> {
        let ((side, strength), (other_side, other_strength)) =
            self.preference.zip(other.preference)?;
        (side == other_side).then_some(strength.min(other_strength))
    }

    pub fn may_meet(&self, other: &PairingCard) -> bool {
        let has_sides = self.clash(other) != Some(Strength::Absolute)
            || self.is_top_scorer
            || other.is_top_scorer;
        has_sides && !self.opponents.contains(&other.entrant)
    }

    pub fn had_twice_running(&self, side: Side) -> bool {
        self.sides.ends_with(&[side; 2])
    }
}

fn preference(sides: &[Side], balance: i32) -> Option<(Side, Strength)> {
    let last = *sides.last()?;
    let due = if balance < 0 { Side::One } else { Side::Two };
    Some(match balance.abs() {
        2.. => (due, Strength::Absolute),
        _ if sides.ends_with(&[last; 2]) => (last.opponent(), Strength::Absolute),
        1 => (due, Strength::Strong),
        _ => (last.opponent(), Strength::Mild),
    })
}

/// `round` counts from 0.
fn float(sheets: &[Sheet], entrant: usize, round: usize) -> Option<Float> {
    let before = |entrant: usize| score(&sheets[entrant][..round]);
    match sheets[entrant][round] {
        Entry::Played { opponent, .. } => match before(entrant).cmp(&before(opponent)) {
            Ordering::Greater => Some(Float::Down),
            Ordering::Less => Some(Float::Up),
            Ordering::Equal => None,
        },
        Entry::Bye { .. } => Some(Float::Down),
        unplayed => (unplayed.score() > 0).then_some(Float::Down),
    }
}

/// The side of `upper`, who has the better rank (article 5.2).
pub fn side_of(upper: &PairingCard, lower: &PairingCard) -> Side {
    let claim = |card: &PairingCard| {
        card.preference
            .map(|(_, strength)| (strength, card.balance.abs()))
    };
    let granted = |card: &PairingCard| card.preference.map(|(side, _)| side);
    let by_history = || {
        let mut rounds = upper.sides.iter().rev().zip(lower.sides.iter().rev());
        rounds
            .find(|(own, other)| own != other)
            .map(|(_, &other)| other)
    };
    let side = match claim(upper).cmp(&claim(lower)) {
        Ordering::Less => granted(lower).map(Side::opponent),
        Ordering::Equal if upper.clash(lower).is_some() => by_history().or(granted(upper)),
        Ordering::Equal | Ordering::Greater => granted(upper),
    };
    side.unwrap_or(Side::BOTH[1 - upper.number % 2])
}

pub fn seat(upper: &PairingCard, lower: &PairingCard) -> Board {
    match side_of(upper, lower) {
        Side::One => (upper.entrant, Some(lower.entrant)),
        Side::Two => (lower.entrant, Some(upper.entrant)),
    }
}
