//! Inputs: a path, or data that is already in memory.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use laocoon_tables::{Frame, Table, TableInput};
use laocoon_traces::{TraceInput, TraceSource};
use laocoon_train::Detector;
use ndarray::Array2;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Refusal, Result};

/// Readings or traces. Only a path can be serialised.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, a folder or a manifest.
    Path(PathBuf),
    Memory(Data),
}

/// A table or an array in memory, which is read as the same rows in a file would be.
#[derive(Clone)]
pub struct Data {
    /// What messages and results call it. No two inputs of a call may share one.
    pub name: String,
    pub frame: Frame,
    /// The numbers of a bare array, to be read in place if they are traces.
    pub samples: Option<Arc<dyn TraceSource>>,
}

impl Data {
    /// A table without a header: a row for each chip, and a column for each ring.
    pub fn rings(name: impl Into<String>, readings: Array2<f64>) -> Self {
        let values = Arc::new(move || readings.as_standard_layout().into_owned());
        let frame = Frame { columns: None, values, texts: Vec::new(), holds_traces: false };
        Self { name: name.into(), frame, samples: None }
    }

    /// A table that another command made or read.
    pub fn table(name: impl Into<String>, table: Table) -> Self {
        let columns = Some(table.columns().to_vec());
        let texts = table.texts().to_vec();
        let values = Arc::new(move || table.values().as_standard_layout().into_owned());
        Self { name: name.into(), frame: Frame { columns, values, texts, holds_traces: false }, samples: None }
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Data").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Input {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Memory(_) => None,
        }
    }

    /// The paths of inputs that are designs, which can only be files.
    pub fn design_paths(inputs: &[Self]) -> Result<Vec<PathBuf>> {
        let path = |input: &Self| match input {
            Self::Path(path) => Ok(path.clone()),
            Self::Memory(data) => Err(Refusal::DesignInMemory(data.name.clone().into()).into()),
        };
        inputs.iter().map(path).collect()
    }
}

impl<P: Into<PathBuf>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.into())
    }
}

impl From<Data> for Input {
    fn from(data: Data) -> Self {
        Self::Memory(data)
    }
}

impl TableInput for Input {
    fn name(&self) -> &Path {
        match self {
            Self::Path(path) => path,
            Self::Memory(data) => data.name.as_ref(),
        }
    }

    fn frame(&self) -> Option<&Frame> {
        match self {
            Self::Path(_) => None,
            Self::Memory(data) => Some(&data.frame),
        }
    }
}

impl TraceInput for Input {
    fn samples(&self) -> Option<&Arc<dyn TraceSource>> {
        match self {
            Self::Path(_) => None,
            Self::Memory(data) => data.samples.as_ref(),
        }
    }
}

/// A model from [`train`](crate::train). Only a path can be serialised.
#[derive(Clone)]
pub enum ModelInput {
    Path(PathBuf),
    Memory(Arc<Detector>),
}

impl ModelInput {
    pub(crate) fn load(&self) -> Result<Arc<Detector>> {
        match self {
            Self::Path(path) => Ok(Detector::load(path)?.into()),
            Self::Memory(detector) => Ok(detector.clone()),
        }
    }
}

impl fmt::Debug for ModelInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.debug_tuple("Path").field(path).finish(),
            Self::Memory(_) => f.debug_tuple("Memory").finish_non_exhaustive(),
        }
    }
}

macro_rules! serialised_as_path {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match self {
                    Self::Path(path) => path.serialize(serializer),
                    Self::Memory(_) => Err(serde::ser::Error::custom("an input in memory cannot be serialised")),
                }
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                PathBuf::deserialize(deserializer).map(Self::Path)
            }
        }
    )*};
}
serialised_as_path!(Input, ModelInput);
