use std::path::{Path, PathBuf};

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_insert::{Host, Payload, Settings, Trigger};
use laocoon_papers::netlist_power::HostAndTrojan;
use laocoon_report::write_table;
use laocoon_simulate::traces::{
    Aes, AesTrojan, Bench, Design, DiePlace, Inputs, LotPlan, Probe, Simulation, TrojanState,
};
use laocoon_traces::TraceSet;

use super::lot_files::write_lot;
use crate::choice::{Choice, written};
use crate::error::{Result, in_range, not_both, only_with};
use crate::options::options;
use crate::outcome::{Outcome, reported_as};
use crate::reading::designs::DesignOptions;
use crate::run::Run;
use crate::session::Session;

options! {
    /// For [`simulate_traces`].
    pub struct SimulateTracesOptions {
        /// A folder for a .npy file of each chip, lot.csv and golden.csv; or a .csv file for the lot alone.
        output: Option<PathBuf> = None,
        /// Chips in the lot.
        chips: usize = LotPlan::default().chips,
        /// Chips that get the Trojan [default: one in four].
        infected: Option<usize> = None,
        /// Further clean chips.
        golden: usize = LotPlan::default().golden,
        /// Traces of each chip.
        traces: usize = LotPlan::default().traces,
        /// Days of capture, which the chips take in turn [default: a day for each].
        batches: Option<usize> = None,
        /// Another number captures the same chips again, as for a baseline.
        run: u32 = 0,
    }
    with { trojans: TrojanOptions, bench: BenchOptions, designs: DesignOptions }
}

options! {
    /// The Trojan in simulated traces.
    pub struct TrojanOptions {
        /// What the Trojan is doing.
        #[serde(with = "written")]
        state: TrojanState = TrojanState::Triggered => TrojanState::names(),
        /// The share of traces in which it is at work.
        trojan_activity: f64 = Bench::default().activity,
        /// AES: any of T100, T1000, T1100 and T1200.
        #[serde(with = "written")]
        trojan: Vec<AesTrojan> = vec![AesTrojan::T1000],
        /// AES: its load, as a multiple of the benchmark's.
        trojan_size: f64 = 1.0,
        /// Netlist: as for `insert`.
        #[serde(with = "written")]
        trigger: Option<Trigger> = None => Trigger::names(),
        /// Netlist: as for `insert`.
        #[serde(with = "written")]
        payload: Payload = Payload::Flip => Payload::names(),
        /// Netlist: as for `insert`.
        payload_size: Option<usize> = None,
        /// Its place on the die, which EM probes see.
        #[serde(with = "written")]
        trojan_at: DiePlace = DiePlace::default(),
    }
}

options! {
    /// How simulated traces are captured.
    pub struct BenchOptions {
        /// Samples in a trace.
        samples: usize = Bench::default().samples,
        /// Netlist: clock cycles in a trace. AES takes 16.
        cycles: usize = 16,
        /// The same inputs in every trace, instead of random ones.
        fixed_inputs: bool = false,
        /// AES: keep each trace's plaintext and key. The files are then .npz.
        plaintexts: bool = false,
        /// EM probes in place of the supply's current, each at X:Y from 0 to 1. The files are then .npz, with the
        /// channels probe1, probe2 and so on.
        #[serde(with = "written")]
        probe: Vec<DiePlace> = Vec::new(),
        /// White noise, beside pulses of 10 to 25 mV.
        noise: f64 = Bench::default().noise_mv,
        /// The trigger's standard deviation.
        jitter: f64 = Bench::default().jitter_cycles,
        /// The probe's, as a multiple of the clock rate.
        bandwidth: f64 = Bench::default().bandwidth,
        /// The standard deviation of chips' current.
        process: f64 = 100.0 * Bench::default().process,
        /// The standard deviation of batches' gain, and of its drift in a capture.
        drift: f64 = 100.0 * Bench::default().batch_drift,
    }
}

/// The traces are worked out as they are read, so they take no memory.
pub struct SimulatedTraces {
    pub lot: TraceSet,
    pub golden: Option<TraceSet>,
    /// What was put in.
    pub summary: laocoon_report::traces::SimulatedTraces,
}

reported_as!(SimulatedTraces { this => this.summary });

impl Outcome for SimulatedTraces {
    fn traces(&self) -> Option<&TraceSet> {
        Some(&self.lot)
    }

    fn golden_traces(&self) -> Option<&TraceSet> {
        self.golden.as_ref()
    }
}

struct Designs {
    clean: Box<dyn Design>,
    infected: Box<dyn Design>,
    /// The two in words.
    about: String,
}

impl SimulateTracesOptions {
    /// The output, unless it is one CSV file.
    pub fn folder(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("csv")))
    }

    /// One for each probe, or the supply's.
    fn benches(&self) -> Vec<Bench> {
        let bench = &self.bench;
        let supply = Bench {
            plaintexts: bench.plaintexts,
            samples: bench.samples,
            inputs: if bench.fixed_inputs { Inputs::Fixed } else { Inputs::Random },
            noise_mv: bench.noise,
            jitter_cycles: bench.jitter,
            bandwidth: bench.bandwidth,
            process: bench.process / 100.0,
            batch_drift: bench.drift / 100.0,
            activity: self.trojans.trojan_activity,
            ..Bench::default()
        };
        let with_probe = |&at| Bench { probe: Some(Probe { at, trojan_at: self.trojans.trojan_at }), ..supply };
        if bench.probe.is_empty() { vec![supply] } else { bench.probe.iter().map(with_probe).collect() }
    }

    fn check(&self, has_netlist: bool) -> Result<()> {
        let usual = Self::default();
        let design = ("design", has_netlist);
        let trojans = &self.trojans;
        not_both(("trojan", trojans.trojan != usual.trojans.trojan), design)?;
        not_both(("trojan_size", trojans.trojan_size != usual.trojans.trojan_size), design)?;
        in_range("trojan_size", (0.0..=1000.0).contains(&trojans.trojan_size), "from 0 to 1000")?;
        not_both(("plaintexts", self.bench.plaintexts), design)?;
        only_with(
            ("probe", !self.bench.probe.is_empty()),
            &[("trojan_at", trojans.trojan_at != usual.trojans.trojan_at)],
        )?;
        in_range(
            "probe",
            self.bench.probe.len() < 2 || self.folder().is_some(),
            "one place, unless the output is a folder",
        )?;
        let for_netlists = [
            ("trigger", trojans.trigger.is_some()),
            ("payload", trojans.payload != usual.trojans.payload),
            ("payload_size", trojans.payload_size.is_some()),
            ("cycles", self.bench.cycles != usual.bench.cycles),
        ];
        only_with(design, &for_netlists)
    }

    fn aes_designs(&self) -> Designs {
        let TrojanOptions { state, trojan_size, ref trojan, .. } = self.trojans;
        let infected = Aes::with(&trojan.iter().map(|&trojan| (trojan, state)).collect_vec(), trojan_size);
        let about = format!("AES-128; {:?} at size {trojan_size}, {}", trojan.iter().format(" and "), state.name());
        Designs { clean: Box::new(Aes::clean()), infected: Box::new(infected), about }
    }

    fn netlist_designs(&self, paths: &[PathBuf], run: &Run) -> Result<Designs> {
        let TrojanOptions { state, trigger, payload, payload_size, .. } = self.trojans;
        let host = self.designs.read(paths, run)?;
        let settings =
            Settings { trigger, payload: Some(payload), payload_size, seed: run.seed, ..Settings::default() };
        let trojan = Host::new(&host).insert(&settings)?;
        let HostAndTrojan { clean, infected } = HostAndTrojan::new(&host, &trojan, state, self.bench.cycles)?;
        let about = format!(
            "{}, {} gates; {} more for a {} trigger and a {payload} payload, {}",
            host.name(),
            host.gates().len(),
            trojan.gates.len(),
            trojan.facts.trigger,
            state.name()
        );
        Ok(Designs { clean: Box::new(clean), infected: Box::new(infected), about })
    }
}

/// Simulates power or EM traces of the clean netlist in these files, with and without a Trojan; or, with no file, of an
/// AES-128 core.
pub fn simulate_traces(
    paths: &[PathBuf],
    options: &SimulateTracesOptions,
    session: &Session,
) -> Result<SimulatedTraces> {
    let run = Run::begin(session)?;
    options.check(!paths.is_empty())?;
    let benches = options.benches();
    let simulations: Vec<_> = benches.iter().map(|&bench| Simulation::new(bench, run.seed)).try_collect()?;
    let plan = LotPlan {
        golden: options.golden,
        chips: options.chips,
        infected: options.infected.unwrap_or(options.chips / 4),
        traces: options.traces,
        batches: options.batches,
        run: options.run.into(),
    };
    let designs = if paths.is_empty() { options.aes_designs() } else { options.netlist_designs(paths, &run)? };
    let simulate = |simulation| plan.simulate(simulation, &*designs.clean, &*designs.infected);
    let channels: Vec<_> = simulations.iter().map(simulate).try_collect()?;
    let simulated = &channels[0];
    let lot = TraceSet::join(simulated.lot.clone())?;
    if let Some(folder) = options.folder() {
        let earlier = write_lot(&channels, &benches[0], folder, &run.outputs, &run.progress("Simulating"))?;
        if !earlier.is_empty() {
            let names = first_few(earlier, 3);
            session.caller.warn(&format_args!("{} also holds {names}, of an earlier lot", folder.display()));
        }
    } else if let Some(output) = run.claim(&options.output)? {
        run.outputs.check()?;
        let table = lot.to_table()?;
        run.outputs.write(&output, |file| write_table(&table, file, &run.progress("Writing")))?;
    }
    let summary =
        laocoon_report::traces::SimulatedTraces::new(simulated, designs.about, benches[0], options.bench.probe.clone());
    let golden = if plan.golden > 0 { Some(TraceSet::join(simulated.golden.clone())?) } else { None };
    run.finish(SimulatedTraces { lot, golden, summary })
}
