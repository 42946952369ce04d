//! The words for reasons, faults and warnings.

mod faults;
mod reasons;
mod warnings;

/// Chips or rings that a sentence names.
const LISTED: usize = 6;
