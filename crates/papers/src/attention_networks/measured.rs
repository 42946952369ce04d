//! Real traces, and the day on which each was captured.

use itertools::Itertools;
use laocoon_learn::validate::{Split, members, renumber};
use laocoon_learn::{Dataset, Features};
use laocoon_tables::is_clean_label;
use laocoon_traces::{TraceSet, TraceSource};

use crate::error::{Error, Fault};

const DAY_MS: u64 = 86_400_000;

/// The traces, clean or not, and a split that tests each day.
pub fn by_day(traces: &TraceSet) -> Result<(Dataset<'static>, Vec<Split>), Error> {
    let unfit = |fault: Fault| fault.in_file(traces.file());
    let table = traces.to_table()?;
    // Without a manifest, a folder of traces is a chip, and may be named for its label.
    let folders = table.chip().filter(|folders| folders.levels().any(is_clean_label));
    let labels = table.label().or(folders).filter(|labels| labels.levels().all(|label| !label.is_empty()));
    let labels = labels.ok_or_else(|| unfit(Fault::UnlabelledTraces))?;
    let data = Dataset::from_features(
        Features::from_rows(table.values().iter().copied().collect(), traces.info().samples)?,
        labels.iter().map(|label| usize::from(!is_clean_label(label))).collect(),
    )?;
    let named_days: Option<Vec<u64>> =
        traces.files().map(|file| Some(file.file_stem()?.to_str()?.parse::<u64>().ok()? / DAY_MS)).collect();
    let days = match named_days.filter(|days| days.len() == data.rows() && !days.iter().all_equal()) {
        Some(days) => renumber(days),
        None => renumber(table.batch().ok_or_else(|| unfit(Fault::NoDays))?.codes()),
    };
    let split =
        |test: Vec<usize>| Split { train: (0..data.rows()).filter(|&row| days[row] != days[test[0]]).collect(), test };
    let splits = members(&days).into_iter().map(split).collect_vec();
    if splits.iter().any(|split| split.train.iter().map(|&row| data.labels()[row]).all_equal()) {
        return Err(unfit(Fault::TooFewDays));
    }
    Ok((data, splits))
}
