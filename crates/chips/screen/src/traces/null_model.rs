//! How far clean captures lie from each other at each feature, and whether another capture lies farther.
//!
//! Each clean capture is measured against a model of the others, so the spread is that of a new chip.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use laocoon_core::{Moments, vectorised};
use laocoon_tables::stats::student_tail;
use rayon::prelude::*;

use super::bursts::Burst;
use super::evidence::curves;
use super::features::{BURST_SHARE, Family, Features};
use super::floor::floor;
use super::modes::Modes;
use super::summary::Summary;
use super::vectors::{add_scaled, mean_of};
use super::view::View;
use crate::TraceSignature;
use crate::population::MIN_REFERENCE;
use crate::tail::{Tail, in_any_of, normal_score};

const FOLDS: usize = 16;
/// The fewest groups from which modes are taken out.
const MIN_FOR_MODES: usize = 8;
/// A few chips can happen to be alike at many places at once, so their variance is raised by this over the
/// square of their number. Set on simulated lots.
const SMALL_SAMPLE: f64 = 32.0;
/// Wide windows are few and overlap, so their family shows poorly how chips differ there. Set on simulated lots.
const WIDE_CAUTION: f64 = 3.0;
/// Where modes are taken out, the view without them gets this share of the false alarms.
const PLAIN_SHARE: f64 = 0.4;
/// The degrees of freedom up to which the reference's noise tops up a capture's own, and the standard errors by which
/// that must exceed it to stand alone.
const LENT_FREEDOM: f64 = 60.0;
const NOISIER_SCORE: f64 = 3.0;
/// Clean captures' highest scores differ by at least this.
const LEAST_SCORE_SPREAD: f64 = 0.2;

/// Features that are tested together: a family, with or without the modes taken out.
pub(super) struct Test {
    pub signature: TraceSignature,
    /// Places in a [`Deviation`]'s values.
    pub places: Range<usize>,
    /// Each feature's share of the false alarms, and the normal score that spends it at a rate of 1%.
    pub share: f64,
    pub limit: f64,
    /// How much of that limit is owed to the trace's other views.
    for_views: f64,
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
    pub view: &'a View<'a>,
    pub features: &'a Features,
    pub leverage: &'a [f64],
    pub members: Vec<&'a Summary>,
    /// Members of one group, such as a chip, do not vouch for each other.
    groups: Vec<usize>,
    group_count: usize,
    pub tests: Vec<Test>,
    modes: Modes,
    profile: Vec<f64>,
    /// At each feature, the variance of a member's mean and of one trace.
    pub noise: Vec<f64>,
    pub trace_noise: Vec<f64>,
    /// For each feature, a variance that is allowed however little the members show.
    floor: Vec<f64>,
    held_out: Vec<Deviation>,
    squares: Vec<f64>,
    /// Each member's highest peak, where there are enough members.
    highest: Vec<Peak>,
    curves: OnceLock<(Vec<f64>, Vec<f64>)>,
}

/// Wallace's approximation to the normal score of Student's t, from its square.
pub(super) fn normal_equivalent(square: f64, freedom: f64) -> f64 {
    ((freedom - 0.5) * (square / freedom).ln_1p()).sqrt()
}

impl<'a> NullModel<'a> {
    pub fn new(
        view: &'a View<'a>,
        leverage: &'a [f64],
        members: Vec<&'a Summary>,
        group_of: impl Fn(&'a Summary) -> Option<&'a str>,
    ) -> Self {
        let features = view.features;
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
        let mut trace_noise = vec![0.0; noise.len()];
        let their_freedom = members.iter().map(|member| member.noise_freedom).sum::<f64>().max(1.0);
        for member in &members {
            add_scaled(
                &mut trace_noise,
                member.facts.traces as f64 * member.noise_freedom / their_freedom,
                &member.noise,
            );
        }
        let floor = floor(features, &members, &noise);
        let mut reference = Self {
            view,
            features,
            trace_noise,
            curves: OnceLock::new(),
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
            highest: Vec::new(),
        };
        if group_count >= MIN_REFERENCE {
            let score = |member| {
                reference.peaks(
                    &reference.held_out[member],
                    &reference.spread(reference.members[member], &reference.held_out[member], Some(member)),
                )[0]
            };
            reference.highest = (0..reference.members.len()).into_par_iter().map(score).collect();
        }
        reference
    }

    pub fn place_of(&self, capture: &Summary) -> Option<usize> {
        self.members.iter().position(|member| std::ptr::eq(*member, capture))
    }

    /// The members' mean trace and power.
    pub fn curves(&self) -> &(Vec<f64>, Vec<f64>) {
        self.curves.get_or_init(|| curves(&self.members, self.view))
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

    /// The variance of a capture's mean at each feature, and its degrees of freedom. Few traces show their own noise
    /// poorly, so the reference's has a say wherever the capture's is not clearly more.
    fn own_noise(&self, capture: &Summary, their_freedom: f64) -> (Vec<f64>, Vec<f64>) {
        let traces = capture.facts.traces as f64;
        let mut noise = self.trace_noise.iter().map(|noise| noise / traces).collect_vec();
        if capture.facts.traces == 1 {
            return (noise, vec![their_freedom; self.noise.len()]);
        }
        let cells = self.features.single_cells();
        let [own_level, their_level] = [&capture.noise, &noise].map(|all| all[cells.clone()].iter().sum::<f64>());
        if their_level == 0.0 {
            return (capture.noise.clone(), vec![capture.noise_freedom; noise.len()]);
        }
        noise[..self.features.linear].iter_mut().for_each(|noise| *noise *= own_level / their_level);
        let freedom = capture.noise_freedom;
        let lent = their_freedom.min(LENT_FREEDOM - freedom).max(0.0);
        let most = 1.0 + NOISIER_SCORE * (2.0 / freedom + 2.0 / their_freedom).sqrt();
        let mut freedoms = vec![0.0; noise.len()];
        vectorised!(for ((expected, freedoms), &own) in noise.iter_mut().zip(&mut freedoms).zip(&capture.noise) {
            let is_noisier = own > most * *expected;
            *expected = if is_noisier { own } else { (freedom * own + lent * *expected) * (freedom + lent).recip() };
            *freedoms = if is_noisier { freedom } else { freedom + lent };
        });
        // The noise of a variance has far heavier tails, so each capture answers for its own.
        let profile = self.features.linear..noise.len();
        noise[profile.clone()].copy_from_slice(&capture.noise[profile.clone()]);
        freedoms[profile].fill(freedom);
        (noise, freedoms)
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
        let (own_noise, own_freedoms) = self.own_noise(capture, their_freedom);
        let few = groups < MIN_REFERENCE as f64;
        let caution = if few { 1.0 } else { 1.0 + SMALL_SAMPLE / groups / groups };
        // Few captures show a difference only where it is well beyond their noise.
        let least_shown = if few { 1.0 + 4.0 / (groups - 1.0).sqrt() } else { 0.0 };
        let share = count.recip();
        let excess = |square: f64, noise: f64| {
            let seen = square * share;
            let expected = noise * (1.0 + share);
            if seen < expected * least_shown { 0.0 } else { seen - expected }
        };
        let mut spread = Spread { variances: vec![0.0; squares.len()], freedoms: vec![0.0; squares.len()] };
        for test in &self.tests {
            let first = self.feature_of(test.places.start);
            let length = test.places.len();
            let squares = &squares[test.places.clone()][..length];
            let noise = &self.noise[first..][..length];
            let leverage = &self.leverage[first..][..length];
            let floor = &self.floor[first..][..length];
            let own_noise = &own_noise[first..][..length];
            let own_freedoms = &own_freedoms[first..][..length];
            let variances = &mut spread.variances[test.places.clone()][..length];
            let freedoms = &mut spread.freedoms[test.places.clone()][..length];
            // Modes are straight lines through a curved space, and fit a chip worse the farther out it lies.
            let stretch = caution * if first == test.places.start { 1.0 } else { deviation.distance.max(1.0) };
            let stretch = if first < self.features.wide { WIDE_CAUTION * stretch } else { stretch };
            let sums = [squares, noise, leverage].map(|all| ndarray::aview1(all).sum());
            let pooled = excess(sums[0], sums[1]).max(0.0) / sums[2].max(f64::MIN_POSITIVE);
            vectorised!(for place in 0..length {
                // A place that happened to vary little is taken to vary as its family does.
                let modelled = pooled * leverage[place];
                let between = excess(squares[place], noise[place]).max(modelled);
                let between_freedom = (groups - 1.0).max(1.0) * (1.0 + modelled / between.max(f64::MIN_POSITIVE));
                let of_chips = between * stretch;
                let of_reference = noise[place] * share;
                // No arithmetic resolves less than this, and noise-free data would divide by zero.
                let variance =
                    (of_chips + own_noise[place] + of_reference + floor[place]).max(1e-11 * leverage[place] + 1e-14);
                // Satterthwaite's degrees of freedom.
                let as_lent = own_noise[place].powi(2) / own_freedoms[place] + of_reference.powi(2) / their_freedom;
                // What the reference lent is the same estimate as its own part, and no surer for being used twice.
                let measured = own_noise[place] * capture.noise_freedom / own_freedoms[place];
                let theirs = own_noise[place] - measured + of_reference;
                let by_source = measured.powi(2) / capture.noise_freedom.max(1.0) + theirs.powi(2) / their_freedom;
                let unsure = of_chips * of_chips / between_freedom + as_lent.max(by_source);
                variances[place] = variance;
                freedoms[place] = (variance * variance / unsure).min(1e4);
            });
        }
        spread
    }

    /// The chance that some place of a clean capture stands out as much as this one.
    pub fn p_value_at(&self, test: &Test, place: usize, deviation: &Deviation, spread: &Spread) -> f64 {
        let t = (deviation.values[place] / spread.variances[place].sqrt()).min(1e100);
        let tail = if test.is_one_sided() {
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
            let values = &deviation.values[test.places.clone()];
            for ((&value, variance), place) in
                values.iter().zip(&spread.variances[test.places.clone()]).zip(test.places.clone())
            {
                // A normal score is never more than its t.
                if value * value > best.1 * best.1 * variance && (value > 0.0 || !test.is_one_sided()) {
                    let score = normal_equivalent(value * value / variance, spread.freedoms[place]);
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

    /// How the other members' highest peaks are distributed, as if each trace had this one view; `None` with few members.
    fn clean_scores(&self, member: Option<usize>) -> Option<(f64, Tail)> {
        let mut scores = Moments::<1>::default();
        let theirs = self.others(member).filter_map(|other| self.highest.get(other));
        theirs.for_each(|peak| scores.push(peak.margin + self.tests[peak.test].for_views));
        let count = scores.count() as f64;
        let scale = scores.variance().sqrt().max(LEAST_SCORE_SPREAD) * (1.0 + 1.0 / count).sqrt();
        // The highest of many scores is skewed upwards, which fewer degrees of freedom allow for.
        let degrees_of_freedom = self.group_count as f64 / 2.0 + 1.0;
        if count < 2.0 { None } else { Some((scores.mean(), Tail { scale, degrees_of_freedom })) }
    }

    /// The peaks' p-value. Real chips have heavier tails than the model, so where there are enough clean
    /// captures it is no smaller than that of the highest peak among theirs.
    pub fn p_value(&self, peaks: &[Peak], member: Option<usize>) -> f64 {
        let among_clean = self.clean_scores(member).map_or(0.0, |(usual, tail)| tail.beyond(peaks[0].margin - usual));
        least_p_value(peaks).max(among_clean)
    }

    /// The margin that a peak needs to stand out among the clean captures' own.
    pub fn least_margin(&self, member: Option<usize>, false_alarm: f64) -> f64 {
        self.clean_scores(member)
            .map_or(f64::NEG_INFINITY, |(usual, tail)| usual + tail.threshold(false_alarm.min(0.5)))
    }

    /// The p-value of a capture's bursts, which allows for the other tests; NaN if it has too few traces.
    pub fn burst_p_value(&self, capture: &Summary, member: Option<usize>) -> (f64, Vec<Burst>) {
        let theirs = self.others(member).map(|other| &self.members[other].bursts).collect_vec();
        let (p_value, bursts) = capture.bursts.test(&theirs, self.features.cells);
        (p_value / BURST_SHARE / self.features.share, bursts)
    }

    /// No judgement of a member gives it a smaller p-value than this.
    pub fn least_p_value(&self, member: usize) -> f64 {
        let of_peak = self.highest.get(member).map_or(0.0, |&peak| self.p_value(&[peak], Some(member)));
        of_peak.min(self.burst_p_value(self.members[member], Some(member)).0)
    }

    /// The model's own p-value for another capture, which decides whether it belongs with the members.
    pub fn membership_p_value(&self, capture: &Summary) -> f64 {
        let deviation = self.deviation(capture, None);
        self.peaks(&deviation, &self.spread(capture, &deviation, None))[0].p_value
    }
}

fn least_p_value(peaks: &[Peak]) -> f64 {
    peaks.iter().map(|peak| peak.p_value).fold(1.0, f64::min)
}

impl Test {
    fn new(family: &Family, first: usize, share: f64, features: &Features) -> Self {
        let places = first + family.features.start..first + family.features.end;
        let share = family.share * share * features.share / places.len() as f64;
        let mut test = Self { signature: family.signature, places, share, limit: 0.0, for_views: 0.0 };
        test.limit = test.score_at(0.01);
        test.for_views = test.limit - test.score_at(0.01 / features.share);
        test
    }

    /// A Trojan adds noise of its own, and takes none away.
    pub fn is_one_sided(&self) -> bool {
        matches!(self.signature, TraceSignature::Spread | TraceSignature::Tone)
    }

    /// The normal score at one place that spends this rate of false alarms.
    pub fn score_at(&self, false_alarm: f64) -> f64 {
        normal_score(false_alarm * self.share / if self.is_one_sided() { 1.0 } else { 2.0 })
    }
}

fn tests(features: &Features, with_modes: bool) -> Vec<Test> {
    let is_repeated = |family: &Family| with_modes && family.features.end <= features.linear;
    let plain = |family| Test::new(family, 0, if is_repeated(family) { PLAIN_SHARE } else { 1.0 }, features);
    let without_modes = |family| Test::new(family, features.spans.len(), 1.0 - PLAIN_SHARE, features);
    let repeated = features.families.iter().filter(|family| is_repeated(family));
    features.families.iter().map(plain).chain(repeated.map(without_modes)).collect()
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
    let mut values = features.of_mean(&cells);
    values.extend(&capture.profile);
    add_scaled(&mut values[features.linear..], -1.0, profile);
    if with_modes {
        values.extend(features.of_mean(&modes.unexplained(&cells)));
    }
    Deviation { distance: modes.distance(&cells), cells, values }
}
