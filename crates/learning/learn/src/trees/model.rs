use serde::{Deserialize, Serialize};

use crate::contract::{Classifier, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Result, consistent};
use crate::features::Features;
use crate::numeric::add_scaled;

/// `(column, threshold, child)`: rows above the threshold go to `child + 1`, the rest to `child`.
/// A leaf is its own child, with a threshold that no value passes, so walking needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Node(u32, f64, u32);

/// One tree. A leaf adds its `width` values to the scores from `first_class` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    pub first_class: usize,
    width: usize,
    values: Vec<f64>,
}

impl Tree {
    /// A single leaf, node 0.
    pub fn new(width: usize) -> Self {
        let mut tree = Self { nodes: Vec::new(), first_class: 0, width, values: Vec::new() };
        tree.add_leaf();
        tree
    }

    fn add_leaf(&mut self) {
        self.nodes.push(Node(0, f64::MAX, self.nodes.len() as u32));
        self.values.resize(self.nodes.len() * self.width, 0.0);
    }

    /// Splits a leaf and returns the first of its two children.
    pub fn split(&mut self, leaf: usize, column: usize, threshold: f64) -> usize {
        let child = self.nodes.len();
        self.nodes[leaf] = Node(column as u32, threshold, child as u32);
        self.add_leaf();
        self.add_leaf();
        child
    }

    pub fn values_mut(&mut self, leaf: usize) -> &mut [f64] {
        &mut self.values[leaf * self.width..][..self.width]
    }

    pub fn scale_values(&mut self, factor: f64) {
        self.values.iter_mut().for_each(|value| *value *= factor);
    }

    /// Walks several rows at once, so that their waits for memory overlap.
    fn add_scores(&self, rows: &[f64], columns: usize, scores: &mut [f64], classes: usize) {
        const ABREAST: usize = 8;
        for (rows, scores) in rows.chunks(ABREAST * columns).zip(scores.chunks_mut(ABREAST * classes)) {
            let starts: [usize; ABREAST] = std::array::from_fn(|lane| (lane * columns).min(rows.len() - columns));
            let mut at = [0u32; ABREAST];
            let mut moved = true;
            while moved {
                moved = false;
                for (at, start) in at.iter_mut().zip(starts) {
                    let Node(column, threshold, child) = self.nodes[*at as usize];
                    let next = child + u32::from(rows[start + column as usize] > threshold);
                    moved |= next != *at;
                    *at = next;
                }
            }
            for (scores, leaf) in scores.chunks_exact_mut(classes).zip(at) {
                add_scaled(
                    &mut scores[self.first_class..],
                    1.0,
                    &self.values[leaf as usize * self.width..][..self.width],
                );
            }
        }
    }

    fn is_sound(&self, columns: usize, classes: usize) -> bool {
        let sound = |(index, &Node(column, threshold, child)): (usize, &Node)| {
            let child = child as usize;
            (column as usize) < columns
                && if child == index { threshold == f64::MAX } else { child > index && child + 1 < self.nodes.len() }
        };
        !self.nodes.is_empty()
            && self.first_class.saturating_add(self.width) <= classes
            && self.values.len() == self.nodes.len() * self.width
            && self.nodes.iter().enumerate().all(sound)
    }
}

/// A threshold between two neighbouring values, `low` included below it.
pub(super) fn between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

/// Trees whose leaves add up to the scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trees {
    scale: ScoreScale,
    pub(super) base: Vec<f64>,
    gains: Vec<f64>,
    pub(super) trees: Vec<Tree>,
}

impl Trees {
    pub(super) fn new(data: &Dataset, scale: ScoreScale) -> Self {
        Self { scale, base: vec![0.0; data.classes()], gains: vec![0.0; data.columns()], trees: Vec::new() }
    }

    /// Adds a tree, and the impurity that it removed with each column.
    pub(super) fn push(&mut self, tree: Tree, gains: &[f64]) {
        self.trees.push(tree);
        add_scaled(&mut self.gains, 1.0, gains);
    }
}

/// `gains` rescaled to add up to `total`, unless they are all 0.
pub(super) fn shares(gains: &[f64], total: f64) -> Vec<f64> {
    let sum: f64 = gains.iter().sum();
    gains.iter().map(|gain| if sum > 0.0 { gain / sum * total } else { 0.0 }).collect()
}

impl Classifier for Trees {
    fn columns(&self) -> usize {
        self.gains.len()
    }

    fn classes(&self) -> usize {
        self.base.len()
    }

    fn scale(&self) -> ScoreScale {
        self.scale
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(features.map_blocks(512, self.classes(), |rows, scores| {
            scores.chunks_exact_mut(self.classes()).for_each(|scores| scores.copy_from_slice(&self.base));
            self.trees.iter().for_each(|tree| tree.add_scores(rows, self.columns(), scores, self.classes()));
        }))
    }

    fn check(&self) -> Result<()> {
        let sound = self.classes() > 1 && self.trees.iter().all(|tree| tree.is_sound(self.columns(), self.classes()));
        consistent(sound, "a tree is malformed")
    }

    fn importance(&self) -> Option<Vec<f64>> {
        Some(shares(&self.gains, 1.0))
    }
}
