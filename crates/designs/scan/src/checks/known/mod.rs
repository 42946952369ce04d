//! The search for Trojans that the user already knows of, and the making of a pattern from a finding.

pub(crate) mod result;

use itertools::Itertools;
use laocoon_core::counted;
use laocoon_known::{Carrier, Evidence, Match, Pattern, find};
use laocoon_netlist::Netlist;

use self::result::{KnownConstant, KnownMatch, KnownPort};
use super::contract::{Assessment, Check, Context, Ranking};
use crate::candidate::Candidate;
use crate::describe::DescribedFinding;
use crate::result::Marks;
use crate::subject::Subject;

pub(super) struct KnownTrojans<'a> {
    pub patterns: &'a [Pattern],
}

impl Check for KnownTrojans<'_> {
    fn run<'a>(&'a self, context: Context<'a>) -> Option<Assessment<'a>> {
        if self.patterns.is_empty() {
            return None;
        }
        let design = context.subject.gates();
        let candidate = |found: Match| Candidate {
            gates: found.gates.iter().map(|&gate| (gate, None)).collect(),
            score: Some(found.evidence.weight()),
            p_value: Some(found.evidence.p_value()),
            evidence: sentences(&found.evidence),
            marks: Marks { known: Some(described(&found, self.patterns, design.netlist)), ..Marks::default() },
            ..Candidate::default()
        };
        Some(Assessment::Ranked(Ranking {
            candidates: find(&design.wiring, &design.circuit, self.patterns).into_iter().map(candidate).collect(),
            doubt: None,
            provenance: counted(self.patterns.len(), "known pattern"),
            share: None,
        }))
    }
}

/// Gives each finding its pattern, unless it is too small or too large to be one.
pub(crate) fn add_patterns(subject: &Subject, findings: &mut [DescribedFinding]) {
    for described in findings {
        let design = subject.gates();
        let netlist = design.netlist;
        let gates = match &described.words {
            Some(words) => {
                let is_own = |&gate: &_| netlist.word_cell(gate).is_some_and(|cell| words.cells.contains(&cell));
                netlist.gates().filter(is_own).collect()
            }
            None => described.gates.clone(),
        };
        described.finding.marks.pattern =
            Pattern::of_gates(netlist.name(), &design.wiring, &design.circuit, &gates).ok();
    }
}

fn described(found: &Match, patterns: &[Pattern], netlist: &Netlist) -> KnownMatch {
    let name =
        |carrier: &Carrier| format!("{}{}", if carrier.is_inverted { "!" } else { "" }, netlist.net_path(carrier.net));
    let port = |connection: &laocoon_known::Connection| KnownPort {
        port: connection.port.clone(),
        bits: connection.bits.iter().map(|&(bit, _)| bit).collect(),
        nets: connection.bits.iter().map(|(_, carrier)| name(carrier)).collect(),
    };
    let plain = found.constants.iter().map(|constant| KnownConstant {
        name: constant.name.clone(),
        value: literal(&constant.bits),
        compared_with: Vec::new(),
    });
    let compared = found.comparisons.iter().map(|comparison| {
        // Nothing but their names gives the bits of a comparison an order.
        let bits = comparison.bits.iter().map(|carrier| (netlist.net_path(carrier.net), Some(!carrier.is_inverted)));
        let (nets, levels): (Vec<_>, Vec<_>) = bits.sorted_by(|(a, _), (b, _)| natord::compare(a, b)).unzip();
        KnownConstant { name: comparison.name.clone(), value: literal(&levels), compared_with: nets }
    });
    KnownMatch {
        pattern: patterns[found.pattern].name().to_owned(),
        proved: found.is_proved,
        inputs: found.inputs.iter().map(port).collect(),
        outputs: found.outputs.iter().map(port).collect(),
        constants: compared.chain(plain).collect(),
    }
}

/// In Verilog: hexadecimal, or binary with `x` for the bits that are not known.
fn literal(bits: &[Option<bool>]) -> String {
    let digit = |digits: &[Option<bool>]| {
        let value = digits.iter().rev().try_fold(0, |high, &bit| Some(2 * high + u32::from(bit?)))?;
        char::from_digit(value, 16)
    };
    match bits.chunks(4).rev().map(digit).collect::<Option<String>>() {
        Some(digits) => format!("{}'h{digits}", bits.len()),
        None => {
            format!("{}'b{}", bits.len(), String::from_iter(bits.chunks(1).rev().map(|bit| digit(bit).unwrap_or('x'))))
        }
    }
}

fn sentences(evidence: &Evidence) -> Vec<String> {
    let mut sentences = vec![format!("{:.0}% of the pattern's operations are there", 100.0 * evidence.share)];
    if evidence.is_outlined {
        sentences.push("its trigger is like the pattern's in size, and was not matched bit by bit".into());
    }
    if evidence.read_outside == 0 && evidence.inner > 0 {
        sentences.push("nothing else reads its inner values".into());
    }
    let doubts = [
        (evidence.read_outside, "inner value", "read by other logic"),
        (evidence.unexplained, "register", "unlike the pattern's"),
        (evidence.tied_inputs, "input", "tied off or shared"),
        (evidence.further_bits, "bit", "more than the pattern has"),
    ];
    let doubts = doubts.into_iter().filter(|&(count, ..)| count > 0);
    sentences.extend(doubts.map(|(count, noun, doubt)| format!("{} {doubt}", counted(count, noun))));
    sentences
}
