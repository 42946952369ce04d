use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{read, values};

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let files = [
        "chip,ro1,ro2\nA,189.2,1201.5\nB,190,1202\n",
        "chip;ro1;ro2\r\nA;189,2;1201,5\r\nB;190;1202",
        "chip\tro1\tro2\rA\t189,2\t1.201,5\rB\t190\t1.202\r",
        "chip|ro1|ro2\nA|189.2|1 201.5\nB|190|1 202\n",
        "chip   ro1     ro2\nA      189.2   1201.5\nB      190     1202\n",
        "# chip  ro1  ro2\r\"A\"  189.2  1201.5\r# second tray\rB  190  1202\r",
        "sep=;\nchip;ro1;ro2\nA;189.2;1201.5\nB;190;1202\n",
        "Lot 7,,\nOperator,Kim,\n,,\n Chip ID , ro1 , ro2 \nA, 189.2, 1201.5\n\n,,\nB, 190, 1202\n\n",
        "chip,ro1,ro2\n,MHz,MHz\nA,1.892e2,\"1,201.5\"\n# second tray\nB,+190,\"1,202\"\n",
        ",chip,ro1,ro2,\n0,A,189.2,1201.5,\n1,B,190,1202,\n",
        "A,189.2,1201.5\nB,190,1202\n",
        "chip,ro1,ro2\nA,189.2,1201.5\nB,190,1202\nMean,189.6,1201.75\nTotal,379.2,2403.5\n",
        "chip,ro1,ro2\n,(a.u.),(a.u.)\nA,189.2,1201.5\nB,190,1202\n",
        "chip,ro1,ro2\n,-,-\nA,189.2,1201.5\nB,190,1202\n",
        "Lot 7\nA,189.2,1201.5\nB,190,1202\n",
        "chip,ring,frequency\nA,1,189.2\nA,2,1201.5\nB,1,190\nB,2,1202\n",
    ];
    let utf16 =
        "\u{feff}chip\tro1\tro2\r\nA\t189.2\t1201.5\r\nB\t190\t1202\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for file in files.iter().map(|file| file.as_bytes().to_vec()).chain([utf16.collect()]) {
        let shown = String::from_utf8_lossy(&file).into_owned();
        let table = read("lot.csv", file).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(values(&table), "[[189.2, 1201.5], [190.0, 1202.0]]", "{shown}");
        assert_eq!(table.columns(), ["ro1", "ro2"], "{shown}");
        assert_eq!(table.chip().unwrap().iter().collect_vec(), ["A", "B"], "{shown}");
    }
}

#[test]
fn an_instrument_preamble_is_not_data() {
    let table = read("c1.csv", "#rig 2\nGain,10\n\nt,v\n-1e-09,0.5\n0.0e+00,0.25\n").unwrap();
    assert_eq!(table.columns(), ["t", "v"]);
    assert_eq!(values(&table), "[[-1e-9, 0.5], [0.0, 0.25]]");
}

#[test]
fn a_trailing_separator_shifts_nothing() {
    let table = read("c2.csv", "id,f\n7,2.5,\n").unwrap();
    assert_eq!((table.chip().unwrap().get(0), values(&table).as_str()), ("7", "[[2.5]]"));
}

#[test]
fn a_separator_inside_quotes_is_text() {
    let table = read("c3.csv", "\u{feff}id;\"f; MHz\"\r\n7;2,5\r\n").unwrap();
    assert_eq!(table.columns(), ["f; MHz"]);
    assert_eq!((table.chip().unwrap().get(0), values(&table).as_str()), ("7", "[[2.5]]"));
}

#[test]
fn a_windows_code_page_is_read() {
    let table = read("a.csv", b"chip,ro1,Gr\xf6\xdfe\nPr\xfcfling,5,6\n").unwrap();
    assert_eq!(table.columns(), ["ro1", "Größe"]);
    assert_eq!(table.chip().unwrap().get(0), "Prüfling");
}

#[test]
fn column_numbers_are_a_header_only_above_other_values() {
    assert_eq!(read("a.csv", "0,1,2\n189,201,223\n190,202,224\n").unwrap().row_count(), 2);
    assert_eq!(read("a.csv", "1,2,3\n4,5,6\n7,8,9\n").unwrap().row_count(), 3);
}

#[test]
fn missing_values_keep_their_place() {
    let table = read("a.csv", "10.5,,30,\n20,,NA,\n#N/A,,60,\n").unwrap();
    assert_eq!(values(&table), "[[10.5, NaN, 30.0], [20.0, NaN, NaN], [NaN, NaN, 60.0]]");
}

#[test]
fn bad_input_names_the_place_and_cause() {
    let cases: [(&[u8], &str); 11] = [
        (b"", "a.csv: the file is empty"),
        (b"chip,ro1\n", "a.csv:1: there are no rows of data below this header"),
        (
            b"ro1,ro2,ro3\r\n\r\n5,7,9\r\n4,5\r\n6,7,8\r\n",
            "a.csv:4: this row has 2 fields, but the table has 3 columns",
        ),
        (b"5,7,9\n4,5,6,7\n6,7,8\n", "a.csv:2: this row has 4 fields"),
        (b"5,7\n4,5,6,7,9\n6,7,8,3,4\n", "a.csv:1: this row has 2 fields"),
        (b"ro1,ro2\n5,7\n4,fast\n6,7\n", "a.csv:3: column 2: `fast` is not a number, but `ro2` is a column of numbers"),
        (b"oops,7,9\n4,5,8\n6,7,8\n", "a.csv:1: column 1: `oops` is not a number"),
        (b"ro1,ro2\n5,inf\n4,3\n", "a.csv:2: column 2: `inf` is not a number"),
        (b"ro1\tro2\n1,234\t2,345\n", "a.csv:2: column 1: `1,234` may have a decimal mark or a thousands mark"),
        (b"ro1,chip\n5,\"A\n6,B\n7,C\n", "a.csv:2: a quotation mark is never closed"),
        (b"\xef\xbb\xbfchip,ro1\nPr\xfcf,5\n", "a.csv:2: this is not text in a known encoding"),
    ];
    for (file, expected) in cases {
        let error = read("a.csv", file).map(|table| values(&table)).unwrap_err();
        assert!(error.starts_with(expected), "expected `{expected}`, got `{error}`");
    }
}

#[test]
fn errors_and_notes_have_codes_and_are_worded_late() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    let read = |text: &str| {
        std::fs::write(&path, text).unwrap();
        laocoon_tables::Table::read(&[&path], &Default::default())
    };
    let error = read("ro1\tro2\n1,234\t2,345\n").unwrap_err();
    assert_eq!(laocoon_core::Coded::code(&error), "ambiguous-decimal-mark");
    assert!(laocoon_core::spelled(|name| format!("`{name}`"), || error.to_string()).ends_with("`decimal` comma"));
    let notes = serde_json::to_value(read("Lot 7\nchip,ro1\nA,5\nB,6\n").unwrap().notes()).unwrap();
    assert_eq!(notes["note_details"][0]["code"], "title-skipped");
    assert_eq!(notes["note_details"][0]["first_line"], 2);
}

#[test]
fn blank_lines_between_pieces_leave_no_gaps() {
    let table = read(
        "a.csv",
        (0..200_000)
            .map(|row| format!("c{},{row},-1e3\r\n{}", row / 9, if row % 1000 == 0 { "\r\n" } else { "" }))
            .join(""),
    )
    .unwrap();
    assert!(
        table.values().rows().into_iter().zip(0..).all(|(values, row)| values.to_vec() == [f64::from(row), -1000.0])
    );
    assert_eq!((table.row_count(), table.chip().unwrap().get(199_999)), (200_000, "c22222"));
}

#[test]
fn a_file_of_many_pieces_keeps_its_rows_and_lines() {
    let rows = (0..150_000).map(|row| format!("\"c\n{}\",{row},0.5\n", row / 7)).join("");
    let table = read("a.csv", format!("chip,a,b\n{rows}")).unwrap();
    assert!(table.values().column(0).iter().copied().eq((0..150_000).map(f64::from)));
    assert_eq!(table.chip().unwrap().get(149_999), "c\n21428");
    assert!(read("a.csv", format!("chip,a,b\n{rows}x,y,1\n")).unwrap_err().starts_with("a.csv:300002: column 2"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_matrix_survives_any_dialect(
        cells in prop::collection::vec(-1e9..1e9_f64, 24), width in prop::sample::select(vec![2, 3, 8, 12]),
        dialect in prop::sample::select(vec![(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), (" ", ".")]),
        newline in prop::sample::select(vec!["\n", "\r\n"]), header: bool, title: bool,
    ) {
        let names = (0..width).map(|column| format!("f{column}")).join(dialect.0);
        let rows = cells.chunks(width).map(|row| row.iter().map(|cell| cell.to_string().replace('.', dialect.1)).join(dialect.0));
        let file = title.then(|| "Measurements".to_owned()).into_iter().chain(header.then_some(names)).chain(rows).join(newline);
        prop_assert_eq!(read("a.csv", file).unwrap().values().iter().copied().collect_vec(), cells);
    }

    #[test]
    fn short_decimals_round_as_the_standard_library_does(whole in "[0-9]{1,4}|[0-9]{5,10}", fraction in "[0-9]{0,3}|[0-9]{4,9}|[0-9]e[0-9]") {
        let text = format!("{whole}.{fraction}");
        prop_assert_eq!(read("a.csv", format!("a,b\n{text},0.500000\n")).unwrap().values()[[0, 0]], text.parse::<f64>().unwrap());
    }

    #[test]
    fn no_text_panics(words in prop::collection::vec(prop::sample::select(vec![
        "1", "2,5", "0", "1.234", ",", ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "chip", "ring", "file", "MHz", "# ", "é", "NA",
    ]), 0..24)) {
        if let Ok(table) = read("a.csv", words.concat()) {
            prop_assert!(table.row_count() > 0 && table.values().iter().all(|value| !value.is_infinite()));
        }
    }
}

#[test]
fn compressed_files_and_endless_lines_are_named_for_what_they_are() {
    assert!(read("a.csv.gz", b"\x1f\x8b\x08\0").unwrap_err().contains("compressed"));
    assert!(
        read("a.csv", "1,".repeat(3_000_000)).unwrap_err().starts_with("a.csv:1: this line has more than the limit")
    );
}
