//! An account with its ratings.

use super::account::Account;
use super::rating::Rating;
use super::rules::Kind;

/// An account as anyone may see it.
#[derive(Clone, Debug)]
pub struct Profile {
    pub account: Account,
    pub display_name: Option<String>,
    pub is_online: bool,
    /// For every kind, as of now.
    pub ratings: Vec<(Kind, Rating)>,
}

impl Profile {
    pub fn rating(&self, kind: Kind) -> Rating {
        self.ratings
            .iter()
            .find(|(of, _)| *of == kind)
            .map(|(_, rating)| *rating)
            .unwrap_or_default()
    }
}
