use std::path::PathBuf;

use laocoon::{Board, Grid, Preset, SensorOptions, Status, Target};

use crate::flags::DesignFlags;
use crate::shared::Shared;
use crate::values::{choice, described};

/// Write a network of ring-oscillator sensors as Verilog, with its constraints
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon sensors --target ice40 --grid 4x4 -o sensors/
  laocoon sensors uart.v --board basys3 --load 64 -o sensors/
  laocoon sensors --target asic --die 2000x1500 --rings 24")]
#[command(mut_args = described::<SensorOptions>())]
pub struct Args {
    /// The files of a design for the rings to watch
    #[arg(value_name = "DESIGN.v")]
    paths: Vec<PathBuf>,
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[arg(long, value_parser = choice::<Target>())]
    target: Option<Target>,
    #[arg(long, value_parser = choice::<&'static Board>())]
    board: Option<&'static Board>,
    #[arg(long, value_parser = choice::<Preset>())]
    preset: Option<Preset>,
    #[arg(long, value_name = "ROWSxCOLUMNS")]
    grid: Option<Grid>,
    #[arg(long, value_name = "N")]
    rings: Option<usize>,
    #[arg(long, value_name = "FILE")]
    placed: Option<PathBuf>,
    #[arg(long, value_name = "DISTANCE")]
    trojan_spread: Option<f64>,
    #[arg(long, value_name = "WIDTHxHEIGHT", value_delimiter = 'x')]
    die: Vec<u32>,
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_delimiter = ',')]
    area: Vec<u32>,
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    #[arg(long, value_name = "MICROSECONDS")]
    gate: Option<f64>,
    #[arg(long, value_name = "BITS")]
    counter_bits: Option<u32>,
    #[arg(long, value_name = "N")]
    load: Option<usize>,
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    load_at: Vec<u32>,
    #[arg(long, value_name = "MHZ")]
    clock_mhz: Option<f64>,
    #[arg(long, value_name = "N", default_value_t = SensorOptions::default().baud)]
    baud: u32,
    #[arg(long, value_name = "CLOCK,RX,TX", value_delimiter = ',')]
    pins: Vec<String>,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let options = SensorOptions {
            output: self.output,
            target: self.target,
            board: self.board,
            preset: self.preset,
            grid: self.grid,
            rings: self.rings,
            placed: self.placed,
            trojan_spread: self.trojan_spread,
            die: self.die,
            area: self.area,
            stages: self.stages,
            gate: self.gate,
            counter_bits: self.counter_bits,
            load: self.load,
            load_at: self.load_at,
            clock_mhz: self.clock_mhz,
            baud: self.baud,
            pins: self.pins,
            designs: self.designs.into(),
        };
        shared.show(&laocoon::sensors(&self.paths, &options, &shared.session())?)
    }
}
