use laocoon_train::Predictions;

use crate::error::Result;
use crate::input::{Input, ModelInput};
use crate::options::options;
use crate::outcome::outcome_with_warnings;
use crate::reading::tables::TableOptions;
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`predict`].
    pub struct PredictOptions {
        /// For traces: the channel, array or dataset to read in files that hold several.
        channel: Option<String> = None,
        /// For traces: the type of the samples in files that hold nothing else, such as int16.
        raw: Option<String> = None,
        /// For traces: cut a raw file or a TDMS channel into traces of this many samples.
        trace_length: Option<usize> = None,
    }
    with { tables: TableOptions }
}

outcome_with_warnings!(Predictions);

/// Labels each row or trace with a trained model.
pub fn predict(
    model: &ModelInput,
    inputs: &[Input],
    options: &PredictOptions,
    session: &Session,
) -> Result<Predictions> {
    let run = Run::begin_on(inputs, session)?;
    let detector = model.load()?;
    let PredictOptions { channel, raw, trace_length, .. } = options.clone();
    let traces = TraceOptions { channel, raw, trace_length, ..TraceOptions::default() };
    let traces = TraceInputs::new(inputs, &traces, &options.tables);
    let predictions = if detector.provenance().preprocessing.is_some() || traces.need_trace_reader(None) {
        detector.predict_traces(&traces.stored(&run)?)?
    } else {
        detector.predict(&options.tables.read(inputs, &run)?)?
    };
    run.finish(predictions)
}
