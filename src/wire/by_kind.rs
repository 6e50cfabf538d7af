//! The fields that differ by kind, and the parts of the OpenAPI document that the kinds supply.

use std::borrow::Cow;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use utoipa::openapi::RefOr;
use utoipa::openapi::schema::{
    ArrayBuilder, KnownFormat, Object, ObjectBuilder, Schema, SchemaFormat, SchemaType, Type,
};
use utoipa::{PartialSchema, ToSchema};

use crate::domain::rules::{Choices, Detail, DetailValue, Facts, Kind, OptionSpec, Values};
use crate::formats::json;

pub fn position() -> Object {
    let formats = for_each_kind(|facts| facts.position_format);
    text(format!("The position as one line of text.\n\n{formats}"))
}

pub fn a_move() -> Object {
    let formats = for_each_kind(|facts| facts.move_format);
    text(format!("The move.\n\n{formats}"))
}

fn for_each_kind(fact: fn(&Facts) -> &'static str) -> String {
    Kind::ALL
        .map(|kind| about(kind, fact(kind.facts())))
        .join("\n")
}

fn about(kind: Kind, sentence: &str) -> String {
    format!("- {}: {sentence}", kind.facts().title)
}

fn text(description: String) -> Object {
    let text = ObjectBuilder::new().schema_type(Type::String);
    text.description(Some(description)).build()
}

/// A field's type, and what each kind that has the field says of it.
type Fields = IndexMap<&'static str, (Type, Vec<String>)>;

/// What the option called `name` takes in any kind, if that is a list.
fn choices(name: &str) -> Option<Vec<Value>> {
    let mut names = IndexSet::new();
    for spec in OptionSpec::all().filter(|spec| spec.name == name) {
        if let Values::OneOf(own) = spec.values {
            names.extend(own.iter().copied());
        }
    }
    (!names.is_empty()).then(|| {
        names
            .into_iter()
            .map(Value::from)
            .chain([Value::Null])
            .collect()
    })
}

/// Any field may be absent or null. An array holds strings.
fn object(description: &str, fields: Fields) -> RefOr<Schema> {
    let mut object = ObjectBuilder::new().description(Some(description));
    for (name, (of, lines)) in fields {
        let nullable = SchemaType::from_iter([of.clone(), Type::Null]);
        let description = Some(lines.join("\n"));
        let format = (of == Type::Integer).then_some(SchemaFormat::KnownFormat(KnownFormat::Int64));
        object = if of == Type::Array {
            let array = ArrayBuilder::new().items(String::schema());
            object.property(name, array.schema_type(nullable).description(description))
        } else {
            let value = ObjectBuilder::new()
                .format(format)
                .enum_values(choices(name));
            object.property(name, value.schema_type(nullable).description(description))
        };
    }
    object.into()
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Options(pub json::Options);

impl Serialize for Options {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.choices.iter())
    }
}

impl From<Choices> for Options {
    fn from(choices: Choices) -> Options {
        let unknown = Vec::new();
        Options(json::Options { choices, unknown })
    }
}

impl ToSchema for Options {}

impl PartialSchema for Options {
    fn schema() -> RefOr<Schema> {
        let mut fields = Fields::new();
        for kind in Kind::ALL {
            for spec in kind.facts().options {
                let (of, mut values) = match spec.values {
                    Values::Integer { least, most, .. } => {
                        (Type::Integer, format!("It is from {least} to {most}."))
                    }
                    Values::Switch { .. } => (Type::Boolean, "It is true or false.".into()),
                    Values::OneOf(names) => (
                        Type::String,
                        format!("It is one of `{}`.", names.join("`, `")),
                    ),
                };
                if !spec.default_value().is_null() {
                    values += &format!(" The default is `{}`.", spec.default_value());
                }
                let (_, lines) = fields.entry(spec.name).or_insert((of, Vec::new()));
                lines.push(about(kind, &format!("{} {values}", spec.description)));
            }
        }
        object(
            "A game's options. Each kind accepts only its own. An answer has all of that kind's options, with the defaults filled in.",
            fields,
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Details(IndexMap<Cow<'static, str>, Value>);

impl Details {
    pub(super) fn new(details: Vec<Detail>) -> Details {
        let field = |Detail(name, _, value)| match value {
            DetailValue::Flag(flag) => (name.into(), flag.into()),
            DetailValue::Text(text) => (name.into(), text.into()),
            DetailValue::List(items) => (name.into(), items.into()),
        };
        Details(details.into_iter().map(field).collect())
    }

    /// Null if the kind has no such detail.
    pub fn get(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }
}

impl ToSchema for Details {}

impl PartialSchema for Details {
    fn schema() -> RefOr<Schema> {
        let mut fields = Fields::new();
        for start in Kind::ALL
            .into_iter()
            .flat_map(|kind| Choices::default().start(kind, None, 0))
        {
            for Detail(name, description, value) in start.details(None) {
                let of = match value {
                    DetailValue::Flag(_) => Type::Boolean,
                    DetailValue::Text(_) => Type::String,
                    DetailValue::List(_) => Type::Array,
                };
                let (_, lines) = fields.entry(name).or_insert((of, Vec::new()));
                lines.push(about(start.kind(), description));
            }
        }
        object(
            "Facts about a position that depend on the kind of game. Only the fields of the game's own kind are present.",
            fields,
        )
    }
}
