//! Runs one job for the checks and benchmarks, which compare this crate with scikit-learn.
//!
//! The job is JSON on standard input; its matrices are files of little-endian doubles, row by row.
//! The answer is JSON: the result, and the fastest time of its repeats, which leaves out the files.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use laocoon_learn::cluster::{Agnes, Cluster, Clusterer, KMeans, Linkage, Spectral, Start, silhouettes};
use laocoon_learn::validate::{Metric, Outcomes};
use laocoon_learn::{Classifier, Components, Dataset, Learner, Pca, Pipeline, Scaler, Scaling, best_classes};
use ndarray::Array2;
use serde::Deserialize;
use serde_json::{Value, json};

/// As in the program itself.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Deserialize)]
struct Job {
    task: Task,
    rows: PathBuf,
    columns: usize,
    test_rows: Option<PathBuf>,
    #[serde(default)]
    labels: Vec<usize>,
    #[serde(default)]
    seed: u64,
    /// Repeat until this many seconds have passed.
    #[serde(default)]
    patience: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Classify(Pipeline),
    Scale(Scaling),
    Pca(Components),
    KMeans {
        clusters: usize,
        plus_plus: bool,
    },
    Agnes {
        clusters: usize,
        linkage: String,
    },
    Spectral {
        clusters: usize,
        gamma: Option<f64>,
    },
    Som {
        clusters: usize,
    },
    Silhouettes,
    /// The rows are scores.
    Metrics,
}

type Answer = Result<Box<dyn FnOnce() -> Value>, Box<dyn Error>>;

/// Puts off making the JSON until the clock has stopped.
fn answer(result: impl serde::Serialize + 'static) -> Answer {
    Ok(Box::new(move || json!(result)))
}

fn run(job: &Job, rows: &Array2<f64>, test: &Array2<f64>) -> Answer {
    let rows = rows.view();
    let test = test.view();
    match &job.task {
        Task::Classify(pipeline) => {
            let model = pipeline.fit(&Dataset::new(rows, &job.labels)?, job.seed)?;
            let scores = model.scores(test)?;
            answer((best_classes(scores.view()), scores, model.importance()))
        }
        Task::Scale(scaling) => answer(Scaler::fit(*scaling, rows)?.transform(test)?),
        Task::Pca(keep) => answer(Pca::fit(rows, *keep)?.transform(test)?),
        &Task::KMeans { clusters, plus_plus } => {
            let start = if plus_plus { Start::PlusPlus } else { Start::Random };
            let fitted = KMeans { start, ..KMeans::default() }.fit(rows, clusters, job.seed)?;
            answer((fitted.labels, fitted.inertia))
        }
        Task::Agnes { clusters, linkage } => {
            let linkage = match linkage.as_str() {
                "ward" => Linkage::Ward,
                "average" => Linkage::Average,
                "complete" => Linkage::Complete,
                "single" => Linkage::Single,
                other => return Err(format!("no linkage `{other}`").into()),
            };
            answer(Agnes { linkage }.cluster(rows, *clusters, job.seed)?)
        }
        &Task::Spectral { clusters, gamma } => answer(Spectral { gamma }.cluster(rows, clusters, job.seed)?),
        Task::Som { clusters } => answer(Clusterer::Som.cluster(rows, *clusters, job.seed)?),
        Task::Silhouettes => answer(silhouettes(rows, &job.labels)?),
        Task::Metrics => {
            let mut outcomes = Outcomes::new(job.columns);
            outcomes.add(&Dataset::new(rows, &job.labels)?, &Vec::from_iter(0..rows.nrows()), rows);
            answer(Metric::ALL.map(|metric| (metric, outcomes.value(metric))))
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let job: Job = serde_json::from_reader(std::io::stdin().lock())?;
    let read = |path: &PathBuf| -> Result<Array2<f64>, Box<dyn Error>> {
        let values: Vec<f64> =
            std::fs::read(path)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
        Ok(Array2::from_shape_vec((values.len() / job.columns, job.columns), values)?)
    };
    let rows = read(&job.rows)?;
    let test = read(job.test_rows.as_ref().unwrap_or(&job.rows))?;
    let begun = Instant::now();
    let mut seconds = f64::MAX;
    loop {
        let start = Instant::now();
        let result = run(&job, &rows, &test)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        if begun.elapsed().as_secs_f64() >= job.patience {
            println!("{}", json!({ "seconds": seconds, "result": result() }));
            return Ok(());
        }
    }
}
