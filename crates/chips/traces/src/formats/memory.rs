//! Traces that a program holds in memory.

use std::path::Path;
use std::sync::Arc;

use laocoon_tables::{Frame, TableInput};

use super::{Cause, Contents, Input, Text, text};
use crate::TraceSource;

/// What a reader of traces is given: a path, or a table or an array in memory.
pub trait TraceInput: TableInput {
    /// The numbers of a frame that is a bare array.
    fn samples(&self) -> Option<&Arc<dyn TraceSource>> {
        None
    }
}

impl<P: AsRef<Path> + Sync> TraceInput for P {}

/// An input that is in memory.
#[derive(Clone)]
pub(crate) struct Held {
    frame: Frame,
    samples: Option<Arc<dyn TraceSource>>,
}

impl Held {
    pub fn of(input: &impl TraceInput) -> Option<Self> {
        Some(Self { frame: input.frame()?.clone(), samples: input.samples().cloned() })
    }

    pub fn classify(&self) -> Text {
        if self.frame.holds_traces { Text::Export } else { text::classify_header(self.frame.columns.as_deref()) }
    }

    /// An array is read where it lies. A table with a header is read as a worksheet is.
    pub(super) fn read(&self, input: &Input) -> Result<Contents, Cause> {
        let Some(samples) = &self.samples else {
            return text::read_table(self.frame.table(input.path, &input.options.table)?, input);
        };
        if input.options.table.transpose {
            return Err("an array in memory must have a trace in each row; pass its transpose".into());
        }
        Ok(Contents { sources: vec![samples.clone()], texts: self.frame.texts.clone(), ..Contents::default() })
    }
}
