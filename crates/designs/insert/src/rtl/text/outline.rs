//! The parts of a module's text that a Trojan can use. Places are tokens of its source.

use std::collections::HashMap;

use super::tokens::Tokens;

#[derive(Debug, Default)]
pub struct Outline {
    pub name: String,
    /// From `module` to `endmodule`.
    pub tokens: Tokens,
    /// Between the brackets of the port list.
    pub ports: Tokens,
    /// Whether the port list declares its ports.
    pub declares_ports: bool,
    /// The semicolon that ends the header.
    pub header_end: usize,
    /// Only those of the module's own scope.
    pub declarations: HashMap<String, Declaration>,
    pub parameters: Vec<String>,
    pub processes: Vec<Process>,
    pub assignments: Vec<Assignment>,
    pub branches: Vec<Branch>,
    pub cases: Vec<Case>,
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub token: usize,
    /// The enumeration or structure that is its type.
    pub type_name: Option<String>,
    pub packed_dimensions: usize,
    pub is_array: bool,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Clocked,
    /// It runs whenever anything that it reads changes.
    Combinational,
    /// `initial`, or an `always` that lists the signals that it waits for.
    Other,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub timing: Timing,
    /// The signal of each `posedge` and `negedge`.
    pub edges: Vec<usize>,
    pub body: Tokens,
    pub context: Context,
}

/// What a statement is inside.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub process: Option<usize>,
    /// Each `if` around it in its process, and whether it is in the first arm.
    pub guards: Vec<(usize, bool)>,
    pub in_generate: bool,
    pub in_loop: bool,
    /// Inside an `` `ifdef ``, so it may not be built.
    pub is_optional: bool,
}

/// Continuous or procedural, or the value in a net's declaration.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Tokens,
    pub value: Tokens,
    pub is_blocking: bool,
    pub context: Context,
}

impl Assignment {
    /// With its semicolon.
    pub fn statement(&self) -> Tokens {
        self.target.start..self.value.end + 1
    }
}

/// An `if` in a process.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    pub condition: Tokens,
    pub then: Tokens,
    pub otherwise: Option<Tokens>,
    pub context: Context,
}

impl Branch {
    pub fn statement(&self) -> Tokens {
        self.condition.start - 2..self.otherwise.as_ref().unwrap_or(&self.then).end
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub subject: Tokens,
    pub arms: Vec<Arm>,
    pub context: Context,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub label: Tokens,
    pub body: Tokens,
    pub is_default: bool,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub module: String,
    /// Those made by name.
    pub connections: Vec<Connection>,
    pub context: Context,
}

#[derive(Clone, Debug)]
pub struct Connection {
    pub port: String,
    /// Its full stop.
    pub start: usize,
    pub value: Tokens,
}
