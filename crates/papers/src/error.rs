use std::path::Path;

use laocoon_core::Coded;
use laocoon_train::Location;

/// Why an experiment could not run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{location}: {fault}")]
    Table { location: Location, fault: Fault },
    #[error(transparent)]
    Request(#[from] Fault),
    #[error(transparent)]
    Learn(#[from] laocoon_learn::Error),
    #[error(transparent)]
    Plan(#[from] laocoon_simulate::PlanError),
    #[error(transparent)]
    Insert(#[from] laocoon_insert::InsertError),
    #[error(transparent)]
    Traces(#[from] laocoon_traces::TraceError),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Coded for Error {
    fn code(&self) -> &'static str {
        match self {
            Self::Table { fault, .. } | Self::Request(fault) => fault.code(),
            Self::Learn(cause) => cause.code(),
            Self::Plan(cause) => cause.code(),
            Self::Insert(cause) => cause.code(),
            Self::Traces(cause) => cause.code(),
        }
    }
}

/// How the data or the settings fall short of what a paper's experiment needs.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    #[error("this paper needs its data: {what}. Get it from https://github.com/{repository}, and name it as the input")]
    NoData { what: &'static str, repository: &'static str },
    #[error("the readings need a `chip` column, or a file for each chip")]
    NoChips,
    #[error("a reading of {chip} has no label")]
    UnlabelledReading { chip: String },
    #[error("{chip} has {readings} readings and no labels; without labels, a chip must have the paper's {expected}")]
    UnlabelledChip { chip: String, readings: usize, expected: usize },
    #[error("the smallest experiment needs {needed} different chips, and there are {found}")]
    TooFewChips { needed: usize, found: usize },
    #[error("no method `{name}`; the methods are {}", .known.join(", "))]
    UnknownMethod { name: String, known: Vec<String> },
    #[error("{0}")]
    Setting(&'static str),
    #[error("every trace needs a label; use folders `golden` and `trojan`, or a manifest")]
    UnlabelledTraces,
    #[error("the traces need labels; give them in a manifest")]
    NoLabels,
    #[error("give each trace's day as its `batch`, or name its file by its time in ms")]
    NoDays,
    #[error("each class must have been captured on at least two days")]
    TooFewDays,
    #[error("there is no column `{name}`, one of the paper's eleven features")]
    NoFeature { name: &'static str },
    #[error("there is no column `label`")]
    NoLabelColumn,
    #[error("there is no column `host`, `circuit` or `design` to tell each design's host")]
    NoHostColumn,
    #[error("a real design needs its label, its host and all eleven features")]
    IncompleteDesign,
    #[error("at least {needed} hosts must have a clean design, and as many an infected one")]
    TooFewHosts { needed: usize },
    #[error(transparent)]
    Learn(#[from] laocoon_learn::Error),
}

impl Fault {
    pub const NO_RINGS: Self = Self::NoData {
        what: "a folder of the files Chip1.xlsx to Chip33.xlsx",
        repository: "GiovanniCornejo/ROBased-TrojanDetection",
    };
    pub const NO_DESIGNS: Self = Self::NoData {
        what: "the workbook of 907 designs' area and power figures",
        repository: "Kkalais/Hardware-Trojan-Detection",
    };

    pub(crate) fn in_file(self, file: &Path) -> Error {
        Error::Table { location: Location::of_file(file), fault: self }
    }
}

impl Coded for Fault {
    fn code(&self) -> &'static str {
        match self {
            Self::Learn(cause) => cause.code(),
            _ => self.into(),
        }
    }
}
