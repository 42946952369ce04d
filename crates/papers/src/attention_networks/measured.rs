//! Real traces, and the day on which each was captured.

use itertools::Itertools;
use laocoon_learn::validate::{Split, members, renumber};
use laocoon_learn::{Dataset, Features};
use laocoon_tables::is_clean_label;
use laocoon_traces::{TraceSet, TraceSource};

use super::Error;

const DAY_MS: u64 = 86_400_000;

/// The traces, clean or not, and a split that tests each day.
pub fn by_day(traces: &TraceSet) -> Result<(Dataset<'static>, Vec<Split>), Error> {
    let unfit = |cause: &dyn std::fmt::Display| Error::Unfit(format!("{}: {cause}", traces.file().display()));
    let table = traces.to_table().map_err(|error| Error::Unfit(error.to_string()))?;
    // Without a manifest, a folder of traces is a chip, and may be named for its label.
    let folders = table.chip().filter(|folders| folders.levels().any(is_clean_label));
    let labels = table.label().or(folders).filter(|labels| labels.levels().all(|label| !label.is_empty()));
    let labels =
        labels.ok_or_else(|| unfit(&"every trace needs a label; use folders `golden` and `trojan`, or a manifest"))?;
    let data = Dataset::from_features(
        Features::from_rows(table.values().iter().copied().collect(), traces.info().samples)?,
        labels.iter().map(|label| usize::from(!is_clean_label(label))).collect(),
    )?;
    let named_days: Option<Vec<u64>> =
        traces.files().map(|file| Some(file.file_stem()?.to_str()?.parse::<u64>().ok()? / DAY_MS)).collect();
    let days = match named_days.filter(|days| days.len() == data.rows() && !days.iter().all_equal()) {
        Some(days) => renumber(days),
        None => renumber(
            table
                .batch()
                .ok_or_else(|| unfit(&"give each trace's day as its `batch`, or name its file by its time in ms"))?
                .codes(),
        ),
    };
    let split =
        |test: Vec<usize>| Split { train: (0..data.rows()).filter(|&row| days[row] != days[test[0]]).collect(), test };
    let splits = members(&days).into_iter().map(split).collect_vec();
    if splits.iter().any(|split| split.train.iter().map(|&row| data.labels()[row]).all_equal()) {
        return Err(unfit(&"each class must have been captured on at least two days"));
    }
    Ok((data, splits))
}
