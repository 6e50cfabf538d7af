//! The best matching of a graph under criteria of strictly falling importance.

use std::ops::{Add, AddAssign, Sub, SubAssign};

use integer_blossom::{Weight, max_weight_matching};

/// Whether all of `0..count` can be paired off. `may_meet` is given the lower index first.
pub fn is_perfect(count: usize, may_meet: impl Fn(usize, usize) -> bool) -> bool {
    let weight = |cell: usize| {
        i32::from(cell / count < cell % count && may_meet(cell / count, cell % count))
    };
    let weights = Vec::from_iter((0..count * count).map(weight));
    max_weight_matching(&weights, count)
        .iter()
        .all(Option::is_some)
}

/// Each criterion has its own field of bits in the weights, too wide for any sum of it to spill over.
#[derive(Clone)]
pub struct Graph<const WORDS: usize> {
    /// For each vertex that is left, its edges to later ones.
    rows: Vec<Option<Vec<(usize, Wide<WORDS>)>>>,
    pub free_bits: u32,
}

impl<const WORDS: usize> Graph<WORDS> {
    pub fn new(count: usize, may_meet: impl Fn(usize, usize) -> bool) -> Self {
        let row = |upper| {
            (upper + 1..count)
                .filter(|&lower| may_meet(upper, lower))
                .map(|lower| (lower, Wide::ZERO))
                .collect()
        };
        Graph {
            rows: (0..count).map(|upper| Some(row(upper))).collect(),
            // The solver doubles weights and needs a sign.
            free_bits: WORDS as u32 * u64::BITS - 5,
        }
    }

    /// Adds a criterion, below all so far: the greatest sum of `gain` over the matched edges.
    ///
    /// Gives false, and adds nothing, if there is no room. The first criteria must make every edge worth having.
    pub fn prefer(&mut self, gain: impl Fn(usize, usize) -> i64) -> bool {
        self.prefer_in(0..self.rows.len(), gain)
    }

    /// The same for the edges from one vertex to later ones.
    pub fn prefer_for(&mut self, upper: usize, gain: impl Fn(usize) -> i64) -> bool {
        self.prefer_in(upper..upper + 1, |_, lower| gain(lower))
    }

    fn prefer_in(
        &mut self,
        uppers: std::ops::Range<usize>,
        gain: impl Fn(usize, usize) -> i64,
    ) -> bool {
        let spread = |upper: usize| {
            let gains = self.rows[upper]
                .iter()
                .flatten()
                .map(|&(lower, _)| gain(upper, lower));
            let (least, most) = gains.fold((0, 0), |(least, most), gain| {
                (gain.min(least), gain.max(most))
            });
            most - least
        };
        let width = i64::BITS - uppers.clone().map(spread).sum::<i64>().leading_zeros();
        let Some(free_bits) = self.free_bits.checked_sub(width) else {
            return false;
        };
        self.free_bits = free_bits;
        for upper in uppers.filter(|_| width > 0) {
            for (lower, weight) in self.rows[upper].iter_mut().flatten() {
                *weight += Wide::shifted(gain(upper, *lower), free_bits);
            }
        }
        true
    }

    pub fn keep_edges(&mut self, keeps: impl Fn(usize, usize) -> bool) {
        for (upper, row) in self.rows.iter_mut().enumerate() {
            if let Some(row) = row {
                row.retain(|&(lower, _)| keeps(upper, lower));
            }
        }
    }

    pub fn remove(&mut self, vertex: usize) {
        self.rows[vertex] = None;
    }

    /// Each vertex's partner in a best matching.
    pub fn solve(&self) -> Vec<Option<usize>> {
        let left =
            Vec::from_iter((0..self.rows.len()).filter(|&vertex| self.rows[vertex].is_some()));
        let mut places = vec![None; self.rows.len()];
        for (place, &vertex) in left.iter().enumerate() {
            places[vertex] = Some(place);
        }
        let mut weights = vec![Wide::ZERO; left.len() * left.len()];
        for (place, row) in self.rows.iter().flatten().enumerate() {
            for &(lower, weight) in row {
                if let Some(column) = places[lower] {
                    weights[place * left.len() + column] = weight;
                }
            }
        }
        let partners = max_weight_matching(&weights, left.len());
        places
            .into_iter()
            .map(|place| Some(left[partners[place?]?]))
            .collect()
    }
}

/// A signed number in two's complement, with the lowest word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Wide<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Wide<WORDS> {
    /// `number` times two to the power of `bits`.
    fn shifted(number: i64, bits: u32) -> Self {
        let (lowest, low_words) = (
            (bits / u64::BITS) as usize,
            i128::from(number) << (bits % u64::BITS),
        );
        Wide(std::array::from_fn(|word| match word.checked_sub(lowest) {
            None => 0,
            Some(above) => (low_words >> (64 * above).min(127)) as u64,
        }))
    }
}

impl<const WORDS: usize> Ord for Wide<WORDS> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let by_top = self.0[WORDS - 1]
            .cast_signed()
            .cmp(&other.0[WORDS - 1].cast_signed());
        by_top.then_with(|| self.0.iter().rev().cmp(other.0.iter().rev()))
    }
}

impl<const WORDS: usize> PartialOrd for Wide<WORDS> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<const WORDS: usize> AddAssign for Wide<WORDS> {
    fn add_assign(&mut self, other: Self) {
        let mut carry = false;
        for (word, other) in self.0.iter_mut().zip(other.0) {
            (*word, carry) = word.carrying_add(other, carry);
        }
    }
}

impl<const WORDS: usize> SubAssign for Wide<WORDS> {
    fn sub_assign(&mut self, other: Self) {
        let mut borrow = false;
        for (word, other) in self.0.iter_mut().zip(other.0) {
            (*word, borrow) = word.borrowing_sub(other, borrow);
        }
    }
}

impl<const WORDS: usize> Add for Wide<WORDS> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl<const WORDS: usize> Sub for Wide<WORDS> {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self -= other;
        self
    }
}

impl<const WORDS: usize> Weight for Wide<WORDS> {
    const ZERO: Self = Wide([0; WORDS]);
    const ONE: Self = {
        let mut words = [0; WORDS];
        words[0] = 1;
        Wide(words)
    };

    fn inf() -> Self {
        Wide::shifted(1, WORDS as u32 * u64::BITS - 3)
    }

    fn double(self) -> Self {
        self + self
    }

    fn half(self) -> Self {
        Wide(std::array::from_fn(|word| match self.0.get(word + 1) {
            Some(above) => self.0[word] >> 1 | above << 63,
            None => (self.0[word].cast_signed() >> 1).cast_unsigned(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_numbers_carry_and_keep_their_sign_across_words() {
        let number = Wide::<4>::shifted;
        assert_eq!(number(3, 63) + number(1, 63), number(1, 65));
        assert_eq!(number(1, 130) - number(3, 129), number(-1, 129));
        assert_eq!(number(-5, 128).half(), number(-5, 127));
        assert!(
            number(-1, 200) < number(-1, 0)
                && number(-1, 0) < number(1, 0)
                && number(1, 0) < number(1, 64)
        );
    }

    #[test]
    fn no_sum_of_a_later_criterion_outweighs_an_earlier_one() {
        let mut graph = Graph::<4>::new(4, |_, _| true);
        graph.prefer(|_, _| 1);
        graph.prefer_for(0, |lower| i64::from(lower == 2));
        graph.prefer(|upper, lower| {
            if lower == upper + 1 {
                1 << 40
            } else {
                -(1 << 40)
            }
        });
        assert_eq!(graph.solve(), [2, 3, 0, 1].map(Some));
    }
}
