//! Training as a caller sees it: stopping, resuming, storing, and the papers' sizes.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use laocoon_neural::{
    Architecture, Error, Examples, Gan, GanKind, InMemory, Monitor, Network, Progress, Result, Rows, TrainedNetwork,
    Unwatched, energy_distance,
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SAMPLES: usize = 250;
const BUMP: std::ops::Range<usize> = 200..220;

/// Noise from -1 to 1. Rows of class 1 are higher over [`BUMP`].
struct Traces {
    values: Vec<f64>,
    labels: Vec<usize>,
    weights: Vec<f64>,
}

impl Traces {
    fn new(count: usize, height: f64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let raised = |at: usize| at / SAMPLES % 2 == 1 && BUMP.contains(&(at % SAMPLES));
        let values =
            (0..count * SAMPLES).map(|at| random.random_range(-1.0..1.0) + height * f64::from(raised(at))).collect();
        Self { values, labels: (0..count).map(|row| row % 2).collect(), weights: vec![1.0; count] }
    }

    fn examples(&self) -> Examples<'_> {
        Examples { rows: self, labels: &self.labels, weights: &self.weights, held_out: &[] }
    }
}

/// Through the buffer, as a file is read.
impl Rows for Traces {
    fn count(&self) -> usize {
        self.labels.len()
    }

    fn columns(&self) -> usize {
        SAMPLES
    }

    fn row<'a>(&'a self, index: usize, buffer: &'a mut [f64]) -> Result<&'a [f64]> {
        let row = self.values.get(index * SAMPLES..(index + 1) * SAMPLES).ok_or(Error::Storage("cut short".into()))?;
        buffer.copy_from_slice(row);
        Ok(buffer)
    }
}

#[derive(Debug, Default)]
struct Watcher {
    stop_at: Option<usize>,
    resume: Option<Vec<u8>>,
    done: AtomicUsize,
    saved: Mutex<Option<Vec<u8>>>,
}

impl Watcher {
    fn stopping_at(minibatch: usize) -> Self {
        Self { stop_at: Some(minibatch), ..Self::default() }
    }

    fn resumed(self) -> Self {
        Self { resume: Some(self.saved.into_inner().unwrap().expect("a checkpoint")), ..Self::default() }
    }
}

impl Monitor for Watcher {
    fn progress(&self, progress: Progress) {
        self.done.store(progress.done, Ordering::Relaxed);
    }

    fn interrupted(&self) -> bool {
        self.stop_at == Some(self.done.load(Ordering::Relaxed))
    }

    fn resume_from(&self) -> Option<&[u8]> {
        self.resume.as_deref()
    }

    fn wants_checkpoint(&self, stopping: bool) -> bool {
        stopping
    }

    fn save(&self, checkpoint: &[u8]) {
        *self.saved.lock().unwrap() = Some(checkpoint.to_vec());
    }
}

fn network(architecture: Architecture, epochs: usize) -> Network {
    Network { epochs, ..Network::new(architecture) }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn every_network_finds_a_bump_and_attention_points_at_it() {
    let train = Traces::new(400, 1.0, 1);
    let test = Traces::new(200, 1.0, 2);
    for architecture in Architecture::ALL {
        let model = network(architecture, 12).train(train.examples(), 0, &Unwatched).unwrap();
        let logits = model.logits(&test).unwrap();
        let right = logits.chunks(2).zip(&test.labels).filter(|&(pair, &label)| pair[label] > pair[1 - label]).count();
        assert!(right >= 190, "{architecture:?}: {right} of 200");
        assert_eq!(model.attention().is_some(), architecture.name().ends_with("attention"));
        if let Some(attention) = model.attention() {
            let mean = |weights: &[f64]| weights.iter().sum::<f64>() / weights.len() as f64;
            assert_eq!(attention.len(), SAMPLES);
            let lead = mean(&attention[BUMP]) / mean(&attention[..100]);
            assert!(
                lead > if architecture == Architecture::CnnAttention { 2.0 } else { 1.0 },
                "{architecture:?}: {lead}"
            );
        }
    }
}

#[test]
fn chosen_hidden_layers_are_built_stored_and_bound_to_their_checkpoint() {
    let traces = Traces::new(40, 1.0, 1);
    let usual = network(Architecture::Mlp, 3);
    let deep = Network { hidden: Some("30+30+30".parse().unwrap()), ..usual.clone() };
    let model = deep.train(traces.examples(), 0, &Unwatched).unwrap();
    let bytes = model.to_safetensors();
    let file = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(file.tensor("dense3.weight").unwrap().shape(), [30, 30]);
    assert!(TrainedNetwork::from_safetensors(&bytes).unwrap() == model);
    let watcher = Watcher::stopping_at(4);
    deep.train(traces.examples(), 0, &watcher).unwrap_err();
    assert!(usual.train(traces.examples(), 0, &watcher.resumed()).is_err());
}

#[test]
fn resuming_gives_the_model_of_unbroken_training_at_any_thread_count() {
    let traces = Traces::new(100, 1.0, 1);
    let settings = network(Architecture::CnnAttention, 4);
    let whole = on_threads(1, || settings.train(traces.examples(), 7, &Unwatched)).unwrap();
    let watcher = Watcher::stopping_at(10);
    let stopped = on_threads(5, || settings.train(traces.examples(), 7, &watcher));
    assert_eq!(stopped, Err(Error::Interrupted { completed: 2, unit: "epochs" }));
    let watcher = watcher.resumed();
    assert!(on_threads(3, || settings.train(traces.examples(), 7, &watcher)).unwrap() == whole);
    assert_eq!(settings.train(traces.examples(), 8, &watcher), Err(Error::OtherCheckpoint));
    assert_eq!(settings.train(Traces::new(100, 1.0, 2).examples(), 7, &watcher), Err(Error::OtherCheckpoint));
}

#[test]
fn a_diverging_loss_stops_and_keeps_the_last_good_epoch() {
    let traces = Traces::new(100, 1.0, 1);
    let sound = network(Architecture::Mlp, 6);
    let watcher = Watcher::stopping_at(10);
    sound.train(traces.examples(), 0, &watcher).unwrap_err();
    let watcher = watcher.resumed();
    let error = Network { learning_rate: 1e4, ..sound.clone() }.train(traces.examples(), 0, &watcher).unwrap_err();
    assert!(matches!(error, Error::Diverged { completed: 2, .. }), "{error}");
    assert!(sound.train(traces.examples(), 0, &watcher.resumed()) == sound.train(traces.examples(), 0, &Unwatched));
}

#[test]
fn early_stopping_keeps_the_best_epoch() {
    let noise = Traces::new(120, 0.0, 1);
    let held_out = Vec::from_iter(80..120);
    let examples = Examples { held_out: &held_out, ..noise.examples() };
    let stopped = Network { patience: 3, ..network(Architecture::Mlp, 50) }.train(examples, 0, &Unwatched).unwrap();
    let best = stopped.history().best().unwrap().reached;
    assert_eq!(stopped.history().rounds.len(), best + 3);
    assert_eq!(
        stopped.logits(&noise),
        network(Architecture::Mlp, best).train(examples, 0, &Unwatched).unwrap().logits(&noise)
    );
}

#[test]
fn weights_survive_safetensors_and_damage_is_refused() {
    let traces = Traces::new(20, 1.0, 1);
    let model = network(Architecture::CnnAttention, 1).train(traces.examples(), 0, &Unwatched).unwrap();
    let mut bytes = model.to_safetensors();
    assert!(TrainedNetwork::from_safetensors(&bytes).unwrap() == model);
    assert_eq!(
        safetensors::SafeTensors::deserialize(&bytes).unwrap().tensor("conv2.weight").unwrap().shape(),
        [64, 4, 16]
    );
    for cut in [0, 7, 100, bytes.len() - 1] {
        assert!(matches!(TrainedNetwork::from_safetensors(&bytes[..cut]), Err(Error::Damaged(_))));
    }
    *bytes.last_chunk_mut().unwrap() = f32::NAN.to_le_bytes();
    assert!(matches!(TrainedNetwork::from_safetensors(&bytes), Err(Error::Damaged(_))));
}

#[test]
fn bad_rows_get_their_cause() {
    let mut traces = Traces::new(4, 1.0, 1);
    let train = |architecture, rows: &dyn Rows| {
        let examples = Examples { rows, labels: &[0, 1, 0, 1], weights: &[1.0; 4], held_out: &[] };
        network(architecture, 1).train(examples, 0, &Unwatched).map(|_| ())
    };
    let first = |columns| InMemory { values: &traces.values[..4 * columns], columns };
    assert_eq!(train(Architecture::Cnn, &first(109)), Err(Error::TooShort { network: "cnn", needed: 110, found: 109 }));
    assert_eq!(
        (train(Architecture::CnnAttention, &first(110)), train(Architecture::MlpAttention, &first(1))),
        (Ok(()), Ok(()))
    );
    traces.values[3 * SAMPLES + 1] = f64::INFINITY;
    assert!(matches!(train(Architecture::Mlp, &traces), Err(Error::BadValue { row: 4, column: 2, .. })));
    traces.values.pop();
    assert_eq!(train(Architecture::Mlp, &traces), Err(Error::Storage("cut short".into())));
}

#[test]
fn parameter_counts_are_those_of_the_papers_tables() {
    for kind in GanKind::ALL {
        let [generator, discriminator] = if kind.is_conditional() { [1664, 6656] } else { [1536, 6144] };
        assert_eq!(kind.parameters(11, 2), [[generator, 33_024, 131_584, 5643], [discriminator, 131_328, 32_896, 129]]);
    }
}

/// Three classes, each a small square in a place of its own.
fn squares() -> (Vec<f64>, Vec<usize>) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let labels = Vec::from_iter((0..150).map(|row| row / 50));
    let corners = labels.iter().flat_map(|&label| [[-1.0, -1.0], [1.0, -0.5], [0.0, 1.0]][label]);
    (corners.map(|corner| corner + random.random_range(-0.3..0.3)).collect(), labels)
}

#[test]
fn every_gan_learns_each_class() {
    let (values, labels) = squares();
    for kind in GanKind::ALL {
        let gan = Gan { steps: 400, batch_size: 32, ..Gan::new(kind) };
        let generator = gan.train(InMemory { values: &values, columns: 2 }, &labels, 0, &Unwatched).unwrap();
        for (class, real) in values.chunks(100).enumerate() {
            let fake = Vec::from_iter(generator.sample(class, 100, 1).unwrap().into_iter().map(f64::from));
            // Two of the squares are more than 3 apart by this measure.
            let distance = energy_distance(real, &fake, 2);
            assert!(distance < 0.5, "{kind:?}, class {class}: {distance}");
        }
    }
}

#[test]
fn a_gan_resumes_exactly_and_reports_divergence() {
    let (values, labels) = squares();
    let real = InMemory { values: &values, columns: 2 };
    let gan = Gan { steps: 130, batch_size: 16, ..Gan::new(GanKind::Wcgan) };
    let sample = |monitor: &dyn Monitor| gan.train(real, &labels, 3, monitor)?.sample(1, 70, 0);
    let watcher = Watcher::stopping_at(110);
    assert_eq!(sample(&watcher), Err(Error::Interrupted { completed: 100, unit: "steps" }));
    assert_eq!(on_threads(3, || sample(&watcher.resumed())).unwrap(), on_threads(1, || sample(&Unwatched)).unwrap());
    for kind in GanKind::ALL {
        let wild = Gan { kind, learning_rate: 10.0, ..gan }.train(real, &labels, 3, &Unwatched);
        assert!(matches!(wild, Err(Error::Diverged { completed: 0, .. })), "{kind:?}");
    }
}
