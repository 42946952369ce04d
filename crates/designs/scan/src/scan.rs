//! One build of a design, from its netlist to its result.

use std::sync::OnceLock;

use itertools::Itertools;
use laocoon_logic::problems;
use laocoon_netlist::Netlist;
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::checks::signoff::Signoff;
use crate::checks::{self, Context, Settings};
use crate::describe::{DescribedFinding, Describer};
use crate::diagnostics::{ProblemCount, ScanWarning};
use crate::proof;
use crate::result::{Review, Scan};
use crate::subject::Subject;

pub(crate) fn scan_build(netlist: &Netlist, settings: &Settings) -> Scan {
    let subject = Subject::new(netlist);
    let checks = checks::all(settings);
    let words = OnceLock::new();
    let context = Context::new(&subject, &words, settings.false_alarm_rate());
    let mut signoff = Signoff::new(context, settings);
    let mut conclusion = checks::run(&checks, context, |ranked| signoff.revise(ranked));
    signoff.complete(&mut conclusion);

    let mut warnings = warnings(&subject);
    let suspect_count = conclusion.suspects.len();
    let candidates = conclusion.suspects.into_iter().chain(conclusion.closest_calls).collect_vec();
    let mut described = describe(&subject, candidates, settings);
    let closest_calls = described.split_off(suspect_count);
    if settings.make_patterns {
        checks::known::add_patterns(&subject, &mut described);
    }
    if let Some(bound) = settings.prove
        && !described.is_empty()
    {
        warnings.extend(proof::prove_all(
            subject.gates(),
            conclusion.reference.as_deref(),
            &mut described,
            bound,
            settings.seed,
        ));
    }
    signoff.finish(Scan {
        design: netlist.name().to_owned(),
        file: None,
        cells: subject.cell_count(),
        verdict: conclusion.verdict,
        reason: conclusion.reason.into(),
        calibration: conclusion.calibration,
        findings: described.into_iter().map(|described| described.finding).collect(),
        closest_calls: closest_calls.into_iter().map(|described| described.finding).collect(),
        golden: conclusion.differences,
        builds: Vec::new(),
        seed: settings.seed,
        warnings: warnings.into(),
        review: Review::default(),
    })
}

fn describe(subject: &Subject, candidates: Vec<Candidate>, settings: &Settings) -> Vec<DescribedFinding> {
    let has_gates = candidates.iter().any(|candidate| candidate.in_words.is_none());
    let describer = if has_gates { Some(Describer::new(subject.gates(), settings.seed)) } else { None };
    let describe = |mut candidate: Candidate| {
        let marks = std::mem::take(&mut candidate.marks);
        let mut described = match candidate.in_words.take() {
            Some(words) => DescribedFinding::of_words(words, &candidate),
            None => describer.as_ref()?.describe(candidate),
        };
        described.finding.marks = marks;
        Some(described)
    };
    candidates.into_par_iter().filter_map(describe).collect()
}

/// Wiring that simulation can only guess at, and boxes.
fn warnings(subject: &Subject) -> Vec<ScanWarning> {
    let mut warnings = Vec::new();
    if subject.rtl().is_none() {
        let kinds = problems(&subject.gates().wiring).into_iter().map(|problem| problem.kind).dedup_with_count();
        let problems = kinds.map(|(count, kind)| ProblemCount { kind, count }).collect_vec();
        if !problems.is_empty() {
            warnings.push(ScanWarning::WiringProblems { problems });
        }
    }
    let (cells, _) = subject.opaque();
    if cells > 0 {
        warnings.push(ScanWarning::OpaqueCells { cells });
    }
    warnings
}
