//! Fits on traces that stay on disk. Each row of the dataset holds only its trace's number, so splits, weights and
//! groups work as they do in memory, and a fit reads what it needs of its own rows.

use itertools::{Itertools, izip};
use laocoon_learn::neural::{self, Network, Rows, TrainedNetwork};
use laocoon_learn::select::{FStatistics, Method as Selecting, Selection, Selector};
use laocoon_learn::{
    ClassWeight, Classifier, Dataset, Error, Features, FittedPipeline, Learner, Method, Pipeline, Recipe, Result,
    ScoreScale, train_network,
};
use laocoon_traces::{Order, Statistics, TraceMoments, TraceSet, TraceSource, for_each_trace};
use rayon::prelude::*;

use crate::warning::Warning;

/// Wanted traces that lie this close are read in one go, with those between them.
const NEAR: usize = 64;
/// The traces that one thread reads at a time.
const TRACES_A_TASK: usize = 256;

#[derive(Clone)]
pub struct OnDisk {
    pub traces: TraceSet,
    /// The most samples that one fit holds in memory.
    pub most_values: usize,
}

impl std::fmt::Debug for OnDisk {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("OnDisk").field(&self.traces.source()).finish()
    }
}

fn unreadable(error: impl ToString) -> neural::Error {
    neural::Error::Storage(error.to_string())
}

fn trace_numbers(rows: &Features) -> Vec<usize> {
    rows.iter().map(|row| row[0] as usize).collect()
}

/// Some of the traces, by their numbers.
pub struct Chosen<'a>(pub &'a TraceSet, pub &'a [usize]);

impl Rows for Chosen<'_> {
    fn count(&self) -> usize {
        self.1.len()
    }

    fn columns(&self) -> usize {
        self.0.info().samples
    }

    fn row<'a>(&'a self, index: usize, buffer: &'a mut [f64]) -> neural::Result<&'a [f64]> {
        let read = for_each_trace(self.0, self.1[index]..self.1[index] + 1, |_, trace| buffer.copy_from_slice(trace));
        read.map_err(unreadable)?;
        Ok(buffer)
    }
}

impl Chosen<'_> {
    /// `targets` has a row for each of the traces.
    pub fn train(&self, network: &Network, weight: ClassWeight, targets: Dataset, seed: u64) -> Result<TrainedNetwork> {
        let targets = match weight {
            ClassWeight::None => targets,
            ClassWeight::Balanced => targets.balanced()?,
            ClassWeight::PerGroup => targets.one_weight_per_group()?.balanced()?,
        };
        train_network(network, self, &targets, seed)
    }
}

/// The network of a recipe that is one network and nothing else, which can learn from its minibatches on disk.
pub fn network_of(recipe: &Recipe) -> Option<&Network> {
    let pipeline = &recipe.candidates.iter().exactly_one().ok()?.pipeline;
    let Method::Network(network) = &pipeline.method else { return None };
    let alone = Pipeline { class_weight: pipeline.class_weight, ..Pipeline::bare(network.clone()) };
    if *pipeline == alone { Some(network) } else { None }
}

impl OnDisk {
    fn samples(&self) -> usize {
        self.traces.info().samples
    }

    /// These `samples` of the traces that `rows` stand for.
    pub fn load(&self, rows: &Features, samples: &[usize]) -> Result<Features<'static>> {
        let numbers = trace_numbers(rows);
        let mut values = vec![0.0; numbers.len() * samples.len()];
        let mut wanted =
            izip!(numbers, values.chunks_mut(samples.len())).sorted_by_key(|(number, _)| *number).collect_vec();
        let fill = |task: &mut [(usize, &mut [f64])]| {
            for run in task.chunk_by_mut(|a, b| b.0 - a.0 <= NEAR) {
                let span = run[0].0..run[run.len() - 1].0 + 1;
                let mut rows = run.iter_mut().peekable();
                let copy = |number, trace: &mut [f64]| {
                    while let Some((_, row)) = rows.next_if(|(wanted, _)| *wanted == number) {
                        row.iter_mut().zip(samples).for_each(|(value, &sample)| *value = trace[sample]);
                    }
                };
                for_each_trace(&self.traces, span, copy).map_err(unreadable)?;
            }
            Ok::<_, Error>(())
        };
        wanted.par_chunks_mut(TRACES_A_TASK).map(fill).collect::<Vec<_>>().into_iter().try_collect::<_, (), _>()?;
        Features::from_rows(values, samples.len())
    }

    /// Every sample's F over the traces of `data`, in one pass.
    fn f_statistics(&self, data: &Dataset) -> Result<FStatistics> {
        let unused = data.classes();
        let mut classes = vec![unused; self.traces.info().traces];
        izip!(trace_numbers(data.features()), data.labels()).for_each(|(number, &label)| classes[number] = label);
        let names = (0..=unused).map(|class| class.to_string()).collect_vec();
        let statistics = Statistics::new(&self.traces, &names, &|trace| classes[trace], Order::First, &|_, _| {});
        let statistics = statistics.map_err(unreadable)?;
        let summed_up = |moments: &TraceMoments| {
            let count = moments.count() as f64;
            let about_the_mean = |variance: f64| if count > 1.0 { variance * (count - 1.0) / count } else { 0.0 };
            (count, (moments.mean().to_vec(), moments.variance().into_iter().map(about_the_mean).collect()))
        };
        Ok(FStatistics::of_classes(
            &names[..unused].iter().map(|name| summed_up(&statistics.groups()[name])).collect_vec(),
        ))
    }

    /// How many samples of so many traces fit in memory.
    fn room_for_samples(&self, traces: usize) -> usize {
        (self.most_values / traces).clamp(1, self.samples())
    }

    /// How many traces of so many samples fit in memory.
    fn room_for_traces(&self, samples: usize) -> usize {
        (self.most_values / samples).max(1)
    }

    /// Selects among the samples of largest F, as many as fit in memory.
    pub fn select(
        &self,
        selector: &Selector,
        data: &Dataset,
        seed: u64,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Selection> {
        let room = self.room_for_samples(data.rows());
        let mut shortlist = (0..self.samples()).collect_vec();
        if room < self.samples() {
            let statistics = self.f_statistics(data)?;
            shortlist = statistics.ranked()[..room].iter().copied().sorted().collect();
            // Its inner folds would favour noise, which the shortlist took from their test rows too.
            if selector.method == Selecting::Auto {
                let significant = statistics.significant().len().clamp(1, room);
                let columns = statistics.ranked()[..significant].iter().copied().sorted().collect();
                return Ok(Selection { columns, found_by: "significant t".to_owned(), convergence: Vec::new() });
            }
        }
        let selector = Selector { count: selector.count.or(Some(self.samples().isqrt())), ..selector.clone() };
        let selection =
            selector.select(&data.with_features(self.load(data.features(), &shortlist)?)?, seed, progress)?;
        Ok(Selection { columns: selection.columns.iter().map(|&place| shortlist[place]).collect(), ..selection })
    }

    /// What a fit on this many traces has to do without.
    pub fn warning(&self, recipe: &Recipe, selector: Option<&Selector>, traces: usize) -> Option<Warning> {
        let samples = self.room_for_samples(traces);
        match selector {
            _ if samples == self.samples() => None,
            Some(_) => Some(Warning::SamplesShortlisted { samples }),
            None if network_of(recipe).is_some() => None,
            None => Some(Warning::TracesThinned {
                model: recipe.name.clone(),
                traces: self.room_for_traces(self.samples()),
            }),
        }
    }
}

/// A recipe as a learner of the rows that stand for traces.
pub struct Reading<'a> {
    pub on_disk: &'a OnDisk,
    pub selector: Option<&'a Selector>,
    pub recipe: &'a Recipe,
    pub on_fit: &'a (dyn Fn() + Sync),
}

pub struct ReadingModel<'a> {
    on_disk: &'a OnDisk,
    samples: Vec<usize>,
    model: FittedPipeline,
}

impl<'a> Learner for Reading<'a> {
    type Model = ReadingModel<'a>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model> {
        let Self { on_disk, recipe, .. } = *self;
        let samples = match self.selector {
            Some(selector) => on_disk.select(selector, data, seed, &|_, _| {})?.columns,
            None => (0..on_disk.samples()).collect(),
        };
        let model = match network_of(recipe) {
            Some(network) if self.selector.is_none() => {
                let weight = recipe.candidates[0].pipeline.class_weight;
                Chosen(&on_disk.traces, &trace_numbers(data.features()))
                    .train(network, weight, data.clone(), seed)?
                    .into()
            }
            _ => {
                let rows = data.thinned(on_disk.room_for_traces(samples.len()), seed)?;
                recipe.fit(&rows.with_features(on_disk.load(rows.features(), &samples)?)?, seed)?
            }
        };
        (self.on_fit)();
        Ok(ReadingModel { on_disk, samples, model })
    }

    fn fills_memory(&self) -> bool {
        true
    }
}

impl Classifier for ReadingModel<'_> {
    fn columns(&self) -> usize {
        1
    }

    fn classes(&self) -> usize {
        self.model.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.model.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        let rows = (0..features.rows()).collect_vec();
        let score =
            |part: &[usize]| self.model.raw_scores(&self.on_disk.load(&features.select_rows(part)?, &self.samples)?);
        rows.chunks(self.on_disk.room_for_traces(self.samples.len())).map(score).flatten_ok().collect()
    }

    fn check(&self) -> Result<()> {
        self.model.check()
    }
}
