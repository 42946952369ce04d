//! Plays a test's inputs into the design, so that a waveform needs only the ports, and serves RTL and netlists alike.
//!
//! The design is sampled just before each rising edge of a clock or, if it has none, before each change of an input.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Circuit, Controls, Lanes, Lit, Logic, Simulator};
use laocoon_netlist::{Direction, Port};

use super::result::{Disagreement, TestRun};
use super::waves::{Binding, Change, PortBit, Waves};
use crate::design::Design;

/// A reset that comes within this many samples is the first: what the design did before it means nothing.
const SAMPLES_BEFORE_RESET: usize = 100;

/// The levels that a test gave each of some literals.
pub type Seen = Vec<[bool; 2]>;

pub struct Bench<'a> {
    ports: &'a [Port],
    controls: &'a Controls,
    /// With its clocks as plain inputs, so that each keeps its own pace.
    circuit: Circuit,
    /// The place of each input bit among the circuit's.
    inputs: HashMap<PortBit, usize>,
    watched: &'a [Lit],
}

struct Replay<'a> {
    bench: &'a Bench<'a>,
    simulator: Simulator<'a>,
    inputs: Vec<Lanes>,
    /// The outputs as recorded, where they are known.
    outputs: HashMap<PortBit, bool>,
    seen: Seen,
    /// The watched literals that have not yet had both levels.
    open: Vec<usize>,
    samples: usize,
    was_in_reset: bool,
    has_begun: bool,
    disagreement: Option<Disagreement>,
}

impl<'a> Bench<'a> {
    pub fn new(design: &'a Design, watched: &'a [Lit]) -> Self {
        let ports = design.netlist.ports();
        let inputs = ports.iter().enumerate().filter(|(_, port)| port.direction != Direction::Output);
        let bits = inputs.flat_map(|(index, port)| (0..port.nets.len()).map(move |offset| (index, offset)));
        let circuit = Circuit::with_controls(Logic::new(&design.wiring), Controls::default());
        Self { ports, controls: design.circuit.controls(), circuit, inputs: bits.zip(0..).collect(), watched }
    }

    pub fn run(&self, waves: &Waves, binding: &Binding) -> (TestRun, Seen) {
        let mut inputs = vec![Lanes::ZERO; self.circuit.logic().inputs().len()];
        for (input, level) in self.controls.held() {
            inputs[input] = Lanes::splat(level);
        }
        let mut replay = Replay {
            bench: self,
            simulator: Simulator::new(&self.circuit),
            inputs,
            outputs: HashMap::default(),
            seen: vec![[false; 2]; self.watched.len()],
            open: (0..self.watched.len()).collect(),
            samples: 0,
            was_in_reset: false,
            has_begun: self.controls.resets.is_empty(),
            disagreement: None,
        };
        let mut last_time = None;
        waves.play(binding, |time, changes| {
            laocoon_core::stop::check();
            replay.step(time, changes, last_time.replace(time).is_none());
            !replay.has_begun || replay.disagreement.is_none()
        });
        if let Some(time) = last_time.filter(|_| self.controls.clocks.is_empty()) {
            replay.sample(time);
        }
        let recorded: HashSet<_> = binding.bits().collect();
        let missing = self.inputs.keys().filter(|bit| !recorded.contains(bit)).map(|&(port, _)| port);
        let run = TestRun {
            file: waves.path().to_owned(),
            scope: binding.scope.clone(),
            cycles: replay.samples,
            missing_inputs: missing.sorted().dedup().map(|port| self.ports[port].name.clone()).collect(),
            disagreement: replay.disagreement,
        };
        (run, replay.seen)
    }

    fn is_clock(&self, input: usize) -> bool {
        self.controls.clocks.iter().any(|clock| clock.input == input)
    }
}

impl Replay<'_> {
    /// An input that changes with a clock does so just after it, as a non-blocking assignment does.
    fn step(&mut self, time: u64, changes: &[Change], is_first: bool) {
        let bench = self.bench;
        let on_input =
            |change: &Change| Some((*bench.inputs.get(&change.bit)?, Lanes::splat(change.level == Some(true))));
        let (clocks, data): (Vec<_>, Vec<_>) =
            changes.iter().filter_map(on_input).partition(|&(input, _)| bench.is_clock(input) && !is_first);
        let rises = clocks.iter().any(|&(input, level)| level.any() && !self.inputs[input].any());
        if rises || bench.controls.clocks.is_empty() && !data.is_empty() && !is_first {
            self.sample(time);
        }
        for group in [clocks, data].into_iter().filter(|group| !group.is_empty()) {
            group.into_iter().for_each(|(input, level)| self.inputs[input] = level);
            self.simulator.apply(&self.inputs);
        }
        for change in changes.iter().filter(|change| bench.ports[change.bit.0].direction == Direction::Output) {
            match change.level {
                Some(level) => self.outputs.insert(change.bit, level),
                None => self.outputs.remove(&change.bit),
            };
        }
    }

    fn sample(&mut self, time: u64) {
        let Bench { ports, controls, watched, .. } = self.bench;
        if !self.has_begun {
            if controls.resets.iter().any(|reset| self.inputs[reset.input].any() == reset.active_high) {
                self.was_in_reset = true;
                return;
            }
            self.has_begun = self.was_in_reset || self.samples >= SAMPLES_BEFORE_RESET;
            if self.was_in_reset {
                self.seen.fill([false; 2]);
                self.open = (0..watched.len()).collect();
                self.samples = 0;
                self.disagreement = None;
            }
        }
        let differs = |&(&(port, offset), &level): &(&PortBit, &bool)| {
            self.simulator.net(ports[port].nets[offset]).any() != level
        };
        if self.disagreement.is_none()
            && let Some(&(port, offset)) = self.outputs.iter().filter(differs).map(|(bit, _)| bit).min()
        {
            self.disagreement = Some(Disagreement { output: ports[port].bit_name(offset), time });
        }
        self.samples += 1;
        // From there on, the test was of another design than this one.
        if self.disagreement.is_none() {
            self.open.retain(|&place| {
                self.seen[place][usize::from(self.simulator.lit(watched[place]).get(0))] = true;
                self.seen[place] != [true; 2]
            });
        }
    }
}
