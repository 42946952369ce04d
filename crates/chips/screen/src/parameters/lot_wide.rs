//! Where one wafer or batch of a lot lies, as a whole, against the golden chips.

use itertools::Itertools;
use laocoon_tables::stats::robust_spread;
use ndarray::Array2;
use rayon::prelude::*;

use super::model::{Model, Statistic};
use super::tails::{SetAside, TailFit, centre_and_spread, quartiles};
use super::wild_chips::SHOW_THEIR_TAILS;
use crate::tail::{Tail, in_any_of};

/// Its share of a lot's false alarms, beside the test on the chips.
const SHARE: f64 = 0.1;
/// In standard deviations of clean chips: the least shift that counts, and the most that a wafer is granted.
const LEAST_SHIFT: f64 = 0.75;
const MOST_WAFER_SHIFT: f64 = 2.0;
/// The other tests agree with the golden chips if their shifts spread no more than this times what chance gives.
const AGREEMENT: f64 = 1.6;
/// Past this, enough chips show their own tails better than the golden ones do.
const DISAGREEMENT: f64 = 2.2;

/// Where each statistic lies over some chips.
pub(super) struct Standing {
    tails: Vec<TailFit>,
    /// Each centre's distance from the golden chips', in standard errors.
    scores: Vec<f64>,
    /// Whether its low, middle and high values have all moved that way.
    is_throughout: Vec<bool>,
    golden_chips: usize,
    /// Whether most tests read as on the golden chips.
    agrees: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// In a few tests, while the others agree.
    Suspect,
    /// Large, but it may be the wafer's or the tester's.
    Unexplained,
    Ordinary,
}

pub(super) struct Shift {
    pub statistic: usize,
    pub p_value: f64,
    pub weight: Weight,
}

impl Standing {
    pub fn new(outputs: &Array2<f32>, model: &Model, golden_chips: usize) -> Self {
        let values =
            |place: usize| outputs.column(place).iter().filter(|it| !it.is_nan()).map(|&it| it.into()).collect_vec();
        let of = |(place, statistic): (usize, &Statistic)| {
            let values = values(place);
            let count = values.len() as f64;
            let (centre, spread) = centre_and_spread(&values);
            // Only as much of a wider spread as chance does not explain.
            let scale = (spread / (1.0 + 2.0 / count.sqrt())).max(statistic.tail.scale);
            let variance = (scale / statistic.tail.scale).powi(2) / count + 1.0 / golden_chips as f64;
            // The centre of a test with two modes jumps from one to the other by chance, but its quartiles stay.
            let shift = centre - statistic.tail.centre;
            let moves =
                quartiles(&values).into_iter().zip(statistic.quartiles).map(|(own, usual)| (own - usual) / shift);
            let is_throughout = moves.fold(f64::INFINITY, f64::min) > 1.0 / 3.0;
            (TailFit::normal(centre, scale), statistic.tail.deviations(centre) / (1.1 * variance).sqrt(), is_throughout)
        };
        let all: Vec<_> = model.statistics.par_iter().enumerate().map(of).collect();
        let (mut tails, scores, is_throughout): (Vec<_>, Vec<_>, Vec<_>) = all.into_iter().multiunzip();
        let discord = robust_spread(model.alone.iter().map(|&place| scores[place]));
        // Golden chips that read otherwise throughout do not speak for these chips' tails either.
        if discord > DISAGREEMENT && outputs.nrows() >= SHOW_THEIR_TAILS {
            let set_aside = SetAside::few_of(outputs.nrows());
            tails = (0..tails.len()).into_par_iter().map(|place| TailFit::new(&values(place), set_aside)).collect();
        }
        Self { tails, scores, is_throughout, golden_chips, agrees: discord <= AGREEMENT }
    }

    pub fn centre(&self, statistic: usize) -> f64 {
        self.tails[statistic].centre
    }

    /// How far an output stands out from these chips, as a normal score.
    pub fn score(&self, statistic: usize, output: f64) -> f64 {
        let tail = &self.tails[statistic];
        tail.squared_score(tail.deviations(output)).sqrt()
    }

    /// The strongest difference from the golden chips, if it is sure. `tries` such groups of chips are tested.
    pub fn shift(&self, model: &Model, tries: usize, false_alarm: f64) -> Option<Shift> {
        let shift = |place: usize| model.statistics[place].tail.deviations(self.centre(place));
        let score = |place: usize| self.scores[place];
        let large =
            (0..self.scores.len()).filter(|&place| self.is_throughout[place] && shift(place).abs() >= LEAST_SHIFT);
        let statistic = large.max_by(|&a, &b| score(a).abs().total_cmp(&score(b).abs()))?;
        // The scale rests on the golden chips alone, and their tail's fit costs it some more.
        let one = 2.0 * Tail::student(0.75 * (self.golden_chips - 1) as f64).beyond(score(statistic).abs());
        let p_value = in_any_of((tries * self.scores.len()) as f64, one) / SHARE;
        let is_local = 2 * model.statistics[statistic].group.0.len() <= model.alone.len();
        let weight = if is_local && self.agrees {
            Weight::Suspect
        } else if shift(statistic).abs() > MOST_WAFER_SHIFT {
            Weight::Unexplained
        } else {
            Weight::Ordinary
        };
        if p_value <= false_alarm { Some(Shift { statistic, p_value, weight }) } else { None }
    }
}
