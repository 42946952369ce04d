//! The word-level analysis as other checks see it: one graph for RTL and for netlists, with the way back to names, to
//! candidates and to the simulator.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::words::{self, Bit, Op, Wire};
use laocoon_netlist::{NetId, Netlist};

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate as Piece, Site, anchors};
use super::describe::{describe, sentences};
use super::examine::{analyse, analyse_gates};
use super::features::Features;
use super::gates::GateMap;
use super::graph::{Graph, Kind};
use super::model::Model;
use super::registers::RegisterKind;
use super::source::Source;
use crate::candidate::{Candidate, InWords};
use crate::design::Design;
use crate::result::{Finding, Gate, Role};
use crate::subject::Subject;

/// Memories of RTL up to this size are simulated. What a larger one gives is unknown.
const SIMULATED_MEMORY_BITS: usize = 1 << 16;

/// How rare a net must be, on random inputs, to be taken for a trigger.
const LEAST_TRIGGER_BITS: f64 = 4.0;

/// What holds one bit of a named signal.
#[derive(Clone, Copy, Debug)]
pub enum Carrier {
    Bit(Bit),
    Net(NetId),
}

enum Origin<'a> {
    Rtl {
        design: &'a words::Design,
        source: Source<'a>,
    },
    Gates {
        map: GateMap<'a>,
        /// For each node of the graph, a net that carries it. Made when a name is first asked for.
        nets: OnceLock<HashMap<usize, NetId>>,
    },
}

pub struct WordView<'a> {
    pub netlist: &'a Netlist,
    pub(super) analysis: Analysis,
    /// For each node, the level that it has whenever no reset is on.
    out_of_reset: Vec<Option<bool>>,
    origin: Origin<'a>,
}

impl<'a> WordView<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let netlist = subject.netlist;
        if let Some((design, module)) = subject.rtl() {
            let (analysis, bits) = analyse(netlist, module);
            return Self::of(netlist, analysis, Origin::Rtl { design, source: Source::new(module, bits) });
        }
        let design = subject.gates();
        let (analysis, values) = analyse_gates(netlist, &design.circuit);
        let map = GateMap::new(design, &analysis, values);
        Self::of(netlist, analysis, Origin::Gates { map, nets: OnceLock::new() })
    }

    fn of(netlist: &'a Netlist, analysis: Analysis, origin: Origin<'a>) -> Self {
        let graph = &analysis.graph;
        let mut when_off = vec![None; graph.len()];
        for reset in &analysis.rest.resets {
            when_off[reset.node()] = Some(reset.is_inverted());
        }
        for node in (0..graph.len()).filter(|&node| graph.kind(node) != Kind::Input) {
            when_off[node] = graph.settled(node, |operand| when_off[operand]);
        }
        Self { netlist, analysis, out_of_reset: when_off, origin }
    }

    pub fn graph(&self) -> &Graph {
        &self.analysis.graph
    }

    /// Whether the node reaches an output.
    pub fn is_live(&self, node: usize) -> bool {
        self.analysis.liveness.is_live(node)
    }

    /// Whether random inputs change it.
    pub fn moves(&self, node: usize) -> bool {
        self.analysis.activity.moves(node)
    }

    /// Whether only a reset changes it.
    pub fn is_reset_logic(&self, node: usize) -> bool {
        self.out_of_reset[node].is_some()
    }

    /// Its level while the design is at rest.
    pub fn idle_level(&self, node: usize) -> bool {
        self.analysis.rarity.idle[node]
    }

    /// The nodes of a candidate's cells or gates.
    pub fn nodes_of(&self, candidate: &Candidate) -> Vec<usize> {
        let carriers = match (&self.origin, &candidate.in_words) {
            (Origin::Rtl { source, .. }, Some(words)) => words
                .cells
                .iter()
                .flat_map(|&cell| &source.module.cells[cell].output)
                .copied()
                .map(Carrier::Bit)
                .collect(),
            (Origin::Gates { map, .. }, _) => {
                candidate.gates.iter().flat_map(|&(gate, _)| map.design.driven_by(gate)).map(Carrier::Net).collect()
            }
            _ => Vec::new(),
        };
        carriers
            .into_iter()
            .filter_map(|carrier| self.value(carrier))
            .map(Lit::node)
            .filter(|&node| node != 0)
            .collect()
    }

    /// The literals that are true while its triggers are on. In a netlist, that is the rarest of its `nodes`.
    pub fn triggers_of(&self, candidate: &Candidate, nodes: &[usize]) -> Vec<Lit> {
        if let Some(words) = &candidate.in_words {
            let carried = |&(bit, level): &(Bit, bool)| Some(self.value(Carrier::Bit(bit))?.inverted_if(!level));
            return words.triggers.iter().filter_map(|carriers| carriers.iter().find_map(carried)).collect();
        }
        let bits = |&lit: &Lit| self.analysis.activity.bits(lit);
        let levels = nodes.iter().flat_map(|&node| [Lit::of(node), !Lit::of(node)]);
        levels
            .filter(|lit| bits(lit) >= LEAST_TRIGGER_BITS)
            .max_by(|a, b| bits(a).total_cmp(&bits(b)))
            .into_iter()
            .collect()
    }

    /// Whether it is a bit of a counter or of a state machine.
    pub fn keeps_time(&self, node: usize) -> bool {
        use RegisterKind::{Counter, LoadedCounter, StateMachine};
        matches!(self.analysis.register_kind(node), Some(Counter | LoadedCounter | StateMachine))
    }

    /// The nodes of each connected piece of logic that has state, and reaches no output.
    pub fn loads(&self) -> Vec<Vec<usize>> {
        let nodes = |anchor| if let Anchor::Unobserved(nodes) = anchor { Some(nodes) } else { None };
        anchors(&self.analysis).into_iter().filter_map(nodes).collect()
    }

    pub(super) fn source(&self) -> Option<&Source<'a>> {
        if let Origin::Rtl { source, .. } = &self.origin { Some(source) } else { None }
    }

    pub(super) fn model(&self) -> &'static Model {
        if self.source().is_some() { Model::for_rtl() } else { Model::for_netlists() }
    }

    /// The same for the words that one piece of text gives in each instance of its module.
    pub(super) fn place(&self, signal: usize) -> (u64, u32) {
        self.source().map_or((signal as u64, 0), |source| source.place(signal))
    }

    /// The word-level cell that a node of RTL belongs to.
    pub fn cell(&self, node: usize) -> Option<&'a words::Cell> {
        self.source()?.cell(self.graph().signal_id(node))
    }

    /// Whether the node is a shift, which moves bits and does not combine them.
    pub fn is_shift(&self, node: usize) -> bool {
        self.cell(node).is_some_and(|cell| matches!(cell.op, Op::ShiftLeft | Op::ShiftRight { .. }))
    }

    /// The name of the port that is this signal of the graph.
    pub fn port_name(&self, signal: usize) -> Option<&'a str> {
        match self.source() {
            Some(Source { module, .. }) => Some(&module.ports.get(signal.checked_sub(module.cells.len())?)?.name),
            None => Some(&self.netlist.ports().get(signal)?.name),
        }
    }

    pub fn value(&self, carrier: Carrier) -> Option<Lit> {
        match (&self.origin, carrier) {
            (Origin::Rtl { source, .. }, Carrier::Bit(bit)) => Some(source.bits[bit.index()]),
            (Origin::Gates { map, .. }, Carrier::Net(net)) => map.value(net),
            _ => None,
        }
    }

    /// `outer/bus[3]`, for a node that a named signal carries, or its inverse.
    pub fn name(&self, node: usize) -> Option<String> {
        match &self.origin {
            Origin::Rtl { source, .. } => {
                let module = source.module;
                let scope = self.cell(node).map_or(0, |cell| cell.scope);
                let width = self.graph().signal(node).width;
                let misfit = |wire: &Wire| [wire.scope != scope, wire.bits.len() != width, wire.direction.is_some()];
                let name = source
                    .names(node)
                    .iter()
                    .min_by_key(|name| (misfit(&module.wires[name.wire]), name.is_inverted))?;
                let wire = &module.wires[name.wire];
                Some(module.path(wire.scope, &wire.bit_name(name.offset)))
            }
            Origin::Gates { map, nets } => {
                let first_carriers = || {
                    let nets = self.netlist.inputs().chain(self.netlist.nets());
                    nets.filter_map(|net| Some((map.value(net)?.node(), net))).unique_by(|&(node, _)| node).collect()
                };
                Some(self.netlist.net_path(*nets.get_or_init(first_carriers).get(&node)?))
            }
        }
    }

    /// Calls `simulate` with the design's gates and, for each node of the graph that they compute, its literal there.
    pub fn with_gates<T>(&self, simulate: impl FnOnce(&Design, &[Option<Lit>]) -> T) -> T {
        let mut lits = vec![None; self.graph().len()];
        let mut pair =
            |value: Lit, lit: Lit| _ = lits[value.node()].get_or_insert(lit.inverted_if(value.is_inverted()));
        match &self.origin {
            Origin::Rtl { source, .. } => {
                let unboxed = self.netlist.with_memories_as_gates(SIMULATED_MEMORY_BITS).ok();
                let design = Design::new(unboxed.as_ref().unwrap_or(self.netlist));
                for (bit, &value) in source.bits.iter().enumerate().filter(|(_, value)| !value.is_constant()) {
                    if let Some(net) = design.netlist.word_net(Bit::from_index(bit)) {
                        pair(value, design.circuit.logic().net(net));
                    }
                }
                simulate(&design, &lits)
            }
            Origin::Gates { map, .. } => {
                for (node, value) in map.values.iter().enumerate() {
                    if let Some(value) = *value {
                        pair(value, Lit::of(node));
                    }
                }
                simulate(map.design, &lits)
            }
        }
    }

    /// The logic behind these bits of an output port or, with none, a load.
    pub fn candidate(&self, own: HashSet<usize>, outputs: &[usize]) -> Candidate {
        let nodes = own.iter().copied().sorted_unstable().collect_vec();
        let port = outputs.first().map(|&output| self.graph().signal_id(output));
        let anchor = port.map_or_else(|| Anchor::Unobserved(nodes.clone()), Anchor::Port);
        let sites = outputs.iter().map(|&node| Site { node, ordinary: None }).collect();
        let piece = Piece { anchor, triggers: Vec::new(), nodes, own, constants: HashMap::default(), sites };
        let mut candidate = self.described(&piece, None);
        if let Some(port) = port.filter(|_| candidate.size() == 0) {
            candidate.in_words = Some(self.bare_port(port));
        }
        candidate
    }

    /// Stands for a port that is wired to the host with no logic between.
    fn bare_port(&self, port: usize) -> InWords {
        let name = self.port_name(port).unwrap_or_default().to_owned();
        let netlist = self.netlist;
        let location = match &self.origin {
            Origin::Rtl { design, source } => source.span(port).map(|span| design.locate(span)),
            Origin::Gates { .. } => netlist.ports()[port].nets.first().and_then(|&net| netlist.net_location(net)),
        };
        let bits = self.graph().members(port).flat_map(|node| self.graph().operands(node));
        let gate = Gate {
            name: name.clone(),
            cell: "output".to_owned(),
            role: Role::Payload,
            change: None,
            location,
            inputs: bits.filter_map(|bit| self.name(bit.node())).collect(),
            outputs: vec![name.clone()],
        };
        let finding = Finding { outputs: vec![name], gates: vec![gate], ..Finding::default() };
        InWords { finding, cells: Vec::new(), triggers: Vec::new(), drives_host: true }
    }

    /// Its evidence comes from its `features`.
    pub(super) fn described(&self, piece: &Piece, features: Option<&Features>) -> Candidate {
        let evidence = features.map_or(Vec::new(), sentences);
        match &self.origin {
            Origin::Rtl { design, source } => {
                let (finding, conditions) = describe(&self.analysis, design, source, piece);
                let carriers = |on: Lit| {
                    let bits = source.bits.iter().positions(move |lit| lit.node() == on.node());
                    bits.map(|bit| (Bit::from_index(bit), source.bits[bit] == on)).collect()
                };
                let signals = piece.signals(&self.analysis).into_iter();
                let in_words = InWords {
                    finding: Finding { evidence, ..finding },
                    cells: signals.filter(|&signal| source.cell(signal).is_some()).collect(),
                    triggers: conditions.into_iter().map(carriers).collect(),
                    drives_host: !piece.sites.is_empty(),
                };
                Candidate { in_words: Some(in_words), ..Candidate::default() }
            }
            Origin::Gates { map, .. } => {
                let gates = map.gates(piece).into_iter().map(|gate| (gate, None)).collect();
                Candidate { gates, evidence, ..Candidate::default() }
            }
        }
    }
}
