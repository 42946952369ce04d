//! A design's labels, in the ICCAD 2025 contest's format.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_netlist::{GateId, Netlist};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LabelError {
    #[error("expected NO_TROJAN; or TROJANED, TROJAN_GATES, one or more gates and END_TROJAN_GATES")]
    Malformed,
    #[error("the design has no gate `{0}`")]
    UnknownGate(String),
}

/// The Trojan's gates: none for a clean design.
pub fn labelled_gates(netlist: &Netlist, labels: &str) -> Result<Vec<GateId>, LabelError> {
    let words = labels.trim_start_matches('\u{feff}').split_whitespace().collect_vec();
    let are = |words: &[&str], expected: &str| words.join(" ").eq_ignore_ascii_case(expected);
    match words[..] {
        [only] if are(&[only], "NO_TROJAN") => Ok(Vec::new()),
        [a, b, ref names @ .., z] if are(&[a, b, z], "TROJANED TROJAN_GATES END_TROJAN_GATES") && !names.is_empty() => {
            let gates: HashMap<_, _> = netlist.gates().map(|gate| (netlist.gate_path(gate), gate)).collect();
            let find = |name: &&str| gates.get(name.trim_start_matches('\\')).copied();
            names.iter().map(|name| find(name).ok_or_else(|| LabelError::UnknownGate((*name).to_owned()))).collect()
        }
        _ => Err(LabelError::Malformed),
    }
}
