//! Where a secret spreads, and where a cipher mixes it.
//!
//! A value is mixed once a gate that is not linear has combined many bits of the secret with many bits of other data.
//! A key schedule has no other data, so round keys are still the secret. A choice combines nothing.

use itertools::Itertools;
use laocoon_logic::{Lit, reachable};

use crate::checks::words::{Kind, WordView};

/// A mixed value depends on half of the secret's bits, or on this many,
const MIXED_SECRET_BITS: usize = 48;
/// and on this many bits of other inputs, each of which is at least a byte wide.
const MIXED_DATA_BITS: u32 = 16;
const LEAST_DATA_WIDTH: usize = 8;
/// Fewer stored or shown bits than this are a comparison or a checksum, and no cipher's state.
const LEAST_STATE_BITS: usize = 32;

/// The bits that a node depends on, in any number of cycles. Those beyond the first 128 share places with them.
#[derive(Clone, Copy, Default, PartialEq)]
struct Support {
    secret: u128,
    data: u128,
}

/// What the design mixes the secret with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// Other data.
    Cipher,
    /// Only itself, as a hash does with its message.
    Hash,
    None,
}

pub struct Mixing<'a> {
    view: &'a WordView<'a>,
    pub secret: Vec<usize>,
    is_secret: Vec<bool>,
    support: Vec<Support>,
    /// Whether signals that do not depend on the secret can make a node 0, and 1.
    can_be_set: Vec<[bool; 2]>,
    pub primitive: Primitive,
    is_mixed: Vec<bool>,
    /// The nodes that a gate which mixes depends on: the cipher itself.
    is_in_cipher: Vec<bool>,
}

fn supports(view: &WordView, secret: &[usize], is_secret: &[bool], is_public: &[bool]) -> Vec<Support> {
    let graph = view.graph();
    let mut support = vec![Support::default(); graph.len()];
    let data = graph.of_kind(Kind::Input).filter(|&input| graph.signal(input).width >= LEAST_DATA_WIDTH);
    for (place, input) in data.filter(|&input| !is_secret[input]).enumerate() {
        support[input].data = 1 << (place % 128);
    }
    for (place, &node) in secret.iter().enumerate() {
        support[node].secret = 1 << (place % 128);
    }
    let mut is_stale = vec![true; graph.len()];
    while is_stale.contains(&true) {
        laocoon_core::stop::check();
        for node in 0..graph.len() {
            if !std::mem::take(&mut is_stale[node]) || is_secret[node] {
                continue;
            }
            let mut all = support[node];
            for operand in graph.operands(node) {
                all.secret |= support[operand.node()].secret;
                all.data |= support[operand.node()].data;
            }
            if is_public[node] {
                all.secret = 0;
            }
            if all != support[node] {
                support[node] = all;
                graph.readers(node).for_each(|reader| is_stale[reader] = true);
            }
        }
    }
    support
}

impl<'a> Mixing<'a> {
    /// The secret is not followed past the `public` nodes.
    pub fn new(view: &'a WordView<'a>, secret: Vec<usize>, public: &[usize]) -> Self {
        let nodes = view.graph().len();
        let marked = |members: &[usize]| reachable(nodes, members.iter().copied(), |_, _| {});
        let is_secret = marked(&secret);
        let mut mixing = Self {
            view,
            support: supports(view, &secret, &is_secret, &marked(public)),
            secret,
            is_secret,
            can_be_set: vec![[false; 2]; nodes],
            primitive: Primitive::None,
            is_mixed: vec![false; nodes],
            is_in_cipher: vec![false; nodes],
        };
        for node in 0..nodes {
            mixing.can_be_set[node] = mixing.settings(node);
        }
        if mixing.find_state(MIXED_DATA_BITS) {
            mixing.primitive = Primitive::Cipher;
        } else if mixing.find_state(0) {
            mixing.primitive = Primitive::Hash;
        }
        mixing
    }

    pub fn is_secret(&self, node: usize) -> bool {
        self.is_secret[node]
    }

    /// Whether it depends on the secret at all.
    pub fn is_tainted(&self, node: usize) -> bool {
        self.support[node].secret != 0
    }

    /// The bits of the secret that it depends on, up to 128.
    pub fn secret_bits(&self, node: usize) -> usize {
        self.support[node].secret.count_ones() as usize
    }

    pub fn is_mixed(&self, node: usize) -> bool {
        self.is_mixed[node]
    }

    pub fn is_in_cipher(&self, node: usize) -> bool {
        self.is_in_cipher[node]
    }

    /// Whether it holds a mixed value on its way into further mixing. Early in a run, that is little mixed.
    pub fn is_working_state(&self, node: usize) -> bool {
        self.is_mixed[node] && self.is_in_cipher[node]
    }

    /// Whether the operand gets through the gate without being mixed there.
    pub fn lets_through(&self, gate: usize, operand: usize) -> bool {
        !self.is_mixed[gate]
            || !self.combines(gate)
            || self.view.graph().kind(gate) == Kind::Xor && self.is_splice(operand)
    }

    /// A cipher adds its last round key to the result always. Only a splice adds a key when a condition holds.
    fn is_splice(&self, node: usize) -> bool {
        let is_gated = self.view.graph().kind(node) == Kind::And && self.tainted_operands(node).count() == 1;
        is_gated && !self.is_mixed[node] && !self.is_in_cipher[node]
    }

    fn tainted_operands(&self, node: usize) -> impl Iterator<Item = Lit> {
        self.view.graph().operands(node).iter().copied().filter(|lit| self.is_tainted(lit.node()))
    }

    fn can_be_true(&self, lit: Lit) -> bool {
        self.can_be_set[lit.node()][usize::from(!lit.is_inverted())]
    }

    fn settings(&self, node: usize) -> [bool; 2] {
        let graph = self.view.graph();
        let can = |lit: Lit| self.can_be_true(lit);
        match (graph.kind(node), graph.operands(node)) {
            _ if !self.is_tainted(node) => [true; 2],
            _ if self.is_secret[node] => [false; 2],
            (Kind::And, terms) => [terms.iter().any(|&term| can(!term)), terms.iter().all(|&term| can(term))],
            (Kind::Xor, terms) => [terms.iter().all(|&term| can(term) || can(!term)); 2],
            (Kind::Mux, &[select, low, high]) => [true, false].map(|is_inverse| {
                can(!select) && can(low.inverted_if(is_inverse)) || can(select) && can(high.inverted_if(is_inverse))
            }),
            _ => [false; 2],
        }
    }

    /// Whether it joins values that depend on the secret, where a multiplexer in any form only chooses among them.
    fn combines(&self, node: usize) -> bool {
        let graph = self.view.graph();
        let tainted = self.tainted_operands(node);
        match graph.kind(node) {
            Kind::And => tainted.filter(|&term| !self.can_be_true(term)).count() >= 2,
            Kind::Mux => self.is_tainted(graph.operands(node)[0].node()) && tainted.count() >= 2,
            Kind::Xor => tainted.count() == 2,
            Kind::Operator => !self.view.is_shift(node) && tainted.count() >= 2,
            _ => false,
        }
    }

    /// Marks what is mixed with at least this much other data, if that is enough to be a cipher's state.
    fn find_state(&mut self, data_bits: u32) -> bool {
        let graph = self.view.graph();
        let secret_bits = (self.secret.len() / 2).min(MIXED_SECRET_BITS);
        let is_nonlinear =
            |&node: &usize| graph.kind(node) != Kind::Xor && !self.is_secret[node] && self.combines(node);
        let is_broad =
            |&node: &usize| self.secret_bits(node) >= secret_bits && self.support[node].data.count_ones() >= data_bits;
        let mixers = (0..graph.len()).filter(is_broad).filter(is_nonlinear).filter(|&node| self.view.is_live(node));
        let mixers = mixers.collect_vec();
        let is_mixed = reachable(graph.len(), mixers.iter().copied(), |node, pending| {
            pending.extend(graph.readers(node).filter(|&reader| self.is_tainted(reader) && !self.is_secret[reader]));
        });
        let is_state = |&node: &usize| is_mixed[node] && matches!(graph.kind(node), Kind::Register | Kind::Output);
        if (0..graph.len()).filter(is_state).count() < LEAST_STATE_BITS {
            return false;
        }
        let behind = |roots: Vec<usize>| {
            reachable(graph.len(), roots, |node, pending| {
                pending.extend(graph.operands(node).iter().map(|lit| lit.node()))
            })
        };
        // A comparison on the way to a flag is not part of the cipher, so only what reaches a result counts.
        self.is_mixed = is_mixed;
        let results = self.result_ports().into_iter().flat_map(|port| graph.members(port));
        let reaches_result = behind(results.collect());
        self.is_in_cipher = behind(mixers.into_iter().filter(|&node| reaches_result[node]).collect());
        true
    }

    /// The output ports that show the most mixed bits, or at least half as many.
    pub fn result_ports(&self) -> Vec<usize> {
        let graph = self.view.graph();
        let mixed = graph.of_kind(Kind::Output).filter(|&output| self.is_mixed[output]);
        let counts = mixed.counts_by(|output| graph.signal_id(output));
        let most = counts.values().copied().max().unwrap_or(0);
        counts.into_iter().filter(|&(_, count)| 2 * count >= most).map(|(port, _)| port).sorted().collect()
    }
}
