use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::lists;
use crate::domain::game::Level;
use crate::domain::rules::{Kind, OptionSpec, Values};

/// What can be played on this server.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Kinds {
    /// The kinds of game.
    kinds: Vec<KindInfo>,
    /// Which optional features are on.
    features: Features,
}

/// The features that a server's operator can turn off.
#[derive(Clone, Debug, Serialize, ToSchema)]
struct Features {
    /// Whether players can write to each other.
    messages: bool,
}

/// A kind of game, with all that a form for a new game needs.
#[derive(Clone, Debug, Serialize, ToSchema)]
struct KindInfo {
    /// The name to send as `kind`, such as `tic_tac_toe`.
    #[schema(value_type = lists::KnownKind)]
    kind: &'static str,
    /// The name to show to people, such as `Tic-tac-toe`.
    title: &'static str,
    /// The names of the two sides, such as `white` and `black`.
    sides: Vec<&'static str>,
    /// The options that a game of this kind accepts.
    options: Vec<OptionInfo>,
    /// The levels at which the server's bot can play it.
    bot_levels: LevelRange,
}

/// One option of a kind of game.
#[derive(Clone, Debug, Serialize, ToSchema)]
struct OptionInfo {
    /// The option's key in `options`, such as `size`.
    name: &'static str,
    /// The JSON type of its value.
    #[schema(value_type = lists::OptionType)]
    #[serde(rename = "type")]
    value_type: &'static str,
    /// What the option does, as a sentence for a person.
    description: &'static str,
    /// The value that is used if you give none. It is null if that depends on another option, as
    /// `win_length` depends on `size`.
    default: Value,
    /// The lowest value of an integer option. It is null for other types.
    #[schema(required)]
    minimum: Option<u8>,
    /// The highest value of an integer option. It is null for other types.
    #[schema(required)]
    maximum: Option<u8>,
    /// The values that a string option accepts. It is null for other types.
    #[schema(required)]
    values: Option<Vec<&'static str>>,
}

/// The levels of the server's bot.
#[derive(Clone, Debug, Serialize, ToSchema)]
struct LevelRange {
    /// The weakest level.
    minimum: u8,
    /// The strongest level.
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
