use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;
use laocoon_insert::{Host, Payload, Settings, Trigger};
use laocoon_papers::netlist_power::HostAndTrojan;
use laocoon_report::traces::SimulatedTraces;
use laocoon_report::write_table;
use laocoon_simulate::traces::{Aes, AesTrojan, Bench, Design, Inputs, LotPlan, Simulation, TrojanState};
use laocoon_traces::TraceSet;

use super::lot_files::write_lot;
use crate::designs::{DesignFlags, named};
use crate::output::Output;
use crate::shared::Shared;

/// Power traces of an AES-128 core or of a netlist, with process variation, drift, jitter and noise
#[derive(clap::Args)]
#[command(after_help = "Examples:
  laocoon simulate traces --trojan T1000 -o sim && laocoon screen sim/lot.csv --golden sim/golden.csv
  laocoon simulate traces s1423.v --trigger comparator --state dormant -o sim")]
pub struct SimulateArgs {
    /// A clean netlist, to which a Trojan is added [default: the AES-128 model]
    #[arg(value_name = "DESIGN.v")]
    paths: Vec<PathBuf>,
    /// A folder for a .npy file of each chip, lot.csv and golden.csv; or a .csv file for the lot alone
    /// [default: print the lot]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Chips in the lot
    #[arg(long, default_value_t = LotPlan::default().chips, value_name = "N")]
    chips: usize,
    /// Chips that get the Trojan [default: one in four]
    #[arg(long, value_name = "N")]
    infected: Option<usize>,
    /// Further clean chips, in an output folder
    #[arg(long, default_value_t = LotPlan::default().golden, value_name = "N")]
    golden: usize,
    /// Traces of each chip
    #[arg(long, default_value_t = LotPlan::default().traces, value_name = "N")]
    traces: usize,
    /// Days of capture, which the chips take in turn [default: a day for each]
    #[arg(long, value_name = "N")]
    batches: Option<usize>,
    /// Another number captures the same chips again, as for a baseline
    #[arg(long, default_value_t = 0, value_name = "N")]
    run: u32,
    #[command(flatten)]
    trojan: TrojanFlags,
    #[command(flatten)]
    bench: BenchFlags,
    #[command(flatten)]
    design: DesignFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Trojan")]
struct TrojanFlags {
    /// What the Trojan is doing
    #[arg(long, default_value = "triggered", value_parser = named(&TrojanState::ALL, TrojanState::name))]
    state: TrojanState,
    /// The share of traces in which it is at work
    #[arg(long, default_value_t = Bench::default().activity, value_name = "SHARE")]
    trojan_activity: f64,
    /// AES: any of T100, T1000, T1100 and T1200
    #[arg(long, default_value = "T1000", value_delimiter = ',', value_name = "NAME", conflicts_with = "paths")]
    trojan: Vec<AesTrojan>,
    /// AES: its load, as a multiple of the benchmark's
    #[arg(long, default_value_t = 1.0, value_name = "FACTOR", conflicts_with = "paths")]
    trojan_size: f64,
    /// Netlist: as for `insert`
    #[arg(long, requires = "paths", value_parser = named(&Trigger::ALL, Trigger::name))]
    trigger: Option<Trigger>,
    /// Netlist: as for `insert`
    #[arg(long, requires = "paths", default_value = "flip", value_parser = named(&Payload::ALL, Payload::name))]
    payload: Payload,
    /// Netlist: as for `insert`
    #[arg(long, requires = "paths", value_name = "N")]
    payload_size: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bench")]
struct BenchFlags {
    /// Samples in a trace
    #[arg(long, default_value_t = Bench::default().samples, value_name = "N")]
    samples: usize,
    /// Netlist: clock cycles in a trace. AES takes 16
    #[arg(long, default_value_t = 16, value_name = "N", requires = "paths")]
    cycles: usize,
    /// The same inputs in every trace, instead of random ones
    #[arg(long)]
    fixed_inputs: bool,
    /// White noise, beside pulses of 10 to 25 mV
    #[arg(long, default_value_t = Bench::default().noise_mv, value_name = "MV")]
    noise: f64,
    /// The trigger's standard deviation
    #[arg(long, default_value_t = Bench::default().jitter_cycles, value_name = "CYCLES")]
    jitter: f64,
    /// The probe's, as a multiple of the clock rate
    #[arg(long, default_value_t = Bench::default().bandwidth, value_name = "FACTOR")]
    bandwidth: f64,
    /// The standard deviation of chips' current
    #[arg(long, default_value_t = 100.0 * Bench::default().process, value_name = "PERCENT")]
    process: f64,
    /// The standard deviation of batches' gain, and of its drift in a capture
    #[arg(long, default_value_t = 100.0 * Bench::default().batch_drift, value_name = "PERCENT")]
    drift: f64,
}

impl SimulateArgs {
    fn bench(&self) -> Bench {
        let flags = &self.bench;
        Bench {
            samples: flags.samples,
            inputs: if flags.fixed_inputs { Inputs::Fixed } else { Inputs::Random },
            noise_mv: flags.noise,
            jitter_cycles: flags.jitter,
            bandwidth: flags.bandwidth,
            process: flags.process / 100.0,
            batch_drift: flags.drift / 100.0,
            activity: self.trojan.trojan_activity,
            ..Bench::default()
        }
    }

    /// The clean design and the infected one, and the two in words.
    fn designs(&self, seed: u64) -> anyhow::Result<([Box<dyn Design>; 2], String)> {
        let TrojanFlags { state, trigger, payload, payload_size, trojan_size, ref trojan, .. } = self.trojan;
        if self.paths.is_empty() {
            ensure!((0.0..=1000.0).contains(&trojan_size), "--trojan-size must be from 0 to 1000");
            let infected = Aes::with(&trojan.iter().map(|&trojan| (trojan, state)).collect_vec(), trojan_size);
            let about = format!("AES-128; {:?} at size {trojan_size}, {}", trojan.iter().format(" and "), state.name());
            return Ok(([Box::new(Aes::clean()), Box::new(infected)], about));
        }
        let host = self.design.read(&self.paths)?;
        let trojan = Host::new(&host).insert(&Settings {
            trigger,
            payload: Some(payload),
            payload_size,
            seed,
            ..Settings::default()
        })?;
        let HostAndTrojan { clean, infected } = HostAndTrojan::new(&host, &trojan, state, self.bench.cycles)?;
        let (gates, added, trigger) = (host.gates().len(), trojan.gates.len(), trojan.facts.trigger);
        let about = format!(
            "{}, {gates} gates; {added} more for a {trigger} trigger and a {payload} payload, {}",
            host.name(),
            state.name()
        );
        Ok(([Box::new(clean), Box::new(infected)], about))
    }

    pub fn run(self, shared: &Shared) -> anyhow::Result<Output> {
        let simulation = Simulation::new(self.bench(), shared.seed)?;
        let folder = self
            .output
            .as_ref()
            .filter(|path| path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("csv")));
        let plan = LotPlan {
            golden: if folder.is_some() || !shared.is_terminal() { self.golden } else { 0 },
            chips: self.chips,
            infected: self.infected.unwrap_or(self.chips / 4),
            traces: self.traces,
            batches: self.batches,
            run: self.run.into(),
        };
        let ([clean, infected], about) = self.designs(shared.seed)?;
        let simulated = plan.simulate(&simulation, &*clean, &*infected)?;
        let lot = TraceSet::join(simulated.lot.clone())?;
        match (folder, &self.output) {
            (Some(folder), _) => {
                let earlier = write_lot(&simulated, folder, &shared.outputs, &shared.progress("Simulating"))?;
                if !earlier.is_empty() {
                    shared.warn(&format!(
                        "{} also holds {}, of an earlier lot",
                        folder.display(),
                        laocoon_core::first_few(earlier, 3)
                    ));
                }
            }
            (None, Some(path)) => {
                let claim = shared.outputs.claim(path)?;
                shared.outputs.check()?;
                let table = lot.to_table()?;
                shared.outputs.write(&claim, |file| write_table(&table, file, &shared.progress("Writing")))?;
            }
            (None, None) => {}
        }
        let mut output = Output::new(SimulatedTraces::new(&simulated, about, *simulation.bench())).with_traces(lot);
        output.made.golden = (plan.golden > 0).then(|| TraceSet::join(simulated.golden)).transpose()?;
        Ok(output.printing_rows(self.output.is_none()))
    }
}
