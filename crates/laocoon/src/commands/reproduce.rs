//! Each paper's experiments, with its figures beside ours.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_papers::Fault;
use laocoon_papers::attention_networks::{self, AttentionNetworks};
use laocoon_papers::gainesis::{self, Gainesis};
use laocoon_papers::golden_free_rings::{self, Reproduction};
use laocoon_papers::supervised_rings::{self, SupervisedRings};
use laocoon_papers::whale_selection::{self, SET_NAMES, WhaleSelection};

use crate::error::{Result, in_range, one_of};
use crate::input::Input;
use crate::options::options;
use crate::outcome::{Outcome, outcome_with_warnings};
use crate::reading::designs::{DesignOptions, is_of_designs};
use crate::reading::tables::TableOptions;
use crate::reading::traces::{TraceInputs, TraceOptions};
use crate::run::Run;
use crate::session::Session;

outcome_with_warnings!(Gainesis, SupervisedRings);
impl Outcome for AttentionNetworks {}
impl Outcome for Reproduction {}
impl Outcome for WhaleSelection {}

fn require_data(inputs: &[Input], where_to_get_it: Fault) -> Result<()> {
    if inputs.is_empty() { Err(laocoon_papers::Error::from(where_to_get_it).into()) } else { Ok(()) }
}

options! {
    /// For [`reproduce_golden_free_rings`].
    pub struct GoldenFreeRingsOptions {
        /// Lots in each experiment.
        lots: u16 = 20,
        /// How much the smallest simulated Trojan slows the nearest ring, in percent.
        strength: f64 = golden_free_rings::STRENGTH_PERCENT,
    }
}

/// Clustering without golden chips, an attack on it, and adversarial training.
///
/// `real_chips` is a folder that holds the sets rings-trojan and rings-clean.
pub fn reproduce_golden_free_rings(
    real_chips: Option<&Path>,
    options: &GoldenFreeRingsOptions,
    session: &Session,
) -> Result<Reproduction> {
    let run = Run::begin(session)?;
    let lots = options.lots.into();
    in_range("lots", lots >= 1, "at least 1")?;
    in_range("strength", (0.0..=10.0).contains(&options.strength), "from 0 to 10")?;
    run.outputs.check()?;
    let real =
        run.read(real_chips.map(|folder| golden_free_rings::on_real_chips(folder, lots, run.seed)).transpose())?;
    let mut result = golden_free_rings::reproduce(lots, options.strength, run.seed, &run.progress("Screening"))?;
    result.experiments.extend(real.into_iter().flatten());
    run.finish(result)
}

options! {
    /// For [`reproduce_supervised_rings`].
    pub struct SupervisedRingsOptions {
        /// Draws of the training chips.
        trials: u16 = 20,
        /// Run only these rows of the table [default: all].
        method: Vec<String> = Vec::new(),
    }
    with { tables: TableOptions }
}

/// kNN, SVM, naive Bayes and their ensembles, trained on 6, 12 and 24 labelled chips.
pub fn reproduce_supervised_rings(
    inputs: &[Input],
    options: &SupervisedRingsOptions,
    session: &Session,
) -> Result<SupervisedRings> {
    require_data(inputs, Fault::NO_RINGS)?;
    let run = Run::begin_on(inputs, session)?;
    in_range("trials", options.trials >= 2, "at least 2")?;
    let result = supervised_rings::run(
        &options.tables.read(inputs, &run)?,
        &supervised_rings::Options {
            trials: options.trials.into(),
            methods: &options.method,
            seed: run.seed,
            progress: &run.progress("Training"),
        },
    )?;
    run.finish(result)
}

options! {
    /// For [`reproduce_whale_selection`].
    pub struct WhaleSelectionOptions {
        /// The built-in simulated sets to run [default: all].
        sets: Option<Vec<String>> = None => WhaleSelectionOptions::set_names(),
        /// Simulate this share of the paper's traces and samples.
        scale: f64 = 1.0,
        /// Cross-validate, as the paper also does with 10, instead of splitting 70/30.
        folds: Option<usize> = None,
        /// Times to split afresh.
        repeats: usize = 1,
    }
    with { traces: TraceOptions, tables: TableOptions, designs: DesignOptions }
}

impl WhaleSelectionOptions {
    pub fn set_names() -> Vec<&'static str> {
        SET_NAMES.into_iter().chain(["none"]).collect()
    }
}

/// kNN on the trace samples that a whale search selects, beside other selections.
///
/// The inputs are clean netlists to simulate too, and labelled measured traces.
pub fn reproduce_whale_selection(
    inputs: &[Input],
    options: &WhaleSelectionOptions,
    session: &Session,
) -> Result<WhaleSelection> {
    let run = Run::begin(session)?;
    options.sets.iter().flatten().try_for_each(|set| one_of("sets", set, WhaleSelectionOptions::set_names()))?;
    let (designs, traces): (Vec<_>, Vec<_>) = inputs.iter().cloned().partition(is_of_designs);
    let designs: Vec<PathBuf> = Input::design_paths(&designs)?;
    let netlists: Vec<_> = designs.chunks(1).map(|path| options.designs.read(path, &run)).try_collect()?;
    let mut measured = None;
    if !traces.is_empty() {
        let (traces, _) = TraceInputs::new(&traces, &options.traces, &options.tables).preprocessed(&run)?;
        measured = Some(traces.to_table()?);
    }
    run.outputs.check()?;
    let result = whale_selection::run(&whale_selection::Options {
        netlists: &netlists,
        measured: measured.as_ref(),
        only: options.sets.as_deref(),
        scale: options.scale,
        folds: options.folds,
        repeats: options.repeats,
        seed: run.seed,
        progress: &run.progress("Selecting"),
    })?;
    run.finish(result)
}

options! {
    /// For [`reproduce_attention_networks`].
    pub struct AttentionNetworksOptions {
        /// The paper's setting, on one split: 50 and 80 epochs, with no early stopping.
        full: bool = false,
        /// Times to simulate, split and train afresh [default: 5, or 1 in the full setting].
        seeds: Option<usize> = None,
        /// The simulator's noise.
        noise: f64 = attention_networks::NOISE_MV,
        /// Leave out the paper's split, the EM traces, the mixes of Trojans, the sizes of training set and the attention.
        no_extras: bool = false,
    }
    with { tables: TableOptions }
}

/// Two networks with and without attention, and five classical models, on power traces: simulated ones, and any real
/// labelled ones among the inputs.
pub fn reproduce_attention_networks(
    inputs: &[Input],
    options: &AttentionNetworksOptions,
    session: &Session,
) -> Result<AttentionNetworks> {
    use attention_networks::Setting;

    let run = Run::begin(session)?;
    let usual = if options.full { Setting::FULL } else { Setting::QUICK };
    let seeds = options.seeds.unwrap_or(usual.seeds);
    let setting = Setting { seeds, noise_mv: options.noise, extras: !options.no_extras, ..usual };
    let mut real = None;
    if !inputs.is_empty() {
        let traces = TraceInputs::new(inputs, &TraceOptions::default(), &options.tables).stored(&run)?;
        run.pass_on(traces.notes.details());
        real = Some(traces);
    }
    run.outputs.check()?;
    let result = attention_networks::run(real.as_ref(), setting, run.seed, &run.progress("Training"))?;
    run.finish(result)
}

options! {
    /// For [`reproduce_gainesis`].
    pub struct GainesisOptions {
        /// The paper's setting, on one split: its grids, 10 folds 50 times over to tune, its search of GANs, and 50000 steps.
        full: bool = false,
        /// Random splits into 80% and 20% [default: 20, or 1 in the full setting].
        splits: Option<usize> = None,
        /// Minibatches to train each GAN on; 0 leaves them out [default: 1000, or 50000 in the full setting].
        steps: Option<usize> = None,
    }
    with { tables: TableOptions }
}

/// Seven tuned classifiers and four GANs on the area and power figures of designs.
pub fn reproduce_gainesis(inputs: &[Input], options: &GainesisOptions, session: &Session) -> Result<Gainesis> {
    use gainesis::Setting;

    require_data(inputs, Fault::NO_DESIGNS)?;
    let run = Run::begin_on(inputs, session)?;
    let usual = if options.full { Setting::FULL } else { Setting::QUICK };
    let splits = options.splits.unwrap_or(usual.splits);
    in_range("splits", splits <= 100_000, "at most 100000")?;
    let setting = Setting { splits, steps: options.steps.unwrap_or(usual.steps), ..usual };
    let result = gainesis::run(&options.tables.read(inputs, &run)?, setting, run.seed, &run.progress("Training"))?;
    run.finish(result)
}
