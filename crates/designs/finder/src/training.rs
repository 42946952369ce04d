//! From labelled designs to a [`Model`].

use itertools::Itertools;
use laocoon_core::counted;
use laocoon_learn::{Dataset, Learner, RegularisedBoosting};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::calibration::Calibration;
use crate::evidence::Evidence;
use crate::lesson::{Example, Lesson};
use crate::model::{Committee, Member, Model, features};

const FOLDS: usize = 4;
const FEWEST_DESIGNS: usize = 8;
/// Every member sees the first figures, which say what sort of piece it is, and this share of the others.
const SEEN_BY_ALL: usize = 5;
const SEEN_SHARE: f64 = 0.5;

#[derive(Debug, thiserror::Error)]
pub enum TrainingError {
    #[error("training needs at least {FEWEST_DESIGNS} {0} designs, and there are {1}")]
    TooFew(&'static str, usize),
    #[error(
        "the false-alarm rate is measured on hosts left out of training, so the designs must come from at least {FOLDS} hosts, each in a folder of its own; there are {0}"
    )]
    TooFewHosts(usize),
    #[error("the designs give too little to learn from ({0}); add larger designs, or more kinds of Trojan")]
    Learning(String),
}

/// A model, and how models like it did on hosts that they had not seen.
#[derive(Serialize)]
pub struct Trained {
    #[serde(skip)]
    pub model: Model,
    pub hosts: usize,
    pub clean: usize,
    pub infected: usize,
    pub false_alarm: f64,
    pub false_alarms: usize,
    pub detected: usize,
}

fn committee<'a>(
    rows: impl Iterator<Item = Example<'a>>,
    members: usize,
    seed: u64,
) -> Result<Committee, TrainingError> {
    let (rows, labels, weights): (Vec<_>, Vec<_>, Vec<_>) =
        rows.map(|(row, label, weight)| (row, usize::from(label), weight)).multiunzip();
    let boosting =
        RegularisedBoosting { rounds: 80, learning_rate: 0.2, max_depth: 5, lambda: 5.0, ..Default::default() };
    let member = |member: usize| {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(laocoon_learn::derive_seed(seed, member));
        let others = SEEN_BY_ALL..Evidence::NAMES.len();
        let drawn = others.clone().choose_multiple(&mut rng, (others.len() as f64 * SEEN_SHARE) as usize);
        let columns = (0..SEEN_BY_ALL).chain(drawn).sorted().collect_vec();
        let features = features(rows.iter().copied(), &columns).ok_or("nothing could be outlined".to_owned())?;
        let data = Dataset::from_features(features, labels.clone()).and_then(|data| data.with_weights(weights.clone()));
        let trees = data.and_then(|data| boosting.fit(&data, seed));
        let figures = columns.iter().map(|&column| Evidence::NAMES[column].to_owned()).collect();
        Ok(Member { figures, trees: trees.map_err(|error| error.to_string())? })
    };
    (0..members).into_par_iter().map(member).collect::<Result<_, _>>().map(Committee).map_err(TrainingError::Learning)
}

/// The fold of each lesson. Families are dealt out from the largest, so that the folds are alike in size.
fn folds(lessons: &[Lesson]) -> Result<Vec<usize>, TrainingError> {
    for (what, is_clean) in [("clean", true), ("infected", false)] {
        let count = lessons.iter().filter(|lesson| lesson.is_clean == is_clean).count();
        if count < FEWEST_DESIGNS {
            return Err(TrainingError::TooFew(what, count));
        }
    }
    let counts = lessons.iter().map(|lesson| &lesson.family).counts();
    if counts.len() < FOLDS {
        return Err(TrainingError::TooFewHosts(counts.len()));
    }
    let families = counts.into_iter().sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
    let folds: foldhash::HashMap<_, _> = families.map(|(name, _)| name).zip((0..FOLDS).cycle()).collect();
    Ok(lessons.iter().map(|lesson| folds[&lesson.family]).collect())
}

fn suspicion<'a>(lessons: impl Iterator<Item = &'a Lesson>, seed: u64) -> Result<Committee, TrainingError> {
    committee(lessons.flat_map(Lesson::guilt), 8, seed)
}

/// Designs, each with its score from a model that never saw its family.
struct Trial<'a> {
    scored: Vec<(&'a Lesson, f64)>,
    calibration: Calibration,
}

impl<'a> Trial<'a> {
    /// Each of the first `tested` folds is scored by a model of the other folds' lessons that are `taught`.
    fn new(
        lessons: &'a [Lesson],
        tested: usize,
        taught: impl Fn(&Lesson) -> bool,
        seed: u64,
    ) -> Result<Self, TrainingError> {
        let (folds, mut scored) = (folds(lessons)?, Vec::new());
        for fold in 0..tested {
            let (test, rest): (Vec<_>, Vec<_>) = lessons.iter().zip(&folds).partition(|&(_, &own)| own == fold);
            let model = suspicion(rest.into_iter().map(|(lesson, _)| lesson).filter(|lesson| taught(lesson)), seed)?;
            scored.par_extend(test.into_par_iter().map(|(lesson, _)| (lesson, lesson.score(&model))));
        }
        let clean = scored
            .iter()
            .filter(|(lesson, _)| lesson.is_clean)
            .map(|&(lesson, score)| (score, lesson.size))
            .collect_vec();
        if clean.is_empty() {
            return Err(TrainingError::Learning("some hosts have no clean design".into()));
        }
        Ok(Self { calibration: Calibration::new(&clean), scored })
    }

    /// Of the chosen designs: how many there are, and how many are suspect.
    fn count(&self, chosen: impl Fn(&Lesson) -> bool) -> (usize, usize) {
        let p_values = self
            .scored
            .iter()
            .filter(|(lesson, _)| chosen(lesson))
            .map(|&(lesson, score)| self.calibration.p_value(score, lesson.size));
        (
            p_values.clone().count(),
            p_values.filter(|&p_value| p_value <= self.calibration.default_false_alarm()).count(),
        )
    }
}

/// The threshold comes from clean designs, each scored by a model that never saw its family.
pub fn train(lessons: &[Lesson], seed: u64) -> Result<Trained, TrainingError> {
    let trial = Trial::new(lessons, FOLDS, |_| true, seed)?;
    let ((clean, false_alarms), (infected, detected)) =
        (trial.count(|lesson| lesson.is_clean), trial.count(|lesson| !lesson.is_clean));
    let hosts = lessons.iter().map(|lesson| &lesson.family).unique().count();
    let provenance = format!(
        "trained on {} and {} of {}",
        counted(infected, "infected design"),
        counted(clean, "clean design"),
        counted(hosts, "host")
    );
    let (suspicion, fits) = (suspicion(lessons.iter(), seed)?, || lessons.iter().flat_map(Lesson::fits));
    // Where no Trojan had a second outline, there is no choosing to learn.
    let fit = if fits().all(|(_, is_best, _)| is_best) { suspicion.clone() } else { committee(fits(), 4, seed)? };
    let model = Model::new(provenance, suspicion, fit, trial.calibration);
    Ok(Trained { hosts, clean, infected, false_alarm: model.default_false_alarm(), false_alarms, detected, model })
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

/// A model is trained without each kind in turn, so one fold is tested and not all.
pub fn by_kind(lessons: &[Lesson], seed: u64) -> Result<Vec<KindResult>, TrainingError> {
    let usual = Trial::new(lessons, 1, |_| true, seed)?;
    let result = |kind: &String| {
        let is_of_kind = |lesson: &Lesson| lesson.kinds.contains(kind);
        let (designs, detected) = usual.count(is_of_kind);
        let is_only_kind = lessons.iter().all(|lesson| lesson.is_clean || is_of_kind(lesson));
        let untaught =
            (!is_only_kind).then(|| Trial::new(lessons, 1, |lesson| !is_of_kind(lesson), seed)).transpose()?;
        let detected_untaught = untaught.map_or(0, |trial| trial.count(is_of_kind).1);
        Ok(KindResult { kind: kind.clone(), designs, detected, detected_untaught })
    };
    lessons.iter().flat_map(|lesson| &lesson.kinds).unique().sorted().map(result).collect()
}
