//! The flat circuit that every reader builds and every analysis borrows.

use std::any::Any;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use crate::annotations::Annotations;
use crate::cell::{Cell, Direction};
use crate::notes::{Choice, Note, Unexamined};
use crate::source::{Line, Location, SourceMap};
pub(crate) use crate::words::bit_index;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its place in a table that has a row for each.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// One wire. Nets that `assign` or a port joins are the same net.
    NetId
);
id!(
    /// One instance of a cell.
    GateId
);
id!(
    /// One type of cell, among those that a netlist uses.
    CellId
);

impl NetId {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// On every pin that is left unconnected. It reads as 0, and nothing drives it.
    pub const OPEN: Self = Self(2);
    pub(crate) const RESERVED: usize = 3;

    pub fn constant(value: bool) -> Self {
        if value { Self::ONE } else { Self::ZERO }
    }

    /// Neither a constant nor [`Self::OPEN`].
    pub fn is_wire(self) -> bool {
        self.index() >= Self::RESERVED
    }
}

/// A port of the top module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    /// The declared `[left:right]` of a bus.
    pub range: Option<(i32, i32)>,
    /// From the rightmost bit, the least significant.
    pub nets: Vec<NetId>,
}

impl Port {
    /// The declared index of `nets[offset]`, if the port is a bus.
    pub fn bit_index(&self, offset: usize) -> Option<i32> {
        self.range.map(|range| bit_index(range, offset))
    }

    pub fn bit_name(&self, offset: usize) -> String {
        self.bit_index(offset).map_or_else(|| self.name.clone(), |index| format!("{}[{index}]", self.name))
    }
}

/// A piece of the netlist's one string of names.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Name {
    start: u32,
    len: u32,
}

impl Name {
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Net {
    pub name: Name,
    pub bit: Option<i32>,
    pub scope: u32,
    pub line: Line,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub cell: CellId,
    pub first_pin: u32,
    /// Empty where the source gives none.
    pub name: Name,
    pub scope: u32,
    pub line: Line,
    pub implied: bool,
}

/// A module instance. Scope 0 is the top module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scope {
    pub parent: u32,
    pub name: Name,
}

/// What flattening removes, counted over every module instance and the top module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unflattened {
    pub port_bits: u64,
    /// Nets that connect something, counted again in each module that they enter.
    pub nets: u64,
    /// One for each of 0 and 1 that a module ties something to.
    pub constants: u64,
    /// The different cells and modules that the top module instantiates.
    pub references: u64,
}

/// The word-level design behind a netlist.
pub(crate) trait Words: Any + Debug + Send + Sync {
    /// Makes the gates on the first call.
    fn gates(&self) -> &Netlist;
    /// Looks among all the names that the source gives, of which a net keeps only one.
    fn find_net(&self, path: &str) -> Option<NetId>;
}

/// Lines of files that were not read as the netlist's text. Their [`Line`]s lie above those of any text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    pub files: Vec<PathBuf>,
    lines: Vec<(u32, u32)>,
}

impl Places {
    const FIRST: Line = 3 << 30;

    /// `file` is a place in `files`.
    pub fn add(&mut self, file: u32, line: u32) -> Line {
        if self.lines.last() != Some(&(file, line)) {
            self.lines.push((file, line));
        }
        Self::FIRST + self.lines.len() as Line - 1
    }

    fn locate(&self, line: Line) -> Option<Location> {
        let &(file, line) = self.lines.get(line.checked_sub(Self::FIRST)? as usize)?;
        Some(Location { file: self.files[file as usize].clone(), line })
    }
}

/// A flat circuit, with the names, hierarchy paths and lines of its source.
///
/// One that is [made from words](Self::from_words) keeps them, and makes its gates when they are first asked for.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub(crate) name: String,
    /// If there are any, the fields from `ports` to `places` are empty: read those through [`Self::view`].
    pub(crate) words: Option<Arc<dyn Words>>,
    pub(crate) ports: Vec<Port>,
    pub(crate) cells: Vec<Arc<Cell>>,
    pub(crate) gates: Vec<Gate>,
    pub(crate) pins: Vec<NetId>,
    pub(crate) nets: Vec<Net>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) names: String,
    pub(crate) annotations: Annotations,
    pub(crate) places: Places,
    pub(crate) sources: SourceMap,
    pub(crate) unflattened: Option<Unflattened>,
    pub(crate) notes: Vec<Note>,
    pub(crate) unexamined: Vec<Unexamined>,
    pub(crate) search: Option<Search>,
    pub(crate) is_verbatim: bool,
    pub(crate) named_controls: NamedControls,
    pub(crate) has_unknowns: bool,
}

impl Netlist {
    /// An empty design.
    pub fn new(name: impl Into<String>) -> Self {
        let mut netlist = Self {
            name: name.into(),
            words: None,
            ports: Vec::new(),
            cells: Vec::new(),
            gates: Vec::new(),
            pins: Vec::new(),
            nets: Vec::new(),
            scopes: vec![Scope::default()],
            names: String::new(),
            annotations: Annotations::default(),
            places: Places::default(),
            sources: SourceMap::default(),
            unflattened: None,
            notes: Vec::new(),
            unexamined: Vec::new(),
            search: None,
            is_verbatim: false,
            named_controls: NamedControls::default(),
            has_unknowns: false,
        };
        for reserved in ["1'b0", "1'b1", "1'bz"] {
            netlist.add_net(reserved);
        }
        netlist
    }

    /// The netlist that holds this one's gates.
    #[inline]
    pub(crate) fn view(&self) -> &Self {
        match &self.words {
            None => self,
            Some(words) => words.gates(),
        }
    }

    /// Drops the words, which an edit of the gates would make untrue.
    #[inline]
    fn keep_only_gates(&mut self) {
        if let Some(words) = self.words.take() {
            self.set_gates(words.gates().clone());
        }
    }

    pub(crate) fn set_gates(&mut self, gates: Self) {
        self.ports = gates.ports;
        self.cells = gates.cells;
        self.gates = gates.gates;
        self.pins = gates.pins;
        self.nets = gates.nets;
        self.scopes = gates.scopes;
        self.names = gates.names;
        self.annotations = gates.annotations;
        self.places = gates.places;
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ports(&self) -> &[Port] {
        &self.view().ports
    }

    /// What the reader did that the user should know of, such as leaving out an unused module.
    pub fn warnings(&self) -> &[Note] {
        &self.notes
    }

    /// The [warnings](Self::warnings), and the [unexamined text](Self::unexamined), in words.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(Note::to_string).chain(self.unexamined.iter().map(Unexamined::to_string)).collect()
    }

    /// Text of this build that can change its signals in some tool, and that the netlist does not hold.
    pub fn unexamined(&self) -> &[Unexamined] {
        &self.unexamined
    }

    /// Reads the source as other tools would, and with other macros. Each call does the work anew.
    pub fn other_builds(&self) -> OtherBuilds {
        let mut others = self.search.as_ref().map(|search| search.0()).unwrap_or_default();
        others.builds.iter_mut().for_each(|build| build.netlist.named_controls = self.named_controls.clone());
        others
    }

    pub fn named_controls(&self) -> &NamedControls {
        &self.named_controls
    }

    pub fn name_controls(&mut self, controls: NamedControls) {
        self.named_controls = controls;
    }

    /// Whether the source is one Verilog file that holds this netlist and nothing else: no directive, no system
    /// task, no text that was left out. Only such a file is safe to hand to a simulator.
    pub fn is_verbatim(&self) -> bool {
        self.is_verbatim
    }

    /// Whether the source leaves some value open with an `x`, which reads as 0.
    pub fn has_unknowns(&self) -> bool {
        self.has_unknowns
    }

    /// The bits of the input and inout ports, in port order.
    pub fn inputs(&self) -> impl Iterator<Item = NetId> {
        self.port_bits_except(Direction::Output)
    }

    /// The bits of the output and inout ports, in port order.
    pub fn outputs(&self) -> impl Iterator<Item = NetId> {
        self.port_bits_except(Direction::Input)
    }

    fn port_bits_except(&self, direction: Direction) -> impl Iterator<Item = NetId> {
        self.ports().iter().filter(move |port| port.direction != direction).flat_map(|port| port.nets.iter().copied())
    }

    /// Every net, the three reserved ones first.
    pub fn nets(&self) -> impl ExactSizeIterator<Item = NetId> + Clone + use<> {
        (0..self.view().nets.len() as u32).map(NetId)
    }

    pub fn gates(&self) -> impl ExactSizeIterator<Item = GateId> + Clone + use<> {
        (0..self.view().gates.len() as u32).map(GateId)
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = (CellId, &Cell)> {
        self.view().cells.iter().enumerate().map(|(index, cell)| (CellId(index as u32), &**cell))
    }

    #[inline]
    pub fn cell(&self, cell: CellId) -> &Cell {
        &self.view().cells[cell.index()]
    }

    #[inline]
    pub fn cell_id(&self, gate: GateId) -> CellId {
        self.view().gates[gate.index()].cell
    }

    #[inline]
    pub fn cell_of(&self, gate: GateId) -> &Cell {
        let view = self.view();
        &view.cells[view.gates[gate.index()].cell.index()]
    }

    /// The net on each of the cell's pins.
    #[inline]
    pub fn pins(&self, gate: GateId) -> &[NetId] {
        let view = self.view();
        let Gate { cell, first_pin, .. } = view.gates[gate.index()];
        &view.pins[first_pin as usize..][..view.cells[cell.index()].pins.len()]
    }

    /// Whether the gate stands for an operator or an `always` block, and not for an instance.
    pub fn is_implied(&self, gate: GateId) -> bool {
        self.view().gates[gate.index()].implied
    }

    /// The number of cell instances, which leaves out implied gates.
    pub fn instance_count(&self) -> usize {
        self.view().gates.iter().filter(|gate| !gate.implied).count()
    }

    /// `outer/inner`. A gate with no name gets one from its cell and its number, such as `$nand2$17`.
    pub fn gate_path(&self, gate: GateId) -> String {
        let Gate { name, scope, .. } = self.view().gates[gate.index()];
        match self.text(name) {
            "" => self.path(scope, &format!("${}${}", self.cell_of(gate).name, gate.0)),
            name => self.path(scope, name),
        }
    }

    /// `outer/bus[3]`, by the name that the net has at its driver's end of any `assign`.
    pub fn net_path(&self, net: NetId) -> String {
        let Net { name, bit, scope, .. } = self.view().nets[net.index()];
        match (self.text(name), bit) {
            ("", _) => self.path(scope, &format!("${}", net.0)),
            (name, None) => self.path(scope, name),
            (name, Some(bit)) => format!("{}[{bit}]", self.path(scope, name)),
        }
    }

    /// Looks among the ports, then through every net.
    pub fn find_net(&self, path: &str) -> Option<NetId> {
        let in_port =
            |port: &Port| (0..port.nets.len()).find(|&bit| port.bit_name(bit) == path).map(|bit| port.nets[bit]);
        let in_words = || self.words.as_ref()?.find_net(path);
        let in_nets = || self.nets().find(|&net| self.net_path(net) == path);
        self.ports().iter().find_map(in_port).or_else(in_words).or_else(in_nets)
    }

    pub fn gate_location(&self, gate: GateId) -> Option<Location> {
        self.locate(self.view().gates[gate.index()].line)
    }

    /// Where the net is declared, or else first used.
    pub fn net_location(&self, net: NetId) -> Option<Location> {
        self.locate(self.view().nets[net.index()].line)
    }

    pub(crate) fn locate(&self, line: Line) -> Option<Location> {
        self.view().places.locate(line).or_else(|| self.sources.locate(line))
    }

    pub fn add_net(&mut self, name: &str) -> NetId {
        self.keep_only_gates();
        let name = self.keep_name(name);
        self.nets.push(Net { name, ..Net::default() });
        NetId(self.nets.len() as u32 - 1)
    }

    pub fn add_cell(&mut self, cell: impl Into<Arc<Cell>>) -> CellId {
        self.keep_only_gates();
        self.cells.push(cell.into());
        CellId(self.cells.len() as u32 - 1)
    }

    /// # Panics
    /// Unless there is one net for each of the cell's pins.
    pub fn add_gate(&mut self, cell: CellId, name: &str, pins: &[NetId]) -> GateId {
        self.keep_only_gates();
        assert_eq!(pins.len(), self.cell(cell).pins.len(), "one net for each pin");
        let name = self.keep_name(name);
        self.gates.push(Gate { cell, first_pin: self.pins.len() as u32, name, scope: 0, line: 0, implied: false });
        self.pins.extend(pins);
        self.unflattened = None;
        GateId(self.gates.len() as u32 - 1)
    }

    pub fn add_port(&mut self, port: Port) {
        self.keep_only_gates();
        self.ports.push(port);
    }

    /// Moves one pin of a gate to another net.
    pub fn connect(&mut self, gate: GateId, pin: usize, net: NetId) {
        self.keep_only_gates();
        let (first, count) = (self.gates[gate.index()].first_pin as usize, self.pins(gate).len());
        self.pins[first..first + count][pin] = net;
    }

    /// Moves one bit of a port to another net.
    pub fn connect_port(&mut self, port: usize, bit: usize, net: NetId) {
        self.keep_only_gates();
        self.ports[port].nets[bit] = net;
    }

    pub(crate) fn keep_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name { start, len: name.len() as u32 }
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        &self.view().names[name.start as usize..][..name.len as usize]
    }

    fn path(&self, mut scope: u32, leaf: &str) -> String {
        if scope == 0 {
            return leaf.to_owned();
        }
        let mut parts = vec![leaf];
        while scope != 0 {
            let Scope { parent, name } = self.view().scopes[scope as usize];
            parts.push(self.text(name));
            scope = parent;
        }
        parts.reverse();
        parts.join("/")
    }
}

/// The input bits that the user has named as clocks and resets.
#[derive(Clone, Debug, Default)]
pub struct NamedControls {
    pub clocks: Vec<String>,
    /// Each with the level that resets, if that was given.
    pub resets: Vec<(String, Option<bool>)>,
}

/// The circuit that a design's text gives when some choices are made otherwise. Its undelivered cells are boxes.
#[derive(Clone, Debug)]
pub struct Build {
    pub choices: Vec<Choice>,
    pub netlist: Netlist,
}

#[derive(Clone, Debug, Default)]
pub struct OtherBuilds {
    /// Each differs from the first build, and from the others, by more than assertions and messages.
    pub builds: Vec<Build>,
    pub unexamined: Vec<Unexamined>,
    pub notes: Vec<Note>,
}

#[derive(Clone)]
pub(crate) struct Search(pub Arc<dyn Fn() -> OtherBuilds + Send + Sync>);

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Search")
    }
}
