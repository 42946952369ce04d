//! What a user should know of a result. The words are in [`wording`](crate::wording).

use laocoon_core::Warnings;
use laocoon_tables::{Note, Table};
use serde::{Deserialize, Deserializer, Serialize};

use crate::error::{Failure, Location, Untestable};

/// A `unit` is what is kept on one side of a split: `chip`, `batch`, `row` or another column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Warning {
    /// From a model file that has only the words, or a code that this release does not know.
    Recorded {
        text: String,
    },

    LabelsFromNames {
        labels: Vec<String>,
    },
    UnlabelledRows {
        rows: usize,
        first: Location,
    },
    NoCleanLabel {
        labels: Vec<String>,
    },
    EmptyColumns {
        columns: Vec<String>,
    },
    /// `columns` are empty in the `first` row.
    EmptyCells {
        rows: usize,
        first: Location,
        columns: Vec<String>,
    },
    SyntheticRowsLeftOut {
        rows: usize,
    },

    RowCounter {
        column: String,
    },
    LabelCopy {
        column: String,
    },
    SeparatingColumns {
        columns: Vec<String>,
    },
    BatchLeaksLabel,
    TextLeaksLabel {
        column: String,
    },

    ChipOnBothSides,
    ClassInOneGroup {
        column: String,
        unit: String,
    },
    SplitWouldLoseClass {
        column: String,
        unit: String,
    },
    ConflictingDuplicates {
        rows: usize,
    },
    DuplicatesOnBothSides {
        rows: usize,
    },
    SplitByHost,
    ClassesNeverTrainedOn {
        unit: String,
        classes: Vec<String>,
    },

    ModelUntested {
        cause: Untestable,
    },
    SelectionUntested {
        cause: Untestable,
    },
    ModelLeftOut {
        model: String,
        error: Failure,
    },
    /// The traces stayed on disk, and a selection chose among this many `samples`.
    SamplesShortlisted {
        samples: usize,
    },
    /// The traces stayed on disk, and each fit of `model` took this many of them.
    TracesThinned {
        model: String,
        traces: usize,
    },
    AdversarialRows {
        rows: usize,
    },
    SyntheticCopies {
        class: String,
        share: f64,
    },
    PoorCoverage {
        class: String,
        coverage: f64,
    },

    UnreadColumns {
        columns: Vec<String>,
    },
    /// `column` is `value` in the `first` row.
    OutOfRange {
        rows: usize,
        first: Location,
        column: String,
        value: f64,
    },
    UnknownHosts {
        rows: usize,
        first: Location,
    },
    /// From reading the input. It keeps the note's own code.
    #[serde(untagged)]
    Reader(Note),
}

impl Warning {
    pub(crate) fn of_input(table: &Table) -> Vec<Self> {
        table.notes().details().iter().cloned().map(Self::Reader).collect()
    }
}

/// Reads a model file's warnings, whichever release wrote them.
pub(crate) fn stored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Warnings<Warning>, D::Error> {
    #[derive(Deserialize)]
    struct Stored {
        warnings: Vec<String>,
        #[serde(default)]
        warning_details: Vec<serde_json::Value>,
    }
    let Stored { warnings, warning_details } = Stored::deserialize(deserializer)?;
    let typed = |(place, text): (usize, String)| {
        let known = warning_details.get(place).and_then(|details| Warning::deserialize(details).ok());
        known.unwrap_or(Warning::Recorded { text })
    };
    Ok(warnings.into_iter().enumerate().map(typed).collect())
}

#[cfg(test)]
mod tests {
    use laocoon_tables::NoteKind;

    use super::*;

    #[test]
    fn a_readers_note_keeps_its_code_in_a_model_file() {
        let note = NoteKind::TitleSkipped { first_line: 3 }.about("lot.csv".as_ref());
        let warnings = Warnings::from(vec![Warning::Reader(note), Warning::SplitByHost]);
        let written = serde_json::to_value(&warnings).unwrap();
        assert_eq!(written["warning_details"][0]["code"], "title-skipped");
        assert_eq!(stored(written).unwrap(), warnings);
    }
}
