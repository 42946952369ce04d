//! Numbers as spreadsheets spell them.

use super::piece::cell_text;
use crate::DecimalMark;

const MISSING: [&str; 9] = ["", "na", "n/a", "nan", "null", "none", "-", "--", "?"];

/// Whether a cell says that it has no value.
pub fn is_missing(cell: &str) -> bool {
    // Spreadsheet errors: #N/A, #DIV/0!, #NAME? and the like.
    let sheet_error = cell.starts_with('#') && (cell == "#N/A" || cell.ends_with(['!', '?']));
    sheet_error || MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

#[inline]
pub(crate) fn parse_plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse::<f64, _>(cell).ok().filter(|value| value.is_finite())
}

const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A number such as `205.123` that ends within these bytes, with no branch on its length.
#[inline(always)]
fn parse_word(bytes: &[u8; 8], mark: u8) -> Option<(f64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let others = (((digits & (EACH * 0x7f)) + EACH * 0x76) | digits) & (EACH * 0x80);
    let whole = others.trailing_zeros() as usize / 8;
    let end = (others & others.wrapping_sub(1)).trailing_zeros() as usize / 8;
    if whole == 0 || end == 8 || bytes[whole] != mark || bytes[end] | 0x20 == b'e' {
        return None;
    }
    // Close the gap at the mark, push out what follows the number, and join the digits in pairs, fours and eights.
    let before = (1 << (8 * whole)) - 1;
    let joined = ((digits & before) | (digits >> 8 & !before)) << (8 * (9 - end));
    let pairs = (joined.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let mantissa = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    Some((f64::from(mantissa) / POWERS[end - whole - 1], end))
}

/// The number that `text` starts with, and its length, if it is spelled plainly.
#[inline(always)]
pub(crate) fn parse_start(text: &[u8], mark: u8) -> Option<(f64, usize)> {
    if let Some(short) = text.first_chunk().and_then(|word| parse_word(word, mark)) {
        return Some(short);
    }
    let mut mantissa = 0_i64;
    let mut digits_from = |mut end: usize| {
        while let Some(digit) = text.get(end).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10) {
            mantissa = mantissa.wrapping_mul(10).wrapping_add(i64::from(digit));
            end += 1;
        }
        end
    };
    let whole = digits_from(0);
    let end = if text.get(whole) == Some(&mark) { digits_from(whole + 1) } else { whole };
    if whole > 0 && end < POWERS.len() && text.get(end).is_none_or(|next| next | 0x20 != b'e') {
        // Both numbers are exact, so their quotient is rounded correctly.
        return Some((mantissa as f64 / POWERS[end.saturating_sub(whole + 1)], end));
    }
    parse_long_start(text, mark)
}

#[inline(never)]
fn parse_long_start(text: &[u8], mark: u8) -> Option<(f64, usize)> {
    if mark != b'.' {
        return None;
    }
    fast_float2::parse_partial::<f64, _>(text).ok().filter(|(value, _)| value.is_finite())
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

/// The same for a cell of a record, and quicker where it is spelled plainly.
#[inline]
pub fn parse_cell(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    if mark == DecimalMark::Point
        && let Some(value) = parse_plain(cell.trim_ascii())
    {
        return Some(value);
    }
    parse(cell_text(cell), mark)
}

pub fn is_number(cell: &str) -> bool {
    parse_plain(cell.as_bytes()).is_some()
        || parse(cell, DecimalMark::Point).or_else(|| parse(cell, DecimalMark::Comma)).is_some()
}

/// The decimal mark that the cells show, or the position of a cell such as `1,234` that leaves it open.
pub fn decimal_mark<'a>(cells: impl IntoIterator<Item = &'a str>, separator: Option<u8>) -> Result<DecimalMark, usize> {
    let mut open = None;
    let mut whole_numbers = false;
    let mut lead = 0_i32;
    for (place, cell) in cells.into_iter().enumerate() {
        match (parse(cell, DecimalMark::Point), parse(cell, DecimalMark::Comma)) {
            (Some(_), None) => lead += 1,
            (None, Some(_)) => lead -= 1,
            (Some(point), Some(comma)) if point != comma => open = open.or(Some((place, cell.contains(',')))),
            (Some(_), Some(_)) => whole_numbers = true,
            (None, None) => {}
        }
        // A few cells settle it; a stray one among them is then reported where it stands.
        // Points in a file of commas settle it too, as there a decimal comma or a grouped number needs quotes.
        let settled =
            separator == Some(b',') && open.is_some_and(|(_, has_comma)| !has_comma) && lead == 0 && place > 64;
        if lead.abs() > 8 || settled {
            break;
        }
    }
    if lead < 0 {
        return Ok(DecimalMark::Comma);
    }
    let (Some((place, has_comma)), 0) = (open, lead) else { return Ok(DecimalMark::Point) };
    // Semicolons go with locales that group by points, but `999` beside `1.234` is the only sign of grouping.
    let has_semicolons = separator == Some(b';');
    if has_semicolons && whole_numbers {
        Err(place)
    } else if !has_comma {
        Ok(DecimalMark::Point)
    } else if has_semicolons {
        Ok(DecimalMark::Comma)
    } else {
        Err(place)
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
        assert_eq!(decimal_mark(["1,234", "2,5"], Some(b'\t')), Ok(Comma));
        assert_eq!(decimal_mark(["197,186", "198,002"], Some(b';')), Ok(Comma));
        assert_eq!(decimal_mark(["197.186", "198.002"], Some(b';')), Ok(Point));
        assert_eq!(decimal_mark(["999", "1.234"], Some(b';')), Err(1));
        assert_eq!(decimal_mark(["1,234"], Some(b',')), Err(0));
    }
}
