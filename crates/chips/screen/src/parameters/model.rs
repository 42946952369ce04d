//! A matched filter for each group of related tests, and the tail of its output on clean chips.

use std::ops::Range;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::covariance::Covariance;
use super::groups::{self, Group};
use super::tails::{SetAside, TailFit, quartiles};

/// Dense algebra costs the cube of this, so a longer flow is cut into blocks.
const MOST_BLOCK_TESTS: usize = 640;
/// A clean chip is scored by filters that were fitted without it.
pub(super) const FOLDS: usize = 5;

/// What the model is told of a test.
#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    pub name: &'a str,
    /// Its least variance of its own.
    pub noise: f64,
    /// Whether added logic can only raise it.
    pub only_rises: bool,
}

pub(super) struct Statistic {
    /// By the tests' places among all of them.
    pub group: Group,
    /// Its output for a change of 1 in each test.
    pub gain: f64,
    pub only_rises: bool,
    pub tail: TailFit,
    /// The same, were every group that stands apart infected.
    pub core: TailFit,
    pub quartiles: [f64; 3],
}

struct Filters {
    covariance: Covariance,
    /// For each group, the standard deviation of its sum.
    spreads: Vec<f64>,
}

struct Block {
    tests: Range<usize>,
    /// By the tests' places in the block.
    groups: Vec<Group>,
    /// So many groups are sums of what the other tests leave unexplained. The rest are sums of the scores themselves:
    /// a matched filter loses a change that runs along the process's own factors in the errors of their estimates.
    matched: usize,
    /// One for each fold that is left out, and then one of all the chips.
    filters: Vec<Filters>,
}

pub(super) struct Model {
    blocks: Vec<Block>,
    pub statistics: Vec<Statistic>,
    /// For each test, the place of the statistic of it alone.
    pub alone: Vec<usize>,
}

impl Filters {
    fn new(covariance: Covariance, groups: &[Group], matched: usize) -> Self {
        let spread = |(place, group): (usize, &Group)| {
            let matrix = if place < matched { &covariance.precision } else { &covariance.matrix };
            let pairs = group.signs().cartesian_product(group.signs());
            pairs.map(|((a, sign_a), (b, sign_b))| sign_a * sign_b * matrix[[a, b]]).sum::<f64>().sqrt()
        };
        Self { spreads: groups.iter().enumerate().map(spread).collect(), covariance }
    }
}

impl Block {
    fn fit(range: Range<usize>, tests: &[Test], scores: ArrayView2<f64>, folds: &[usize]) -> Self {
        let scores = scores.slice(s![.., range.clone()]);
        let noise = tests[range.clone()].iter().map(|test| test.noise).collect_vec();
        let without = |fold: usize| {
            let others = folds.iter().positions(|&own| own != fold).collect_vec();
            Covariance::fit(scores.select(Axis(0), &others).view(), &noise)
        };
        let covariances: Vec<_> = (0..=FOLDS).into_par_iter().map(without).collect();
        let names = tests[range.clone()].iter().map(|test| test.name).collect_vec();
        let mut groups = groups::related(&names, &covariances[FOLDS].matrix);
        let matched = groups.len();
        groups.extend(groups::families(&names));
        let filters = covariances.into_iter().map(|covariance| Filters::new(covariance, &groups, matched)).collect();
        Self { tests: range, groups, matched, filters }
    }
}

impl Model {
    /// `scores` has a row for each clean chip, and `folds` the fold of each.
    pub fn fit(tests: &[Test], scores: ArrayView2<f64>, folds: &[usize], set_aside: SetAside) -> Self {
        let size = tests.len().div_ceil(tests.len().div_ceil(MOST_BLOCK_TESTS));
        let block = |start: usize| Block::fit(start..tests.len().min(start + size), tests, scores, folds);
        let mut model = Self {
            blocks: (0..tests.len()).step_by(size).map(block).collect(),
            statistics: Vec::new(),
            alone: Vec::new(),
        };
        for block in &model.blocks {
            let outputs = Self::block_outputs(block, scores, folds);
            let statistic = |(place, group): (usize, &Group)| {
                laocoon_core::stop::check();
                let values = outputs.column(place).iter().filter(|it| !it.is_nan()).map(|&it| it.into()).collect_vec();
                let group = Group(group.0.iter().map(|&(test, against)| (block.tests.start + test, against)).collect());
                let spread = block.filters[FOLDS].spreads[place];
                Statistic {
                    quartiles: quartiles(&values),
                    gain: if place < block.matched { spread } else { group.0.len() as f64 / spread },
                    only_rises: group.0.iter().all(|&(test, is_against)| tests[test].only_rises && !is_against),
                    tail: TailFit::new(&values, set_aside),
                    core: TailFit::new(&values, SetAside::GROUPS),
                    group,
                }
            };
            model.alone.extend((0..block.tests.len()).map(|test| model.statistics.len() + test));
            model.statistics.par_extend(block.groups.par_iter().enumerate().map(statistic));
        }
        model
    }

    /// A row for each chip, and a column for each statistic: NaN where the chip has none of its tests. `folds` has the
    /// fold of each chip that the model was fitted to, and [`FOLDS`] for any other.
    pub fn outputs(&self, scores: ArrayView2<f64>, folds: &[usize]) -> Array2<f32> {
        let mut parts = self.blocks.iter().map(|block| Self::block_outputs(block, scores, folds)).collect_vec();
        if parts.len() == 1 {
            return parts.remove(0);
        }
        ndarray::concatenate(Axis(1), &parts.iter().map(|part| part.view()).collect_vec()).expect("a row for each chip")
    }

    fn block_outputs(block: &Block, scores: ArrayView2<f64>, folds: &[usize]) -> Array2<f32> {
        let mut outputs = Array2::zeros((scores.nrows(), block.groups.len()));
        for (fold, chips) in (0..folds.len()).into_group_map_by(|&chip| folds[chip]) {
            let Filters { covariance, spreads } = &block.filters[fold];
            let own = scores.slice(s![.., block.tests.clone()]).select(Axis(0), &chips);
            let completed = covariance.completed(own.view());
            let unexplained = completed.dot(&covariance.precision);
            for (row, (&chip, own)) in chips.iter().zip(own.rows()).enumerate() {
                for (place, output, group, spread) in
                    itertools::izip!(0.., outputs.row_mut(chip), &block.groups, spreads)
                {
                    let terms = if place < block.matched { &unexplained } else { &completed };
                    let sum: f64 = group.signs().map(|(test, sign)| sign * terms[[row, test]]).sum();
                    let is_missing = group.0.iter().all(|&(test, _)| own[test].is_nan());
                    *output = if is_missing { f32::NAN } else { (sum / spread) as f32 };
                }
            }
        }
        outputs
    }
}
