use std::path::PathBuf;

use laocoon::{
    AesTrojan, BenchOptions, Choice, DiePlace, Payload, SimulateTracesOptions, Status, Trigger, TrojanOptions,
    TrojanState,
};

use crate::flags::DesignFlags;
use crate::shared::Shared;
use crate::values::{choice, described, shown};

/// Power or EM traces of an AES-128 core or of a netlist, with process variation, drift, jitter and noise
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon simulate traces --trojan T1000 -o sim && laocoon screen sim/lot.csv --golden sim/golden.csv
  laocoon simulate traces s1423.v --trigger comparator --state dormant -o sim")]
#[command(mut_args = described::<SimulateTracesOptions>())]
pub struct Args {
    /// A clean netlist, to which a Trojan is added [default: the AES-128 model]
    #[arg(value_name = "DESIGN.v")]
    paths: Vec<PathBuf>,
    /// A folder for a .npy file of each chip, lot.csv and golden.csv; or a .csv file for the lot alone
    /// [default: print the lot]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    #[arg(long, default_value_t = SimulateTracesOptions::default().chips, value_name = "N")]
    chips: usize,
    #[arg(long, value_name = "N")]
    infected: Option<usize>,
    /// Further clean chips, in an output folder
    #[arg(long, default_value_t = SimulateTracesOptions::default().golden, value_name = "N")]
    golden: usize,
    #[arg(long, default_value_t = SimulateTracesOptions::default().traces, value_name = "N")]
    traces: usize,
    #[arg(long, value_name = "N")]
    batches: Option<usize>,
    #[arg(long, default_value_t = SimulateTracesOptions::default().run, value_name = "N")]
    run: u32,
    #[command(flatten)]
    trojans: TrojanFlags,
    #[command(flatten)]
    bench: BenchFlags,
    #[command(flatten)]
    designs: Box<DesignFlags>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Trojan")]
struct TrojanFlags {
    #[arg(long, default_value = TrojanOptions::default().state.chosen_name(), value_parser = choice::<TrojanState>())]
    state: TrojanState,
    #[arg(long, default_value_t = TrojanOptions::default().trojan_activity, value_name = "SHARE")]
    trojan_activity: f64,
    #[arg(long, default_values = usual_trojans(), value_delimiter = ',', value_name = "NAME", conflicts_with = "paths")]
    trojan: Vec<AesTrojan>,
    #[arg(long, default_value_t = TrojanOptions::default().trojan_size, value_name = "FACTOR", conflicts_with = "paths")]
    trojan_size: f64,
    #[arg(long, requires = "paths", value_parser = choice::<Trigger>())]
    trigger: Option<Trigger>,
    #[arg(long, requires = "paths", default_value = TrojanOptions::default().payload.chosen_name(), value_parser = choice::<Payload>())]
    payload: Payload,
    #[arg(long, requires = "paths", value_name = "N")]
    payload_size: Option<usize>,
    #[arg(long, default_value_t = TrojanOptions::default().trojan_at, value_name = "X:Y", requires = "probe")]
    trojan_at: DiePlace,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bench")]
struct BenchFlags {
    #[arg(long, default_value_t = BenchOptions::default().samples, value_name = "N")]
    samples: usize,
    #[arg(long, default_value_t = BenchOptions::default().cycles, value_name = "N", requires = "paths")]
    cycles: usize,
    #[arg(long)]
    fixed_inputs: bool,
    #[arg(long, conflicts_with = "paths")]
    plaintexts: bool,
    #[arg(long, value_delimiter = ',', value_name = "X:Y")]
    probe: Vec<DiePlace>,
    #[arg(long, default_value_t = BenchOptions::default().noise, value_name = "MV")]
    noise: f64,
    #[arg(long, default_value_t = BenchOptions::default().jitter, value_name = "CYCLES")]
    jitter: f64,
    #[arg(long, default_value_t = BenchOptions::default().bandwidth, value_name = "FACTOR")]
    bandwidth: f64,
    #[arg(long, default_value_t = BenchOptions::default().process, value_name = "PERCENT")]
    process: f64,
    #[arg(long, default_value_t = BenchOptions::default().drift, value_name = "PERCENT")]
    drift: f64,
}

fn usual_trojans() -> Vec<&'static str> {
    TrojanOptions::default().trojan.iter().map(|trojan| shown(format_args!("{trojan:?}"))).collect()
}

impl Args {
    pub fn run(self, shared: &Shared) -> anyhow::Result<Status> {
        let TrojanFlags { state, trojan_activity, trojan, trojan_size, trigger, payload, payload_size, trojan_at } =
            self.trojans;
        let BenchFlags { samples, cycles, fixed_inputs, plaintexts, probe, noise, jitter, bandwidth, process, drift } =
            self.bench;
        let mut options = SimulateTracesOptions {
            output: self.output,
            chips: self.chips,
            infected: self.infected,
            golden: self.golden,
            traces: self.traces,
            batches: self.batches,
            run: self.run,
            trojans: TrojanOptions {
                state,
                trojan_activity,
                trojan,
                trojan_size,
                trigger,
                payload,
                payload_size,
                trojan_at,
            },
            bench: BenchOptions {
                samples,
                cycles,
                fixed_inputs,
                plaintexts,
                probe,
                noise,
                jitter,
                bandwidth,
                process,
                drift,
            },
            designs: self.designs.into(),
        };
        // Only a folder has a place for golden chips.
        if options.folder().is_none() {
            options.golden = 0;
        }
        let result = laocoon::simulate_traces(&self.paths, &options, &shared.session())?;
        if options.output.is_some() { shared.show(&result) } else { shared.show_rows(&result) }
    }
}
