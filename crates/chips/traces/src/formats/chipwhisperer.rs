//! ChipWhisperer projects: a `.cwp` lists segments, each a `.cfg` beside its NumPy arrays.
//! Texts and keys that were saved as pickles are not read.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use laocoon_tables::NoteKind;

use super::contents::{Cause, Contents, Input, period, problem_of};
use super::numpy::Npy;
use super::stimuli::{ByteRows, with_stimuli};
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
        let (segment, stimuli) = read_segment(&config).map_err(|cause| problem_of(cause).in_file(&config))?;
        if !seen.insert(segment.path.canonicalize()?) {
            return Err(format!("the segment {file} is listed twice, which would count its traces twice").into());
        }
        if stimuli.iter().all(Option::is_none) && !contents.notes.contains(&NoteKind::OnlyTracesRead) {
            contents.notes.push(NoteKind::OnlyTracesRead);
        }
        contents.sources.push(with_stimuli(Arc::new(segment), stimuli));
    }
    Ok(contents)
}

fn read_segment(config: &Path) -> Result<(Stored, [Option<ByteRows>; 2]), Cause> {
    let settings = settings(config)?;
    let prefix = settings.get("prefix").map_or("", String::as_str);
    let file = |name| config.with_file_name(format!("{prefix}{name}.npy"));
    let array = file("traces");
    let mut segment = real_rows(&array).map_err(|cause| format!("{}: {cause}", array.display()))?;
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
    let stimulus = |name| {
        let mut rows = real_rows(&file(name)).ok()?;
        if rows.layout == Layout::Packed {
            rows.info.traces = rows.info.traces.min(declared);
        }
        ByteRows::new(Arc::new(rows), declared, false)
    };
    Ok((segment, [stimulus("textin"), stimulus("keylist").or_else(|| stimulus("knownkey"))]))
}

fn real_rows(path: &Path) -> Result<Stored, Cause> {
    let npy = Npy::open(path)?;
    if npy.array.is_complex() {
        return Err("the array holds complex numbers, which no ChipWhisperer records".into());
    }
    npy.samples(false)
}
