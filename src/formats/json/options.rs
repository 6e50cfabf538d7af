//! Reads an `options` object, taking each option's type from the kinds.

use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::domain::rules::{Choices, OptionSpec, Values};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub choices: Choices,
    /// Names that no kind has: a request is refused for one, while an answer or a file may gain them.
    pub unknown: Vec<String>,
}

impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Options, D::Error> {
        from.deserialize_map(Options::default())
    }
}

impl<'de> Visitor<'de> for Options {
    type Value = Options;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("struct Options")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Options, A::Error> {
        while let Some(name) = entries.next_key::<String>()? {
            let Some(spec) = OptionSpec::all().find(|spec| spec.name == name) else {
                entries.next_value::<IgnoredAny>()?;
                self.unknown.push(name);
                continue;
            };
            if self.choices.mention(spec.name) {
                return Err(Error::duplicate_field(spec.name));
            }
            let value: Value = match spec.values {
                Values::Integer { .. } => entries.next_value::<Option<i64>>()?.into(),
                Values::Switch { .. } => entries.next_value::<Option<bool>>()?.into(),
                Values::OneOf(_) => entries.next_value::<Option<String>>()?.into(),
            };
            self.choices = self.choices.with(spec.name, value);
        }
        Ok(self)
    }
}
