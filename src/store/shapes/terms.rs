//! The stored form of a future game's terms, and of a challenge's other details.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::options::OptionsShape;
use super::setup::ClockShape;
use super::{bad, from_json, hash64, numbered_side, side_number, to_json};
use crate::domain::challenge::Challenge;
use crate::domain::game::{Damaged, Terms};
use crate::domain::rules::{Choices, Kind, Side};

#[derive(Serialize, Deserialize)]
pub(super) struct TermsShape {
    kind: String,
    options: IndexMap<String, Value>,
    position: Option<String>,
    clock: Option<ClockShape>,
    rated: bool,
    unlisted: bool,
}

impl TermsShape {
    pub fn new(terms: &Terms) -> TermsShape {
        TermsShape {
            kind: terms.kind.name().into(),
            options: terms
                .options
                .iter()
                .map(|(name, value)| (name.into(), value.clone()))
                .collect(),
            position: terms.position.clone(),
            clock: terms.time_control.map(ClockShape::new),
            rated: terms.rated,
            unlisted: terms.unlisted,
        }
    }

    pub fn read(mut self) -> Result<Terms, Damaged> {
        let kind = Kind::from_name(&self.kind).ok_or_else(|| bad("kind"))?;
        let mut options = Choices::default();
        for spec in kind.facts().options {
            options = options.with(spec.name, self.options.swap_remove(spec.name));
        }
        Ok(Terms {
            kind,
            options,
            position: self.position,
            time_control: self.clock.map(ClockShape::read),
            rated: self.rated,
            unlisted: self.unlisted,
        })
    }
}

/// Equal for the same terms, however they were spelled.
pub fn terms_hash(terms: &Terms) -> i64 {
    // Two seeds tell a start that is left to chance from one that is fixed.
    let starts = [0, 1].map(|seed| {
        terms
            .start(seed)
            .ok()
            .map(|start| (OptionsShape::new(&start), start.text()))
    });
    hash64(&[&to_json(&(
        starts,
        terms.time_control.map(ClockShape::new),
        terms.rated,
        terms.unlisted,
    ))])
}

#[derive(Serialize, Deserialize)]
struct ChallengeShape {
    side: Option<i64>,
    terms: TermsShape,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating_range: Option<(u16, u16)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    bars_giving_time: bool,
    #[serde(rename = "dice")]
    seed: u32,
    reason: Option<String>,
}

/// What no query asks of a challenge.
pub struct ChallengeDetails {
    pub side: Option<Side>,
    pub terms: Terms,
    pub rating_range: Option<RangeInclusive<u16>>,
    pub bars_giving_time: bool,
    pub seed: u32,
    pub reason: Option<String>,
}

impl ChallengeDetails {
    pub fn write(challenge: &Challenge) -> String {
        to_json(&ChallengeShape {
            side: challenge.side.map(side_number),
            terms: TermsShape::new(&challenge.terms),
            rating_range: challenge
                .rating_range
                .clone()
                .map(RangeInclusive::into_inner),
            bars_giving_time: challenge.bars_giving_time,
            seed: challenge.seed,
            reason: challenge.reason.clone(),
        })
    }

    pub fn read(json: &str) -> Result<ChallengeDetails, Damaged> {
        let ChallengeShape {
            side,
            terms,
            rating_range,
            bars_giving_time,
            seed,
            reason,
        } = from_json("challenge", json)?;
        Ok(ChallengeDetails {
            side: side.map(numbered_side).transpose()?,
            terms: terms.read()?,
            rating_range: rating_range.map(|(low, high)| low..=high),
            bars_giving_time,
            seed,
            reason,
        })
    }
}
