//! What a gate is: its pins, functions, stored bits, area and power.

mod expr;
pub(crate) mod function;
pub(crate) mod power;
mod primitive;

pub use expr::{Algebra, Expr, Var};
pub use primitive::Primitive;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
    Inout,
}

impl Direction {
    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        [Self::Input, Self::Output, Self::Inout].into_iter().find(|direction| direction.keyword() == word)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
            Self::Inout => "inout",
        }
    }
}

/// One bit of a cell's interface. The bits of a bus share a name, and follow each other from the lowest.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// A number, counting from 1, on an opaque box that is connected by position.
    pub name: String,
    pub direction: Direction,
    pub capacitance_f: f64,
    pub drive: Option<Drive>,
}

impl Pin {
    pub fn new(name: impl Into<String>, direction: Direction) -> Self {
        Self { name: name.into(), direction, capacitance_f: 0.0, drive: None }
    }

    pub(crate) fn output(name: impl Into<String>, drive: Drive) -> Self {
        Self { drive: Some(drive), ..Self::new(name, Direction::Output) }
    }
}

/// What a pin puts on its net.
#[derive(Clone, Debug, PartialEq)]
pub struct Drive {
    value: Expr,
    floats: Expr,
    reads: Vec<usize>,
}

impl Drive {
    pub fn new(value: Expr) -> Self {
        Self::tristate(value, Expr::FALSE)
    }

    pub fn tristate(value: Expr, floats: Expr) -> Self {
        let reads = Expr::Or(vec![value.clone(), floats.clone()]).pins();
        Self { value, floats, reads }
    }

    pub fn value(&self) -> &Expr {
        &self.value
    }

    /// When the pin lets go of its net.
    pub fn floats(&self) -> &Expr {
        &self.floats
    }

    pub fn is_tristate(&self) -> bool {
        self.floats != Expr::FALSE
    }

    /// The pins that reach this one without passing through a stored bit.
    pub fn reads(&self) -> &[usize] {
        &self.reads
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    /// Loads when its clock rises.
    FlipFlop,
    /// Loads while its clock is high.
    Latch,
}

/// A stored bit.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub kind: StateKind,
    pub clock: Expr,
    pub next: Expr,
    /// Asynchronous. It wins over `preset`; where a library says otherwise, this excludes `preset`.
    pub clear: Expr,
    pub preset: Expr,
}

impl State {
    pub fn new(kind: StateKind, clock: Expr, next: Expr) -> Self {
        Self { kind, clock, next, clear: Expr::FALSE, preset: Expr::FALSE }
    }
}

/// Where a cell's definition came from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Primitive(Primitive),
    /// The design's own text: an `always` block, a `?:`, or a `.bench` flip-flop.
    Design,
    Library(String),
    /// Nowhere: the user allowed unknown cells.
    Unknown,
}

/// A type of gate.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub name: String,
    pub origin: Origin,
    pub pins: Vec<Pin>,
    pub states: Vec<State>,
    /// The power, ground and well pins that its library declares. They carry no signal, so they are not in `pins`.
    pub supplies: Vec<String>,
    /// Why the cell's function is unknown, if it is. Its outputs then count as inputs of the design.
    pub opaque: Option<String>,
    /// What an instance of an opaque cell sets its parameters to, as the source has it but for white space.
    pub parameters: String,
    /// See [`Self::is_memory`].
    pub memory: bool,
    /// In the library's unit, as a rule square micrometres.
    pub area: Option<f64>,
    pub power: Option<power::CellPower>,
}

impl Cell {
    pub fn new(name: impl Into<String>, origin: Origin, pins: Vec<Pin>) -> Self {
        Self {
            name: name.into(),
            origin,
            pins,
            states: Vec::new(),
            supplies: Vec::new(),
            opaque: None,
            parameters: String::new(),
            memory: false,
            area: None,
            power: None,
        }
    }

    /// A storage element with pins `CK`, `Q` and `D`, in the order of the ISCAS `dff`.
    pub fn register(kind: StateKind, active_high: bool) -> Self {
        let name = match (kind, active_high) {
            (StateKind::FlipFlop, true) => "dff",
            (StateKind::FlipFlop, false) => "dffn",
            (StateKind::Latch, true) => "dlatch",
            (StateKind::Latch, false) => "dlatchn",
        };
        let stored = Drive::new(Expr::Var(Var::State(0)));
        let pins = vec![Pin::new("CK", Direction::Input), Pin::output("Q", stored), Pin::new("D", Direction::Input)];
        let clock = if active_high { Expr::pin(0) } else { !Expr::pin(0) };
        Self { states: vec![State::new(kind, clock, Expr::pin(2))], ..Self::new(name, Origin::Design, pins) }
    }

    /// `Y = S ? B : A`, with pins in the order `Y`, `S`, `A`, `B`.
    pub(crate) fn multiplexer() -> Self {
        let output = Pin::output("Y", Drive::new(Expr::mux(Expr::pin(1), Expr::pin(2), Expr::pin(3))));
        let inputs = ["S", "A", "B"].map(|name| Pin::new(name, Direction::Input));
        Self::new("mux", Origin::Design, [output].into_iter().chain(inputs).collect())
    }

    pub fn pin(&self, name: &str) -> Option<usize> {
        self.pins.iter().position(|pin| pin.name == name)
    }

    /// The pins that drive their nets.
    pub fn drives(&self) -> impl Iterator<Item = (usize, &Drive)> {
        self.pins.iter().enumerate().filter_map(|(index, pin)| Some((index, pin.drive.as_ref()?)))
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        (0..self.pins.len()).filter(|&pin| self.pins[pin].direction == Direction::Input)
    }

    /// Refuses a function of the cell's own output, which would read nothing while that pin is left open.
    pub(crate) fn check_functions(&self) -> Result<(), String> {
        let stored = self.states.iter().flat_map(|state| [&state.clock, &state.next, &state.clear, &state.preset]);
        let mut read = self.drives().flat_map(|(_, drive)| drive.reads.clone()).chain(stored.flat_map(Expr::pins));
        let output = read.find(|&pin| self.pins[pin].direction == Direction::Output);
        output.map_or(Ok(()), |pin| Err(format!("a function reads the output `{}`", self.pins[pin].name)))
    }

    /// Whether it is a memory too large to make gates of. It is opaque to the gate view, but its function is known.
    pub fn is_memory(&self) -> bool {
        self.memory
    }

    /// Whether nothing is known of its function.
    pub fn is_unknown(&self) -> bool {
        self.opaque.is_some() && !self.is_memory()
    }

    /// Whether it stands for a function and for no foundry's cell: a primitive, an operator's gate or a plain register.
    pub fn is_generic(&self) -> bool {
        match &self.origin {
            Origin::Primitive(_) | Origin::Design => true,
            Origin::Library(library) => self.area.is_none() && matches!(library.as_str(), "yosys" | "benchmarks"),
            Origin::Unknown => false,
        }
    }

    pub fn is_sequential(&self) -> bool {
        !self.states.is_empty()
    }

    pub fn kind(&self) -> CellKind {
        let has = |kind| self.states.iter().any(|state| state.kind == kind);
        let passes_clock = |drive: &Drive| self.states[0].clock.pins().iter().any(|pin| drive.reads.contains(pin));
        if self.opaque.is_some() {
            CellKind::Opaque
        } else if has(StateKind::FlipFlop) {
            CellKind::FlipFlop
        } else if has(StateKind::Latch) && self.drives().any(|(_, drive)| passes_clock(drive)) {
            CellKind::ClockGate
        } else if has(StateKind::Latch) {
            CellKind::Latch
        } else if self.drives().any(|(_, drive)| drive.is_tristate()) {
            CellKind::Tristate
        } else if self.drives().next().is_some() {
            CellKind::Combinational
        } else {
            CellKind::Physical
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CellKind {
    Combinational,
    Tristate,
    FlipFlop,
    Latch,
    ClockGate,
    /// Taps, fillers, diodes and decoupling: no function.
    Physical,
    Opaque,
}

impl CellKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Combinational => "combinational",
            Self::Tristate => "tristate",
            Self::FlipFlop => "flip-flop",
            Self::Latch => "latch",
            Self::ClockGate => "clock-gate",
            Self::Physical => "physical",
            Self::Opaque => "opaque",
        }
    }
}
