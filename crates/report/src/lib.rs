//! Results as text, JSON, CSV and HTML.
//!
//! A result implements [`Report`] by describing itself once, as a [`Document`]; the text and the
//! HTML page are both drawn from that. Nothing here prints or decides anything.
//!
//! ```
//! use laocoon_report::Document;
//!
//! let page = Document::new("Lot 7").facts([("Chips", "<32>")]);
//! assert!(page.to_text().contains("Chips  <32>"));
//! assert!(page.to_html().contains("&lt;32&gt;"));
//! ```

mod chart;
mod data_table;
pub mod designs;
mod document;
mod figures;
mod file;
pub mod hardening;
mod heat_map;
mod html;
pub mod learning;
mod listing;
pub mod neural;
pub mod rings;
mod schematic;
mod screening;
mod tables;
mod text;
pub mod traces;
mod waveform;

pub use chart::{Chart, Series};
pub use data_table::{Cell, DataTable, percent, significant};
pub use document::{Document, Figure, Tone};
pub use file::{Draft, NewFolders, discard_drafts_and, land, write_atomically};
pub use heat_map::{HeatMap, Palette, Tile};
pub use listing::Listing;
pub use schematic::Schematic;
pub use tables::{TableSummary, write_table};
pub use waveform::Waveform;

/// A result that a command can show. Its JSON form is its [`Serialize`](serde::Serialize) form.
pub trait Report: serde::Serialize {
    fn document(&self) -> Document;

    /// What `--format csv` prints.
    fn csv(&self) -> DataTable;
}
