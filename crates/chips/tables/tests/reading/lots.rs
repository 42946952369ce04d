use std::path::PathBuf;

use itertools::Itertools;
use laocoon_tables::{Floorplan, Lot, Placement, ReadOptions, ring_names};

use crate::Folder;

fn chips(lot: &Lot) -> String {
    lot.chips
        .iter()
        .map(|chip| format!("{}={:?}", chip.id, chip.readings.rows().into_iter().map(|row| row.to_vec()).collect_vec()))
        .join(" ")
}

fn lot(paths: &[PathBuf], transpose: bool) -> Lot {
    Lot::read(paths, &ReadOptions { transpose, ..ReadOptions::default() }, &|_, _| {}).unwrap()
}

#[test]
fn a_folder_has_a_chip_in_each_file_with_rings_matched_by_name() {
    let folder = Folder::new();
    folder.file("lot/c10.csv", "RO2 (MHz),RO1 (MHz)\n8,7\n");
    folder.file("lot/README.md", "notes");
    folder.file("lot/~$c2.xlsx", "a lock file");
    let lot = lot(&[folder.file("lot/c2.CSV", "time,ro1,ro2\n0,5,6\n1,5.5,6.5\n").parent().unwrap().to_owned()], false);
    assert_eq!(chips(&lot), "c2=[[5.0, 6.0], [5.5, 6.5]] c10=[[7.0, 8.0]]");
    assert!(
        lot.notes.iter().any(|note| note.contains("README.md")) && lot.notes.iter().any(|note| note.contains("`time`"))
    );
}

#[test]
fn a_lone_file_is_a_chip_if_its_rows_are_repeats() {
    let folder = Folder::new();
    assert_eq!(
        chips(&lot(&[folder.file("a.csv", "200,210\n204,213\n")], false)),
        "1=[[200.0, 210.0]] 2=[[204.0, 213.0]]"
    );
    assert_eq!(
        chips(&lot(&[folder.file("a.csv", "200,200.1,\n210,210.1,\n")], true)),
        "a=[[200.0, 210.0], [200.1, 210.1]]"
    );
}

#[test]
fn rings_in_rows_may_have_chips_in_columns() {
    let folder = Folder::new();
    for (file, transpose) in
        [("ring,A,B\nro1,200,204\nro2,210,213\n", false), ("chip,A,B\nro1,200,204\nro2,210,213\n", true)]
    {
        assert_eq!(chips(&lot(&[folder.file("a.csv", file)], transpose)), "A=[[200.0, 210.0]] B=[[204.0, 213.0]]");
    }
}

#[test]
fn numbered_rings_are_put_in_order() {
    assert_eq!(
        chips(&lot(&[Folder::new().file("a.csv", "chip,ro10,ro11,ro9\nA,4,5,3\n")], false)),
        "A=[[3.0, 4.0, 5.0]]"
    );
}

#[test]
fn periods_become_frequencies() {
    assert_eq!(
        chips(&lot(&[Folder::new().file("a.csv", "chip,ro1 (ns),ro2 (ns)\nA,4,5\n")], false)),
        "A=[[0.25, 0.2]]"
    );
}

#[test]
fn a_manifest_picks_rows_and_a_reference_keeps_only_clean_ones() {
    let folder = Folder::new();
    folder.file("raw/d1.csv", "Title\n10,20\n11,21\n12,22\n");
    let manifest = [folder.file("m.csv", "File;Rows;Chip;Label\nraw\\d1.csv;1;;Golden\nraw/d1.csv;2-3;x;T100\n")];
    assert_eq!(chips(&lot(&manifest, false)), "d1=[[10.0, 20.0]] x=[[11.0, 21.0], [12.0, 22.0]]");
    assert_eq!(chips(&Lot::read_trusted(&manifest, &ReadOptions::default(), &|_, _| {}).unwrap()), "d1=[[10.0, 20.0]]");
}

#[test]
fn mismatched_files_are_refused() {
    let folder = Folder::new();
    let first = folder.file("a.csv", "ro1,ro2\n10,20\n");
    let cases = [
        ("ro1,ro3\n10,20\n", "b.csv: no column `ro2`, which is in a.csv"),
        ("10,20,30\n", "b.csv: 3 numeric columns, against 2 in a.csv"),
        ("file,rows\na.csv,2\n", "b.csv:2: row 2 is asked for, but a.csv has 1 rows of data"),
        ("file,rows\na.csv,0\n", "b.csv:2: `0` is not a row or a range"),
        ("file,chip\nnone.csv,A\n", "b.csv:2: there is no file none.csv"),
        ("chip,ro1,ro2\nA,1,2\n,3,4\n", "b.csv:3: the `chip` cell is empty"),
    ];
    for (file, expected) in cases {
        let error =
            Lot::read(&[first.clone(), folder.file("b.csv", file)], &ReadOptions::default(), &|_, _| {}).unwrap_err();
        assert!(folder.shorten(&error).starts_with(expected), "{error}");
    }
}

#[test]
fn positions_by_name_number_or_order() {
    let folder = Folder::new();
    let place = |file: &str| Floorplan::place(&Placement::File(folder.file("p.csv", file)), &ring_names(2));
    for file in ["ring,x,y\nRO2,30,40\nro1,10,20\n", "ring;row;column\n1;40;30\n0;20;10\n", "10,20\n30,40\n"] {
        assert_eq!(place(file).unwrap().positions(), [[10.0, 20.0], [30.0, 40.0]], "{file}");
    }
    assert!(place("ring,x,y\nro1,1,1\nro3,2,2\n").unwrap_err().to_string().ends_with("no position for the ring `ro2`"));
}

#[test]
fn a_manifest_takes_patterns_and_folders_and_no_row_twice() {
    let folder = Folder::new();
    for name in ["raw/die10.csv", "raw/die2.csv", "raw/~$die2.csv", "more/x.csv"] {
        folder.file(name, "ro1,ro2\n200,210\n180,190\n");
    }
    let read = |text: &str| laocoon_tables::Table::read(&[folder.file("m.csv", text)], &ReadOptions::default());
    let table = read("file,rows,label\nraw/*.csv,1,clean\nmore,2,trojan\n").unwrap();
    assert!(table.chip().unwrap().iter().eq(["die2", "die10", "x"]));
    assert_eq!(table.values().column(0).to_vec(), [200.0, 200.0, 180.0]);
    assert!(read("file\nraw/*.xlsx\n").unwrap_err().to_string().contains("m.csv:2: there is no file"));
    assert!(read("file,rows\nmore,1-2 2\n").unwrap_err().to_string().contains("row 2 is listed twice"));
}
