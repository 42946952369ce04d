//! Traces from any number of files, and whose each one is.

mod open;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use laocoon_tables::limits::MAX_VALUES;
use laocoon_tables::{NoteKind, Notes, Problem, ReadError, Table, TextColumn, folder};
use ndarray::Array2;
use rayon::prelude::*;

use crate::units::conversion;
use crate::{Block, Buffer, Stimuli, TraceError, TraceInfo, TraceSource, for_each_trace};

/// Each of [`TraceSet::tables`] has the first many samples, or up to the second if that gives it more traces to
/// spread a model's set-up over.
const PART_VALUES: [usize; 2] = [1 << 20, 1 << 23];
const PART_TRACES: usize = 256;

/// Traces of equal length, each with a chip and perhaps a label and a batch. Cloning copies no samples.
#[derive(Clone)]
pub struct TraceSet {
    info: TraceInfo,
    runs: Vec<Run>,
    /// For each run, where in its source the runs that follow on from it end. One read can serve them all.
    reaches: Vec<usize>,
    channels: Vec<String>,
    pub notes: Notes,
}

/// Consecutive traces of one source that share their owners.
#[derive(Clone)]
pub(crate) struct Run {
    pub source: Arc<dyn TraceSource>,
    pub file: Arc<Path>,
    pub traces: Range<usize>,
    /// Its first trace's number in the set.
    pub first: usize,
    pub owners: Arc<Owners>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Owners {
    pub chip: String,
    /// The chip is only the file's or the folder's name.
    pub chip_is_assumed: bool,
    pub label: Option<String>,
    pub batch: Option<String>,
}

/// The traces of one chip, under one label, in one batch: the unit of evidence.
#[derive(Clone)]
pub struct Capture {
    pub chip: String,
    pub label: Option<String>,
    pub batch: Option<String>,
    pub traces: TraceSet,
}

impl Capture {
    /// A capture that is not read from a file.
    pub fn new(chip: &str, label: Option<&str>, batch: Option<&str>, source: impl TraceSource + 'static) -> Self {
        let chip = chip.to_owned();
        let label = label.map(str::to_owned);
        let batch = batch.map(str::to_owned);
        let owners =
            Arc::new(Owners { chip: chip.clone(), chip_is_assumed: false, label: label.clone(), batch: batch.clone() });
        let info = source.info().clone();
        let file = PathBuf::from(&chip).into();
        let run = Run { traces: 0..info.traces, source: Arc::new(source), file, first: 0, owners };
        Self { chip, label, batch, traces: TraceSet::of(info, vec![run]) }
    }
}

impl TraceSet {
    pub(crate) fn of(mut info: TraceInfo, mut runs: Vec<Run>) -> Self {
        info.traces = 0;
        for run in &mut runs {
            run.first = info.traces;
            info.traces += run.traces.len();
        }
        let mut reaches = runs.iter().map(|run| run.traces.end).collect_vec();
        for (place, pair) in runs.windows(2).enumerate().rev() {
            let [run, next] = [&pair[0], &pair[1]];
            if Arc::ptr_eq(&run.source, &next.source) && run.traces.end == next.traces.start {
                reaches[place] = reaches[place + 1];
            }
        }
        Self { info, runs, reaches, channels: Vec::new(), notes: Notes::default() }
    }

    /// Joins captures. There must be at least one.
    pub fn join(captures: impl IntoIterator<Item = Capture>) -> Result<Self, ReadError> {
        let captures = captures.into_iter().collect_vec();
        let length = captures.iter().map(|capture| capture.traces.info.samples).min().unwrap_or(0);
        let unit = captures.first().and_then(|capture| capture.traces.info.unit.clone());
        let mut joined = Self::from_runs(captures.into_iter().flat_map(|capture| capture.traces.runs).collect())?;
        joined.info.samples = joined.info.samples.min(length);
        joined.convert_to(unit.as_deref(), "the first capture")?;
        Ok(joined)
    }

    /// Checks that the runs belong together. Records that differ by a few samples are cut to the shortest.
    fn from_runs(runs: Vec<Run>) -> Result<Self, ReadError> {
        let first = runs.first().ok_or_else(|| ReadError::new(Path::new("."), "there are no traces"))?;
        let mut info = first.source.info().clone();
        let mut notes = Notes::default();
        let has_unit = runs.iter().find(|run| run.source.info().unit.is_some()).unwrap_or(first);
        info.unit.clone_from(&has_unit.source.info().unit);
        for run in &runs {
            conversion(run.source.info().unit.as_deref(), info.unit.as_deref()).map_err(|cause| {
                Problem::Mismatch(format!("{cause} in {}", has_unit.file.display())).in_file(&run.file)
            })?;
            let differs = |cause| Problem::Mismatch(format!("{cause} in {}", first.file.display())).in_file(&run.file);
            info.samples = info.samples.min(common_length(run.source.info(), first.source.info()).map_err(differs)?);
        }
        if runs.iter().any(|run| run.source.info().samples != info.samples) {
            notes.push(NoteKind::RecordsCut { samples: info.samples });
        }
        Ok(Self { notes, ..Self::of(info, runs) })
    }

    /// Cuts sets that are to be compared to one length and gives them one unit, or says why they cannot be compared.
    pub fn match_lengths(sets: &mut [&mut Self]) -> Result<(), ReadError> {
        let Some(first) = sets.first() else { return Ok(()) };
        let length = |set: &&mut Self| {
            let differs =
                |cause| Problem::Mismatch(format!("{cause} in {}", first.file().display())).in_file(set.file());
            common_length(&set.info, &first.info).map_err(differs)
        };
        let shortest = sets.iter().map(length).fold_ok(usize::MAX, usize::min)?;
        let has_unit = sets.iter().find(|set| set.info.unit.is_some()).unwrap_or(first);
        let unit = has_unit.info.unit.clone();
        let origin = has_unit.file().display().to_string();
        for set in sets {
            set.info.samples = shortest;
            set.convert_to(unit.as_deref(), &origin)?;
        }
        Ok(())
    }

    /// Gives the samples in the `unit` that `origin` has, if both units are known.
    pub fn convert_to(&mut self, unit: Option<&str>, origin: &str) -> Result<(), ReadError> {
        let factor = conversion(self.info.unit.as_deref(), unit)
            .map_err(|cause| Problem::Mismatch(format!("{cause} in {origin}")).in_file(self.file()))?;
        if factor != 1.0 {
            self.info.scale = self.info.scale.times(factor);
            self.info.unit = unit.map(str::to_owned);
        }
        Ok(())
    }

    /// Cuts the traces to the length that a model was fitted to, if they are like its own.
    pub(crate) fn cut_to(&mut self, fitted: &TraceInfo) -> Result<(), ReadError> {
        let short = || format!("traces of {} samples, against {}", self.info.samples, fitted.samples);
        let length = common_length(&self.info, fitted)
            .and_then(|length| if length < fitted.samples { Err(short()) } else { Ok(length) });
        self.info.samples = length.map_err(|cause| {
            Problem::Mismatch(format!("{cause} in the reference or training traces")).in_file(self.file())
        })?;
        self.convert_to(fitted.unit.as_deref(), "the reference or training traces")
    }

    /// The first file read.
    pub fn file(&self) -> &Path {
        &self.runs[0].file
    }

    /// The file that was read, or the folder that holds several.
    pub fn source(&self) -> &Path {
        folder::common_path(self.runs.iter().map(|run| &*run.file))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.runs.iter().map(|run| &*run.file).unique()
    }

    /// The first file's channels, the one that was read first.
    pub fn channels(&self) -> &[String] {
        &self.channels
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The run of the first of `traces`, and as many of them as follow on in its source, by their numbers there.
    fn locate(&self, traces: Range<usize>) -> (&Run, Range<usize>) {
        let place = self.runs.partition_point(|run| run.first <= traces.start) - 1;
        let run = &self.runs[place];
        let start = run.traces.start + (traces.start - run.first);
        (run, start..self.reaches[place].min(start + traces.len()))
    }

    /// In order of first appearance.
    pub fn captures(&self) -> Vec<Capture> {
        let mut groups = IndexMap::<_, Vec<Run>>::new();
        for run in &self.runs {
            groups.entry((&run.owners.chip, &run.owners.label, &run.owners.batch)).or_default().push(run.clone());
        }
        let capture = |((chip, label, batch), runs): ((&String, &Option<String>, &Option<String>), _)| Capture {
            chip: chip.clone(),
            label: label.clone(),
            batch: batch.clone(),
            traces: Self::of(self.info.clone(), runs),
        };
        groups.into_iter().map(capture).collect()
    }

    /// Whichever of `chip`, `label` and `batch` are known, for each trace. One file of traces under several
    /// labels is not one chip, and has no `chip` unless it names them.
    pub fn texts(&self) -> Vec<TextColumn> {
        let mut columns = Vec::new();
        let mut add = |name, of: fn(&Owners) -> Option<&String>| {
            if self.runs.iter().any(|run| of(&run.owners).is_some()) {
                let cells = self
                    .runs
                    .iter()
                    .flat_map(|run| std::iter::repeat_n(of(&run.owners).map_or("", String::as_str), run.traces.len()));
                columns.push(TextColumn::new(name, cells));
            }
        };
        let one_file =
            self.runs.iter().all(|run| run.owners.chip_is_assumed && run.owners.chip == self.runs[0].owners.chip);
        if !one_file {
            add("chip", |owners| Some(&owners.chip));
        }
        add("label", |owners| owners.label.as_ref());
        add("batch", |owners| owners.batch.as_ref());
        columns
    }

    /// Every trace in physical units, a row each.
    pub fn to_matrix(&self) -> Result<Array2<f64>, TraceError> {
        self.matrix_of(0..self.info.traces)
    }

    fn matrix_of(&self, range: Range<usize>) -> Result<Array2<f64>, TraceError> {
        let first = range.start;
        let traces = range.len();
        let samples = self.info.samples;
        if traces.saturating_mul(samples) > MAX_VALUES {
            let cause = format!(
                "{traces} traces of {samples} samples are past the limit of {MAX_VALUES} values in memory; crop, decimate or average them"
            );
            return Err(Problem::Limit(cause).in_file(self.file()).into());
        }
        let mut values = vec![0.0; traces * samples];
        let rows = traces.div_ceil(64);
        let fill = |(part, values): (usize, &mut [f64])| {
            let start = first + part * rows;
            for_each_trace(self, start..start + values.len() / samples, |number, trace| {
                values[(number - start) * samples..][..samples].copy_from_slice(trace)
            })
        };
        values
            .par_chunks_mut(rows * samples)
            .enumerate()
            .map(fill)
            .collect::<Vec<_>>()
            .into_iter()
            .try_collect::<_, (), _>()?;
        Ok(Array2::from_shape_vec((traces, samples), values).expect("rows are complete"))
    }

    /// `s0`, `s1` and so on.
    pub fn sample_names(&self) -> Vec<String> {
        (0..self.info.samples).map(|sample| format!("s{sample}")).collect()
    }

    /// A table with a row for each trace, and a column for each of [`Self::sample_names`].
    pub fn to_table(&self) -> Result<Table, TraceError> {
        Ok(Table::new(self.sample_names(), self.to_matrix()?, self.texts())
            .read_from(self.source(), self.notes.clone()))
    }

    /// [`Self::to_table`] in parts of a fixed size, so that memory does not grow with the number of traces.
    pub fn tables(&self) -> impl Iterator<Item = Result<Table, TraceError>> {
        let texts = self.texts();
        let source = self.source();
        let total = self.info.traces;
        let [least, most] = PART_VALUES.map(|values| (values / self.info.samples).max(1));
        let length = PART_TRACES.clamp(least, most);
        (0..total).step_by(length).map(move |first| {
            let range = first..total.min(first + length);
            let part = |text: &TextColumn| TextColumn::new(text.name(), range.clone().map(|trace| text.get(trace)));
            let table =
                Table::new(self.sample_names(), self.matrix_of(range.clone())?, texts.iter().map(part).collect());
            Ok(table.read_from(source, self.notes.clone()).after_rows(first))
        })
    }
}

fn common_length(info: &TraceInfo, first: &TraceInfo) -> Result<usize, String> {
    if let (Some(period), Some(other)) = (info.sample_period_s, first.sample_period_s)
        && (period / other - 1.0).abs() > 0.01
    {
        return Err(format!("a sample every {period:.3e} s, against every {other:.3e} s"));
    }
    if info.samples.abs_diff(first.samples) > (first.samples / 200).min(4) {
        return Err(format!("traces of {} samples, against {}", info.samples, first.samples));
    }
    Ok(info.samples.min(first.samples))
}

impl TraceSource for TraceSet {
    /// Sample type and scale are the first file's; each block carries its own.
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let (run, stored) = self.locate(traces);
        let start = stored.start;
        let block = run.source.read(stored, buffer)?;
        if let Some((trace, sample)) = block.first_mark() {
            return Err(ReadError::at(
                &run.file,
                format!("trace {}", start + trace + 1),
                format!("sample {sample} is not a finite number: it was lost, or is over range"),
            ));
        }
        let factor = conversion(run.source.info().unit.as_deref(), self.info.unit.as_deref()).unwrap_or(1.0);
        Ok(Block { width: self.info.samples, scale: block.scale.times(factor), ..block })
    }

    fn stimuli_of(&self, mut traces: Range<usize>) -> Result<Stimuli, ReadError> {
        let mut parts = Vec::new();
        while !traces.is_empty() {
            let (run, stored) = self.locate(traces.clone());
            traces.start += stored.len();
            let part = run.source.stimuli_of(stored)?;
            if part.is_empty() {
                return Ok(part);
            }
            parts.push(part);
        }
        Ok(Stimuli::join(&parts))
    }
}
