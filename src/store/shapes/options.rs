//! A game's kind and options, as in `{"ultimate":{"tiebreak":"draw","first":1}}`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{numbered_side, side_number};
use crate::domain::rules::{Choices, FIRST, Kind, Position};

/// What the first release wrote even at its default. Any other option is left out then, so that
/// adding one changes no header or fingerprint of the games that are already stored.
const ALWAYS_WRITTEN: [(Kind, &[&str]); 3] = [
    (Kind::TicTacToe, &["size", "win_length", "first"]),
    (Kind::Ultimate, &["tiebreak", "first"]),
    (Kind::Chess, &["chess960", "auto_claim"]),
];

#[derive(Serialize, Deserialize)]
pub struct OptionsShape(IndexMap<String, IndexMap<String, Value>>);

impl OptionsShape {
    pub fn new(start: &Position) -> OptionsShape {
        let (kind, chosen, mut values) = (start.kind(), start.options(), IndexMap::new());
        for spec in kind.facts().options {
            let (name, value) = (spec.name, chosen.get(spec.name));
            let is_always_written =
                |&(of, names): &(Kind, &[&str])| of == kind && names.contains(&name);
            if *value != spec.default_value() || ALWAYS_WRITTEN.iter().any(is_always_written) {
                let side = (name == FIRST).then(|| side_number(start.side_to_move()).into());
                values.insert(name.into(), side.unwrap_or_else(|| value.clone()));
            }
        }
        OptionsShape([(kind.name().into(), values)].into())
    }

    pub fn restore(mut self, start: &str) -> Option<Position> {
        let (kind, mut values) = self.0.pop()?;
        let (kind, mut options) = (Kind::from_name(&kind)?, Choices::default());
        for spec in kind.facts().options {
            let value = match values.swap_remove(spec.name) {
                Some(side) if spec.name == FIRST => {
                    kind.side_name(numbered_side(side.as_i64()?).ok()?).into()
                }
                Some(value) => value,
                None => spec.default_value(),
            };
            options = options.with(spec.name, value);
        }
        kind.restore(&options, start)
    }
}
