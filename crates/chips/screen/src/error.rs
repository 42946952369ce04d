//! Inputs that cannot be screened at all.

use std::path::PathBuf;

use laocoon_core::{Coded, Setting, stored};
use laocoon_tables::ReadError;
use laocoon_traces::TraceError;

use crate::fault::Role;

/// Weak or doubtful inputs are no error: they give an inconclusive verdict.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ScreenError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Traces(#[from] TraceError),
    #[error(transparent)]
    Learning(#[from] laocoon_learn::Error),
    #[error("{}: {cause}", .file.display())]
    Saved { file: PathBuf, cause: stored::Error },
    #[error("{}: this reference holds another kind of measurement than the other inputs", .0.display())]
    ReferenceOfOtherKind(PathBuf),
    #[error("references of traces cannot be merged; extend one with the traces of the other")]
    SeveralTraceReferences,
    #[error("{0} cannot be used with a saved reference of traces, which brings its own preprocessing and captures")]
    NotWithTraceReference(Setting),
    #[error("{0} is for rings, and these are parametric tests; if they are not, add {kind} rings", kind = Setting("kind"))]
    NotForParameters(Setting),
    #[error("a golden-free method takes no {}", Setting("golden"))]
    GoldenNotTaken,
    #[error("only the default method takes a {}", Setting("baseline"))]
    BaselineNotTaken,
    #[error("{} and {} both name the baseline; pass one", Setting("baseline_rows"), Setting("baseline"))]
    TwoBaselines,
    #[error("{option}: {0}", option = Setting("baseline_rows"))]
    BaselineRows(String),
    #[error("the floorplan does not place the lot's {rings} rings")]
    FloorplanMismatch { rings: usize },
    #[error("{group} needs at least one chip, each with readings of every ring")]
    NoReadings { group: Role },
    #[error("{group} has {rings} rings, but the lot has {lot_rings}")]
    RingCountMismatch { group: Role, rings: usize, lot_rings: usize },
    #[error("{group} has no ring `{ring}`, which the lot has")]
    MissingRing { group: Role, ring: String },
    #[error("the reference was fitted to other rings than the lot's usable ones")]
    ReferenceMismatch,
    #[error("most columns hold negative values, so they are not ring frequencies; pass the raw readings")]
    NotFrequencies,
    #[error(
        "the columns agree as repeats do, and the rows differ as rings do; add {}, or drop it",
        Setting("transpose")
    )]
    RingsInRows,
    #[error("no ring has a usable reading: all are empty, zero or stuck")]
    NoUsableRing,
    #[error("no test has results on both the lot and its reference that are not all zero")]
    NoUsableTest,
    #[error("the correlations of {rings} rings on {chips} chips are over the limit of 2^28 values")]
    TooManyCorrelations { rings: usize, chips: usize },
    #[error("these features need several readings of each chip")]
    TooFewReadings,
    #[error("the features of single rings need at least three readings of each chip")]
    TooFewRingReadings,
    #[error("the model has no clean class; train it with {} LABEL", Setting("clean"))]
    NoCleanClass,
    #[error("the lot does not fit the model: {0}")]
    RingsDoNotFitModel(Box<laocoon_train::Error>),
    #[error("the traces do not fit the model: {0}")]
    TracesDoNotFitModel(Box<laocoon_train::Error>),
    /// For an experiment that screens: its inputs cannot serve.
    #[error("{0}")]
    Unusable(String),
}

impl Coded for ScreenError {
    fn code(&self) -> &'static str {
        match self {
            Self::Read(error) => error.code(),
            Self::Traces(error) => error.code(),
            Self::Learning(error) => error.code(),
            Self::Saved { cause, .. } => cause.code(),
            own => own.into(),
        }
    }
}
