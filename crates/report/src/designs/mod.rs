//! Reports on netlists and libraries.

mod design;
mod features;
mod insertion;
mod library;

pub use design::DesignSummary;
pub use features::DesignFeatures;
pub use insertion::{Inserted, Insertion};
pub use library::LibrarySummary;

/// The first few items, and how many more there are.
fn some_of(items: &[impl ToString], most: usize) -> String {
    let shown: Vec<_> = items.iter().take(most).map(ToString::to_string).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
