//! How far clean captures lie from each other at each feature, and whether another capture lies farther.
//!
//! Each clean capture is measured against a model of the others, so the spread is that of a new chip.

use std::ops::Range;

use itertools::{Itertools, izip};
use laocoon_tables::stats::student_tail;
use rayon::prelude::*;

use super::features::Features;
use super::floor::floor;
use super::modes::Modes;
use super::summary::Summary;
use super::template::{add_scaled, mean_of};
use crate::TraceSignature;
use crate::population::{Allowance, Comparison, MIN_REFERENCE};
use crate::tail::{in_any_of, normal_score};

const FOLDS: usize = 16;
/// The fewest groups from which modes are taken out.
const MIN_FOR_MODES: usize = 8;
/// A few chips can happen to be alike at many places at once, so their variance is raised by this over the
/// square of their number. Set on simulated lots.
const SMALL_SAMPLE: f64 = 32.0;
/// Where modes are taken out, the view without them gets this share of the false alarms.
const PLAIN_SHARE: f64 = 0.4;

/// Features that are tested together: a family, with or without the modes taken out.
pub(super) struct Test {
    pub signature: TraceSignature,
    /// Places in a [`Deviation`]'s values.
    pub places: Range<usize>,
    /// Each feature's share of the false alarms, and the normal score that spends it at a rate of 1%.
    pub share: f64,
    limit: f64,
}

#[derive(Clone)]
pub(super) struct Deviation {
    /// From the clean mean, cell by cell.
    pub cells: Vec<f64>,
    /// At each feature; then again at each linear feature, with the modes taken out.
    pub values: Vec<f64>,
    /// How far out along the modes it lies.
    distance: f64,
}

/// The variance of a clean capture's deviation at each place, and its degrees of freedom.
#[derive(Clone)]
pub(super) struct Spread {
    pub variances: Vec<f64>,
    pub freedoms: Vec<f64>,
}

/// The place that stands out most in one test.
#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub test: usize,
    pub place: usize,
    /// Allows for every place that was tested.
    pub p_value: f64,
    /// Its normal score, less that at a rate of 1%.
    margin: f64,
}

pub(super) struct NullModel<'a> {
    pub features: &'a Features,
    pub leverage: &'a [f64],
    pub members: Vec<&'a Summary>,
    /// Members of one group, such as a chip, do not vouch for each other.
    groups: Vec<usize>,
    group_count: usize,
    pub tests: Vec<Test>,
    modes: Modes,
    profile: Vec<f64>,
    noise: Vec<f64>,
    /// For each feature, a variance that is allowed however little the members show.
    floor: Vec<f64>,
    held_out: Vec<Deviation>,
    squares: Vec<f64>,
    scores: Vec<f64>,
}

/// Wallace's approximation to the normal score of Student's t, from its square.
pub(super) fn normal_equivalent(square: f64, freedom: f64) -> f64 {
    ((freedom - 0.5) * (square / freedom).ln_1p()).sqrt()
}

impl<'a> NullModel<'a> {
    pub fn new(
        features: &'a Features,
        leverage: &'a [f64],
        members: Vec<&'a Summary>,
        group_of: impl Fn(&'a Summary) -> Option<&'a str>,
    ) -> Self {
        let groups = laocoon_learn::validate::renumber(members.iter().map(|member| group_of(member)));
        let group_count = groups.iter().max().map_or(0, |last| last + 1);
        let model = |members: &[&Summary]| {
            let rows = |of: fn(&Summary) -> &[f64]| members.iter().map(|member| of(member)).collect_vec();
            (Modes::new(&rows(|member| &member.residual)), mean_of(&rows(|member| &member.profile)))
        };
        let (modes, profile) = model(&members);
        let with_modes = !modes.is_empty() && group_count >= MIN_FOR_MODES;
        let fold_model = |fold| {
            model(
                &members
                    .iter()
                    .zip(&groups)
                    .filter(|(_, group)| *group % FOLDS != fold)
                    .map(|(member, _)| *member)
                    .collect_vec(),
            )
        };
        let folds: Vec<_> =
            (0..if group_count > 1 { group_count.min(FOLDS) } else { 0 }).into_par_iter().map(fold_model).collect();
        let hold_out = |(member, group): (&&Summary, &usize)| {
            folds.get(group % FOLDS).map(|(modes, profile)| deviation(features, modes, profile, with_modes, member))
        };
        let held_out: Vec<Deviation> = members.par_iter().zip(&groups).filter_map(hold_out).collect();
        let tests = tests(features, with_modes);
        let mut squares = vec![0.0; tests[tests.len() - 1].places.end];
        held_out
            .iter()
            .for_each(|held| squares.iter_mut().zip(&held.values).for_each(|(square, value)| *square += value * value));
        let noise = mean_of(&members.iter().map(|member| &member.noise).collect_vec());
        let floor = floor(features, &members, &noise, group_count < MIN_REFERENCE);
        let mut reference = Self {
            features,
            floor,
            leverage,
            members,
            groups,
            group_count,
            tests,
            modes,
            profile,
            noise,
            held_out,
            squares,
            scores: Vec::new(),
        };
        if group_count >= MIN_REFERENCE {
            let score = |member| {
                reference.peaks(
                    &reference.held_out[member],
                    &reference.spread(reference.members[member], &reference.held_out[member], Some(member)),
                )[0]
                .margin
            };
            reference.scores = (0..reference.members.len()).into_par_iter().map(score).collect();
        }
        reference
    }

    pub fn feature_of(&self, place: usize) -> usize {
        if place < self.features.spans.len() { place } else { place - self.features.spans.len() }
    }

    /// `member` is the capture's place among the members, if it is one.
    pub fn deviation(&self, capture: &Summary, member: Option<usize>) -> Deviation {
        match member {
            Some(member) => self.held_out[member].clone(),
            None => self.deviation_of(self.modes.deviation(&capture.residual), capture),
        }
    }

    /// The deviation of a capture whose cells were these.
    pub fn deviation_of(&self, cells: Vec<f64>, capture: &Summary) -> Deviation {
        of_cells(
            self.features,
            &self.modes,
            &self.profile,
            self.squares.len() > self.features.spans.len(),
            cells,
            capture,
        )
    }

    /// The members that may vouch for a capture.
    pub fn others(&self, member: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        (0..self.members.len())
            .filter(move |&other| member.is_none_or(|member| self.groups[other] != self.groups[member]))
    }

    pub fn spread(&self, capture: &Summary, deviation: &Deviation, member: Option<usize>) -> Spread {
        let count = self.others(member).count() as f64;
        let groups = (self.group_count - usize::from(member.is_some())) as f64;
        let mut squares = self.squares.clone();
        for own in (0..self.held_out.len())
            .filter(|&other| member.is_some_and(|member| self.groups[other] == self.groups[member]))
        {
            squares.iter_mut().zip(&self.held_out[own].values).for_each(|(square, value)| *square -= value * value);
        }
        let their_freedom = self.members.iter().map(|member| member.noise_freedom).sum::<f64>().max(1.0);
        // A lone trace is as noisy as the reference's single traces.
        let (own_noise, own_factor, own_freedom) = match capture.traces {
            1 => (&self.noise, self.members[0].traces as f64, their_freedom),
            _ => (&capture.noise, 1.0, capture.noise_freedom),
        };
        let caution = if groups < MIN_REFERENCE as f64 { 1.0 } else { 1.0 + SMALL_SAMPLE / groups / groups };
        let few = groups < MIN_REFERENCE as f64;
        let mut spread =
            Spread { variances: Vec::with_capacity(squares.len()), freedoms: Vec::with_capacity(squares.len()) };
        for test in &self.tests {
            let first = self.feature_of(test.places.start);
            let features = first..first + test.places.len();
            // Modes are straight lines through a curved space, and fit a chip worse the farther out it lies.
            let stretch = if first == test.places.start { 1.0 } else { deviation.distance.max(1.0) };
            // Few captures show a difference only where it is well beyond their noise.
            let excess = |square: f64, noise: f64| {
                let seen = square / count;
                let expected = noise * (1.0 + 1.0 / count);
                if few && seen < expected * (1.0 + 4.0 / (groups - 1.0).sqrt()) { 0.0 } else { seen - expected }
            };
            let sums = [&squares[test.places.clone()], &self.noise[features.clone()], &self.leverage[features.clone()]]
                .map(|all| all.iter().sum::<f64>());
            let pooled = excess(sums[0], sums[1]).max(0.0) / sums[2];
            for (square, feature) in squares[test.places.clone()].iter().zip(features) {
                // A place that happened to vary little is taken to vary as its family does.
                let own = excess(*square, self.noise[feature]);
                let modelled = pooled * self.leverage[feature];
                let between = own.max(modelled);
                let between_freedom = (groups - 1.0).max(1.0) * (1.0 + modelled / between.max(f64::MIN_POSITIVE));
                let parts = [
                    between * stretch * caution,
                    own_noise[feature] * own_factor,
                    self.noise[feature] / count,
                    self.floor[feature],
                ];
                // No arithmetic resolves less than this, and noise-free data would divide by zero.
                let variance = parts.iter().sum::<f64>().max(1e-18 * self.leverage[feature]).max(f64::MIN_POSITIVE);
                let inverse: f64 = izip!(parts, [between_freedom, own_freedom, their_freedom])
                    .map(|(part, freedom)| (part / variance).powi(2) / freedom)
                    .sum();
                spread.variances.push(variance);
                spread.freedoms.push(inverse.recip().min(1e4));
            }
        }
        spread
    }

    /// The chance that some place of a clean capture stands out as much as this one.
    pub fn p_value_at(&self, test: &Test, place: usize, deviation: &Deviation, spread: &Spread) -> f64 {
        let t = (deviation.values[place] / spread.variances[place].sqrt()).min(1e100);
        let tail = if is_one_sided(test.signature) {
            student_tail(t, spread.freedoms[place])
        } else {
            2.0 * student_tail(t.abs().min(1e100), spread.freedoms[place])
        };
        in_any_of(test.share.recip(), tail)
    }

    /// The chance that a clean capture stands out as much in one of the widest windows.
    pub fn widest_p_value(&self, deviation: &Deviation, spread: &Spread) -> f64 {
        // There are two of them to test: the middle, and the halves, which mirror each other.
        let alone = Test { share: 0.5, places: self.tests[0].places.clone(), ..self.tests[0] };
        alone.places.clone().map(|place| self.p_value_at(&alone, place, deviation, spread)).fold(1.0, f64::min)
    }

    /// Each test's peak, the highest first.
    pub fn peaks(&self, deviation: &Deviation, spread: &Spread) -> Vec<Peak> {
        let peak = |(index, test): (usize, &Test)| {
            let mut best = (test.places.start, 0.0);
            for place in
                test.places.clone().filter(|&place| !is_one_sided(test.signature) || deviation.values[place] > 0.0)
            {
                let square = deviation.values[place].powi(2) / spread.variances[place];
                // A normal score is never more than its t.
                if square > best.1 * best.1 {
                    let score = normal_equivalent(square, spread.freedoms[place]);
                    if score > best.1 {
                        best = (place, score);
                    }
                }
            }
            Peak {
                test: index,
                place: best.0,
                p_value: self.p_value_at(test, best.0, deviation, spread),
                margin: best.1 - test.limit,
            }
        };
        self.tests.iter().enumerate().map(peak).sorted_by(|a, b| b.margin.total_cmp(&a.margin)).collect()
    }

    /// The peaks' p-value. Real chips have heavier tails than the model, so where there are enough clean
    /// captures it is no smaller than that of the highest peak among theirs.
    pub fn p_value(&self, peaks: &[Peak], member: Option<usize>) -> f64 {
        let theirs = self.others(member).filter_map(|other| self.scores.get(other).copied()).collect_vec();
        let allowance = Allowance { min_spread: 0.2, max_degrees_of_freedom: self.group_count as f64 };
        let among_clean = Comparison::against(&theirs, &[peaks[0].margin], allowance)
            .map_or(0.0, |comparison| comparison.p_values[0]);
        peaks.iter().map(|peak| peak.p_value).fold(1.0, f64::min).max(among_clean)
    }

    /// The model's own p-value for a capture, which decides whether it belongs with the members.
    pub fn membership_p_value(&self, capture: &Summary, member: Option<usize>) -> f64 {
        let deviation = self.deviation(capture, member);
        self.peaks(&deviation, &self.spread(capture, &deviation, member))[0].p_value
    }
}

/// A Trojan adds noise of its own, and takes none away.
fn is_one_sided(signature: TraceSignature) -> bool {
    matches!(signature, TraceSignature::Spread | TraceSignature::Tone)
}

fn tests(features: &Features, with_modes: bool) -> Vec<Test> {
    let views = [(0, if with_modes { PLAIN_SHARE } else { 1.0 }), (features.spans.len(), 1.0 - PLAIN_SHARE)];
    let all = views.into_iter().take(1 + usize::from(with_modes)).cartesian_product(&features.families);
    let test = |((first, view_share), family): ((usize, f64), &super::features::Family)| {
        let share =
            family.share * if is_one_sided(family.signature) { 1.0 } else { view_share } / family.features.len() as f64;
        let limit = normal_score(0.01 * share / if is_one_sided(family.signature) { 1.0 } else { 2.0 });
        Test {
            signature: family.signature,
            places: first + family.features.start..first + family.features.end,
            share,
            limit,
        }
    };
    all.filter(|((first, _), family)| *first == 0 || !is_one_sided(family.signature)).map(test).collect()
}

fn deviation(features: &Features, modes: &Modes, profile: &[f64], with_modes: bool, capture: &Summary) -> Deviation {
    of_cells(features, modes, profile, with_modes, modes.deviation(&capture.residual), capture)
}

fn of_cells(
    features: &Features,
    modes: &Modes,
    profile: &[f64],
    with_modes: bool,
    cells: Vec<f64>,
    capture: &Summary,
) -> Deviation {
    let mut fourier = features.fourier();
    let mut values = features.of_mean(&cells, &mut fourier);
    values.extend(&capture.profile);
    add_scaled(&mut values[features.linear..], -1.0, profile);
    if with_modes {
        values.extend(features.of_mean(&modes.unexplained(&cells), &mut fourier));
    }
    Deviation { distance: modes.distance(&cells), cells, values }
}
