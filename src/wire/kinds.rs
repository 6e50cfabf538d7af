use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::domain::game::Level;
use crate::domain::rules::Kind;
use crate::domain::rules::tic_tac_toe::SIZES;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Kinds {
    kinds: Vec<KindInfo>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
struct KindInfo {
    kind: &'static str,
    /// For showing to people.
    title: &'static str,
    sides: Vec<&'static str>,
    options: Vec<OptionInfo>,
    bot_levels: LevelRange,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
struct OptionInfo {
    name: &'static str,
    /// `integer`, `boolean` or `string`.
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
    pub fn all() -> Kinds {
        Kinds {
            kinds: Kind::ALL.into_iter().map(KindInfo::new).collect(),
        }
    }
}

impl KindInfo {
    fn new(kind: Kind) -> KindInfo {
        let first =
            || OptionInfo::choice("first", "The side that moves first.", &["x", "o", "random"]);
        let (title, options) = match kind {
            Kind::TicTacToe => (
                "Tic-tac-toe",
                vec![
                    OptionInfo::length(
                        "size",
                        "The number of rows and of columns.",
                        (*SIZES.start()).into(),
                    ),
                    OptionInfo::length(
                        "win_length",
                        "The marks in a row that win: at most, and by default, the size.",
                        Value::Null,
                    ),
                    first(),
                ],
            ),
            Kind::Ultimate => (
                "Ultimate tic-tac-toe",
                vec![
                    OptionInfo::choice(
                        "tiebreak",
                        "What decides when all boards close without a line.",
                        &["draw", "most_boards"],
                    ),
                    first(),
                ],
            ),
            Kind::Chess => (
                "Chess",
                vec![
                    OptionInfo::switch(
                        "chess960",
                        "Chess960: without a position, one of the 960 starts is drawn.",
                    ),
                    OptionInfo::switch(
                        "auto_claim",
                        "Ends the game at threefold repetition or fifty moves with no claim.",
                    ),
                ],
            ),
        };
        KindInfo {
            kind: kind.name(),
            title,
            sides: kind.side_names().into(),
            options,
            bot_levels: LevelRange {
                minimum: *Level::RANGE.start(),
                maximum: *Level::RANGE.end(),
            },
        }
    }
}

impl OptionInfo {
    fn length(name: &'static str, description: &'static str, default: Value) -> OptionInfo {
        let (minimum, maximum) = (Some(*SIZES.start()), Some(*SIZES.end()));
        OptionInfo {
            name,
            value_type: "integer",
            description,
            default,
            minimum,
            maximum,
            values: None,
        }
    }

    /// The first value is the default.
    fn choice(
        name: &'static str,
        description: &'static str,
        values: &[&'static str],
    ) -> OptionInfo {
        let (default, values) = (values.first().copied().into(), Some(values.into()));
        OptionInfo {
            name,
            value_type: "string",
            description,
            default,
            values,
            ..OptionInfo::default()
        }
    }

    fn switch(name: &'static str, description: &'static str) -> OptionInfo {
        OptionInfo {
            name,
            value_type: "boolean",
            description,
            default: false.into(),
            ..OptionInfo::default()
        }
    }
}
