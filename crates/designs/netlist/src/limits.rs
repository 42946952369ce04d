//! Sizes past which an input is refused, each set well above what real designs need.

/// Bytes of one file, after decompression.
pub const FILE_BYTES: u64 = 2 << 30;
/// How far a gzipped file may expand. Netlists and libraries expand 5 to 40 times.
pub const COMPRESSION: u64 = 100;
/// Bits of one bus, constant or expression.
pub const BUS_BITS: usize = 1 << 20;
/// Gates, and module instances, after flattening.
pub const GATES: u64 = 50_000_000;
/// Nets after flattening, before those that `assign` joins are merged.
pub const NETS: u64 = 150_000_000;
/// Pins after flattening.
pub const PINS: u64 = 300_000_000;
/// Word-level cells, wires and instances after flattening.
pub const WORD_CELLS: u64 = 20_000_000;
/// Terminals of one primitive gate.
pub const TERMINALS: usize = 4096;
/// Pins of one box, with a pin for each bit of a bus.
pub const BOX_PINS: usize = 1 << 16;
/// Nesting of expressions, Liberty groups, macros and includes.
pub const NESTING: usize = 128;
/// Levels of module hierarchy.
pub const HIERARCHY: usize = 256;
/// Files of one design, and entries of one delivery folder.
pub const FILES: usize = 100_000;
/// Selections of macros and pragmas that are tried, in search of other builds.
pub const SELECTIONS: usize = 512;
/// Other builds of one design that are elaborated.
pub const BUILDS: usize = 48;
/// Memory of the RTL front end.
pub const FRONT_END_BYTES: u64 = 3500 << 20;

/// Processor time for one run of the RTL front end.
pub(crate) fn front_end_time(source_bytes: usize) -> std::time::Duration {
    std::time::Duration::from_secs(30 + source_bytes as u64 / 5000)
}

/// How many bits, or bytes of macro text, a source may expand to before flattening.
pub(crate) fn expansion(source_bytes: usize) -> usize {
    (8 << 20) + 16 * source_bytes
}

/// What this much of a gzipped file may expand to. A small file does no harm, however well it is compressed.
pub(crate) fn decompressed(stored_bytes: u64) -> u64 {
    (16 << 20) + COMPRESSION * stored_bytes
}
