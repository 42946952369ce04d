use std::collections::BTreeMap;

use itertools::Itertools;
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::svm::{SupportVectors, Svm};
use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent, require_count};
use crate::features::Features;
use crate::random::{Generator, generator};
use crate::validate::{Metric, Scheme, cross_validate};

/// The search judges columns on at most this many rows; the final SVM sees them all.
const SEARCH_ROWS: usize = 2000;

/// A genetic algorithm picks the columns for an RBF SVM. Fitness is balanced accuracy over three
/// grouped folds of the training rows; of equally fit sets, the smaller wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeneticSvm {
    pub population: usize,
    pub generations: usize,
    pub c: f64,
    pub gamma: Option<f64>,
}

impl Default for GeneticSvm {
    fn default() -> Self {
        Self { population: 16, generations: 10, c: 1.0, gamma: None }
    }
}

/// A fitted [`GeneticSvm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectedSvm {
    kept: Genome,
    svm: SupportVectors,
}

/// Whether each column is kept.
type Genome = Vec<bool>;

fn kept_columns(genome: &Genome) -> Vec<usize> {
    genome.iter().positions(|&kept| kept).collect()
}

impl Learner for GeneticSvm {
    type Model = SelectedSvm;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<SelectedSvm> {
        require_count(self.population, "population")?;
        require_count(self.generations, "generations")?;
        let svm = Svm { c: self.c, gamma: self.gamma, ..Svm::default() };
        let narrowed = |data: &Dataset, genome: &Genome| {
            data.with_features(data.features().select_columns(&kept_columns(genome))?)
        };
        let sample = data.thinned(SEARCH_ROWS, seed)?;
        let splits = Scheme::folds(3).splits(&sample, seed)?;
        let judge = |genome: &Genome| {
            let outcomes = cross_validate(&svm, &narrowed(&sample, genome)?, &splits, seed)?;
            Ok((genome.clone(), outcomes.value(Metric::BalancedAccuracy).unwrap_or(0.0)))
        };
        let random = &mut generator(seed, 1);
        let mut population = vec![vec![true; data.columns()]];
        population
            .resize_with(self.population, || viable((0..data.columns()).map(|_| random.random()).collect(), random));
        let mut fitness = BTreeMap::new();
        for generation in 0..self.generations {
            if generation > 0 {
                let children = (1..self.population).map(|_| breed(&population, random)).collect_vec();
                population.splice(1.., children);
            }
            let unjudged = population.iter().filter(|&genome| !fitness.contains_key(genome)).unique().collect_vec();
            fitness.extend(unjudged.into_par_iter().map(judge).collect::<Result<Vec<_>>>()?);
            population.sort_by(|a, b| {
                fitness[b].total_cmp(&fitness[a]).then(kept_columns(a).len().cmp(&kept_columns(b).len()))
            });
        }
        let kept = population.swap_remove(0);
        Ok(SelectedSvm { svm: svm.fit(&narrowed(data, &kept)?, seed)?, kept })
    }
}

/// Two tournaments of two, uniform crossover, and one mutation on average. The fittest come first.
fn breed(population: &[Genome], random: &mut Generator) -> Genome {
    let parents = [(); 2]
        .map(|()| &population[random.random_range(0..population.len()).min(random.random_range(0..population.len()))]);
    let columns = parents[0].len();
    let child = (0..columns)
        .map(|column| parents[random.random_range(0..2)][column] ^ random.random_bool(1.0 / columns as f64));
    viable(child.collect(), random)
}

fn viable(mut genome: Genome, random: &mut Generator) -> Genome {
    if !genome.contains(&true) {
        let column = random.random_range(0..genome.len());
        genome[column] = true;
    }
    genome
}

impl SelectedSvm {
    pub fn kept_columns(&self) -> Vec<usize> {
        kept_columns(&self.kept)
    }
}

impl Classifier for SelectedSvm {
    fn columns(&self) -> usize {
        self.kept.len()
    }

    fn classes(&self) -> usize {
        self.svm.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.svm.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        self.svm.raw_scores(&features.select_columns(&self.kept_columns())?)
    }

    fn check(&self) -> Result<()> {
        self.svm.check()?;
        consistent(self.kept_columns().len() == self.svm.columns(), "its kept columns do not fit its SVM")
    }
}
