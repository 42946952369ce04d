//! Every registered model against the one suite of checks.

use laocoon_learn::conformance::{Expected, blobs, check_learner};
use laocoon_learn::neural::Architecture;
use laocoon_learn::{Classifier, Dataset, Error, Features, Learner, MODELS, Pipeline, Recipe, Result, ScoreScale};
use ndarray::array;
use serde::{Deserialize, Serialize};

#[test]
fn every_registered_model_keeps_the_contract() {
    for entry in MODELS {
        println!("{}", entry.name);
        let mut recipe = entry.recipe().with_setting("class_weight", "none").unwrap();
        let usual = Expected::default();
        let expected = match entry.name {
            // A hull around 80 rows leaves out a third of new ones.
            "pca-hull" => Expected { accuracy: 0.8, heeds_weights: false, ..usual },
            "auto" | "genetic-svm" => Expected { parallel_rows: 300, ..usual },
            // Blobs are not a base and its variants.
            "relatives" => Expected { accuracy: 0.2, heeds_weights: false, ..usual },
            _ if is_network(entry.name) => Expected { parallel_rows: 100, ..usual },
            _ => usual,
        };
        for (name, value) in [("trees", "20"), ("rounds", "20"), ("generations", "2"), ("epochs", "15")] {
            recipe = recipe.clone().with_setting(name, value).unwrap_or(recipe);
        }
        if entry.name.starts_with("cnn") {
            check_learner(&Stretched(recipe), expected)
        } else {
            check_learner(&recipe, expected)
        }
    }
}

fn is_network(name: &str) -> bool {
    Architecture::ALL.iter().any(|architecture| architecture.name() == name)
}

/// A learner or its model, given each column many times over: rows long enough to convolve.
#[derive(Debug, Serialize, Deserialize)]
struct Stretched<T>(T);

const STRETCH: usize = 44;

fn stretched(features: &Features) -> Result<Features<'static>> {
    Features::from_rows(
        features.iter().flatten().flat_map(|&value| [value; STRETCH]).collect(),
        features.columns() * STRETCH,
    )
}

impl<L: Learner> Learner for Stretched<L> {
    type Model = Stretched<L::Model>;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Self::Model> {
        self.0.fit(&data.with_features(stretched(data.features())?)?, seed).map(Stretched)
    }
}

impl<M: Classifier> Classifier for Stretched<M> {
    fn columns(&self) -> usize {
        self.0.columns() / STRETCH
    }

    fn classes(&self) -> usize {
        self.0.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.0.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        self.0.raw_scores(&stretched(features)?)
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }
}

#[test]
fn preprocessing_steps_and_other_settings_keep_the_contract() {
    let cases = [
        ("logistic", "pca", "0.95"),
        ("knn", "scaling", "min-max"),
        ("svm", "kernel", "linear"),
        ("voting", "vote", "soft"),
        ("knn", "weighting", "distance"),
    ];
    for (model, name, value) in cases {
        let pipeline = Pipeline::named(model).unwrap().with_setting(name, value).unwrap();
        check_learner(&pipeline, Expected { heeds_weights: false, parallel_rows: 1000, ..Expected::default() });
    }
    // Contrasts hide where a row lies, which is all that tells these classes apart.
    let contrast = Pipeline::named("svm").unwrap().with_setting("contrast", "5").unwrap();
    check_learner(&contrast, Expected { accuracy: 0.0, heeds_weights: false, parallel_rows: 1000 });
}

#[test]
fn every_registered_grid_can_be_searched() {
    let (matrix, labels) = blobs(40, 2, 5.0, 1);
    let data = Dataset::new(matrix.view(), &labels).unwrap();
    // The CNNs need longer rows, and have the MLPs' grid.
    for entry in MODELS.iter().filter(|entry| !entry.name.starts_with("cnn")) {
        for (name, values) in entry.grid {
            let values: Vec<&str> = values.split(',').collect();
            let choice = entry.recipe().with_axis(name, &values).unwrap().choose(&data, 0).unwrap();
            assert_eq!(choice.trials.len(), values.len());
        }
    }
}

#[test]
fn bad_data_is_refused_before_any_model_sees_it() {
    let matrix = array![[1.0], [2.0]];
    assert_eq!(Dataset::new(matrix.view(), &[1, 1]).unwrap_err(), Error::OneClass);
    assert_eq!(Dataset::new(matrix.view(), &[0, usize::MAX]).unwrap_err(), Error::MissingClass(1));
    assert!(matches!(Dataset::new(matrix.view(), &[0]), Err(Error::Length { .. })));
    assert!(matches!(Dataset::new(array![[1.0], [f64::NAN]].view(), &[0, 1]), Err(Error::BadValue { row: 2, .. })));
    assert!(Dataset::new(matrix.view(), &[0, 1]).unwrap().with_weights(vec![1.0, -1.0]).is_err());
}

#[test]
fn extreme_settings_give_a_model_or_an_error() {
    let (matrix, labels) = blobs(20, 2, 5.0, 1);
    let data = Dataset::new(matrix.view(), &labels).unwrap();
    let mut refused = 0;
    for pipeline in MODELS.iter().filter_map(|entry| Pipeline::named(entry.name).ok()) {
        for name in pipeline.settings().keys() {
            for value in ["0", "-1", "1e300", "18446744073709551615", "nan"] {
                refused +=
                    usize::from(pipeline.with_setting(name, value).and_then(|changed| changed.fit(&data, 0)).is_err());
            }
        }
    }
    assert!(refused > 400, "{refused}");
    let message = Recipe::named("svm").unwrap().with_setting("depth", "3").unwrap_err().to_string();
    assert!(message.contains("no setting `depth`") && message.contains("gamma"), "{message}");
}
