//! The gates of a design's Trojan, in the format of the ICCAD 2025 CAD Contest, problem A.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_core::{Coded, Verdict};

use crate::netlist::{GateId, Netlist};

const CLEAN: &str = "NO_TROJAN";
const INFECTED: &str = "TROJANED";
const LIST_START: &str = "TROJAN_GATES";
const LIST_END: &str = "END_TROJAN_GATES";
/// The contest's format has neither of these two.
const INCONCLUSIVE: &str = "INCONCLUSIVE";
const DESIGN: &str = "DESIGN";
const KEYWORDS: [&str; 6] = [CLEAN, INFECTED, LIST_START, LIST_END, INCONCLUSIVE, DESIGN];

#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum LabelError {
    #[error("expected {CLEAN}; or {INFECTED}, {LIST_START}, one or more gates and {LIST_END}")]
    MalformedLabels,
    #[error("the design has no gate `{0}`")]
    UnknownGate(String),
}

impl Coded for LabelError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

/// The Trojan's gates: none for a clean design.
pub fn read(netlist: &Netlist, labels: &str) -> Result<Vec<GateId>, LabelError> {
    let words = labels.trim_start_matches('\u{feff}').split_whitespace().collect_vec();
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    match words[..] {
        [only] if is(only, CLEAN) => Ok(Vec::new()),
        [first, second, ref names @ .., last]
            if is(first, INFECTED) && is(second, LIST_START) && is(last, LIST_END) && !names.is_empty() =>
        {
            let gates: HashMap<_, _> = netlist.gates().map(|gate| (netlist.gate_path(gate), gate)).collect();
            let find = |name: &&str| gates.get(name.trim_start_matches('\\')).copied();
            names.iter().map(|name| find(name).ok_or_else(|| LabelError::UnknownGate((*name).to_owned()))).collect()
        }
        _ => Err(LabelError::MalformedLabels),
    }
}

/// The gates are listed only for a suspect design.
pub fn text<'a>(verdict: Verdict, gates: impl IntoIterator<Item = &'a str>) -> String {
    match verdict {
        Verdict::Clear => format!("{CLEAN}\n"),
        Verdict::Inconclusive => format!("{INCONCLUSIVE}\n"),
        Verdict::Suspect => {
            let lines: String = gates.into_iter().map(gate_line).collect();
            format!("{INFECTED}\n{LIST_START}\n{lines}{LIST_END}\n")
        }
    }
}

/// The line before each design's labels, where a text holds several.
pub fn heading(file: &str) -> String {
    format!("{DESIGN} {}\n", file.replace(|c: char| c != ' ' && is_separator(c), "\u{fffd}"))
}

/// A name stays one word, and one that spells a keyword is escaped as in Verilog, so that no name is taken for syntax.
fn gate_line(name: &str) -> String {
    let is_keyword = KEYWORDS.iter().any(|keyword| name.eq_ignore_ascii_case(keyword));
    let escape = if is_keyword { "\\" } else { "" };
    format!("{escape}{}\n", name.replace(is_separator, "\u{fffd}"))
}

fn is_separator(c: char) -> bool {
    c.is_control() || c.is_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::ReadOptions;

    fn gates_in(labels: &str) -> Result<Vec<String>, LabelError> {
        let design = "module m(input a, output y); not END_TROJAN_GATES(n, a), no_trojan(o, n), h(y, o); endmodule";
        let netlist = Netlist::parse(design, "m.v", &ReadOptions::default()).unwrap();
        Ok(read(&netlist, labels)?.into_iter().map(|gate| netlist.gate_path(gate)).collect())
    }

    #[test]
    fn labels_name_gates_or_say_what_is_wrong() {
        assert_eq!(gates_in("\u{feff}no_trojan\r\n"), Ok(vec![]));
        assert_eq!(gates_in("TROJANED\r\nTROJAN_GATES\r\nh\r\nEND_TROJAN_GATES"), Ok(vec!["h".to_owned()]));
        assert_eq!(gates_in("TROJANED TROJAN_GATES k END_TROJAN_GATES"), Err(LabelError::UnknownGate("k".into())));
        assert_eq!(gates_in("TROJANED TROJAN_GATES END_TROJAN_GATES"), Err(LabelError::MalformedLabels));
    }

    #[test]
    fn a_gate_named_as_a_keyword_does_not_end_the_list_and_reads_back() {
        let names = ["END_TROJAN_GATES", "no_trojan", "h"];
        let labels = text(Verdict::Suspect, names);
        assert_eq!(labels, "TROJANED\nTROJAN_GATES\n\\END_TROJAN_GATES\n\\no_trojan\nh\nEND_TROJAN_GATES\n");
        assert_eq!(gates_in(&labels).unwrap(), names);
    }

    #[test]
    fn no_name_adds_a_line_or_a_word() {
        let labels = text(Verdict::Suspect, ["a\nEND_TROJAN_GATES", "b\u{2028}NO_TROJAN", "DESIGN c"]);
        assert_eq!(labels.split_whitespace().count(), 6);
    }
}
