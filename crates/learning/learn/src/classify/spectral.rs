//! A classifier for noisy traces of a clocked circuit.
//!
//! Noise spreads over all frequencies, while switching gathers at the clock's harmonics, and there in
//! a few directions. So the traces are cut down to those directions, where a small mixture of normal
//! distributions, one for each kind of Trojan, can be fitted well from few rows (Hastie and Tibshirani, 1996).

use itertools::{Itertools, izip};
use rand::Rng;
use rayon::prelude::*;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;
use serde::{Deserialize, Serialize};

use super::mixture::{Normal, fit_mixture};
use crate::contract::{Classifier, Learner, ScoreScale};
use crate::dataset::Dataset;
use crate::error::{Error, Result, consistent, require};
use crate::features::Features;
use crate::numeric::{
    ColumnMoments, add_scaled, centred, column_means, dot, median, multiply, multiply_transposed, scatter, softmax,
    symmetric_eigen,
};
use crate::random::generator;

const FREQUENCIES: std::ops::RangeInclusive<usize> = 8..=128;
const MOST_DIRECTIONS: usize = 64;
/// A frequency is kept if its variance is this many times the noise's,
const LOUD: f64 = 1.25;
/// or if the classes' means differ there this many times more than chance would have them.
const TELLING: f64 = 6.0;
/// Mixtures fitted from different starts are averaged.
const STARTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpectralMixture {
    /// The normal distributions that make up each class but class 0, which has one.
    pub parts: usize,
}

impl Default for SpectralMixture {
    fn default() -> Self {
        Self { parts: 4 }
    }
}

/// A fitted [`SpectralMixture`]. Its scores are log joint densities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Templates {
    centre: Vec<f64>,
    /// Directions among the columns, laid end to end.
    directions: Vec<f64>,
    /// The parts of each class, in the space of those directions.
    classes: Vec<Vec<Normal>>,
}

/// The frequencies that hold more than noise, and the noise's variance in one column.
fn busy_frequencies(data: &Dataset, centre: &[f64]) -> Result<(Vec<usize>, f64)> {
    let fourier = RealFftPlanner::new().plan_fft_forward(data.columns());
    let columns = data.columns() as f64;
    let spectrum = |row: usize| {
        let mut spectrum = fourier.make_output_vec();
        fourier
            .process(&mut centred(data.features().row(row), centre), &mut spectrum)
            .expect("buffers of the plan's size");
        spectrum.into_iter().flat_map(|Complex { re, im }| [re, im])
    };
    let spectra = Features::from_rows(
        (0..data.rows()).into_par_iter().flat_map_iter(spectrum).collect(),
        2 * fourier.complex_len(),
    )?;
    let classes = ColumnMoments::of_sets(&spectra, data.classes(), |row| (data.labels()[row], 1.0));
    let power = |frequency: usize, part: &dyn Fn(&ColumnMoments, usize) -> f64| {
        classes
            .iter()
            .map(|class| class.weight * (part(class, 2 * frequency) + part(class, 2 * frequency + 1)))
            .sum::<f64>()
            / columns
    };
    let frequencies = 0..fourier.complex_len();
    let within = frequencies
        .clone()
        .map(|at| power(at, &|class, place| class.variances[place]) / data.rows() as f64)
        .collect_vec();
    let between = |at| power(at, &|class, place| class.means[place].powi(2)) / (data.classes() - 1) as f64;
    let noise = median(&mut within.clone());
    // With few rows, chance alone spreads the variances further than that.
    let loud = noise * LOUD.max(1.0 + 4.0 / (data.rows() as f64).sqrt());
    let merit = |at: usize| (within[at] / loud).max(between(at) / (TELLING * within[at]));
    let ranked = frequencies
        .map(|at| (merit(at), at))
        .filter(|(merit, _)| !merit.is_nan())
        .sorted_by(|a, b| b.0.total_cmp(&a.0));
    let kept = ranked
        .enumerate()
        .take_while(|(rank, (merit, _))| rank < FREQUENCIES.start() || *merit > 1.0)
        .take(*FREQUENCIES.end());
    Ok((kept.map(|(_, (_, at))| at).collect(), noise))
}

/// A cosine and, where there is one, a sine of each frequency, of length 1 and laid end to end.
fn waves(frequencies: &[usize], columns: usize) -> Vec<f64> {
    let wave = |frequency: usize, shape: fn(f64) -> f64, height: f64| {
        (0..columns)
            .map(move |at| height * shape(std::f64::consts::TAU * (frequency * at % columns) as f64 / columns as f64))
    };
    let both = |&frequency: &usize| {
        let shapes: &[fn(f64) -> f64] =
            if (2 * frequency).is_multiple_of(columns) { &[f64::cos] } else { &[f64::cos, f64::sin] };
        shapes.iter().flat_map(move |&shape| wave(frequency, shape, (shapes.len() as f64 / columns as f64).sqrt()))
    };
    frequencies.iter().flat_map(both).collect()
}

fn project(features: &Features, centre: &[f64], directions: &[f64]) -> Result<Features<'static>> {
    let width = directions.len() / centre.len();
    let fill = |block: &[f64], output: &mut [f64]| {
        multiply_transposed(output, &centred(block, centre), directions, centre.len())
    };
    Features::from_rows(features.map_blocks(64, width, fill), width)
}

/// The directions among centred `rows` that vary more than noise can, then those in which the classes' means still differ.
fn busy_directions(rows: &Features, data: &Dataset, noise: f64) -> Result<Vec<f64>> {
    let count = rows.rows() as f64;
    let width = rows.columns();
    let (sums, mut directions) =
        symmetric_eigen(&scatter(rows.rows(), width, |range| rows.block(range).to_vec()), width)?;
    if sums[0] <= 0.0 {
        return Err(Error::NoVariation);
    }
    // The edge of Marchenko and Pastur's law.
    let edge = (count * noise * (1.0 + (width as f64 / count).sqrt()).powi(2)).max(1e-12 * sums[0]);
    directions.truncate(sums.iter().take_while(|&&sum| sum > edge).count().clamp(1, MOST_DIRECTIONS) * width);
    for ColumnMoments { weight, means: mut rest, .. } in
        ColumnMoments::of_sets(rows, data.classes(), |row| (data.labels()[row], 1.0))
    {
        for direction in directions.chunks_exact(width) {
            let along = dot(&rest, direction);
            add_scaled(&mut rest, -along, direction);
        }
        let square = dot(&rest, &rest);
        let unused = (width - directions.len() / width) as f64;
        let by_chance = unused * noise * (1.0 / weight - 1.0 / count);
        if unused > 0.0 && square > (2.0 * by_chance).max(1e-12 * sums[0] / count) {
            directions.extend(rest.iter().map(|value| value / square.sqrt()));
        }
    }
    Ok(directions)
}

impl Learner for SpectralMixture {
    type Model = Templates;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<Templates> {
        require((1..=64).contains(&self.parts), "parts", "a whole number from 1 to 64")?;
        let centre = column_means(data.features());
        let (frequencies, noise) = busy_frequencies(data, &centre)?;
        if frequencies.is_empty() {
            return Err(Error::NoVariation);
        }
        let waves = waves(&frequencies, data.columns());
        let amplitudes = project(data.features(), &centre, &waves)?;
        let mixes = busy_directions(&amplitudes, data, noise)?;
        let mut directions = vec![0.0; mixes.len() / amplitudes.columns() * data.columns()];
        multiply(&mut directions, &mixes, &waves, amplitudes.columns());

        let reduced = data.with_features(project(data.features(), &centre, &directions)?)?;
        let from_start = |start| {
            let mut random = generator(seed, start);
            fit_mixture(&reduced, self.parts, || random.random())
        };
        let mut classes = vec![Vec::new(); data.classes()];
        for (class, part) in
            (0..STARTS).into_par_iter().map(from_start).collect::<Result<Vec<_>>>()?.into_iter().flatten()
        {
            classes[class].push(part);
        }
        Ok(Templates { centre, directions, classes })
    }
}

impl Classifier for Templates {
    fn columns(&self) -> usize {
        self.centre.len()
    }

    fn classes(&self) -> usize {
        self.classes.len()
    }

    fn scale(&self) -> ScoreScale {
        ScoreScale::Margin
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        Ok(project(features, &self.centre, &self.directions)?.map_rows(self.classes(), |row, scores| {
            for (score, parts) in izip!(scores, &self.classes) {
                *score = softmax(&mut parts.iter().map(|part| part.log_density(row)).collect_vec());
            }
        }))
    }

    fn check(&self) -> Result<()> {
        let width = self.directions.len().checked_div(self.columns()).unwrap_or(0);
        let whole = |parts: &Vec<Normal>| !parts.is_empty() && parts.iter().all(|part| part.has_width(width));
        let sound = width > 0
            && width * self.columns() == self.directions.len()
            && self.classes() > 1
            && self.classes.iter().all(whole);
        consistent(sound, "its templates are malformed")
    }
}
