use laocoon_tables::{NoteKind, ReadOptions};
use laocoon_traces::{Order, Statistics, TraceSet, TraceSource, looks_like_traces};

use crate::support::*;

/// Four rows, 2 units of time apart.
fn export(header: &str, values: [&str; 4]) -> String {
    let rows = values.iter().enumerate().map(|(row, value)| format!("{};{value}\n", 2 * row));
    format!("{header}\n{}", rows.collect::<String>())
}

#[test]
fn units_mark_an_export_in_any_language_and_place() {
    let folder = Folder::new();
    for header in [
        "Zeit;Kanal A\n(ms);(mV)\n",
        "temps;tension\nms;mV",
        "Time (ms);Voltage (mV)",
        "Tiempo [ms];Sonda [mV]",
        "Zeit / ms;U / mV",
        "Zeit in ms;U in mV",
        "elapsed_ms;shunt_mV",
    ] {
        let path = folder.write("a.csv", export(header, ["1", "5", "2", "3"]));
        assert!(looks_like_traces(&[&path], &ReadOptions::default()), "{header}");
        let traces = open(&path);
        assert_eq!(rows(&traces), [[1.0, 5.0, 2.0, 3.0]], "{header}");
        assert_eq!(traces.info().sample_period_s, Some(2e-3), "{header}");
        assert_eq!(traces.info().unit.as_deref(), Some("mV"), "{header}");
    }
}

#[test]
fn samples_that_are_no_numbers_do_not_leave_the_times_as_a_ring() {
    let folder = Folder::new();
    let path = folder.write("a.csv", export("Time;Voltage", ["1 V", "5 V", "2 V", "3 V"]));
    assert!(looks_like_traces(&[&path], &ReadOptions::default()));
    assert_refused(&path, "plain numbers");
}

#[test]
fn a_log_of_rings_with_its_supply_is_no_export() {
    let folder = Folder::new();
    for header in ["Time (s);Voltage (V);ro1", "ro0 (ns);ro1 (ns);ro2 (ns)"] {
        let path = folder.write("a.csv", export(header, ["1;200", "1;201", "1;200", "1;202"]));
        assert!(!looks_like_traces(&[&path], &ReadOptions::default()), "{header}");
    }
}

#[test]
fn units_are_converted_across_files_and_sets() {
    let folder = Folder::new();
    let millivolts = folder.write("lot/a.csv", export("t (ns);CH1 (mV)", ["500", "250", "0", "1000"]));
    let volts = folder.write("lot/b.csv", export("t (ns);CH1 (Volt)", ["0.5", "0.25", "0", "1"]));
    assert_eq!(rows(&open(&folder.path("lot"))), [[500.0, 250.0, 0.0, 1000.0]; 2]);

    let mut lot = open(&volts);
    let mut golden = open(&millivolts);
    let statistics = |traces: &TraceSet| Statistics::by_label(traces, Order::First, &|_, _| {}).unwrap();
    assert!(statistics(&lot).merge(statistics(&golden)).unwrap_err().to_string().contains("in V cannot be merged"));
    TraceSet::match_lengths(&mut [&mut lot, &mut golden]).unwrap();
    assert_eq!(rows(&golden.captures()[0].traces), rows(&lot));
    assert_eq!(statistics(&golden).groups()["a"].mean(), [0.5, 0.25, 0.0, 1.0]);

    folder.write("lot/c.csv", export("t (ns);CH1 (mA)", ["1", "2", "0", "1"]));
    assert_refused(&folder.path("lot"), "samples in mA, against mV");
}

#[test]
fn samples_over_range_are_clipped_with_a_note() {
    for [above, below] in [["∞", "-∞"], ["Infinity", "-inf"], ["9.9E+37", "-9.9E+37"], ["99.999E+33", "99.999E+30"]]
    {
        let folder = Folder::new();
        let traces = open(&folder.write("a.csv", export("t (ns);CH1", ["1", "4", above, below])));
        assert_eq!(rows(&traces), [[1.0, 4.0, 4.0, 1.0]], "{above}");
        assert!(traces.notes.details().iter().any(|note| note.kind == NoteKind::OverRange));
    }
    refuses("a.csv", export("t (ns);CH1", ["1", "9.91E37", "2", "3"]), "it was lost");
    refuses("a.csv", export("t (ns);CH1", ["∞"; 4]), "every sample is over range");
    refuses("a.npy", npy("<f4", "False", "(2,)", &[0.0, 9.9e37].map(f32::to_le_bytes).concat()), "over range");
}

#[test]
fn columns_of_i_and_q_are_one_trace() {
    assert_eq!(read("a.csv", export("t (ns);I;Q", ["3;4", "0;1", "-6;8", "0;0"])), [[5.0, 1.0, 10.0, 0.0]]);
    assert_eq!(read("a.csv", export("Waveform Type;IQ\n\nTIME;CH1", ["3", "4", "-6", "8"])), [[5.0, 10.0]]);
}
