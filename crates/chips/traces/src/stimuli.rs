//! What a chip was fed while its traces were taken.

use std::ops::Range;

use ndarray::{Array2, Axis, s};

/// A row of bytes for each trace. A part is `None` unless it is known for every trace, at one width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stimuli {
    pub plaintexts: Option<Array2<u8>>,
    pub keys: Option<Array2<u8>>,
}

impl Stimuli {
    pub fn is_empty(&self) -> bool {
        self.plaintexts.is_none() && self.keys.is_none()
    }

    pub fn of_traces(&self, traces: Range<usize>) -> Self {
        let rows = |bytes: &Array2<u8>| bytes.slice(s![traces.clone(), ..]).to_owned();
        Self { plaintexts: self.plaintexts.as_ref().map(rows), keys: self.keys.as_ref().map(rows) }
    }

    /// Those of some traces, then those of the next.
    pub fn join(parts: &[Self]) -> Self {
        let join = |of: fn(&Self) -> &Option<Array2<u8>>| {
            let views: Vec<_> =
                parts.iter().map(|part| of(part).as_ref().map(|bytes| bytes.view())).collect::<Option<_>>()?;
            ndarray::concatenate(Axis(0), &views).ok()
        };
        Self { plaintexts: join(|part| &part.plaintexts), keys: join(|part| &part.keys) }
    }
}
