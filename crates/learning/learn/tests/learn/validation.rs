use approx::assert_abs_diff_eq;
use itertools::Itertools;
use laocoon_learn::conformance::blobs;
use laocoon_learn::validate::{Metric, Outcome, Outcomes, Scheme, cross_validate};
use laocoon_learn::{Dataset, Recipe};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// From (group, truth, margin).
fn outcomes(rows: impl IntoIterator<Item = (usize, usize, f64)>) -> Outcomes {
    let mut outcomes = Outcomes::new(2);
    let outcome =
        |(row, (group, truth, margin))| Outcome { row, group, truth, predicted: usize::from(margin > 0.0), margin };
    outcomes.extend(rows.into_iter().enumerate().map(outcome));
    outcomes
}

#[test]
fn folds_keep_groups_whole_and_test_every_row_once() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..50 {
        let (matrix, labels) = blobs(random.random_range(20..80), 3, 1.0, case);
        let count = random.random_range(3..30);
        let groups = labels.iter().map(|_| random.random_range(0..count) * 1000).collect_vec();
        let data = Dataset::new(matrix.view(), &labels).unwrap().with_groups(groups.clone()).unwrap();
        let splits = Scheme::folds(5).splits(&data, case).unwrap();
        assert!(splits.iter().flat_map(|split| split.test.clone()).sorted().eq(0..labels.len()));
        for split in splits {
            assert!(!split.test.is_empty());
            assert!(split.test.iter().all(|&tested| split.train.iter().all(|&row| groups[row] != groups[tested])));
        }
    }
}

#[test]
fn a_rare_class_is_shared_out_and_repeats_differ() {
    let (matrix, _) = blobs(200, 2, 1.0, 0);
    let labels = (0..200).map(|row| usize::from(row >= 10)).collect_vec();
    let data = Dataset::new(matrix.view(), &labels).unwrap();
    for (scheme, rare, all) in
        [(Scheme::Folds { folds: 5, repeats: 2 }, 2, 40), (Scheme::HoldOut { test_share: 0.3, repeats: 4 }, 3, 60)]
    {
        let splits = scheme.splits(&data, 0).unwrap();
        assert!(splits.iter().map(|split| &split.test).all_unique());
        assert!(
            splits
                .iter()
                .all(|split| (split.test.iter().filter(|&&row| row < 10).count(), split.test.len()) == (rare, all))
        );
    }
}

#[test]
fn metrics_match_hand_working() {
    let tested = outcomes([(0, 0, -2.0), (1, 0, 1.0), (2, 1, 1.0), (3, 1, 3.0), (4, 1, -1.0)]);
    let third = 1.0 / 3.0;
    let expected =
        [7.0 / 12.0, 0.6, 7.0 / 12.0, 2.0 * third, 2.0 * third, 0.5, 2.0 * third, 0.5, third, 0.75, 29.0 / 36.0];
    for (metric, expected) in Metric::ALL.into_iter().zip(expected) {
        assert_abs_diff_eq!(tested.value(metric).unwrap(), expected, epsilon = 1e-12);
    }
    assert_eq!(tested.always(0).value(Metric::Precision), None);
    assert_eq!(tested.always(1).value(Metric::Auc), Some(0.5));
}

#[test]
fn no_false_alarm_in_ten_groups_is_not_certainty_however_many_rows() {
    let tested = outcomes((0..2000).map(|row| (row % 10, row / 1000, (row / 1000) as f64 - 0.5)));
    let estimate = tested.estimates(&[Metric::Fpr], 0)[0].unwrap();
    assert_eq!((estimate.value, estimate.low), (0.0, 0.0));
    // The exact binomial limit for 0 of 10.
    assert_abs_diff_eq!(estimate.high, 0.3085, epsilon = 1e-4);
}

#[test]
fn intervals_cover_the_truth_when_rows_of_a_group_err_together() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let covered = (0..200).filter(|&trial| {
        let mut rows = Vec::new();
        for group in 0..30 {
            let rate = if random.random_bool(0.2) { 0.8 } else { 0.05 };
            rows.extend((0..6).map(|_| (group, 0, if random.random_bool(rate) { 1.0 } else { -1.0 })));
        }
        let estimate = outcomes(rows).estimates(&[Metric::Fpr], trial)[0].unwrap();
        (estimate.low..=estimate.high).contains(&0.2)
    });
    // 190 are expected, give or take 3; intervals that took rows as independent would cover about 140.
    assert!((182..=198).contains(&covered.count()));
}

#[test]
fn nested_tuning_on_noise_scores_at_chance() {
    let recipe = Recipe::named("knn").unwrap().with_axis("k", &["1", "2", "3", "5", "7", "9", "11", "15"]).unwrap();
    let mut nested = 0.0;
    let mut inner = 0.0;
    for seed in 0..20 {
        let (matrix, labels) = blobs(60, 2, 0.0, seed);
        let data = Dataset::new(matrix.view(), &labels).unwrap();
        let splits = Scheme::folds(5).splits(&data, seed).unwrap();
        nested +=
            cross_validate(&recipe, &data, &splits, seed).unwrap().value(Metric::BalancedAccuracy).unwrap() / 20.0;
        inner += recipe.choose(&data, seed).unwrap().trials.iter().filter_map(|trial| trial.score).fold(0.0, f64::max)
            / 20.0;
    }
    assert!((nested - 0.5f64).abs() < 0.04 && inner > nested + 0.04, "nested {nested}, best inner {inner}");
}
