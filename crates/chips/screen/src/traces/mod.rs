//! Screening on power or EM traces.
//!
//! The unit of evidence is the capture: one chip in one batch. Each is read once and reduced to a summary, free of
//! gain, offset, delay and bandwidth. A [`Reference`] holds the summaries of clean captures. To judge a lot against it,
//! summaries are cut into features (windows and frequencies), and a null model says how much clean captures differ
//! in each.

mod bursts;
mod caveats;
mod compare;
mod evidence;
mod features;
mod finding;
mod floor;
mod inputs;
mod modes;
mod null_model;
mod prepared;
mod reference;
mod result;
mod summary;
mod template;
mod trained;
mod unmeasured;

use laocoon_tables::Progress;
use laocoon_traces::Step;

pub use inputs::Inputs;
pub use prepared::{Prepared, Summarised};
pub use reference::Reference;
pub use result::{Evidence, Sensitivity, TraceScreening, Window};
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
