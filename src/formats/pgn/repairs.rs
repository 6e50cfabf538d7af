//! What reading one game had to repair, doubt or ignore.

use crate::formats::{Doubt, Warning};

#[derive(Clone, Default)]
pub struct Repairs {
    /// The first of each sort.
    pub warnings: Vec<Warning>,
}

impl Repairs {
    pub fn warn(&mut self, doubt: Doubt, detail: impl ToString) {
        if self.warnings.iter().all(|earlier| earlier.doubt != doubt) {
            let detail = detail.to_string();
            self.warnings.push(Warning { doubt, detail });
        }
    }
}
