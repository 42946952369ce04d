//! Results that can be worked out by hand.

use approx::assert_abs_diff_eq;
use laocoon_learn::conformance::blobs;
use laocoon_learn::{
    AdaBoost, Classifier, Dataset, DecisionTree, Entry, GeneticSvm, KernelKind, Learner, Logistic, PcaHull, Pipeline,
    RandomForest, Recipe, RegularisedBoosting, Svm, margins,
};
use ndarray::{Array2, array};

#[test]
fn a_tree_learns_exclusive_or_although_no_first_split_gains() {
    let matrix = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let model = DecisionTree::default().fit(&Dataset::new(matrix.view(), &[0, 1, 1, 0]).unwrap(), 0).unwrap();
    assert_eq!(model.predict(matrix.view()).unwrap(), [0, 1, 1, 0]);
}

#[test]
fn a_tree_splits_neighbouring_floats() {
    let matrix = array![[1f64.next_up()], [1f64.next_up().next_up()]];
    let model = DecisionTree::default().fit(&Dataset::new(matrix.view(), &[0, 1]).unwrap(), 0).unwrap();
    assert_eq!(model.predict(matrix.view()).unwrap(), [0, 1]);
}

#[test]
fn importance_goes_to_the_columns_that_carry_the_class() {
    let (matrix, labels) = blobs(400, 2, 3.0, 1);
    let data = Dataset::new(matrix.view(), &labels).unwrap();
    for model in [
        AdaBoost::default().fit(&data, 0),
        RandomForest::default().fit(&data, 0),
        RegularisedBoosting::default().fit(&data, 0),
    ] {
        let importance = model.unwrap().importance().unwrap();
        assert_abs_diff_eq!(importance.iter().sum::<f64>(), 1.0, epsilon = 1e-12);
        assert!(importance[0] + importance[1] > 0.7, "{importance:?}");
    }
}

#[test]
fn the_svm_puts_its_margins_on_the_nearest_rows() {
    let matrix = array![[0.0], [1.0], [5.0], [9.0]];
    let svm = Svm { kernel: KernelKind::Linear, c: 100.0, ..Svm::default() };
    let model = svm.fit(&Dataset::new(matrix.view(), &[0, 0, 1, 1]).unwrap(), 0).unwrap();
    for (found, expected) in
        margins(model.scores(matrix.view()).unwrap().view()).into_iter().zip([-1.5, -1.0, 1.0, 3.0])
    {
        assert_abs_diff_eq!(found, expected, epsilon = 1e-3);
    }
}

#[test]
fn an_l1_penalty_drops_the_noise_columns_exactly() {
    let (matrix, labels) = blobs(400, 2, 2.0, 1);
    let model = Logistic { c: 0.03, l1_ratio: 1.0 }.fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0).unwrap();
    assert!(model.coefficients()[0] < 0.0 && model.coefficients()[1] > 0.0);
    assert_eq!(model.coefficients()[2..], [0.0, 0.0]);
}

#[test]
fn the_hull_of_a_lattice_is_its_box() {
    // Coplanar and repeated points are what hull algorithms get wrong.
    let clean = (0..128).map(|at| [f64::from(at % 4), f64::from(at / 4 % 4) * 2.0, f64::from(at / 16 % 4) * 3.0]);
    let matrix = Array2::from(clean.chain([[9.0, 7.0, 2.0]]).collect::<Vec<_>>());
    let labels: Vec<usize> = (0..129).map(|row| row / 128).collect();
    let model = PcaHull::default().fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0).unwrap();
    assert_eq!(model.predict(matrix.view()).unwrap(), labels);
    let probes = array![[2.99, 5.99, 8.99], [3.01, 3.0, 4.0], [1.0, -0.01, 4.0], [1.0, 3.0, 9.01]];
    assert_eq!(model.predict(probes.view()).unwrap(), [0, 1, 1, 1]);
}

#[test]
fn the_genetic_search_drops_columns_that_drown_the_signal() {
    let (mut matrix, labels) = blobs(120, 2, 3.0, 1);
    matrix.slice_mut(ndarray::s![.., 2..]).mapv_inplace(|noise| noise * 100.0);
    let model = GeneticSvm::default().fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0).unwrap();
    assert_eq!(model.kept_columns(), [0, 1]);
}

#[test]
fn units_and_offsets_change_no_prediction() {
    let (matrix, labels) = blobs(120, 2, 3.0, 1);
    for name in ["knn", "svm", "svm-linear", "naive-bayes", "logistic", "pca-hull", "adaboost", "regularised-boosting"]
    {
        let [plain, tiny, offset] = [matrix.clone(), &matrix * 1e-30, &matrix + 1e9].map(|matrix| {
            let model = Recipe::named(name).unwrap().fit(&Dataset::new(matrix.view(), &labels).unwrap(), 0).unwrap();
            model.predict(matrix.view()).unwrap()
        });
        assert!(plain == tiny && plain == offset, "{name}");
    }
}

fn default_choice(data: &Dataset) -> String {
    Recipe::default().choose(data, 0).unwrap().winner.label
}

#[test]
fn the_default_leaves_logistic_regression_only_for_a_clear_gain() {
    let (matrix, labels) = blobs(300, 2, 3.0, 1);
    assert_eq!(default_choice(&Dataset::new(matrix.view(), &labels).unwrap()), "logistic");
    let in_a_band: Vec<usize> = matrix.column(3).iter().map(|value| usize::from(value.abs() < 0.7)).collect();
    assert_ne!(default_choice(&Dataset::new(matrix.view(), &in_a_band).unwrap()), "logistic");
}

#[test]
fn the_default_finds_a_class_that_shows_only_within_its_family() {
    // Thirty families far apart, each with one base row and nine that add a little to it.
    let (noise, _) = blobs(300, 2, 0.0, 1);
    let added = |row: usize, column: usize| if row.is_multiple_of(10) { 0.0 } else { 4.0 + noise[[row, column]] };
    let matrix =
        Array2::from_shape_fn((300, 4), |(row, column)| 1000.0 * noise[[row / 10, column]] + added(row, column));
    let labels: Vec<usize> = (0..300).map(|row| usize::from(row % 10 != 0)).collect();
    assert_eq!(default_choice(&Dataset::new(matrix.view(), &labels).unwrap()), "svm, contrast=5");
}

#[test]
fn weighted_per_group_repeated_rows_add_no_evidence() {
    let (matrix, labels) = blobs(20, 2, 2.0, 1);
    let rows: Vec<usize> = (0..200).map(|row| row % 20).collect();
    let once = Dataset::new(matrix.view(), &labels).unwrap();
    let recipe = Recipe::named("logistic").unwrap().with_setting("class_weight", "per-group").unwrap();
    let [a, b] = [&once, &once.select_rows(&rows).unwrap().0]
        .map(|data| recipe.fit(data, 0).unwrap().scores(matrix.view()).unwrap());
    assert!((a - b).iter().all(|gap| gap.abs() < 1e-4));
}

#[test]
fn columns_that_separate_equally_well_share_the_importance_of_one_stump() {
    let matrix = array![[0.0, 5.0, 1.0], [1.0, 4.0, 3.0], [2.0, 1.0, 2.0], [3.0, 0.0, 4.0]];
    let model = AdaBoost::default().fit(&Dataset::new(matrix.view(), &[0, 0, 1, 1]).unwrap(), 0).unwrap();
    assert_eq!(model.importance().unwrap(), [0.5, 0.5, 0.0]);
}

#[test]
fn the_power_of_the_distance_decides_the_nearest_neighbour() {
    // From the origin these lie at 4, 2.83 and 2.14 for p of 1, 2 and 10; at 3.6, 2.79 and 2.6; and at 3 for any p.
    let matrix = array![[2.0, 2.0], [2.6, 1.0], [3.0, 0.0]];
    let data = Dataset::new(matrix.view(), &[0, 1, 2]).unwrap();
    let knn =
        |p| Entry::named("knn")?.configured(&[("k", "1"), ("scaling", "none"), ("p", p)], &[], false)?.fit(&data, 0);
    for (p, class) in [("1", 2), ("2", 1), ("10", 0)] {
        assert_eq!(knn(p).unwrap().predict(array![[0.0, 0.0]].view()).unwrap(), [class], "{p}");
    }
    assert!(knn("0.5").is_err());
}

#[test]
fn boosting_on_one_feature_a_split_must_use_the_weak_ones_too() {
    let matrix = array![[0.0, 0.0], [1.0, 2.0], [2.0, 1.0], [3.0, 3.0]];
    let data = Dataset::new(matrix.view(), &[0, 0, 1, 1]).unwrap();
    let weak_share = |count| {
        let pipeline = Pipeline::named("gradient-boosting").unwrap().with_setting("max_features", count).unwrap();
        pipeline.method.fit(&data, 0).unwrap().importance().unwrap()[1]
    };
    assert!(weak_share("2") < 1e-9 && weak_share("1") > 0.01);
}

#[test]
fn hidden_layers_are_one_number_or_several_joined_by_plus() {
    let hidden =
        |text| Pipeline::named("mlp")?.with_setting("hidden", text).map(|mlp| mlp.settings()["hidden"].clone());
    assert_eq!(hidden("30+30+30").unwrap(), "30+30+30");
    assert_eq!(hidden("10").unwrap(), "10");
    for wrong in ["0", "30+", "1.5", "wide"] {
        assert!(hidden(wrong).unwrap_err().to_string().contains("30+30+30"), "{wrong}");
    }
}
