//! What the names of columns and channels say.

use laocoon_tables::syntax::key;

const TRACE_STEMS: [&str; 9] =
    ["trace", "run", "segment", "frame", "capture", "waveform", "record", "acquisition", "shot"];

/// A name without its digits: `s` for `S_12`.
pub(super) fn stem(name: &str) -> String {
    key(name).trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()
}

/// Whether it is that of one trace among several, such as `Run 3`.
pub(super) fn is_trace_name(name: &str) -> bool {
    TRACE_STEMS.contains(&stem(name).as_str())
}
