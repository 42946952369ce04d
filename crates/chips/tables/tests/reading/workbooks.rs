use std::io::{Cursor, Write};

use itertools::Itertools;

use crate::{read, values};

/// The least XLSX that holds these `sheetData` fragments, under a `dimension` that is wrong.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let numbers = 1..=sheets.len();
    let listed = numbers.clone().map(|n| format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#)).join("");
    let linked = numbers
        .map(|n| format!(r#"<Relationship Id="r{n}" Type="{OFFICE}/worksheet" Target="worksheets/s{n}.xml"/>"#))
        .join("");
    let mut parts = vec![
        (
            "_rels/.rels".to_owned(),
            format!(
                r#"<Relationships><Relationship Id="r" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        ),
        ("xl/workbook.xml".to_owned(), format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".to_owned(), format!("<Relationships>{linked}</Relationships>")),
        ("xl/sharedStrings.xml".to_owned(), "<sst><si><t>slow</t></si></sst>".to_owned()),
    ];
    let sheet = |(data, n)| {
        (
            format!("xl/worksheets/s{n}.xml"),
            format!(r#"<worksheet><dimension ref="A1"/><sheetData>{data}</sheetData></worksheet>"#),
        )
    };
    parts.extend(sheets.iter().zip(1..).map(sheet));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const ROW: &str = "<row><c><v>7</v></c><c><v>9</v></c><c><v>8</v></c><c><v>5</v></c></row>";

#[test]
fn cells_without_an_address_follow_the_one_before() {
    let table =
        read("x1.xlsx", workbook(&[r#"<row><c><v>4</v></c><c r="C1"><v>5</v></c><c><v>6</v></c></row>"#])).unwrap();
    assert_eq!(values(&table), "[[4.0, NaN, 5.0, 6.0]]");
}

#[test]
fn cells_without_a_number_are_missing_and_not_zero() {
    let odd = r#"<row><c t="s"><v/></c><c t="e"><v>#N/A</v></c><c><f>1+1</f></c><c><v>0</v></c></row>"#;
    let table = read("x2.xlsx", workbook(&[&format!("{odd}{ROW}")])).unwrap();
    assert_eq!(values(&table), "[[NaN, NaN, NaN, 0.0], [7.0, 9.0, 8.0, 5.0]]");
}

#[test]
fn a_table_away_from_the_corner_keeps_its_addresses() {
    let nine = r#"<row r="3"><c r="B3"><v>9</v></c></row>"#;
    assert_eq!(values(&read("x3.xlsx", workbook(&[nine])).unwrap()), "[[9.0]]");
    let text = format!(r#"{nine}<row r="4"><c r="B4" t="s"><v>0</v></c></row><row r="5"><c r="B5"><v>8</v></c></row>"#);
    assert!(read("x3.xlsx", workbook(&[&text])).unwrap_err().starts_with("x3.xlsx:B4: `slow` is not a number"));
}

#[test]
fn a_second_table_is_not_passed_over() {
    assert_eq!(read("a.xlsx", workbook(&["", ROW])).unwrap().row_count(), 1);
    assert!(read("a.xlsx", workbook(&[ROW, ROW])).unwrap_err().contains("(S1, S2); choose one with --sheet"));
}

#[test]
fn a_damaged_workbook_is_refused() {
    assert!(read("a.xlsx", &workbook(&[ROW])[..300]).unwrap_err().starts_with("a.xlsx: not a readable XLSX workbook"));
}

#[test]
fn a_workbook_that_is_mostly_air_is_refused() {
    let padded = format!("{ROW}{}", " ".repeat(40 << 20));
    assert!(read("a.xlsx", workbook(&[&padded])).unwrap_err().contains("over 100 times its size"));
    let scattered = (1..1000).map(|row| format!(r#"<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>"#)).join("");
    assert!(read("a.xlsx", workbook(&[&scattered])).unwrap_err().contains("empty cells"));
}
