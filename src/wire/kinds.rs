use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::lists;
use crate::domain::game::Level;
use crate::domain::rules::{Kind, OptionSpec, Values};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Kinds {
    kinds: Vec<KindInfo>,
    features: Features,
}

/// What an operator can turn off.
#[derive(Clone, Debug, Serialize, ToSchema)]
struct Features {
    /// Whether players can write to each other.
    messages: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct KindInfo {
    #[schema(value_type = lists::KnownKind)]
    kind: &'static str,
    /// For showing to people.
    title: &'static str,
    sides: Vec<&'static str>,
    options: Vec<OptionInfo>,
    bot_levels: LevelRange,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct OptionInfo {
    name: &'static str,
    #[schema(value_type = lists::OptionType)]
    #[serde(rename = "type")]
    value_type: &'static str,
    description: &'static str,
    /// Of the option's type; null where it follows from another option.
    default: Value,
    #[schema(required)]
    minimum: Option<u8>,
    #[schema(required)]
    maximum: Option<u8>,
    /// The choices of a string option.
    #[schema(required)]
    values: Option<Vec<&'static str>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct LevelRange {
    minimum: u8,
    maximum: u8,
}

impl Kinds {
    pub fn all(has_messages: bool) -> Kinds {
        Kinds {
            kinds: Kind::ALL.into_iter().map(KindInfo::new).collect(),
            features: Features {
                messages: has_messages,
            },
        }
    }
}

impl KindInfo {
    fn new(kind: Kind) -> KindInfo {
        KindInfo {
            kind: kind.name(),
            title: kind.facts().title,
            sides: kind.side_names().into(),
            options: kind.facts().options.iter().map(OptionInfo::new).collect(),
            bot_levels: LevelRange {
                minimum: *Level::RANGE.start(),
                maximum: *Level::RANGE.end(),
            },
        }
    }
}

impl OptionInfo {
    fn new(spec: &OptionSpec) -> OptionInfo {
        let (value_type, minimum, maximum, values) = match spec.values {
            Values::Integer { least, most, .. } => ("integer", Some(least), Some(most), None),
            Values::Switch { .. } => ("boolean", None, None, None),
            Values::OneOf(names) => ("string", None, None, Some(names.into())),
        };
        OptionInfo {
            name: spec.name,
            value_type,
            description: spec.description,
            default: spec.default_value(),
            minimum,
            maximum,
            values,
        }
    }
}
