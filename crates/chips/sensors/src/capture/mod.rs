//! Readings from a board, appended to a table that `screen` takes.

mod error;
mod frame;
mod link;
mod log;
mod warning;

use std::path::{Path, PathBuf};
use std::time::Duration;

use laocoon_core::Warnings;
use laocoon_tables::ring_names;
use laocoon_tables::stats::Moments;
use serde::Serialize;

pub use self::error::{CaptureError, Fault};
use self::frame::Frame;
pub(crate) use self::frame::PROTOCOL;
use self::link::Link;
pub use self::warning::Warning;

#[derive(Clone, Debug)]
pub struct Settings {
    pub port: PathBuf,
    pub baud: u32,
    /// The silence after which a sweep is asked for again.
    pub timeout: Duration,
    pub readings: usize,
    /// Whether the test load is on.
    pub load: bool,
    pub table: PathBuf,
    pub chip: String,
    pub label: Option<String>,
    pub batch: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Captured {
    pub chip: String,
    pub table: PathBuf,
    pub readings: usize,
    pub load: bool,
    pub rings: Vec<RingSummary>,
    #[serde(flatten)]
    pub warnings: Warnings<Warning>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RingSummary {
    pub ring: String,
    pub mean_mhz: Option<f64>,
    pub deviation_mhz: Option<f64>,
}

#[derive(Clone, Default)]
struct Tally {
    moments: Moments,
    stopped: bool,
}

/// However it ends, the table holds the whole readings taken until then, and nothing else.
pub fn capture(settings: &Settings, progress: &dyn Fn(usize, usize)) -> Result<Captured, CaptureError> {
    let about = |subject: &Path, kept, fault| CaptureError { subject: subject.to_owned(), fault, kept };
    log::check(settings).map_err(|fault| about(&settings.table, 0, fault))?;
    let mut link = Link::open(settings).map_err(|cause| about(&settings.port, 0, Fault::CannotOpenPort(cause)))?;
    let mut tallies = Vec::new();
    for kept in 0..settings.readings {
        let frame = link.sweep().and_then(|it| usable(it, settings)).map_err(|it| about(&settings.port, kept, it))?;
        log::append(settings, &frame.megahertz).map_err(|fault| about(&settings.table, kept, fault))?;
        tallies.resize(frame.megahertz.len(), Tally::default());
        for (tally, megahertz) in tallies.iter_mut().zip(frame.megahertz) {
            let Some(megahertz) = megahertz else { continue };
            tally.moments.push(megahertz);
            tally.stopped |= megahertz == 0.0;
        }
        progress(kept + 1, settings.readings);
    }
    Ok(summary(settings, &tallies, link.discarded))
}

fn usable(frame: Frame, settings: &Settings) -> Result<Frame, Fault> {
    if settings.load && !frame.has_load {
        return Err(Fault::NoLoad);
    }
    if frame.megahertz.iter().all(Option::is_none) {
        return Err(Fault::AllOverflow);
    }
    if frame.megahertz.iter().all(|&megahertz| megahertz == Some(0.0)) {
        return Err(Fault::NoOscillation);
    }
    Ok(frame)
}

fn summary(settings: &Settings, tallies: &[Tally], discarded: usize) -> Captured {
    let named = || ring_names(tallies.len()).into_iter().zip(tallies);
    let rings_where = |holds: &dyn Fn(&Tally) -> bool| -> Vec<String> {
        named().filter(|(_, tally)| holds(tally)).map(|(ring, _)| ring).collect()
    };
    let mut warnings = Warnings::default();
    if discarded > 0 {
        warnings.push(Warning::FramesDiscarded { frames: discarded });
    }
    let overflowed = rings_where(&|tally| tally.moments.count() < settings.readings as u64);
    if !overflowed.is_empty() {
        warnings.push(Warning::CounterOverflowed { rings: overflowed });
    }
    let stopped = rings_where(&|tally| tally.stopped);
    if !stopped.is_empty() {
        warnings.push(Warning::RingsStopped { rings: stopped });
    }
    let ring = |(ring, tally): (String, &Tally)| RingSummary {
        ring,
        mean_mhz: if tally.moments.count() > 0 { Some(tally.moments.mean()) } else { None },
        deviation_mhz: if tally.moments.count() > 1 { Some(tally.moments.variance().sqrt()) } else { None },
    };
    Captured {
        chip: settings.chip.clone(),
        table: settings.table.clone(),
        readings: settings.readings,
        load: settings.load,
        rings: named().map(ring).collect(),
        warnings,
    }
}
