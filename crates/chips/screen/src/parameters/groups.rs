//! The sets of tests that one Trojan may move together.

use itertools::Itertools;
use laocoon_tables::Quantity;
use laocoon_tables::syntax::name_words;
use ndarray::Array2;

/// Sizes of the groups around each test: of those most correlated with it, and of those that follow it in the flow.
const CORRELATED_SIZES: [usize; 4] = [2, 3, 4, 8];
const SUCCESSIVE_SIZES: [usize; 3] = [2, 3, 4];

/// Tests in rising order, each with whether it moves against the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Group(pub Vec<(usize, bool)>);

impl Group {
    fn new(members: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let members = members.into_iter().sorted().collect_vec();
        Self(members.iter().map(|&(test, is_against)| (test, is_against != members[0].1)).collect())
    }

    fn rising(tests: impl IntoIterator<Item = usize>) -> Self {
        Self::new(tests.into_iter().map(|test| (test, false)))
    }

    /// Each test, and 1 or -1.
    pub fn signs(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.0.iter().map(|&(test, is_against)| (test, if is_against { -1.0 } else { 1.0 }))
    }
}

/// Each test alone comes first, in order.
pub(super) fn related(names: &[&str], covariance: &Array2<f64>) -> Vec<Group> {
    let count = names.len();
    let mut groups = (0..count).map(|test| Group::rising([test])).collect_vec();
    for test in 0..count {
        let likeness = |other: usize| covariance[[test, other]].abs() / covariance[[other, other]].sqrt();
        let nearest = (0..count).sorted_by(|&a, &b| likeness(b).total_cmp(&likeness(a)));
        let nearest = nearest.map(|other| (other, covariance[[test, other]] < 0.0)).collect_vec();
        groups.extend(CORRELATED_SIZES.iter().filter_map(|&size| Some(Group::new(nearest.get(..size)?.to_vec()))));
        groups.extend(
            SUCCESSIVE_SIZES.iter().filter(|&size| test + size <= count).map(|size| Group::rising(test..test + size)),
        );
    }
    groups.extend(families(names));
    groups.into_iter().unique().collect()
}

/// The tests whose names start alike, and those of each quantity.
pub(super) fn families(names: &[&str]) -> Vec<Group> {
    let first_word = |name: &str| name_words(name).into_iter().find(|word| !word.starts_with(char::is_numeric));
    let by_word = (0..names.len()).into_group_map_by(|&test| first_word(names[test])).into_values();
    let by_quantity = (0..names.len()).into_group_map_by(|&test| Quantity::of(names[test])).into_values();
    by_word.chain(by_quantity).filter(|tests| tests.len() > 1).sorted().dedup().map(Group::rising).collect()
}
