//! An input sequence under construction, and the two ways to extend it: simulating, and bounded model checking.

use std::collections::VecDeque;

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Stimulus, splat};
use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::machine::{Machine, Role};
use crate::sat::{Outcome, Sat, Work};
use crate::unroll::Unrolling;
use crate::witness::Jump;

/// How many of its stops a walk can return to.
const KEPT_STOPS: usize = 9;
const CONFLICTS_AT_EACH_DEPTH: u64 = 2_000;
/// The lanes, of 64, in which a bit may disagree with what was shifted in: a payload on the chain can fire meanwhile.
const DISTURBED_LANES: u32 = 8;

/// For each cycle, the inputs that are set. Other data inputs are random, and other controls are off.
pub(crate) type Script = Vec<Vec<(usize, bool)>>;

#[derive(Clone)]
struct Stop {
    state: Vec<bool>,
    cycles: usize,
    /// Whether the outputs differed in the last cycle.
    differs: bool,
}

/// An input sequence from power-up.
#[derive(Clone)]
pub(crate) struct Walk {
    pub stimulus: Stimulus,
    pub jumps: Vec<Jump>,
    /// The latest first.
    stops: VecDeque<Stop>,
}

impl Walk {
    pub fn new(machine: &Machine) -> Self {
        let start = Stop { state: vec![false; machine.bits.len()], cycles: 0, differs: false };
        Self { stimulus: Stimulus::default(), jumps: Vec::new(), stops: [start].into() }
    }

    pub fn state(&self) -> &[bool] {
        &self.stops[0].state
    }

    pub fn shows_difference(&self) -> bool {
        self.stops[0].differs
    }

    /// The number of stops that it can go on from.
    pub fn stops(&self) -> usize {
        self.stops.len()
    }

    pub fn forget_earlier_stops(&mut self) {
        self.stops.truncate(1);
    }

    /// There is no going back past it.
    pub fn jump(&mut self, machine: &Machine, jump: Jump) {
        self.forget_earlier_stops();
        for &(bit, level) in &jump.levels {
            self.stops[0].state[bit] = level;
            if jump.in_reference {
                self.stops[0].state[machine.reference_bits + bit] = level;
            }
        }
        self.jumps.push(jump);
    }
}

/// What shifting leaves in a stored bit: the value that an input had some cycles before the end.
#[derive(Clone, Copy)]
struct Slot {
    input: usize,
    age: usize,
    inverted: bool,
}

/// The scan chains, as simulation shows them. For each bit of the machine, its slot.
pub(crate) struct Chains(Vec<Option<Slot>>);

impl Chains {
    pub fn length(&self) -> usize {
        self.0.iter().flatten().map(|slot| slot.age + 1).max().unwrap_or(0)
    }
}

pub(crate) struct Walker<'a> {
    pub machine: &'a Machine,
    rng: Xoshiro256PlusPlus,
    words: Vec<u64>,
}

impl<'a> Walker<'a> {
    pub fn new(machine: &'a Machine, seed: u64) -> Self {
        Self { machine, rng: Xoshiro256PlusPlus::seed_from_u64(seed), words: vec![0; machine.size()] }
    }

    /// Cycles in which the controls that `level` picks are at that level.
    fn holding(&self, cycles: usize, level: impl Fn(Role) -> Option<bool>) -> Script {
        let set = self.machine.inputs.iter().enumerate().filter_map(|(input, &(_, role))| Some((input, level(role)?)));
        vec![set.collect(); cycles]
    }

    pub fn resetting(&self, cycles: usize) -> Script {
        self.holding(cycles, |role| if let Role::Reset(off) = role { Some(!off) } else { None })
    }

    /// A walk from power-up with the resets on, which nothing can go back into.
    pub fn after_reset(&mut self, cycles: usize) -> Walk {
        let mut walk = Walk::new(self.machine);
        for _ in 0..cycles {
            self.follow(&mut walk, 0, &self.resetting(1), 0, &[], &mut Work::new(f64::MAX));
        }
        walk.forget_earlier_stops();
        walk
    }

    pub fn shifting(&self, cycles: usize) -> Script {
        self.holding(cycles, |role| if let Role::ScanEnable(off) = role { Some(!off) } else { None })
    }

    /// Runs 64 random completions of `script`, and shows `sample` each cycle's inputs, nodes and next state until it
    /// returns something.
    pub fn simulate<R>(
        &mut self,
        state: &[bool],
        script: &Script,
        cycles: usize,
        work: &mut Work,
        mut sample: impl FnMut(usize, &[u64], &[u64], &[u64]) -> Option<R>,
    ) -> Option<R> {
        let mut state = state.iter().map(|&bit| splat(bit)).collect_vec();
        for cycle in 0..cycles {
            if work.is_spent() {
                break;
            }
            let inputs = inputs(self.machine, script.get(cycle), &mut self.rng);
            self.machine.step(&mut self.words, &mut state, &inputs);
            work.spend_on_pass(self.machine.size() + 4 * inputs.len());
            if let Some(result) = sample(cycle, &inputs, &self.words, &state) {
                return Some(result);
            }
        }
        None
    }

    /// Goes `back` stops, then follows `script` and `more` random cycles up to the first in which all of `goal` is
    /// true. If there is none, the walk stays as it was.
    pub fn follow(
        &mut self,
        walk: &mut Walk,
        back: usize,
        script: &Script,
        more: usize,
        goal: &[Lit],
        work: &mut Work,
    ) -> bool {
        let mut same_rng = self.rng.clone();
        let differ = self.machine.outputs_differ;
        let arrival = |cycle, _: &[u64], words: &[u64], next: &[u64]| {
            let lanes = goal.iter().fold(u64::MAX, |lanes, &lit| lanes & Graph::word(words, lit));
            if lanes == 0 {
                return None;
            }
            let lane = lanes.trailing_zeros();
            Some((cycle, lane, one_lane(next, lane), Graph::word(words, differ) >> lane & 1 == 1))
        };
        let from = &walk.stops[back];
        let Some((last, lane, state, differs)) = self.simulate(&from.state, script, script.len() + more, work, arrival)
        else {
            return false;
        };
        let cycles = &mut walk.stimulus.cycles;
        cycles.truncate(from.cycles);
        cycles.extend((0..=last).map(|cycle| one_lane(&inputs(self.machine, script.get(cycle), &mut same_rng), lane)));
        walk.stops.drain(..back);
        walk.stops.push_front(Stop { state, cycles: cycles.len(), differs });
        walk.stops.truncate(KEPT_STOPS);
        true
    }

    /// Shifts random bits in at `scan_inputs` for `cycles`, and sees where they end up.
    pub fn chains(&mut self, walk: &Walk, scan_inputs: &[usize], cycles: usize, work: &mut Work) -> Option<Chains> {
        let comparisons = self.machine.bits.len() * scan_inputs.len();
        if !work.affords_passes(4 * cycles, self.machine.size() + comparisons / 4) {
            return None;
        }
        let mut shifted = Vec::new();
        let record = |cycle, inputs: &[u64], _: &[u64], next: &[u64]| {
            shifted.extend(scan_inputs.iter().map(|&input| (input, cycles - 1 - cycle, inputs[input])));
            if cycle + 1 == cycles { Some(next.to_vec()) } else { None }
        };
        let state = self.simulate(walk.state(), &self.shifting(cycles), cycles, work, record)?;
        let slot = |held: &u64| {
            shifted.iter().find_map(|&(input, age, word)| {
                let differing = (word ^ held).count_ones();
                if differing.min(64 - differing) > DISTURBED_LANES {
                    return None;
                }
                Some(Slot { input, age, inverted: differing > 32 })
            })
        };
        let chains = Chains(state.iter().map(slot).collect());
        if chains.length() > 0 { Some(chains) } else { None }
    }

    /// The shortest script of at most `depth` cycles that ends in `goal`, from `back` stops ago. With `chains`, a
    /// state is shifted in first; the bits off the chains are taken to outlast that, so the script may yet fail.
    pub fn solve(
        &self,
        walk: &Walk,
        back: usize,
        goal: &[Lit],
        depth: usize,
        chains: Option<&Chains>,
        work: &mut Work,
    ) -> Option<Script> {
        let mut graph = Graph::default();
        let mut loaded = HashMap::default();
        let start =
            walk.stops[back].state.iter().enumerate().map(|(bit, &value)| match chains.and_then(|all| all.0[bit]) {
                Some(Slot { input, age, inverted }) => {
                    loaded.entry((input, age)).or_insert_with(|| graph.leaf()).inverted_if(inverted)
                }
                None => Lit::constant(value),
            });
        let start = start.collect();
        let held = self.machine.inputs.iter().map(|&(_, role)| match role {
            Role::ScanEnable(off) if chains.is_none() => Some(Lit::constant(off)),
            _ => None,
        });
        let mut time = Unrolling::new(self.machine, graph, start, held.collect());
        let mut sat = Sat::new();
        for last in 0..depth {
            let truths: Vec<_> = goal.iter().map(|&lit| time.at(last, lit, work)).collect::<Option<_>>()?;
            if sat.solve(&time.graph, &truths, CONFLICTS_AT_EACH_DEPTH, work) != Outcome::Possible {
                continue;
            }
            let script = |sat: &Sat| {
                let set = loaded.iter().filter_map(|(&slot, &leaf)| Some((slot, sat.value(leaf)?))).collect_vec();
                let shifts = set.iter().map(|((_, age), _)| age + 1).max().unwrap_or(0);
                let mut script = [self.shifting(shifts), vec![Vec::new(); last + 1]].concat();
                for ((input, age), value) in set {
                    script[shifts - 1 - age].push((input, value));
                }
                for &(cycle, input, leaf) in &time.free_inputs {
                    script[shifts + cycle].extend(sat.value(leaf).map(|value| (input, value)));
                }
                script
            };
            // A sequence that leaves the controls alone is the better evidence.
            let off = |&(_, input, leaf): &(usize, usize, Lit)| match self.machine.inputs[input].1 {
                Role::Reset(off) | Role::ScanEnable(off) => Some(leaf.inverted_if(!off)),
                Role::Data | Role::Clock => None,
            };
            let any = script(&sat);
            let quietly = time.free_inputs.iter().filter_map(off).chain(truths).collect_vec();
            let is_quiet = sat.solve(&time.graph, &quietly, CONFLICTS_AT_EACH_DEPTH, work) == Outcome::Possible;
            return Some(if is_quiet { script(&sat) } else { any });
        }
        None
    }
}

fn inputs(machine: &Machine, set: Option<&Vec<(usize, bool)>>, rng: &mut impl RngCore) -> Vec<u64> {
    let usual = |&(_, role): &(Lit, Role)| match role {
        Role::Data => rng.next_u64(),
        Role::Clock => 0,
        Role::Reset(off) | Role::ScanEnable(off) => splat(off),
    };
    let mut words = machine.inputs.iter().map(usual).collect_vec();
    set.into_iter().flatten().for_each(|&(input, value)| words[input] = splat(value));
    words
}

fn one_lane(words: &[u64], lane: u32) -> Vec<bool> {
    words.iter().map(|word| word >> lane & 1 == 1).collect()
}
