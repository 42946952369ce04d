//! What is searched: the seven classifiers' settings, and the GANs' of the paper's Table 2.

use itertools::iproduct;
use laocoon_learn::neural::{Activation, Gan, GanDesign, GanKind, Optimiser};

/// The values of each setting, separated by commas.
pub type Grid = &'static [(&'static str, &'static str)];

pub struct Classifier {
    pub name: &'static str,
    /// A few points of the paper's ranges.
    pub quick: Grid,
    /// The paper gives only the ends of its ranges and its winner. These have those, and points between.
    pub full: Grid,
}

/// Boosting comes first.
pub const CLASSIFIERS: [Classifier; 7] = [
    Classifier {
        name: "gradient-boosting",
        quick: &[("learning_rate", "0.05,1"), ("rounds", "10,100"), ("max_depth", "3,11")],
        full: &[
            ("learning_rate", "0.05,0.25,1"),
            ("rounds", "10,50,100"),
            ("max_depth", "1,5,11"),
            ("max_features", "1,5,10,11"),
        ],
    },
    Classifier {
        name: "knn",
        quick: &[("k", "1,3,10,60"), ("weighting", "uniform,distance")],
        full: &[("k", "1,3,10,30,60"), ("p", "1,2,10"), ("weighting", "uniform,distance")],
    },
    Classifier {
        name: "logistic-elastic-net",
        quick: &[("c", "0.01,1,1000"), ("l1_ratio", "0,1")],
        full: &[("c", "0.01,0.1,1,10,100,1000"), ("l1_ratio", "0,0.5,1")],
    },
    Classifier {
        name: "mlp",
        quick: &[("learning_rate", "0.001,0.01")],
        full: &[("hidden", "10,50,10+10+10,30+30+30,50+50+50"), ("epochs", "100,500,1000")],
    },
    Classifier {
        name: "random-forest",
        quick: &[("trees", "200"), ("max_depth", "2,10"), ("min_leaf", "2")],
        // The paper goes up to 5,000 trees, which would take hours more.
        full: &[("trees", "100,200,1000"), ("max_depth", "2,10,50"), ("min_leaf", "1,2,20")],
    },
    Classifier {
        name: "svm",
        quick: &[("kernel", "rbf,polynomial"), ("c", "0.1,20")],
        full: &[("kernel", "linear,polynomial,rbf,sigmoid"), ("c", "0.0001,0.01,1,20,100")],
    },
    Classifier {
        name: "regularised-boosting",
        quick: &[("learning_rate", "0.25,1"), ("rounds", "10,60"), ("max_depth", "5")],
        full: &[("learning_rate", "0.05,0.25,1"), ("rounds", "10,60,100"), ("max_depth", "1,5,11")],
    },
];

/// Every optimiser, width and activation together; then the ends of the other two ranges, one at a time.
pub fn gan_candidates(kind: GanKind, steps: usize) -> Vec<Gan> {
    let published = Gan { steps, ..Gan::new(kind) };
    let designs = iproduct!(
        [Optimiser::Adam, Optimiser::RmsProp, Optimiser::Sgd],
        [128, 64, 25],
        [Activation::Relu, Activation::Tanh, Activation::Sigmoid]
    );
    let designs = designs
        .map(|(optimiser, width, activation)| Gan { design: GanDesign { optimiser, width, activation }, ..published });
    let rates = [0.0001, 0.001].map(|learning_rate| Gan { learning_rate, ..published });
    let batches = [16, 32].map(|batch_size| Gan { batch_size, ..published });
    designs.chain(rates).chain(batches).collect()
}

#[cfg(test)]
mod tests {
    use laocoon_learn::Entry;

    use super::*;

    #[test]
    fn every_grid_is_one_that_its_model_takes() {
        for Classifier { name, quick, full } in CLASSIFIERS {
            let count = |grid| Entry::named(name).unwrap().configured(&[], grid, false).unwrap().candidates.len();
            assert!(count(full) > count(quick), "{name}");
        }
    }
}
