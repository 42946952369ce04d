//! The neural classifiers behind the model contract.

use laocoon_neural::{Examples, InMemory, Network, Rows, TrainedNetwork};

use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::features::Features;
use crate::validate::Scheme;

/// What early stopping holds out.
const VALIDATION: Scheme = Scheme::HoldOut { test_share: 0.15, repeats: 1 };
/// With fewer groups of a class, giving one up costs more than stopping early gains.
const LEAST_GROUPS: usize = 4;

impl Features<'_> {
    pub(crate) fn in_memory(&self) -> InMemory<'_> {
        InMemory { values: self.values(), columns: self.columns() }
    }
}

/// Trains on rows that need not be in memory. `targets` gives each one's label, weight and group, and
/// the monitor; its own columns are not read.
pub fn train_network(network: &Network, rows: &dyn Rows, targets: &Dataset, seed: u64) -> Result<TrainedNetwork> {
    let stops_early = network.patience > 0 && targets.groups_per_class().iter().all(|&groups| groups >= LEAST_GROUPS);
    let held_out = if stops_early { VALIDATION.splits(targets, seed)?.remove(0).test } else { Vec::new() };
    let examples = Examples { rows, labels: targets.labels(), weights: targets.weights(), held_out: &held_out };
    Ok(network.train(examples, seed, targets.monitor())?)
}

impl Learner for Network {
    type Model = TrainedNetwork;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<TrainedNetwork> {
        train_network(self, &data.features().in_memory(), data, seed)
    }
}

impl Classifier for TrainedNetwork {
    fn columns(&self) -> usize {
        self.columns()
    }

    fn classes(&self) -> usize {
        self.classes()
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(self.logits(&features.in_memory())?.into_iter().map(f64::from).collect())
    }

    /// A network is checked as it is loaded.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}
