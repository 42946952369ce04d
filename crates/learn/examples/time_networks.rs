//! Times training and inference for `bench/neural_speed.py`.
//!
//! Usage: `time_networks NAME FILE COLUMNS LENGTH SEED`. FILE holds rows of doubles, each a label and then
//! COLUMNS values; LENGTH counts epochs or steps. Prints JSON.

use std::error::Error;
use std::time::Instant;

use laocoon_learn::augment::TableGenerator;
use laocoon_learn::{Classifier, Dataset, Features, Learner};
use laocoon_neural::{Architecture, Gan, GanKind, Network};
use serde_json::json;

const GENERATED_ROWS: usize = 20_000;

/// The shortest of several runs.
fn fastest<T, E>(run: impl Fn() -> Result<T, E>) -> Result<f64, E> {
    (0..5).try_fold(f64::MAX, |best, _| {
        let start = Instant::now();
        run().map(|_| best.min(start.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [name, file, columns, length, seed] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("expected NAME FILE COLUMNS LENGTH SEED".into());
    };
    let (columns, length, seed): (usize, usize, u64) = (columns.parse()?, length.parse()?, seed.parse()?);
    let table: Vec<f64> = std::fs::read(file)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    let rows = Features::from_rows(table.chunks(columns + 1).flat_map(|row| &row[1..]).copied().collect(), columns)?;
    let data = Dataset::from_features(rows, table.chunks(columns + 1).map(|row| row[0] as usize).collect())?;

    let start = Instant::now();
    let (training, inference, history) = match Architecture::ALL.into_iter().find(|known| known.name() == name) {
        Some(architecture) => {
            let model = Network { epochs: length, patience: 0, ..Network::new(architecture) }.fit(&data, seed)?;
            (start.elapsed(), fastest(|| model.scores_of(data.features()))?, model.history().clone())
        }
        None => {
            let kind = GanKind::ALL.into_iter().find(|known| known.name() == name).ok_or("unknown network")?;
            let generator = TableGenerator::fit(&Gan { steps: length, ..Gan::new(kind) }, &data, seed)?;
            (
                start.elapsed(),
                fastest(|| generator.sample(&[GENERATED_ROWS / 2; 2], seed))?,
                generator.history().clone(),
            )
        }
    };
    let last = history.rounds.last().ok_or("no rounds")?;
    println!(
        "{}",
        json!({"training": training.as_secs_f64(), "inference": inference, "loss": last.discriminator_loss.unwrap_or(last.loss)})
    );
    Ok(())
}
