//! The classifiers that are not made of trees.

mod genetic_svm;
mod hull;
mod knn;
mod linear;
mod linear_svm;
mod logistic;
mod mixture;
mod naive_bayes;
mod relatives;
mod spectral;
mod svm;
mod voting;

pub use genetic_svm::{GeneticSvm, SelectedSvm};
pub use hull::{Hulls, PcaHull};
pub use knn::{Knn, Neighbours, Weighting};
pub use linear::Linear;
pub use linear_svm::LinearSvm;
pub use logistic::Logistic;
pub use naive_bayes::{Gaussians, NaiveBayes};
pub use relatives::{Families, Relatives};
pub use spectral::{SpectralMixture, Templates};
pub use svm::{KernelKind, SupportVectors, Svm};
pub use voting::{Vote, Voters, Voting};
