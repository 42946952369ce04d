//! Synthetic rows, and the classifier for families of designs.

use itertools::Itertools;
use laocoon_learn::augment::{Fidelity, Synthetic, TableGenerator, smote};
use laocoon_learn::conformance::blobs;
use laocoon_learn::neural::{Gan, GanKind};
use laocoon_learn::validate::{Metric, Scheme, cross_validate};
use laocoon_learn::{Classifier, Dataset, Features, Learner, Pipeline, Relatives};

fn features(rows: &[[f64; 3]]) -> Features<'static> {
    Features::from_rows(rows.concat(), 3).unwrap()
}

/// Ports, cells and power of a host with some cells added.
fn design(host: usize, added: usize) -> [f64; 3] {
    let cells = (400 * 3usize.pow(host as u32) + added) as f64;
    [(10 + 7 * host) as f64, cells, cells * 0.037]
}

/// Five hosts, each clean and with twelve Trojans.
fn designs() -> Dataset<'static> {
    let cases = (0..5).cartesian_product([0].into_iter().chain(8..20)).collect_vec();
    let rows = cases.iter().map(|&(host, added)| design(host, added)).collect_vec();
    Dataset::from_features(features(&rows), cases.iter().map(|&(_, added)| usize::from(added > 0)).collect()).unwrap()
}

#[test]
fn synthetic_counts_are_whole_and_within_the_real_range() {
    let data = designs();
    let generator = TableGenerator::fit(&Gan { steps: 5, ..Gan::new(GanKind::Wcgan) }, &data, 0).unwrap();
    assert_eq!(Synthetic::counts_to_balance(&data), [55, 0]);
    for synthetic in [generator.sample(&[55, 3], 0).unwrap(), smote(&data, &[55, 3], 0).unwrap()] {
        assert_eq!(synthetic.labels, [vec![0; 55], vec![1; 3]].concat());
        for row in synthetic.rows.iter() {
            assert!(row[0].fract() == 0.0 && row[1].fract() == 0.0, "{row:?}");
            assert!(
                (0..3).all(|column| (design(0, 0)[column]..=design(4, 19)[column]).contains(&row[column])),
                "{row:?}"
            );
        }
        assert!(synthetic.rows.iter().any(|row| row[2].fract() != 0.0));
    }
    assert!(smote(&data, &[usize::MAX, 1], 0).is_err() && generator.sample(&[1], 0).is_err());
}

#[test]
fn smote_stays_on_lines_between_rows_of_one_class() {
    let rows = [[0.5, 1.0, -0.5], [2.5, 5.0, -2.5], [1.25, 2.5, -1.25], [9.1, 0.1, 3.3], [-4.0, 9.9, -7.0]];
    let synthetic = smote(&Dataset::from_features(features(&rows), vec![0, 0, 0, 1, 1]).unwrap(), &[40, 0], 0).unwrap();
    assert!(
        synthetic.rows.iter().all(|row| (0.5..=2.5).contains(&row[0]) && row[1] == 2.0 * row[0] && row[2] == -row[0])
    );
    assert_eq!(synthetic.rows.iter().map(|row| row[0].to_bits()).unique().count(), 40);
}

#[test]
fn fidelity_tells_fresh_rows_from_copies_and_from_a_collapse() {
    let [(real, labels), (fresh, _)] = [1, 2].map(|seed| blobs(600, 2, 3.0, seed));
    let data = Dataset::new(real.view(), &labels).unwrap();
    let measure = |source: &Features, rows: Vec<usize>| {
        let synthetic = Synthetic { rows: source.select_rows(&rows).unwrap(), labels: vec![0; rows.len()] };
        Fidelity::measure(&data, &synthetic).unwrap().remove(0)
    };
    let fresh = Features::new(fresh.view()).unwrap();
    let own = || (0..600).step_by(2).collect();
    let [good, copies, collapsed] =
        [measure(&fresh, own()), measure(data.features(), own()), measure(&fresh, vec![0; 300])];
    assert!(good.copied < 0.02 && good.coverage > 0.9 && good.energy_distance < 0.05, "{good:?}");
    assert_eq!((copies.copied, copies.coverage), (1.0, 1.0));
    assert!(collapsed.coverage < 0.1 && collapsed.energy_distance > 0.5, "{collapsed:?}");
}

#[test]
fn augmenting_inside_folds_tests_only_real_rows_and_leaks_nothing() {
    // Pure noise with a rare class: oversampling before the split would let kNN find nearly all of it.
    let (matrix, _) = blobs(400, 2, 0.0, 1);
    let data = Dataset::new(matrix.view(), &(0..400).map(|row| usize::from(row % 10 == 0)).collect_vec()).unwrap();
    let plain = Pipeline::named("knn").unwrap().with_setting("class_weight", "none").unwrap();
    let splits = Scheme::folds(5).splits(&data, 0).unwrap();
    let [before, after] = [plain.clone(), plain.with_setting("augment", "smote").unwrap()]
        .map(|pipeline| cross_validate(&pipeline, &data, &splits, 0).unwrap());
    assert_eq!(after.as_slice().iter().map(|outcome| outcome.row).sorted().collect_vec(), (0..400).collect_vec());
    assert!(after.value(Metric::Fpr).unwrap() > before.value(Metric::Fpr).unwrap() + 0.1);
    assert!((after.value(Metric::BalancedAccuracy).unwrap() - 0.5).abs() < 0.15);
}

#[test]
fn relatives_finds_a_base_that_it_never_saw_and_knows_an_unrelated_row() {
    // Without the third host's clean design and its smallest Trojan.
    let (train, _) = designs().select_rows(&(0..65).filter(|row| ![26, 27].contains(row)).collect_vec()).unwrap();
    let model = Relatives::default().fit(&train, 0).unwrap();
    let new = features(&[design(2, 0), design(2, 8), design(2, 30), design(1, 0), design(1, 2), design(7, 0)]);
    assert_eq!(model.predict(new.view()).unwrap()[..5], [0, 1, 1, 0, 1]);
    assert_eq!(model.unfamiliar(&new).unwrap(), [5]);
}

#[test]
fn relatives_does_not_take_a_neighbouring_host_or_the_smaller_of_two_variants_for_a_base() {
    let rows = [design(0, 0), design(0, 9), design(0, 12), design(3, 40)];
    let model =
        Relatives::default().fit(&Dataset::from_features(features(&rows), vec![0, 1, 1, 1]).unwrap(), 0).unwrap();
    // Two hosts near the first: one with a port more and fewer cells, one that is smaller throughout.
    let new = features(&[[11.0, 384.0, 14.2], [10.0, 384.0, 14.2], design(3, 20), design(3, 60)]);
    assert_eq!(model.unfamiliar(&new).unwrap(), [0, 1, 2]);
}
