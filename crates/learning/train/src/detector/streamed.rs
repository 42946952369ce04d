//! Learning from traces that stay on disk. Memory grows by a few numbers a trace.

use std::sync::Arc;

use itertools::{Itertools, izip};
use laocoon_learn::neural::{Monitor, Network};
use laocoon_learn::validate::{Outcomes, Scheme, Split};
use laocoon_learn::{Choice, Features, Recipe, derive_seed};
use laocoon_tables::Table;
use laocoon_traces::{Preprocessing, TraceSet, TraceSource, for_each_trace};
use ndarray::Array2;

use super::{Detector, Provenance, TrainOptions, calibration};
use crate::columns::Column;
use crate::error::{Fault, Result, Untestable, in_file};
use crate::evaluation::Scorecard;
use crate::labelled::{LabelOptions, Labelled};
use crate::missing::Filled;
use crate::on_disk::{self, Chosen, OnDisk};
use crate::warning::Warning;

/// One split tests and calibrates the network, as five more passes over so many traces would cost too much.
const SET_ASIDE: Scheme = Scheme::HoldOut { test_share: 0.15, repeats: 1 };
/// Two sums that stand in for a trace where rows are grouped: traces that agree in both are duplicates.
const SKETCH: [&str; 2] = ["sum of the trace", "weighted sum of the trace"];

/// Labelled traces that have been read through once.
pub struct Streamed {
    traces: TraceSet,
    sketch: Labelled,
    /// Each sample's lowest value, and its highest.
    range: Features<'static>,
    checksum: u32,
}

impl Streamed {
    /// The network of a recipe that is one network and nothing else. Other recipes need all rows in memory.
    pub fn network_of(recipe: &Recipe) -> Option<&Network> {
        on_disk::network_of(recipe)
    }

    /// `traces` have been through `preprocessing`.
    pub fn new(traces: TraceSet, preprocessing: Preprocessing, options: LabelOptions) -> Result<Self> {
        let count = traces.info().traces;
        let samples = traces.info().samples;
        let mut lows = vec![f64::MAX; samples];
        let mut highs = vec![f64::MIN; samples];
        let weights = (0..samples).map(|sample| (sample as f64).sin()).collect_vec();
        let mut sums = Array2::zeros((count, SKETCH.len()));
        for_each_trace(&traces, 0..count, |number, trace| {
            izip!(&mut lows, &mut highs, &*trace)
                .for_each(|(low, high, &value)| (*low, *high) = (low.min(value), high.max(value)));
            sums[[number, 0]] = trace.iter().sum::<f64>();
            sums[[number, 1]] = izip!(&*trace, &weights).map(|(value, weight)| value * weight).sum::<f64>();
        })?;
        let names = SKETCH.map(str::to_owned).to_vec();
        let table = Table::new(names.clone(), sums, traces.texts()).read_from(traces.file(), traces.notes.clone());
        let mut sketch =
            Labelled::new(&table, &LabelOptions { keep: names, ..options })?.with_preprocessing(Some(preprocessing));
        if sketch.data.rows() < count {
            return Err(in_file(traces.file(), Fault::UnlabelledTraces { traces: count - sketch.data.rows() }));
        }
        sketch.summary.columns = samples;
        let range = Features::from_rows([lows, highs].concat(), samples)?;
        Ok(Self { checksum: super::checksum(&sketch.data), traces, sketch, range })
    }

    /// For [`evaluate`](crate::evaluate), for [`select`](crate::select), and with a selector for [`Detector::train`].
    /// Each fit holds at most `most_values` samples in memory.
    pub fn into_labelled(self, most_values: usize) -> Result<Labelled> {
        let Self { traces, sketch, .. } = self;
        let numbers = Features::from_rows((0..sketch.data.rows()).map(|number| number as f64).collect(), 1)?;
        Ok(Labelled {
            columns: traces.sample_names(),
            data: sketch.data.with_features(numbers)?,
            on_disk: Some(OnDisk { traces, most_values }),
            ..sketch
        })
    }

    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { sketch: self.sketch.with_monitor(monitor), ..self }
    }

    /// Trains the network of [`Self::network_of`].
    pub fn train(&self, recipe: &Recipe, options: TrainOptions) -> Result<Detector> {
        self.fit(recipe, options).map_err(|error| self.sketch.failure(&recipe.name, error))
    }

    fn fit(
        &self,
        recipe: &Recipe,
        TrainOptions { seed, validate, .. }: TrainOptions,
    ) -> laocoon_learn::Result<Detector> {
        let Self { traces, sketch, .. } = self;
        let unfit = laocoon_learn::Error::Setting {
            name: "model",
            expected: "one network with no other step, to stream its rows",
        };
        let settings = Self::network_of(recipe).ok_or(unfit)?;
        let winner = &recipe.candidates[0];
        let data = &sketch.data;
        let whole = || Split { train: (0..data.rows()).collect(), test: Vec::new() };
        let untestable = sketch.untestable();
        let splits =
            if validate && untestable.is_none() { SET_ASIDE.splits(data, derive_seed(seed, 1))? } else { Vec::new() };
        let has_every_class =
            |split: &Split| split.train.iter().map(|&row| data.labels()[row]).unique().count() == data.classes();
        let Split { train, test } = splits.into_iter().find(has_every_class).unwrap_or_else(whole);
        let mut warnings = sketch.warnings.clone();
        if validate && test.is_empty() {
            warnings.push(Warning::ModelUntested { cause: untestable.unwrap_or(Untestable::TooFewGroups) });
        }

        let targets = data.select_rows(&train)?.0.watched_like(data);
        let network = Chosen(traces, &train).train(settings, winner.pipeline.class_weight, targets, seed)?;
        let logits = network.logits(&Chosen(traces, &test))?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(laocoon_learn::Error::Numeric("scoring"));
        }
        let scores = Array2::from_shape_fn((test.len(), data.classes()), |(row, class)| {
            logits[row * data.classes() + class].into()
        });
        let mut outcomes = Outcomes::new(data.classes());
        outcomes.add(data, &test, scores.view());

        let provenance = Provenance {
            laocoon_version: env!("CARGO_PKG_VERSION").to_owned(),
            seed,
            data: sketch.summary.clone(),
            data_checksum: self.checksum,
            class_weights: sketch.class_weights.clone(),
            recipe: recipe.clone(),
            choice: Choice { winner: winner.clone(), trials: Vec::new() },
            rows_set_aside: test.len(),
            held_out: (!test.is_empty()).then(|| Scorecard::new(&outcomes, &sketch.summary, seed)),
            hosts: None,
            selector: None,
            preprocessing: sketch.preprocessing.clone(),
            warnings: warnings.into(),
        };
        Ok(Detector {
            provenance,
            columns: Column::all(&traces.sample_names(), &self.range),
            unread_columns: Vec::new(),
            calibration: calibration(sketch, &outcomes),
            model: Filled::new(network.mean_row().to_vec(), network.into()),
            known_designs: None,
        })
    }
}
