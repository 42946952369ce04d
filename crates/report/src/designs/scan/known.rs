//! The known Trojan that a finding matches, and the pattern that was saved of it.

use laocoon_core::first_few;
use laocoon_scan::{Finding, KnownConstant, KnownPort};

const SHOWN_NETS: usize = 6;
const SHOWN_PORTS: usize = 12;

pub(super) fn facts(finding: &Finding) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if let Some(known) = &finding.marks.known {
        facts.push(("Known Trojan", format!("{} ({})", known.pattern, if known.proved { "proved" } else { "likely" })));
        facts.extend(known.inputs.iter().take(SHOWN_PORTS).map(|input| ("Its input", port(input))));
        facts.extend(known.outputs.iter().take(SHOWN_PORTS).map(|output| ("Its output", port(output))));
        facts.extend(known.constants.iter().map(|recovered| ("Its constant", constant(recovered))));
    }
    facts.extend(finding.marks.pattern_file.iter().map(|file| ("Saved as", file.display().to_string())));
    facts
}

fn port(port: &KnownPort) -> String {
    format!("{}: {}", port.port, first_few(&port.nets, SHOWN_NETS))
}

fn constant(constant: &KnownConstant) -> String {
    match &constant.compared_with[..] {
        [] => format!("{}: {}", constant.name, constant.value),
        nets => format!("{}: {}, compared with {}", constant.name, constant.value, first_few(nets, SHOWN_NETS)),
    }
}
