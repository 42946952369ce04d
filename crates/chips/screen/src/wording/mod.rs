//! The words for reasons, faults and warnings.

mod conditions;
mod faults;
mod parameters;
mod reasons;
mod warnings;

/// Chips or rings that a sentence names.
const LISTED: usize = 6;
