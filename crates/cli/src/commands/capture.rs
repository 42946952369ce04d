use std::path::PathBuf;

use laocoon::{CaptureOptions, Status};

use crate::shared::Shared;
use crate::values::described;

/// Read a board's ring sensors over a serial port, and append the readings to a table
#[derive(clap::Args)]
#[command(after_help = "Example:\n  laocoon capture /dev/ttyUSB1 --chip board7 -o lot.csv")]
#[command(mut_args = described::<CaptureOptions>())]
pub struct Args {
    /// The board's serial port, such as /dev/ttyUSB1 or COM4
    port: PathBuf,
    #[arg(long, value_name = "NAME")]
    chip: String,
    #[arg(long, short, value_name = "FILE", default_value_os_t = CaptureOptions::default().output)]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value_t = CaptureOptions::default().readings)]
    readings: usize,
    #[arg(long)]
    load: bool,
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    #[arg(long, value_name = "TEXT")]
    batch: Option<String>,
    #[arg(long, value_name = "N", default_value_t = CaptureOptions::default().baud)]
    baud: u32,
    #[arg(long, value_name = "SECONDS", default_value_t = CaptureOptions::default().timeout)]
    timeout: f64,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let Self { port, chip, output, readings, load, label, batch, baud, timeout } = self;
        let options = CaptureOptions { chip, output, readings, load, label, batch, baud, timeout };
        shared.show(&laocoon::capture(&port, &options, &shared.session())?)
    }
}
