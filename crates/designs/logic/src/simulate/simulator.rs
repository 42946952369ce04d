//! Runs a [`Circuit`] cycle by cycle.

use laocoon_core::vectorised;

use super::circuit::Circuit;
use super::events::{self, Events};
use super::lanes::{Bitwise, Lanes};
use super::program::{Loads, Operation, Program};
use crate::cycle::{CLOCK_PHASES, Sequential};
use crate::node::Lit;
use laocoon_netlist::NetId;

/// A node of the circuit's [`Logic`](crate::Logic) that is given a value in some lanes, whatever drives it.
#[derive(Clone, Copy, Debug)]
pub struct Forced {
    pub node: usize,
    pub lanes: Lanes,
    pub value: Lanes,
}

/// The state of [`LANES`](super::LANES) copies of a circuit.
#[derive(Clone)]
pub struct Simulator<'a> {
    circuit: &'a Circuit,
    /// One for each node.
    values: Vec<Lanes>,
    /// Each domain's clock as last seen. All start high, so that power-up is no edge.
    clocks_seen: Vec<Lanes>,
    edges: Vec<Lanes>,
    /// For each node of the clock tree, the lanes in which it followed the last tick.
    pulses: Vec<Lanes>,
    updates: Vec<(usize, Lanes)>,
    /// In order of node.
    forced: Vec<Forced>,
    data_is_stale: bool,
    unsettled: bool,
}

#[inline(always)]
fn read(values: &[Lanes], lit: Lit) -> Lanes {
    values[lit.node()] ^ Lanes::splat(lit.is_inverted())
}

/// With no branch on the operator, which the processor could not predict.
#[inline(always)]
pub(super) fn evaluate(operations: &[Operation], values: &mut [Lanes]) {
    for operation in operations {
        let a = read(values, operation.operands[0]);
        let b = read(values, operation.operands[1]);
        values[operation.node as usize] = (a & b) ^ ((a | b) & Lanes::splat(operation.is_xor));
    }
}

/// Operations are in order of node too, so each forced value is in place before anything reads it.
#[inline(always)]
fn evaluate_forcing(mut operations: &[Operation], forced: &[Forced], values: &mut [Lanes]) {
    for &Forced { node, lanes, value } in forced {
        let (before, after) = operations.split_at(operations.partition_point(|own| own.node as usize <= node));
        evaluate(before, values);
        values[node] = lanes.select(values[node], value);
        operations = after;
    }
    evaluate(operations, values);
}

impl<'a> Simulator<'a> {
    pub fn new(circuit: &'a Circuit) -> Self {
        let program = &circuit.program;
        Self {
            circuit,
            values: vec![Lanes::ZERO; circuit.logic.nodes().len()],
            clocks_seen: vec![Lanes::ONE; program.domains.len()],
            edges: vec![Lanes::ZERO; program.domains.len()],
            pulses: vec![Lanes::ZERO; program.clock_tree.len()],
            updates: Vec::new(),
            forced: Vec::new(),
            data_is_stale: true,
            unsettled: false,
        }
    }

    /// Starts a cycle; every net can be read afterwards. The values given for clocks are ignored.
    ///
    /// # Panics
    /// Unless there is a value for each of [`Logic::inputs`](crate::Logic::inputs).
    pub fn apply(&mut self, inputs: &[Lanes]) {
        let program = &self.circuit.program;
        let logic = &self.circuit.logic;
        self.values[logic.input(0).node()..][..logic.inputs().len()].copy_from_slice(inputs);
        self.data_is_stale = true;
        vectorised(
            #[inline(always)]
            || {
                self.move_clocks(program, false);
                self.settle(program);
                self.refresh_data(program);
            },
        );
    }

    /// Sets one of [`Logic::storage`](crate::Logic::storage) in every lane, between two cycles.
    pub(super) fn load(&mut self, bit: usize, level: bool) {
        self.values[self.circuit.logic.storage()[bit].value.node()] = Lanes::splat(level);
    }

    /// Replaces the forced nodes, from the next [`Self::apply`] on.
    pub fn force(&mut self, nodes: impl IntoIterator<Item = Forced>) {
        self.forced = nodes.into_iter().collect();
        self.forced.sort_by_key(|forced| forced.node);
    }

    /// Ends a cycle: the clocks rise and fall.
    pub fn tick(&mut self) {
        let program = &self.circuit.program;
        if program.clocks.is_empty() {
            return;
        }
        vectorised(
            #[inline(always)]
            || {
                for high in CLOCK_PHASES {
                    self.move_clocks(program, high);
                    self.settle(program);
                }
            },
        );
    }

    #[inline]
    pub fn net(&self, net: NetId) -> Lanes {
        self.lit(self.circuit.logic.net(net))
    }

    #[inline]
    pub fn lit(&self, lit: Lit) -> Lanes {
        read(&self.values, lit)
    }

    /// The value of each node of the circuit's [`Logic`](crate::Logic).
    pub fn nodes(&self) -> &[Lanes] {
        &self.values
    }

    /// Whether a loop has ever gone on changing: an oscillator.
    pub fn oscillated(&self) -> bool {
        self.unsettled
    }

    /// Puts every lane in the state of one, to search onward from there.
    pub fn spread(&mut self, lane: usize) {
        self.values.iter_mut().chain(&mut self.clocks_seen).for_each(|value| *value = Lanes::splat(value.get(lane)));
    }

    /// Each node of the clock tree, and the lanes in which it rose and fell in the last tick.
    pub(super) fn pulses(&self) -> impl Iterator<Item = (usize, Lanes)> {
        self.circuit.program.clock_tree.iter().copied().zip(self.pulses.iter().copied())
    }

    #[inline(always)]
    fn move_clocks(&mut self, program: &Program, high: bool) {
        if high {
            program.clock_tree.iter().zip(&mut self.pulses).for_each(|(&node, low)| *low = self.values[node]);
        }
        program.clocks.iter().for_each(|&node| self.values[node] = Lanes::splat(high));
        self.data_is_stale |= program.clock_is_data;
        evaluate_forcing(&program.control, &self.forced, &mut self.values);
        if high {
            program
                .clock_tree
                .iter()
                .zip(&mut self.pulses)
                .for_each(|(&node, pulse)| *pulse = *pulse ^ self.values[node]);
        }
    }

    #[inline(always)]
    fn refresh_data(&mut self, program: &Program) {
        if std::mem::take(&mut self.data_is_stale) {
            evaluate_forcing(&program.data, &self.forced, &mut self.values);
        }
    }

    #[inline(always)]
    fn settle(&mut self, program: &Program) {
        for round in 0..program.rounds {
            self.clock_flip_flops(program);
            self.update_levels(program, 0..program.levels.len());
            if self.updates.is_empty() {
                return;
            }
            if round > 0 && self.forced.is_empty() {
                return self.settle_by_events(program, program.rounds - round);
            }
            for &(node, value) in &self.updates {
                self.values[node] = value;
            }
            self.data_is_stale = true;
            evaluate_forcing(&program.control, &self.forced, &mut self.values);
        }
        self.unsettled = true;
    }

    /// The same, from the updates in hand. What still moves after a round is a ripple or an oscillator: a small part of
    /// a design, which may go on for every round that is left.
    #[inline(always)]
    fn settle_by_events(&mut self, program: &Program, rounds: usize) {
        self.refresh_data(program);
        let logic = &self.circuit.logic;
        let readers = program.readers.get_or_init(|| events::readers(logic, program));
        let mut events = Events::new(logic, readers, program.levels.len());
        let mut stirred = events.propagate(&self.updates, &mut self.values);
        for _ in 1..rounds {
            self.clock_flip_flops(program);
            let clocked = program.domains.iter().zip(&self.edges).filter(|(_, edge)| edge.any());
            stirred.extend(clocked.flat_map(|(domain, _)| domain.levels.clone()));
            self.update_levels(program, stirred);
            if self.updates.is_empty() {
                return;
            }
            stirred = events.propagate(&self.updates, &mut self.values);
        }
        self.unsettled = true;
    }

    /// Starts a round's updates, with the edges and the plain flip-flops that they load.
    #[inline(always)]
    fn clock_flip_flops(&mut self, program: &Program) {
        self.updates.clear();
        let mut any_edge = false;
        for ((domain, seen), edge) in program.domains.iter().zip(&mut self.clocks_seen).zip(&mut self.edges) {
            let clock = read(&self.values, domain.clock);
            *edge = Bitwise.rising_edge(*seen, clock);
            *seen = clock;
            any_edge |= edge.any();
        }
        if any_edge {
            self.refresh_data(program);
        }
        let values = &self.values[..];
        for (domain, &edge) in program.domains.iter().zip(&self.edges) {
            if !edge.any() {
                continue;
            }
            for &(value, next) in &domain.flip_flops {
                self.updates.push((value.node(), edge.select(values[value.node()], read(values, next))));
            }
        }
    }

    #[inline(always)]
    fn update_levels(&mut self, program: &Program, levels: impl IntoIterator<Item = usize>) {
        let values = &self.values[..];
        for level in levels.into_iter().map(|level| &program.levels[level]) {
            let loads = match level.loads {
                Loads::OnEdge(domain) => self.edges[domain],
                Loads::While(enable) => read(values, enable),
            };
            let old = values[level.value.node()];
            let pins = [loads, read(values, level.next), read(values, level.clear), read(values, level.preset)];
            let new = Bitwise.next_state(old, pins);
            if (new ^ old).any() {
                self.updates.push((level.value.node(), new));
            }
        }
    }
}
