//! Every method on some lots, against the truth.

use itertools::Itertools;
use laocoon_learn::cluster::Clusterer;
use laocoon_screen::rings::paper::{Sample, Samples, Stage, USUAL_CLUSTERS, shares_by_chip};
use laocoon_screen::rings::{Inputs, RingScreening, Settings, screen};
use laocoon_screen::{ScreenError, Verdict};
use laocoon_simulate::rings::Simulated;
use laocoon_tables::{Floorplan, Lot};
use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::Serialize;

use super::confusion::Confusion;

/// One clean and four infected, as in the paper's section 7.2.
pub(super) const FIVE_CLUSTERS: usize = 5;
/// A lot is inverted if no more than this share of each kind of chip is right.
const INVERTED_ACCURACY: f64 = 0.25;

#[derive(Clone, Debug, Serialize)]
pub struct MethodRow {
    pub method: String,
    pub chips: Confusion,
    /// A ring's truth is its chip's. A method that judges chips gives each ring its chip's verdict.
    pub rings: Confusion,
    /// Lots with both kinds of chip in which, of each kind, at least three quarters are called the other.
    pub inverted_lots: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    pub title: String,
    pub simulated: bool,
    pub lots: usize,
    pub rows: Vec<MethodRow>,
}

/// A lot and what is in it.
pub(super) struct Case {
    pub lot: Lot,
    pub floorplan: Option<Floorplan>,
    pub truth: Vec<bool>,
}

impl From<Simulated> for Case {
    fn from(Simulated { lot, floorplan, trojans }: Simulated) -> Self {
        Self { lot, floorplan: Some(floorplan), truth: trojans.iter().map(Option::is_some).collect() }
    }
}

impl Case {
    pub fn readings(&self) -> Vec<ArrayView2<'_, f64>> {
        self.lot.chips.iter().map(|chip| chip.readings.view()).collect()
    }

    pub fn samples(&self, sample: Sample, normalise: bool) -> Result<Samples, ScreenError> {
        Samples::new(&self.readings(), sample, normalise)
    }

    pub fn ring_truth(&self) -> Vec<bool> {
        self.truth.iter().flat_map(|&infected| std::iter::repeat_n(infected, self.lot.rings.len())).collect()
    }

    /// `flags` has the same number for each chip.
    fn row(&self, method: String, flags: &[bool]) -> MethodRow {
        let per_chip = flags.len() / self.truth.len();
        let by_ring = flags.iter().flat_map(|&flag| std::iter::repeat_n(flag, self.lot.rings.len() / per_chip));
        let by_chip = shares_by_chip(flags, per_chip).into_iter().map(|share| share > 0.5);
        let chips = Confusion::of(by_chip, self.truth.iter().copied());
        let inverted =
            chips.true_positive_rate() <= INVERTED_ACCURACY && 1.0 - chips.false_positive_rate() <= INVERTED_ACCURACY;
        MethodRow { method, chips, rings: Confusion::of(by_ring, self.ring_truth()), inverted_lots: inverted.into() }
    }

    pub fn screened(&self) -> Result<RingScreening, ScreenError> {
        screen(Inputs { floorplan: self.floorplan.clone(), ..Inputs::new(self.lot.clone()) }, &Settings::default())
    }

    /// Every stage of the paper on each kind of sample, then the default method.
    pub fn rows(&self, kinds: &[(&str, Sample, bool)], seed: u64) -> Result<Vec<MethodRow>, ScreenError> {
        let mut rows = Vec::new();
        for &(kind, sample, normalise) in kinds {
            let samples = self.samples(sample, normalise)?;
            for stage in Stage::all() {
                rows.push(self.row(format!("{}, {kind}", stage.name()), &stage.flags(&samples, USUAL_CLUSTERS, seed)?));
            }
            if sample == Sample::Ring {
                for clusterer in Clusterer::ALL {
                    let flags = samples.cluster(clusterer, FIVE_CLUSTERS, seed)?;
                    rows.push(self.row(format!("{}, {kind}, five clusters", clusterer.name()), &flags));
                }
            }
        }
        // An inconclusive chip counts as a wrong answer.
        let verdicts = self.screened()?.screening.chips.into_iter().zip(&self.truth);
        let flags = verdicts.map(|(chip, infected)| {
            if chip.verdict == Verdict::Inconclusive { !infected } else { chip.verdict == Verdict::Suspect }
        });
        rows.push(self.row("laocoon's default".to_owned(), &flags.collect_vec()));
        Ok(rows)
    }
}

pub(super) const BOTH_SAMPLES: [(&str, Sample, bool); 2] =
    [("rings", Sample::Ring, true), ("chips", Sample::Chip, true)];

pub(super) fn experiment(
    title: &str,
    simulated: bool,
    lots: usize,
    rows_of: impl Fn(usize) -> Result<Vec<MethodRow>, ScreenError> + Sync + Send,
) -> Result<Experiment, ScreenError> {
    let each: Vec<Vec<MethodRow>> = (0..lots).into_par_iter().map(rows_of).collect::<Result<_, _>>()?;
    let add = |total: Vec<MethodRow>, more: Vec<MethodRow>| {
        total
            .into_iter()
            .zip(more)
            .map(|(total, more)| MethodRow {
                chips: total.chips + more.chips,
                rings: total.rings + more.rings,
                inverted_lots: total.inverted_lots + more.inverted_lots,
                ..total
            })
            .collect()
    };
    Ok(Experiment { title: title.to_owned(), simulated, lots, rows: each.into_iter().reduce(add).unwrap_or_default() })
}
