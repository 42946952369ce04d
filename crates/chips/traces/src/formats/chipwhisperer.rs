//! ChipWhisperer projects: a `.cwp` lists segments, each a `.cfg` beside its NumPy arrays.
//! Only the traces are read: the arrays of texts and keys may be pickles.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use laocoon_tables::NoteKind;

use super::contents::{Cause, Contents, Input, period, problem_of};
use super::numpy;
use crate::storage::{Layout, Stored};

fn settings(path: &Path) -> Result<BTreeMap<String, String>, Cause> {
    laocoon_core::inputs::note(path);
    let bytes = std::fs::read(path)?;
    let pair = |line: &str| {
        let (name, value) = line.split_once('=')?;
        Some((name.trim().to_lowercase(), value.trim().trim_matches(['"', '\'']).to_owned()))
    };
    Ok(laocoon_core::text::decode(&bytes).lines().filter_map(pair).collect())
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    let project = settings(input.path)?;
    let numbered = |(name, file): (&String, _)| Some((name.strip_prefix("tracefile")?.parse().ok()?, file));
    let segments: BTreeMap<u64, &String> = project.iter().filter_map(numbered).collect();
    if segments.is_empty() {
        return Err("not a ChipWhisperer project with traces: it has no `tracefile0`".into());
    }
    let mut contents = Contents::default();
    let mut seen = HashSet::new();
    for (number, file) in segments {
        if project.get(&format!("enabled{number}")).is_some_and(|enabled| enabled.eq_ignore_ascii_case("false")) {
            contents.notes.push(NoteKind::SegmentDisabled { segment: number });
            continue;
        }
        let config = input.path.with_file_name("").join(file.replace('\\', "/"));
        let segment = read_segment(&config).map_err(|cause| problem_of(cause).in_file(&config))?;
        if !seen.insert(segment.path.canonicalize()?) {
            return Err(format!("the segment {file} is listed twice, which would count its traces twice").into());
        }
        contents.sources.push(Arc::new(segment));
    }
    contents.notes.push(NoteKind::OnlyTracesRead);
    Ok(contents)
}

fn read_segment(config: &Path) -> Result<Stored, Cause> {
    let settings = settings(config)?;
    let prefix = settings.get("prefix").map_or("", String::as_str);
    let array = config.with_file_name(format!("{prefix}traces.npy"));
    laocoon_core::inputs::note(&array);
    let mut segment = numpy::open_npy(&array, false).map_err(|cause| format!("{}: {cause}", array.display()))?;
    let declared = settings.get("numtraces").and_then(|count| count.parse().ok()).ok_or("there is no `numTraces`")?;
    // The array grows in steps, so its last rows may be spare.
    if declared > segment.info.traces || declared < segment.info.traces && segment.layout == Layout::Columns {
        return Err(
            format!("{declared} traces are declared, but {} holds {}", array.display(), segment.info.traces).into()
        );
    }
    segment.info.format = "ChipWhisperer";
    segment.info.traces = declared;
    segment.info.sample_period_s =
        settings.get("scopesamplerate").and_then(|rate| period(rate.parse::<f64>().ok()?.recip()));
    Ok(segment)
}
