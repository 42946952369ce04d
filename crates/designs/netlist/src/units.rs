//! Quantities with SI prefixes, as libraries and reports write them.

/// Reads `10ps` or `1.5 mW` in the unit `base`. With no number, it gives the size of the prefix.
pub(crate) fn parse(text: &str, base: char) -> Option<f64> {
    const PREFIXES: [(char, f64); 6] = [('m', 1e-3), ('u', 1e-6), ('µ', 1e-6), ('n', 1e-9), ('p', 1e-12), ('f', 1e-15)];
    let text = text.trim().strip_suffix(base)?;
    let prefixed = PREFIXES.iter().find_map(|&(prefix, scale)| Some((text.strip_suffix(prefix)?, scale)));
    let (number, scale) = prefixed.unwrap_or((text, 1.0));
    let number: f64 = if number.is_empty() { 1.0 } else { number.trim().parse().ok()? };
    number.is_finite().then_some(number * scale)
}
