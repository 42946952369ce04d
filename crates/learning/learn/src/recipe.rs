//! Choosing among pipelines by cross-validation: grid search, and the default model.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::{Error, Result, at_most, require};
use crate::method::Method;
use crate::pipeline::{FittedPipeline, Pipeline};
use crate::validate::{Metric, Outcomes, Scheme, Split, cross_validate};

const MOST_CANDIDATES: usize = 10_000;
/// [`Rule::Cautious`] compares its candidates on at most this many rows.
const COMPARED_ROWS: usize = 5000;
/// Past this many rows, [`Rule::Cautious`] leaves out kernel SVMs, whose time grows with the square.
const KERNEL_ROWS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// What sets it apart from the others, such as `c=10, gamma=0.1`.
    pub label: String,
    pub pipeline: Pipeline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The best candidate wins.
    Best,
    /// The first candidate stays unless another scores better, and leads it clearly in that or in AUC.
    Cautious,
}

/// A model as a user names it: one pipeline, or several and the way to choose.
/// Choosing is part of fitting, so cross-validating a recipe is nested validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub candidates: Vec<Candidate>,
    pub rule: Rule,
    pub metric: Metric,
    pub scheme: Scheme,
}

/// How one candidate did. One that could not be fitted has a `failure` instead of a `score`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub label: String,
    pub score: Option<f64>,
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub winner: Candidate,
    /// Empty where there was nothing to compare, or too few groups to compare on.
    pub trials: Vec<Trial>,
}

type Known<'a> = &'a dyn Fn(&[&Candidate], &Dataset, &[Split]) -> Result<Vec<Option<Outcomes>>>;

impl Recipe {
    pub fn single(name: &str, pipeline: Pipeline) -> Self {
        let candidates = vec![Candidate { label: String::new(), pipeline }];
        Self {
            name: name.to_owned(),
            candidates,
            rule: Rule::Best,
            metric: Metric::BalancedAccuracy,
            scheme: Scheme::folds(5),
        }
    }

    /// Changes a setting in every candidate.
    pub fn with_setting(mut self, name: &str, text: &str) -> Result<Self> {
        for candidate in &mut self.candidates {
            candidate.pipeline = candidate.pipeline.with_setting(name, text)?;
        }
        Ok(self)
    }

    /// Replaces each candidate by one for each of a setting's values.
    pub fn with_axis(mut self, name: &str, values: &[impl AsRef<str>]) -> Result<Self> {
        at_most(self.candidates.len() * values.len(), MOST_CANDIDATES, "a grid", "candidates")?;
        let varied = self.candidates.iter().cartesian_product(values).map(|(candidate, value)| {
            let setting = format!("{name}={}", value.as_ref());
            let label = if candidate.label.is_empty() { setting } else { format!("{}, {setting}", candidate.label) };
            Ok(Candidate { label, pipeline: candidate.pipeline.with_setting(name, value.as_ref())? })
        });
        self.candidates = varied.collect::<Result<_>>()?;
        Ok(self)
    }

    /// With `settings` changed and a search over `grid`, whose values are separated by commas.
    pub fn configured(self, settings: &[(&str, &str)], grid: &[(&str, &str)]) -> Result<Self> {
        let recipe = settings.iter().try_fold(self, |recipe, (name, value)| recipe.with_setting(name, value))?;
        grid.iter().try_fold(recipe, |recipe, (name, values)| {
            recipe.with_axis(name, &values.split(',').map(str::trim).collect_vec())
        })
    }

    pub fn choose(&self, data: &Dataset, seed: u64) -> Result<Choice> {
        self.choose_with(data, seed, &|candidates, _, _| Ok(vec![None; candidates.len()]))
    }

    /// [`Self::choose`], where `known` may supply any candidate's cross-validation on those rows and splits.
    pub fn choose_with(&self, data: &Dataset, seed: u64, known: Known) -> Result<Choice> {
        let cautious = self.rule == Rule::Cautious;
        let affordable = |candidate: &&Candidate| {
            !(cautious && data.rows() > KERNEL_ROWS && matches!(candidate.pipeline.method, Method::Svm(_)))
        };
        let candidates = self.candidates.iter().filter(affordable).collect_vec();
        require(!candidates.is_empty(), "candidates", "at least one model")?;
        let comparable = || data.groups_per_class().iter().filter(|&&groups| groups > 1).count() > 1;
        if candidates.len() == 1 || cautious && !comparable() {
            return Ok(Choice { winner: candidates[0].clone(), trials: Vec::new() });
        }
        if !comparable() {
            return Err(Error::TooFew { what: "tuning", unit: "groups of each class", needed: 2, found: 1 });
        }
        let sample = data.thinned(if cautious { COMPARED_ROWS } else { usize::MAX }, seed)?;
        let splits = self.scheme.splits(&sample, seed)?;
        let results: Vec<Result<Outcomes>> = candidates
            .par_iter()
            .zip(known(&candidates, &sample, &splits)?)
            .map(|(candidate, known)| {
                known.map_or_else(|| cross_validate(&candidate.pipeline, &sample, &splits, seed), Ok)
            })
            .collect();
        // A bad setting is the user's slip, not a weak candidate.
        let errors = || results.iter().filter_map(|result| result.as_ref().err());
        if let Some(error) = errors().find(|error| matches!(error, Error::Setting { .. })) {
            return Err(error.clone());
        }
        if results.iter().all(Result::is_err)
            && let Some(error) = errors().next()
        {
            return Err(error.clone());
        }
        let trial = |(candidate, result): (&&Candidate, &Result<Outcomes>)| Trial {
            label: candidate.label.clone(),
            score: result.as_ref().ok().and_then(|outcomes| outcomes.value(self.metric)),
            failure: result.as_ref().err().map(Error::to_string),
        };
        let trials = candidates.iter().zip(&results).map(trial).collect_vec();
        let fitted =
            results.iter().enumerate().filter_map(|(index, result)| Some((index, result.as_ref().ok()?))).collect_vec();
        let merit = |index: usize| trials[index].score.map_or(f64::MIN, |score| self.metric.merit(score));
        let (first, first_outcomes) = fitted[0];
        let contends = |&&(index, outcomes): &&(usize, &Outcomes)| {
            // With few rows of a class, their ranks show a lead that their count cannot.
            let leads = |metric| leads_clearly(outcomes, first_outcomes, metric, &sample, seed);
            !cautious || merit(index) > merit(first) && (leads(self.metric) || leads(Metric::Auc))
        };
        let winner = fitted
            .iter()
            .filter(contends)
            .fold(first, |best, &(index, _)| if merit(index) > merit(best) { index } else { best });
        Ok(Choice { winner: candidates[winner].clone(), trials })
    }
}

/// Whether the lead is more than its standard error plus the worth of one group of the rarest class.
/// The bootstrap alone would trust a small, steady lead that the next group could undo.
fn leads_clearly(challenger: &Outcomes, holder: &Outcomes, metric: Metric, data: &Dataset, seed: u64) -> bool {
    let rarest = data.groups_per_class().into_iter().min().unwrap_or(1);
    let Some((ours, theirs)) = challenger.value(metric).zip(holder.value(metric)) else { return false };
    let spare = metric.merit(ours - theirs) - 1.0 / (rarest * data.classes()) as f64;
    spare > 0.0 && spare > challenger.error_of_difference(holder, metric, seed)
}

impl Learner for Recipe {
    type Model = FittedPipeline;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<FittedPipeline> {
        self.choose(data, seed)?.winner.pipeline.fit(data, seed)
    }
}
