use laocoon_core::Coded;
use laocoon_tables::parquet::{Cells, read_columns};
use laocoon_tables::{ReadOptions, Table};

use crate::{Folder, values};

/// Written by PyArrow 27 with Snappy, in two groups of rows.
const SAMPLE: &[u8] = include_bytes!("samples/mixed.parquet");

#[test]
fn a_file_reads_as_the_table_that_was_written() {
    let folder = Folder::new();
    let file = [folder.file("a.parquet", SAMPLE)];
    assert_eq!(Table::read(&file, &ReadOptions::default()).unwrap_err().code(), "list-column");
    let table = Table::read(&file, &ReadOptions { ignore: vec!["trace".into()], ..ReadOptions::default() }).unwrap();
    assert_eq!(table.columns(), ["ro1", "ro2", "ro3"]);
    assert_eq!(values(&table), "[[1.5, 4.0, 1.25], [NaN, 5.0, -2.5], [3.25, -6.0, NaN]]");
    assert!(table.chip().unwrap().iter().eq(["9223372036854775809", "9223372036854775810", "7"]));
    assert!(table.text("note").unwrap().iter().eq(["a", "", "b"]));
}

#[test]
fn lists_keep_their_gaps_and_lengths() {
    let columns = read_columns(&Folder::new().file("a.parquet", SAMPLE)).unwrap();
    let Cells::Lists { values, lengths } = &columns[6].cells else { panic!("{:?}", columns[6]) };
    assert_eq!(format!("{} {values:?} {lengths:?}", columns[6].name), "trace [1.0, NaN, 2.0] [3, 0, 0]");
}

#[test]
fn a_damaged_file_never_panics_and_a_cut_one_is_refused() {
    let folder = Folder::new();
    assert_eq!(read_columns(&folder.file("a.parquet", &SAMPLE[..SAMPLE.len() - 9])).unwrap_err().code(), "malformed");
    for place in (0..SAMPLE.len()).step_by(3) {
        let mut bytes = SAMPLE.to_vec();
        bytes[place] ^= 0x11;
        _ = read_columns(&folder.file("a.parquet", bytes));
    }
}
