//! From what each check returns to one verdict and one ranked list.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_core::Verdict;

use super::contract::{Assessment, CLOSEST_CALLS, Check, Compared, Context, Decision, Ranking, Share};
use super::golden::GoldenReason;
use super::learned::calibration::USUAL_FALSE_ALARM;
use crate::candidate::Candidate;
use crate::diagnostics::ScanReason;
use crate::proof::Reference;
use crate::result::{Calibration, Differences, Exercise};

/// An item with a p-value this low needs a person's eye, so this share of clean designs is not cleared. Gates are
/// harder to review than lines, so a netlist is given fewer.
const REVIEW_RATE_IN_RTL: f64 = 0.12;
const REVIEW_RATE_IN_NETLISTS: f64 = 0.06;
/// More items than this are not listed for review.
const MOST_TO_REVIEW: usize = 10;
/// A design is not called clear if opaque cells have this share of its pins.
const OPAQUE_SHARE: f64 = 0.1;

pub(crate) struct Conclusion<'a> {
    pub verdict: Verdict,
    pub reason: ScanReason,
    /// The most suspect first.
    pub suspects: Vec<Candidate>,
    pub closest_calls: Vec<Candidate>,
    pub calibration: Option<Calibration>,
    pub differences: Option<Differences>,
    pub reference: Option<Box<dyn Reference + 'a>>,
}

/// `revise` sees the one ranked list before the verdict is drawn from it.
pub(crate) fn run<'a>(
    checks: &'a [Box<dyn Check + 'a>],
    context: Context<'a>,
    revise: impl FnOnce(Vec<Candidate>) -> Vec<Candidate>,
) -> Conclusion<'a> {
    let mut rankings = Vec::new();
    let mut comparison = None;
    for check in checks {
        match check.run(context) {
            Some(Assessment::Ranked(ranking)) => rankings.push(ranking),
            Some(Assessment::Compared(compared)) => {
                let is_decided = compared.decision.verdict != Verdict::Inconclusive && compared.added.is_empty();
                let is_settled = is_decided || compared.is_gate_for_gate;
                comparison = Some(compared);
                if is_settled {
                    break;
                }
            }
            None => {}
        }
    }
    let review_rate = if context.subject.rtl().is_some() { REVIEW_RATE_IN_RTL } else { REVIEW_RATE_IN_NETLISTS };
    let mut conclusion = Conclusion::of_rankings(rankings, context.false_alarm, review_rate, revise);
    let (_, share_of_pins) = context.subject.opaque();
    if conclusion.verdict == Verdict::Clear && share_of_pins >= OPAQUE_SHARE {
        conclusion.verdict = Verdict::Inconclusive;
        conclusion.reason = ScanReason::MostlyOpaque { share_of_pins };
    } else if context.subject.is_empty() {
        conclusion.verdict = Verdict::Inconclusive;
        conclusion.reason = ScanReason::NoGates;
    }
    if let Some(compared) = comparison {
        conclusion.add_comparison(compared);
    }
    conclusion
}

fn p_value(candidate: &Candidate) -> f64 {
    candidate.p_value.unwrap_or(1.0)
}

/// What the owner's tests set off counts one step less.
fn is_fired(candidate: &Candidate) -> bool {
    candidate.marks.in_tests == Some(Exercise::Fired)
}

fn overlap(a: &Candidate, b: &Candidate) -> bool {
    let gates: HashSet<_> = a.gates.iter().map(|&(gate, _)| gate).collect();
    b.gates.iter().any(|(gate, _)| gates.contains(gate))
}

/// The rate of false alarms, over all the checks, at which one check reports an item with this p-value of its own.
fn joint_p_value(own: f64, share: Share) -> f64 {
    if own <= share.to_accuse {
        USUAL_FALSE_ALARM * own / share.to_accuse
    } else if own <= share.to_review {
        let way = (own - share.to_accuse) / (share.to_review - share.to_accuse);
        USUAL_FALSE_ALARM + way * (REVIEW_RATE_IN_NETLISTS - USUAL_FALSE_ALARM)
    } else {
        (REVIEW_RATE_IN_NETLISTS * own / share.to_review).min(1.0)
    }
}

/// One list, best first. Each check has its share of the false alarms, and what two of them point at is listed once:
/// as the earlier check has it, unless only the later one finds it suspect.
fn merged(rankings: Vec<Ranking>, false_alarm: f64) -> Vec<Candidate> {
    let is_shared = rankings.iter().filter(|ranking| ranking.share.is_some()).count() > 1;
    let mut merged = Vec::<Candidate>::new();
    for ranking in rankings {
        let mut added = Vec::new();
        for mut candidate in ranking.candidates {
            let mut own = p_value(&candidate);
            if is_shared && let Some(share) = ranking.share {
                own = joint_p_value(own, share);
            }
            candidate.p_value = Some(own);
            let overlapping = merged.iter_mut().filter(|earlier| overlap(earlier, &candidate));
            match overlapping.min_by(|a, b| p_value(a).total_cmp(&p_value(b))) {
                Some(earlier) if p_value(earlier) <= false_alarm.max(own) => {
                    earlier.p_value = Some(p_value(earlier).min(own));
                }
                _ => {
                    merged.retain(|earlier| !overlap(earlier, &candidate));
                    added.push(candidate);
                }
            }
        }
        merged.append(&mut added);
    }
    merged.sort_by(|a, b| p_value(a).total_cmp(&p_value(b)));
    merged
}

impl<'a> Conclusion<'a> {
    fn of_rankings(
        rankings: Vec<Ranking>,
        false_alarm: f64,
        review_rate: f64,
        revise: impl FnOnce(Vec<Candidate>) -> Vec<Candidate>,
    ) -> Self {
        let mut doubt = rankings.iter().find_map(|ranking| ranking.doubt.clone());
        let model = rankings.iter().map(|ranking| &ranking.provenance).join("; ");
        let ranked = merged(rankings, false_alarm);
        // A doubt that is about certain items goes when they are waived.
        let has_doubted = |list: &[Candidate]| list.iter().any(|candidate| candidate.marks.needs_review);
        let is_about_items = has_doubted(&ranked);
        let ranked = revise(ranked);
        if is_about_items && !has_doubted(&ranked) {
            doubt = None;
        }
        let least_p_value = ranked.first().map_or(1.0, p_value);
        let (suspects, mut closest_calls): (Vec<_>, Vec<_>) =
            ranked.into_iter().partition(|candidate| p_value(candidate) <= false_alarm && !is_fired(candidate));
        let needs_review =
            |candidate: &Candidate| p_value(candidate) <= if is_fired(candidate) { false_alarm } else { review_rate };
        closest_calls.sort_by_key(|candidate| (!needs_review(candidate), is_fired(candidate)));
        let to_review = closest_calls.iter().filter(|candidate| needs_review(candidate)).count();
        let to_review = to_review.min(MOST_TO_REVIEW);
        closest_calls.truncate(CLOSEST_CALLS.max(to_review));
        closest_calls[..to_review].iter_mut().for_each(|call| call.marks.needs_review = true);

        let (verdict, reason) = if !suspects.is_empty() {
            let gates = suspects.iter().map(Candidate::size).sum();
            (Verdict::Suspect, ScanReason::SuspectLogic { findings: suspects.len(), gates, golden: None })
        } else if to_review > 0 {
            (Verdict::Inconclusive, ScanReason::NeedsReview { items: to_review })
        } else if let Some(doubt) = doubt {
            (Verdict::Inconclusive, doubt)
        } else {
            (Verdict::Clear, ScanReason::NothingSuspect)
        };
        let calibration =
            if model.is_empty() { None } else { Some(Calibration { p_value: least_p_value, false_alarm, model }) };
        Self { verdict, reason, suspects, closest_calls, calibration, differences: None, reference: None }
    }

    /// Rankings may make a design suspect where a comparison could not decide, but never clear.
    fn add_comparison(&mut self, compared: Compared<'a>) {
        self.differences = Some(compared.differences);
        self.reference = Some(compared.reference);
        let Decision { verdict, reason, candidates } = compared.decision;
        if verdict == Verdict::Clear {
            self.suspects.retain(|suspect| compared.added.holds(suspect));
            if !self.suspects.is_empty() {
                self.verdict = Verdict::Inconclusive;
                self.reason = GoldenReason::SuspectAddedLogic { findings: self.suspects.len() }.into();
                self.closest_calls = std::mem::take(&mut self.suspects);
                return;
            }
            self.calibration = None;
        }
        if verdict == Verdict::Inconclusive
            && let ScanReason::SuspectLogic { golden, .. } = &mut self.reason
        {
            *golden = Some(Box::new(reason));
            return;
        }
        self.verdict = verdict;
        self.reason = reason;
        if verdict == Verdict::Suspect {
            self.suspects = candidates;
            self.closest_calls.clear();
        } else {
            self.suspects.clear();
            self.closest_calls = candidates;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranking(p_values: &[f64], doubt: Option<ScanReason>) -> Ranking {
        let candidates = p_values.iter().map(|&p_value| Candidate { p_value: Some(p_value), ..Candidate::default() });
        let share = Share { to_accuse: 0.01, to_review: 0.03 };
        Ranking { candidates: candidates.collect(), doubt, provenance: "a test".into(), share: Some(share) }
    }

    #[test]
    fn the_candidates_of_two_checks_make_one_list_and_share_the_false_alarms() {
        let rankings = vec![ranking(&[0.01, 0.3, 0.9], None), ranking(&[0.001, 0.015, 0.4], None)];
        let conclusion = Conclusion::of_rankings(rankings, 0.02, 0.12, |ranked| ranked);
        assert_eq!(conclusion.verdict, Verdict::Suspect);
        assert_eq!(conclusion.suspects.iter().map(p_value).collect_vec(), [0.002, 0.02]);
        assert_eq!(conclusion.closest_calls.iter().map(p_value).collect_vec(), [0.03, 0.6, 0.8]);
        assert_eq!(conclusion.calibration.unwrap().p_value, 0.002);
    }

    #[test]
    fn a_check_accuses_and_asks_for_review_at_its_own_share() {
        let share = Share { to_accuse: 0.016, to_review: 0.04 };
        for (own, joint) in [(0.008, 0.01), (0.016, 0.02), (0.028, 0.04), (0.04, 0.06), (0.4, 0.6), (0.9, 1.0)] {
            assert!((joint_p_value(own, share) - joint).abs() < 1e-12, "{own}");
        }
    }

    #[test]
    fn an_item_to_review_or_a_doubt_withholds_clear() {
        let reason = |p_values, doubt| {
            Conclusion::of_rankings(vec![ranking(p_values, doubt)], 0.02, 0.12, |ranked| ranked).reason
        };
        assert_eq!(reason(&[0.5], None), ScanReason::NothingSuspect);
        assert_eq!(reason(&[0.05, 0.1, 0.5], None), ScanReason::NeedsReview { items: 2 });
        assert_eq!(reason(&[0.5], Some(ScanReason::SuspectIfSmaller)), ScanReason::SuspectIfSmaller);
    }
}
