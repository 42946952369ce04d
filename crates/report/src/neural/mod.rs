//! What networks and generators report.

mod augmentation;
mod network;

pub use augmentation::gan_curves;
pub(crate) use network::network_section;
pub use network::{attention_caption, attention_chart};

use laocoon_learn::neural::{History, Round};

use crate::Series;

/// One figure of each round that has it.
fn curve(name: &str, history: &History, figure: impl Fn(&Round) -> Option<f64>) -> Series {
    Series::line(name, history.rounds.iter().filter_map(|round| Some((round.reached as f64, figure(round)?))))
}
