//! How much of a pattern a grown match has found, and which of the design's logic that is.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Lit, Node, reachable};

use crate::pattern::{Form, Role};
use crate::search::{FurtherBit, State};

pub(crate) struct Extent {
    /// The pattern's output bits that the design computes.
    pub outputs: Vec<Lit>,
    /// The variables of the registers that store what the pattern's do.
    pub registers: Vec<usize>,
    /// For each of the pattern's nodes, whether those need it, now that constants and ties are put in.
    pub is_alive: Vec<bool>,
    /// The design's nodes from which it starts.
    pub boundary: HashSet<usize>,
    /// The design's operators in it, in order.
    pub operators: Vec<usize>,
    /// The design's registers in it, by their nodes.
    pub stored: Vec<usize>,
    /// The nodes that it means the host to read.
    pub exposed: HashSet<usize>,
}

impl Extent {
    pub fn new(state: &State) -> Self {
        let form = state.target.form;
        let design = state.design;
        let is_checked =
            |&(variable, next): &(usize, Lit)| state.images[variable].is_some() && state.pattern.has(next.node());
        let registers = form.registers().filter(is_checked).map(|(variable, _)| variable).collect_vec();
        let outputs = form.outputs().unique().filter(|&lit| is_computed(state, lit)).collect_vec();
        let mut sinks = outputs.iter().map(|lit| lit.node()).collect_vec();
        // Registers that reach no output are a payload too: they leak through power.
        let reaches_output = form.influence(form.outputs());
        sinks.extend(
            registers.iter().map(|&variable| Form::leaf(variable).node()).filter(|&node| !reaches_output[node]),
        );
        let is_alive = alive(state, sinks);

        let classes: HashSet<_> = outputs.iter().filter_map(|&lit| Some(state.pattern.value(lit)?.class())).collect();
        let copies = state.circuit.known().iter().filter(|known| classes.contains(&known.class));
        let mut exposed: HashSet<_> = copies.map(|known| known.node).collect();
        let further = &state.assignment.further;
        let is_input = |variable: usize| *form.role(variable) == Role::Input;
        exposed.extend(further.iter().filter(|bit| is_input(bit.after)).map(|bit| bit.root));

        let bound = form.registers().filter_map(|(variable, _)| state.images[variable]);
        let mut stored = bound.map(Lit::node).collect_vec();
        if registers.len() + outputs.len() > 0 {
            let is_stored_too = |bit: &&FurtherBit| {
                !is_input(bit.after) || outputs.iter().all(|lit| form.variable_at(lit.node()).is_some())
            };
            stored.extend(
                further
                    .iter()
                    .filter(is_stored_too)
                    .flat_map(|bit| design.storing(bit.root))
                    .map(|register| register.node),
            );
        }
        // A longer shift register shows itself by being compared too.
        let compared = state.assignment.cubes.iter().flat_map(|cube| &cube.members).map(|member| member.node());
        let mut stages: HashSet<_> = compared.filter(|node| !state.owners.contains_key(node)).collect();
        let mut next = 0;
        while let Some(&node) = stored.get(next) {
            stored.extend(design.storing(node).map(|register| register.node).filter(|later| stages.remove(later)));
            next += 1;
        }
        // An output that only delays a stage of a shift register is the next stage, once synthesis has merged them.
        let is_stage = |node: usize| design.next(Lit::of(node)).is_some_and(|next| stored.contains(&next.node()));
        if exposed.iter().any(|&node| is_stage(node))
            && state.assignment.bindings.iter().any(|&(variable, lit)| is_input(variable) && lit.is_constant())
        {
            exposed.extend(stored.iter().filter(|&&node| is_stage(node)));
        }
        // Copies of a register that synthesis has not merged.
        let is_private = |lit: Lit| state.target.is_private[lit.node()] && form.variable_at(lit.node()).is_none();
        let nexts = form.registers().filter(|&(variable, next)| registers.contains(&variable) && is_private(next));
        let nexts = nexts
            .filter_map(|(variable, _)| design.next(state.images[variable]?))
            .filter(|next| !state.circuit.is_given(next.node()));
        let twins = nexts.flat_map(|next| design.storing(next.node())).map(|register| register.node).collect_vec();
        exposed.extend(twins.iter().filter(|twin| !stored.contains(twin)));
        stored.extend(twins);
        stored.sort_unstable();
        stored.dedup();

        let mut roots = exposed.iter().copied().sorted().collect_vec();
        let nexts = stored.iter().filter_map(|&node| design.next(Lit::of(node))).map(Lit::node);
        roots.extend(nexts.filter(|&next| state.circuit.has(next)));
        roots.extend(further.iter().map(|bit| bit.root));
        if form.outputs().any(|lit| lit.node() > form.variables.len() && state.counterpart(lit).is_none()) {
            roots.extend(rest_of_datapath(state, &exposed));
        }

        let given = state.circuit.known().iter().filter(|known| known.is_given);
        let mut boundary: HashSet<_> = given.map(|known| known.node).collect();
        for cube in state.assignment.cubes.iter().filter(|cube| !cube.is_steered) {
            boundary.remove(&state.images[cube.variable].map_or(0, Lit::node));
            boundary.extend(cube.members.iter().map(|member| member.node()).filter(|&node| !state.circuit.has(node)));
        }
        let mut operators = design.network.cone(roots, |node| boundary.contains(&node));
        for trigger in form.triggers().filter_map(|(variable, _)| state.images[variable]) {
            let region = design.regions().of(trigger.node()).iter().map(|&node| node as usize);
            boundary.extend(design.regions().inputs(trigger.node()));
            operators.extend(region.clone().filter(|&node| design.network.nodes[node] != Node::Leaf));
            stored.extend(region.filter(|&node| design.register(node).is_some()));
        }
        operators.sort_unstable();
        operators.dedup();
        Self { outputs, registers, is_alive, boundary, operators, stored, exposed }
    }
}

/// Where some outputs of a large block are not the pattern's, the logic that works on its inner values is its own too.
fn rest_of_datapath(state: &State, exposed: &HashSet<usize>) -> Vec<usize> {
    const LEAST_VALUES: usize = 32;
    let form = state.target.form;
    let bits = form.signals.iter().flat_map(|signal| &signal.bits);
    let is_deep = |lit: &&Lit| {
        form.nodes[lit.node()].operands().is_some_and(|both| both.iter().all(|lit| lit.node() > form.variables.len()))
    };
    let values = bits.filter(is_deep).filter_map(|&lit| state.counterpart(lit)).map(Lit::node);
    let mut inner: HashSet<_> = values.filter(|&node| !state.circuit.is_given(node)).collect();
    if inner.len() < LEAST_VALUES || exposed.is_empty() {
        return Vec::new();
    }
    let mut downstream = exposed.clone();
    for known in state.circuit.known().iter().filter(|known| !known.is_given) {
        let operands = || state.design.network.nodes[known.node].operands().into_iter().flatten().map(Lit::node);
        if operands().any(|operand| downstream.contains(&operand)) {
            downstream.insert(known.node);
        } else if operands().any(|operand| inner.contains(&operand)) {
            inner.insert(known.node);
        }
    }
    inner.into_iter().collect()
}

/// Whether the design computes an output, and it is no mere input passed on.
fn is_computed(state: &State, output: Lit) -> bool {
    let form = state.target.form;
    let Some(first) = state.pattern.value(output).and_then(|value| state.pattern.first(value.class())) else {
        return false;
    };
    let is_passed_on = first.node == 0 || form.role_at(first.node) == Some(&Role::Input);
    !is_passed_on && state.counterpart(output).is_some()
}

fn alive(state: &State, sinks: Vec<usize>) -> Vec<bool> {
    let form = state.target.form;
    let class = |node: usize| state.pattern.place(node).map(|place| state.pattern.known()[place].class);
    // An operator that is a constant, or one of its operands, has been folded away.
    let passed_on = |node: usize| {
        let operands = form.nodes[node].operands()?;
        operands.into_iter().map(Lit::node).chain([0]).find(|&operand| class(operand) == class(node))
    };
    let mut is_alive = reachable(form.nodes.len(), sinks, |node, pending| match passed_on(node) {
        _ if class(node).is_none() => {}
        Some(operand) => pending.push(operand),
        None if class(node) == Some(0) => {}
        None => pending.extend(form.sources(node).map(Lit::node)),
    });
    for (node, is_alive) in is_alive.iter_mut().enumerate() {
        *is_alive &= class(node).is_some() && (form.nodes[node] == Node::Leaf || passed_on(node).is_none());
    }
    is_alive
}
