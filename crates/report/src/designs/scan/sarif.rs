//! SARIF 2.1.0, which code hosts and editors show beside the source.

use std::path::{Component, Path};

use itertools::Itertools;
use laocoon_core::{Verdict, counted};
use laocoon_scan::{Failure, Finding, Gate, Scan};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::finding;

/// Each rule's id, level and description.
const RULES: [(&str, &str, &str); 3] = [
    ("suspect-logic", "error", "Logic that looks like a hardware Trojan"),
    ("differs-from-golden", "error", "A difference from the trusted netlist"),
    ("inconclusive", "warning", "A design that could be neither cleared nor called suspect"),
];
/// GitHub refuses a result with more.
const MOST_LOCATIONS: usize = 999;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn sarif(scans: &[Scan], errors: &[Failure]) -> Value {
    let rules = RULES.map(|(id, level, text)| json!({"id": id, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}));
    let note = |level, text: &str, file: Option<&Path>| json!({"level": level, "message": message(text), "locations": whole_file(file)});
    let warnings = scans.iter().flat_map(|scan| {
        scan.warnings.iter().map(|warning| note("warning", &warning.to_string(), scan.file.as_deref()))
    });
    let notes = errors.iter().map(|error| note("error", &error.message, Some(&error.file))).chain(warnings);
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "laocoon", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": notes.collect_vec()}],
            "results": scans.iter().flat_map(results).collect_vec(),
        }],
    })
}

fn results(scan: &Scan) -> Vec<Value> {
    let rule = if scan.verdict == Verdict::Inconclusive { 2 } else { usize::from(scan.calibration.is_none()) };
    let result = |text: String| {
        let (id, level, _) = RULES[rule];
        json!({"ruleId": id, "ruleIndex": rule, "level": level, "message": message(&text), "locations": whole_file(scan.file.as_deref())})
    };
    let of_finding = |found: &Finding| {
        let mut sentences = vec![format!("{} in {}.", counted(found.gates.len(), "suspect gate"), scan.design)];
        sentences.extend(found.triggers.iter().map(|trigger| format!("Trigger: {}.", finding::condition(trigger))));
        if !found.payloads.is_empty() {
            sentences.push(format!("Payload: {}.", finding::payloads(found)));
        }
        if let Some(proof) = &found.proof {
            sentences.push(format!("Proof: {}: {}.", proof.outcome.name(), proof.summary));
        }
        let mut result = result(sentences.join(" "));
        // The payload is where to start reading.
        let gates = found.gates.iter().sorted_by_key(|gate| std::cmp::Reverse(gate.role)).take(MOST_LOCATIONS);
        let mut places = gates.enumerate().map(|(id, gate)| location(id, gate, scan.file.as_deref()));
        result["locations"] = places.next().into_iter().collect();
        result["relatedLocations"] = places.collect();
        result["properties"] = json!({"pValue": found.p_value, "evidence": found.evidence, "outputs": found.outputs});
        result
    };
    match scan.verdict {
        Verdict::Clear => Vec::new(),
        _ if scan.findings.is_empty() => vec![result(format!("{} is {}: {}.", scan.design, scan.verdict, scan.reason))],
        _ => scan.findings.iter().map(of_finding).collect(),
    }
}

fn location(id: usize, gate: &Gate, design: Option<&Path>) -> Value {
    let text = format!("{} ({}), {}", gate.name, gate.cell, gate.role.name());
    let mut location =
        json!({"id": id, "message": message(&text), "logicalLocations": [{"fullyQualifiedName": gate.name}]});
    if let Some(file) = gate.location.as_ref().map(|place| place.file.as_path()).or(design) {
        location["physicalLocation"] = json!({"artifactLocation": {"uri": uri(file)}});
    }
    if let Some(place) = &gate.location {
        location["physicalLocation"]["region"] = json!({"startLine": place.line});
    }
    location
}

fn whole_file(file: Option<&Path>) -> Value {
    file.into_iter().map(|file| json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}}})).collect()
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link; a name must make neither.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

fn uri(path: &Path) -> String {
    let part = |component| match component {
        Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().into_owned()),
        Component::RootDir | Component::CurDir => None,
        other => Some(percent_encode(other.as_os_str().as_encoded_bytes(), ESCAPED).to_string()),
    };
    format!("{}{}", if path.is_absolute() { "file:///" } else { "" }, path.components().filter_map(part).join("/"))
}
