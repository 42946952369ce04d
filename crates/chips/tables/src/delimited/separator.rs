//! Which character separates the fields.

use std::borrow::Cow;

use itertools::Itertools;

use super::number::is_number;
use super::piece::{Piece, cell_text};

/// Rows that a file's dialect and layout are worked out from.
pub(crate) const SAMPLE_ROWS: usize = 100;
/// In order of preference: a comma may also be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// The separator that splits most rows, and leaves the largest share of numbers.
pub fn find_separator(text: &str) -> u8 {
    let lines = Piece::whole(text, b',').numbered_lines().map(|(_, line)| line);
    let is_row = |line: &&[u8]| !line.trim_ascii().is_empty() && !line.starts_with(b"# ");
    let lines = lines.filter(is_row).take(SAMPLE_ROWS).collect_vec();
    let sample = lines[lines.len() / 2..].iter().rev().take(8).map(|line| line_text(line)).join("\n");
    let present = SEPARATORS.into_iter().filter(|mark| sample.as_bytes().contains(mark)).collect_vec();
    if present == b"," {
        return b',';
    }
    let mut best = None;
    for separator in present {
        let Some(share) = share_of_numbers(&sample, separator) else { continue };
        let is_better = match best {
            None => true,
            // Spaces inside dates and names would outscore a true separator, so they are the last resort.
            Some((_, best_share)) if separator == b' ' => best_share == 0.0 && share > 0.5,
            Some((_, best_share)) => share > best_share,
        };
        if is_better {
            best = Some((separator, share));
        }
    }
    best.map_or(b',', |(separator, _)| separator)
}

fn line_text(line: &[u8]) -> &str {
    std::str::from_utf8(line).expect("lines are cut from text at ASCII marks")
}

/// `None` unless the separator splits most rows.
fn share_of_numbers(sample: &str, separator: u8) -> Option<f64> {
    let (text, separator) = without_alignment(sample, separator);
    let records = Piece::whole(&text, separator).first_records(SAMPLE_ROWS);
    let split = records.iter().filter(|record| record.cells.len() > 1).count();
    if 2 * split <= records.len() {
        return None;
    }
    let cells = records.iter().flat_map(|record| &record.cells).map(cell_text);
    let cells = cells.filter(|cell| !cell.is_empty()).collect_vec();
    Some(cells.iter().filter(|cell| is_number(cell)).count() as f64 / cells.len() as f64)
}

/// Whether text that looks like two columns of whole numbers is one with decimal commas, as `1,05` shows.
pub fn is_column_of_decimal_commas(text: &str) -> bool {
    let has_padded_fraction = |line: &str| {
        let fraction = line.split_once(',').map_or("", |(_, fraction)| fraction);
        fraction.len() > 1 && fraction.starts_with('0') && is_number(line)
    };
    !text.contains('.') && text.lines().any(has_padded_fraction)
}

/// Columns aligned with runs of spaces, as tab-separated text with the same lines. Other text is left as it is.
pub fn without_alignment(text: &str, separator: u8) -> (Cow<'_, str>, u8) {
    if separator != b' ' {
        return (text.into(), separator);
    }
    let mut tabbed = Vec::with_capacity(text.len());
    for (_, line) in Piece::whole(text, separator).numbered_lines() {
        let mut line = line.trim_ascii();
        // The mark of a comment, or of NumPy's header, is no column.
        if let Some(rest) = line.strip_prefix(b"# ") {
            tabbed.extend_from_slice(b"# ");
            line = rest.trim_ascii_start();
        }
        let mut is_quoted = false;
        for &byte in line {
            let starts_field = matches!(tabbed.last(), None | Some(b'\t' | b'\n'));
            if byte == b'"' && (is_quoted || starts_field) {
                is_quoted = !is_quoted;
            }
            if is_quoted || !byte.is_ascii_whitespace() {
                tabbed.push(byte);
            } else if !starts_field {
                tabbed.push(b'\t');
            }
        }
        tabbed.push(b'\n');
    }
    tabbed.pop();
    (String::from_utf8(tabbed).expect("only ASCII was changed").into(), b'\t')
}
