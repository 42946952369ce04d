//! What a command returns.

use std::io::{self, Write};
use std::sync::Arc;

use laocoon_report::{DataTable, Document, Report};
use laocoon_screen::Verdict;
use laocoon_tables::Table;
use laocoon_traces::TraceSet;
use laocoon_train::Detector;

use crate::shared::{Format, ONLY_FOR_SCAN};

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Clear, or the job is done.
    Done,
    Suspect,
    Inconclusive,
    /// Some of the inputs could not be read, and none of the others is suspect.
    Incomplete,
}

/// What a command made or read, beside its report.
#[derive(Clone, Default)]
pub struct Made {
    pub table: Option<Arc<Table>>,
    pub traces: Option<TraceSet>,
    /// The clean chips of a simulation of traces.
    pub golden: Option<TraceSet>,
    pub model: Option<Arc<Detector>>,
}

/// What a terminal shows of an output.
#[derive(Clone, Copy)]
pub(crate) enum Printed {
    Report,
    Rows,
    Nothing,
}

/// A [`Report`] of any type.
pub(crate) trait Shown {
    fn document(&self) -> Document;
    fn csv(&self) -> DataTable;
    fn json(&self, output: &mut dyn Write) -> io::Result<()>;
}

impl<R: Report> Shown for R {
    fn document(&self) -> Document {
        Report::document(self)
    }

    fn csv(&self) -> DataTable {
        Report::csv(self)
    }

    fn json(&self, output: &mut dyn Write) -> io::Result<()> {
        Ok(serde_json::to_writer_pretty(output, self)?)
    }
}

type Lender = Box<dyn Fn(&mut dyn FnMut(&dyn Shown)) + Send + Sync>;
type Printer = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

/// A command's result. Each form of it is laid out only when it is asked for.
pub struct Output {
    pub outcome: Outcome,
    pub made: Made,
    /// What CSV has no place for.
    pub(crate) warnings: Vec<String>,
    pub(crate) printed: Printed,
    printers: Vec<(Format, Printer)>,
    report: Lender,
}

impl Output {
    pub(crate) fn new(report: impl Report + Send + Sync + 'static) -> Self {
        Self::deferred(move |show| show(&report))
    }

    /// For a report that borrows, or is costly to make: `lend` makes it and hands it to its argument.
    pub(crate) fn deferred(lend: impl Fn(&mut dyn FnMut(&dyn Shown)) + Send + Sync + 'static) -> Self {
        Self {
            outcome: Outcome::Done,
            made: Made::default(),
            warnings: Vec::new(),
            printed: Printed::Report,
            printers: Vec::new(),
            report: Box::new(lend),
        }
    }

    pub(crate) fn with_verdict(self, verdict: Verdict) -> Self {
        let outcome = match verdict {
            Verdict::Suspect => Outcome::Suspect,
            Verdict::Inconclusive => Outcome::Inconclusive,
            Verdict::Clear => Outcome::Done,
        };
        Self { outcome, ..self }
    }

    /// These go to stderr beside CSV.
    pub(crate) fn with_warnings(self, warnings: Vec<String>) -> Self {
        Self { warnings, ..self }
    }

    pub(crate) fn with_table(mut self, table: impl Into<Arc<Table>>) -> Self {
        self.made.table = Some(table.into());
        self
    }

    pub(crate) fn with_traces(mut self, traces: TraceSet) -> Self {
        self.made.traces = Some(traces);
        self
    }

    pub(crate) fn with_model(mut self, model: Option<Arc<Detector>>) -> Self {
        self.made.model = model;
        self
    }

    pub(crate) fn printing_rows(self, prints_rows: bool) -> Self {
        Self { printed: if prints_rows { Printed::Rows } else { Printed::Report }, ..self }
    }

    pub(crate) fn printing_nothing(self) -> Self {
        Self { printed: Printed::Nothing, ..self }
    }

    /// Gives the result a form of its own in this format.
    pub(crate) fn printed_as(
        mut self,
        format: Format,
        print: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.printers.push((format, Box::new(print)));
        self
    }

    fn with_report<T>(&self, mut read: impl FnMut(&dyn Shown) -> T) -> T {
        let mut found = None;
        (self.report)(&mut |report| found = Some(read(report)));
        found.expect("the report is lent once")
    }

    /// The report, for text or a page.
    pub fn document(&self) -> Document {
        self.with_report(|report| report.document())
    }

    /// The report's table.
    pub fn csv(&self) -> DataTable {
        self.with_report(|report| report.csv())
    }

    /// The readings, features or traces that the command made or read, a row each.
    pub fn rows(&self) -> anyhow::Result<Option<Arc<Table>>> {
        let of_traces = self.made.traces.as_ref().map(TraceSet::to_table).transpose()?;
        Ok(of_traces.map(Arc::new).or(self.made.table.clone()))
    }

    /// Writes the report in a format that `--format` names.
    pub fn write_as(&self, format: &str, output: &mut dyn Write) -> anyhow::Result<()> {
        let format = clap::ValueEnum::from_str(format, true).map_err(|_| anyhow::anyhow!("no format `{format}`"))?;
        Ok(self.write(format, output)?)
    }

    pub(crate) fn write(&self, format: Format, output: &mut dyn Write) -> io::Result<()> {
        if let Some((_, print)) = self.printers.iter().find(|(own, _)| *own == format) {
            return print(output);
        }
        match format {
            Format::Text => output.write_all(self.document().to_text().as_bytes()),
            Format::Json => self.with_report(|report| report.json(output)).and_then(|()| writeln!(output)),
            Format::Csv => self.csv().write_csv(output),
            Format::Iccad | Format::Sarif => Err(io::Error::other(ONLY_FOR_SCAN)),
        }
    }
}
