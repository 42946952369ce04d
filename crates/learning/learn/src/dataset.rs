use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_neural::{Monitor, Unwatched};
use ndarray::ArrayView2;
use rand::seq::IndexedRandom;

use crate::error::{Error, Result, require, same_length};
use crate::features::Features;
use crate::random::generator;
use crate::validate::members;

/// Labelled rows: at least two classes, numbered from 0, each with a row.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    features: Features<'a>,
    labels: Vec<usize>,
    classes: usize,
    weights: Vec<f64>,
    groups: Vec<usize>,
    monitor: Option<Arc<dyn Monitor>>,
}

impl<'a> Dataset<'a> {
    /// Every row has weight 1 and is a group of its own.
    pub fn new(matrix: ArrayView2<'a, f64>, labels: &[usize]) -> Result<Self> {
        Self::from_features(Features::new(matrix)?, labels.to_vec())
    }

    pub fn from_features(features: Features<'a>, labels: Vec<usize>) -> Result<Self> {
        let rows = features.rows();
        same_length(rows, labels.len(), "labels")?;
        if labels.iter().all_equal() {
            return Err(Error::OneClass);
        }
        let highest = labels.iter().fold(0, |highest, &label| label.max(highest));
        let mut present = vec![false; highest.min(rows) + 1];
        labels.iter().filter(|&&label| label <= rows).for_each(|&label| present[label] = true);
        match present.iter().position(|&seen| !seen) {
            Some(class) => Err(Error::MissingClass(class)),
            None => Ok(Self {
                features,
                labels,
                classes: present.len(),
                weights: vec![1.0; rows],
                groups: (0..rows).collect(),
                monitor: None,
            }),
        }
    }

    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        same_length(self.rows(), weights.len(), "weights")?;
        require(weights.iter().all(|w| (1e-12..=1e12).contains(w)), "weights", "from 1e-12 to 1e12")?;
        Ok(Self { weights, ..self })
    }

    /// Rows with the same number stay on one side of every split, a model's inner ones included.
    pub fn with_groups(self, groups: Vec<usize>) -> Result<Self> {
        same_length(self.rows(), groups.len(), "groups")?;
        Ok(Self { groups, ..self })
    }

    /// Watches a network that is trained on these rows. Parts of them, such as folds, go unwatched.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// The same rows, under the monitor of `other`.
    pub fn watched_like(self, other: &Dataset) -> Self {
        Self { monitor: other.monitor.clone(), ..self }
    }

    pub(crate) fn monitor(&self) -> &dyn Monitor {
        self.monitor.as_deref().unwrap_or(&Unwatched)
    }

    /// Multiplies each row's weight by its class's factor.
    pub fn with_class_weights(self, factors: &[f64]) -> Result<Self> {
        require(factors.len() == self.classes, "class_weight", "one number for each class")?;
        let weights = self.weights.iter().zip(&self.labels).map(|(w, &label)| w * factors[label]).collect();
        self.with_weights(weights)
    }

    /// Gives every class the same total weight, keeping the overall total.
    pub fn balanced(self) -> Result<Self> {
        let totals = self.class_totals();
        let share = totals.iter().sum::<f64>() / self.classes as f64;
        self.with_class_weights(&totals.iter().map(|total| share / total).collect_vec())
    }

    /// Divides each row's weight by the size of its group.
    pub fn one_weight_per_group(self) -> Result<Self> {
        let sizes = self.groups.iter().counts();
        let weights =
            self.weights.iter().zip(&self.groups).map(|(weight, group)| weight / sizes[group] as f64).collect();
        self.with_weights(weights)
    }

    /// The same labels, weights and groups on other columns.
    pub fn with_features<'b>(&self, features: Features<'b>) -> Result<Dataset<'b>> {
        same_length(features.rows(), self.rows(), "labels")?;
        Ok(Dataset {
            features,
            labels: self.labels.clone(),
            classes: self.classes,
            weights: self.weights.clone(),
            groups: self.groups.clone(),
            monitor: self.monitor.clone(),
        })
    }

    /// Some of the rows, with the classes among them renumbered, and each one's former number.
    pub fn select_rows(&self, rows: &[usize]) -> Result<(Dataset<'static>, Vec<usize>)> {
        let kept = rows.iter().map(|&row| self.labels[row]).sorted_unstable().dedup().collect_vec();
        let labels = rows.iter().map(|&row| kept.partition_point(|&class| class < self.labels[row])).collect();
        let subset = Dataset::from_features(self.features.select_rows(rows)?, labels)?
            .with_weights(rows.iter().map(|&row| self.weights[row]).collect())?
            .with_groups(rows.iter().map(|&row| self.groups[row]).collect())?;
        Ok((subset, kept))
    }

    /// At most about `limit` rows, drawn so that rare classes keep all of theirs.
    pub fn thinned(&self, limit: usize, seed: u64) -> Result<Cow<'_, Dataset<'a>>> {
        if self.rows() <= limit {
            return Ok(Cow::Borrowed(self));
        }
        let mut random = generator(seed, 0);
        let mut kept = Vec::new();
        let by_size = members(&self.labels).into_iter().sorted_by_key(Vec::len);
        for (rows, classes_left) in by_size.zip((1..=self.classes).rev()) {
            kept.extend(rows.choose_multiple(&mut random, (limit.saturating_sub(kept.len()) / classes_left).max(1)));
        }
        kept.sort_unstable();
        Ok(Cow::Owned(self.select_rows(&kept)?.0))
    }

    /// How many groups hold each class.
    pub fn groups_per_class(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes];
        self.labels.iter().zip(&self.groups).unique().for_each(|(&label, _)| counts[label] += 1);
        counts
    }

    pub fn features(&self) -> &Features<'a> {
        &self.features
    }

    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    pub fn columns(&self) -> usize {
        self.features.columns()
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The total weight of each class.
    pub fn class_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.classes];
        self.labels.iter().zip(&self.weights).for_each(|(&label, weight)| totals[label] += weight);
        totals
    }
}
