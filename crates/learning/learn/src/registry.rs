//! The one list of models by name.

use itertools::Itertools;
use laocoon_neural::{Architecture, Network};

use crate::classify::{
    GeneticSvm, KernelKind, Knn, LinearSvm, Logistic, NaiveBayes, PcaHull, Relatives, SpectralMixture, Svm, Voting,
};
use crate::error::{Error, Result};
use crate::method::Method;
use crate::pipeline::{ClassWeight, Pipeline, setting_key};
use crate::recipe::{Candidate, Recipe, Rule};
use crate::scaling::Scaling;
use crate::trees::{AdaBoost, DecisionTree, GradientBoosting, RandomForest, RegularisedBoosting};

pub const DEFAULT_MODEL: &str = "auto";

pub struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// The values that tuning tries for each setting, separated by commas.
    pub grid: &'static [(&'static str, &'static str)],
    /// `None` for the default model, which chooses among others.
    pipeline: Option<fn() -> Pipeline>,
}

const C: (&str, &str) = ("c", "1,0.01,0.1,10,100");
const GAMMA: (&str, &str) = ("gamma", "none,0.001,0.01,0.1,1");
const RATE: (&str, &str) = ("learning_rate", "0.1,0.03,0.3");
const NETWORK_RATE: (&str, &str) = ("learning_rate", "0.001,0.0003,0.003");

const fn entry(
    name: &'static str,
    about: &'static str,
    pipeline: fn() -> Pipeline,
    grid: &'static [(&'static str, &'static str)],
) -> Entry {
    Entry { name, about, grid, pipeline: Some(pipeline) }
}

fn svm(kernel: KernelKind) -> Pipeline {
    Pipeline::new(Svm { kernel, ..Svm::default() })
}

fn logistic(l1_ratio: f64) -> Pipeline {
    Pipeline::new(Logistic { l1_ratio, ..Logistic::default() })
}

/// Trees split the same way in any units, and voters scale for themselves.
fn unscaled(method: impl Into<Method>) -> Pipeline {
    Pipeline { scaling: Scaling::None, ..Pipeline::new(method) }
}

/// A network standardises its own input.
fn network(architecture: Architecture) -> Pipeline {
    unscaled(Network::new(architecture))
}

pub const MODELS: &[Entry] = &[
    Entry {
        name: DEFAULT_MODEL,
        about: "Logistic regression, unless another model clearly beats it on held-out rows",
        grid: &[],
        pipeline: None,
    },
    entry("knn", "k nearest neighbours", || Pipeline::new(Knn::default()), &[("k", "5,1,2,3,7,9,15,25,40")]),
    entry("svm", "SVM with the RBF kernel", || svm(KernelKind::Rbf), &[C, GAMMA]),
    entry("svm-linear", "Linear SVM with the squared hinge loss", || Pipeline::new(LinearSvm::default()), &[C]),
    entry(
        "svm-polynomial",
        "SVM with the polynomial kernel",
        || svm(KernelKind::Polynomial),
        &[C, ("degree", "3,2"), ("offset", "0,1")],
    ),
    entry("svm-sigmoid", "SVM with the sigmoid kernel", || svm(KernelKind::Sigmoid), &[C, GAMMA]),
    entry(
        "naive-bayes",
        "Gaussian naive Bayes",
        || Pipeline::new(NaiveBayes::default()),
        &[("smoothing", "1e-9,1e-6,1e-3,0.1")],
    ),
    entry("logistic", "Logistic regression with an L2 penalty", || logistic(0.0), &[C]),
    entry("logistic-l1", "Logistic regression with an L1 penalty", || logistic(1.0), &[C]),
    entry(
        "logistic-elastic-net",
        "Logistic regression with both penalties",
        || logistic(0.5),
        &[C, ("l1_ratio", "0.5,0.2,0.8")],
    ),
    entry(
        "decision-tree",
        "One CART tree",
        || unscaled(DecisionTree::default()),
        &[("max_depth", "2,4,8,none"), ("min_leaf", "1,5,20")],
    ),
    entry(
        "random-forest",
        "Random forest",
        || unscaled(RandomForest::default()),
        &[("max_depth", "none,4,8"), ("min_leaf", "1,3,10")],
    ),
    entry(
        "adaboost",
        "AdaBoost on stumps",
        || unscaled(AdaBoost::default()),
        &[("rounds", "50,200"), ("learning_rate", "1,0.3"), ("max_depth", "1,2")],
    ),
    entry(
        "gradient-boosting",
        "Gradient boosting on exact trees",
        || unscaled(GradientBoosting::default()),
        &[RATE, ("max_depth", "3,2,5")],
    ),
    entry(
        "regularised-boosting",
        "Histogram boosting in the manner of XGBoost",
        || unscaled(RegularisedBoosting::default()),
        &[RATE, ("max_depth", "6,3"), ("lambda", "1,10")],
    ),
    entry(
        "voting",
        "A vote of kNN, the RBF SVM and naive Bayes",
        || unscaled(Voting::default()),
        &[("members", "knn+svm+naive-bayes,knn+svm,knn+naive-bayes,svm+naive-bayes")],
    ),
    entry(
        "pca-hull",
        "PCA, then a convex hull around the clean rows",
        || Pipeline::new(PcaHull::default()),
        &[("components", "3,1,2")],
    ),
    entry(
        "genetic-svm",
        "An RBF SVM on columns picked by a genetic algorithm",
        || Pipeline::new(GeneticSvm::default()),
        &[("c", "1,10")],
    ),
    entry(
        "relatives",
        "Class 0 for a row that lies well below its near relatives; for area and power figures",
        || Pipeline::bare(Relatives::default()),
        &[("neighbours", "20,10"), ("radius", "0.1,0.2"), ("threshold", "0.5,0.3,0.7")],
    ),
    entry(
        "spectral-mixture",
        "Normal mixtures on the frequencies that hold more than noise; for traces",
        || unscaled(SpectralMixture::default()),
        &[("parts", "4,1,2,8")],
    ),
    entry("mlp", "A network of 20 and 50 units", || network(Architecture::Mlp), &[NETWORK_RATE]),
    entry(
        "mlp-attention",
        "The MLP, with attention on its input",
        || network(Architecture::MlpAttention),
        &[NETWORK_RATE],
    ),
    entry("cnn", "Three convolutions and a dense layer, for traces", || network(Architecture::Cnn), &[NETWORK_RATE]),
    entry(
        "cnn-attention",
        "The CNN, with attention after its convolutions",
        || network(Architecture::CnnAttention),
        &[NETWORK_RATE],
    ),
];

impl Entry {
    pub fn named(name: &str) -> Result<&'static Self> {
        let unknown =
            || Error::UnknownModel { name: name.to_owned(), known: MODELS.iter().map(|entry| entry.name).collect() };
        MODELS.iter().find(|entry| entry.name == name).ok_or_else(unknown)
    }

    pub fn recipe(&self) -> Recipe {
        self.pipeline.map_or_else(Recipe::default, |pipeline| Recipe::single(self.name, pipeline()))
    }

    /// Whether [`Self::configured`] takes a setting of this name.
    pub fn has_setting(&self, name: &str) -> bool {
        let key = setting_key(name);
        self.recipe().candidates.iter().all(|candidate| candidate.pipeline.settings().contains_key(&key))
    }

    /// The recipe with `settings` changed and a search over `grid`, whose values are separated by
    /// commas. With `tune`, the search also covers the rest of the entry's own grid.
    pub fn configured(&self, settings: &[(&str, &str)], grid: &[(&str, &str)], tune: bool) -> Result<Recipe> {
        let given = |name: &str| settings.iter().chain(grid).any(|(given, _)| setting_key(given) == name);
        let own = self.grid.iter().filter(|(name, _)| tune && !given(name));
        self.recipe().configured(settings, &grid.iter().chain(own).copied().collect_vec())
    }
}

impl Pipeline {
    /// A registered model at its default settings.
    pub fn named(name: &str) -> Result<Self> {
        let pipeline = Entry::named(name)?.pipeline;
        pipeline.map(|pipeline| pipeline()).ok_or_else(|| Error::NotOneModel { name: name.to_owned() })
    }
}

impl Recipe {
    /// A registered model at its default settings.
    pub fn named(name: &str) -> Result<Self> {
        Ok(Entry::named(name)?.recipe())
    }
}

impl Default for Recipe {
    /// Five unlike models at their usual settings. The first is the safest guess from few groups,
    /// and the only one whose score keeps rising beyond the rows that it has seen.
    fn default() -> Self {
        let named = |name| Pipeline::named(name).expect("a registered name");
        let candidates = [
            ("logistic", Pipeline { class_weight: ClassWeight::PerGroup, ..named("logistic") }),
            ("svm", named("svm")),
            ("random-forest", named("random-forest")),
            ("regularised-boosting", named("regularised-boosting")),
            ("svm, contrast=5", Pipeline { contrast: Some(5), ..named("svm") }),
        ];
        let candidates = candidates.map(|(label, pipeline)| Candidate { label: label.to_owned(), pipeline }).to_vec();
        Self { candidates, rule: Rule::Cautious, ..Self::single(DEFAULT_MODEL, named("logistic")) }
    }
}
