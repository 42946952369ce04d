use approx::assert_abs_diff_eq;
use laocoon_learn::Error;
use laocoon_learn::cluster::{Cluster, Clusterer, KMeans, bootstrap_stability, cores, silhouettes};
use laocoon_learn::conformance::blobs;
use ndarray::{Array2, array};

#[test]
fn every_clusterer_finds_separate_blobs_at_any_offset() {
    for method in Clusterer::ALL {
        for clusters in [2, 3] {
            let (matrix, labels) = blobs(150, clusters, 9.0, 1);
            assert_eq!(method.cluster((matrix + 1e9).view(), clusters, 0).unwrap(), labels, "{method:?}");
        }
    }
}

#[test]
fn every_clusterer_ignores_the_thread_count() {
    let (matrix, _) = blobs(700, 3, 1.0, 1);
    for method in Clusterer::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| method.cluster(matrix.view(), 4, 5).unwrap())
        });
        assert_eq!(one, three, "{method:?}");
    }
}

#[test]
fn every_clusterer_copes_with_degenerate_input() {
    for method in Clusterer::ALL {
        assert_eq!(method.cluster(Array2::from_elem((5, 2), 0.1).view(), 2, 0).unwrap().len(), 5);
        assert_eq!(method.cluster(array![[1.0]].view(), 1, 0).unwrap(), [0]);
        assert_eq!(method.cluster(array![[1.0], [2.0]].view(), 2, 0).unwrap(), [0, 1]);
        assert!(matches!(method.cluster(array![[1.0]].view(), 2, 0), Err(Error::TooFew { .. })));
        assert!(matches!(method.cluster(array![[1.0], [f64::NAN]].view(), 2, 0), Err(Error::BadValue { .. })));
    }
}

#[test]
fn k_means_skips_no_row_that_should_move() {
    let (matrix, _) = blobs(9000, 3, 1.0, 1);
    let fitted = KMeans { restarts: 1, ..KMeans::default() }.fit(matrix.view(), 6, 0).unwrap();
    assert_eq!(fitted.predict(matrix.view()).unwrap(), fitted.labels);
}

#[test]
fn silhouettes_match_hand_working() {
    let found = silhouettes(array![[0.0], [10.0], [2.0]].view(), &[7, 3, 7]).unwrap();
    for (found, expected) in found.into_iter().zip([0.8, 0.0, 0.75]) {
        assert_abs_diff_eq!(found, expected, epsilon = 1e-12);
    }
}

#[test]
fn a_row_that_the_columns_disagree_on_is_unstable() {
    let mut matrix =
        Array2::from_shape_fn((9, 6), |(row, column)| (row / 4) as f64 * 10.0 + ((row * column) as f64).sin());
    matrix.row_mut(8).assign(&array![0.0, 0.0, 0.0, 10.0, 10.0, 10.0]);
    let labels = Clusterer::KMeansPlusPlus.cluster(matrix.view(), 2, 0).unwrap();
    let stability = bootstrap_stability(&Clusterer::KMeansPlusPlus, matrix.view(), &labels, 100, 0).unwrap();
    assert_eq!(stability[..8], [1.0; 8]);
    assert!((0.3..0.8).contains(&stability[8]), "{stability:?}");
    assert_eq!(cores(&labels, &[&stability]).unwrap(), [true, true, true, true, true, true, true, true, false]);
}
