use laocoon_traces::{TraceSet, TraceSource};

use crate::support::*;

fn captures(traces: &TraceSet) -> Vec<String> {
    let describe = |capture: laocoon_traces::Capture| {
        format!(
            "{} {} {} {}",
            capture.chip,
            capture.label.unwrap_or_default(),
            capture.batch.unwrap_or_default(),
            capture.traces.info().traces
        )
    };
    traces.captures().into_iter().map(describe).collect()
}

fn bytes(traces: usize, samples: usize) -> Vec<u8> {
    npy(
        "|u1",
        "False",
        &format!("({traces},{samples})"),
        &(0..traces * samples).map(|value| value as u8).collect::<Vec<_>>(),
    )
}

#[test]
fn a_file_of_traces_is_a_chip_and_so_is_a_folder_of_single_traces() {
    let folder = Folder::new();
    for name in ["files/b10.npy", "files/b2.npy"] {
        folder.write(name, bytes(3, 4));
    }
    for name in
        ["tree/a/mon/1.npy", "tree/a/mon/2.npy", "tree/a/tue/1.npy", "tree/b/1.npy", "tree/notes.txt", "files/log.txt"]
    {
        folder.write(name, bytes(1, 4));
    }
    assert_eq!(captures(&open(&folder.path("files"))), ["b2   3", "b10   3"]);
    assert_eq!(captures(&open(&folder.path("tree"))), ["a  mon 2", "a  tue 1", "b   1"]);
    assert_eq!(captures(&open(&folder.path("tree/a/mon"))), ["mon   2"]);
}

#[test]
fn manifests_pick_rows_and_never_twice() {
    let folder = Folder::new();
    folder.write("data/a.npy", bytes(4, 2));
    let traces =
        open(&folder.write("m.csv", "file,rows,chip,label,batch\ndata\\a.npy,1 4,x,clean,1\ndata/a.npy,2-3,y,bad,2\n"));
    assert_eq!(captures(&traces), ["x clean 1 2", "y bad 2 2"]);
    assert_eq!(rows(&traces), [[0.0, 1.0], [6.0, 7.0], [2.0, 3.0], [4.0, 5.0]]);
    assert_refused(&folder.write("m.csv", "file,rows\ndata/a.npy,1-2\ndata/a.npy,2-3\n"), "trace 2 is listed twice");
    assert_refused(&folder.write("m.csv", "file,rows\ndata/a.npy,1-5\n"), "m.csv:2: row 5");
}

#[test]
fn records_may_differ_by_a_sample_or_two_but_no_more() {
    let folder = Folder::new();
    folder.write("a.npy", bytes(2, 402));
    folder.write("b.npy", bytes(2, 400));
    let traces = rows(&open(&folder.path("")));
    assert_eq!((traces[1].len(), traces[1][0], traces[3][0]), (400, 146.0, 144.0));
    folder.write("c.npy", bytes(2, 300));
    assert_refused(&folder.path(""), "c.npy: traces of 300 samples, against 402");
}

#[test]
fn tables_in_parts_are_the_whole_table() {
    let samples = (0..9_000_000).map(|place| (place % 251) as i16).collect();
    let traces =
        laocoon_traces::Capture::new("a", Some("clean"), None, laocoon_traces::InMemory::new(samples, 3000)).traces;
    let (whole, mut first) = (traces.to_matrix().unwrap(), 0);
    for part in traces.tables().map(Result::unwrap) {
        assert_eq!(part.values(), whole.slice(ndarray::s![first..first + part.row_count(), ..]));
        assert!(part.row_count() < 3000 && part.line(0) == first + 1 && part.label().unwrap().get(0) == "clean");
        first += part.row_count();
    }
    assert_eq!(first, 3000);
}
