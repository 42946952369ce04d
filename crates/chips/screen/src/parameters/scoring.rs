//! From a chip's scores to its strongest evidence.

use itertools::Itertools;
use laocoon_tables::{Lot, Quantity};
use ndarray::{Array1, Array2, ArrayView1};
use rayon::prelude::*;

use super::dies::{Dies, Standardiser};
use super::lot_wide::Standing;
use super::model::{FOLDS, Model, Statistic, Test};
use super::neighbours;
use super::result::{TestLocation, TestSignature, VisibleChange};
use super::scale::Scale;
use super::tails::{SetAside, TailFit};
use crate::tail::{SMALLEST_P, in_any_of, normal_score, normal_tail};

/// Fewer clean dies with neighbours cannot show how much those share.
const LEAST_PLACED: usize = 30;
/// A fall in a test that added logic can only raise gets a tenth of the false alarms of a rise: twice the logarithm.
const FALL_COST: f64 = 4.6;
/// A chip is this many standard deviations less sure to stand out of its own lot than it need be against golden chips.
const OWN_LOT_SLACK: f64 = 0.5;
const CHUNK: usize = 256;
const LOCATIONS: usize = 8;

/// Chips that are ready to be scored.
pub(super) struct Chips {
    pub dies: Dies,
    neighbours: Vec<Vec<usize>>,
    /// See [`Model::outputs`].
    folds: Vec<usize>,
}

/// One way to look at the chips: as they are, or less what their neighbours share.
struct View {
    model: Model,
    /// For each test, the share of its neighbours' median that is taken out.
    slopes: Option<Array1<f64>>,
}

pub(super) struct Scorer<'a> {
    names: Vec<&'a str>,
    scales: &'a [Scale],
    /// The first is of the chips as they are.
    views: Vec<View>,
}

/// A chip's highest statistic.
#[derive(Clone)]
pub(super) struct Peak {
    pub p_value: f64,
    pub signature: TestSignature,
    pub locations: Vec<TestLocation>,
}

/// Each is `None` if nothing could be tested.
#[derive(Clone, Default)]
pub(super) struct Peaks {
    /// What the verdict rests on.
    pub sure: Option<Peak>,
    /// Were every group of clean chips that stands apart infected.
    pub against_core: Option<Peak>,
    /// Whatever the rest of its lot reads, if that was allowed for.
    pub against_golden: Option<Peak>,
}

impl Chips {
    pub fn new(standardiser: &Standardiser, lot: &Lot, is_clean: bool) -> Self {
        let mut folds = vec![FOLDS; lot.chips.len()];
        if is_clean {
            standardiser.sample.iter().zip((0..FOLDS).cycle()).for_each(|(&chip, fold)| folds[chip] = fold);
        }
        Self { dies: standardiser.dies(lot, is_clean), neighbours: neighbours::find(lot), folds }
    }

    fn folds(&self, chips: &[usize]) -> Vec<usize> {
        chips.iter().map(|&chip| self.folds[chip]).collect()
    }

    /// Those of these chips that have neighbours.
    fn placed(&self, chips: &[usize]) -> Vec<usize> {
        chips.iter().copied().filter(|&chip| !self.neighbours[chip].is_empty()).collect()
    }

    fn scores(&self, chips: &[usize], slopes: Option<&Array1<f64>>) -> Array2<f64> {
        let scores = self.dies.rows(chips);
        match slopes {
            Some(slopes) => scores - neighbours::medians(&self.dies, &self.neighbours, chips) * slopes,
            None => scores,
        }
    }
}

impl View {
    /// The chips that it can score, and their outputs.
    fn outputs(&self, all: &Chips, chips: &[usize]) -> (Vec<usize>, Array2<f32>) {
        let chips = if self.slopes.is_some() { all.placed(chips) } else { chips.to_vec() };
        let outputs = self.model.outputs(all.scores(&chips, self.slopes.as_ref()).view(), &all.folds(&chips));
        (chips, outputs)
    }
}

impl<'a> Scorer<'a> {
    pub fn fit(standardiser: &'a Standardiser, lot: &'a Lot, clean: &Chips, set_aside: SetAside) -> Self {
        let names = standardiser.tests.iter().map(|&test| lot.rings[test].as_str()).collect_vec();
        let test = |(&name, scale): (&&'a str, &Scale)| Test {
            name,
            noise: scale.noise,
            only_rises: scale.transform.is_of_size() && Quantity::of(name) == Quantity::Consumption,
        };
        let tests = names.iter().zip(&standardiser.scales).map(test).collect_vec();
        let view = |chips: &[usize], slopes: Option<Array1<f64>>| {
            let model = Model::fit(&tests, clean.scores(chips, slopes.as_ref()).view(), &clean.folds(chips), set_aside);
            View { model, slopes }
        };
        let mut views = vec![view(&standardiser.sample, None)];
        let placed = clean.placed(&standardiser.sample);
        if placed.len() >= LEAST_PLACED {
            let medians = neighbours::medians(&clean.dies, &clean.neighbours, &placed);
            views.push(view(&placed, Some(neighbours::slopes(&clean.dies.rows(&placed), &medians))));
        }
        Self { names, scales: &standardiser.scales, views }
    }

    /// Of the chips as they are.
    pub fn model(&self) -> &Model {
        &self.views[0].model
    }

    /// For each view.
    pub fn standings(&self, all: &Chips, chips: &[usize], golden_chips: usize) -> Vec<Standing> {
        self.views
            .par_iter()
            .map(|view| Standing::new(&view.outputs(all, chips).1, &view.model, golden_chips))
            .collect()
    }

    /// With `standings`, a chip is sure to stand out only as far as it does from those too.
    pub fn peaks(&self, all: &Chips, chips: &[usize], standings: Option<&[Standing]>) -> Vec<Peaks> {
        let of_chunk = |chips: &[usize]| {
            laocoon_core::stop::check();
            let outputs = self.views.iter().map(|view| view.outputs(all, chips)).collect_vec();
            let of_chip = |chip: &usize| {
                let own =
                    outputs.iter().map_while(|(chips, outputs)| Some(outputs.row(chips.binary_search(chip).ok()?)));
                self.chip_peaks(&own.collect_vec(), standings)
            };
            chips.iter().map(of_chip).collect_vec()
        };
        chips.par_chunks(CHUNK).flat_map_iter(of_chunk).collect()
    }

    /// `outputs` are those of each view that the chip has.
    fn chip_peaks(&self, outputs: &[ArrayView1<f32>], standings: Option<&[Standing]>) -> Peaks {
        let unbounded = |_, _, _| f64::INFINITY;
        let plain = self.peak(outputs, |statistic| &statistic.tail, unbounded);
        let against_core = self.peak(outputs, |statistic| &statistic.core, unbounded);
        let Some(standings) = standings else { return Peaks { sure: plain, against_core, against_golden: None } };
        let in_own_lot =
            |view: usize, place: usize, output: f64| (standings[view].score(place, output) + OWN_LOT_SLACK).powi(2);
        Peaks { sure: self.peak(outputs, |statistic| &statistic.tail, in_own_lot), against_core, against_golden: plain }
    }

    /// `bound` gives the most that an output's squared score may be.
    fn peak(
        &self,
        outputs: &[ArrayView1<f32>],
        tail: impl Fn(&Statistic) -> &TailFit,
        bound: impl Fn(usize, usize, f64) -> f64,
    ) -> Option<Peak> {
        let mut highest = 0.0;
        let mut best = None;
        for (view, outputs) in outputs.iter().enumerate() {
            for (place, (statistic, &output)) in self.views[view].model.statistics.iter().zip(outputs).enumerate() {
                let deviations = tail(statistic).deviations(output.into());
                // A score is never above its deviations, which spares most of them the logarithm.
                if deviations * deviations >= highest {
                    let cost = if statistic.only_rises && deviations < 0.0 { FALL_COST } else { 0.0 };
                    let squared =
                        (tail(statistic).squared_score(deviations) - cost).min(bound(view, place, output.into()));
                    if squared > highest || best.is_none() {
                        highest = squared.max(0.0);
                        best = Some((view, place));
                    }
                }
            }
        }
        let (view, place) = best?;
        let tries: usize = outputs.iter().map(ArrayView1::len).sum();
        let p_value = in_any_of(tries as f64, 2.0 * normal_tail(highest.sqrt())).max(SMALLEST_P);
        Some(self.describe(&self.views[view].model, place, |place| outputs[view][place].into(), p_value))
    }

    /// What the statistic at `place` saw, given the output of any.
    pub fn describe(&self, model: &Model, place: usize, output: impl Fn(usize) -> f64, p_value: f64) -> Peak {
        let statistic = &model.statistics[place];
        let rise = output(place) - statistic.tail.centre;
        let alone = |test: usize| model.statistics[model.alone[test]].tail.deviations(output(model.alone[test]));
        let members = statistic.group.signs().map(|(test, sign)| (test, sign * rise.signum(), alone(test)));
        let mut members = members.filter(|(.., alone)| !alone.is_nan()).collect_vec();
        members.sort_by(|(_, sign_a, a), (_, sign_b, b)| (sign_b * b).total_cmp(&(sign_a * a)));
        let (test, sign) = members.first().map_or((statistic.group.0[0].0, 1.0), |&(test, sign, _)| (test, sign));
        let (change, relative_change) = self.scales[test].change(sign * rise.abs() / statistic.gain);
        let signature = TestSignature {
            test: self.names[test].to_owned(),
            related_tests: members.len().saturating_sub(1),
            change,
            relative_change,
            deviations: rise.abs() / statistic.tail.scale,
            since_baseline: false,
        };
        let location = |&(test, _, score): &(usize, f64, f64)| TestLocation {
            test: self.names[test].to_owned(),
            ring: self.names[test].to_owned(),
            score,
        };
        Peak { p_value, signature, locations: members.iter().take(LOCATIONS).map(location).collect() }
    }

    pub fn visible_changes(&self, false_alarm: f64) -> Vec<VisibleChange> {
        let tries: usize = self.views.iter().map(|view| view.model.statistics.len()).sum();
        let threshold = normal_score(false_alarm / (2 * tries) as f64).powi(2);
        let of_test = |(test, &place): (usize, &usize)| {
            let Statistic { tail, gain, .. } = &self.model().statistics[place];
            let deviations = (tail.deviations_at(threshold) + normal_score(0.1)) * tail.scale / gain;
            VisibleChange {
                test: self.names[test].to_owned(),
                change: self.scales[test].change(deviations).0,
                deviations,
            }
        };
        self.model().alone.iter().enumerate().map(of_test).collect()
    }
}
