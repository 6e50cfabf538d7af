//! An offer of a game, to one account or to anyone.

use std::ops::RangeInclusive;

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::account::AccountName;
use super::game::{ChallengeId, Moment, Terms, TimeControl};
use super::rules::{PerSide, Side};

/// The one reason that the server gives itself, and which is therefore no message.
pub const ANOTHER_GAME_STARTED: &str = "Another game started.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum ChallengeStatus {
    Open,
    Accepted,
    Declined,
    Cancelled,
    Expired,
}

impl ChallengeStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct ChallengeRequest {
    /// As it was typed.
    pub to: Option<String>,
    pub side: Option<Side>,
    pub terms: Terms,
    pub rating_range: Option<RangeInclusive<u16>>,
    pub bars_giving_time: bool,
    pub lasts_ms: i64,
}

#[derive(Clone, Debug)]
pub struct Challenge {
    pub id: ChallengeId,
    pub status: ChallengeStatus,
    pub from: AccountName,
    /// Of a seek, whoever accepted it.
    pub to: Option<AccountName>,
    /// Whether it was open to anyone.
    pub is_seek: bool,
    /// The challenger's, unless that is left to chance.
    pub side: Option<Side>,
    pub terms: Terms,
    /// The ratings that may accept a seek.
    pub rating_range: Option<RangeInclusive<u16>>,
    /// Whether its players may not give each other time.
    pub bars_giving_time: bool,
    /// Settles whatever is left to chance.
    pub seed: u32,
    pub reason: Option<String>,
    pub created_at: Moment,
    pub expires_at: Moment,
}

impl Challenge {
    pub const LASTS_MS: i64 = 7 * 24 * 60 * 60 * 1000;
    pub const SEEK_LASTS_MS: i64 = 10 * 60 * 1000;

    /// It expires on time, whether or not that is stored yet.
    pub fn at(mut self, now: Moment) -> Challenge {
        if self.is_open() && now >= self.expires_at {
            self.status = ChallengeStatus::Expired;
        }
        self
    }

    pub fn is_open(&self) -> bool {
        self.status == ChallengeStatus::Open
    }

    /// Such a seek needs its owner at the board as soon as it is paired.
    pub fn is_live_seek(&self) -> bool {
        self.is_seek && self.terms.time_control.is_some_and(TimeControl::is_live)
    }

    /// The rating counts as it is shown, in whole points.
    pub fn admits(&self, rating: f64) -> bool {
        let range = self.rating_range.as_ref();
        range.is_none_or(|range| range.contains(&(rating.round() as u16)))
    }

    /// An unlisted seek is not, since its id would give its game away.
    pub fn is_public(&self) -> bool {
        self.is_seek && !self.terms.unlisted
    }

    /// As it was before anything settled it.
    pub fn reopened(self) -> Challenge {
        Challenge {
            status: ChallengeStatus::Open,
            to: self.to.filter(|_| !self.is_seek),
            reason: None,
            ..self
        }
    }

    pub fn involves(&self, account: AccountName) -> bool {
        self.from == account || self.to == Some(account)
    }

    /// Leaves out a reason that a player wrote, unless the reader `may_read` it. That of a public challenge is always left out.
    pub fn for_reader(mut self, may_read: bool) -> Challenge {
        let is_message = self.reason.as_deref() != Some(ANOTHER_GAME_STARTED);
        if is_message && (!may_read || self.is_public()) {
            self.reason = None;
        }
        self
    }

    pub fn challengers_side(&self) -> Side {
        self.side.unwrap_or(Side::BOTH[(self.seed >> 31) as usize])
    }

    pub fn players(&self, accepter: AccountName) -> PerSide<AccountName> {
        PerSide::from_fn(|side| {
            if side == self.challengers_side() {
                self.from
            } else {
                accepter
            }
        })
    }
}
