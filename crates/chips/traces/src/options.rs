use laocoon_tables::ReadOptions;

/// What a file of traces cannot always say for itself.
#[derive(Clone, Default)]
pub struct TraceOptions {
    /// The channel, array or dataset to read in a file that has several: its name, or its place from 1.
    pub channel: Option<String>,
    /// Take the first of several channels where none is named. For previews only: it may be the trigger line.
    pub any_channel: bool,
    /// The type of the samples in files of no known format: `[iq-]TYPE[be][:HEADER_BYTES]`, such as `int16`.
    pub raw: Option<String>,
    /// The samples of each trace, in raw and TDMS files that hold one after another.
    pub trace_length: Option<usize>,
    /// For tables. Its `transpose` also says that an array's columns are its traces.
    pub table: ReadOptions,
}
