//! The part of each trace that its plaintext and key explain, if the chip runs AES-128.
//!
//! Each cell is regressed on the few Hamming weights and distances of the cipher's states that it clearly follows.
//! For another cipher none stands out, and nothing is taken away.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_tables::ReadError;
use laocoon_traces::{AesRound, Capture, Stimuli, TraceSource};
use ndarray::{Array2, ArrayView1, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::aligned::AlignedTraces;
use super::loader::Loader;
use super::null_model::normal_equivalent;
use super::template::{Alignment, Template};
use super::vectors::{add_scaled, binned, level, product};
use super::view::View;

/// The weight of each byte, and of all, in: the plaintext, the ciphertext, and eight words of each round.
const PREDICTORS: usize = 17 * (2 + 8 * 10);
/// The most captures, traces and samples to learn from, and the fewest traces.
const MOST_CAPTURES: usize = 16;
const MOST_TRACES: usize = 1024;
const MOST_SAMPLES: usize = 1 << 24;
const LEAST_FREEDOM: usize = 16;
const MOST_TERMS: usize = 12;
/// The normal score that admits a predictor to a cell; a lower one does for a predictor of a cell this near.
const ENTRY_SCORE: f64 = 4.5;
const NEIGHBOUR_SCORE: f64 = 2.5;
const NEIGHBOURS: usize = 8;
/// Chance alone explains far less of the variance than this.
const LEAST_EXPLAINED: f64 = 0.03;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Leakage {
    /// For each cell, its predictors and their sizes at the template's gain.
    terms: Vec<Vec<(usize, f32)>>,
    needs_key: bool,
    /// The share of the variance between traces that it explained, in the traces that it was learned from.
    pub explained: f64,
}

fn block(bytes: Option<&Array2<u8>>, trace: usize) -> Option<u128> {
    Some(u128::from_be_bytes(bytes?.row(trace).to_vec().try_into().ok()?))
}

/// About their means for random data. Without a key, all but the plaintext's are zero.
fn predictors(stimuli: &Stimuli, trace: usize) -> Option<Vec<f32>> {
    let plaintext = block(stimuli.plaintexts.as_ref(), trace)?;
    let mut words = vec![plaintext];
    if let Some(key) = block(stimuli.keys.as_ref(), trace) {
        let rounds = AesRound::all(plaintext, key);
        // A narrow bus carries a state's bytes one after another.
        let on_bus = |word: u128| word ^ word.rotate_right(8);
        for round in &rounds {
            let AesRound { input, substituted, mixed, key } = *round;
            words.extend([input, substituted, mixed, key]);
            words.extend([input ^ substituted, input ^ round.output(), on_bus(input), on_bus(substituted)]);
        }
        words.push(rounds[9].output());
    }
    let mut weights = Vec::with_capacity(PREDICTORS);
    for word in words {
        weights.extend(word.to_be_bytes().map(|byte| byte.count_ones() as f32 - 4.0));
        weights.push(word.count_ones() as f32 - 64.0);
    }
    weights.resize(PREDICTORS, 0.0);
    Some(weights)
}

fn gain(view: &View, cells: &[f32]) -> f32 {
    product(&view.shape, cells) / product(&view.shape, &view.shape).max(f32::MIN_POSITIVE)
}

/// The rows about their mean.
fn centred_rows(values: Vec<f32>, rows: usize) -> Array2<f32> {
    let matrix = Array2::from_shape_vec((rows, values.len() / rows), values).expect("rows are complete");
    &matrix - &matrix.mean_axis(Axis(0)).expect("there are rows")
}

impl Leakage {
    /// `None` unless all the clean captures have plaintexts, and those explain something.
    pub fn learn(captures: &[Capture], template: &Template, view: &View) -> Result<Option<Self>, ReadError> {
        let chosen = captures.iter().step_by(captures.len().div_ceil(MOST_CAPTURES)).collect_vec();
        let each = (MOST_SAMPLES / template.shape.len()).min(MOST_TRACES) / chosen.len();
        let mut inputs = Array2::zeros((0, PREDICTORS));
        let mut outputs = Array2::zeros((0, view.features.cells));
        if template.alignment == Alignment::None || each < 2 {
            return Ok(None);
        }
        for capture in &chosen {
            let count = capture.traces.info().traces.min(each);
            let stimuli = capture.traces.stimuli_of(0..count)?;
            let Some(all) = (0..count).map(|trace| predictors(&stimuli, trace)).collect::<Option<Vec<_>>>() else {
                return Ok(None);
            };
            let mut weights = Vec::new();
            let mut residuals = Vec::new();
            let mut gains = Vec::new();
            AlignedTraces::new(Loader::new(&capture.traces), template)?.for_each(count, |trace| {
                let mut cells = binned(trace.samples, view.bin);
                gains.push(gain(view, &cells));
                view.remove_bench(&mut cells);
                residuals.extend(cells);
                weights.extend_from_slice(&all[trace.number]);
            })?;
            if level(&gains) > 0.0 {
                let residuals = centred_rows(residuals, gains.len()) / level(&gains);
                inputs.append(Axis(0), centred_rows(weights, gains.len()).view()).expect("the rows fit");
                outputs.append(Axis(0), residuals.view()).expect("the rows fit");
            }
        }
        let freedom = inputs.nrows().saturating_sub(chosen.len());
        Ok(if freedom < LEAST_FREEDOM { None } else { Self::regress(&inputs, &outputs, freedom) })
    }

    fn regress(inputs: &Array2<f32>, outputs: &Array2<f32>, freedom: usize) -> Option<Self> {
        let selection = Selection { gram: inputs.t().dot(inputs), freedom };
        let products = outputs.t().dot(inputs);
        let energies = outputs.columns().into_iter().map(|cell| cell.dot(&cell)).collect_vec();
        let cells = || (0..energies.len()).into_par_iter();
        let select = |cell: usize, known: &HashSet<usize>| selection.select(products.row(cell), energies[cell], known);
        let plain: Vec<_> = cells().map(|cell| select(cell, &HashSet::new()).0).collect();
        // A pulse has a tail, in which its predictor is too faint to be found alone.
        let with_neighbours = |cell: usize| {
            let near = &plain[cell.saturating_sub(NEIGHBOURS)..plain.len().min(cell + NEIGHBOURS + 1)];
            select(cell, &near.iter().flatten().map(|term| term.0).collect())
        };
        let (terms, explained): (Vec<Vec<_>>, Vec<f32>) = cells().map(with_neighbours).unzip();
        let explained = f64::from(explained.iter().sum::<f32>() / energies.iter().sum::<f32>());
        let needs_key = terms.iter().flatten().any(|&(predictor, _)| predictor >= 17);
        if explained > LEAST_EXPLAINED { Some(Self { terms, needs_key, explained }) } else { None }
    }

    pub fn applies_to(&self, stimuli: &Stimuli) -> bool {
        predictors(stimuli, 0).is_some() && (!self.needs_key || block(stimuli.keys.as_ref(), 0).is_some())
    }

    /// Takes out of an aligned trace how its data makes it differ from the mean over random data.
    pub fn remove(&self, stimuli: &Stimuli, trace: usize, view: &View, cells: &mut [f32]) {
        let Some(weights) = predictors(stimuli, trace) else { return };
        let gain = gain(view, cells);
        for (cell, terms) in cells.iter_mut().zip(&self.terms) {
            *cell -= gain * terms.iter().map(|&(predictor, size)| size * weights[predictor]).sum::<f32>();
        }
    }
}

/// Forward selection, from the predictors' products with each other.
struct Selection {
    gram: Array2<f32>,
    freedom: usize,
}

impl Selection {
    /// A cell's terms, and how much of its `energy` they explain. `products` are the cell's with each predictor.
    fn select(&self, products: ArrayView1<f32>, energy: f32, known: &HashSet<usize>) -> (Vec<(usize, f32)>, f32) {
        // Of each predictor, as far as the chosen ones leave it: its product with the cell, and with itself.
        let mut products = products.to_vec();
        let mut squares = self.gram.diag().to_vec();
        // For each chosen one: its number, the cell's part along what was new in it, and every predictor's.
        let mut chosen: Vec<(usize, f32, Vec<f32>)> = Vec::new();
        let mut left = energy;
        while chosen.len() < MOST_TERMS.min(self.freedom / 6) {
            let gain = |predictor: usize| {
                let is_new = squares[predictor] > 1e-3 * self.gram[(predictor, predictor)] + 1e-3;
                if is_new { products[predictor].powi(2) / squares[predictor] } else { 0.0 }
            };
            let freedom = (self.freedom - chosen.len() - 1) as f64;
            let passes = |predictor: usize, least: f64| {
                let square = f64::from(gain(predictor)) * freedom / f64::from(left - gain(predictor)).max(0.0);
                normal_equivalent(square, freedom) > least
            };
            let by_gain = |a: &usize, b: &usize| gain(*a).total_cmp(&gain(*b)).then(b.cmp(a));
            let best = (0..PREDICTORS).max_by(by_gain).filter(|&best| passes(best, ENTRY_SCORE));
            let best_known = || known.iter().copied().max_by(by_gain).filter(|&best| passes(best, NEIGHBOUR_SCORE));
            let Some(predictor) = best.or_else(best_known) else { break };
            let length = squares[predictor].sqrt();
            let mut parts = self.gram.row(predictor).to_vec();
            chosen.iter().for_each(|(_, _, earlier)| add_scaled(&mut parts, -earlier[predictor], earlier));
            parts.iter_mut().for_each(|part| *part /= length);
            let own = products[predictor] / length;
            add_scaled(&mut products, -own, &parts);
            squares.iter_mut().zip(&parts).for_each(|(square, part)| *square -= part * part);
            left -= own * own;
            chosen.push((predictor, own, parts));
        }
        let mut terms: Vec<(usize, f32)> = Vec::new();
        for (predictor, own, parts) in chosen.iter().rev() {
            let of_later: f32 = terms.iter().map(|&(later, size)| size * parts[later]).sum();
            terms.push((*predictor, (own - of_later) / parts[*predictor]));
        }
        (terms, energy - left)
    }
}
