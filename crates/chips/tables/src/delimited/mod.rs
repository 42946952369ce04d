//! Delimited text, for tables and traces alike: its lines, separators, quoting and numbers.
//!
//! A [`Piece`] is a run of whole lines: of a file that is in memory, or one of the [`Blocks`] of a file that streams.

mod blocks;
pub mod number;
mod piece;
mod separator;

pub use blocks::{Block, Blocks};
pub(crate) use blocks::{check_not_packed, decode_checked};
pub use piece::{Piece, Record, Records, cell_text};
pub(crate) use separator::SAMPLE_ROWS;
pub use separator::{find_separator, is_column_of_decimal_commas, without_alignment};
