//! The kinds' options, as query parameters.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::schema::{ObjectBuilder, Type};

use crate::api::params::{self, NO_LIMIT};
use crate::domain::rules::{Choices, OptionSpec, Values};

#[derive(Default)]
pub struct OptionParams(pub Choices);

#[derive(Deserialize)]
#[serde(transparent)]
struct Integer(#[serde(deserialize_with = "params::number::<_, 0, NO_LIMIT>")] Option<i64>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Switch(#[serde(deserialize_with = "params::flag")] Option<bool>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Word(#[serde(deserialize_with = "params::text")] Option<String>);

impl<'de> Deserialize<'de> for OptionParams {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<OptionParams, D::Error> {
        from.deserialize_map(OptionParams::default())
    }
}

impl<'de> Visitor<'de> for OptionParams {
    type Value = OptionParams;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("options")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<OptionParams, A::Error> {
        while let Some(name) = entries.next_key::<String>()? {
            let Some(spec) = OptionSpec::all().find(|spec| spec.name == name) else {
                entries.next_value::<IgnoredAny>()?;
                continue;
            };
            let value: Value = match spec.values {
                Values::Integer { .. } => entries.next_value::<Integer>()?.0.into(),
                Values::Switch { .. } => entries.next_value::<Switch>()?.0.into(),
                Values::OneOf(_) => entries.next_value::<Word>()?.0.into(),
            };
            self.0 = self.0.with(spec.name, value);
        }
        Ok(self)
    }
}

impl IntoParams for OptionParams {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let mut specs = Vec::from_iter(OptionSpec::all());
        specs.sort_by_key(|spec| spec.name);
        specs.dedup_by_key(|spec| spec.name);
        let parameter = |spec: &OptionSpec| {
            let schema = match spec.values {
                Values::Integer { .. } => ObjectBuilder::new().schema_type(Type::Integer),
                Values::Switch { .. } => ObjectBuilder::new().schema_type(Type::Boolean),
                Values::OneOf(names) => ObjectBuilder::new()
                    .schema_type(Type::String)
                    .enum_values(Some(names.to_vec())),
            };
            let parameter = ParameterBuilder::new()
                .name(spec.name)
                .parameter_in(ParameterIn::Query);
            parameter
                .description(Some(spec.description))
                .schema(Some(schema))
                .build()
        };
        specs.into_iter().map(parameter).collect()
    }
}
