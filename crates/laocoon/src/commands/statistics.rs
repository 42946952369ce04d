//! `features`, for the statistics of traces.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use laocoon_report::Report;
use laocoon_report::traces::SampleStatistics;
use laocoon_traces::{Order, Statistics};

use crate::cluster::Cluster;
use crate::error::{About, Refusal, Result, in_range, require};
use crate::input::Input;
use crate::outputs::Claim;
use crate::reading::traces::TraceInputs;
use crate::run::Run;

pub(super) fn saved_statistics(input: &Input) -> Option<PathBuf> {
    input.path().filter(|path| Statistics::is_saved(path)).map(PathBuf::from)
}

/// Of the traces among the inputs, merged with the saved statistics among them.
pub(super) fn statistics(
    mut inputs: TraceInputs,
    order: Option<u8>,
    output: Option<&Claim>,
    run: &Run,
) -> Result<SampleStatistics> {
    let order = usize::from(order.unwrap_or(3));
    in_range("statistics", (1..=3).contains(&order), "1, 2 or 3")?;
    let order = Order::ALL[order - 1];
    let saved: Vec<_> = inputs.lot.iter().filter_map(saved_statistics).collect();
    inputs.lot.retain(|input| saved_statistics(input).is_none());
    run.will_read(&saved)?;

    let mut all = None;
    let mut notes = Default::default();
    if !inputs.lot.is_empty() {
        let (traces, _) = inputs.preprocessed(run)?;
        all = Some(match Cluster::for_traces(&inputs, run)? {
            Some((cluster, sent)) => cluster.statistics(sent, &traces, order)?,
            None => Statistics::by_label(&traces, order, &run.progress("Summing"))?,
        });
        notes = traces.notes;
    }
    let mut seen: HashSet<_> = all.iter().map(fingerprint).collect();
    for path in &saved {
        let loaded = Statistics::load(path)?;
        require(seen.insert(fingerprint(&loaded)), Refusal::StatisticsListedTwice(path.clone()))?;
        match &mut all {
            Some(all) => all.merge(loaded).about(path.display())?,
            None => all = Some(loaded),
        }
    }
    let all = all.ok_or(Refusal::NoInput)?;
    let result = SampleStatistics::new(&all, notes)?;
    match output {
        Some(output) if Statistics::is_saved(output.path()) => run.outputs.write(output, |file| all.save(file))?,
        Some(output) => run.outputs.write(output, |file| result.csv().write_csv(file))?,
        None => {}
    }
    Ok(result)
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
