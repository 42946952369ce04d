//! Sets of boosted trees that each see different features, so that no one feature decides.

use itertools::Itertools;
use laocoon_learn::{Classifier, Dataset, Features, Learner, RegularisedBoosting, Trees};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Rows are scored this many at a time, so that their features need not all be held.
const BLOCK_ROWS: usize = 1 << 14;

/// A row of features, whether it is a Trojan's, and its weight.
pub type Example<'a> = (&'a [f64], bool, f64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Member {
    #[serde(rename = "figures")]
    features: Vec<String>,
    trees: Trees,
}

/// Wherever it is given `names`, they are those of a row's values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble(Vec<Member>);

/// How an ensemble is trained.
pub struct Recipe {
    pub members: usize,
    /// Every member sees this many of the first features, and this share of the others.
    pub seen_by_all: usize,
    pub seen_share: f64,
    pub boosting: RegularisedBoosting,
}

/// What is wrong with an ensemble that was read from a file.
pub enum Defect {
    UnknownFeature(String),
    Malformed(&'static str),
}

impl Member {
    fn columns(&self, names: &[&str]) -> Result<Vec<usize>, &String> {
        self.features.iter().map(|name| names.iter().position(|known| known == name).ok_or(name)).collect()
    }
}

/// `None` if there are no rows.
fn chosen_columns<'a>(rows: impl Iterator<Item = &'a [f64]>, columns: &[usize]) -> Option<Features<'static>> {
    let values = rows.flat_map(|row| columns.iter().map(|&column| row[column])).collect();
    Features::from_rows(values, columns.len()).ok()
}

impl Ensemble {
    /// The error says why the examples are too little to learn from.
    pub fn train<'a>(
        names: &[&str],
        examples: impl Iterator<Item = Example<'a>>,
        recipe: &Recipe,
        seed: u64,
    ) -> Result<Self, String> {
        let (rows, labels, weights): (Vec<_>, Vec<_>, Vec<_>) =
            examples.map(|(row, label, weight)| (row, usize::from(label), weight)).multiunzip();
        let member = |member: usize| {
            let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(laocoon_learn::derive_seed(seed, member));
            let others = recipe.seen_by_all..names.len();
            let drawn = others.clone().choose_multiple(&mut rng, (others.len() as f64 * recipe.seen_share) as usize);
            let columns = (0..recipe.seen_by_all).chain(drawn).sorted().collect_vec();
            let matrix = chosen_columns(rows.iter().copied(), &columns).ok_or("they have no candidates".to_owned())?;
            let data =
                Dataset::from_features(matrix, labels.clone()).and_then(|data| data.with_weights(weights.clone()));
            let trees = data.and_then(|data| recipe.boosting.fit(&data, seed));
            let features = columns.iter().map(|&column| names[column].to_owned()).collect();
            Ok(Member { features, trees: trees.map_err(|error| error.to_string())? })
        };
        (0..recipe.members).into_par_iter().map(member).collect::<Result<_, _>>().map(Self)
    }

    /// The members' mean log odds for each row.
    pub fn scores(&self, names: &[&str], rows: &[&[f64]]) -> Vec<f64> {
        let mut means = vec![0.0; rows.len()];
        if rows.is_empty() {
            return means;
        }
        for member in &self.0 {
            let columns = member.columns(names).expect("a model is checked when it is read");
            let matrix = chosen_columns(rows.iter().copied(), &columns).expect("features are finite");
            let scores = member.trees.raw_scores(&matrix).expect("trees score any row");
            for (mean, pair) in means.iter_mut().zip(scores.chunks_exact(2)) {
                *mean += (pair[1] - pair[0]) / self.0.len() as f64;
            }
        }
        means
    }

    /// The same, for rows that are made as they are needed.
    pub fn scores_of(&self, names: &[&str], rows: impl Iterator<Item = Vec<f64>>) -> Vec<f64> {
        let scores = |rows: Vec<Vec<f64>>| self.scores(names, &rows.iter().map(Vec::as_slice).collect_vec());
        rows.chunks(BLOCK_ROWS).into_iter().flat_map(|block| scores(block.collect())).collect()
    }

    pub fn check(&self, names: &[&str]) -> Result<(), Defect> {
        for member in &self.0 {
            let columns = member.columns(names).map_err(|name| Defect::UnknownFeature(name.clone()))?;
            let trees = &member.trees;
            if columns.len() != trees.columns()
                || trees.columns() == 0
                || trees.classes() != 2
                || trees.check().is_err()
            {
                return Err(Defect::Malformed("its trees are malformed"));
            }
        }
        if self.0.is_empty() { Err(Defect::Malformed("it has no trees")) } else { Ok(()) }
    }
}
