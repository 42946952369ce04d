//! What the design's owner knows, brought to bear on the ranked list: secrets, tests and waivers.

mod fingerprint;
pub mod result;
mod waivers;

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_core::Verdict;
use laocoon_netlist::Netlist;
use rayon::prelude::*;

use self::fingerprint::fingerprint;
use self::result::Review;
pub use self::waivers::{Waiver, Waivers};
use super::conclusion::Conclusion;
use super::contract::Context;
use super::coverage::result::{Disagreement, Exercise, Tests};
use super::coverage::{self, Coverage};
use super::secret;
use super::secret::result::{Secrets, Standing};
use super::settings::{ScanError, Settings};
use super::words::WordView;
use crate::candidate::Candidate;
use crate::diagnostics::ScanReason;
use crate::result::Scan;
use crate::subject::Subject;

/// Further pieces of logic that the tests never exercise are only counted.
const MOST_UNEXERCISED: usize = 500;

impl Settings<'_> {
    /// Refuses what the user has said of a design, where it does not fit that design.
    pub(crate) fn check_fit(&self, netlist: &Netlist) -> Result<(), ScanError> {
        secret::check_names(&Subject::new(netlist), self)?;
        coverage::check_waves(netlist, self.tests)
    }
}

pub(crate) struct Signoff<'a> {
    subject: &'a Subject<'a>,
    secrets: Option<Secrets>,
    leaks: Vec<Candidate>,
    coverage: Option<(&'a WordView<'a>, Coverage)>,
    tests: Option<Tests>,
    unused_waivers: Vec<Waiver>,
    waived: Vec<Candidate>,
}

/// Its word-level cells, or its gates.
fn members(candidate: &Candidate) -> HashSet<usize> {
    match &candidate.in_words {
        Some(words) => words.cells.iter().copied().collect(),
        None => candidate.gates.iter().map(|(gate, _)| gate.index()).collect(),
    }
}

fn standing(leak: &Candidate) -> Option<Standing> {
    leak.marks.leak.as_ref().map(|outlet| outlet.standing)
}

impl<'a> Signoff<'a> {
    pub fn new(context: Context<'a>, settings: &Settings) -> Self {
        let subject = context.subject;
        let mut signoff = Self {
            subject,
            secrets: None,
            leaks: Vec::new(),
            coverage: None,
            tests: None,
            unused_waivers: settings.waivers.map_or(Vec::new(), |waivers| waivers.unused([])),
            waived: Vec::new(),
        };
        let names = secret::names(subject, settings);
        if names.is_empty() && settings.tests.is_empty() {
            return signoff;
        }
        let view = context.words();
        if !names.is_empty()
            && let Some((secrets, leaks)) = secret::follow(subject, view, names, settings)
        {
            signoff.secrets = Some(secrets);
            signoff.leaks = leaks;
        }
        if !settings.tests.is_empty() {
            let coverage = Coverage::new(view, settings.tests);
            signoff.coverage = Some((view, coverage));
        }
        signoff
    }

    /// Takes out of the checks' ranked list what is waived, and what is part of a confirmed leak. Marks what the
    /// tests fire.
    pub fn revise(&mut self, mut ranked: Vec<Candidate>) -> Vec<Candidate> {
        for leak in self.leaks.iter().filter(|leak| standing(leak) == Some(Standing::Suspect)) {
            let own = members(leak);
            ranked.retain(|candidate| !members(candidate).is_subset(&own));
        }
        if let Some((view, coverage)) = &self.coverage {
            for candidate in ranked.iter_mut().filter(|candidate| coverage.fires(view, candidate)) {
                candidate.marks.in_tests = Some(Exercise::Fired);
            }
        }
        self.waive(ranked)
    }

    /// Lists what the tests never exercise after the items that decide the verdict, and before the other closest calls.
    fn add_unexercised(&mut self, conclusion: &mut Conclusion) {
        let Some((view, coverage)) = self.coverage.take() else { return };
        let (mut dormant, unexercised) = coverage.unexercised(view, MOST_UNEXERCISED);
        let to_review = conclusion.closest_calls.iter().take_while(|call| call.marks.needs_review).count();
        let mut others = conclusion.closest_calls.split_off(to_review);
        let mostly_in =
            |part: &HashSet<usize>, whole: &HashSet<usize>| 2 * part.intersection(whole).count() > part.len();
        for item in conclusion.suspects.iter_mut().chain(&mut conclusion.closest_calls).chain(&mut self.waived) {
            let own = members(item);
            if item.marks.in_tests.is_none()
                && dormant.extract_if(.., |piece| mostly_in(&members(piece), &own)).count() > 0
            {
                item.marks.in_tests = Some(Exercise::Never);
            }
        }
        for piece in &mut dormant {
            piece.marks.in_tests = Some(Exercise::Never);
            let own = members(piece);
            others.retain(|call| !mostly_in(&members(call), &own));
        }
        conclusion.closest_calls.extend(self.waive(dormant).into_iter().chain(others));

        let disagreement = coverage.runs.iter().find_map(|run| run.disagreement.clone());
        if let Some(Disagreement { output, time }) = disagreement
            && conclusion.verdict == Verdict::Clear
        {
            conclusion.verdict = Verdict::Inconclusive;
            conclusion.reason = ScanReason::TestsDisagree { output, time };
        }
        let unlisted = unexercised.saturating_sub(MOST_UNEXERCISED);
        self.tests = Some(Tests { runs: coverage.runs, unexercised, unlisted });
    }

    fn add_fingerprints(&self, candidates: &mut [Candidate]) {
        let unmarked = candidates.par_iter_mut().filter(|candidate| candidate.marks.fingerprint.is_empty());
        unmarked.for_each(|candidate| candidate.marks.fingerprint = fingerprint(self.subject, candidate));
    }

    /// Returns those that are not waived.
    fn waive(&mut self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        if self.unused_waivers.is_empty() {
            return candidates;
        }
        self.add_fingerprints(&mut candidates);
        for candidate in &mut candidates {
            let waiver = waivers::take(&mut self.unused_waivers, &candidate.marks.fingerprint);
            candidate.marks.waiver = waiver.map(|waiver| waiver.reason);
        }
        self.waived.extend(candidates.extract_if(.., |candidate| candidate.marks.waiver.is_some()));
        candidates
    }

    /// Adds leaks, unexercised logic and fingerprints. Waived items follow the closest calls until [`Self::finish`].
    pub fn complete(&mut self, conclusion: &mut Conclusion) {
        // A golden netlist says what is intended better than a port's name does.
        let is_trusted = conclusion.differences.is_some() && conclusion.verdict == Verdict::Clear;
        if is_trusted && self.secrets.take_if(|secrets| secrets.assumed).is_some() {
            self.leaks.clear();
        }
        let leaks = std::mem::take(&mut self.leaks);
        let mut leaks = self.waive(leaks);
        let mut take = |wanted| leaks.extract_if(.., |leak| standing(leak) == Some(wanted)).collect_vec();
        let confirmed = take(Standing::Suspect);
        let mut doubtful = take(Standing::NeedsReview);
        doubtful.iter_mut().for_each(|leak| leak.marks.needs_review = true);
        if !confirmed.is_empty() {
            let outlets = confirmed.iter().filter_map(|leak| Some(leak.marks.leak.as_ref()?.name.clone())).collect();
            conclusion.verdict = Verdict::Suspect;
            conclusion.reason = ScanReason::SecretLeaks { outlets };
        } else if let ScanReason::NeedsReview { items } = &mut conclusion.reason {
            *items += doubtful.len();
        } else if !doubtful.is_empty() && conclusion.verdict == Verdict::Clear {
            conclusion.verdict = Verdict::Inconclusive;
            conclusion.reason = ScanReason::NeedsReview { items: doubtful.len() };
        }
        conclusion.suspects.splice(..0, confirmed);
        conclusion.closest_calls.splice(..0, doubtful);
        self.add_unexercised(conclusion);
        if conclusion.reason == ScanReason::NothingSuspect && !self.waived.is_empty() {
            conclusion.reason = ScanReason::NothingButWaived { items: self.waived.len() };
        }
        conclusion.closest_calls.append(&mut leaks);
        conclusion.closest_calls.append(&mut self.waived);
        self.add_fingerprints(&mut conclusion.suspects);
        self.add_fingerprints(&mut conclusion.closest_calls);
    }

    pub fn finish(self, mut scan: Scan) -> Scan {
        let waived = scan.closest_calls.extract_if(.., |call| call.marks.waiver.is_some()).collect();
        Scan { review: Review { secrets: self.secrets, tests: self.tests, waived, ..Review::default() }, ..scan }
    }
}
