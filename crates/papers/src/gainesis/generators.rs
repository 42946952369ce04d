//! Training a generator on one split's designs: on their figures, or on how each differs from its host.

use itertools::{Itertools, izip};
use laocoon_learn::augment::{Synthetic, TableGenerator};
use laocoon_learn::neural::{self, Gan, GanKind, History};
use laocoon_learn::validate::{members, renumber};
use laocoon_learn::{Dataset, Error, Features, Result};
use laocoon_tables::stats::median;
use rayon::prelude::*;
use serde::Serialize;

use super::experiment::Setting;
use super::grids::gan_candidates;

/// A candidate of the search trains for this fraction of the winner's steps.
const TRIAL_DIVISOR: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    pub kind: GanKind,
    /// Whether it generates each design's difference from its host, which the paper does not.
    pub differences: bool,
}

impl Source {
    pub fn all() -> Vec<Self> {
        let papers = GanKind::ALL.map(|kind| Self { kind, differences: false });
        papers.into_iter().chain([Self { kind: GanKind::Wcgan, differences: true }]).collect()
    }

    pub fn name(self) -> String {
        format!("{}{}", self.kind.name(), if self.differences { "-differences" } else { "" })
    }
}

/// Each host's median training design. Hosts differ a thousandfold, and a Trojan adds about 1%.
struct Hosts {
    centres: Vec<Vec<f64>>,
    /// The columns that hold counts.
    whole: Vec<bool>,
}

impl Hosts {
    /// `hosts` are numbered from 0 without gaps.
    fn of(designs: &Features, hosts: &[usize]) -> Self {
        let columns = || 0..designs.columns();
        let centre = |rows: &Vec<usize>| {
            columns().map(|column| median(rows.iter().map(|&row| designs.row(row)[column]))).collect()
        };
        Self {
            centres: members(hosts).iter().map(centre).collect(),
            whole: columns().map(|column| designs.iter().all(|row| row[column].fract() == 0.0)).collect(),
        }
    }

    /// As shares of the host's figures.
    fn differences(&self, designs: &Features, hosts: &[usize]) -> Result<Features<'static>> {
        let share = |(value, centre): (&f64, &f64)| if *centre == 0.0 { 0.0 } else { value / centre - 1.0 };
        let shares = izip!(designs.iter(), hosts).flat_map(|(row, &host)| izip!(row, &self.centres[host]).map(share));
        Features::from_rows(shares.collect(), designs.columns())
    }

    /// The hosts take the differences in turn.
    fn designs(&self, differences: &Features) -> Result<Features<'static>> {
        let figure = |(share, centre, &whole): (&f64, &f64, &bool)| {
            let value = centre * (1.0 + share);
            if whole { value.round() } else { value }
        };
        let rows = izip!(differences.iter(), self.centres.iter().cycle());
        let figures = rows.flat_map(|(row, centre)| izip!(row, centre, &self.whole).map(figure));
        Features::from_rows(figures.collect(), differences.columns())
    }
}

pub struct DesignGenerator {
    pub gan: Gan,
    generator: TableGenerator,
    hosts: Option<Hosts>,
}

impl DesignGenerator {
    /// `hosts` has the host of each row of `train`.
    pub fn fit(source: Source, train: &Dataset, hosts: &[usize], setting: Setting, seed: u64) -> Result<Self> {
        let numbers = renumber(hosts);
        let mut hosts = None;
        let mut taught = train.features().borrowed();
        if source.differences {
            taught = hosts.insert(Hosts::of(train.features(), &numbers)).differences(train.features(), &numbers)?;
        }
        let taught = train.with_features(taught)?;
        let mut gan = Gan::new(source.kind);
        if setting.full_search {
            gan = search(source.kind, &taught, setting.steps.div_ceil(TRIAL_DIVISOR), seed)?;
        }
        gan.steps = setting.steps;
        Ok(Self { generator: TableGenerator::fit(&gan, &taught, seed)?, gan, hosts })
    }

    pub fn history(&self) -> &History {
        self.generator.history()
    }

    pub fn sample(&self, rows_per_class: usize, seed: u64) -> Result<Synthetic> {
        let synthetic = self.generator.sample(&[rows_per_class; 2], seed)?;
        match &self.hosts {
            Some(hosts) => Ok(Synthetic { rows: hosts.designs(&synthetic.rows)?, ..synthetic }),
            None => Ok(synthetic),
        }
    }
}

/// The candidate whose rows come nearest to the real ones.
fn search(kind: GanKind, data: &Dataset, steps: usize, seed: u64) -> Result<Gan> {
    let distance = |gan: &Gan| match TableGenerator::fit(gan, data, seed) {
        Ok(generator) => Ok(generator.history().best().and_then(|round| round.score).unwrap_or(f64::INFINITY)),
        Err(Error::Network(neural::Error::Diverged { .. })) => Ok(f64::INFINITY),
        Err(error) => Err(error),
    };
    let mut candidates = gan_candidates(kind, steps);
    let distances: Vec<f64> = candidates.par_iter().map(distance).collect::<Result<_>>()?;
    Ok(candidates.swap_remove(distances.into_iter().position_min_by(f64::total_cmp).expect("there are candidates")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_from_hosts_give_the_designs_back() {
        let designs = Features::from_rows(vec![100.0, 0.0, 9000.0, 0.5, 104.0, 0.0, 9010.0, 1.5], 2).unwrap();
        let hosts = Hosts::of(&designs, &[0, 1, 0, 1]);
        let differences = hosts.differences(&designs, &[0, 1, 0, 1]).unwrap();
        assert!((differences.row(0)[0] + 2.0 / 102.0).abs() < 1e-12);
        assert_eq!(hosts.designs(&differences).unwrap(), designs);
    }

    #[test]
    fn the_search_prefers_a_generator_that_learns_to_one_that_hardly_moves() {
        let rows = (0..40).flat_map(|row| [f64::from(row % 2 * 50 + row), f64::from(row)]).collect();
        let labels = (0..40).map(|row| row % 2).collect();
        let data = Dataset::from_features(Features::from_rows(rows, 2).unwrap(), labels).unwrap();
        assert_ne!(search(GanKind::Cgan, &data, 30, 0).unwrap().design.optimiser, neural::Optimiser::Sgd);
    }
}
