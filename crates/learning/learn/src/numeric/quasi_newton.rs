//! L-BFGS, in its orthant-wise form (Andrew and Gao, 2007) where there is an L1 penalty.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::{add_scaled, dot, vectorised};

/// The steepest slope that is left: scikit-learn's default.
const TOLERANCE: f64 = 1e-4;
const POLISHED: f64 = 1e-6;
const MEMORY: usize = 20;
const MOST_STEPS: usize = 2000;

/// A step and the change of gradient that came with it.
struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
}

/// Minimises `smooth(x) + Σ l1[i] |x[i]|` from 0, until no slope is steep or no step gains
/// anything; with `polish`, on until they are a hundred times flatter. `smooth` returns its value and gradient.
pub fn minimise(l1: &[f64], polish: bool, smooth: impl Fn(&[f64]) -> (f64, Vec<f64>)) -> Vec<f64> {
    let evaluate = |x: &[f64]| {
        let (value, gradient) = smooth(x);
        (value + x.iter().zip(l1).map(|(x, l1)| x.abs() * l1).sum::<f64>(), gradient)
    };
    let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<f64>>();
    let mut x = vec![0.0; l1.len()];
    let (mut value, mut gradient) = evaluate(&x);
    let mut history = VecDeque::new();
    let mut values = Vec::new();
    for _ in 0..MOST_STEPS {
        let slope: Vec<f64> = (0..x.len()).map(|i| steepest_slope(x[i], gradient[i], l1[i])).collect();
        // Between copies of a column, an L1 penalty leaves a faint slope that takes ages to run out.
        values.push(value);
        let crawling = values.iter().nth_back(5).is_some_and(|earlier| earlier - value < POLISHED * value);
        if slope.iter().all(|slope| slope.abs() <= if polish && !crawling { POLISHED } else { TOLERANCE }) {
            break;
        }
        let free: Vec<usize> = (0..x.len()).filter(|&i| l1[i] == 0.0 || x[i] != 0.0 || slope[i] != 0.0).collect();
        let mut direction = vec![0.0; x.len()];
        free.iter()
            .zip(vectorised!(newton_direction(&slope, &history, &free)))
            .for_each(|(&i, step)| direction[i] = step);
        let attempt = |halvings: i32| {
            let length = 0.5f64.powi(halvings);
            let moved = |i: usize| {
                let next = x[i] + length * direction[i];
                let side = if x[i] == 0.0 { -slope[i] } else { x[i] };
                if l1[i] > 0.0 && next * side <= 0.0 { 0.0 } else { next }
            };
            let next: Vec<f64> = (0..x.len()).map(moved).collect();
            let (next_value, next_gradient) = evaluate(&next);
            let enough = value + 1e-4 * dot(&slope, &difference(&next, &x)).min(0.0);
            if next_value < enough { Some((next, next_value, next_gradient)) } else { None }
        };
        let Some((next, next_value, next_gradient)) = (0..40).find_map(attempt) else {
            if history.is_empty() {
                break;
            }
            history.clear();
            continue;
        };
        history.push_front(Secant { step: difference(&next, &x), change: difference(&next_gradient, &gradient) });
        history.truncate(MEMORY);
        x = next;
        value = next_value;
        gradient = next_gradient;
    }
    x
}

fn steepest_slope(x: f64, gradient: f64, l1: f64) -> f64 {
    if x == 0.0 { gradient - gradient.clamp(-l1, l1) } else { gradient + l1 * x.signum() }
}

fn picked<'a>(values: &'a [f64], places: &[usize]) -> Cow<'a, [f64]> {
    if places.len() == values.len() { values.into() } else { places.iter().map(|&place| values[place]).collect() }
}

/// The two-loop recursion, over the `free` coordinates: those that the L1 penalty does not pin at 0.
#[inline(always)]
fn newton_direction(slope: &[f64], history: &VecDeque<Secant>, free: &[usize]) -> Vec<f64> {
    let mut direction: Vec<f64> = free.iter().map(|&place| -slope[place]).collect();
    let mut used = Vec::new();
    for secant in history {
        let step = picked(&secant.step, free);
        let change = picked(&secant.change, free);
        let curvature = dot(&step, &change);
        if curvature > 1e-12 * dot(&change, &change) {
            let share = dot(&step, &direction) / curvature;
            add_scaled(&mut direction, -share, &change);
            used.push((step, change, curvature, share));
        }
    }
    let scale = used.first().map_or(1.0, |(_, change, curvature, _)| curvature / dot(change, change));
    direction.iter_mut().for_each(|value| *value *= scale);
    for (step, change, curvature, share) in used.iter().rev() {
        let correction = share - dot(change, &direction) / curvature;
        add_scaled(&mut direction, correction, step);
    }
    direction
}
