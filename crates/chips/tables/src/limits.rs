//! The sizes past which an input is refused, before it can claim the time or memory that they would take.

use crate::error::Problem;

/// The most numbers that one table may hold: 8 GiB of them.
pub const MAX_VALUES: usize = 1 << 30;
/// The most fields in one line of text.
const MAX_FIELDS: usize = 1 << 21;
/// No measurement packs tighter than this. Deflate itself stops at about 1,000.
const MAX_PACKING: u64 = 100;

/// The most that `packed` bytes may unpack to, where anything up to `harmless` may.
pub fn most_unpacked(packed: u64, harmless: u64) -> u64 {
    packed.saturating_mul(MAX_PACKING).max(harmless)
}

/// Refuses contents that are far larger than the bytes that store them.
pub fn check_packing(packed: u64, unpacked: u64, harmless: u64) -> Result<(), Problem> {
    if unpacked <= most_unpacked(packed, harmless) {
        return Ok(());
    }
    Err(Problem::Limit(format!(
        "it unpacks to over {} MiB and over {MAX_PACKING} times its size, which is past the limit; if it is real data, save it uncompressed",
        harmless >> 20
    )))
}

/// Refuses a line with too many fields, under any separator.
pub fn check_width(line: &[u8]) -> Result<(), Problem> {
    let too_many = |&mark: &u8| memchr::memchr_iter(mark, line).count() > MAX_FIELDS;
    if line.len() > MAX_FIELDS && b"\t;|, ".iter().any(too_many) {
        return Err(Problem::Limit(format!(
            "this line has more than the limit of {MAX_FIELDS} fields; save long traces as NPY"
        )));
    }
    Ok(())
}
