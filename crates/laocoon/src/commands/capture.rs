use std::path::{Path, PathBuf};
use std::time::Duration;

use laocoon_sensors::Circuit;
use laocoon_sensors::capture::{Captured, Settings};

use crate::error::{Result, in_range};
use crate::options::options;
use crate::outcome::outcome_with_warnings;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`capture`].
    pub struct CaptureOptions {
        /// The chip's name in the table.
        chip: String = String::new(),
        /// The CSV table to append to.
        output: PathBuf = "readings.csv".into(),
        /// Readings of each ring.
        readings: usize = 100,
        /// Switch the test load on.
        load: bool = false,
        /// The readings' label, such as `clean`.
        label: Option<String> = None,
        /// The readings' batch, such as the day.
        batch: Option<String> = None,
        /// The serial port's speed, as the sensors were written for.
        baud: u32 = Circuit::USUAL_BAUD,
        /// The seconds of silence after which the board is asked again.
        timeout: f64 = 2.0,
    }
}

outcome_with_warnings!(Captured);

/// Reads the rings of a board that holds a network from [`sensors`](crate::sensors).
///
/// Unlike other outputs, the table grows as the work goes on, and keeps its readings if that fails or is stopped.
pub fn capture(port: &Path, options: &CaptureOptions, session: &Session) -> Result<Captured> {
    let run = Run::begin(session)?;
    let CaptureOptions { chip, output, readings, load, label, batch, baud, timeout } = options.clone();
    in_range("readings", readings > 0, "at least 1")?;
    in_range("baud", baud > 0, "at least 1")?;
    in_range("timeout", (0.01..=3600.0).contains(&timeout), "from 0.01 to 3600")?;
    run.outputs.reserve(&output)?;
    run.outputs.check()?;
    let timeout = Duration::from_secs_f64(timeout);
    let settings = Settings { port: port.to_owned(), baud, timeout, readings, load, table: output, chip, label, batch };
    let captured = laocoon_sensors::capture::capture(&settings, &run.progress("Capturing"))?;
    run.finish(captured)
}
