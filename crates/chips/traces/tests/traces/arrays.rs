use std::io::{Seek, SeekFrom, Write};

use laocoon_traces::{Buffer, SampleType, TraceOptions, TraceSource, write_npy_header};

use crate::support::*;

pub const SAMPLES: [&str; 9] =
    ["plain.npz", "deflated.npz", "v4.mat", "v5.mat", "v7.mat", "v73.mat", "ascad.h5", "set.ets", "gzip.h5"];

#[test]
fn every_container_gives_the_same_traces_and_labels() {
    let expected: Vec<Vec<f64>> =
        (0..3).map(|row| (0..40).map(|column| f64::from((40 * row + column) / 8 - 5)).collect()).collect();
    for name in SAMPLES.into_iter().chain(["blosc.zarr", "lists.parquet"]) {
        let options = if name == "ascad.h5" { channel("Attack_traces/traces") } else { TraceOptions::default() };
        let traces = open_with(&sample(name), &options).unwrap();
        assert_eq!(rows(&traces), expected, "{name}");
        assert!(traces.texts()[0].iter().eq(["0", "1", "1"]), "{name}");
    }
    assert_eq!(rows(&open(&sample("records.tdms"))), expected);
    assert_eq!(open(&sample("plain.npz")).info().sample_period_s, Some(1e-6));
    assert_eq!(open(&sample("v5.mat")).info().sample_type, SampleType::Int16);
    assert_eq!(open(&sample("v7.mat")).info().unit.as_deref(), Some("V"));
    assert_refused(&sample("ascad.h5"), "choose with --channel");
}

#[test]
fn labels_that_fit_the_columns_point_to_transpose() {
    let mut options = TraceOptions::default();
    options.table.transpose = true;
    let message = open_with(&sample("v73.mat"), &options).err().unwrap().to_string();
    assert!(message.contains("3 values for 40 traces"), "{message}");
}

#[test]
fn hdf5_chunks_that_skip_a_filter() {
    assert_eq!(rows(&open(&sample("small-chunks.h5"))), [[1.0, 2.0, 3.0, 4.0, 5.0]]);
}

#[test]
fn column_major_numpy() {
    let (folder, mut options) = (Folder::new(), TraceOptions::default());
    let path = folder.write("a.npy", npy("|i1", "True", "(2,3)", &[1, 2, 3, 4, 5, 6]));
    assert_eq!(rows(&open(&path)), [[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]);
    options.table.transpose = true;
    assert_eq!(rows(&open_with(&path, &options).unwrap()), [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]);
}

#[test]
fn numpy_arrays_that_are_not_traces() {
    refuses("a.npy", npy("|O", "False", "(2,)", b"\x80\x02"), "pickled");
    refuses("a.npy", npy("<M8", "False", "(1,)", &[0; 8]), "`<M8`, which cannot be read");
    refuses("a.npy", npy("|u1", "False", "(2,2,2)", &[0; 8]), "shape [2, 2, 2]");
    refuses("a.npy", npy("<i2", "False", "(2,2)", &[0; 7]), "cut short");
    refuses("a.npy", npy("<i2", "False", "(0,2)", &[]), "no samples");
    refuses(
        "a.npy",
        npy("<f4", "False", "(2,2)", &[0.0, 0.0, 0.0, f32::NAN].map(f32::to_le_bytes).concat()),
        "a.npy:trace 2: sample 1",
    );
}

#[test]
fn matlab_doubles_stored_as_bytes() {
    let array = hex(
        "0e000000 30000000 06000000 08000000 06000000 00000000 05000000 08000000 02000000 02000000 01000100 78000000 02000400 c8640304",
    );
    assert_eq!(read("a.mat", [header(128, &[(124, b"\0\x01IM")]), array].concat()), [[200.0, 3.0], [100.0, 4.0]]);
}

#[cfg(unix)]
#[test]
fn offsets_past_32_bits() {
    let folder = Folder::new();
    let mut sparse = std::fs::File::create(folder.path("a.npy")).unwrap();
    write_npy_header(&mut sparse, SampleType::Float64, 30_000, 20_000).unwrap();
    sparse.seek(SeekFrom::Current(4_800_000_000 - 8)).unwrap();
    sparse.write_all(&7.5_f64.to_le_bytes()).unwrap();
    let (traces, mut buffer) = (open(&folder.path("a.npy")), Buffer::default());
    assert_eq!(traces.read(29_999..30_000, &mut buffer).unwrap().stored::<f64>(0).unwrap()[19_999], 7.5);
}

#[test]
fn an_array_far_larger_than_its_file_is_refused_unread() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("traces.npy", zip::write::SimpleFileOptions::default()).unwrap();
    laocoon_traces::write_npy_header(&mut zip, laocoon_traces::SampleType::Int16, 1_000_000, 10_000).unwrap();
    refuses("a.npz", zip.finish().unwrap().into_inner(), "over 100 times its size");
}

#[test]
fn awkward_storage_gives_the_same_traces() {
    let expected = rows(&open(&sample("cell-array.mat")));
    assert_eq!(expected[1][..4], [-1632.0, 899.0, -828.0, 164.0]);
    for name in ["half-beside-inputs.h5", "room-to-grow.h5", "twelve-bits.h5"] {
        assert_eq!(rows(&open(&sample(name))), expected, "{name}");
    }
}

#[test]
fn an_array_that_cannot_be_read_is_not_replaced_by_its_neighbour() {
    let archive = |name: &str| {
        let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, array) in
            [(name, npy("|O", "False", "(2,)", &[0; 99])), ("noise.npy", npy("|u1", "False", "(2,3)", &[0; 6]))]
        {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&array).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    refuses("a.npz", archive("traces.npy"), "`traces` holds pickled");
    refuses("a.npz", archive("recorded.npy"), "choose with --channel");
    assert_refused(&sample("matlab-object.mat"), "`results` holds a MATLAB object");
    assert_refused(&sample("linked.h5"), "`traces` holds a link to the file elsewhere.h5");
    assert_refused(&sample("linked-among-many.h5"), "choose with --channel");
}

#[test]
fn attributes_and_scalars_give_the_scale_and_the_times() {
    let traces = open(&sample("scale-attributes.h5"));
    assert_eq!(rows(&traces)[0][0], 0.2);
    assert_eq!(traces.info().unit.as_deref(), Some("V"));
    assert_eq!([traces.info().sample_period_s, traces.info().start_s], [Some(5e-11), Some(-1e-9)]);
    let traces = open(&sample("matlab-4.mat"));
    assert_eq!([traces.info().sample_period_s, traces.info().start_s], [Some(8e-9), Some(-1.6e-8)]);
}

#[test]
fn complex_samples_are_read_as_their_magnitude_in_either_order() {
    let parts = [3.0, 4.0, 0.0, -1.0, 6.0, 8.0, 2.0, 0.0].map(f32::to_le_bytes).concat();
    assert_eq!(read("a.npy", npy("<c8", "False", "(2,2)", &parts)), [[5.0, 1.0], [10.0, 2.0]]);
    assert_eq!(read("a.npy", npy("<c8", "True", "(2,2)", &parts)), [[5.0, 10.0], [1.0, 2.0]]);
}

#[test]
fn a_file_is_known_by_its_contents_where_its_name_says_nothing() {
    for name in ["capture", "capture.dat", "capture.bin"] {
        assert_eq!(read(name, npy("|u1", "False", "(2,)", &[1, 2])), [[1.0, 2.0]]);
    }
    refuses("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "type PNG");
}

#[test]
fn bare_samples_need_their_type() {
    let folder = Folder::new();
    let path = folder.write("a.bin", [9, 9, 0, 3, 0xff, 0xfc, 0, 0, 0, 2]);
    let with = |raw: &str, trace_length| {
        let options = TraceOptions { raw: Some(raw.into()), trace_length, ..TraceOptions::default() };
        open_with(&path, &options).map(|traces| rows(&traces)).map_err(|error| error.to_string())
    };
    assert_refused(&path, "--raw");
    assert_eq!(with("int16be:2", Some(2)).unwrap(), [[3.0, -4.0], [0.0, 2.0]]);
    assert_eq!(with("iq-int16be:2", None).unwrap(), [[5.0, 2.0]]);
    assert!(with("int16", Some(2)).unwrap_err().contains("5 samples do not divide"));
    assert!(with("int12", None).unwrap_err().contains("no type of sample"));
}
