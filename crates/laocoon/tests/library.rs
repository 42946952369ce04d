//! The library as a Rust program uses it. The command line's tests cover what each command does.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use laocoon::*;
use serde_json::json;

fn json_of(result: &impl Outcome) -> serde_json::Value {
    serde_json::to_value(result).unwrap()
}

fn simulated_lot(output: Option<&Path>) -> Table {
    let options = SimulateRingsOptions { readings: 3, output: output.map(Into::into), ..Default::default() };
    simulate_rings(&options, &Session::default()).unwrap().readings
}

#[test]
fn options_are_read_as_users_write_them() {
    let written = json!({"false_alarm": 0.05, "rings": {"grid": "8x4"}, "traces": {"preprocess": ["crop=4:9"]}});
    let options: ScreenOptions = serde_json::from_value(written).unwrap();
    assert_eq!(options.rings.grid, Some(Grid { rows: 8, columns: 4 }));
    assert_eq!(options.traces.preprocess, [Step::Crop { start: 4, end: Some(9) }]);
    assert_eq!(options.false_alarm.get(), 0.05);
    for wrong in [json!({"false_alarms": 0.05}), json!({"false_alarm": 2}), json!({"tables": {"decimal": "dot"}})] {
        assert!(serde_json::from_value::<ScreenOptions>(wrong).is_err());
    }
}

#[test]
fn every_commands_options_survive_serialising_and_name_no_flag() {
    fn check<T: Options>() {
        let stored = serde_json::to_value(T::default()).unwrap();
        assert_eq!(serde_json::to_value(serde_json::from_value::<T>(stored.clone()).unwrap()).unwrap(), stored);
        let described = [T::described(), SharedOptions::described()].concat();
        assert!(described.iter().map(|option| option.name).all_unique());
        assert!(described.iter().all(|option| !option.help.contains("--")));
    }
    macro_rules! check_all {
        ($($options:ty),*) => { $(check::<$options>();)* };
    }
    check_all!(AugmentOptions, EvaluateOptions, FeatureOptions, HardenOptions, HardenScreenOptions, InsertOptions);
    check_all!(InspectOptions, PredictOptions, ScanOptions, ScreenOptions, SelectOptions, SimulateRingsOptions);
    check_all!(SimulateTracesOptions, TrainOptions, TrainScanOptions, WhaleSelectionOptions, GainesisOptions);
}

#[test]
fn data_in_memory_is_read_as_its_file_is_whatever_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("lot.csv");
    let table = simulated_lot(Some(&file));
    let screened = |input: Input| {
        let mut result = json_of(&screen(&[input], &ScreenOptions::default(), &Session::default()).unwrap());
        result["provenance"]["inputs"].take();
        result
    };
    // The name is that of a folder, which is not looked at.
    assert_eq!(screened(Data::table(".", table).into()), screened(file.into()));
}

#[test]
fn an_error_has_a_code_and_is_worded_by_its_caller() {
    let mut options = ScreenOptions::default();
    options.rings.by_ring = true;
    let lot = [Data::table("lot", simulated_lot(None)).into()];
    let Err(error) = screen(&lot, &options, &Session::default()) else { panic!("it ran") };
    assert_eq!(error.code(), "option-needs-another");
    assert!(matches!(error.cause_as(), Some(Refusal::OptionNeedsAnother(..))));
    assert_eq!(spelled(str::to_uppercase, || error.to_string()), "BY_RING needs METHOD");
}

#[derive(Default)]
struct Heard(Mutex<Vec<String>>);

impl Caller for Heard {
    fn note(&self, note: &dyn Display) {
        self.0.lock().unwrap().push(note.to_string());
    }

    fn meter(&self, stage: &str) -> Option<Meter> {
        self.note(&stage);
        None
    }
}

#[test]
fn a_caller_hears_of_stages_and_of_files() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("lot.html");
    let heard = Arc::new(Heard::default());
    let shared = SharedOptions { report: Some(report.clone()), ..Default::default() };
    simulate_rings(&Default::default(), &Session { shared, caller: heard.clone(), workers: None }).unwrap();
    assert_eq!(*heard.0.lock().unwrap(), ["Simulating".to_owned(), format!("Wrote {}", report.display())]);
    assert!(report.is_file());
}

struct InProcess;

impl Workers for InProcess {
    fn count(&self) -> usize {
        2
    }

    fn run(&self, job: Vec<u8>, parts: usize) -> Result<Vec<Vec<u8>>, Box<dyn std::error::Error + Send + Sync>> {
        let job = Job::open(&job)?;
        Ok((0..parts).map(|part| job.part(part)).try_collect()?)
    }
}

#[test]
fn workers_give_the_callers_own_paths_back() {
    // The other tests use absolute paths only.
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    let planting = InsertOptions { example: true, output: "designs".into(), count: 2, ..Default::default() };
    insert(&[], &planting, &Session::default()).unwrap();
    std::fs::write("designs/broken.v", "module broken(").unwrap();
    let scanned = |session| json_of(&scan(&["./designs".into()], &ScanOptions::default(), &session).unwrap());
    let alone = scanned(Session::default());
    assert!(alone.to_string().contains(r#""location":{"file":"./designs/example-"#));
    assert_eq!(scanned(Session { workers: Some(Arc::new(InProcess)), ..Session::default() }), alone);
}
