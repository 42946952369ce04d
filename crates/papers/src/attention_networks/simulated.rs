//! Labelled traces of simulated chips, and the test that knows how they were made.

use itertools::{Itertools, izip};
use laocoon_learn::{Components, Dataset, Features, Pca};
use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;

use crate::error::Error;
use laocoon_simulate::traces::{Aes, AesTrojan, Bench, Probe, Recording, Simulation, TrojanState};

pub const SAMPLES: usize = 512;
pub const TRACES_PER_CHIP: usize = 10;
/// The likelihood-ratio test takes its parameters from this many other chips, of two traces each.
const KNOWN_CHIPS: usize = 2000;
/// As many as the simulator has moments of switching.
const KNOWN_DIRECTIONS: usize = 128;

/// 0 for no Trojan, and 1 to 4 for the paper's four.
pub type Kind = usize;

pub struct ChipSimulator(Simulation);

impl ChipSimulator {
    /// Without a probe the traces are of power.
    pub fn new(noise_mv: f64, probe: Option<Probe>, seed: u64) -> Result<Self, Error> {
        Ok(Self(Simulation::new(Bench { samples: SAMPLES, noise_mv, probe, ..Bench::default() }, seed)?))
    }

    /// Each chip is captured on a day of its own.
    fn traces(&self, chips: &[(usize, Kind)], count: usize, read: fn(&Recording) -> Array2<f32>) -> Array2<f64> {
        let record = |&(chip, kind): &(usize, Kind)| {
            let design = kind
                .checked_sub(1)
                .map_or_else(Aes::clean, |trojan| Aes::with(&[(AesTrojan::ALL[trojan], TrojanState::Triggered)], 1.0));
            read(&self.0.record_beside(&design, &Aes::clean(), chip as u64, chip as u64, count)).mapv(f64::from)
        };
        let parts: Vec<_> = chips.par_iter().map(record).collect();
        concatenate(Axis(0), &parts.iter().map(|part| part.view()).collect_vec()).expect("traces of one length")
    }

    /// `chips` chips that take the (kind, class) pairs of `cycle` in turn. A chip is a group.
    pub fn dataset(&self, chips: usize, cycle: &[(Kind, usize)]) -> Result<Dataset<'static>, Error> {
        let kinds = cycle.iter().map(|&(kind, _)| kind).cycle().take(chips).enumerate().collect_vec();
        let values = self.traces(&kinds, TRACES_PER_CHIP, Recording::to_matrix);
        let groups = (0..values.nrows()).map(|row| row / TRACES_PER_CHIP).collect_vec();
        let labels = groups.iter().map(|chip| cycle[chip % cycle.len()].1).collect();
        Ok(Dataset::from_features(Features::from_rows(values.into_iter().collect(), SAMPLES)?, labels)?
            .with_groups(groups)?)
    }

    /// The log odds of no Trojan and of one, for each trace, where half of all chips are clean.
    ///
    /// Each kind of chip is taken to be normal, with the simulator's own noise, and the mean and
    /// covariance of its noise-free traces over chips, days and inputs.
    pub fn likelihoods(&self, traces: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        let noise = self.0.bench().noise_mv.powi(2);
        let log_likelihood = |kind: Kind| -> Result<Array1<f64>, Error> {
            let known = self.traces(
                &(0..KNOWN_CHIPS).map(|chip| (usize::MAX - chip, kind)).collect_vec(),
                2,
                Recording::noise_free,
            );
            let pca = Pca::fit(known.view(), Components::Count(KNOWN_DIRECTIONS))?;
            let variances = pca.transform(known.view())?.var_axis(Axis(0), 1.0);
            let distances = (&traces - &known.mean_axis(Axis(0)).expect("there are chips")).pow2().sum_axis(Axis(1));
            let explained = pca.transform(traces)?.pow2().dot(&(&variances / (&variances + noise)));
            Ok(-0.5 * ((distances - explained) / noise + (variances + noise).ln().sum()))
        };
        let kinds = (0..=AesTrojan::ALL.len()).into_par_iter().map(log_likelihood).collect::<Result<Vec<_>, _>>()?;
        let mut scores = Array2::zeros((traces.nrows(), 2));
        for (row, score) in izip!(0.., scores.column_mut(1)) {
            let odds = kinds[1..].iter().map(|kind| (kind[row] - kinds[0][row]).clamp(-700.0, 700.0).exp());
            *score = (odds.sum::<f64>() / AesTrojan::ALL.len() as f64).ln();
        }
        Ok(scores)
    }
}
