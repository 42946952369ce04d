use std::sync::{Arc, Mutex};

use laocoon_learn::Recipe;
use laocoon_learn::neural::{Monitor, Progress};
use laocoon_train::{Detector, TrainOptions};
use ndarray::Array2;

use crate::tables::*;

/// Written by the first release after three epochs of [`trained`], with no checksum. Never rewrite it.
const CHECKPOINT_1: &[u8] = include_bytes!("network-1.checkpoint");

#[derive(Default)]
struct Recorder {
    resume: Option<Vec<u8>>,
    minibatches: Mutex<Vec<usize>>,
    saved: Mutex<Vec<u8>>,
}

impl Monitor for Recorder {
    fn progress(&self, progress: Progress) {
        self.minibatches.lock().unwrap().push(progress.done);
    }

    fn resume_from(&self) -> Option<&[u8]> {
        self.resume.as_deref()
    }

    fn wants_checkpoint(&self, stopping: bool) -> bool {
        stopping
    }

    fn save(&self, checkpoint: &[u8]) {
        *self.saved.lock().unwrap() = checkpoint.to_vec();
    }
}

fn resuming(checkpoint: &[u8]) -> Arc<Recorder> {
    Arc::new(Recorder { resume: Some(checkpoint.to_vec()), ..Recorder::default() })
}

/// Five epochs of one minibatch each.
fn trained(recorder: &Arc<Recorder>) -> laocoon_train::Result<Detector> {
    let cell = |(row, column): (usize, usize)| [200 + row * row % 7 - 4 * (row % 2), 210 + row % 5][column] as f64;
    let table = table(Array2::from_shape_fn((24, 2), cell), vec![alternating(24)]);
    let recipe = Recipe::named("mlp")?.with_setting("epochs", "5")?.with_setting("patience", "0")?;
    let options = TrainOptions { validate: false, ..TrainOptions::default() };
    Detector::train(&labelled(&table).with_monitor(recorder.clone()), &recipe, options)
}

#[test]
fn a_checkpoint_of_the_first_release_goes_on_as_if_training_had_never_stopped() {
    let recorder = resuming(CHECKPOINT_1);
    let detectors = [&recorder, &Arc::default()].map(|recorder| trained(recorder).unwrap());
    assert_eq!(*recorder.minibatches.lock().unwrap(), [4, 5]);
    let [resumed, unbroken] = detectors.each_ref().map(|detector| &detector.network().unwrap().history().rounds);
    assert_eq!(resumed.len(), 5);
    for (resumed, unbroken) in resumed.iter().zip(unbroken) {
        // The stored epochs were summed in single precision, perhaps on another processor.
        assert!((resumed.loss - unbroken.loss).abs() < 1e-5, "{resumed:?} for {unbroken:?}");
    }
}

#[test]
fn a_checkpoint_with_a_changed_weight_or_loss_is_refused() {
    let recorder = Arc::<Recorder>::default();
    let unbroken = trained(&recorder).unwrap();
    let saved = recorder.saved.lock().unwrap().clone();
    assert_eq!(trained(&resuming(&saved)).unwrap(), unbroken);

    let first_decimal = saved.windows(3).position(|bytes| bytes == b":0.").unwrap() + 3;
    for place in [first_decimal, saved.len() / 2, saved.len() - 4] {
        let mut changed = saved.clone();
        changed[place] ^= 1;
        assert_refused(trained(&resuming(&changed)), "checksum");
    }
}
