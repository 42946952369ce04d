//! What column names and labels mean, whatever their case, spacing or unit suffix.

use std::collections::HashMap;

use itertools::Itertools;

/// Columns that describe a row instead of measuring something, with the names each goes by.
/// An earlier name wins where a table has several.
const ROLES: [(&str, &[&str]); 7] = [
    (
        "chip",
        &[
            "chip",
            "chipid",
            "chipno",
            "chipnumber",
            "chipname",
            "die",
            "dieid",
            "serial",
            "serialnumber",
            "device",
            "deviceid",
            "id",
        ],
    ),
    ("label", &["label", "labels"]),
    ("batch", &["batch", "batchid"]),
    ("ring", &["ring", "ringid", "ringname", "ro", "roid", "oscillator"]),
    ("file", &["file", "filename", "path"]),
    ("rows", &["rows"]),
    ("sheet", &["sheet"]),
];

/// The roles that say whose reading a row is.
pub const OWNERS: [&str; 3] = ["chip", "label", "batch"];

/// Numbers that testers log beside ring frequencies.
const CONDITIONS: [&str; 24] = [
    "index",
    "unnamed0",
    "no",
    "row",
    "reading",
    "repeat",
    "sample",
    "run",
    "trial",
    "t",
    "time",
    "times",
    "timems",
    "timestamp",
    "date",
    "temp",
    "tempc",
    "temperature",
    "temperaturec",
    "vdd",
    "vcc",
    "voltage",
    "wafer",
    "lot",
];

fn fold(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `ro1 (MHz)` as `ro1` and `MHz`. A bracketed number, as in `ro[3]`, is part of the name.
pub(crate) fn split_unit(name: &str) -> (&str, &str) {
    name.trim_end()
        .strip_suffix([')', ']', '）'])
        .and_then(|open| open.rsplit_once(['(', '[', '（']))
        .filter(|(stem, unit)| !stem.is_empty() && !unit.contains(|c: char| c.is_ascii_digit()))
        .unwrap_or((name, ""))
}

/// A name without its case, punctuation or unit.
pub fn key(name: &str) -> String {
    fold(split_unit(name).0)
}

/// The role that a column of this name may have, and how strong its claim is (0 is strongest).
pub fn role(name: &str) -> Option<(&'static str, usize)> {
    let key = key(name);
    ROLES.iter().find_map(|(role, names)| Some((*role, names.iter().position(|name| *name == key)?)))
}

/// Whether a column of this name is logged beside measurements, as a time or a temperature is.
pub fn is_condition(name: &str) -> bool {
    CONDITIONS.contains(&key(name).as_str())
}

/// Whether a row that starts with this cell sums up the rows above it.
pub(crate) fn is_summary(cell: &str) -> bool {
    ["total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median", "min", "max", "std", "stdev"]
        .contains(&fold(cell).as_str())
}

/// The order that sorts names such as `ro10`, `ro1`, `ro2`, if they are one word with consecutive numbers.
pub(crate) fn numbered_order(names: &[String]) -> Option<Vec<usize>> {
    let split = |name: &String| {
        let key = key(name);
        let word = key.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((word.to_owned(), key[word.len()..].parse::<u64>().ok()?))
    };
    let parts: Vec<(String, u64)> = names.iter().map(split).collect::<Option<_>>()?;
    let order = (0..names.len()).sorted_by_key(|&place| parts[place].1).collect_vec();
    let follows = |(&a, &b): (&usize, &usize)| parts[a].0 == parts[b].0 && parts[b].1 - parts[a].1 == 1;
    if order.iter().tuple_windows().all(follows) { Some(order) } else { None }
}

/// Whether a label means "no Trojan": `clean`, `golden`, `0` or `Trojan free`, in any case or quotes.
pub fn is_clean_label(label: &str) -> bool {
    ["clean", "golden", "trojanfree"].contains(&fold(label).as_str())
        || label.trim_matches(['\'', '"', ' ']).parse() == Ok(0.0)
}

/// For each wanted column, its position in `offered`: by exact name, else by a name that differs
/// only in case, punctuation or unit and fits no other column.
pub fn match_columns(wanted: &[String], offered: &[String]) -> Vec<Option<usize>> {
    // A trace has thousands of names, and nearly always the same ones.
    if offered.starts_with(wanted) {
        return (0..wanted.len()).map(Some).collect();
    }
    let exact: HashMap<&String, usize> = offered.iter().zip(0..).collect();
    let loose = offered.iter().map(|name| key(name)).zip(0..).into_group_map();
    let claims = wanted.iter().map(|name| key(name)).counts();
    let find = |name: &String| {
        let key = key(name);
        let only = loose.get(&key).filter(|places| places.len() == 1 && claims[&key] == 1);
        exact.get(name).copied().or(only.map(|places| places[0]))
    };
    wanted.iter().map(find).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clean_labels() {
        for label in ["clean", "GOLDEN", "0", "0.0", "'Trojan Free'"] {
            assert!(is_clean_label(label), "{label}");
        }
        for label in ["1", "trojan", "unclean", "T0", ""] {
            assert!(!is_clean_label(label), "{label}");
        }
    }

    #[test]
    fn columns_match_loosely_only_where_that_is_safe() {
        let names = |list: &[&str]| list.iter().map(|name| name.to_string()).collect_vec();
        let offered = names(&["RO_2 (Hz)", "ro[1]", "a1_11", "a11_1"]);
        let found = match_columns(&names(&["ro1", "ro2 (MHz)", "a11_1", "A111", "ro3"]), &offered);
        assert_eq!(found, [Some(1), Some(0), Some(3), None, None]);
    }
}
