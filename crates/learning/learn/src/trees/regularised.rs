use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bins::{BAND, BINS, Band, bands};
use super::boosting::{Step, boost};
use super::exact::partition;
use super::histogram::{Cut, Histogram, Objective, Packed, Units, fill, subtract};
use super::model::{Tree, Trees};
use crate::contract::Learner;
use crate::dataset::Dataset;
use crate::error::{Result, at_most, require};
use crate::numeric::{sum_blocks, vectorised};

/// Gradients share 30 bits among the rows, which leaves 6 to a row at this size.
const MOST_ROWS: usize = 1 << 24;
/// Rows times bands below which a second thread costs more than it saves.
const PARALLEL_WORK: usize = 8192;

/// Second-order boosting on histograms with penalised leaves, in the manner of XGBoost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RegularisedBoosting {
    pub rounds: usize,
    pub learning_rate: f64,
    pub max_depth: usize,
    /// The L2 penalty on leaf values.
    pub lambda: f64,
    /// The L1 penalty on leaf values.
    pub alpha: f64,
    /// The least gain for which a leaf is split.
    pub gamma: f64,
    /// The least curvature of the loss in a leaf.
    pub min_child_weight: f64,
}

impl Default for RegularisedBoosting {
    fn default() -> Self {
        Self {
            rounds: 100,
            learning_rate: 0.3,
            max_depth: 6,
            lambda: 1.0,
            alpha: 0.0,
            gamma: 0.0,
            min_child_weight: 1.0,
        }
    }
}

impl Learner for RegularisedBoosting {
    type Model = Trees;

    fn fit(&self, data: &Dataset, _seed: u64) -> Result<Trees> {
        require((1..=64).contains(&self.max_depth), "max_depth", "from 1 to 64")?;
        for (value, name) in [
            (self.lambda, "lambda"),
            (self.alpha, "alpha"),
            (self.gamma, "gamma"),
            (self.min_child_weight, "min_child_weight"),
        ] {
            require((0.0..=1e100).contains(&value), name, "a number from 0 up")?;
        }
        at_most(data.rows(), MOST_ROWS, "regularised boosting", "rows")?;
        let bands = bands(data.features());
        let spare = Mutex::default();
        let mut gradients = vec![0; data.rows()];
        let mut rows = Vec::new();
        boost(data, self.rounds, self.learning_rate, |step| {
            let units = pack_gradients(&step, data, &mut gradients);
            let objective =
                Objective { units, l1: self.alpha, l2: self.lambda, least_curvature: self.min_child_weight };
            let grower = Grower { settings: self, bands: &bands, gradients: &gradients, objective, spare: &spare };
            rows.clear();
            rows.extend(0..data.rows() as u32);
            let root = grower.grow_root(&mut rows);
            let mut output =
                Output { tree: Tree::new(1), gains: vec![0.0; data.columns()], rows: &rows, scores: step.scores };
            output.add(&root, 0);
            (output.tree, output.gains)
        })
    }
}

fn pack_gradients(step: &Step, data: &Dataset, gradients: &mut [Packed]) -> Units {
    // Twice the diagonal bounds the softmax's full curvature.
    let factor = if data.classes() == 2 { 1.0 } else { 2.0 };
    let gradient = |residual: f64, probability: f64, weight: f64| {
        (weight * residual, factor * weight * probability * (1.0 - probability))
    };
    let each = |rows: std::ops::Range<usize>| {
        let inputs =
            step.residuals[rows.clone()].iter().zip(&step.probabilities[rows.clone()]).zip(&data.weights()[rows]);
        inputs.map(move |((&residual, &probability), &weight)| gradient(residual, probability, weight))
    };
    let totals = sum_blocks(data.rows(), 2, |rows, totals| {
        (totals[0], totals[1]) =
            each(rows).fold((0.0, 0.0), |sums, (slope, curvature)| (sums.0 + slope.abs(), sums.1 + curvature));
    });
    let units = Units::for_totals(totals[0], totals[1]);
    vectorised!(for (packed, (slope, curvature)) in gradients.iter_mut().zip(each(0..data.rows())) {
        *packed = units.pack(slope, curvature);
    });
    units
}

enum Branch {
    Leaf { rows: usize, value: f64 },
    Split { column: usize, threshold: f64, gain: f64, children: Box<[Branch; 2]> },
}

/// The best cut of a node, and its band.
type Choice = Option<(usize, Cut)>;

struct Grower<'a> {
    settings: &'a RegularisedBoosting,
    bands: &'a [Band],
    gradients: &'a [Packed],
    objective: Objective,
    /// Histograms to use again: fresh ones would each be mapped and zeroed by the system.
    spare: &'a Mutex<Vec<Vec<Histogram>>>,
}

impl Grower<'_> {
    fn grow_root(&self, rows: &mut [u32]) -> Branch {
        let total = self.gradients.iter().sum();
        let mut histograms = self.take_histograms();
        let cuts = histograms.par_iter_mut().zip(self.bands).with_min_len(PARALLEL_WORK / rows.len()).map(
            |(histogram, band)| {
                fill(histogram, band, rows, self.gradients);
                self.objective.best_cut(histogram, band, total)
            },
        );
        let choice = self.choose(cuts.collect::<Vec<_>>());
        self.grow(rows, total, histograms, choice, 0)
    }

    /// Leaves `rows` in the order of the leaves.
    fn grow(
        &self,
        rows: &mut [u32],
        total: Packed,
        mut histograms: Vec<Histogram>,
        choice: Choice,
        depth: usize,
    ) -> Branch {
        let Some((band, cut)) = choice else {
            self.give_back(histograms);
            return self.leaf(rows, total);
        };
        let parallel = rows.len() * self.bands.len() > PARALLEL_WORK;
        let bins = &self.bands[band].rows;
        let middle = partition(rows, &mut Vec::new(), |row| usize::from(bins[row][cut.lane]) <= cut.bin);
        let (below, above) = rows.split_at_mut(middle);
        let mut sides = [(below, cut.below), (above, total - cut.below)];
        let children = if depth + 1 == self.settings.max_depth {
            self.give_back(histograms);
            sides.map(|(rows, total)| self.leaf(rows, total))
        } else {
            let swapped = sides[0].0.len() > sides[1].0.len();
            sides.rotate_left(usize::from(swapped));
            let [(few, few_total), (many, many_total)] = sides;
            let mut few_histograms = self.take_histograms();
            let [few_choice, many_choice] =
                self.divide(&mut histograms, &mut few_histograms, few, [few_total, many_total], parallel);
            let grow_few = || self.grow(few, few_total, few_histograms, few_choice, depth + 1);
            let grow_many = || self.grow(many, many_total, histograms, many_choice, depth + 1);
            let (few, many) = if parallel { rayon::join(grow_few, grow_many) } else { (grow_few(), grow_many()) };
            if swapped { [many, few] } else { [few, many] }
        };
        let threshold = self.bands[band].thresholds[cut.lane][cut.bin];
        Branch::Split { column: band * BAND + cut.lane, threshold, gain: cut.gain, children: Box::new(children) }
    }

    /// Fills the smaller child's histograms, turns the parent's into the larger one's, and chooses both cuts.
    fn divide(
        &self,
        parent: &mut [Histogram],
        few: &mut [Histogram],
        rows: &[u32],
        totals: [Packed; 2],
        parallel: bool,
    ) -> [Choice; 2] {
        if !totals.iter().any(|&total| self.objective.can_split(total)) {
            return [None, None];
        }
        let gradients: Vec<Packed> = rows.iter().map(|&row| self.gradients[row as usize]).collect();
        let each_band =
            parent.par_iter_mut().zip(few).zip(self.bands).with_min_len(if parallel { 1 } else { usize::MAX });
        let cuts = each_band.map(|((parent, few), band)| {
            fill(few, band, rows, &gradients);
            subtract(parent, few, band);
            let cut = |histogram, total| {
                self.objective.can_split(total).then(|| self.objective.best_cut(histogram, band, total)).flatten()
            };
            [cut(few, totals[0]), cut(parent, totals[1])]
        });
        let cuts: Vec<_> = cuts.collect();
        [0, 1].map(|side| self.choose(cuts.iter().map(|cuts| cuts[side])))
    }

    fn choose(&self, cuts: impl IntoIterator<Item = Option<Cut>>) -> Choice {
        let offered = cuts.into_iter().enumerate().filter_map(|(band, cut)| Some((band, cut?)));
        let best = offered.reduce(|best, next| if next.1.gain > best.1.gain { next } else { best });
        best.filter(|(_, cut)| cut.gain > self.settings.gamma.max(1e-6))
    }

    fn leaf(&self, rows: &[u32], total: Packed) -> Branch {
        Branch::Leaf { rows: rows.len(), value: self.settings.learning_rate * self.objective.leaf_value(total) }
    }

    fn take_histograms(&self) -> Vec<Histogram> {
        let spare = self.spare.lock().expect("no panic under the lock").pop();
        spare.unwrap_or_else(|| vec![[[0; BINS]; BAND]; self.bands.len()])
    }

    fn give_back(&self, histograms: Vec<Histogram>) {
        self.spare.lock().expect("no panic under the lock").push(histograms);
    }
}

/// Writes branches into a tree, and their values into the scores of their rows.
struct Output<'a> {
    tree: Tree,
    gains: Vec<f64>,
    rows: &'a [u32],
    scores: &'a mut [f64],
}

impl Output<'_> {
    fn add(&mut self, branch: &Branch, node: usize) {
        match branch {
            Branch::Leaf { rows, value } => {
                self.tree.values_mut(node)[0] = *value;
                let rows = self.rows.split_off(..*rows).expect("each row is in one leaf");
                rows.iter().for_each(|&row| self.scores[row as usize] += value);
            }
            Branch::Split { column, threshold, gain, children } => {
                self.gains[*column] += gain;
                let child = self.tree.split(node, *column, *threshold);
                self.add(&children[0], child);
                self.add(&children[1], child + 1);
            }
        }
    }
}
