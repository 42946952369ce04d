use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::Context;
use laocoon_report::traces::{SampleStatistics, TraceSummary};
use laocoon_report::{Report, write_table};
use laocoon_traces::{Order, Statistics};

use super::{TraceFlags, TraceInputs};
use crate::output::Output;
use crate::outputs::Claim;
use crate::reading::ReadFlags;
use crate::shared::{Format, Shared};

#[derive(clap::Args)]
pub struct FeatureFlags {
    #[command(flatten)]
    traces: TraceFlags,
    /// Instead of a row for each trace: each label's mean and variance, Welch's t up to this order, and SNR.
    /// An --output named .json can be given as an input later, and is merged
    #[arg(long, value_name = "ORDER", num_args = 0..=1, require_equals = true, default_missing_value = "1",
        value_parser = clap::value_parser!(u8).range(1..=3))]
    statistics: Option<u8>,
}

pub fn features(
    paths: &[PathBuf],
    flags: &FeatureFlags,
    read: &ReadFlags,
    output: Option<&Claim>,
    shared: &Shared,
) -> anyhow::Result<Output> {
    let (saved, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| Statistics::is_saved(path));
    saved.iter().for_each(|file| laocoon_core::inputs::note(file));
    if flags.statistics.is_none() && saved.is_empty() {
        let (traces, _) = flags.traces.prepare(paths, read, shared)?;
        traces.notes.iter().for_each(|note| shared.note(note));
        if let Some(path) = output {
            let table = traces.to_table()?;
            shared.outputs.write(path, |file| write_table(&table, file, &shared.progress("Writing")))?;
        }
        let prints_rows = output.is_none() && shared.format != Format::Json && shared.report.is_none();
        return Ok(Output::new(TraceSummary::new(&traces)?).with_traces(traces).printing_rows(prints_rows));
    }
    let (mut all, mut notes) = (None, Vec::new());
    if !files.is_empty() {
        let inputs = TraceInputs::new(&files, &flags.traces, read);
        let traces = inputs.preprocessed(shared)?;
        let order = Order::ALL[usize::from(flags.statistics.unwrap_or(3)) - 1];
        all = Some(match inputs.cluster(shared) {
            Some(cluster) => cluster.statistics(&inputs, &traces, order)?,
            None => Statistics::by_label(&traces, order, &shared.progress("Summing"))?,
        });
        notes = traces.notes;
    }
    let mut seen: HashSet<_> = all.iter().map(fingerprint).collect();
    for path in &saved {
        let loaded = Statistics::load(path)?;
        anyhow::ensure!(
            seen.insert(fingerprint(&loaded)),
            "{}: these statistics are listed twice, which would count their traces twice",
            path.display()
        );
        match &mut all {
            Some(all) => all.merge(loaded).context(path.display().to_string())?,
            None => all = Some(loaded),
        }
    }
    let all = all.expect("there is an input");
    let result = SampleStatistics::new(&all, notes)?;
    match output {
        Some(path) if Statistics::is_saved(path.path()) => shared.outputs.write(path, |file| all.save(file))?,
        Some(path) => shared.outputs.write(path, |file| result.csv().write_csv(file))?,
        None => {}
    }
    Ok(Output::new(result))
}

/// The same for the same traces under any name, in a copy, and at any order of moments.
fn fingerprint(statistics: &Statistics) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (label, moments) in statistics.groups() {
        (label, moments.count()).hash(&mut hasher);
        // Single precision leaves out the rounding of the sums.
        moments.mean().iter().chain(&moments.variance()).for_each(|&value| (value as f32).to_bits().hash(&mut hasher));
    }
    hasher.finish()
}
