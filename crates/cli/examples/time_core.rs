//! Times the Rust core on data that is already in memory, for `bench/python_overhead.py`.
//!
//! `time_core JOB MATRIX.npy PARTS` runs the job once for each line on stdin, and prints its seconds. The rows fall
//! into PARTS equal runs, which are the chips or the classes.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Context;
use itertools::Itertools;
use laocoon_learn::{Classifier, Components, Dataset, Learner, Pca, Recipe};
use laocoon_screen::{rings, traces};
use laocoon_tables::{Chip, Lot};
use laocoon_traces::{Capture, InMemory, Order, Statistics, TraceOptions, TraceSet};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let (job, file, parts) = std::env::args().skip(1).collect_tuple().context("expected JOB MATRIX.npy PARTS")?;
    let matrix = TraceSet::open(&[file], &TraceOptions::default(), &|_, _| {})?.to_matrix()?;
    let width = matrix.ncols();
    let height = matrix.nrows() / parts.parse::<usize>()?;
    let parts = || matrix.axis_chunks_iter(ndarray::Axis(0), height).zip(1..).map(|(rows, id)| (rows, format!("{id}")));
    let as_traces = || {
        let samples = |rows: ndarray::ArrayView2<f64>| rows.iter().map(|&value| value as i16).collect();
        TraceSet::join(parts().map(|(rows, id)| Capture::new(&id, None, None, InMemory::new(samples(rows), width))))
    };
    let labels = (0..matrix.nrows()).map(|row| row / height).collect_vec();
    match job.as_str() {
        "statistics" => {
            let traces = as_traces()?;
            time(|| Ok(Statistics::by_label(&traces, Order::First, &|_, _| {})?))
        }
        "screen-traces" => {
            let lot = as_traces()?;
            let inputs = || traces::Inputs { lot: lot.clone(), golden: None, baseline: None };
            time(|| Ok(traces::screen(inputs(), &[], Default::default(), &|_, _| {})?))
        }
        "screen-rings" => {
            let lot = Lot::new(parts().map(|(rows, id)| Chip::new(id, rows.to_owned())).collect());
            time(|| Ok(rings::screen(rings::Inputs::new(lot.clone()), &rings::Settings::default())?))
        }
        "pca" => time(|| Ok(Pca::fit(matrix.view(), Components::Count(10))?.transform(matrix.view())?)),
        model => {
            let recipe = Recipe::named(model)?;
            time(|| Ok(recipe.fit(&Dataset::new(matrix.view(), &labels)?, 0)?.predict(matrix.view())?))
        }
    }
}

fn time<T>(job: impl Fn() -> anyhow::Result<T>) -> anyhow::Result<()> {
    for _ in std::io::stdin().lines() {
        let start = Instant::now();
        black_box(job()?);
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
