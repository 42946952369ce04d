//! Which inputs are clocks, resets and scan enables, judged by what they do.

use std::cmp::Reverse;

use itertools::{Itertools, iproduct};
use laocoon_netlist::{GateId, Netlist, StateKind, Var};
use rayon::prelude::*;

use crate::logic::{Logic, Storage};
use crate::node::Lit;

/// A reset may pass through this many registers before it reaches the rest.
const RESET_STAGES: usize = 3;
/// Each input that is tried as a reset or a scan enable costs a pass over the logic, so large designs try only
/// those of widest fan-out.
const TRIED_NODES: usize = 10_000_000;
const FEWEST_TRIED: usize = 6;

/// In each of these, `input` is an index into [`Logic::inputs`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    pub clocks: Vec<Clock>,
    pub resets: Vec<Reset>,
    pub scan_enables: Vec<ScanEnable>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    pub input: usize,
    /// The stored bits that it clocks, directly or through gates.
    pub loads: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reset {
    pub input: usize,
    pub active_high: bool,
    pub asynchronous: bool,
    /// The stored bits that it forces to a constant.
    pub loads: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScanEnable {
    pub input: usize,
    pub active_high: bool,
    pub chains: Vec<ScanChain>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScanChain {
    pub input: usize,
    /// In shift order.
    pub gates: Vec<GateId>,
}

impl Controls {
    pub fn find(netlist: &Netlist, logic: &Logic) -> Self {
        if logic.storage().is_empty() {
            return Self::default();
        }
        let named = netlist.named_controls();
        let input =
            |name: &str| netlist.find_net(name).and_then(|net| logic.inputs().iter().position(|&input| input == net));
        let clocks = if named.clocks.is_empty() {
            clocks(logic)
        } else {
            named.clocks.iter().filter_map(|name| input(name)).unique().map(|input| named_clock(logic, input)).collect()
        };
        let tried = iproduct!(tried_inputs(netlist, logic, &clocks), [true, false]).collect_vec();
        // With scan off, a synchroniser or a shift register is a chain too; the longer one is the scan chain.
        let better_level = |levels: &[(usize, bool)]| {
            let found = levels.iter().filter_map(|&(input, level)| scan_enable(netlist, logic, input, level));
            found.min_by_key(|scan| Reverse(scan.chains.iter().map(|chain| chain.gates.len()).sum::<usize>()))
        };
        let scan_enables: Vec<_> = tried.par_chunks(2).filter_map(better_level).collect();
        let mut controls = Self { clocks, resets: Vec::new(), scan_enables };
        let others = tried
            .into_iter()
            .filter(|(input, _)| controls.scan_enables.iter().all(|scan| scan.input != *input))
            .collect_vec();
        let scan_off = controls.scan_off(logic).collect_vec();
        controls.resets = if named.resets.is_empty() {
            resets(logic, &others, &scan_off)
        } else {
            named
                .resets
                .iter()
                .filter_map(|(name, level)| Some(named_reset(logic, input(name)?, *level, &scan_off)))
                .collect()
        };
        controls
    }

    /// The literals that are true while no scan chain shifts.
    pub fn scan_off(&self, logic: &Logic) -> impl Iterator<Item = Lit> {
        self.scan_enables.iter().map(|scan| logic.input(scan.input).inverted_if(scan.active_high))
    }

    /// Whether the input is none of these.
    pub fn is_data(&self, input: usize) -> bool {
        self.held().all(|(held, _)| held != input) && self.clocks.iter().all(|clock| clock.input != input)
    }

    /// The resets and scan enables, each with the level that it has in normal operation.
    pub fn held(&self) -> impl Iterator<Item = (usize, bool)> {
        let resets = self.resets.iter().map(|reset| (reset.input, !reset.active_high));
        resets.chain(self.scan_enables.iter().map(|scan| (scan.input, !scan.active_high)))
    }
}

fn named_clock(logic: &Logic, input: usize) -> Clock {
    let reached = logic.reach([logic.input(input)]);
    Clock { input, loads: logic.storage().iter().filter(|bit| reached[bit.clock.node()]).count() }
}

/// Unless its level is given, it is active at the one that forces more stored bits.
fn named_reset(logic: &Logic, input: usize, level: Option<bool>, scan_off: &[Lit]) -> Reset {
    let all = logic.storage().iter().collect_vec();
    let stateful = logic.reach(all.iter().map(|bit| bit.value));
    let [low, high] =
        [false, true].map(|level| effect(logic, logic.input(input).inverted_if(!level), scan_off, &all, &stateful));
    let active_high = level.unwrap_or(high.in_the_end >= low.in_the_end);
    let effect = if active_high { high } else { low };
    Reset { input, active_high, asynchronous: effect.asynchronous > 0, loads: effect.in_the_end }
}

/// An input that also carries data is a clock only if it is the main one: a Trojan may clock its state from anything.
fn clocks(logic: &Logic) -> Vec<Clock> {
    let is_flip_flop = |bit: &&Storage| bit.kind == StateKind::FlipFlop;
    let only_latches = !logic.storage().iter().any(|bit| is_flip_flop(&bit));
    let clocked =
        logic.storage().iter().filter(|bit| only_latches || is_flip_flop(bit)).map(|bit| bit.clock).collect_vec();
    let carries_data = logic.cone(logic.storage().iter().flat_map(|bit| [bit.next, bit.clear, bit.preset]));

    // Paths from each node to a clock pin, by polarity. A gated clock arrives upright; a select arrives both ways.
    let mut direct = vec![0usize; logic.inputs().len()];
    let mut paths = vec![[0u32; 2]; logic.nodes().len()];
    for clock in &clocked {
        paths[clock.node()][usize::from(clock.is_inverted())] += 1;
        if let Some(input) = logic.as_input(*clock) {
            direct[input] += 1;
        }
    }
    for (index, operands) in logic.operators().rev() {
        for (operand, polarity) in iproduct!(operands, 0..2) {
            let arriving = paths[index][polarity ^ usize::from(operand.is_inverted())];
            paths[operand.node()][polarity] = paths[operand.node()][polarity].saturating_add(arriving);
        }
    }
    let busiest = direct.iter().copied().position_max().filter(|&input| direct[input] > 0);
    let rank = |input: usize| {
        let node = logic.input(input).node();
        let [upright, inverted] = paths[node];
        let is_main = Some(input) == busiest && 2 * direct[input] >= clocked.len();
        if carries_data[node] && !is_main {
            return None;
        }
        Some((direct[input], inverted == 0, upright, Reverse(input)))
    };
    // The likeliest clock among the inputs that each node depends on.
    let mut likeliest = vec![None; logic.nodes().len()];
    for input in 0..direct.len() {
        likeliest[logic.input(input).node()] = rank(input).map(|_| input as u32);
    }
    for (index, operands) in logic.operators().filter(|(index, _)| paths[*index] != [0, 0]) {
        likeliest[index] =
            operands.iter().filter_map(|operand| likeliest[operand.node()]).max_by_key(|&input| rank(input as usize));
    }
    let loads = clocked.iter().filter_map(|clock| likeliest[clock.node()]).counts();
    let clocks = loads.into_iter().map(|(input, loads)| Clock { input: input as usize, loads });
    // Latches on several enables are a register file or a two-phase design; one waveform cannot serve them all.
    let clocks = clocks.sorted_by_key(|clock| (Reverse(clock.loads), clock.input)).collect_vec();
    if only_latches && clocks.len() > 1 { Vec::new() } else { clocks }
}

/// The port bits that reach stored bits, widest fan-out first. A reset behind one gate has that gate's fan-out.
fn tried_inputs(netlist: &Netlist, logic: &Logic, clocks: &[Clock]) -> Vec<usize> {
    let pins = || logic.storage().iter().flat_map(|bit| [bit.next, bit.clear, bit.preset]);
    let relevant = logic.cone(pins());
    let mut fan_out = vec![0u32; logic.nodes().len()];
    logic.operators().flat_map(|(_, operands)| operands).chain(pins()).for_each(|lit| fan_out[lit.node()] += 1);
    let mut widths = (0..netlist.inputs().count()).map(|input| [fan_out[logic.input(input).node()]; 2]).collect_vec();
    for (index, operands) in logic.operators() {
        for input in operands.into_iter().filter_map(|operand| logic.as_input(operand)) {
            if let Some(width) = widths.get_mut(input) {
                width[0] = width[0].max(fan_out[index]);
            }
        }
    }
    let candidates = (0..widths.len())
        .filter(|&input| relevant[logic.input(input).node()] && clocks.iter().all(|clock| clock.input != input));
    candidates
        .sorted_by_key(|&input| Reverse(widths[input]))
        .take(FEWEST_TRIED.max(TRIED_NODES / logic.nodes().len()))
        .collect()
}

/// At its active level, a scan enable turns flip-flops into shift registers that start at inputs.
fn scan_enable(netlist: &Netlist, logic: &Logic, input: usize, active_high: bool) -> Option<ScanEnable> {
    let storage = logic.storage();
    let reduce = logic.assuming([logic.input(input).inverted_if(!active_high)]);
    let mut heads = Vec::new();
    let mut copies = Vec::new();
    for (index, bit) in storage.iter().enumerate() {
        let source = reduce(bit.next);
        // A latch between two clock domains passes the chain on.
        let switched = source != bit.next || bit.kind == StateKind::Latch;
        match (logic.as_input(source), logic.as_storage(source)) {
            (Some(input), _) if switched => heads.push((input, index)),
            (_, Some(before)) if before != index => copies.push((before, index)),
            _ => {}
        }
    }
    if heads.is_empty() {
        return None;
    }
    let followers = longest_followers(storage.len(), heads.iter().map(|&(_, head)| head).collect(), copies);
    let members = |head| std::iter::successors(Some(head), |&bit| followers[bit]).map(|bit: usize| &storage[bit]);
    let shifted =
        heads.iter().flat_map(|&(_, head)| members(head)).filter(|bit| reduce(bit.next) != bit.next).collect_vec();
    let is_scan_cell = |bit: &&Storage| {
        netlist.cell_of(bit.gate).states.iter().any(|state| {
            let vars = state.next.vars();
            vars.len() == 3 && vars.iter().all(|var| matches!(var, Var::Pin(_))) && bit.kind == StateKind::FlipFlop
        })
    };
    // A shift register with a parallel load looks the same, so short chains of plain cells do not count.
    let convincing = shifted.len() >= 2 * heads.len() && shifted.iter().all(is_scan_cell)
        || shifted.len() >= 4 * heads.len() && 10 * shifted.len() >= 9 * storage.len();
    let chains =
        heads.iter().map(|&(input, head)| ScanChain { input, gates: members(head).map(|bit| bit.gate).collect() });
    if !convincing {
        return None;
    }
    Some(ScanEnable { input, active_high, chains: chains.collect() })
}

/// For each bit below `heads`, the one among those that copy it that leads the longest chain.
fn longest_followers(bits: usize, heads: Vec<usize>, copies: Vec<(usize, usize)>) -> Vec<Option<usize>> {
    let copies = copies.into_iter().into_group_map();
    let mut found = heads;
    let mut visited = 0;
    while let Some(bit) = found.get(visited) {
        found.extend(copies.get(bit).into_iter().flatten());
        visited += 1;
    }
    let mut followers = vec![None; bits];
    let mut lengths = vec![0usize; bits];
    for &bit in found.iter().rev() {
        followers[bit] = copies.get(&bit).into_iter().flatten().copied().max_by_key(|&next| lengths[next]);
        lengths[bit] = 1 + followers[bit].map_or(0, |next| lengths[next]);
    }
    followers
}

/// What holding one input at one level does to the stored bits.
#[derive(Clone, Copy, Default)]
struct Effect {
    asynchronous: usize,
    /// Constant after one cycle, and after [`RESET_STAGES`].
    at_once: usize,
    in_the_end: usize,
    /// Bits that keep their value.
    frozen: usize,
    /// Whether any of those constant at once would otherwise have depended on state.
    has_feedback: bool,
}

fn effect(logic: &Logic, held: Lit, scan_off: &[Lit], live: &[&Storage], stateful: &[bool]) -> Effect {
    let mut effect = Effect::default();
    let mut forced = Vec::new();
    for stage in 0..RESET_STAGES {
        let reduce = logic.assuming([&[held], scan_off, &forced].concat());
        let overridden = |bit: &Storage| {
            [(bit.clear, false), (bit.preset, true)]
                .into_iter()
                .find(|(pin, _)| reduce(*pin) == Lit::TRUE)
                .map(|(_, level)| level)
        };
        let level = |bit: &Storage| {
            overridden(bit).or_else(|| Some(reduce(bit.next)).filter(|next| next.is_constant()).map(Lit::is_inverted))
        };
        forced = live.iter().filter_map(|bit| Some(bit.value.inverted_if(!level(bit)?))).collect();
        if stage == 0 {
            effect.asynchronous = live.iter().filter(|bit| overridden(bit).is_some()).count();
            effect.has_feedback = live.iter().any(|bit| stateful[bit.next.node()] && level(bit).is_some());
            effect.at_once = forced.len();
            effect.frozen = live.iter().filter(|bit| reduce(bit.next) == bit.value).count();
        }
        if std::mem::replace(&mut effect.in_the_end, forced.len()) == forced.len() {
            break;
        }
    }
    effect
}

/// A reset forces most of the design's state, or else forces or freezes nearly all the state that it touches.
fn resets(logic: &Logic, tried: &[(usize, bool)], scan_off: &[Lit]) -> Vec<Reset> {
    let reduce = logic.assuming(scan_off.iter().copied());
    let can_change = |bit: &&Storage| {
        let stuck = reduce(bit.next).is_constant() || reduce(bit.next) == bit.value;
        !(stuck && bit.clear.is_constant() && bit.preset.is_constant())
    };
    let live = logic.storage().iter().filter(can_change).collect_vec();
    let stateful = logic.reach(logic.storage().iter().map(|bit| bit.value));
    let held = |&(input, level): &(usize, bool)| logic.input(input).inverted_if(!level);
    let effects: Vec<_> =
        tried.par_iter().map(|tried| effect(logic, held(tried), scan_off, &live, &stateful)).collect();
    let mut asynchronous = Vec::new();
    let mut synchronous = Vec::new();
    for (index, (&(input, active_high), effect)) in tried.iter().zip(&effects).enumerate() {
        // The two levels of an input are neighbours. A data input forces as much at one as at the other.
        if effect.in_the_end <= 2 * effects[index ^ 1].in_the_end {
            continue;
        }
        let reached = logic.reach([logic.input(input)]);
        let is_touched = |bit: &&&Storage| [bit.next, bit.clear, bit.preset].iter().any(|pin| reached[pin.node()]);
        let touched = live.iter().filter(is_touched).count();
        let reset = Reset { input, active_high, asynchronous: effect.asynchronous > 0, loads: effect.in_the_end };
        let forces_most =
            2 * effect.in_the_end >= live.len() && (effect.has_feedback || effect.in_the_end > effect.at_once);
        let does_little_else = effect.has_feedback && 5 * (effect.at_once + effect.frozen) >= 4 * touched;
        if reset.asynchronous && 2 * effect.at_once >= touched {
            asynchronous.push(reset);
        } else if forces_most && reset.loads >= 2 || does_little_else && effect.at_once >= 2 {
            synchronous.push((Reverse((touched.max(reset.loads), effect.at_once)), reset));
        }
    }
    // A synchronous clear is part of normal operation, unless nothing else resets as much.
    let widest = asynchronous.iter().map(|reset| reset.loads).max().unwrap_or(0);
    let best = synchronous.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, reset)| reset);
    let all = asynchronous.into_iter().chain(best.filter(|reset| reset.loads > widest));
    all.sorted_by_key(|reset| (Reverse(reset.loads), reset.input)).collect()
}
