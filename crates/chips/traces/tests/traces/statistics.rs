use approx::assert_relative_eq;
use laocoon_traces::{InMemory, Order, Sample, Statistics};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::*;

fn statistics<T: Sample>(samples: &[T], width: usize, group_of: impl Fn(usize) -> usize + Sync) -> Statistics {
    let source = InMemory::new(samples.to_vec(), width);
    Statistics::new(&source, &["a".into(), "b".into()], &group_of, Order::Third, &|_, _| {}).unwrap()
}

fn t(statistics: &Statistics, order: Order) -> Vec<f64> {
    statistics.groups()["a"].welch_t(&statistics.groups()["b"], order).unwrap()
}

fn t_of<T: Sample>(a: &[T], b: &[T]) -> f64 {
    t(&statistics(&[a, b].concat(), 1, |trace| usize::from(trace >= a.len())), Order::First)[0]
}

fn two_pass_t(groups: [Vec<f64>; 2], order: Order) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let squares = |values: &[f64]| {
        let centre = mean(values);
        values.iter().map(|value| (value - centre).powi(2)).collect::<Vec<_>>()
    };
    let [a, b] = groups.map(|values| {
        let (centre, spread) = (mean(&values), mean(&squares(&values)).sqrt());
        let compared = match order {
            Order::First => values,
            Order::Second => squares(&values),
            Order::Third => values.iter().map(|value| ((value - centre) / spread).powi(3)).collect(),
        };
        (mean(&compared), mean(&squares(&compared)) / (compared.len() - 1) as f64)
    });
    (a.0 - b.0) / (a.1 + b.1).sqrt()
}

#[test]
fn streamed_merged_and_two_pass_results_agree_at_any_thread_count() {
    let (width, mut rng) = (35, Xoshiro256PlusPlus::seed_from_u64(1));
    let samples: Vec<i16> = (0..9001 * width).map(|_| 30_000 + rng.random_range(0..40_i16).pow(2)).collect();
    let group_of = |trace: usize| usize::from(trace.is_multiple_of(3));
    let whole = statistics(&samples, width, group_of);
    let mut merged = statistics(&samples[..12 * width], width, group_of);
    merged.merge(statistics(&samples[12 * width..], width, group_of)).unwrap();
    for (order, sample) in Order::ALL.into_iter().flat_map(|order| [(order, 0), (order, 34)]) {
        let column = |group| {
            samples
                .chunks(width)
                .enumerate()
                .filter(|(trace, _)| group_of(*trace) == group)
                .map(|(_, row)| row[sample].into())
                .collect()
        };
        let expected = two_pass_t([column(0), column(1)], order);
        // Rounding in sums of 9001 sixth powers.
        assert_relative_eq!(t(&whole, order)[sample], expected, epsilon = 1e-9);
        assert_relative_eq!(t(&merged, order)[sample], expected, epsilon = 1e-9);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert_eq!(pool.install(|| statistics(&samples, width, group_of)), whole);
}

/// Against SciPy, quoted to ten decimals.
#[test]
fn units_offsets_and_extreme_integers() {
    for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (1e-100, 0.0), (1.0, 1e9)] {
        let change = |value: f64| value * scale + offset;
        assert_relative_eq!(
            t_of(&[1.0, 2.0, 3.0].map(change), &[2.0, 4.0, 6.0, 8.0].map(change)),
            -2.1213203436,
            epsilon = 1e-9
        );
    }
    assert_relative_eq!(t_of(&[i16::MIN, i16::MAX, i16::MAX], &[i16::MIN, i16::MIN, 0]), 1.3416298680, epsilon = 1e-9);
}

#[test]
fn groups_without_variance_give_no_nan() {
    assert_eq!((t_of(&[0.1; 3], &[0.1; 3]), t_of(&[5.0; 3], &[7.0; 3])), (0.0, f64::NEG_INFINITY));
    assert_relative_eq!(t_of(&[5.0; 3], &[6.0, 7.0, 8.0]), -3.4641016151, epsilon = 1e-9);
    let lone = statistics(&[5.0, 6.0, 7.0], 1, |trace| trace.min(1));
    assert!(lone.groups()["a"].welch_t(&lone.groups()["b"], Order::First).is_err());
}

#[test]
fn signal_to_noise() {
    // Means 2 and 6 vary by 4; each group varies by 1.
    assert_eq!(statistics(&[1, 9, 3, 9, 5, 9, 7, 9], 2, |trace| trace / 2).signal_to_noise(), [4.0, 0.0]);
}

#[test]
fn the_stored_sample_of_version_1_loads_and_damage_is_refused() {
    let expected = statistics(&[1, 2, 3, 2, 4, 6, 8], 1, |trace| usize::from(trace >= 3));
    assert_eq!(Statistics::load(&sample("statistics-v1.json")).unwrap(), expected);
    let (folder, mut saved) = (Folder::new(), Vec::new());
    expected.save(&mut saved).unwrap();
    let saved = String::from_utf8(saved).unwrap();
    assert_eq!(Statistics::load(&folder.write("a.json", &saved)).unwrap(), expected);
    for (from, to, cause) in [
        ("\"version\":1", "\"version\":2", "format 2, which is newer"),
        ("[2.0]", "[3.0]", "checksum"),
        ("[2.0]", "[]", "damaged"),
        ("}}}", "", "damaged"),
    ] {
        assert!(
            Statistics::load(&folder.write("a.json", saved.replace(from, to))).unwrap_err().to_string().contains(cause)
        );
    }
}
