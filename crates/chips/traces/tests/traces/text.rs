use laocoon_tables::ReadOptions;
use laocoon_traces::{TraceSource, looks_like_traces};

use crate::support::*;

fn timed(text: &str) -> (Vec<Vec<f64>>, Option<f64>) {
    let folder = Folder::new();
    let traces = open(&folder.write("a.csv", text));
    (rows(&traces), traces.info().sample_period_s.map(|period| (period * 1e12).round()))
}

#[test]
fn instruments_preambles() {
    let exports = [
        "#rig 2\nGain,10\n\nt,v\n-1e-09,0.5\n0.0e+00,0.25\n",
        "X,CH1,Start,Increment,\r\nSequence,Volt,-3e-07,1e-09\r\n0,5e-01,\r\n1,2.5e-01,\r\n",
        "x-axis,1\nsecond,Volt\n-1.0E-09,+500.0E-03\n+0.0E+00,+250.0E-03\n",
        "Time;Channel A\n(ns);(V)\n\n0,0;0,5\n1,0;0,25\n",
        "LECROYWR,5,Waveform\nSegments,1,SegmentSize,2\nSegment,TrigTime,TimeSinceSegment1\n#1,1-May-2020,0\nTime,Ampl\n0,0.5\n1e-9,0.25",
        "\"Time (ns)\"  \"CH 1\"\r\n0  0.5\r\n# paused\r\n1  0.25\r\n",
        "Time,CH1\n(ns),(V)\n\"0\", \"0.5\"\n\"1\", \"0.25\"\n",
        "time (ns)\tpower\r0\t0.5\r1\t0.25\r",
    ];
    for text in exports {
        assert_eq!(timed(text), (vec![vec![0.5, 0.25]], Some(1000.0)), "{text}");
    }
}

#[test]
fn a_micro_sign_in_a_windows_code_page_is_read() {
    let folder = Folder::new();
    let traces = open(&folder.write("a.csv", b"Time,Channel A\r\n(\xb5s),(mV)\r\n0,1\r\n2.5,3\r\n5,2\r\n"));
    approx::assert_relative_eq!(traces.info().sample_period_s.unwrap(), 2.5e-6);
}

#[test]
fn an_unknown_unit_of_time_is_not_taken_for_seconds() {
    let timed_in = |unit| open(&Folder::new().write("a.csv", format!("Time ({unit}),CH1\n0,1\n2.5,3\n5,2\n")));
    for unit in ["微秒", "cycles"] {
        let traces = timed_in(unit);
        assert_eq!(traces.info().sample_period_s, None);
        assert!(traces.notes[0].contains(&format!("`{unit}` is unknown")));
    }
    approx::assert_relative_eq!(timed_in("мкс").info().sample_period_s.unwrap(), 2.5e-6);
}

#[test]
fn an_open_quote_beside_the_samples_swallows_none() {
    let rows = |from: usize| (from..from + 300).map(|row| format!("{row},0.5,ok\n")).collect::<String>();
    refuses("a.csv", format!("t,v,remark\n{}300,0.5,\"odd\n{}", rows(0), rows(301)), "never closed");
}

#[test]
fn a_preamble_beside_the_samples() {
    let mut text = "Record Length,40,,0.0,0.5,\nSample Interval,1e-9,,1e-9,0.5,\nSource,CH1,,2e-9,0.5,\n".to_owned();
    text.extend((3..40).map(|row| format!(",,,{row}e-9,0.5,\n")));
    assert_eq!(timed(&text), (vec![vec![0.5; 40]], Some(1000.0)));
}

#[test]
fn segments_and_columns_are_traces() {
    let both = vec![vec![1.0, 2.0, 3.0], vec![4.0, 5.0, 6.0]];
    assert_eq!(timed("Time,Ampl\n0,1\n1,2\n2,3\n0,4\n1,5\n2,6\n").0, both);
    assert_eq!(timed("time,trace1,trace2\n0,1,4\n1,2,5\n2,3,6\n").0, both);
    assert_eq!(timed("chip,time,s0,s1,s2\na,7,1,2,3\nb,8,4,5,6\n").0, both);
    assert_eq!(timed("1 2 3\n4 5 6\n").0, both);
    assert_eq!(timed("s10,s1,s2\n3,1,2\n6,4,5\n").0, both);
}

#[test]
fn zero_padded_inputs_are_not_a_channel() {
    assert_eq!(timed("0.00,00,5.5\n0.01,01,6.5\n0.02,10,7.5\n0.03,11,8.5\n").0, [[5.5, 6.5, 7.5, 8.5]]);
}

#[test]
fn faults_name_their_line() {
    refuses("a.csv", "t,v\n0,oops\n1,2\n2,3\n3,4\n", "a.csv:2: column 2: `oops`");
    refuses("a.csv", "t,v\n0,1\n1,\n2,3\n3,4\n", "a.csv:3: column 2");
    refuses("a.csv", "t,v\n0,1\n1,1\n2,1\n3,1\n4,1\n3,1\n", "a.csv:7: the times are out of order");
    refuses("a.csv", "s0,s1,s2\n1,2,3\n4,,6\n", "a.csv:3: sample 1 of this trace is missing");
    refuses("a.csv", "t,CH1,CH2\n0,1,2\n1,2,3\n", "--channel");
    refuses("a.csv", "", "empty");
    refuses("a.csv", "t,v\nn/a,1\n1,2\n2,3\n3,4\n", "a.csv:2: column 1: `n/a`");
    refuses("a.csv", "t,v\n0,(1)\n1,(2)\n2,(3)\n", "no column of samples");
}

#[test]
fn long_files_are_read_in_pieces_with_true_line_numbers() {
    let row = format!("a{}\n", ",0.12345678901234567890123456789012345678901234567890".repeat(100));
    let text = format!(
        "Run 4\nlabel{}\n{}",
        (0..100).map(|sample| format!(",s{sample}")).collect::<String>(),
        row.repeat(5000)
    );
    assert_eq!(open(&Folder::new().write("a.csv", &text)).info().traces, 5000);
    refuses("a.csv", text + &row.replacen("0.1", "x", 1) + &row, "a.csv:5003:");
}

#[test]
fn ring_tables_are_not_taken_for_traces() {
    let folder = Folder::new();
    let is_traces = |text: &str| looks_like_traces(&[folder.write("a.csv", text)], &ReadOptions::default());
    assert!(
        is_traces("Time,Ampl\n0,1\n1e-9,2\n")
            && is_traces("chip,s0,s1,s2,s3,s4,s5,s6,s7,s8,s9\na,0,1,2,3,4,5,6,7,8,9\n")
    );
    for rings in [
        "time,ro1,ro2\n0,190.1,191.2\n1,190.2,191.1\n",
        "1,190.1\n2,190.2\n3,190.0\n4,190.1\n",
        "t,ch1 (MHz)\n0,190.1\n1,190.2\n",
    ] {
        assert!(!is_traces(rings), "{rings}");
    }
}

#[test]
fn a_total_row_is_no_chip_and_a_lost_sample_is_no_comment() {
    let traces = open(&Folder::new().write("a.csv", "chip,s0,s1,s2\na,1,5,2\nb,4,2,7\nTotal,5,7,9\n"));
    assert_eq!(rows(&traces), [[1.0, 5.0, 2.0], [4.0, 2.0, 7.0]]);
    assert!(traces.notes[0].contains("sum up"));
    refuses("a.csv", "Time,CH1\n0,5\n0.1,3\n#N/A,4\n0.3,8\n0.4,1\n", "a.csv:4: column 1: `#N/A`");
}

#[test]
fn the_time_column_may_come_last() {
    assert_eq!(read("a.csv", "CH1 (V),Time (s)\n5,0\n3,0.1\n4,0.2\n8,0.3\n1,0.4\n"), [[5.0, 3.0, 4.0, 8.0, 1.0]]);
}
