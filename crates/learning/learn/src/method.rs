//! Every classifier's settings as one type, and every fitted classifier as another.

use laocoon_neural::{Network, TrainedNetwork};
use serde::{Deserialize, Serialize};

use crate::classify::{
    Families, Gaussians, GeneticSvm, Hulls, Knn, Linear, LinearSvm, Logistic, NaiveBayes, Neighbours, PcaHull,
    Relatives, SelectedSvm, SpectralMixture, SupportVectors, Svm, Templates, Voters, Voting,
};
use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::external::{External, ExternalModel};
use crate::features::Features;
use crate::trees::{AdaBoost, DecisionTree, GradientBoosting, RandomForest, RegularisedBoosting, Trees};

macro_rules! methods {
    ($($learner:ident),* $(,)?) => {
        /// Any classifier's settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "method", rename_all = "kebab-case")]
        pub enum Method {
            $($learner($learner)),*
        }

        $(impl From<$learner> for Method {
            fn from(settings: $learner) -> Self {
                Self::$learner(settings)
            }
        })*

        impl Learner for Method {
            type Model = Model;

            fn fit(&self, data: &Dataset, seed: u64) -> Result<Model> {
                match self {
                    $(Self::$learner(settings) => settings.fit(data, seed).map(Model::from)),*
                }
            }
        }
    };
}

macro_rules! models {
    ($($model:ident),* $(,)?) => {
        /// Any fitted classifier.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Model {
            $($model($model)),*
        }

        $(impl From<$model> for Model {
            fn from(model: $model) -> Self {
                Self::$model(model)
            }
        })*

        impl Model {
            fn inner(&self) -> &dyn Classifier {
                match self {
                    $(Self::$model(model) => model),*
                }
            }
        }
    };
}

methods!(
    Knn,
    Svm,
    LinearSvm,
    NaiveBayes,
    Logistic,
    DecisionTree,
    RandomForest,
    AdaBoost,
    GradientBoosting,
    RegularisedBoosting,
    Voting,
    PcaHull,
    GeneticSvm,
    Relatives,
    SpectralMixture,
    Network,
    External
);
models!(
    Neighbours,
    SupportVectors,
    Linear,
    Gaussians,
    Trees,
    Voters,
    Hulls,
    SelectedSvm,
    Families,
    Templates,
    TrainedNetwork,
    ExternalModel
);

impl Classifier for Model {
    fn columns(&self) -> usize {
        self.inner().columns()
    }

    fn classes(&self) -> usize {
        self.inner().classes()
    }

    fn scale(&self) -> ScoreScale {
        self.inner().scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        self.inner().raw_scores(features)
    }

    fn check(&self) -> Result<()> {
        self.inner().check()
    }

    fn importance(&self) -> Option<Vec<f64>> {
        self.inner().importance()
    }

    fn unfamiliar(&self, features: &Features) -> Result<Vec<usize>> {
        self.inner().unfamiliar(features)
    }
}
