//! Classical learning on plain matrices: rows are samples, columns are features, classes are numbers.
//! Nothing here knows of chips, gates or files.
//!
//! Settings implement [`Learner`]; fitting them on a [`Dataset`] gives a [`Classifier`]. A [`Pipeline`]
//! adds preprocessing, a [`Recipe`] chooses among pipelines, and [`MODELS`] lists the recipes by name.
//! [`validate`] splits and measures, [`select`] picks columns, [`cluster`] needs no labels, and [`conformance`] checks
//! the contract.
//!
//! ```
//! use laocoon_learn::{Classifier, Dataset, Learner, Recipe};
//! use ndarray::array;
//!
//! let rows = array![[1.0, 9.0], [1.2, 8.0], [3.0, 9.5], [3.1, 8.5]];
//! let model = Recipe::named("logistic")?.fit(&Dataset::new(rows.view(), &[0, 0, 1, 1])?, 0)?;
//! assert_eq!(model.predict(array![[2.9, 9.0]].view())?, [1]);
//! # Ok::<(), laocoon_learn::Error>(())
//! ```

pub mod attack;
pub mod augment;
mod classify;
pub mod cluster;
pub mod conformance;
mod contract;
mod contrast;
mod dataset;
mod error;
mod external;
mod features;
mod method;
mod network;
mod numeric;
mod pca;
mod pipeline;
mod random;
mod recipe;
mod registry;
mod scaling;
pub mod select;
mod trees;
pub mod validate;

pub use classify::{
    Families, Gaussians, GeneticSvm, Hulls, KernelKind, Knn, Linear, LinearSvm, Logistic, NaiveBayes, Neighbours,
    PcaHull, Relatives, SelectedSvm, SpectralMixture, SupportVectors, Svm, Templates, Vote, Voters, Voting, Weighting,
};
pub use contract::{Classifier, Learner, ScoreScale, best_classes, margins};
pub use dataset::Dataset;
pub use error::{Error, Result};
pub use external::{External, ExternalModel, FitExternal};
pub use features::Features;
pub use laocoon_neural as neural;
pub use method::{Method, Model};
pub use network::train_network;
pub use pca::{Components, Pca};
pub use pipeline::{ClassWeight, FittedPipeline, Pipeline};
pub use random::derive_seed;
pub use recipe::{Candidate, Choice, Recipe, Rule, Trial};
pub use registry::{DEFAULT_MODEL, Entry, MODELS};
pub use scaling::{Scaler, Scaling, standardise};
pub use trees::{AdaBoost, DecisionTree, GradientBoosting, RandomForest, RegularisedBoosting, Trees};
