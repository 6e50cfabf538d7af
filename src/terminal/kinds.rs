//! The kinds on the command line: their names and sides in help, and a flag for each option.

use clap::builder::{PossibleValue, PossibleValuesParser, ValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::domain::listed;
use crate::domain::rules::{Choices, Kind, OptionSpec, Values};
use crate::formats::prose::capitalised;

/// A name as it is typed.
pub fn hyphenated(name: &str) -> String {
    name.replace('_', "-")
}

pub fn kind_names() -> [String; Kind::ALL.len()] {
    Kind::ALL.map(|kind| hyphenated(kind.name()))
}

/// The sides of these kinds, each name once.
pub fn side_names(kinds: impl Iterator<Item = Kind>) -> IndexSet<&'static str> {
    kinds.flat_map(Kind::side_names).collect()
}

#[derive(Default, PartialEq)]
pub struct OptionFlags(pub Choices);

/// Each option by name, as the first kind that has it declares it.
fn options() -> impl Iterator<Item = &'static OptionSpec> {
    let mut by_name = IndexMap::new();
    for spec in OptionSpec::all() {
        by_name.entry(spec.name).or_insert(spec);
    }
    by_name.into_values()
}

fn flag(spec: &OptionSpec) -> Arg {
    let owners = Kind::ALL
        .into_iter()
        .filter_map(|kind| Some((kind, kind.option(spec.name)?)));
    let (mut kinds, mut values) = (Vec::new(), IndexSet::new());
    for (kind, own) in owners {
        kinds.push(capitalised(&hyphenated(kind.name())));
        if let Values::OneOf(names) = own.values {
            values.extend(names);
        }
    }
    let last_word = spec.name.rsplit('_').next().unwrap_or(spec.name);
    let flag = Arg::new(spec.name)
        .long(hyphenated(spec.name))
        .help(format!("{}: {}", listed(kinds, "and"), spec.help));
    let value = |&name: &&'static str| PossibleValue::new(hyphenated(name)).alias(name);
    let parser = match spec.values {
        Values::Switch { .. } => return flag.action(ArgAction::SetTrue),
        Values::Integer { .. } => value_parser!(i64).into(),
        Values::OneOf(_) => {
            ValueParser::from(PossibleValuesParser::new(values.into_iter().map(value)))
        }
    };
    flag.value_name(last_word.to_uppercase())
        .value_parser(parser)
        .ignore_case(true)
}

impl Args for OptionFlags {
    fn augment_args(command: Command) -> Command {
        command.args(options().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        OptionFlags::augment_args(command)
    }
}

impl FromArgMatches for OptionFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<OptionFlags, clap::Error> {
        let mut choices = Choices::default();
        for spec in options()
            .filter(|spec| matches.value_source(spec.name) == Some(ValueSource::CommandLine))
        {
            let spelled = |typed: &String| typed.to_lowercase().replace('-', "_");
            let value: Value = match spec.values {
                Values::Switch { .. } => true.into(),
                Values::Integer { .. } => matches.get_one::<i64>(spec.name).copied().into(),
                Values::OneOf(_) => matches.get_one(spec.name).map(spelled).into(),
            };
            choices = choices.with(spec.name, value);
        }
        Ok(OptionFlags(choices))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        OptionFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
