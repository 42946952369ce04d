//! The records are written byte by byte from the specification of STDF V4.

use crate::{read, values};

fn record(kind: [u8; 2], fields: &[&[u8]]) -> Vec<u8> {
    let body = fields.concat();
    [&(body.len() as u16).to_le_bytes()[..], &kind, &body].concat()
}

fn text(text: &str) -> Vec<u8> {
    [&[text.len() as u8], text.as_bytes()].concat()
}

fn begin(site: u8) -> Vec<u8> {
    record([5, 10], &[&[1, site]])
}

fn result(site: u8, test: u32, flags: u8, value: f32) -> Vec<u8> {
    let optional: &[&[u8]] = &[&text("Iddq  core"), &text(""), &[0; 12], &text("A")];
    record([15, 10], &[&test.to_le_bytes(), &[1, site, flags, 0], &value.to_le_bytes(), &optional.concat()])
}

fn pins(site: u8, values: [f32; 2]) -> Vec<u8> {
    let results = values.map(f32::to_le_bytes).concat();
    record([15, 15], &[&9_u32.to_le_bytes(), &[1, site, 0, 0, 0, 0, 2, 0], &results, &text("Leak")])
}

fn end(site: u8, flags: u8, x: i16, id: &str) -> Vec<u8> {
    record([5, 20], &[&[1, site, flags, 1, 0, 1, 0, 1, 0], &x.to_le_bytes(), &[0; 6], &text(id)])
}

/// Two sites at once; the die at x 1 fails and passes its retest, that at 3 fails, and that at 4 has no result.
pub fn wafer() -> Vec<u8> {
    [
        record([0, 10], &[&[2, 4]]),
        record([2, 10], &[&[1, 255, 0, 0, 0, 0], &text("W7")]),
        begin(0),
        begin(1),
        result(1, 5, 0, 2.0),
        result(0, 5, 0x80, 9.0),
        pins(1, [0.5, 0.25]),
        end(0, 8, 1, "1"),
        end(1, 0, 2, "2"),
        begin(0),
        result(0, 5, 0, 8.0),
        end(0, 8, 3, "3"),
        begin(0),
        result(0, 5, 0x02, 7.0),
        end(0, 0, 4, "4"),
        begin(0),
        result(0, 5, 0, 1.0),
        end(0, 2, 1, "5"),
        record([1, 20], &[&[0; 4]]),
    ]
    .concat()
}

#[test]
fn interleaved_sites_keep_their_results_and_void_ones_are_missing() {
    let table = read("a.stdf", wafer()).unwrap();
    assert_eq!(table.columns(), ["5 Iddq core (A)", "9 Leak pin 1", "9 Leak pin 2"]);
    assert_eq!(
        values(&table),
        "[[9.0, NaN, NaN], [2.0, 0.5, 0.25], [8.0, NaN, NaN], [NaN, NaN, NaN], [1.0, NaN, NaN]]"
    );
    assert!(table.text("passed").unwrap().iter().eq(["no", "yes", "no", "yes", "yes"]));
    assert!(table.notes().is_empty());
}

#[test]
fn a_file_that_is_cut_short_is_refused_or_says_so() {
    let whole = wafer();
    for length in 0..whole.len() {
        if let Ok(table) = read("a.stdf", &whole[..length]) {
            assert!(table.notes()[0].contains("no closing record"), "{length}");
        }
    }
    assert!(read("a.stdf", &whole[..whole.len() - 12]).unwrap_err().starts_with("a.stdf: record 18: not a readable"));
}
