//! Screening on power or EM traces.
//!
//! The unit of evidence is the capture: one chip in one batch. Its traces are put on the clock of a template, freed of
//! gain, offset, delay and bandwidth, and reduced to a record: a summary for each view of the trace. A [`Reference`]
//! holds the records of clean captures. To judge a lot against it, summaries are cut into features (windows and
//! frequencies), and a null model says how much clean captures differ in each.

mod aligned;
mod bursts;
mod caveats;
mod channels;
mod compare;
mod evidence;
mod features;
mod finding;
mod floor;
mod groups;
mod inputs;
mod leakage;
mod levels;
mod loader;
mod lot;
mod modes;
mod null_model;
mod pass;
mod peers;
mod prepared;
mod reason;
mod record;
mod reference;
mod result;
mod sensitivity;
mod shelf;
mod split;
mod stimuli;
mod summary;
mod template;
mod timing;
mod trained;
mod unmeasured;
mod vectors;
mod view;
mod wording;

use laocoon_tables::Progress;
use laocoon_traces::Step;

pub use channels::screen_channels;
pub use inputs::Inputs;
pub use prepared::{Prepared, Summarised};
pub use reason::{TraceReason, TraceWarning};
pub use reference::Reference;
pub use result::{ClockError, Evidence, Sensitivity, TraceScreening, Window};
pub use trained::screen_with_model;

use crate::{FalseAlarmRate, ScreenError};

/// `steps` are applied first, with any alignment fitted to the reference.
pub fn screen(
    inputs: Inputs,
    steps: &[Step],
    false_alarm: FalseAlarmRate,
    progress: Progress,
) -> Result<TraceScreening, ScreenError> {
    let prepared = Prepared::new(inputs, steps)?;
    let summaries = prepared.summarise_all(progress)?;
    prepared.judge(summaries, false_alarm)
}
