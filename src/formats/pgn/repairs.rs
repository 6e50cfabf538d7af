//! What reading one game had to repair, doubt or ignore.

use crate::formats::{Doubt, Warning};

#[derive(Clone, Default)]
pub struct Repairs {
    /// The first of each sort.
    pub warnings: Vec<Warning>,
    /// Whether a [correction](Repairs::corrects) was made.
    pub has_corrected: bool,
    is_former: bool,
}

impl Repairs {
    /// For reading a game as release 0.1.0 did, to find the copy that it may have stored.
    pub fn former() -> Repairs {
        Repairs {
            is_former: true,
            ..Repairs::default()
        }
    }

    /// To be asked before reading something differently that release 0.1.0 accepted.
    pub fn corrects(&mut self) -> bool {
        self.has_corrected = true;
        !self.is_former
    }

    pub fn warn(&mut self, doubt: Doubt, detail: impl ToString) {
        if self.warnings.iter().all(|earlier| earlier.doubt != doubt) {
            let detail = detail.to_string();
            self.warnings.push(Warning { doubt, detail });
        }
    }
}
