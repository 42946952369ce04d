//! Whether inputs hold traces at all.

use laocoon_tables::{Notes, ReadOptions};

use crate::formats::{Held, Text, TraceInput, classify_text, is_binary};
use crate::listing::list;

/// What the first input holds. A binary file counts as an export.
fn first_kind(paths: &[impl TraceInput], options: &ReadOptions) -> Option<Text> {
    if let Some(held) = Held::of(paths.first()?) {
        return Some(held.classify());
    }
    let file = list(paths.get(..1)?, options, &mut Notes::default()).ok()?.into_iter().next()?.file;
    Some(if is_binary(&file) || crate::Statistics::is_saved(&file) {
        Text::Export
    } else {
        classify_text(&file, options)
    })
}

/// Whether these inputs say for themselves that they hold traces, and not ring frequencies.
pub fn looks_like_traces(paths: &[impl TraceInput], options: &ReadOptions) -> bool {
    matches!(first_kind(paths, options), Some(Text::Export | Text::TraceRows))
}

/// Whether they hold traces in another form than a table with a row for each.
pub fn needs_trace_reader(paths: &[impl TraceInput], options: &ReadOptions) -> bool {
    first_kind(paths, options) == Some(Text::Export)
}
