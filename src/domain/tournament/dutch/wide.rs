//! Weights that are wider than any built-in integer.
//!
//! Not `bnum`: with its integers, the widest matchings take a third longer.

use std::ops::{Add, AddAssign, Sub, SubAssign};

use integer_blossom::Weight;

/// A signed number in two's complement, with the lowest word first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Wide<WORDS> {
    /// `number` times two to the power of `bits`.
    pub fn shifted(number: i64, bits: u32) -> Self {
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
}
