use std::path::PathBuf;

use itertools::Itertools;
use laocoon_core::inputs::Ledger;
use laocoon_core::{FalseAlarmRate, Provenance, Setting};
use laocoon_screen::parameters::{self, ParameterScreening};
use laocoon_screen::rings::paper::{PaperMethod, Sample, Stage, USUAL_CLUSTERS};
use laocoon_screen::rings::{self, Drift, Inputs, Method, RingScreening, Settings};
use laocoon_screen::traces::{self, TraceScreening, screen_with_model};
use laocoon_screen::{Account, ScreenError};
use laocoon_tables::{Floorplan, GivenRole, Grid, Lot, Measured, Placement, Quantity, ReadOptions, TableInput};

use crate::choice::{Choice, written};
use crate::cluster::Cluster;
use crate::error::{Refusal, Result, in_range, not_both, one_of, only_with, require};
use crate::input::{Input, ModelInput};
use crate::options::options;
use crate::outcome::{Outcome, Status, reported_as, worded};
use crate::reading::golden::GoldenInputs;
use crate::reading::tables::{Kind, TableOptions};
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;
use crate::session::Session;

const DEFAULT_METHOD: &str = "default";

options! {
    /// For [`screen`].
    pub struct ScreenOptions {
        /// Other chips, known to be clean, or a file from `reference`.
        golden: Vec<Input> = Vec::new(),
        /// Earlier clean readings of these same chips.
        baseline: Vec<Input> = Vec::new(),
        /// The chance that one clean chip is called suspect.
        #[serde(with = "written")]
        false_alarm: FalseAlarmRate = FalseAlarmRate::default(),
        /// Judge with a model from `train`.
        model: Option<ModelInput> = None,
        /// What a table holds, where its header does not say.
        #[serde(with = "written")]
        kind: Option<Kind> = None => Kind::names(),
        /// A column's role, as COLUMN=ROLE: measurement, ignored, identity (or chip, lot, wafer, x, y, bin, pass), or
        /// condition (or temperature, supply, site, batch) [default: worked out].
        role: Vec<GivenRole> = Vec::new(),
    }
    with { rings: RingOptions, traces: TraceOptions, tables: TableOptions }
}

options! {
    /// Those of [`screen`]'s options that only rings can use.
    pub struct RingOptions {
        /// The rings lie row by row on this grid.
        #[serde(with = "written")]
        grid: Option<Grid> = None,
        /// A table of each ring's place, with the columns ring, x and y.
        positions: Option<PathBuf> = None,
        /// These readings of each chip, such as 1 or 1-10, are known to be clean, and are its baseline.
        baseline_rows: Option<String> = None,
        /// The most that temperature and supply may change a chip's speed between readings or runs.
        #[serde(with = "written")]
        drift: Drift = Drift::default(),
        /// The others come from the paper golden-free-rings, and hold no false-alarm rate.
        method: String = DEFAULT_METHOD.into() => RingOptions::methods(),
        /// With a paper's method: cluster single rings, not chips.
        by_ring: bool = false,
        /// With a paper's method: the number of clusters, of which all but the cleanest are called infected.
        clusters: usize = USUAL_CLUSTERS,
        /// With a paper's method: skip its normalisation, which removes any slowing of a whole die.
        no_normalise: bool = false,
    }
}

/// Verdicts on a lot and its chips.
pub enum Screened {
    Rings(Box<RingScreening>),
    Parameters(Box<ParameterScreening>),
    Traces(Box<TraceScreening>),
}

reported_as!(Screened { Self::Rings(result) => result, Self::Parameters(result) => result, Self::Traces(result) => result });

impl Outcome for Screened {
    fn details(&self, name: &str) -> Option<laocoon_tables::Table> {
        match (self, name) {
            (Self::Rings(result), "die_maps") => Some(crate::evidence::die_maps(result)),
            (Self::Traces(result), "difference_curves") => Some(crate::evidence::difference_curves(result)),
            _ => None,
        }
    }

    fn status(&self) -> Status {
        match self {
            Self::Rings(result) => result.screening.lot.verdict.into(),
            Self::Parameters(result) => result.screening.lot.verdict.into(),
            Self::Traces(result) => result.screening.lot.verdict.into(),
        }
    }

    fn warnings(&self) -> Vec<String> {
        match self {
            Self::Rings(result) => worded(&result.screening.warnings),
            Self::Parameters(result) => worded(&result.screening.warnings),
            Self::Traces(result) => worded(&result.screening.warnings),
        }
    }
}

impl Screened {
    fn account_mut(&mut self) -> &mut Account {
        match self {
            Self::Rings(result) => &mut result.screening.account,
            Self::Parameters(result) => &mut result.screening.account,
            Self::Traces(result) => &mut result.screening.account,
        }
    }
}

/// Says which chips of a lot are suspect, and where on the die to look.
pub fn screen(lot: &[Input], options: &ScreenOptions, session: &Session) -> Result<Screened> {
    let ledger = Ledger::open();
    let run = Run::begin_on(lot, session)?;
    let golden = GoldenInputs::new(&options.golden, &run)?;
    let mut result = match Kind::of(options.kind.or(golden.saved_kind()), lot) {
        Kind::Rings | Kind::Parameters => screen_table(lot, golden, options, &run)?,
        Kind::Traces => Screened::Traces(screen_channels(lot, golden, options, &run)?.into()),
    };
    result.account_mut().provenance = Some(Provenance::new(&ledger, &options.by_name())?);
    run.finish(result)
}

impl ScreenOptions {
    /// With what is in memory replaced by its name, so that it can be serialised.
    fn by_name(&self) -> Self {
        let names =
            |inputs: &[Input]| inputs.iter().map(|input| input.name().to_string_lossy().as_ref().into()).collect();
        let model = self.model.clone().map(|model| match model {
            ModelInput::Path(path) => ModelInput::Path(path.to_string_lossy().as_ref().into()),
            ModelInput::Memory(_) => ModelInput::Path("<model>".into()),
        });
        Self { golden: names(&self.golden), baseline: names(&self.baseline), model, ..self.clone() }
    }
}

impl RingOptions {
    pub fn methods() -> Vec<&'static str> {
        std::iter::once(DEFAULT_METHOD).chain(Stage::all().map(Stage::name)).collect()
    }

    fn first_given(&self) -> Option<Setting> {
        let options = [
            ("grid", self.grid.is_some()),
            ("positions", self.positions.is_some()),
            ("baseline_rows", self.baseline_rows.is_some()),
            ("drift", self.drift != Drift::default()),
            ("method", self.method != DEFAULT_METHOD),
            ("by_ring", self.by_ring),
            ("clusters", self.clusters != USUAL_CLUSTERS),
            ("no_normalise", self.no_normalise),
        ];
        options.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| Setting(name))
    }

    fn floorplan(&self, lot: &Lot) -> Result<Option<Floorplan>> {
        let placement = self.grid.map(Placement::Grid).or(self.positions.clone().map(Placement::File));
        Ok(placement.map(|placement| Floorplan::place(&placement, &lot.rings)).transpose()?)
    }

    fn method(&self) -> Method {
        let Some(stage) = Stage::all().find(|stage| stage.name() == self.method) else { return Method::Default };
        let sample = if self.by_ring { Sample::Ring } else { Sample::Chip };
        Method::Paper(PaperMethod { stage, sample, clusters: self.clusters, normalise: !self.no_normalise })
    }
}

fn check_for_rings(options: &ScreenOptions) -> Result<()> {
    let rings = &options.rings;
    let method = ("method", rings.method != DEFAULT_METHOD);
    require(!options.traces.are_given(), Refusal::OptionIsForTraces)?;
    one_of("method", &rings.method, RingOptions::methods())?;
    not_both(("grid", rings.grid.is_some()), ("positions", rings.positions.is_some()))?;
    not_both(("baseline_rows", rings.baseline_rows.is_some()), ("baseline", !options.baseline.is_empty()))?;
    not_both(method, ("model", options.model.is_some()))?;
    in_range("clusters", (2..=100).contains(&rings.clusters), "from 2 to 100")?;
    only_with(method, &[("clusters", rings.clusters != USUAL_CLUSTERS)])?;
    only_with(method, &[("by_ring", rings.by_ring), ("no_normalise", rings.no_normalise)])
}

/// Read alike, as whatever the golden chips turn out to hold.
fn read_tables(
    lot: &[Input],
    golden: GoldenInputs,
    mut reading: ReadOptions,
    options: &ScreenOptions,
    run: &Run,
) -> Result<Inputs> {
    let golden = golden.into_lot(&mut reading, run)?;
    let of_lot = ReadOptions { roles: options.role.clone(), ..reading.clone() };
    let lot = run.read(Lot::read(lot, &of_lot, &run.progress("Reading the lot")))?;
    reading.measured = Some(lot.measured);
    let baseline = match &options.baseline[..] {
        [] => None,
        inputs => Some(run.read(Lot::read_trusted(inputs, &reading, &run.progress("Reading the baseline")))?),
    };
    Ok(Inputs { golden, baseline, ..Inputs::new(lot) })
}

fn screen_table(lot: &[Input], golden: GoldenInputs, options: &ScreenOptions, run: &Run) -> Result<Screened> {
    check_for_rings(options)?;
    let reading = |kind| options.tables.for_lot(kind, &options.role);
    let mut inputs = read_tables(lot, golden, reading(options.kind), options, run)?;
    if inputs.lot.measured == Measured::Parameters {
        let Some(option) = options.rings.first_given().or(options.model.as_ref().map(|_| Setting("model"))) else {
            return Ok(Screened::Parameters(parameters::screen(inputs, options.false_alarm)?.into()));
        };
        // Such an option says that delays are those of rings, and a model takes any columns.
        let is_speed =
            |name: &String| matches!(Quantity::of(name), Quantity::Frequency | Quantity::Period | Quantity::Delay);
        if options.kind.is_some() || options.model.is_none() && !inputs.lot.rings.iter().any(is_speed) {
            return Err(ScreenError::NotForParameters(option).into());
        }
        inputs = read_tables(lot, GoldenInputs::new(&options.golden, run)?, reading(Some(Kind::Rings)), options, run)?;
    }
    Ok(Screened::Rings(screen_rings(inputs, options, run)?.into()))
}

fn screen_rings(mut inputs: Inputs, options: &ScreenOptions, run: &Run) -> Result<RingScreening> {
    let method = match &options.model {
        Some(model) => Method::Trained(model.load()?),
        None => options.rings.method(),
    };
    if options.model.is_some() {
        inputs.lot = inputs.lot.with_side_tests_as_rings();
        inputs.golden = inputs.golden.map(Lot::with_side_tests_as_rings);
    }
    inputs = inputs.harmonised()?;
    inputs.floorplan = run.read(options.rings.floorplan(&inputs.lot))?;
    let drift = options.rings.drift;
    if let Some(rows) = &options.rings.baseline_rows {
        inputs = inputs.with_baseline_rows(rows, drift)?;
    }
    Ok(rings::screen(inputs, &Settings { method, seed: run.seed, false_alarm: options.false_alarm, drift })?)
}

/// Each of the channels that the options list with commas, or else the one.
fn screen_channels(lot: &[Input], golden: GoldenInputs, options: &ScreenOptions, run: &Run) -> Result<TraceScreening> {
    let listed = options.traces.channel.iter().flat_map(|names| names.split(','));
    let channels = listed.map(str::trim).unique().collect_vec();
    if channels.len() < 2 {
        return screen_traces(lot, golden, options, run);
    }
    in_range("channel", golden.saved_kind().is_none(), "one channel, as a saved reference holds one")?;
    traces::screen_channels(&channels, options.false_alarm, |channel, false_alarm| {
        let mut options = ScreenOptions { false_alarm, ..options.clone() };
        options.traces.channel = Some(channel.to_owned());
        screen_traces(lot, GoldenInputs::new(&options.golden, run)?, &options, run)
    })
}

fn screen_traces(lot: &[Input], golden: GoldenInputs, options: &ScreenOptions, run: &Run) -> Result<TraceScreening> {
    if let Some(option) = options.rings.first_given().or(options.role.first().map(|_| Setting("role"))) {
        return Err(Refusal::OptionIsForRings(option).into());
    }
    let mut inputs = TraceInputs::new(lot, &options.traces, &options.tables);
    if golden.saved_kind().is_some() {
        for (name, is_given) in [("baseline", !options.baseline.is_empty()), ("model", options.model.is_some())] {
            if is_given {
                return Err(ScreenError::NotWithTraceReference(Setting(name)).into());
            }
        }
        let reference = golden.into_traces(&options.traces, &options.tables, run)?;
        return Ok(reference.judge(&inputs.stored(run)?, options.false_alarm, &run.progress("Screening"))?);
    }
    inputs.golden = golden.raw;
    inputs.baseline.clone_from(&options.baseline);
    if let Some(model) = &options.model {
        require(options.traces.preprocess.is_empty(), Refusal::ModelPreprocesses)?;
        return Ok(screen_with_model(inputs.with_references(run)?, &*run.read(model.load())?, options.false_alarm)?);
    }
    let prepared = inputs.prepared(run)?;
    let summaries = match Cluster::for_traces(&inputs, run)? {
        Some((cluster, sent)) => cluster.summaries(sent, &prepared)?,
        None => prepared.summarise_all(&run.progress("Screening"))?,
    };
    Ok(prepared.judge(summaries, options.false_alarm)?)
}
