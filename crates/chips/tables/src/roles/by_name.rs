//! The names that test floors give to identities and conditions.

use itertools::Itertools;

use super::{Purpose, Quantity, name_words};
use crate::names;

/// Words that add nothing to a name, as in `SITE_NUM` and `X_COORD`.
const FILLERS: [&str; 14] = [
    "num",
    "no",
    "nr",
    "number",
    "id",
    "idx",
    "index",
    "name",
    "code",
    "coord",
    "coordinate",
    "pos",
    "position",
    "loc",
];
const TEMPERATURE_WORDS: [&str; 9] =
    ["temp", "tempc", "temperature", "tamb", "amb", "ambient", "tj", "tcase", "tchuck"];
const SUPPLY_STARTS: [&str; 6] = ["vdd", "vcc", "supply", "vsupply", "vcore", "vbat"];
/// With these, a supply's name is that of a result, as `VDD_MIN` is.
const RESULT_WORDS: [&str; 8] = ["min", "max", "out", "ref", "th", "drop", "droop", "ripple"];

const MOST_CONDITION_WORDS: usize = 3;

/// How surely a name says that its column tells chips apart, the surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Naming {
    /// It stays with the chip for life.
    Serial,
    /// A tester counts it up at every insertion, a retest too.
    Insertion,
    /// It may as well name a fixture that holds many chips in turn.
    Holder,
}

/// A name without its fillers, as one word.
fn core(name: &str) -> String {
    let words = name_words(name).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).join("");
    let without_filler = FILLERS.iter().find_map(|filler| words.strip_suffix(filler).filter(|rest| !rest.is_empty()));
    without_filler.unwrap_or(&words).to_owned()
}

impl Naming {
    pub fn of(name: &str) -> Option<Self> {
        match core(name).as_str() {
            "chip" | "die" | "serial" | "sn" | "ser" | "ecid" | "uid" | "dna" | "ult" | "barcode" => Some(Self::Serial),
            "part" | "dut" | "device" | "unit" | "ic" | "fpga" => Some(Self::Insertion),
            "board" | "pcb" | "card" | "module" => Some(Self::Holder),
            _ => None,
        }
    }
}

/// `None` for what may be a measurement.
pub(crate) fn purpose_by_name(name: &str) -> Option<Purpose> {
    let purpose = match core(name).as_str() {
        "lot" | "sublot" | "sblot" => Purpose::Lot,
        "wafer" | "wfr" => Purpose::Wafer,
        "x" | "diex" | "xdie" | "waferx" | "diecol" | "diecolumn" | "col" | "column" => Purpose::X,
        "y" | "diey" | "ydie" | "wafery" | "dierow" | "row" => Purpose::Y,
        "bin" | "hardbin" | "hbin" | "hwbin" => Purpose::Bin,
        "softbin" | "sbin" | "swbin" | "head" | "slot" | "reticle" | "retest" | "partflg" => Purpose::Identity,
        "pass" | "passed" | "passfail" | "pf" => Purpose::Pass,
        "site" | "testsite" | "socket" | "tester" | "station" => Purpose::Site,
        "batch" => Purpose::Batch,
        "corner" => Purpose::Condition,
        "v" | "volt" | "volts" | "voltage" => Purpose::Supply,
        "testt" | "testtime" | "duration" | "elapsed" | "datetime" | "operator" | "numtest" => Purpose::Ignored,
        _ if Naming::of(name).is_some() => Purpose::Identity,
        _ => return condition_by_words(name),
    };
    Some(purpose)
}

fn condition_by_words(name: &str) -> Option<Purpose> {
    let words = name_words(name);
    let has = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    let names_supply = words.iter().any(|word| SUPPLY_STARTS.iter().any(|start| word.starts_with(start)));
    // A tester's results have long names that start with their numbers, and may well mention a supply.
    let names_a_test = words.len() > MOST_CONDITION_WORDS || name.starts_with(char::is_numeric);
    match Quantity::of(name) {
        _ if names_a_test => None,
        Quantity::Temperature => Some(Purpose::Temperature),
        Quantity::Unknown if has(&TEMPERATURE_WORDS) => Some(Purpose::Temperature),
        Quantity::Unknown | Quantity::Voltage if names_supply && !has(&RESULT_WORDS) => Some(Purpose::Supply),
        _ if names::is_condition(name) => Some(Purpose::Ignored),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_floor_s_names_are_known_and_measurements_are_left_alone() {
        let cases = [
            (Some(Purpose::Supply), ["Supply (V)", "VDD_CORE", "vccint [mV]", "Voltage"]),
            (Some(Purpose::Temperature), ["temperature", "T (°C)", "DUT Temp", "T_amb"]),
            (Some(Purpose::Identity), ["S/N", "PART_ID", "Board", "SOFT_BIN"]),
            (Some(Purpose::Site), ["SITE_NUM", "SiteNo", "sitenum", "Socket #"]),
            (Some(Purpose::X), ["x", "X_COORD", "DieX", "xpos"]),
            (None, ["ro1_vdd12", "VDD_MIN (V)", "iddq_temp85", "1040 VCCS (v)"]),
        ];
        for (purpose, names) in cases {
            assert_eq!(names.map(purpose_by_name), [purpose; 4], "{names:?}");
        }
    }
}
