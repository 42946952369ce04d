//! Traces that stay on disk, against the same traces in memory.

use laocoon_learn::Recipe;
use laocoon_learn::conformance::blobs;
use laocoon_learn::select::{Method, Selector};
use laocoon_learn::validate::{Metric, Scheme};
use laocoon_traces::{Capture, InMemory, Preprocessing, TraceSet};
use laocoon_train::{Detector, EvaluationOptions, LabelOptions, Labelled, Streamed, TrainOptions, evaluate, select};

use crate::tables::{assert_mentions, labelled};

const SAMPLES: usize = 40;
const TRACES: usize = 120;

/// Twenty chips of six traces of noise. Odd chips are raised by `effect` at samples 7 and 30.
fn traces(effect: f64) -> TraceSet {
    let noise = blobs(TRACES * SAMPLES, 2, 0.0, 1).0.column(0).to_vec();
    let capture = |(chip, noise): (usize, &[f64])| {
        let raised = |(place, value): (usize, &f64)| {
            if chip % 2 == 1 && [7, 30].contains(&(place % SAMPLES)) { value + effect } else { *value }
        };
        let source = InMemory::new(noise.iter().enumerate().map(raised).collect(), SAMPLES);
        Capture::new(&format!("c{chip}"), Some(["clean", "trojan"][chip % 2]), None, source)
    };
    TraceSet::join(noise.chunks(6 * SAMPLES).enumerate().map(capture)).unwrap()
}

fn on_disk(traces: &TraceSet, most_values: usize) -> Labelled {
    let preprocessing = Preprocessing::fit(&[], traces).unwrap();
    Streamed::new(traces.clone(), preprocessing, LabelOptions::default()).unwrap().into_labelled(most_values).unwrap()
}

fn in_memory(traces: &TraceSet) -> Labelled {
    labelled(&traces.to_table().unwrap())
}

#[test]
fn with_room_to_spare_the_figures_are_those_from_memory() {
    let traces = traces(1.0);
    let recipes =
        [Recipe::named("logistic").unwrap(), Recipe::named("mlp").unwrap().with_setting("epochs", "2").unwrap()];
    let options = EvaluationOptions { learning_curves: true, ..EvaluationOptions::default() };
    for selector in [None, Some(Selector::of(Method::Mrmr))] {
        let [streamed, loaded] = [on_disk(&traces, usize::MAX), in_memory(&traces)]
            .map(|labelled| evaluate(&labelled.with_selector(selector.clone()), &recipes, options).unwrap());
        assert_eq!(streamed.models, loaded.models);
        assert_eq!(streamed.predictions, loaded.predictions);
    }
}

#[test]
fn a_shortlist_keeps_what_the_filters_find() {
    let traces = traces(3.0);
    let selected = |labelled: &Labelled, method| {
        select(labelled, &Selector::of(method), Some(Scheme::folds(5)), 0, &|_, _| {}).unwrap()
    };
    let streamed = on_disk(&traces, 10 * TRACES);
    assert_eq!(selected(&streamed, Method::TopT).selected, selected(&in_memory(&traces), Method::TopT).selected);
    let found = selected(&streamed, Method::Auto);
    assert_eq!(found.selected, ["s7", "s30"]);
    assert_mentions(&found.warnings, "among the 10 samples");
    assert_mentions(&found.warnings, "only 30 traces");

    let selecting = streamed.with_selector(Some(Selector::default()));
    let detector = Detector::train(&selecting, &Recipe::named("logistic").unwrap(), TrainOptions::default()).unwrap();
    assert_eq!(detector.columns(), ["s7", "s30"]);
    assert_eq!(detector.calibration_chips(), 10);
}

#[test]
fn a_shortlist_of_noise_does_no_better_than_guessing() {
    let streamed = on_disk(&traces(0.0), 8 * TRACES).with_selector(Some(Selector::of(Method::TopT)));
    let evaluation = evaluate(&streamed, &[Recipe::named("logistic").unwrap()], EvaluationOptions::default()).unwrap();
    assert!(evaluation.models[0].scorecard.metrics[&Metric::Accuracy].low < 0.5);
}

#[test]
fn traces_are_predicted_as_their_table_is() {
    let training = traces(3.0);
    for selector in [None, Some(Selector::of(Method::TopT))] {
        let labelled = in_memory(&training).with_selector(selector);
        let detector =
            Detector::train(&labelled, &Recipe::named("logistic").unwrap(), TrainOptions::default()).unwrap();
        for (effect, is_doubtful) in [(2.0, false), (50.0, true)] {
            let lot = traces(effect);
            let predictions = detector.predict_traces(&lot).unwrap();
            assert_eq!(predictions, detector.predict(&lot.to_table().unwrap()).unwrap());
            assert_eq!(predictions.rows[6].doubtful, is_doubtful);
        }
    }
}
