//! Collects the warnings about what had to be repaired, guessed or ignored in one game.

use crate::formats::{Warning, WarningCode};

#[derive(Clone, Default)]
pub struct Repairs {
    /// The first of each code.
    pub warnings: Vec<Warning>,
}

impl Repairs {
    pub fn warn(&mut self, code: WarningCode, detail: impl ToString) {
        if self.warnings.iter().all(|earlier| earlier.code != code) {
            let detail = detail.to_string();
            self.warnings.push(Warning { code, detail });
        }
    }

    pub fn drop_stray_brace(&mut self) {
        let detail = "A } that closes no comment is left out.";
        self.warn(WarningCode::CommentBraces, detail);
    }
}
