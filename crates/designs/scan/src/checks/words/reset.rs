//! The design at rest: its resets, what they leave in each register, and the registers that never leave that.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::graph::{Graph, Kind};

/// A reset forces this share of the register bits that it reaches within a cycle,
const FORCED_OF_REACHED: f64 = 0.7;
/// or this share of all registers.
const FORCED_OF_ALL: f64 = 0.4;
/// Only the inputs that reach the most registers are tried.
const MOST_TRIED: usize = 64;

pub struct Rest {
    /// Inputs, each true while it resets.
    pub resets: Vec<Lit>,
    /// For each node, its value after reset whatever the other inputs are.
    pub values: Vec<Option<bool>>,
}

/// The nodes that become constant, in time, while these literals are held true.
fn forced_by(graph: &Graph, held: &[Lit]) -> HashMap<usize, bool> {
    let mut forced: HashMap<_, _> = held.iter().map(|lit| (lit.node(), !lit.is_inverted())).collect();
    forced.insert(0, false);
    let mut pending: Vec<_> = held.iter().map(|lit| lit.node()).collect();
    while let Some(node) = pending.pop() {
        for reader in graph.readers(node) {
            if !forced.contains_key(&reader)
                && let Some(value) = graph.settled(reader, |operand| forced.get(&operand).copied())
            {
                forced.insert(reader, value);
                pending.push(reader);
            }
        }
    }
    forced
}

/// The registers whose next value depends on the input, other than by copying it.
fn reached_by(graph: &Graph, input: usize) -> Vec<usize> {
    let mut seen = foldhash::HashSet::default();
    let mut pending = vec![input];
    let mut registers = Vec::new();
    while let Some(node) = pending.pop() {
        for reader in graph.readers(node) {
            if graph.kind(reader) == Kind::Register {
                if graph.next(reader).node() != node || !seen.insert(reader) {
                    continue;
                }
                // A plain copy may be a synchroniser, so what lies behind it counts.
                let is_copy = node == input || graph.kind(node) == Kind::Register;
                if is_copy { pending.push(reader) } else { registers.push(reader) }
            } else if graph.is_combinational(reader) && seen.insert(reader) {
                pending.push(reader);
            }
        }
    }
    registers
}

/// The level of an input that forces more registers: how many, the level, and all that it forces.
fn stronger_level(graph: &Graph, input: usize) -> (usize, Lit, HashMap<usize, bool>) {
    let [high, low] = [Lit::of(input), !Lit::of(input)].map(|level| {
        let forced = forced_by(graph, &[level]);
        (forced.keys().filter(|&&node| graph.kind(node) == Kind::Register).count(), level, forced)
    });
    if high.0 > low.0 { high } else { low }
}

/// Whether a register keeps its value while these nodes are forced.
fn holds(graph: &Graph, register: usize, forced: &HashMap<usize, bool>) -> bool {
    let value = |lit: &Lit| forced.get(&lit.node()).map(|&value| value != lit.is_inverted());
    let passed_on = |&node: &usize| match (graph.kind(node), graph.operands(node)) {
        (Kind::Mux, [select, low, high]) => Some(if value(select)? { high.node() } else { low.node() }),
        (Kind::And, terms) => Some(terms.iter().filter(|term| value(term).is_none()).exactly_one().ok()?.node()),
        _ => None,
    };
    std::iter::successors(Some(graph.next(register).node()), passed_on).last() == Some(register)
}

/// Registers that are written beside others in one process, and have no reset, keep their values during one. So does
/// all that an enable stops, so they are left out only where no reset is found otherwise.
fn find_resets(graph: &Graph) -> Vec<Lit> {
    let resets = forcing_inputs(graph, |_, _| false);
    if resets.is_empty() {
        forcing_inputs(graph, |register, forced| holds(graph, register, forced)).into_iter().take(1).collect()
    } else {
        resets
    }
}

/// The strongest first.
fn forcing_inputs(graph: &Graph, is_left_out: impl Fn(usize, &HashMap<usize, bool>) -> bool) -> Vec<Lit> {
    let all_registers = graph.of_kind(Kind::Register).count() as f64;
    let mut inputs: Vec<_> = graph.of_kind(Kind::Input).filter(|&input| !graph.is_wide(input)).collect();
    inputs.sort_by_key(|&input| std::cmp::Reverse(graph.readers(input).len()));
    let mut resets = Vec::new();
    for input in inputs.into_iter().take(MOST_TRIED) {
        let (count, level, forced) = stronger_level(graph, input);
        if count == 0 {
            continue;
        }
        let mut reached = reached_by(graph, input);
        reached.retain(|register| forced.contains_key(register) || !is_left_out(*register, &forced));
        let forced_of_reached = reached.iter().filter(|register| forced.contains_key(register)).count() as f64;
        if forced_of_reached > 0.0
            && (forced_of_reached >= FORCED_OF_REACHED * reached.len() as f64
                || count as f64 >= FORCED_OF_ALL * all_registers)
        {
            resets.push((count, level, forced));
        }
    }
    // An input that only clears what a wider reset clears too is an ordinary control.
    resets.sort_by_key(|(count, ..)| std::cmp::Reverse(*count));
    let mut is_covered = vec![false; graph.len()];
    let mut kept = Vec::new();
    for (count, level, forced) in resets {
        let registers = forced.into_keys().filter(|&node| graph.kind(node) == Kind::Register);
        let new = registers.filter(|&register| !std::mem::replace(&mut is_covered[register], true)).count();
        if 2 * new > count || count as f64 >= 2.0 * FORCED_OF_ALL * all_registers {
            kept.push(level);
        }
    }
    kept
}

impl Rest {
    /// Inputs that the user has `named` as resets, each with its level if that was given, replace those that are found.
    pub fn new(graph: &Graph, named: &[(usize, Option<bool>)]) -> Self {
        let active = |&(input, level): &(usize, Option<bool>)| match level {
            Some(level) => Lit::of(input).inverted_if(!level),
            None => stronger_level(graph, input).1,
        };
        let resets = if named.is_empty() { find_resets(graph) } else { named.iter().map(active).collect() };
        let forced = forced_by(graph, &resets);
        let mut values = vec![None; graph.len()];
        for &(register, value) in &graph.initial {
            values[register] = Some(value);
        }
        for register in graph.of_kind(Kind::Register) {
            values[register] = forced.get(&register).copied().or(values[register]);
        }
        for reset in &resets {
            values[reset.node()] = Some(reset.is_inverted());
        }
        for node in (0..graph.len()).filter(|&node| !matches!(graph.kind(node), Kind::Register | Kind::Input)) {
            values[node] = graph.settled(node, |operand| values[operand]);
        }
        Self { resets, values }
    }

    /// The registers that keep one value for good, whatever the inputs do.
    pub fn stuck(&self, graph: &Graph) -> Vec<(usize, bool)> {
        let mut values = vec![None; graph.len()];
        for node in graph.of_kind(Kind::Register) {
            let next = graph.next(node);
            values[node] = if next.is_constant() { Some(next == Lit::TRUE) } else { self.values[node] };
        }
        for &(register, initial) in &graph.initial {
            if values[register] != Some(initial) {
                values[register] = None;
            }
        }
        for node in (0..graph.len()).filter(|&node| graph.kind(node) != Kind::Register) {
            values[node] = graph.settled(node, |operand| values[operand]);
        }
        let mut pending: Vec<_> = graph.of_kind(Kind::Register).collect();
        while let Some(node) = pending.pop() {
            if values[node].is_some() && graph.settled(node, |operand| values[operand]) != values[node] {
                values[node] = None;
                pending.extend(graph.readers(node));
            }
        }
        graph.of_kind(Kind::Register).filter_map(|register| Some((register, values[register]?))).collect()
    }
}
