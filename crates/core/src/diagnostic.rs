//! Reasons, warnings and errors as typed values with stable codes.
//!
//! Each is a variant of an enum, which holds the facts. Its `Display` words them, and runs only at the edge: where a
//! result is laid out, or an error is shown. A code is the variant's name in kebab case, and never changes.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::ops::{Deref, DerefMut};

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// An error with a stable code.
pub trait Coded: Display {
    fn code(&self) -> &'static str;
}

/// How an interface writes the name of an option, which it is given in snake case.
pub type Spelling = fn(&str) -> String;

thread_local! {
    static SPELLING: Cell<Option<Spelling>> = const { Cell::new(None) };
}

/// An option that a message names. It shows as the interface in use spells it: `--false-alarm`, or `false_alarm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(pub &'static str);

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SPELLING.get() {
            Some(spell) => f.write_str(&spell(self.0)),
            None => write!(f, "--{}", self.0.replace('_', "-")),
        }
    }
}

/// Words messages, inside `word`, with another spelling of each [`Setting`] than the command line's.
pub fn spelled<T>(spelling: Spelling, word: impl FnOnce() -> T) -> T {
    struct Restore(Option<Spelling>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SPELLING.set(self.0);
        }
    }
    let _restore = Restore(SPELLING.replace(Some(spelling)));
    word()
}

/// Why a verdict was given. As a flattened field it is stored twice: `reason` has the words, and `reason_details` the
/// code and the facts, from which it is read back.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Reason<R> {
    #[serde(rename = "reason_details")]
    pub details: R,
}

impl<R> From<R> for Reason<R> {
    fn from(details: R) -> Self {
        Self { details }
    }
}

impl<R: Display> Display for Reason<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.details.fmt(f)
    }
}

impl<R: Display + Serialize> Serialize for Reason<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Reason", 2)?;
        fields.serialize_field("reason", &self.details.to_string())?;
        fields.serialize_field("reason_details", &self.details)?;
        fields.end()
    }
}

/// A result's warnings. As a flattened field they are stored like a [`Reason`], in `warnings` and `warning_details`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Warnings<W> {
    #[serde(rename = "warning_details")]
    details: Vec<W>,
}

impl<W: Display> Warnings<W> {
    pub fn worded(&self) -> Vec<String> {
        self.details.iter().map(W::to_string).collect()
    }
}

impl<W> Default for Warnings<W> {
    fn default() -> Self {
        Self { details: Vec::new() }
    }
}

impl<W> From<Vec<W>> for Warnings<W> {
    fn from(details: Vec<W>) -> Self {
        Self { details }
    }
}

impl<W> FromIterator<W> for Warnings<W> {
    fn from_iter<I: IntoIterator<Item = W>>(warnings: I) -> Self {
        Self { details: warnings.into_iter().collect() }
    }
}

impl<W> Deref for Warnings<W> {
    type Target = Vec<W>;

    fn deref(&self) -> &Vec<W> {
        &self.details
    }
}

impl<W> DerefMut for Warnings<W> {
    fn deref_mut(&mut self) -> &mut Vec<W> {
        &mut self.details
    }
}

impl<W: Display + Serialize> Serialize for Warnings<W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Warnings", 2)?;
        fields.serialize_field("warnings", &self.worded())?;
        fields.serialize_field("warning_details", &self.details)?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "code", rename_all = "kebab-case")]
    enum Doubt {
        FewChips { chips: usize },
    }

    impl Display for Doubt {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let Self::FewChips { chips } = self;
            write!(f, "only {chips} chips; raise {}", Setting("false_alarm"))
        }
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Outcome {
        #[serde(flatten)]
        reason: Reason<Doubt>,
        #[serde(flatten)]
        warnings: Warnings<Doubt>,
    }

    #[test]
    fn a_result_stores_words_beside_codes_and_reads_back() {
        let doubt = |chips| Doubt::FewChips { chips };
        let outcome = Outcome { reason: doubt(3).into(), warnings: vec![doubt(2)].into() };
        let stored = json!({
            "reason": "only 3 chips; raise --false-alarm",
            "reason_details": {"code": "few-chips", "chips": 3},
            "warnings": ["only 2 chips; raise --false-alarm"],
            "warning_details": [{"code": "few-chips", "chips": 2}],
        });
        assert_eq!(serde_json::to_value(&outcome).unwrap(), stored);
        assert_eq!(serde_json::from_value::<Outcome>(stored).unwrap(), outcome);
    }

    #[test]
    fn an_interface_spells_options_its_own_way_for_as_long_as_it_words() {
        let doubt = Doubt::FewChips { chips: 3 };
        assert_eq!(spelled(|name| format!("`{name}`"), || doubt.to_string()), "only 3 chips; raise `false_alarm`");
        assert_eq!(doubt.to_string(), "only 3 chips; raise --false-alarm");
    }
}
