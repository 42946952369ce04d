//! SARIF 2.1.0, which code hosts and editors show beside the source.

use std::path::{Component, Path};

use itertools::Itertools;
use laocoon_core::{Verdict, counted};
use laocoon_scan::{Audit, Failure, Finding, Gate, Scan};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::audit::waiver_notes;
use super::{finding, secrets};

/// In the order of a run's rules, to which later ones are added at the end.
#[derive(Clone, Copy)]
enum Rule {
    SuspectLogic,
    DiffersFromGolden,
    Inconclusive,
    SecretLeak,
    NeedsReview,
}

impl Rule {
    const ALL: [Self; 5] =
        [Self::SuspectLogic, Self::DiffersFromGolden, Self::Inconclusive, Self::SecretLeak, Self::NeedsReview];

    /// Its id, level, description and help.
    fn texts(self) -> [&'static str; 4] {
        match self {
            Self::SuspectLogic => [
                "suspect-logic",
                "error",
                "Logic that looks like a hardware Trojan",
                "Few clean designs have logic that scores as high. Look for its trigger and its payload in the \
                 specification. If they are there, waive it, and give that as the reason.",
            ],
            Self::DiffersFromGolden => [
                "differs-from-golden",
                "error",
                "A difference from the trusted netlist",
                "Find out who made the change. It cannot be waived: if it is wanted, make it in the trusted version too.",
            ],
            Self::Inconclusive => [
                "inconclusive",
                "warning",
                "A design that could be neither cleared nor called suspect",
                "The message says what could not be examined or decided. Supply what is missing, and scan again.",
            ],
            Self::SecretLeak => [
                "secret-leak",
                "error",
                "A secret that gets out",
                "Two runs that differ only in the secret differ at this port or load, which is not the cipher's result. \
                 Remove the path or, if the port is meant to show the secret, declare it public.",
            ],
            Self::NeedsReview => [
                "needs-review",
                "warning",
                "Logic that needs a person's eye",
                "It is not suspect, but it keeps the design from being clear. Read it, and waive it with a reason if \
                 it is intended.",
            ],
        }
    }

    fn descriptor(self) -> Value {
        let [id, level, description, help] = self.texts();
        json!({
            "id": id,
            "shortDescription": {"text": description},
            "fullDescription": {"text": description},
            "help": {"text": help},
            "defaultConfiguration": {"level": level},
        })
    }

    fn result(self, text: &str, scan: &Scan) -> Value {
        let [id, level, ..] = self.texts();
        let locations = whole_file(scan.file.as_deref());
        json!({"ruleId": id, "ruleIndex": self as usize, "level": level, "message": message(text), "locations": locations})
    }
}

/// GitHub refuses a result with more.
const MOST_LOCATIONS: usize = 999;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn sarif(scans: &[Scan], errors: &[Failure], audit: &Audit) -> Value {
    let note = |level, text: &str, file: Option<&Path>| json!({"level": level, "message": message(text), "locations": whole_file(file)});
    let warnings = scans.iter().flat_map(|scan| {
        scan.warnings.iter().map(|warning| note("warning", &warning.to_string(), scan.file.as_deref()))
    });
    let waivers = waiver_notes(audit).into_iter().map(|text| note("warning", &text, None));
    let notes =
        errors.iter().map(|error| note("error", &error.message, Some(&error.file))).chain(warnings).chain(waivers);
    let inputs = audit.provenance.iter().flat_map(|provenance| &provenance.inputs);
    let artifacts = inputs.filter_map(|file| {
        Some(json!({"location": {"uri": uri(Path::new(&file.path))}, "hashes": {"sha-256": file.sha256.as_ref()?}}))
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "laocoon", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::ALL.map(Rule::descriptor)}},
            "invocations": [{"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": notes.collect_vec()}],
            "artifacts": artifacts.unique().collect_vec(),
            "results": scans.iter().flat_map(results).collect_vec(),
        }],
    })
}

fn results(scan: &Scan) -> Vec<Value> {
    let suspect = if scan.calibration.is_none() { Rule::DiffersFromGolden } else { Rule::SuspectLogic };
    let mut results = Vec::new();
    if scan.verdict != Verdict::Clear && scan.findings.is_empty() {
        let rule = if scan.verdict == Verdict::Inconclusive { Rule::Inconclusive } else { suspect };
        results.push(rule.result(&format!("{} is {}: {}.", scan.design, scan.verdict, scan.reason), scan));
    }
    let unless_leak = |item: &Finding, rule| if item.marks.leak.is_some() { Rule::SecretLeak } else { rule };
    results.extend(scan.findings.iter().map(|item| of_item(item, unless_leak(item, suspect), scan)));
    results.extend(scan.calls_to_review().iter().map(|item| of_item(item, Rule::NeedsReview, scan)));
    results.extend(scan.review.waived.iter().map(|item| of_item(item, unless_leak(item, Rule::SuspectLogic), scan)));
    results
}

fn of_item(item: &Finding, rule: Rule, scan: &Scan) -> Value {
    let noun = if matches!(rule, Rule::NeedsReview) { "gate" } else { "suspect gate" };
    let mut sentences = vec![format!("{} in {}.", counted(item.gates.len(), noun), scan.design)];
    sentences.extend(item.marks.leak.iter().flat_map(secrets::facts).map(|(name, text)| format!("{name}: {text}.")));
    sentences.extend(item.triggers.iter().map(|trigger| format!("Trigger: {}.", finding::condition(trigger))));
    if !item.payloads.is_empty() {
        sentences.push(format!("Payload: {}.", finding::payloads(item)));
    }
    if let Some(proof) = &item.proof {
        sentences.push(format!("Proof: {}: {}.", proof.outcome.name(), proof.summary));
    }
    let mut result = rule.result(&sentences.join(" "), scan);
    // The payload is where to start reading.
    let gates = item.gates.iter().sorted_by_key(|gate| std::cmp::Reverse(gate.role)).take(MOST_LOCATIONS);
    let mut places = gates.enumerate().map(|(id, gate)| location(id, gate, scan.file.as_deref()));
    result["locations"] = places.next().into_iter().collect();
    result["relatedLocations"] = places.collect();
    result["partialFingerprints"] = json!({"logic/v1": item.marks.fingerprint});
    let suppression = |reason| json!({"kind": "external", "status": "accepted", "justification": reason});
    result["suppressions"] = item.marks.waiver.iter().map(suppression).collect();
    result["properties"] = json!({"pValue": item.p_value, "evidence": item.evidence, "outputs": item.outputs});
    result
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
