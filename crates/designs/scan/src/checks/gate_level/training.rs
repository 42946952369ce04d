//! From labelled designs to a [`Model`].

use itertools::Itertools;
use laocoon_core::{Coded, counted};
use laocoon_learn::RegularisedBoosting;
use rayon::prelude::*;
use serde::Serialize;

use super::features::CandidateFeatures;
pub use super::labelled_design::LabelledDesign;
use super::model::Model;
use crate::checks::learned::calibration::Calibration;
use crate::checks::learned::ensemble::{Ensemble, Example, Recipe};
use crate::checks::learned::folds::{self, FOLDS};

const FEWEST_DESIGNS: usize = 8;
/// Every member sees the first features, which say what sort of subcircuit it is, and this share of the others.
const SEEN_BY_ALL: usize = 5;
const SEEN_SHARE: f64 = 0.5;

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum TrainingError {
    #[error("training needs at least {FEWEST_DESIGNS} {0} designs, and there are {1}")]
    TooFewDesigns(&'static str, usize),
    #[error(
        "the false-alarm rate is measured on hosts left out of training, so the designs must come from at least {FOLDS} hosts, each in a folder of its own; there are {0}"
    )]
    TooFewHosts(usize),
    #[error("the designs give too little to learn from ({0}); add larger designs, or more kinds of Trojan")]
    TooLittleToLearn(String),
}

impl Coded for TrainingError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

/// A model, and how models like it did on hosts that they had not seen.
#[derive(Serialize)]
pub struct Trained {
    #[serde(skip)]
    pub model: Model,
    /// Each design's score from a model that never saw its host.
    #[serde(skip)]
    held_out_scores: Vec<f64>,
    pub hosts: usize,
    pub clean: usize,
    pub infected: usize,
    pub false_alarm: f64,
    pub false_alarms: usize,
    pub detected: usize,
}

fn ensemble<'a>(rows: impl Iterator<Item = Example<'a>>, members: usize, seed: u64) -> Result<Ensemble, TrainingError> {
    let boosting =
        RegularisedBoosting { rounds: 80, learning_rate: 0.2, max_depth: 5, lambda: 5.0, ..Default::default() };
    let recipe = Recipe { members, seen_by_all: SEEN_BY_ALL, seen_share: SEEN_SHARE, boosting };
    Ensemble::train(CandidateFeatures::NAMES, rows, &recipe, seed).map_err(TrainingError::TooLittleToLearn)
}

/// The fold of each design.
fn folds(designs: &[LabelledDesign]) -> Result<Vec<usize>, TrainingError> {
    for (what, is_clean) in [("clean", true), ("infected", false)] {
        let count = designs.iter().filter(|design| design.is_clean == is_clean).count();
        if count < FEWEST_DESIGNS {
            return Err(TrainingError::TooFewDesigns(what, count));
        }
    }
    let families = designs.iter().map(|design| design.family.as_str()).collect_vec();
    folds::folds(&families).map_err(TrainingError::TooFewHosts)
}

fn suspicion<'a>(designs: impl Iterator<Item = &'a LabelledDesign>, seed: u64) -> Result<Ensemble, TrainingError> {
    ensemble(designs.flat_map(LabelledDesign::suspicion_examples), 8, seed)
}

/// The score of each design of `fold`, from a model of those designs of the other folds that are `included`.
fn score_fold(
    designs: &[LabelledDesign],
    folds: &[usize],
    fold: usize,
    included: impl Fn(&LabelledDesign) -> bool,
    seed: u64,
) -> Result<Vec<(usize, f64)>, TrainingError> {
    let (tested, rest): (Vec<_>, Vec<_>) = (0..designs.len()).partition(|&index| folds[index] == fold);
    let model = suspicion(rest.into_iter().map(|index| &designs[index]).filter(|design| included(design)), seed)?;
    Ok(tested.into_par_iter().map(|index| (index, designs[index].score(&model))).collect())
}

/// Designs, each with its score from a model that never saw its family.
struct Validation<'a> {
    scored: Vec<(&'a LabelledDesign, f64)>,
    calibration: Calibration,
}

impl<'a> Validation<'a> {
    /// Each score comes with its design's place in `designs`.
    fn new(
        designs: &'a [LabelledDesign],
        scores: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<Self, TrainingError> {
        let scored = scores.into_iter().map(|(index, score)| (&designs[index], score)).collect_vec();
        let clean = scored
            .iter()
            .filter(|(design, _)| design.is_clean)
            .map(|&(design, score)| (score, design.size))
            .collect_vec();
        if clean.is_empty() {
            return Err(TrainingError::TooLittleToLearn("some hosts have no clean design".into()));
        }
        Ok(Self { calibration: Calibration::new(&clean), scored })
    }

    /// Of the chosen designs: how many there are, and how many are suspect.
    fn count(&self, chosen: impl Fn(&LabelledDesign) -> bool) -> (usize, usize) {
        let p_values = self
            .scored
            .iter()
            .filter(|(design, _)| chosen(design))
            .map(|&(design, score)| self.calibration.p_value(score, design.size));
        (
            p_values.clone().count(),
            p_values.filter(|&p_value| p_value <= self.calibration.default_false_alarm()).count(),
        )
    }
}

/// The threshold comes from clean designs, each scored by a model that never saw its family.
pub fn train(designs: &[LabelledDesign], seed: u64) -> Result<Trained, TrainingError> {
    let folds = folds(designs)?;
    let mut held_out_scores = vec![0.0; designs.len()];
    for fold in 0..FOLDS {
        for (index, score) in score_fold(designs, &folds, fold, |_| true, seed)? {
            held_out_scores[index] = score;
        }
    }
    let validation = Validation::new(designs, held_out_scores.iter().copied().enumerate())?;
    let (clean, false_alarms) = validation.count(|design| design.is_clean);
    let (infected, detected) = validation.count(|design| !design.is_clean);
    let hosts = designs.iter().map(|design| &design.family).unique().count();
    let provenance = format!(
        "trained on {} and {} of {}",
        counted(infected, "infected design"),
        counted(clean, "clean design"),
        counted(hosts, "host")
    );
    let suspicion = suspicion(designs.iter(), seed)?;
    let fit_examples = || designs.iter().flat_map(LabelledDesign::fit_examples);
    // Where no Trojan had a second subcircuit, there is no choosing to learn.
    let fit = if fit_examples().all(|(_, is_best, _)| is_best) {
        suspicion.clone()
    } else {
        ensemble(fit_examples(), 4, seed)?
    };
    let model = Model::new(provenance, suspicion, fit, validation.calibration);
    Ok(Trained {
        hosts,
        clean,
        infected,
        false_alarm: model.default_false_alarm(),
        false_alarms,
        detected,
        model,
        held_out_scores,
    })
}

/// How one kind of trigger or payload fares, on hosts left out of training.
#[derive(Clone, Debug, Serialize)]
pub struct KindResult {
    pub kind: String,
    pub designs: usize,
    /// By a model that was taught this kind, and by one that was not.
    pub detected: usize,
    pub detected_untaught: usize,
}

/// A model is trained without each kind in turn, so one fold is tested and not all. `trained` is from the same
/// designs and seed.
pub fn by_kind(designs: &[LabelledDesign], trained: &Trained, seed: u64) -> Result<Vec<KindResult>, TrainingError> {
    let folds = folds(designs)?;
    let held_out = trained.held_out_scores.iter().copied().enumerate();
    let usual = Validation::new(designs, held_out.filter(|&(index, _)| folds[index] == 0))?;
    let result = |kind: &String| {
        let is_of_kind = |design: &LabelledDesign| design.kinds.contains(kind);
        let (count, detected) = usual.count(is_of_kind);
        let is_only_kind = designs.iter().all(|design| design.is_clean || is_of_kind(design));
        let mut detected_untaught = 0;
        if !is_only_kind {
            let scores = score_fold(designs, &folds, 0, |design| !is_of_kind(design), seed)?;
            (_, detected_untaught) = Validation::new(designs, scores)?.count(is_of_kind);
        }
        Ok(KindResult { kind: kind.clone(), designs: count, detected, detected_untaught })
    };
    designs.iter().flat_map(|design| &design.kinds).unique().sorted().map(result).collect()
}
