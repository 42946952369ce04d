//! The words of each warning and fault.

use std::fmt::{self, Display, Formatter};

use laocoon_core::{Setting, counted, first_few};

use crate::error::{Fault, Location, Untestable};
use crate::warning::Warning;

const MISFIT: &str = "the table does not fit the model";

/// The first few names in backticks, and how many more there are.
fn listed(names: &[String]) -> String {
    first_few(names.iter().map(|name| format!("`{name}`")), 4)
}

impl Display for Location {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self { file, place: Some(place) } => write!(f, "{file}:{place}"),
            Self { file, place: None } => f.write_str(file),
        }
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Reader(note) => write!(f, "{note}"),
            Self::Recorded { text } => write!(f, "{text}"),
            Self::LabelsFromNames { labels } => {
                write!(f, "There is no `label` column, so these names are the labels: {}.", listed(labels))
            }
            Self::UnlabelledRows { rows, first } => {
                write!(f, "Left out {} without a label. The first: {first}: no label", counted(*rows, "row"))
            }
            Self::NoCleanLabel { labels } => write!(
                f,
                "None of the labels {} is known to mean no Trojan, so there are no false-alarm figures or Trojan scores. Name it with {}.",
                listed(labels),
                Setting("clean")
            ),
            Self::EmptyColumns { columns } => write!(f, "Left out as empty: {}.", listed(columns)),
            Self::EmptyCells { rows, first, columns } => write!(
                f,
                "Empty cells in {} are filled with the training median. The first: {first}: {}",
                counted(*rows, "row"),
                listed(columns)
            ),
            Self::SyntheticRowsLeftOut { rows } => write!(
                f,
                "Left out {} marked synthetic, which came from the very rows that are tested. {} makes such rows inside each training fold.",
                counted(*rows, "row"),
                Setting("augment")
            ),
            Self::RowCounter { column } => write!(
                f,
                "`{column}` only counts the rows, whose order can give the label away. It is left out; {} learns from it.",
                Setting("keep")
            ),
            Self::LabelCopy { column } => write!(
                f,
                "`{column}` is a copy of the label, and gives it away. It is left out; {} learns from it.",
                Setting("keep")
            ),
            Self::SeparatingColumns { columns } => write!(
                f,
                "The label can be read off {} alone. If that is no real measurement, it gives the label away: leave it out with {}.",
                listed(columns),
                Setting("ignore")
            ),
            Self::BatchLeaksLabel => write!(
                f,
                "`batch` gives the label away: no batch holds both classes, so drift between batches can pass for a Trojan."
            ),
            Self::TextLeaksLabel { column } => {
                write!(f, "`{column}` gives the label away. It is text, which no model here reads.")
            }
            Self::ChipOnBothSides => write!(
                f,
                "Rows of one chip are both trained on and tested, so a model can score by recognising the chip or the day. The figures say little about new chips."
            ),
            Self::ClassInOneGroup { column, unit } => write!(
                f,
                "A class has only one {column}, so splits are by {unit}. The figures may not hold for a new {column}."
            ),
            Self::SplitWouldLoseClass { column, unit } => write!(
                f,
                "Splitting by {column} would leave a class untested, so splits are by {unit}. The figures may not hold for a new {column}."
            ),
            Self::ConflictingDuplicates { rows } => {
                write!(f, "The values of an earlier row come again with another label in {}.", counted(*rows, "row"))
            }
            Self::DuplicatesOnBothSides { rows } => write!(
                f,
                "Values repeat in {}, too widely to keep them on one side of a split. If those are copies, the figures are too good.",
                counted(*rows, "row")
            ),
            Self::SplitByHost => write!(
                f,
                "These are designs, so each host and its variants stay on one side of a split. {} row tests with the host seen in training, a far easier question.",
                Setting("split_by")
            ),
            Self::ClassesNeverTrainedOn { unit, classes } => write!(
                f,
                "Only one {unit} holds {}, so it is never trained on when it is tested. Is it misspelt?",
                listed(classes)
            ),
            Self::ModelUntested { cause } => write!(f, "The model is neither tested nor calibrated: {cause}."),
            Self::SelectionUntested { cause } => write!(f, "The selection is not validated: {cause}."),
            Self::ModelLeftOut { error, .. } => write!(f, "Left out a model: {}", error.message),
            Self::SamplesShortlisted { samples } => write!(
                f,
                "The traces stayed on disk, so the selection chose among the {} of largest t, and misses any that matter only together.",
                counted(*samples, "sample")
            ),
            Self::TracesThinned { model, traces } => write!(
                f,
                "The traces stayed on disk, so on all samples `{model}` was fitted to only {} of each training fold. After a selection, a model is fitted to them all.",
                counted(*traces, "trace")
            ),
            Self::AdversarialRows { rows } => {
                write!(f, "{rows} adversarial rows were added in training, and count in the held-out figures.")
            }
            Self::SyntheticCopies { class, share } => write!(
                f,
                "{}% of the synthetic `{class}` rows all but copy a real one, and add little to it.",
                (100.0 * share).round()
            ),
            Self::PoorCoverage { class, coverage } => write!(
                f,
                "{}% of the real `{class}` rows have no synthetic one as near as their own neighbours: the generator misses part of the class, or blurs it.",
                (100.0 * (1.0 - coverage)).round()
            ),
            Self::UnreadColumns { columns } => write!(f, "The model does not read {}.", listed(columns)),
            Self::OutOfRange { rows, first, column, value } => write!(
                f,
                "Values in {} lie far outside those trained on, where the model can only guess. The first: {first}: `{column}` is {value}",
                counted(*rows, "row")
            ),
            Self::UnknownHosts { rows, first } => write!(
                f,
                "Inconclusive for {} with too few relatives in training: the model can only judge a design against variants of the same host. The first: {first}: it could be of another host",
                counted(*rows, "row")
            ),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NoColumn { name } if name == "label" => write!(
                f,
                "there is no column `label`; name the column of labels with {}, or give them in a manifest",
                Setting("label")
            ),
            Self::NoColumn { name } => write!(f, "there is no column `{name}`"),
            Self::NoLabels { column } => write!(f, "no row has a value in `{column}`"),
            Self::UnlabelledTraces { traces } => {
                write!(f, "{traces} traces have no label; label them, or leave them out of the manifest")
            }
            Self::NoSuchLabel { label, labels } => {
                write!(f, "no row is labelled `{label}`; the labels are {}", listed(labels))
            }
            Self::OneClass { label } => write!(f, "every row is of one class, `{label}`; learning needs at least two"),
            Self::TooManyLabels { column, labels, limit } => {
                write!(f, "`{column}` has {labels} different labels, and the limit is {limit}")
            }
            Self::NoClassToWeight { label, classes } => {
                write!(f, "there is no class `{label}` to weight; the classes are {}", listed(classes))
            }
            Self::NoColumnToKeep { name } => write!(f, "there is no numeric column `{name}` to keep"),
            Self::NoNumericColumn => write!(f, "there is no numeric column to learn from"),
            Self::MostValuesMissing { missing, values } => {
                write!(f, "{missing} of the {values} values that the model reads are missing")
            }
            Self::BadValue { column, value } => write!(f, "`{column}` is {value:e}; values must lie within ±1e100"),
            Self::TextForNumbers { column } => {
                write!(f, "{MISFIT}: `{column}` holds text, and the model reads it as numbers")
            }
            Self::MissingColumns { columns, has_header: true } => write!(f, "{MISFIT}: it lacks {}", listed(columns)),
            Self::MissingColumns { columns, has_header: false } => write!(
                f,
                "{MISFIT}: it lacks {} (it has no header, so its columns are ro1, ro2 and so on)",
                listed(columns)
            ),
            Self::ExtraUnnamedColumns { columns, extra } => write!(
                f,
                "{MISFIT}: it has no header and {columns} columns, {extra} more than the model was trained on"
            ),
            Self::OtherUnits { column, typical, low, high } => write!(
                f,
                "{MISFIT}: `{column}` is about {typical}, and was {low} to {high} in training; are the units the same?"
            ),
            Self::TooFewRealRows => {
                write!(f, "there are too few real rows to learn from; the rest are synthetic already")
            }
            Self::NoCleanClass => {
                write!(f, "no label means clean, so there is nothing to pass for; name one with {}", Setting("clean"))
            }
            Self::TooFewGroupsToAttack => {
                write!(f, "too few groups to give the attacker and the defender both classes")
            }
            Self::Untestable(cause) => write!(f, "{cause}"),
            Self::Learn(cause) => write!(f, "{cause}"),
        }
    }
}

impl Display for Untestable {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::SyntheticRows { rows } => write!(
                f,
                "with {} synthetic, a test would not be of unseen real rows; {} makes such rows inside each training fold",
                counted(*rows, "row"),
                Setting("augment")
            ),
            Self::TooFewGroups => write!(f, "too few groups hold each class"),
            Self::FoldFailed { error } => write!(f, "on part of the rows, {}", error.message),
            Self::ClassesInOneGroup { unit, classes } => {
                write!(f, "only one {unit} holds {}, so it cannot be both trained on and tested", listed(classes))?;
                if unit != "row" {
                    write!(
                        f,
                        "; name the capture runs in a `batch` column or a manifest, or pass {} row to test within them, which says less about new ones",
                        Setting("split_by")
                    )?;
                }
                Ok(())
            }
        }
    }
}
