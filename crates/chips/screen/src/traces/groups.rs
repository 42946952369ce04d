//! With no reference: whether a lot's chips fall into two groups, at one feature or along their main modes.
//!
//! A large group widens the spread that each of its members is measured by, so no test of single chips can find it.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use laocoon_tables::stats::median;
use rayon::prelude::*;

use super::features::{Family, Features};
use super::floor::floor;
use super::modes::Modes;
use super::split::{Cut, LEAST_GAP, Prior, Split};
use super::summary::Summary;
use super::vectors::{add_scaled, dot, mean_of, narrowed};

/// The most that the variance which features share counts for, in degrees of freedom.
const MOST_FREEDOM: f64 = 60.0;
const MOST_ROUNDS: usize = 8;

/// The smaller of two groups.
pub(super) struct Group<'a> {
    pub chips: Vec<&'a str>,
    /// Whether it is told apart by having less noise, where a Trojan can only add some.
    pub is_quieter: bool,
}

/// A chip's captures, averaged.
struct Row<'a> {
    chip: &'a str,
    residual: Vec<f64>,
    values: Vec<f32>,
    /// That of its first capture.
    noise: &'a [f64],
}

fn rows<'a>(captures: &[&'a Summary], features: &Features) -> Vec<Row<'a>> {
    let by_chip = captures.iter().copied().into_group_map_by(|capture| capture.facts.chip.as_str());
    let chips = captures.iter().map(|capture| capture.facts.chip.as_str()).unique().collect_vec();
    let row = |chip: &'a str| {
        let mean = |of: fn(&Summary) -> &Vec<f64>| mean_of(&by_chip[chip].iter().map(|one| of(one)).collect_vec());
        let residual = mean(|capture| &capture.residual);
        let values = narrowed(&[features.of_mean(&residual), mean(|capture| &capture.profile)].concat());
        Row { chip, residual, values, noise: &by_chip[chip][0].noise }
    };
    chips.into_par_iter().map(row).collect()
}

/// `None` if they are one group, at this rate of false alarms for the lot.
pub(super) fn smaller_group<'a>(
    captures: &[&'a Summary],
    features: &Features,
    leverage: &[f64],
    false_alarm: f64,
) -> Option<Group<'a>> {
    let rows = rows(captures, features);
    let noise = mean_of(&captures.iter().map(|capture| &capture.noise).collect_vec());
    let floor = floor(features, captures, &noise);
    let variances = variances(&rows);
    let expected = |family: &Family| {
        let excess = |feature: usize| (variances[feature] - noise[feature]) / leverage[feature];
        let between = median(family.features.clone().map(excess)).max(0.0);
        family.features.clone().map(|feature| noise[feature] + between * leverage[feature]).collect_vec()
    };
    let expected = features.families.iter().flat_map(expected).collect_vec();
    // From the narrowest features of each signature, which are the most.
    let narrowest = features.families.iter().map(|family| (family.signature as usize, family.features.clone()));
    let freedom_of = |(signature, all): (usize, Range<usize>)| {
        (signature, shared_freedom(&variances[all.clone()], &expected[all], rows.len()))
    };
    let freedoms: HashMap<usize, f64> = narrowest.collect::<HashMap<_, _>>().into_iter().map(freedom_of).collect();
    let at_feature = |family: &Family, feature: usize| {
        // Two groups that are distinct at all vary more than this.
        if variances[feature] <= 1.5 * expected[feature] + floor[feature] + 1e-10 * leverage[feature] {
            return None;
        }
        let values = rows.iter().map(|row| f64::from(row.values[feature])).collect_vec();
        let freedom = freedoms[&(family.signature as usize)];
        let prior = Prior { variance: expected[feature], freedom, floor: floor[feature] };
        let split = Cut::best(&values).split(1, prior).filter(|split| is_beyond_noise(&rows, split, feature))?;
        let is_quieter = feature >= features.linear && split.is_lower;
        Some((Split { ln_p: split.ln_p + (family.features.len() as f64 / family.share).ln(), ..split }, is_quieter))
    };
    let is_significant = |split: &Split| split.ln_p <= (false_alarm * features.share / 2.0).ln();
    let by_p = |a: &(Split, bool), b: &(Split, bool)| a.0.ln_p.total_cmp(&b.0.ln_p);
    let best_of =
        |family: &Family| family.features.clone().filter_map(|feature| at_feature(family, feature)).min_by(by_p);
    let mut splits: Vec<_> = features.families.par_iter().filter_map(best_of).collect();
    let along_modes = along_modes(&rows, leverage[features.windows - 1]).filter(is_significant);
    let shows_somewhere = |split: &Split| (0..features.linear).any(|feature| is_beyond_noise(&rows, split, feature));
    splits.extend(along_modes.filter(shows_somewhere).map(|split| (split, false)));
    let (split, is_quieter) = splits.into_iter().min_by(by_p)?;
    let chips = split.smaller.iter().map(|&row| rows[row].chip).collect();
    if is_significant(&split) { Some(Group { chips, is_quieter }) } else { None }
}

/// Whether the groups differ at a feature by more than their chips' own noise. Captures that each have one odd trace of a
/// kind are alike, and no group.
fn is_beyond_noise(rows: &[Row], split: &Split, feature: usize) -> bool {
    let sums = |places: &mut dyn Iterator<Item = usize>| {
        places.fold([0.0; 2], |[values, noise], row| {
            [values + f64::from(rows[row].values[feature]), noise + rows[row].noise[feature]]
        })
    };
    let all = sums(&mut (0..rows.len()));
    let few = sums(&mut split.smaller.iter().copied());
    let [value, noise] = few.map(|sum| sum / split.smaller.len() as f64);
    let [other_value, other_noise] =
        [0, 1].map(|part| (all[part] - few[part]) / (rows.len() - split.smaller.len()) as f64);
    (value - other_value).abs() > LEAST_GAP * (noise.sqrt() + other_noise.max(0.0).sqrt())
}

fn variances(rows: &[Row]) -> Vec<f64> {
    let mean: Vec<f32> = mean_of(&rows.iter().map(|row| &row.values).collect_vec());
    let mut variances = vec![0.0; mean.len()];
    for row in rows {
        for (variance, (value, mean)) in variances.iter_mut().zip(row.values.iter().zip(&mean)) {
            *variance += f64::from(value - mean).powi(2) / (rows.len() - 1) as f64;
        }
    }
    variances
}

/// How many degrees of freedom an expected variance is worth: the more, the more closely the features keep to theirs.
/// This is Smyth's estimate for the moderated t-test, with the trigamma function by its first two terms.
fn shared_freedom(variances: &[f64], expected: &[f64], chips: usize) -> f64 {
    let logarithms = variances.iter().zip(expected).map(|(seen, expected)| (seen / expected).ln());
    let mut scatter = laocoon_core::Moments::<1>::default();
    logarithms.filter(|logarithm| logarithm.is_finite()).for_each(|logarithm| scatter.push(logarithm));
    let half = (chips - 1) as f64 / 2.0;
    let excess = scatter.variance() - (1.0 / half + 0.5 / (half * half));
    if excess.is_nan() { 0.0 } else { 2.0 / excess.max(2.0 / MOST_FREEDOM) }
}

/// The best split in the space of the first modes, for each number of them.
fn along_modes(rows: &[Row], leverage: f64) -> Option<Split> {
    let modes = Modes::new(&rows.iter().map(|row| row.residual.as_slice()).collect_vec());
    let scores = rows.iter().map(|row| modes.scores(&modes.deviation(&row.residual))).collect_vec();
    // Each mode's scores over the chips, made orthonormal.
    let mut axes = vec![vec![(rows.len() as f64).sqrt().recip(); rows.len()]];
    for mode in 0..scores[0].len() {
        let mut axis = scores.iter().map(|scores| scores[mode]).collect_vec();
        super::view::project_out(&axes, &mut axis);
        let energy = dot(&axis, &axis);
        // Less is the rounding of noise-free traces.
        if energy > 1e-8 * leverage * rows[0].residual.len() as f64 {
            axes.push(axis.iter().map(|score| score / energy.sqrt()).collect());
        }
    }
    let axes = &axes[1..];
    let starts = (1..=axes.len()).flat_map(|count| (0..count).map(move |start| (count, start)));
    let split = |(count, start): (usize, usize)| {
        let mut cut = Cut::best(&axes[start]);
        for _ in 0..MOST_ROUNDS {
            // Fisher's discriminant of these groups, which may split better still.
            let mut values = vec![0.0; rows.len()];
            for axis in &axes[..count] {
                add_scaled(&mut values, cut.lower().iter().map(|&row| -axis[row]).sum(), axis);
            }
            cut = Cut::best(&values);
        }
        cut.split(count, Prior::default())
    };
    let best = starts.filter_map(split).min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))?;
    Some(Split { ln_p: best.ln_p + (axes.len() as f64).ln(), ..best })
}
