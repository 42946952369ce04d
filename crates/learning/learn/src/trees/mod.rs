//! Decision trees and their ensembles. All five learners give one fitted type, [`Trees`].

mod adaboost;
mod bins;
mod boosting;
mod decision_tree;
mod exact;
mod forest;
mod gradient_boosting;
mod histogram;
mod model;
mod regularised;

pub use adaboost::AdaBoost;
pub use decision_tree::DecisionTree;
pub use forest::RandomForest;
pub use gradient_boosting::GradientBoosting;
pub use model::Trees;
pub use regularised::RegularisedBoosting;
