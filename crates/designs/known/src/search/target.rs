//! A form, with the tables that the search looks things up in.

use laocoon_logic::{Adjacency, Lit, depending_on};

use crate::network::Network;
use crate::pattern::{Form, Role};
use crate::signature::Signature;

/// What a match gains for each value of the pattern that the design turns out to compute too.
pub(super) mod gains {
    pub const NODE: i32 = 4;
    pub const SIGNAL: i32 = 8;
    pub const OUTPUT: i32 = 12;
    pub const REGISTER: i32 = 12;
    /// For a compared bit that the design compares too.
    pub const MEMBER: i32 = 4;
    pub const INVERTED: i32 = -1;
    pub const OTHER_CONSTANT: i32 = -4;
    pub const TIED: i32 = -4;
    /// For an input that the design compares and the pattern does not.
    pub const STRAY_MEMBER: i32 = -8;
}

/// A value by which a match can grow.
#[derive(Clone, Copy)]
pub(super) struct Landmark {
    pub lit: Lit,
    /// The variable that stores it.
    pub register: Option<usize>,
    /// An output, or a register's next value.
    pub is_sink: bool,
}

pub(crate) struct Target<'a> {
    pub form: &'a Form,
    pub network: Network,
    pub(super) landmarks: Vec<Landmark>,
    /// For each node, the variables that store it.
    pub(super) stored_in: Adjacency<u32>,
    /// For each variable, the comparisons that test it.
    pub(super) compared_in: Adjacency<u32>,
    pub(super) gains: Vec<i32>,
    /// For each node, whether it depends on a register or a comparison, which the host has no reason to read.
    pub is_private: Vec<bool>,
}

impl<'a> Target<'a> {
    pub fn new(form: &'a Form) -> Self {
        let size = form.nodes.len();
        let mut node_gains = vec![gains::NODE; size];
        for lit in form.signals.iter().flat_map(|signal| &signal.bits) {
            node_gains[lit.node()] = gains::SIGNAL;
        }
        for lit in form.outputs() {
            node_gains[lit.node()] = gains::OUTPUT;
        }
        let stored_in =
            Adjacency::from_pairs(size, || form.registers().map(|(index, next)| (next.node(), index as u32)));
        let compared_in = Adjacency::from_pairs(form.variables.len(), || {
            form.comparisons().flat_map(|(index, members)| {
                members.iter().filter_map(move |member| Some((form.variable_at(member.node())?, index as u32)))
            })
        });
        let own =
            (0..form.variables.len()).filter(|&index| !matches!(form.role(index), Role::Input | Role::Constant { .. }));
        let is_private = depending_on(&form.nodes, own.map(|index| Form::leaf(index).node()));

        let stored = |(index, lit)| Landmark { lit, register: Some(index), is_sink: true };
        let mut landmarks: Vec<_> = form.registers().map(stored).collect();
        for (node, &gain) in node_gains.iter().enumerate().skip(form.variables.len() + 1) {
            // Any host has gates on two of the nets that the pattern reads.
            let is_input = |lit: &Lit| form.role_at(lit.node()) == Some(&Role::Input);
            let is_commonplace = form.nodes[node].operands().is_some_and(|operands| operands.iter().all(is_input));
            if gain > gains::NODE && stored_in.of(node).is_empty() && !is_commonplace {
                landmarks.push(Landmark { lit: Lit::of(node), register: None, is_sink: gain == gains::OUTPUT });
            }
        }
        let network = Network::new(form.nodes.clone());
        Self { form, network, landmarks, stored_in, compared_in, gains: node_gains, is_private }
    }

    /// Random bits, but in half of the lanes nearly a whole word is 0 or 1, so that long carries are seen.
    pub(super) fn stimulus(&self, variable: usize, stream: usize) -> Signature {
        let random = Signature::random(0, stream);
        let word = self.form.variables[variable].word;
        if self.form.words[word].width < 3 {
            return random;
        }
        let [is_uniform, level, strays] = [1, 2, 3].map(|stream| Signature::random(stream, word));
        let stray = strays & random & Signature::random(4, stream) & Signature::random(5, stream);
        is_uniform.select(random, level ^ stray)
    }
}
