//! Move numbers. They are optional, but where they are given they show that no move is missing.

use crate::domain::rules::Side;

#[derive(Clone, Copy, Default)]
pub struct Numbers {
    /// 1 if black begins, else 0.
    skipped_plies: i64,
    /// The number of the first move, once the text has told it.
    first: Option<i64>,
    /// The first number that does not fit, after the one that would.
    pub misfit: Option<(i64, i64)>,
}

impl Numbers {
    pub fn new(first_side: Side) -> Numbers {
        Numbers {
            skipped_plies: first_side as i64,
            ..Numbers::default()
        }
    }

    pub fn first(&self) -> Option<i64> {
        self.first
    }

    /// The number of the move that follows so many plies, counting on from `usual` if none was told.
    pub fn after(&self, plies: usize, usual: i64) -> i64 {
        self.first.unwrap_or(usual) + (self.skipped_plies + plies as i64) / 2
    }

    pub fn is_blacks_turn(&self, plies: usize) -> bool {
        (self.skipped_plies + plies as i64) % 2 == 1
    }

    /// What stands before the move that follows so many plies: `12.` or `12...`.
    pub fn label(&self, plies: usize) -> String {
        let dots = if self.is_blacks_turn(plies) {
            "..."
        } else {
            "."
        };
        format!("{}{dots}", self.after(plies, 1).max(1))
    }

    /// Notes a number that follows so many plies. True if it proves that none is missing before it.
    pub fn note(&mut self, digits: &str, black: bool, plies: usize) -> bool {
        if digits.is_empty() {
            return false;
        }
        let number = i64::from(digits.parse().unwrap_or(u32::MAX));
        if plies == 0 {
            self.first = Some(number);
        }
        if self.first.is_none() {
            self.first = Some(number - self.after(plies, 0));
            return false;
        }
        let expected = self.after(plies, 0);
        if number != expected {
            self.misfit.get_or_insert((expected, number));
        }
        number == expected && black == self.is_blacks_turn(plies)
    }
}
