//! The bodies of corrections and annotations.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::excerpt;
use crate::domain::game::{Correction, Invalid, Name, Note, read_outcome, read_side};
use crate::domain::rules::{Kind, Position, Reason};
use crate::formats::json::{read_date, strict};
use crate::formats::pgn;

/// A field that is left out stays as it is. An empty text clears a name, the date or the comment.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"names": {"white": "Réti, Richard"}, "tags": {"Event": "New York"}})))]
pub struct CorrectionRequest {
    /// By side.
    #[schema(value_type = Option<IndexMap<String, String>>)]
    #[serde(default, deserialize_with = "strict::map")]
    names: Option<IndexMap<String, Option<String>>>,
    /// A null value removes a tag, and those that are not named stay.
    #[serde(default, deserialize_with = "strict::map")]
    tags: Option<IndexMap<String, Option<String>>>,
    /// As 2026-03-01.
    played_on: Option<String>,
    /// Unless the board decides it.
    #[serde(default, deserialize_with = "strict::object")]
    outcome: Option<OutcomeRequest>,
    /// Before the first move.
    comment: Option<String>,
    unlisted: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OutcomeRequest {
    #[schema(value_type = lists::GameResult)]
    result: String,
    #[schema(value_type = Option<lists::SideName>)]
    winner: Option<String>,
    /// `recorded` by default.
    #[schema(value_type = Option<lists::ReasonName>)]
    reason: Option<String>,
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

impl CorrectionRequest {
    pub fn read(&self, kind: Kind) -> Result<Correction, Invalid> {
        let day = |text| {
            unless_empty(text)
                .map(|text| read_date("The field played_on", text))
                .transpose()
        };
        let outcome = |given: &OutcomeRequest| {
            read_outcome(
                kind,
                &given.result,
                given.winner.as_deref(),
                given.reason.as_deref().unwrap_or(Reason::Recorded.name()),
            )
        };
        let mut correction = Correction {
            tags: self.tags.clone().into_iter().flatten().collect(),
            played_on: self.played_on.as_deref().map(day).transpose()?,
            outcome: self.outcome.as_ref().map(outcome).transpose()?,
            comment: self
                .comment
                .as_deref()
                .map(|text| unless_empty(text).map(String::from)),
            unlisted: self.unlisted,
            ..Correction::default()
        };
        for (side, name) in self.names.iter().flatten() {
            let name = name
                .as_deref()
                .map(|name| unless_empty(name).map(Name::new).transpose());
            correction.names[read_side(kind, side)?] = name.transpose()?;
        }
        Ok(correction)
    }
}

/// All that is said of the move: a field that is left out is cleared.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"comment": "Best by test.", "nags": [1]})))]
pub struct AnnotationRequest {
    comment: Option<String>,
    /// PGN's numeric annotation glyphs, from 0 to 255.
    #[schema(value_type = Option<Vec<u32>>)]
    nags: Option<Vec<u8>>,
    /// Each as PGN text, played in this move's place. Its moves must be legal.
    variations: Option<Vec<String>>,
}

impl AnnotationRequest {
    /// The move was made in `before`. A variation that it has already is kept even if it is illegal.
    pub fn read(&self, before: &Position, stored: &[String]) -> Result<Note, Invalid> {
        let stored = HashSet::<&String>::from_iter(stored);
        let checked = |(typed, number): (&String, u32)| {
            if stored.contains(typed) {
                return Ok(typed.clone());
            }
            pgn::checked_variation(before, typed).map_err(|why| {
                Invalid::Options(format!(
                    "Variation {number}, \"{}\", does not fit. {why}",
                    excerpt(typed)
                ))
            })
        };
        Ok(Note {
            comment: self
                .comment
                .as_deref()
                .and_then(unless_empty)
                .map(String::from),
            nags: self.nags.clone().unwrap_or_default(),
            variations: self
                .variations
                .iter()
                .flatten()
                .zip(1..)
                .map(checked)
                .collect::<Result<_, _>>()?,
        })
    }
}
