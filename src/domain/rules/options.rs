//! The options that a kind offers, and the values chosen for them.

use serde_json::Value;

use super::{Kind, Position, Side, StartError};
use crate::domain::{excerpt, listed};

/// The option that names the side to begin. Its values are the kind's two sides, then [`RANDOM`].
pub const FIRST: &str = "first";
pub(super) const RANDOM: &str = "random";

pub struct OptionSpec {
    /// Kinds may share a name, if they give it the same type.
    pub name: &'static str,
    pub values: Values,
    /// A sentence for the API.
    pub description: &'static str,
    /// A few words for the terminal's flag.
    pub help: &'static str,
}

/// A stored game leaves out an option that is at its default, so a default never changes.
#[derive(Clone, Copy)]
pub enum Values {
    /// It has no default where that follows from another option.
    Integer {
        least: u8,
        most: u8,
        default: Option<u8>,
    },
    /// Off by default. When on, it may leave the start to chance.
    Switch { is_random: bool },
    /// The first is the default.
    OneOf(&'static [&'static str]),
}

impl OptionSpec {
    /// The options of every kind; a shared one comes once for each.
    pub fn all() -> impl Iterator<Item = &'static OptionSpec> {
        Kind::ALL.into_iter().flat_map(|kind| kind.facts().options)
    }

    pub fn default_value(&self) -> Value {
        match self.values {
            Values::Integer { default, .. } => default.into(),
            Values::Switch { .. } => false.into(),
            Values::OneOf(names) => names.first().copied().into(),
        }
    }
}

/// Values by option name. Whoever reads them from outside checks their types; the kind, the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices(Vec<(&'static str, Value)>);

impl Choices {
    /// Adds a value for an option that has none yet. Null means absent.
    pub fn with(mut self, name: &'static str, value: impl Into<Value>) -> Choices {
        self.0.push((name, value.into()));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let all = self.0.iter().map(|(name, value)| (*name, value));
        all.filter(|(_, value)| !value.is_null())
    }

    /// Whether the option is there at all, even as null.
    pub fn mention(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| *given == name)
    }

    /// Null if it was not chosen.
    pub fn get(&self, name: &str) -> &Value {
        let found = self.iter().find(|(chosen, _)| *chosen == name);
        found.map_or(&Value::Null, |(_, value)| value)
    }

    pub fn leave_start_to_chance(&self) -> bool {
        OptionSpec::all().any(|spec| match spec.values {
            Values::Integer { .. } => false,
            Values::Switch { is_random } => is_random && self.is_on(spec),
            Values::OneOf(names) => names.contains(&RANDOM) && self.get(spec.name) == RANDOM,
        })
    }

    /// The position that a game of `kind` starts from. `seed` settles whatever is left to chance.
    pub fn start(
        &self,
        kind: Kind,
        position: Option<&str>,
        seed: u32,
    ) -> Result<Position, StartError> {
        let is_foreign = |name: &&str| !self.get(name).is_null() && kind.option(name).is_none();
        if let Some(name) = OptionSpec::all().map(|spec| spec.name).find(is_foreign) {
            let own = Vec::from_iter(kind.facts().options.iter().map(|spec| spec.name));
            let (kind, own) = (kind.name(), own.join(", "));
            return refuse(format!(
                "{kind} has no option {name}; its options are {own}."
            ));
        }
        let start = kind.start(self, position, seed)?;
        let [actual, other] = [start.side_to_move(), start.side_to_move().opponent()];
        let (actual, other) = (kind.side_name(actual), kind.side_name(other));
        if self.get(FIRST) == other {
            return refuse(format!(
                "The option first is {other}, but the position has {actual} to move."
            ));
        }
        Ok(start)
    }

    pub(super) fn is_on(&self, spec: &OptionSpec) -> bool {
        self.get(spec.name) == true
    }

    /// The number chosen, if any. It must be in its range, and not over `ceiling`.
    pub(super) fn integer(&self, spec: &OptionSpec, ceiling: u8) -> Result<Option<u8>, StartError> {
        let (name, value) = (spec.name, self.get(spec.name).as_i64());
        let (Some(value), Values::Integer { least, most, .. }) = (value, spec.values) else {
            return Ok(None);
        };
        let most = most.min(ceiling);
        match u8::try_from(value) {
            Ok(value) if (least..=most).contains(&value) => Ok(Some(value)),
            _ => refuse(format!(
                "The option {name} must be from {least} to {most}, not {value}."
            )),
        }
    }

    /// The index of the chosen value among the option's values.
    pub(super) fn one_of(&self, spec: &OptionSpec) -> Result<usize, StartError> {
        let (name, value) = (spec.name, self.get(spec.name).as_str());
        let (Some(value), Values::OneOf(names)) = (value, spec.values) else {
            return Ok(0);
        };
        let place = names.iter().position(|&known| known == value);
        place.ok_or_else(|| {
            let (names, value) = (listed(names, "or"), excerpt(value));
            StartError::Options(format!("The option {name} is {names}, not \"{value}\"."))
        })
    }

    /// Reads the kind's [`FIRST`] option.
    pub(super) fn first_side(&self, spec: &OptionSpec, seed: u32) -> Result<Side, StartError> {
        let named = Side::BOTH.get(self.one_of(spec)?).copied();
        Ok(named.unwrap_or(Side::BOTH[seed as usize % 2]))
    }
}

pub(super) fn refuse<T>(detail: String) -> Result<T, StartError> {
    Err(StartError::Options(detail))
}
