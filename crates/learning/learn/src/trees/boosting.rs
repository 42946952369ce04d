//! The loop that both kinds of gradient boosting share: log loss, one tree a class in each round.

use rayon::prelude::*;

use super::model::{Tree, Trees};
use crate::contract::ScoreScale;
use crate::dataset::Dataset;
use crate::error::{Result, require, require_count};
use crate::numeric::{sigmoid, softmax, vectorised};

/// What one tree is fitted to, and the scores that it must update.
pub struct Step<'a> {
    /// 1 for the rows of the tree's class and 0 for the rest, less `probabilities`.
    pub residuals: &'a [f64],
    pub probabilities: &'a [f64],
    pub scores: &'a mut [f64],
    /// Counts the trees.
    pub number: usize,
}

/// `grow` returns a tree of one value a leaf, and the gain of each column.
pub fn boost(
    data: &Dataset,
    rounds: usize,
    learning_rate: f64,
    mut grow: impl FnMut(Step) -> (Tree, Vec<f64>),
) -> Result<Trees> {
    require_count(rounds, "rounds")?;
    require(learning_rate > 0.0 && learning_rate <= 10.0, "learning_rate", "above 0 and up to 10")?;
    let mut model = Trees::new(data, ScoreScale::Margin);
    let totals = data.class_totals();
    model.base = totals.iter().map(|total| (total / totals[0]).ln()).collect();
    // Of two classes, the first keeps a score of 0.
    let boosted = usize::from(data.classes() == 2)..data.classes();
    let mut scores: Vec<Vec<f64>> = boosted.clone().map(|class| vec![model.base[class]; data.rows()]).collect();
    let mut probabilities = scores.clone();
    let mut residuals = vec![0.0; data.rows()];
    for _ in 0..rounds {
        update_probabilities(&mut probabilities, &scores);
        for ((class, scores), probabilities) in boosted.clone().zip(&mut scores).zip(&probabilities) {
            vectorised!(for ((residual, &label), probability) in
                residuals.iter_mut().zip(data.labels()).zip(probabilities)
            {
                *residual = f64::from(label == class) - probability;
            });
            let (mut tree, gains) =
                grow(Step { residuals: &residuals, probabilities, scores, number: model.trees.len() });
            tree.first_class = class;
            model.push(tree, &gains);
        }
    }
    Ok(model)
}

fn update_probabilities(probabilities: &mut [Vec<f64>], scores: &[Vec<f64>]) {
    const BLOCK: usize = 16_384;
    if let ([probabilities], [scores]) = (&mut *probabilities, scores) {
        probabilities.par_chunks_mut(BLOCK).zip(scores.par_chunks(BLOCK)).for_each(|(probabilities, scores)| {
            vectorised!(for (probability, &score) in probabilities.iter_mut().zip(scores) {
                *probability = sigmoid(score);
            })
        });
        return;
    }
    let mut row_scores = vec![0.0; scores.len()];
    for row in 0..scores[0].len() {
        row_scores.iter_mut().zip(scores).for_each(|(score, class)| *score = class[row]);
        softmax(&mut row_scores);
        probabilities.iter_mut().zip(&row_scores).for_each(|(class, &probability)| class[row] = probability);
    }
}
