//! Numbers as spreadsheets spell them.

use crate::DecimalMark;

const MISSING: [&str; 9] = ["", "na", "n/a", "nan", "null", "none", "-", "--", "?"];

pub(super) fn is_missing(cell: &str) -> bool {
    // Spreadsheet errors: #N/A, #DIV/0!, #NAME? and the like.
    let sheet_error = cell.starts_with('#') && (cell == "#N/A" || cell.ends_with(['!', '?']));
    sheet_error || MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The common case, kept apart because it is the inner loop of every reader.
#[inline]
pub(super) fn parse_plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse::<f64, _>(cell).ok().filter(|value| value.is_finite())
}

/// A finite number with this decimal mark, its thousands grouped or not.
pub fn parse(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, grouping) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let unsigned = cell.strip_prefix(['-', '−']);
    let sign = if unsigned.is_some() { -1.0 } else { 1.0 };
    let digits = unsigned.or(cell.strip_prefix('+')).unwrap_or(cell);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) =
        digits.split_once(decimal).map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
    let separators = [grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let mut plain = [0_u8; 64];
    let mut length = 0;
    let mut append = |part: &str| {
        plain.get_mut(length..length + part.len())?.copy_from_slice(part.as_bytes());
        length += part.len();
        Some(())
    };
    let grouped = whole.contains(separators);
    for (place, group) in whole.split(separators).enumerate() {
        let fits =
            if place == 0 { (1..=3).contains(&group.len()) && !group.starts_with('0') } else { group.len() == 3 };
        if grouped && !(fits && group.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
        append(group)?;
    }
    if let Some(fraction) = fraction {
        append(".")?;
        append(fraction)?;
    }
    parse_plain(&plain[..length]).map(|value| sign * value)
}

pub fn is_number(cell: &str) -> bool {
    parse_plain(cell.as_bytes()).is_some()
        || parse(cell, DecimalMark::Point).or_else(|| parse(cell, DecimalMark::Comma)).is_some()
}

/// The decimal mark that the cells show, or the position of a cell such as `1,234` that leaves it open.
pub fn decimal_mark(cells: &[&str], separator: Option<u8>) -> Result<DecimalMark, usize> {
    let (mut open, mut whole_numbers, mut lead) = (None, false, 0_i32);
    for (place, cell) in cells.iter().enumerate() {
        match (parse(cell, DecimalMark::Point), parse(cell, DecimalMark::Comma)) {
            (Some(_), None) => lead += 1,
            (None, Some(_)) => lead -= 1,
            (Some(point), Some(comma)) if point != comma => open = open.or(Some(place)),
            (Some(_), Some(_)) => whole_numbers = true,
            (None, None) => {}
        }
        // A few cells settle it; a stray one among them is then reported where it stands.
        if lead.abs() > 8 {
            break;
        }
    }
    let Some(place) = open.filter(|_| lead == 0) else {
        return Ok(if lead < 0 { DecimalMark::Comma } else { DecimalMark::Point });
    };
    // Semicolons go with locales that group by points, but `999` beside `1.234` is the only sign of grouping.
    match (cells[place].contains(','), separator == Some(b';')) {
        (_, true) if whole_numbers => Err(place),
        (false, _) => Ok(DecimalMark::Point),
        (true, true) => Ok(DecimalMark::Comma),
        (true, false) => Err(place),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use DecimalMark::{Comma, Point};

    #[test]
    fn spellings() {
        assert_eq!(parse("1,234.5", Point), Some(1234.5));
        assert_eq!(parse("197.186.313", Comma), Some(197186313.0));
        assert_eq!(parse("−1\u{a0}234,5e1", Comma), Some(-12345.0));
        for bad in ["12,34", "0,123", "inf", "1e999", "--1", "1.2.3", "1 2"] {
            assert_eq!(parse(bad, Point), None, "{bad}");
        }
    }

    #[test]
    fn marks() {
        assert_eq!(decimal_mark(&["1,234", "2,5"], Some(b'\t')), Ok(Comma));
        assert_eq!(decimal_mark(&["197,186", "198,002"], Some(b';')), Ok(Comma));
        assert_eq!(decimal_mark(&["197.186", "198.002"], Some(b';')), Ok(Point));
        assert_eq!(decimal_mark(&["999", "1.234"], Some(b';')), Err(1));
        assert_eq!(decimal_mark(&["1,234"], Some(b',')), Err(0));
    }
}
