//! What the results of all commands have in common.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use laocoon_core::Verdict;
use laocoon_report::Report;
use laocoon_tables::Table;
use laocoon_traces::TraceSet;
use laocoon_train::Detector;

use crate::choice::Choice;
use crate::error::{Refusal, Result};

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Clear, or the job is done.
    Done,
    Suspect,
    Inconclusive,
    /// Some of the inputs could not be read, and none of the others is suspect.
    Incomplete,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Suspect => Self::Suspect,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Clear => Self::Done,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Iccad,
    Sarif,
}

impl Format {
    pub fn is_for_scan_only(self) -> bool {
        matches!(self, Self::Iccad | Self::Sarif)
    }
}

impl Choice for Format {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![
            (Self::Text, "text", ""),
            (Self::Json, "json", ""),
            (Self::Csv, "csv", ""),
            (Self::Iccad, "iccad", "For `scan`: the ICCAD 2025 contest's list of gates"),
            (Self::Sarif, "sarif", "For `scan`: SARIF 2.1.0"),
        ]
    }
}

/// A command's result. Its serialised form is its JSON, and each other form is laid out only when it is asked for.
pub trait Outcome: Report + Send + Sync + 'static {
    fn status(&self) -> Status {
        Status::Done
    }

    /// Those that CSV has no place for.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The readings or features that the command made or read.
    fn table(&self) -> Option<&Table> {
        None
    }

    /// The traces that it made or read.
    fn traces(&self) -> Option<&TraceSet> {
        None
    }

    /// The clean chips of a simulation of traces.
    fn golden_traces(&self) -> Option<&TraceSet> {
        None
    }

    fn model(&self) -> Option<&Arc<Detector>> {
        None
    }

    /// Numbers that are too many for its JSON: the held-out `predictions` of an evaluation, and the `die_maps` or
    /// `difference_curves` of a screening.
    fn details(&self, _name: &str) -> Option<Table> {
        None
    }

    /// Its traces or its table, a row each.
    fn rows(&self) -> Result<Option<Table>> {
        match self.traces() {
            Some(traces) => Ok(Some(traces.to_table()?)),
            None => Ok(self.table().cloned()),
        }
    }

    fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        write_report(self, format, output)
    }
}

pub(crate) fn write_report(report: &(impl Report + ?Sized), format: Format, output: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => output.write_all(report.document().to_text().as_bytes()),
        Format::Json => write_json(report, output),
        Format::Csv => report.csv().write_csv(output),
        Format::Iccad | Format::Sarif => Err(io::Error::other(Refusal::FormatIsForScan)),
    }
}

pub(crate) fn write_json(value: &(impl serde::Serialize + ?Sized), output: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *output, value)?;
    writeln!(output)
}

pub(crate) fn worded(warnings: &[impl Display]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}

/// Gives a result the JSON, text, page and CSV of a report that it holds or can make.
macro_rules! reported_as {
    ($type:ty { $($pattern:pat => $report:expr),+ $(,)? }) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                match self { $($pattern => $report.serialize(serializer)),+ }
            }
        }

        impl laocoon_report::Report for $type {
            fn document(&self) -> laocoon_report::Document {
                match self { $($pattern => $report.document()),+ }
            }

            fn csv(&self) -> laocoon_report::DataTable {
                match self { $($pattern => $report.csv()),+ }
            }
        }
    };
}
pub(crate) use reported_as;

/// Makes outcomes of reports that have `warnings`, and nothing else to give.
macro_rules! outcome_with_warnings {
    ($($type:ty),+) => {$(
        impl $crate::outcome::Outcome for $type {
            fn warnings(&self) -> Vec<String> {
                $crate::outcome::worded(&self.warnings)
            }
        }
    )+};
}
pub(crate) use outcome_with_warnings;
