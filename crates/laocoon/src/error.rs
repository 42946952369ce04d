//! Why a command could not run.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use laocoon_core::{Coded, Setting};

use crate::outputs::OutputError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// A typed cause with a stable code. It is worded only when it is shown, so [`spelled`](laocoon_core::spelled) applies.
#[derive(Debug)]
pub struct Error {
    code: &'static str,
    /// What was in hand, outermost first: a file, or a model's name.
    subjects: Vec<String>,
    cause: Cause,
    checkpoint: Option<PathBuf>,
}

impl Error {
    fn new(code: &'static str, cause: impl Into<Cause>) -> Self {
        Self { code, subjects: Vec::new(), cause: cause.into(), checkpoint: None }
    }

    /// In kebab case, such as `output-is-input`. Unlike the message, it never changes.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The facts, if the cause is a `T`: a [`Refusal`], an [`OutputError`], or an error of the crate that did the work.
    pub fn cause_as<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.downcast_ref()
    }

    /// Where training that failed can be resumed from.
    pub fn checkpoint(&self) -> Option<&std::path::Path> {
        self.checkpoint.as_deref()
    }

    pub(crate) fn about(mut self, subject: impl Display) -> Self {
        self.subjects.insert(0, subject.to_string());
        self
    }

    pub(crate) fn with_checkpoint(self, checkpoint: PathBuf) -> Self {
        Self { checkpoint: Some(checkpoint), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.subjects.iter().try_for_each(|subject| write!(f, "{subject}: "))?;
        self.cause.fmt(f)?;
        if let Some(file) = &self.checkpoint {
            write!(f, "\nThe last good checkpoint is {}; add {} to go on from it.", file.display(), Setting("resume"))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

pub(crate) trait About<T> {
    /// Puts what was in hand before the message.
    fn about(self, subject: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> About<T> for Result<T, E> {
    fn about(self, subject: impl Display) -> Result<T> {
        self.map_err(|error| error.into().about(subject))
    }
}

macro_rules! causes {
    ($($type:ty $(=> $code:literal)?,)*) => {$(
        impl From<$type> for Error {
            fn from(cause: $type) -> Self {
                Self::new(causes!(@code cause $($code)?), cause)
            }
        }
    )*};
    (@code $cause:ident) => { $cause.code() };
    (@code $cause:ident $code:literal) => { $code };
}
causes! {
    OutputError,
    Refusal,
    io::Error => "io",
    laocoon_core::stored::Error,
    laocoon_netlist::labels::LabelError,
    laocoon_scan::ModelError,
    laocoon_scan::PatternError,
    laocoon_scan::training::TrainingError,
    laocoon_insert::InsertError,
    laocoon_learn::Error,
    laocoon_netlist::MetricsError,
    laocoon_netlist::ReadError => "unreadable-design",
    laocoon_papers::Error,
    laocoon_scan::ScanError,
    laocoon_screen::ScreenError,
    laocoon_sensors::SensorError,
    laocoon_sensors::capture::CaptureError,
    laocoon_simulate::PlanError,
    laocoon_synthesis::SynthesisError,
    laocoon_tables::ReadError,
    laocoon_traces::TraceError,
    laocoon_train::Error,
}

/// Options or inputs that a command cannot act on.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Refusal {
    #[error("there is no input")]
    NoInput,
    #[error("{0} cannot be used with {1}")]
    OptionsConflict(Setting, Setting),
    #[error("{0} needs {1}")]
    OptionNeedsAnother(Setting, Setting),
    #[error("{0} must be {1}")]
    OutOfRange(Setting, &'static str),
    #[error("{option} has no value `{value}`; it takes {}", .choices.join(", "))]
    UnknownChoice { option: Setting, value: String, choices: Vec<&'static str> },
    #[error("the formats iccad and sarif are for `scan` only")]
    FormatIsForScan,
    #[error("{} exists and is not an HTML file; name another {}", .0.display(), Setting("report"))]
    ReportIsNotHtml(PathBuf),

    #[error("{} is for rings, and these are traces; if they are not, add {} rings", .0, Setting("kind"))]
    OptionIsForRings(Setting),
    #[error(
        "{} and {} are for traces; if these are traces, add {} traces",
        Setting("preprocess"),
        Setting("channel"),
        Setting("kind")
    )]
    OptionIsForTraces,
    #[error("a model brings its own preprocessing; leave out {}", Setting("preprocess"))]
    ModelPreprocesses,
    #[error("{}: these statistics are listed twice, which would count their traces twice", .0.display())]
    StatisticsListedTwice(PathBuf),

    #[error("{}: a design must be a file, and this is data in memory", .0.display())]
    DesignInMemory(PathBuf),
    #[error("{}: no netlist in this folder", .0.display())]
    NoNetlistInFolder(PathBuf),
    #[error("{}: no pattern in this folder", .0.display())]
    NoPatternInFolder(PathBuf),
    #[error(
        "{}: no synthesis report in this folder; for netlists, give their Liberty file with {}",
        .0.display(), Setting("lib")
    )]
    NoReportInFolder(PathBuf),
    #[error("give either netlists or synthesis reports: their power figures do not belong in one table")]
    NetlistsWithReports,
    #[error("with {}, {} must be a folder", Setting("count"), Setting("output"))]
    SeveralDesignsInOneFile,
    #[error("{}: the output would replace the clean design", .0.display())]
    OutputIsHost(PathBuf),
    #[error("the design has several files, so {} must be a folder", Setting("output"))]
    SeveralSourcesInOneFile,
    #[error("{} is for netlists, and this is RTL; add {} to turn it into one", .0, Setting("gates"))]
    OptionIsForGates(Setting),
    #[error("the kind `{}` is for netlists, and this is RTL; add {} to turn it into one", .0, Setting("gates"))]
    KindIsForGates(&'static str),
    #[error("the kind `{0}` can be written only into RTL")]
    KindIsForRtl(&'static str),

    #[error("{} is for top-t and mrmr; {} finds its own", Setting("count"), .0)]
    MethodFindsCount(&'static str),
    #[error("{} is for networks, and {} is none", Setting("weights"), .0)]
    WeightsNeedNetwork(String),
    #[error(
        "{} is for trace files; in training, it is for one network with no search or other step, or for a selection",
        Setting("stream")
    )]
    CannotStream,
    #[error("`{}` is a classifier from another library, and cannot be written to {}", .0, Setting("output"))]
    ExternalOutput(String),
    #[error("{} needs {} or {}", Setting("resume"), Setting("checkpoint"), Setting("output"))]
    NothingToResume,
    #[error("{} exists; add {}, or remove it", .0.display(), Setting("resume"))]
    CheckpointExists(PathBuf),

    #[error("the workers failed: {0}")]
    WorkersFailed(String),
    #[error("the workers returned {returned} of {parts} parts")]
    PartsMissing { returned: usize, parts: usize },
    #[error("a job or a worker's result is damaged: {0}")]
    JobDamaged(String),
    #[error("a worker has laocoon {worker}, and the job is from {job}; install the same")]
    WorkerVersionDiffers { worker: &'static str, job: String },
    #[error("a worker finds other traces at these paths; every machine must see the same files")]
    WorkerFilesDiffer,
}

impl Coded for Refusal {
    fn code(&self) -> &'static str {
        self.into()
    }
}

pub(crate) fn require(holds: bool, refusal: Refusal) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal.into()) }
}

/// An option's name, and whether it has been changed from its default.
pub(crate) type Given = (&'static str, bool);

pub(crate) fn not_both(first: Given, second: Given) -> Result<()> {
    require(!(first.1 && second.1), Refusal::OptionsConflict(Setting(first.0), Setting(second.0)))
}

/// Refuses any of `options` without `needed`.
pub(crate) fn only_with(needed: Given, options: &[Given]) -> Result<()> {
    options.iter().try_for_each(|&(name, is_given)| {
        require(needed.1 || !is_given, Refusal::OptionNeedsAnother(Setting(name), Setting(needed.0)))
    })
}

pub(crate) fn in_range(option: &'static str, holds: bool, range: &'static str) -> Result<()> {
    require(holds, Refusal::OutOfRange(Setting(option), range))
}

pub(crate) fn one_of(option: &'static str, value: &str, choices: Vec<&'static str>) -> Result<()> {
    let is_known = choices.contains(&value);
    require(is_known, Refusal::UnknownChoice { option: Setting(option), value: value.to_owned(), choices })
}
