//! One finding, in words and as a schematic.

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_netlist::Location;
use laocoon_scan::{Effect, Finding, Gate, Payload, Proof, Scan, Trigger};

use super::{coverage, known, secrets};
use crate::{Cell, DataTable, Document, Figure, Listing, Schematic, Waveform, significant};

const SHOWN_EVENTS: usize = 4;
/// Rows of the page's table of gates; JSON and CSV have them all.
const SHOWN_GATES: usize = 150;

pub(super) fn describe(document: Document, finding: &Finding, scan: &Scan) -> Document {
    let mut facts = Vec::new();
    facts.extend(finding.marks.waiver.clone().map(|reason| ("Waived", reason)));
    facts.extend(finding.marks.leak.iter().flat_map(secrets::facts));
    facts.extend(known::facts(finding));
    facts.extend(finding.marks.in_tests.map(|exercise| ("In the tests", coverage::exercise(exercise).to_owned())));
    facts.extend(finding.p_value.map(|p_value| ("p-value", significant(p_value, 2))));
    facts.extend(["Evidence"].into_iter().chain(std::iter::repeat("")).zip(finding.evidence.iter().cloned()));
    for trigger in &finding.triggers {
        facts.extend([("Trigger", condition(trigger)), ("Chance a cycle", chance(trigger))]);
        let events = trigger.events.iter().take(SHOWN_EVENTS);
        facts.extend(
            events
                .map(|event| ("Event", format!("{} (chance {})", event.condition, significant(event.probability, 2)))),
        );
    }
    if finding.triggers.is_empty() {
        facts.push(("Trigger", "none found: it may be always on".to_owned()));
    }
    facts.extend([("Payload", payloads(finding)), ("Outputs in reach", first_few(&finding.outputs, 6))]);
    facts.extend([("Gates", first_few(finding.gates.iter().map(|gate| &gate.name), 8)), ("Lines", lines(finding, 6))]);
    if let Some(proof) = &finding.proof {
        facts.push(("Proof", format!("{}: {}", proof.outcome.name(), proof.summary)));
        facts.extend(replay_command(proof, scan).map(|command| ("Replay", command)));
        facts.extend(proof.waveform.as_ref().map(|path| ("Waveform", path.display().to_string())));
    }
    facts.push(("Fingerprint", finding.marks.fingerprint.clone()));
    facts.retain(|(_, value)| !value.is_empty());

    let line = |gate: &Gate| match &gate.location {
        Some(place) if scan.file.as_ref() == Some(&place.file) => place.line.to_string(),
        other => place(other),
    };
    let row = |gate: &Gate| {
        [
            &gate.name,
            &gate.cell,
            gate.role.name(),
            &first_few(&gate.inputs, 6),
            &first_few(&gate.outputs, 2),
            &line(gate),
        ]
        .map(Cell::from)
    };
    let shown = finding.gates.iter().sorted_by_key(|gate| std::cmp::Reverse(gate.role)).take(SHOWN_GATES);
    let table = DataTable::new(["gate", "cell", "role", "reads", "drives", "line"]).with_rows(shown.map(row));
    let caption = "Signals flow to the right. Nets listed in a box come from the host (\u{25b8}) or from further right (\u{21ba}).";
    let mut document = document.facts(facts);
    if !finding.marks.source.is_empty() {
        document = document.figure("Its lines, coloured by their role.", Figure::Listing(Listing::of(finding)));
    }
    document = document.figure(caption, Figure::Schematic(Schematic::of(finding)));
    if let Some(runs) = finding.marks.leak.as_ref().and_then(|leak| leak.runs.as_ref()) {
        let caption = format!("{} in the two runs, up to cycle {}.", runs.net, runs.cycle);
        document = document.figure(caption, Figure::Waveform(Waveform::of_runs(runs)));
    }
    let replay = finding.proof.as_ref().and_then(|proof| proof.replay.as_ref());
    if let Some(waveform) = replay.and_then(|replay| Waveform::of_vcd(&replay.vcd)) {
        document = document.figure("The end of the proof's waveform, by its time.", Figure::Waveform(waveform));
    }
    document.page_only(|page| match finding.gates.len().saturating_sub(SHOWN_GATES) {
        0 => page.table(table),
        more => page.table(table).paragraph(format!("{more} more gates are in the JSON and CSV forms.")),
    })
}

pub(super) fn condition(trigger: &Trigger) -> String {
    format!("{} is {} when {}", trigger.net, u8::from(trigger.active_high), trigger.condition)
}

/// In one line: how a secret leaves through it, or else its trigger and its payload.
pub(super) fn summary(finding: &Finding) -> String {
    let leak = finding.marks.leak.iter().map(secrets::sentence);
    let payloads = Some(payloads(finding)).filter(|text| !text.is_empty() && finding.marks.leak.is_none());
    leak.chain(finding.triggers.iter().map(condition)).chain(payloads).join("; ")
}

fn chance(trigger: &Trigger) -> String {
    match (trigger.seen_in_simulation, trigger.probability) {
        (true, chance) => format!("{} on random inputs, in simulation", significant(chance, 2)),
        (false, ..1e-30) => "under 1e-30 on random inputs, estimated; not seen in simulation".to_owned(),
        (false, chance) => {
            format!("about {chance:.0e} or less on random inputs, estimated; seldom or never seen in simulation")
        }
    }
}

pub(super) fn payloads(finding: &Finding) -> String {
    let sentence = |Payload { net, effect }: &Payload| match effect {
        Effect::Flip => format!("flips {net}"),
        Effect::Force { value } => format!("forces {net} to {}", u8::from(*value)),
        Effect::Leak { source } => format!("leaks {source} on {net}"),
        Effect::Replace { source } => format!("replaces {net} with {source}"),
        Effect::Alter => format!("drives {net}"),
        Effect::Oscillate => format!("oscillates on {net}"),
        Effect::Switch => format!("switches {net}, which nothing reads"),
    };
    first_few(finding.payloads.iter().map(sentence), 4)
}

fn replay_command(proof: &Proof, scan: &Scan) -> Option<String> {
    let needs_design = proof.replay.as_ref().is_some_and(|replay| !replay.holds_design);
    let design = if needs_design { scan.file.as_ref() } else { None };
    // It is there to be pasted into a shell.
    let files = design.into_iter().chain([proof.testbench.as_ref()?]).map(|path| path.to_string_lossy());
    let files = shlex::try_join(files.collect_vec().iter().map(|file| &**file)).ok()?;
    Some(format!("iverilog -o replay {files} && vvp replay"))
}

pub(super) fn place(location: &Option<Location>) -> String {
    location.as_ref().map_or(String::new(), Location::to_string)
}

/// Runs of lines that are close together.
pub(super) fn lines(finding: &Finding, most: usize) -> String {
    let places = finding
        .gates
        .iter()
        .filter_map(|gate| gate.location.as_ref())
        .map(|place| (&place.file, place.line, place.line));
    let runs =
        places.sorted().coalesce(|a, b| if a.0 == b.0 && b.1 <= a.2 + 3 { Ok((a.0, a.1, b.2)) } else { Err((a, b)) });
    let mut named = None;
    let shown = runs.map(|(file, first, last)| {
        let prefix = if named.replace(file) == Some(file) { String::new() } else { format!("{}:", file.display()) };
        if first == last { format!("{prefix}{first}") } else { format!("{prefix}{first}-{last}") }
    });
    first_few(shown, most)
}

/// What a design goes by: its file, or else its top module.
pub(super) fn label(scan: &Scan) -> String {
    scan.file.as_ref().map_or_else(|| scan.design.clone(), |file| file.display().to_string())
}
