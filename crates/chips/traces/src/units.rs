//! Units, as instruments and people spell them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    Voltage,
    Current,
    Power,
    MagneticField,
    /// Logarithmic, so no factor converts it.
    Level,
    Time,
    Frequency,
}

/// Each quantity's symbol, and its names in lower case.
const BASES: [(Quantity, &str, &[&str]); 6] = [
    (Quantity::Voltage, "V", &["v", "volt", "volts", "в"]),
    (Quantity::Current, "A", &["a", "amp", "amps", "ampere", "amperes"]),
    (Quantity::Power, "W", &["w", "watt", "watts"]),
    (Quantity::MagneticField, "T", &["tesla"]),
    (Quantity::Time, "s", &["s", "sec", "secs", "second", "seconds", "秒", "с", "сек"]),
    (Quantity::Frequency, "Hz", &["hz", "hertz"]),
];
const PREFIXES: [(f64, &[&str]); 9] = [
    (1.0, &[""]),
    (1e-15, &["f", "femto"]),
    (1e-12, &["p", "pico"]),
    (1e-9, &["n", "nano", "н"]),
    (1e-6, &["u", "µ", "μ", "micro", "мк"]),
    (1e-3, &["m", "milli", "м"]),
    (1e3, &["k", "kilo"]),
    (1e6, &["mega"]),
    (1e9, &["g", "giga"]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub quantity: Quantity,
    /// Its size in the quantity's SI unit.
    pub size: f64,
}

impl Unit {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let lower = text.to_lowercase();
        if lower.starts_with("db") && lower.chars().count() <= 6 {
            return Some(Self { quantity: Quantity::Level, size: 1.0 });
        }
        let prefix_size = |prefix: &str| PREFIXES.iter().find(|(_, spellings)| spellings.contains(&prefix));
        BASES.iter().find_map(|&(quantity, symbol, names)| {
            let by_name = names.iter().filter_map(|name| lower.strip_suffix(name));
            let by_symbol = text.strip_suffix(symbol);
            let &(size, _) = by_name.chain(by_symbol).find_map(prefix_size)?;
            // Headers are often in capitals, and only frequencies come in millions.
            let is_mega = quantity == Quantity::Frequency && lower == "mhz";
            Some(Self { quantity, size: if is_mega { 1e6 } else { size } })
        })
    }

    /// Whether a probe measures it.
    pub fn is_signal(self) -> bool {
        !matches!(self.quantity, Quantity::Time | Quantity::Frequency)
    }
}

/// `V` for `Volt`; any other text as it is.
pub(crate) fn symbol(text: &str) -> String {
    let unprefixed = Unit::parse(text).filter(|unit| unit.size == 1.0);
    let base = unprefixed.and_then(|unit| BASES.iter().find(|(quantity, ..)| *quantity == unit.quantity));
    base.map_or(text, |(_, symbol, _)| symbol).to_owned()
}

/// What turns values in one unit into another: 1 if either is unknown, and an error if they measure different things.
pub(crate) fn conversion(from: Option<&str>, to: Option<&str>) -> Result<f64, String> {
    let (Some(from), Some(to)) = (from, to) else { return Ok(1.0) };
    if from == to {
        return Ok(1.0);
    }
    let (Some(given), Some(wanted)) = (Unit::parse(from), Unit::parse(to)) else { return Ok(1.0) };
    if given.quantity != wanted.quantity || given.quantity == Quantity::Level && !from.eq_ignore_ascii_case(to) {
        return Err(format!("samples in {from}, against {to}"));
    }
    Ok(given.size / wanted.size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        let sizes =
            [("mV", 1e-3), ("MV", 1e-3), ("Volts", 1.0), ("µA", 1e-6), ("nT", 1e-9), ("MHz", 1e6), ("msec", 1e-3)];
        for (text, size) in sizes {
            assert_eq!(Unit::parse(text).map(|unit| unit.size), Some(size), "{text}");
        }
        for text in ["", "t", "pt", "samples", "Voltage", "div"] {
            assert_eq!(Unit::parse(text), None, "{text}");
        }
    }

    #[test]
    fn only_units_of_one_quantity_convert() {
        assert_eq!(conversion(Some("Volt"), Some("mV")), Ok(1e3));
        assert_eq!(conversion(Some("codes"), Some("mV")), Ok(1.0));
        assert!(conversion(Some("mA"), Some("mV")).is_err() && conversion(Some("dBm"), Some("dBV")).is_err());
    }
}
