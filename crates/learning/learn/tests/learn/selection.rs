use laocoon_learn::select::{Method, Selecting, Selector};
use laocoon_learn::validate::{Metric, Scheme, cross_validate};
use laocoon_learn::{Classifier, Dataset, Features, Knn, Learner, NaiveBayes, Pipeline};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Normal noise, which `plant` may change given the row's label.
fn data(rows: usize, columns: usize, plant: impl Fn(usize, &mut [f64])) -> Dataset<'static> {
    let mut values: Vec<f64> =
        Xoshiro256PlusPlus::seed_from_u64(1).sample_iter(StandardNormal).take(rows * columns).collect();
    values.chunks_mut(columns).enumerate().for_each(|(row, values)| plant(row % 2, values));
    Dataset::from_features(Features::from_rows(values, columns).unwrap(), (0..rows).map(|row| row % 2).collect())
        .unwrap()
}

fn shifted(columns: &[usize], size: f64) -> impl Fn(usize, &mut [f64]) {
    move |label, row| columns.iter().for_each(|&column| row[column] += size * label as f64)
}

fn columns(selector: &Selector, data: &Dataset) -> Vec<usize> {
    selector.select(data, 0, &|_, _| {}).unwrap().columns
}

#[test]
fn every_swarm_improves_keeps_the_informative_column_and_ignores_the_thread_count() {
    let data = data(200, 24, shifted(&[7], 3.0));
    for method in Method::SWARMS {
        let select = || Selector { iterations: 40, ..Selector::of(method) }.select(&data, 2, &|_, _| {}).unwrap();
        let selection = select();
        assert!(selection.columns.contains(&7) && selection.columns.len() < 18, "{selection:?}");
        assert!(
            selection.convergence.is_sorted_by(|a, b| a >= b) && selection.convergence[40] < selection.convergence[0],
            "{method}"
        );
        assert_eq!(rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(select), selection);
    }
}

#[test]
fn any_classifier_can_guide_a_search() {
    let selector =
        Selector { evaluator: Pipeline::new(NaiveBayes::default()), iterations: 10, ..Selector::of(Method::Whale) };
    assert!(columns(&selector, &data(200, 12, shifted(&[4], 3.0))).contains(&4));
}

#[test]
fn the_default_finds_every_informative_column() {
    let informative: Vec<usize> = (0..20).map(|place| 25 * place + 3).collect();
    let found = columns(&Selector::default(), &data(400, 500, shifted(&informative, 0.8)));
    assert!(informative.iter().all(|column| found.contains(column)) && found.len() <= 23, "{found:?}");
}

#[test]
fn the_default_finds_columns_that_matter_only_together() {
    let parity = |label: usize, row: &mut [f64]| row[5] = row[5].abs() * row[2].signum() * [1.0, -1.0][label];
    let found = columns(&Selector::default(), &data(400, 8, parity));
    assert!(found.contains(&2) && found.contains(&5) && found.len() <= 4, "{found:?}");
}

#[test]
fn mrmr_passes_over_a_copy_that_top_t_keeps() {
    let data = data(400, 6, |label, row| {
        (row[0], row[2]) = (row[0] + 1.2 * label as f64, row[2] + label as f64);
        row[1] = 3.0 * row[0];
    });
    assert_eq!(columns(&Selector::of(Method::TopT), &data), [0, 1]);
    assert!(columns(&Selector::of(Method::Mrmr), &data).contains(&2));
}

#[test]
fn noise_scores_chance_when_nested_but_not_on_the_guiding_split() {
    let data = data(200, 300, |_, _| {});
    let knn = Pipeline::new(Knn::default());
    let splits = Scheme::folds(4).splits(&data, 0).unwrap();
    for method in [Method::Auto, Method::Whale, Method::TopT] {
        let learner = Selecting { selector: Some(&Selector::of(method)), learner: &knn };
        let accuracy = cross_validate(&learner, &data, &splits, 0).unwrap().value(Metric::Accuracy).unwrap();
        // Three standard errors of 200 rows.
        assert!((accuracy - 0.5).abs() < 0.106, "{method}: {accuracy}");
    }
    let guided = Selector::of(Method::Whale).search(&data, &splits[0], 0, &|_, _| {}).unwrap();
    assert!(guided.convergence[100] < 0.32);
}

#[test]
fn a_selected_model_takes_whole_rows_and_odd_tables_are_no_panic() {
    let wide = data(60, 9, shifted(&[8], 9.0));
    let knn = Pipeline::new(Knn::default());
    let model = Selecting { selector: Some(&Selector::default()), learner: &knn }.fit(&wide, 0).unwrap();
    assert_eq!((model.kept.as_deref(), model.check()), (Some(&[8][..]), Ok(())));
    assert_eq!(model.predict(wide.features().view()).unwrap(), wide.labels());
    for (method, ..) in Method::ALL {
        assert_eq!(columns(&Selector::of(method), &data(30, 1, |_, _| {})), [0]);
        assert!(!columns(&Selector::of(method), &data(30, 4, |_, row| row.fill(0.1))).is_empty());
    }
    assert!(Selector::default().select(&data(2, 3, |_, _| {}), 0, &|_, _| {}).is_err());
}
