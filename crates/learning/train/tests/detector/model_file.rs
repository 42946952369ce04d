use laocoon_train::Detector;
use ndarray::array;

use crate::tables::*;

/// Written by the first release, with every kind of step and of classical model in it. Never rewrite it.
const FORMAT_1: &str = include_str!("format-1.model");

#[test]
fn a_stored_file_of_format_1_still_gives_its_scores() {
    let detector = Detector::from_bytes(FORMAT_1.as_bytes()).unwrap();
    assert_eq!(detector.columns(), ["ro1", "ro2"]);
    assert_eq!(detector.classes().names, ["clean", "trojan"]);
    assert_eq!(detector.calibration().len(), 6);
    let found = detector.score_rows(array![[203.0, 214.0], [185.0, 196.0], [195.0, f64::NAN]].view()).unwrap();
    for (found, stored) in found.scores.iter().zip([0.2537461072, 0.0180647624, -0.2761571009]) {
        assert!((found - stored).abs() < 1e-9, "{found} for {stored}");
    }
}

#[test]
fn a_detector_comes_back_exactly_as_it_was_written() {
    for model in ["auto", "random-forest", "voting"] {
        let detector = train(&lot(), model);
        let mut bytes = Vec::new();
        detector.write(&mut bytes).unwrap();
        assert_eq!(Detector::from_bytes(&bytes).unwrap(), detector);
    }
}

#[test]
fn indenting_and_windows_line_ends_are_not_damage() {
    let saved = format!("\u{feff}{}", FORMAT_1.replace(",\"", ",\r\n  \""));
    assert_eq!(Detector::from_bytes(saved.as_bytes()), Ok(Detector::from_bytes(FORMAT_1.as_bytes()).unwrap()));
}

#[test]
fn a_changed_byte_or_a_cut_is_noticed_anywhere() {
    let bytes = FORMAT_1.trim_end().as_bytes();
    for at in (0..bytes.len()).step_by(7) {
        let mut changed = bytes.to_vec();
        changed[at] ^= 1;
        assert!(Detector::from_bytes(&changed).is_err(), "byte {at}");
        assert_refused(Detector::from_bytes(&bytes[..at]), if at > 30 { "damaged" } else { "model file" });
    }
}

#[test]
fn newer_and_foreign_files_are_told_apart_from_damaged_ones() {
    assert_refused(
        Detector::from_bytes(br#"{"format":"laocoon-model","version":999,"else":[]}"#),
        "format 999, which is newer",
    );
    for foreign in ["chip,ro1\n", "{}", r#"{"format":"other","version":1}"#, &"[".repeat(100_000)] {
        assert_refused(Detector::from_bytes(foreign.as_bytes()), "not a model file");
    }
}

#[test]
fn stored_models_of_traces_still_repeat_their_preprocessing_and_give_their_scores() {
    let sample = |(trace, sample): (usize, usize)| {
        3.0 * ((sample as f64).sin() + f64::from(trace == 1 && (8..16).contains(&sample)))
    };
    let samples = (0..64).map(|place| sample((place / 32, place % 32))).collect();
    let traces = laocoon_traces::Capture::new("a", None, None, laocoon_traces::InMemory::new(samples, 32)).traces;
    // Written by the first release. Never rewrite them.
    for (stored, scores) in [
        (include_str!("network-1.model"), [-2.353574, 3.985706]),
        (include_str!("mixture-1.model"), [-34.232891, 36.385230]),
    ] {
        let found = Detector::from_bytes(stored.as_bytes()).unwrap().predict_traces(&traces).unwrap().rows;
        // A network sums in single precision, in an order that depends on the processor.
        assert!(found.iter().zip(scores).all(|(row, score)| (row.score.unwrap() - score).abs() < 1e-4), "{found:?}");
    }
}
