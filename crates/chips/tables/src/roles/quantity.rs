//! What a column measures, by its name and unit.

use itertools::Itertools;

use crate::names::split_unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Frequency,
    /// Of a ring.
    Period,
    /// Of a path.
    Delay,
    /// A supply's current or power, or a leakage: added logic raises it.
    Consumption,
    Voltage,
    Temperature,
    /// Known, and none of those.
    Other,
    Unknown,
}

const RING_WORDS: [&str; 8] = ["ro", "ring", "osc", "rosc", "oscillator", "freq", "frequency", "period"];
const DELAY_WORDS: [&str; 5] = ["path", "delay", "tpd", "slack", "tco"];
const CONSUMPTION_WORDS: [&str; 15] = [
    "iddq", "iddt", "idd", "idds", "sidd", "icc", "iccq", "iq", "isb", "ioff", "leak", "leakage", "lkg", "current",
    "power",
];
const PREFIXES: [(&str, f64); 11] = [
    ("", 1.0),
    ("f", 1e-15),
    ("p", 1e-12),
    ("n", 1e-9),
    ("u", 1e-6),
    ("µ", 1e-6),
    ("μ", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("meg", 1e6),
    ("g", 1e9),
];
const BASE_UNITS: [&str; 8] = ["hz", "s", "a", "w", "v", "ohm", "ω", "db"];

/// A name's words and numbers in lower case, without its bracketed unit: `Iddq`, `12` for `Iddq_12 (uA)`.
pub fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let letters = split_unit(name).0.chars().collect_vec();
    for (place, &letter) in letters.iter().enumerate() {
        let before = if place > 0 { letters[place - 1] } else { letter };
        // `SiteNum` has two words, and `uA` and `kHz` one.
        let is_new_word = before.is_lowercase() && letter.is_uppercase() && words[words.len() - 1].chars().count() > 1;
        if is_new_word || !letter.is_alphanumeric() || letter.is_numeric() != before.is_numeric() {
            words.push(String::new());
        }
        if letter.is_alphanumeric() {
            words.last_mut().expect("it starts with one").extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A unit's base and the factor of its prefix.
fn parse_unit(unit: &str) -> Option<(&'static str, f64)> {
    let lower = unit.trim().to_lowercase();
    let base = BASE_UNITS.iter().find(|base| lower.ends_with(**base))?;
    let prefix = lower.strip_suffix(base)?;
    // Nobody counts rings in millihertz.
    let is_mega = prefix == "m" && (*base == "hz" || ["ohm", "ω"].contains(base) && unit.trim().starts_with('M'));
    let (_, factor) = PREFIXES.iter().find(|(known, _)| *known == prefix)?;
    Some((base, if is_mega { 1e6 } else { *factor }))
}

/// The unit in brackets, or a last word that can only be one, as in `path1_ns`. Empty if there is none.
pub(crate) fn unit_of(name: &str) -> &str {
    let bracketed = split_unit(name).1.trim();
    let last = name.trim().rsplit_once(['_', ' ', '/']).map_or("", |(_, last)| last);
    // `ro1_a` and `ro1_s` are more often labels.
    if bracketed.is_empty() && last.chars().count() > 1 && parse_unit(last).is_some() { last } else { bracketed }
}

/// What values under the name `from` must be multiplied by, to be in the unit of `to`. 1 unless both name a unit.
pub(crate) fn unit_ratio(from: &str, to: &str) -> f64 {
    match (parse_unit(unit_of(from)), parse_unit(unit_of(to))) {
        (Some((from_base, from)), Some((to_base, to))) if from_base == to_base => from / to,
        _ => 1.0,
    }
}

/// A temperature in degrees Celsius, or a supply in volts.
pub(crate) fn in_standard_unit(value: f64, unit: &str) -> f64 {
    match unit.trim().to_lowercase().trim_start_matches("deg").trim_start_matches(['°', ' ']) {
        "k" => value - 273.15,
        "f" => (value - 32.0) / 1.8,
        "mv" => value / 1000.0,
        _ => value,
    }
}

impl Quantity {
    pub fn of(name: &str) -> Self {
        let words = name_words(name);
        let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
        let unit = unit_of(name).to_lowercase();
        let is_ring = has(&RING_WORDS);
        match parse_unit(&unit).map(|(base, _)| base) {
            Some("hz") => Self::Frequency,
            Some("s") if has(&DELAY_WORDS) && !is_ring => Self::Delay,
            Some("s") => Self::Period,
            Some("v") => Self::Voltage,
            Some("a" | "w") | None if has(&CONSUMPTION_WORDS) => Self::Consumption,
            Some(_) => Self::Other,
            None if ["°c", "c", "degc", "deg c", "℃", "°f", "degf"].contains(&unit.as_str()) => Self::Temperature,
            None if has(&["period"]) || is_ring && has(&["delay"]) => Self::Period,
            None if is_ring => Self::Frequency,
            None if has(&DELAY_WORDS) => Self::Delay,
            None => Self::Unknown,
        }
    }

    /// Whether it grows when logic slows.
    pub(crate) fn is_time(self) -> bool {
        matches!(self, Self::Period | Self::Delay)
    }
}

#[cfg(test)]
mod tests {
    use super::Quantity::*;
    use super::*;

    #[test]
    fn names_and_units_give_the_quantity() {
        let cases = [
            (Frequency, ["ro1", "North (MHz)", "f3_kHz", "RingOsc_7"]),
            (Period, ["ro1 (ns)", "ro1_ps", "period3", "ring delay 2"]),
            (Delay, ["path1_ns", "Path 3 [ps]", "delay4", "TPD_A"]),
            (Consumption, ["iddq3 (uA)", "IDDQ_V12", "1220 Iq st_by (a)", "power_mW"]),
            (Unknown, ["north", "ch1", "sensor_a", "count (ticks)"]),
        ];
        for (quantity, names) in cases {
            assert_eq!(names.map(Quantity::of), [quantity; 4], "{names:?}");
        }
    }

    #[test]
    fn prefixes_convert() {
        approx::assert_relative_eq!(unit_ratio("iddq (mA)", "IDDQ (µA)"), 1000.0);
        assert_eq!(unit_ratio("f (MHz)", "f (kHz)"), 1000.0);
        assert_eq!(unit_ratio("iddq", "iddq (uA)"), 1.0);
    }
}
