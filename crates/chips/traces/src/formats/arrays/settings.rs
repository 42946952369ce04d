//! The period, unit and scale, from named values: attributes, properties, or arrays of one element.

use laocoon_tables::syntax::key;

use crate::formats::contents::period;
use crate::{Scale, TraceInfo, units};

const PERIOD_NAMES: [&str; 9] = [
    "sampleperiod",
    "sampleperiods",
    "sampleinterval",
    "dt",
    "tinterval",
    "xincrement",
    "xinc",
    "xdelta",
    "wfincrement",
];
const RATE_NAMES: [&str; 5] = ["samplerate", "sampleratehz", "samplingrate", "samplingfrequency", "fs"];
const START_NAMES: [&str; 5] = ["tstart", "xorg", "xorigin", "xstart", "wfstartoffset"];
const UNIT_NAMES: [&str; 5] = ["unit", "units", "verticalunits", "yunits", "unitstring"];
/// The makers' names for a gain, an offset, and the code that stands for that offset.
const SCALE_NAMES: [[&str; 3]; 4] = [
    ["yinc", "yorg", ""],
    ["yincrement", "yorigin", "yreference"],
    ["ymult", "yzero", "yoff"],
    ["scalefactor", "addoffset", ""],
];
const TRIGGER_NAME: &str = "zeroindex";

pub(super) fn is_setting(key: &str) -> bool {
    let lists =
        [&PERIOD_NAMES[..], &RATE_NAMES, &START_NAMES, &UNIT_NAMES, SCALE_NAMES.as_flattened(), &[TRIGGER_NAME]];
    !key.is_empty() && lists.iter().any(|names| names.contains(&key))
}

/// Of two settings for one thing, the first counts.
pub fn describe(info: &mut TraceInfo, settings: &[(String, String)]) {
    let keyed = settings.iter().map(|(name, value)| (key(name), value.trim()));
    let settings: Vec<_> = keyed.filter(|(key, value)| is_setting(key) && !value.is_empty()).collect();
    let text = |names: &[&str]| settings.iter().find(|(key, _)| names.contains(&key.as_str())).map(|(_, value)| *value);
    let number = |names: &[&str]| text(names).and_then(|value| value.parse::<f64>().ok());
    info.unit = text(&UNIT_NAMES).map(units::symbol);
    info.sample_period_s = number(&PERIOD_NAMES).or(number(&RATE_NAMES).map(f64::recip)).and_then(period);
    let before_trigger = number(&[TRIGGER_NAME]).zip(info.sample_period_s).map(|(index, period)| -index * period);
    info.start_s = before_trigger.or(number(&START_NAMES));
    // Oscilloscopes record their converter's scale beside samples in volts too.
    if info.sample_type.kind() == 'f' {
        return;
    }
    let scale = |&[gain, offset, reference]: &[&str; 3]| {
        let gain = number(&[gain])?;
        Some(Scale { gain, offset: number(&[offset]).unwrap_or(0.0) - gain * number(&[reference]).unwrap_or(0.0) })
    };
    info.scale = SCALE_NAMES.iter().find_map(scale).unwrap_or_default();
}
