//! How surprising a match would be in a clean design.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Lit, Node};

use crate::design::Design;
use crate::extent::Extent;
use crate::pattern::{Form, Role};
use crate::region::Outline;
use crate::search::State;

/// A match of this weight has this p-value.
const EDGE: f64 = 9.0;
const RATE_AT_EDGE: f64 = 0.02;
/// A few hundred clean designs say nothing of rates far below this.
const LEAST_P_VALUE: f64 = 1e-4;

/// What speaks for a match, and against it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The pattern's word-level values and registers that were found, in bits.
    pub values: usize,
    pub registers: usize,
    /// Its output bits that were found, and all that it computes.
    pub outputs: usize,
    pub all_outputs: usize,
    /// The share of the pattern's operations, registers and comparisons of which some bit was found.
    pub share: f64,
    /// How far the compared constants are from all zeros or all ones, in bits of information.
    pub irregularity: f64,
    /// An irregular constant has the width and the number of ones of the pattern's own.
    pub has_own_constant: bool,
    /// Registers that the match needs, and that store something else than the pattern's.
    pub unexplained: usize,
    pub tied_inputs: usize,
    pub other_constant_bits: usize,
    /// Bits that the design's words have in excess of the pattern's.
    pub further_bits: usize,
    /// How far its comparisons and triggers are from the pattern's in size, each from 0 to about 1.
    pub misfit: f64,
    /// Whether a trigger was matched only by its size, and the registers of those.
    pub is_outlined: bool,
    pub outlined_registers: usize,
    pub reads_a_counter: bool,
    /// Inner values that the rest of the design reads, and all inner values.
    pub read_outside: usize,
    pub inner: usize,
}

/// The information in which of these literals are inverted, given how many are. Synthesis picks the polarity of inner
/// nodes, so those count for little.
pub(crate) fn irregularity(design: &Design, members: &[Lit]) -> f64 {
    const OF_AN_INNER_NODE: f64 = 0.4;
    let leaves = members.iter().filter(|member| design.network.nodes[member.node()] == Node::Leaf).collect_vec();
    let inverted = leaves.iter().filter(|member| member.is_inverted()).count();
    let fewer = inverted.min(leaves.len() - inverted);
    let of_leaves: f64 = (0..fewer).map(|taken| ((leaves.len() - taken) as f64 / (taken + 1) as f64).log2()).sum();
    of_leaves + OF_AN_INNER_NODE * (members.len() - leaves.len()) as f64
}

/// Every timer compares a counter with an odd constant.
fn surprise(design: &Design, members: &[Lit]) -> f64 {
    const OF_A_TIMER: f64 = 0.4;
    const MOST_LOW_BITS: usize = 8;
    let nodes = members.iter().map(|member| member.node()).collect_vec();
    let mut low_bits = nodes.iter().filter(|&&node| design.toggles(node)).take(MOST_LOW_BITS);
    let is_timer = low_bits.any(|&bit| 3 * design.count_moved_by([bit], &nodes) > nodes.len());
    irregularity(design, members) * if is_timer { OF_A_TIMER } else { 1.0 }
}

/// For each of the pattern's nodes, whether it serves only the missing bits of an output that was found in part.
fn unused(form: &Form, extent: &Extent) -> Vec<bool> {
    let ports = form.signals.iter().filter(|signal| signal.output.is_some());
    let used_ports = ports.filter(|port| port.bits.iter().any(|bit| extent.outputs.contains(bit)));
    let of_ports = form.influence(used_ports.flat_map(|port| port.bits.iter().copied()));
    let of_bits = form.influence(extent.outputs.iter().copied());
    of_ports.into_iter().zip(of_bits).map(|(of_port, of_bit)| of_port && !of_bit).collect()
}

impl Evidence {
    pub(crate) fn new(state: &State, extent: &Extent) -> Self {
        let form = state.target.form;
        let is_alive = |lit: &Lit| extent.is_alive[lit.node()];
        let is_operator = |lit: &Lit| lit.node() > form.variables.len();
        let mut evidence = Self::default();
        let bits = form.signals.iter().flat_map(|signal| signal.bits.iter().copied());
        evidence.values = bits.filter(is_alive).filter(is_operator).unique_by(|lit| lit.node()).count();

        // Ties can leave many of the pattern's values on a few gates.
        evidence.values = evidence.values.min(extent.operators.len());
        evidence.outputs = extent.outputs.len();
        evidence.all_outputs = form
            .outputs()
            .unique()
            .filter(|lit| lit.node() != 0 && form.role_at(lit.node()) != Some(&Role::Input))
            .count();

        let is_unused = unused(form, extent);
        let inner_signals = form.signals.iter().filter(|signal| signal.output.is_none());
        let inner_signals = inner_signals
            .filter(|signal| !signal.bits.iter().filter(|lit| is_operator(lit)).all(|lit| is_unused[lit.node()]));
        let mut parts =
            inner_signals.map(|signal| signal.bits.iter().any(|lit| is_alive(lit) && is_operator(lit))).collect_vec();
        let mut words = vec![None; form.words.len()];
        for (index, variable) in form.variables.iter().enumerate() {
            if is_unused[Form::leaf(index).node()] {
                continue;
            }
            let is_alive = is_alive(&Form::leaf(index));
            let image = state.images[index];
            let mut is_found = is_alive;
            match &variable.role {
                Role::Input => {
                    let is_tied = image.is_some_and(|lit| state.owners.get(&lit.node()) != Some(&index));
                    evidence.tied_inputs += usize::from(is_tied);
                    continue;
                }
                Role::Constant { value } => {
                    evidence.other_constant_bits += usize::from(image == Some(Lit::constant(!value)));
                    continue;
                }
                Role::Register { .. } => {
                    is_found &= extent.registers.contains(&index);
                    evidence.registers += usize::from(is_found);
                    evidence.unexplained += usize::from(is_alive && !is_found);
                }
                Role::Comparison { members } => match state.cube(index) {
                    Some(cube) if is_alive => {
                        let apart = cube.members.len().abs_diff(members.len()) as f64;
                        evidence.irregularity += surprise(state.design, &cube.members);
                        let ones = |lits: &[Lit]| lits.iter().filter(|lit| !lit.is_inverted()).count();
                        let is_same = apart == 0.0 && ones(members) == ones(&cube.members);
                        evidence.has_own_constant |= is_same && irregularity(state.design, &cube.members) > 8.0;
                        evidence.misfit = evidence.misfit.max(apart / cube.members.len().max(members.len()) as f64);
                    }
                    _ => is_found = false,
                },
                Role::Trigger { outline } => match image {
                    Some(lit) if is_alive => evidence.add_trigger(state.design, lit.node(), outline),
                    _ => is_found = false,
                },
            }
            *words[variable.word].get_or_insert(false) |= is_found;
        }
        parts.extend(words.into_iter().flatten());
        evidence.share = parts.iter().filter(|&&is_found| is_found).count() as f64 / parts.len().max(1) as f64;
        evidence.further_bits = state.assignment.further.len();
        evidence.count_inner_values(state, extent);
        if evidence.weight() > 0.0 {
            evidence.find_counter(state, extent);
        }
        evidence
    }

    fn add_trigger(&mut self, design: &Design, node: usize, wanted: &Outline) {
        let Some(found) = design.outline(node, wanted) else { return };
        self.outlined_registers += found.registers.min(wanted.registers);
        self.misfit += wanted.distance(&found);
        self.is_outlined = true;
        if wanted.compared > 0 {
            let region = design.regions().of(node);
            let inside: HashSet<_> = region.iter().map(|&inner| inner as usize).collect();
            let roots = region
                .iter()
                .map(|&inner| Lit::of(inner as usize))
                .filter(|&root| design.may_compare(root, wanted.compared / 2));
            let cubes = roots.map(|root| design.network.conjuncts(root, |inner| inside.contains(&inner)));
            // What a comparison tests is the host's, or the trigger's own registers.
            let is_tested = |lit: &Lit| !inside.contains(&lit.node()) || design.network.nodes[lit.node()] == Node::Leaf;
            let tested = cubes.map(|cube| cube.into_iter().filter(is_tested).collect_vec());
            self.irregularity += tested.map(|cube| surprise(design, &cube)).fold(0.0, f64::max);
        }
    }

    /// The inner values are the registers, comparisons and triggers that are no output, and what is made from them.
    fn count_inner_values(&mut self, state: &State, extent: &Extent) {
        let design = state.design;
        let form = state.target.form;
        let conditions =
            form.comparisons().map(|(variable, _)| variable).chain(form.triggers().map(|(variable, _)| variable));
        let conditions = conditions.filter_map(|variable| state.counterpart(Form::leaf(variable))).map(Lit::node);
        let registers = form.registers().filter_map(|(variable, _)| state.images[variable]).map(Lit::node);
        let is_hidden = |node: &usize| *node != 0 && !extent.exposed.contains(node);
        let mut inner: HashSet<_> = registers.chain(conditions).filter(is_hidden).collect();
        self.inner = inner.len();
        for node in extent.operators.iter().copied().filter(is_hidden) {
            if design.network.nodes[node].operands().into_iter().flatten().any(|lit| inner.contains(&lit.node())) {
                inner.insert(node);
            }
        }
        let is_read = |&&node: &&usize| {
            design.is_observed[node]
                || design.network.readers.iter(node).any(|reader| extent.operators.binary_search(&reader).is_err())
                || design.storing(node).any(|register| !extent.stored.contains(&register.node))
        };
        self.read_outside = inner.iter().filter(is_read).count();
    }

    /// Whether most of the nets that it reads are a counter's: then it is likely the rest of that counter, or its adder.
    fn find_counter(&mut self, state: &State, extent: &Extent) {
        const MOST_TRIED: usize = 16;
        let design = state.design;
        let is_input =
            |&&(variable, lit): &&(usize, Lit)| *state.target.form.role(variable) == Role::Input && !lit.is_constant();
        let inputs = state.assignment.bindings.iter().filter(is_input).take(MOST_TRIED).collect_vec();
        let counts = |lit: Lit| {
            let conjuncts = design.network.conjuncts(Lit::of(lit.node()), |_| true);
            conjuncts.iter().take(MOST_TRIED).any(|conjunct| design.toggles(conjunct.node()))
        };
        let counting = inputs.iter().map(|(_, lit)| *lit).filter(|&lit| counts(lit)).map(Lit::node).collect_vec();
        let is_counter = extent.stored.iter().take(MOST_TRIED).any(|&node| design.toggles(node));
        let is_continued = is_counter && 2 * counting.len() > inputs.len();
        let nodes = inputs.iter().map(|(_, lit)| lit.node()).collect_vec();
        let is_adder =
            !counting.is_empty() && 2 * design.count_moved_by(extent.exposed.iter().copied(), &nodes) > nodes.len();
        self.reads_a_counter = is_continued || is_adder;
    }

    /// The share of clean designs that are expected to hold as good a match of some pattern.
    pub fn p_value(&self) -> f64 {
        (RATE_AT_EDGE * (EDGE - self.weight()).exp2()).clamp(LEAST_P_VALUE, 1.0)
    }

    /// In bits: each halves the share of clean designs that are expected to hold as good a match.
    pub fn weight(&self) -> f64 {
        let log = |count: usize| (1.0 + count as f64).log2();
        let share = |part: usize, whole: usize| (part as f64 / whole.max(1) as f64).min(1.0);
        let size = 2.5 * ((self.values + 2 * self.registers) as f64 + 0.5 * self.outlined_registers as f64).sqrt();
        // A wide comparison is common. One that moves just the pattern's few bits is not.
        let payload = share(self.outputs.max(1), self.all_outputs.min(4));
        let constants = 0.5 * self.irregularity.min(48.0) + 2.0 * f64::from(self.has_own_constant);
        let found = (size * payload.powf(0.25) + constants * payload) * self.share.powi(2);
        let unexplained =
            2.0 * log(self.unexplained) + 12.0 * share(self.unexplained, self.unexplained + self.registers);
        let read_outside = 1.5 * log(self.read_outside) + 10.0 * share(self.read_outside, self.inner);
        // An outline leaves only the payload to go by, so that must be the pattern's.
        let per_change = if self.is_outlined { 1.5 } else { 0.5 };
        let wider = log(self.further_bits) + 3.0 * share(self.further_bits, self.further_bits + self.values);
        let other_width = if self.misfit > 0.0 && !self.is_outlined { 2.0 } else { 0.0 };
        let changed = per_change * (log(self.tied_inputs) + log(self.other_constant_bits)) + wider + other_width;
        let missing_outputs = 1.0 - share(self.outputs, self.all_outputs);
        let doubts =
            f64::from(self.is_outlined) * (1.0 + 2.0 * missing_outputs) + 3.0 * f64::from(self.reads_a_counter);
        found * (1.0 - 0.8 * self.misfit.min(1.0)) - unexplained - read_outside - changed - doubts
    }
}
