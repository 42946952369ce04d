//! The paper's Figures 5, 9 and 10, from one lot.

use itertools::Itertools;
use laocoon_learn::cluster::Clusterer;
use laocoon_learn::{Components, Pca};
use laocoon_report::{Chart, Document, Series, Tone, percent, significant};
use laocoon_screen::ScreenError;
use laocoon_screen::rings::paper::{SMOOTHING, Sample, USUAL_CLUSTERS};
use laocoon_tables::stats::{mean, median};
use laocoon_train::Curve;
use ndarray::{ArrayView2, Axis};

use super::attack::{FiveClusters, PUBLISHED_SUCCESSES};
use super::experiment::Case;

const SHOWN_READINGS: usize = 200;

#[derive(Clone, Debug)]
pub struct Figures {
    /// One ring of an infected chip.
    readings: Vec<f64>,
    /// The rings of each of five clusters, in their first two principal components.
    clusters: Vec<(String, Curve)>,
    /// The attacked cluster at each published rate of success: that rate, its budget and the moved rings.
    attacked: Vec<(f64, f64, Curve)>,
    /// Each chip's silhouette and stability, by cluster.
    firmness: [Curve; 2],
    seeds: Curve,
}

impl Figures {
    pub(super) fn of(case: &Case, seed: u64) -> Result<Self, ScreenError> {
        let rings = case.samples(Sample::Ring, true)?;
        let plane = Pca::fit(rings.rows.view(), Components::Count(2))?;
        let points = |rows: ArrayView2<f64>| -> Result<Curve, ScreenError> {
            Ok(plane.transform(rows)?.rows().into_iter().map(|row| (row[0], row[1])).collect())
        };
        let five = FiveClusters::attack(&rings, seed)?;
        let mut clusters = Vec::new();
        for (cluster, members) in five.members.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
            let name = if cluster == five.clean { "clean".to_owned() } else { format!("infected {}", cluster + 1) };
            clusters.push((name, points(rings.rows.select(Axis(0), members).view())?));
        }
        let mut attacked = Vec::new();
        for success in PUBLISHED_SUCCESSES {
            if let Some(budget) = five.evasions.curve().budget_for(success) {
                attacked.push((success, budget, points(five.evasions.applied(five.sources.view(), budget).view())?));
            }
        }

        let chips = case.samples(Sample::Chip, true)?;
        let flags = chips.cluster(Clusterer::KMeans, USUAL_CLUSTERS, seed)?;
        let seeds = chips.seeds(&flags, seed)?;
        let point = |chip: usize| (seeds.silhouettes[chip], seeds.stability[chip]);
        let infected = case.truth.iter().position(|&infected| infected).unwrap_or(0);
        Ok(Self {
            readings: case.lot.chips[infected].readings.column(0).iter().take(SHOWN_READINGS).copied().collect(),
            clusters,
            attacked,
            firmness: [false, true].map(|side| flags.iter().positions(|&flag| flag == side).map(point).collect()),
            seeds: seeds.rows.iter().copied().map(point).collect(),
        })
    }

    pub(super) fn add_to(&self, page: Document) -> Document {
        let smoothed = self.readings.windows(SMOOTHING).map(|window| mean(window.iter().copied()));
        let from = |first: usize| (first..).map(|reading| reading as f64);
        let smoothing = Chart::new("Reading", "MHz")
            .wide()
            .with(Series::line("raw", from(1).zip(self.readings.iter().copied())).toned(Tone::Neutral))
            .with(Series::line("moving average", from(1 + SMOOTHING / 2).zip(smoothed)));
        let mut page = page
            .heading("The first simulated lot")
            .figure("One ring of an infected chip, before and after smoothing (Figure 5).", smoothing)
            .figure("Five clusters of rings by k-means (Figure 9a).", self.cluster_chart());
        for (success, budget, moved) in &self.attacked {
            let caption = format!(
                "The nearest infected cluster after Algorithm 2: {} pass at a budget of {} (Figure 9).",
                percent(*success),
                significant(*budget, 2)
            );
            page = page
                .figure(caption, self.cluster_chart().with(Series::points("attacked", moved.clone()).toned(Tone::Bad)));
        }
        page.figure("Chips at or above both of their cluster's medians become seeds (Figure 10).", self.seed_chart())
    }

    fn cluster_chart(&self) -> Chart {
        let series = self.clusters.iter().map(|(name, points)| Series::points(name, points.clone()));
        series.fold(Chart::new("First component", "Second component"), Chart::with)
    }

    fn seed_chart(&self) -> Chart {
        let mut chart = Chart::new("Silhouette", "Bootstrap stability");
        for (name, chips) in ["clean cluster", "infected cluster"].into_iter().zip(&self.firmness) {
            let silhouette = median(chips.iter().map(|chip| chip.0));
            let stability = median(chips.iter().map(|chip| chip.1));
            let right = chips.iter().map(|chip| chip.0).fold(silhouette, f64::max);
            let corner = [(silhouette, 1.0), (silhouette, stability), (right, stability)];
            let others = chips.iter().filter(|chip| !self.seeds.contains(chip)).copied().collect_vec();
            chart = chart.with(Series::points(name, others)).with(Series::dashed("", corner));
        }
        chart.with(Series::points("seeds", self.seeds.clone()).toned(Tone::Bad))
    }
}
