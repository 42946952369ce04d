//! From labelled designs to a [`Model`].

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_base::counted;
use laocoon_learn::{Dataset, Learner, RegularisedBoosting};
use laocoon_netlist::{Circuit, Connectivity, GateId, Netlist};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::calibration::Calibration;
use crate::evidence::Evidence;
use crate::gates::GateMap;
use crate::model::{Committee, Member, Model, features};
use crate::survey::Survey;

const FOLDS: usize = 4;
const FEWEST_DESIGNS: usize = 8;
/// Infected copies repeat their host, so only one in this many of their innocent outlines is kept.
const INNOCENT_STEP: usize = 8;
/// In nodes.
const USUAL_SIZE: f64 = 500.0;
/// The score of a design with nothing to outline.
const NOTHING: f64 = -30.0;
/// The share of the evidence that each member sees.
const SEEN_SHARE: f64 = 0.5;

struct Row {
    values: Vec<f64>,
    /// Against the Trojan's gates.
    f1: f64,
}

/// Evidence, the right answer, and its weight.
type Example<'a> = (&'a [f64], bool, f64);

/// What one labelled design teaches.
pub struct Lesson {
    family: String,
    is_clean: bool,
    size: usize,
    rows: Vec<Row>,
    best_f1: f64,
}

impl Lesson {
    /// `trojan` is empty for a clean design. Designs of one `family` share a host, and are never split up.
    pub fn new(netlist: &Netlist, trojan: &[GateId], family: String, seed: u64) -> Self {
        let wiring = Connectivity::new(netlist);
        let circuit = Circuit::new(&wiring);
        let (survey, map) = (Survey::new(&wiring, &circuit, seed), GateMap::new(&wiring, circuit.logic()));
        let trojan: HashSet<_> = trojan.iter().collect();
        let row = |(place, seed): (usize, crate::Seed)| {
            let outline = seed.outline(&survey.graph)?;
            let gates = if trojan.is_empty() { Vec::new() } else { map.gates(&survey.graph, &outline) };
            let shared = gates.iter().filter(|gate| trojan.contains(gate)).count() as f64;
            (trojan.is_empty() || shared > 0.0 || place % INNOCENT_STEP == 0).then(|| Row {
                values: Evidence::of(&survey, &seed, &outline).values(),
                f1: 2.0 * shared / (gates.len() + trojan.len()).max(1) as f64,
            })
        };
        let rows = crate::outline::seeds(&survey).into_iter().enumerate().filter_map(row).collect_vec();
        let best_f1 = rows.iter().map(|row| row.f1).fold(0.0, f64::max);
        Self { family, is_clean: trojan.is_empty(), size: survey.size, rows, best_f1 }
    }

    fn is_best(&self, row: &Row) -> bool {
        row.f1 >= self.best_f1 - 0.02
    }

    /// Outlines that only touch the Trojan are neither guilty nor innocent. A large design has many innocent ones,
    /// which must not teach that large designs are clean.
    fn guilt(&self) -> impl Iterator<Item = Example<'_>> {
        let innocent_weight = (USUAL_SIZE / self.size as f64).min(1.0).sqrt();
        self.rows.iter().filter_map(move |row| match row.f1 {
            0.0 => Some((&row.values[..], false, innocent_weight)),
            f1 => (f1 >= 0.6 && self.is_best(row)).then_some((&row.values[..], true, 1.0)),
        })
    }

    fn fits(&self) -> impl Iterator<Item = Example<'_>> {
        self.rows.iter().filter(|row| row.f1 > 0.0).map(|row| (&row.values[..], self.is_best(row), 1.0))
    }

    /// Of a clean design, its best score; of an infected one, its Trojan's.
    fn score(&self, suspicion: &Committee) -> f64 {
        let rows =
            self.rows.iter().filter(|row| self.is_clean || row.f1 > 0.0).map(|row| &row.values[..]).collect_vec();
        suspicion.scores(&rows).into_iter().fold(NOTHING, f64::max)
    }
}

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
        let figures = Evidence::NAMES.len();
        let mut columns = (0..figures).choose_multiple(&mut rng, (figures as f64 * SEEN_SHARE) as usize);
        columns.sort();
        let features = features(rows.iter().copied(), &columns).ok_or("nothing could be outlined".to_owned())?;
        let data = Dataset::from_features(features, labels.clone()).and_then(|data| data.with_weights(weights.clone()));
        let trees = data.and_then(|data| boosting.fit(&data, seed));
        let figures = columns.iter().map(|&column| Evidence::NAMES[column].to_owned()).collect();
        Ok(Member { figures, trees: trees.map_err(|error| error.to_string())? })
    };
    (0..members).into_par_iter().map(member).collect::<Result<_, _>>().map(Committee).map_err(TrainingError::Learning)
}

/// The threshold comes from clean designs, each scored by a model that never saw its family.
pub fn train(lessons: &[Lesson], seed: u64) -> Result<Trained, TrainingError> {
    let clean = lessons.iter().filter(|lesson| lesson.is_clean).count();
    let infected = lessons.len() - clean;
    if let Some((what, count)) =
        [("clean", clean), ("infected", infected)].into_iter().find(|kind| kind.1 < FEWEST_DESIGNS)
    {
        return Err(TrainingError::TooFew(what, count));
    }
    // Dealt out from the largest, so that the folds are alike in size.
    let counts = lessons.iter().map(|lesson| &lesson.family).counts();
    let families =
        counts.iter().sorted_by_key(|&(name, count)| (std::cmp::Reverse(count), name)).map(|(name, _)| *name);
    let folds: foldhash::HashMap<_, _> = families.zip((0..FOLDS).cycle()).collect();
    if folds.len() < FOLDS {
        return Err(TrainingError::TooFewHosts(folds.len()));
    }
    let suspicion = |left_out| {
        let taught = lessons.iter().filter(|lesson| Some(folds[&lesson.family]) != left_out);
        committee(taught.flat_map(Lesson::guilt), 8, seed)
    };
    let unbiased: Vec<_> = (0..FOLDS).map(|fold| suspicion(Some(fold))).try_collect()?;
    let scores: Vec<_> = lessons.par_iter().map(|lesson| lesson.score(&unbiased[folds[&lesson.family]])).collect();
    let scored = |is_clean| {
        let chosen = lessons.iter().zip(&scores).filter(move |(lesson, _)| lesson.is_clean == is_clean);
        chosen.map(|(lesson, &score)| (score, lesson.size))
    };
    let provenance = format!(
        "trained on {} and {} of {}",
        counted(infected, "infected design"),
        counted(clean, "clean design"),
        counted(folds.len(), "host")
    );
    let fit = committee(lessons.iter().flat_map(Lesson::fits), 4, seed)?;
    let model = Model::new(provenance, suspicion(None)?, fit, Calibration::new(&scored(true).collect_vec()));
    let false_alarm = model.default_false_alarm();
    let suspects =
        |is_clean| scored(is_clean).filter(|&(score, size)| model.p_value(score, size) <= false_alarm).count();
    Ok(Trained {
        hosts: folds.len(),
        clean,
        infected,
        false_alarm,
        false_alarms: suspects(true),
        detected: suspects(false),
        model,
    })
}
