use std::f64::consts::TAU;

use approx::assert_relative_eq;
use laocoon_traces::{Capture, InMemory, Preprocessing, Step, TraceSet, TraceSource};

use crate::support::*;

fn set(chips: &[&[Vec<f64>]]) -> TraceSet {
    let capture = |(traces, chip): (&&[Vec<f64>], u8)| {
        let mut source = InMemory::new(traces.concat(), traces[0].len());
        source.info.sample_period_s = Some(1e-9);
        Capture::new(&chip.to_string(), None, None, source)
    };
    TraceSet::join(chips.iter().zip(0..).map(capture)).unwrap()
}

fn fit(steps: &str, traces: &TraceSet) -> Result<Preprocessing, String> {
    let steps = steps.split(',').map(str::parse).collect::<Result<Vec<Step>, _>>()?;
    Preprocessing::fit(&steps, traces).map_err(|error| error.to_string())
}

fn processed(steps: &str, traces: &TraceSet) -> TraceSet {
    fit(steps, traces).unwrap().apply(traces).unwrap()
}

fn tones(cycles: &[f64]) -> Vec<f64> {
    (0..400).map(|sample| cycles.iter().map(|cycles| (TAU * cycles * f64::from(sample) / 400.0).sin()).sum()).collect()
}

fn pulse(at: f64) -> Vec<f64> {
    (0..100).map(|sample| 5.0 + (-(f64::from(sample) - at).powi(2) / 4.0).exp()).collect()
}

#[test]
fn averages_stay_within_a_chip() {
    let traces = processed(
        "crop=1:,average=2",
        &set(&[&[vec![0.0, 1.0], vec![0.0, 3.0], vec![0.0, 99.0]], &[vec![0.0, 5.0], vec![0.0, 7.0]]]),
    );
    assert_eq!(rows(&traces), [[2.0], [6.0]]);
    assert!(traces.texts()[0].iter().eq(["0", "1"]) && traces.notes[0].contains("1 traces were left over"));
}

#[test]
fn filters_keep_their_band_without_delay_and_decimation_does_not_alias() {
    let traces = set(&[&[tones(&[4.0, 40.0, 160.0])]]);
    for (steps, kept) in [("lowpass=30MHz", 4.0), ("bandpass=0.04:0.25", 40.0), ("highpass=0.25", 160.0)] {
        // What a fourth-order filter lets through, away from the ends.
        assert_relative_eq!(rows(&processed(steps, &traces))[0][80..320], tones(&[kept])[80..320], epsilon = 0.01);
    }
    let decimated = processed("decimate=10", &traces);
    assert_relative_eq!(rows(&decimated)[0][8..32], tones(&[40.0])[8..32], epsilon = 0.01);
    assert_eq!(decimated.info().sample_period_s, Some(1e-8));
}

#[test]
fn spectrum_and_normalisation() {
    assert_relative_eq!(
        rows(&processed("spectrum", &set(&[&[tones(&[7.0])]])))[0][6..9],
        [0.0, 0.5, 0.0],
        epsilon = 1e-12
    );
    let normalised = rows(&processed("normalise", &set(&[&[vec![0.1, 0.1], vec![1e-18, 3e-18]]])));
    assert_relative_eq!(normalised.concat()[..], [0.0, 0.0, -1.0, 1.0], epsilon = 1e-12);
}

#[test]
fn a_saved_alignment_brings_new_traces_to_the_old_reference() {
    let fitted = fit("align", &set(&[&[pulse(47.0), pulse(50.0), pulse(50.0), pulse(54.0)]])).unwrap();
    let loaded: Preprocessing = serde_json::from_str(&serde_json::to_string(&fitted).unwrap()).unwrap();
    assert_relative_eq!(rows(&loaded.apply(&set(&[&[pulse(58.0)]])).unwrap())[0][..], pulse(50.0)[..], epsilon = 1e-12);
    assert!(loaded.apply(&set(&[&[tones(&[1.0])]])).err().unwrap().to_string().contains("400 samples, against 100"));
}

#[test]
fn steps_that_do_not_fit_say_why() {
    let traces = set(&[&[pulse(50.0)]]);
    let faults = [
        ("crop=0:101", "0:100"),
        ("average=2", "has 1"),
        ("lowpass=1GHz", "half the sample rate"),
        ("bandpass=0.2:0.1", "lower edge"),
        ("decimate=0", "the steps are"),
    ];
    for (steps, cause) in faults {
        assert!(fit(steps, &traces).unwrap_err().contains(cause), "{steps}");
    }
}
