//! What a finding says of the known Trojan that it matches.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownMatch {
    /// The name of its file.
    pub pattern: String,
    /// SAT has shown the gates to compute the part of the pattern that was found. Otherwise the match is likely.
    pub proved: bool,
    pub inputs: Vec<KnownPort>,
    pub outputs: Vec<KnownPort>,
    pub constants: Vec<KnownConstant>,
}

/// The bits of one of the pattern's ports that were found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownPort {
    pub port: String,
    /// Counted from the least significant.
    pub bits: Vec<usize>,
    /// For each of those, a net, `!` and a net, or a constant.
    pub nets: Vec<String>,
}

/// One of the pattern's constants, as the design has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownConstant {
    /// Its parameter, or else its line in the pattern.
    pub name: String,
    /// In Verilog, with `x` for a bit that the match does not depend on.
    pub value: String,
    /// For a comparison, the nets that it tests, from the value's least significant bit.
    pub compared_with: Vec<String>,
}
