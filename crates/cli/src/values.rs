//! Parsers of flags' values, and the library's help for them.

use std::fmt::Display;
use std::path::PathBuf;

use clap::Arg;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use laocoon::{Choice, Input, Options};

/// For `mut_args`: a flag with no help of its own gets that of the option of its name.
pub fn described<T: Options>() -> impl FnMut(Arg) -> Arg {
    let options = T::described();
    move |flag| match options.iter().find(|option| flag.get_id() == option.name) {
        Some(option) if flag.get_help().is_none() => flag.help(option.help.clone()),
        _ => flag,
    }
}

/// For `default_value`, which keeps its text for as long as the program runs.
pub fn shown(default: impl Display) -> &'static str {
    default.to_string().leak()
}

fn possible(name: &'static str, about: &'static str) -> PossibleValue {
    let value = PossibleValue::new(name);
    if about.is_empty() { value } else { value.help(about) }
}

pub fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::choices().into_iter().map(|(_, name, about)| possible(name, about)))
        .try_map(|name| T::by_name(&name))
}

pub fn models() -> impl Iterator<Item = PossibleValue> {
    laocoon::MODELS.iter().map(|entry| possible(entry.name, entry.about))
}

pub fn yes_or_no() -> impl TypedValueParser<Value = bool> {
    PossibleValuesParser::new(["yes", "no"]).map(|answer| answer == "yes")
}

pub fn inputs(paths: Vec<PathBuf>) -> Vec<Input> {
    paths.into_iter().map(Input::Path).collect()
}
