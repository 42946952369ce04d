//! The words for errors and notes.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use laocoon_core::{Setting, first_few};

use crate::error::{Problem, ReadError};
use crate::notes::{Note, NoteKind};

const LISTED_CHANNELS: usize = 12;
const SHOWN_CHARACTERS: usize = 40;

fn quoted(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().map(|name| format!("`{name}`"))
}

fn shortened(cell: &str) -> String {
    let shown: String = cell.chars().take(SHOWN_CHARACTERS).flat_map(char::escape_debug).collect();
    if cell.chars().nth(SHOWN_CHARACTERS).is_some() { shown + "…" } else { shown }
}

fn suggest_transpose(f: &mut Formatter, may_be_traces: bool) -> fmt::Result {
    if may_be_traces {
        write!(f, ". If each column is a trace, pass {}", Setting("transpose"))?;
    }
    Ok(())
}

impl Display for ReadError {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match (&self.cause, &self.place) {
            // The grid is an option, and no file.
            (Problem::GridMismatch { .. }, _) => write!(f, "{}", Setting("grid"))?,
            (_, Some(place)) => write!(f, "{}:{place}", self.file.display())?,
            (_, None) => write!(f, "{}", self.file.display())?,
        }
        write!(f, ": {}", self.cause)
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Io(detail)
            | Self::Malformed(detail)
            | Self::Limit(detail)
            | Self::Unsupported(detail)
            | Self::Mismatch(detail)
            | Self::Unusable(detail) => f.write_str(detail),
            Self::Empty => f.write_str("the file is empty"),
            Self::Compressed => {
                f.write_str("the file is compressed; unpack it first, or name it .xlsx if it is a workbook")
            }
            Self::NotText => f.write_str("this is not text in a known encoding; save the file as CSV UTF-8"),
            Self::UnclosedQuote => f.write_str("a quotation mark is never closed"),
            Self::NotANumber { cell, column_name: None } => write!(f, "`{}` is not a number", shortened(cell)),
            Self::NotANumber { cell, column_name: Some(name) } => {
                write!(f, "`{}` is not a number, but `{name}` is a column of numbers", shortened(cell))
            }
            Self::NumbersAsText { column_name } => {
                write!(
                    f,
                    "`{column_name}` holds numbers as text; convert it, or leave it out with {}",
                    Setting("ignore")
                )
            }
            Self::ListColumn { column_name } => write!(
                f,
                "`{column_name}` holds a list in each row; pass {} traces if those are traces, or leave it out with {}",
                Setting("kind"),
                Setting("ignore")
            ),
            Self::UnknownColumn { column_name } => {
                write!(f, "{} names `{column_name}`, and there is no such column", Setting("role"))
            }
            Self::StrayValue { cell } => {
                write!(f, "`{}` stands in a column that has no name or other values", shortened(cell))
            }
            Self::AmbiguousDecimalMark { cell } => write!(
                f,
                "`{cell}` may have a decimal mark or a thousands mark; pass {0} point or {0} comma",
                Setting("decimal")
            ),
            Self::SeveralWorksheets { names } => {
                write!(f, "several worksheets hold tables ({}); choose one with {}", names.join(", "), Setting("sheet"))
            }
            Self::SeveralChannels { names, may_be_traces } => {
                let names = first_few(quoted(names), LISTED_CHANNELS);
                write!(f, "the file holds several channels; choose with {}: {names}", Setting("channel"))?;
                suggest_transpose(f, *may_be_traces)
            }
            Self::UnknownChannel { wanted, names, may_be_traces } => {
                let names = first_few(quoted(names), LISTED_CHANNELS);
                write!(f, "there is no channel `{wanted}`; the file has {names}")?;
                suggest_transpose(f, *may_be_traces)
            }
            Self::NeedsTranspose(detail) => {
                write!(f, "{detail}; if each column is a trace, pass {}", Setting("transpose"))
            }
            Self::GridMismatch { rows, columns, rings } => write!(
                f,
                "{rows}x{columns} places {} rings, but the data has {rings}; if its rows are rings, add {}",
                rows * columns,
                Setting("transpose")
            ),
            Self::NoCleanReference { item } => {
                write!(f, "no {item} is labelled `clean`, `golden` or `0`, so none can serve as a reference")
            }
        }
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}: ")?;
        }
        self.kind.fmt(f)?;
        if self.more_files > 0 {
            write!(f, " (and in {} more files)", self.more_files)?;
        }
        Ok(())
    }
}

impl Display for NoteKind {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::TitleSkipped { first_line } => {
                write!(f, "read from line {first_line}; the text above it is taken as a title")
            }
            Self::SummaryRowsLeftOut { first } => {
                write!(f, "the last rows, from `{first}` on, sum up the others and were left out")
            }
            Self::WorksheetChosen { name } => {
                write!(f, "read the worksheet `{name}`; the others hold no table of numbers")
            }
            Self::FilesLeftOut { first, count } => {
                let names = first.iter().map(String::as_str).pad_using(*count, |_| "");
                write!(f, "left out {}", first_few(names, first.len()))
            }
            Self::ListingLeftOut => f.write_str("left out, as it lists files or ring positions"),
            Self::RowsAreRepeats => write!(
                f,
                "its rows agree too closely to be different chips, and are read as one; {} row says otherwise",
                Setting("chip_per")
            ),
            Self::ColumnsNotRings { columns } => write!(f, "not read as measurements: {}", quoted(columns).join(", ")),
            Self::ColumnsUnlikeOthers { columns } => write!(
                f,
                "not read as measurements, as their values do not behave like the others: {}; {} COLUMN=ROLE says what they are",
                quoted(columns).join(", "),
                Setting("role")
            ),
            Self::OtherBinsFailed => write!(
                f,
                "dies outside bin 1 are taken to have failed; {} COLUMN=identity has them judged",
                Setting("role")
            ),
            Self::LogNotClosed => {
                f.write_str("the log has no closing record (MRR), so parts may be missing from its end")
            }
            Self::PeriodsInverted => f.write_str("the columns are periods, and were turned into frequencies"),
            Self::InfectedRowsLeftOut { rows } => {
                write!(f, "{rows} rows of the reference are not labelled clean, and were left out")
            }
            Self::ColumnsNotSamples { columns } => write!(f, "not read as samples: {}", quoted(columns).join(", ")),
            Self::FirstRowIsTime => f.write_str("the first row rises evenly, and is read as the samples' times"),
            Self::CodeColumnLeftOut { column } => {
                write!(f, "column {column} holds zero-padded codes, and was left out")
            }
            Self::UnevenSampling => f.write_str("the samples are unevenly spaced in time; rows may be missing"),
            Self::UnknownTimeUnit { unit } => {
                write!(f, "the unit of time `{}` is unknown, and so is the sample period", shortened(unit))
            }
            Self::FewerSamplesThanDeclared { declared, samples } => {
                write!(f, "the preamble declares {declared} samples, but the file has {samples}")
            }
            Self::MoreBytesThanDeclared { declared, bytes } => {
                write!(f, "the header declares {declared} bytes, but the file has {bytes}")
            }
            Self::ChannelChosen { chosen, others } => {
                let others = first_few(quoted(others), LISTED_CHANNELS);
                write!(f, "read `{chosen}`; {} chooses another: {others}", Setting("channel"))
            }
            Self::ArrayLeftOut { name } => write!(f, "`{name}` is neither numbers nor plain text, and was left out"),
            Self::SegmentDisabled { segment } => write!(f, "segment {segment} is disabled, and was left out"),
            Self::OnlyTracesRead => f.write_str("only the traces were read; the texts and keys are unavailable"),
            Self::StimulusLeftOut { name } => {
                write!(f, "`{name}` does not hold bytes for each trace, and was left out")
            }
            Self::MagnitudeRead => f.write_str("the samples are I/Q pairs, and their magnitude was read"),
            Self::OverRange => f.write_str(
                "some samples are marked as over range, and were read as the highest or lowest of the others",
            ),
            Self::EnvelopeMode => {
                f.write_str("it was taken in peak-detect or envelope mode: its samples are maxima and minima in turn")
            }
            Self::SecondArrayLeftOut => {
                f.write_str("the second array (an envelope's floor, or a complex part) was left out")
            }
            Self::SummaryFrameLeftOut => f.write_str("the last frame sums up the others, and was left out"),
            Self::UnknownHeaderTag { tag } => write!(f, "skipped the unknown header tag {tag:#04x}"),
            Self::RecordsCut { samples } => {
                write!(f, "the records differ slightly in length, and are all cut to {samples} samples")
            }
            Self::TracesLeftOver { traces } => {
                write!(f, "{traces} traces were left over from averaging, and are not used")
            }
        }
    }
}
